//! The goal of behaving like another model, as scenarios.

use itertools::Itertools;

use super::{Scenario, Scenarios, Setting};
use crate::ensemble::Ensemble;
use crate::model::Cue;

/// A readout's state is a goal if this share of the other model's members agree on it.
const AGREEMENT: f64 = 0.9;

impl Scenarios {
    /// A scenario for each condition in which `other` was measured and that `own` has the cues for. Its
    /// goals are the states that `other` is sure of there, for the readouts that both measured.
    ///
    /// Each model has its own levels, so their data need not share a scale. Only stimuli count as
    /// constrained, and no species as a goal: any other may be what sets the two apart.
    pub fn like(own: &Ensemble, other: &Ensemble) -> Self {
        let (setup, background) = (other.setup(), other.background().collect_vec());
        let shared = other.names().species().filter_map(|theirs| {
            let ours = own.names().get(other.names().name(theirs))?;
            own.readout(ours).and(other.readout(theirs)).map(|readout| (ours, readout))
        });
        let (species, readouts): (Vec<_>, Vec<_>) = shared.unzip();
        let held = |model: &Ensemble, cues: &[Cue]| -> Option<Vec<_>> {
            let settings = cues.iter().map(|&cue| {
                model.setup().same_cue(setup, cue)?;
                Some((model.names().get(setup.cue_name(cue))?, setup.is_stimulus(cue)))
            });
            // Inhibitors come last, and overrule a stimulus of the same species.
            settings.rev().unique_by(|setting| setting.map(|(species, _)| species)).collect()
        };
        let conditions = other.conditions().filter_map(|condition| {
            let cues = condition.present().filter(|cue| !background.contains(cue)).collect_vec();
            held(own, &cues).zip(held(other, &cues))
        });
        let (ours, theirs): (Vec<_>, Vec<_>) = conditions.unzip();

        let thresholds = readouts.iter().map(|&readout| other.thresholds(readout)).collect_vec();
        let mut votes = vec![vec![[0; 2]; readouts.len()]; theirs.len()];
        other.values_under(&theirs, &readouts, |values| {
            for (row, votes) in votes.iter_mut().enumerate() {
                for ((votes, values), [off, on]) in votes.iter_mut().zip(values).zip(&thresholds) {
                    votes[0] += usize::from(values[row] < *off);
                    votes[1] += usize::from(values[row] > *on);
                }
            }
        });
        let rows = ours.into_iter().zip(votes).map(|(held, votes)| {
            let goals = species.iter().zip(votes).filter_map(|(&species, votes)| {
                let is_sure =
                    |goal: &Setting| votes[usize::from(goal.on)] as f64 >= AGREEMENT * other.size() as f64;
                Setting::both(species).into_iter().find(is_sure)
            });
            let held = held.into_iter().map(|(species, on)| Setting { species, on });
            Scenario { held: held.collect(), goals: goals.collect() }
        });
        Self {
            rows: rows.filter(|scenario| !scenario.goals.is_empty()).collect(),
            constrained: own.setup().stimuli().iter().filter_map(|name| own.names().get(name)).collect(),
            goals: Vec::new(),
        }
    }
}
