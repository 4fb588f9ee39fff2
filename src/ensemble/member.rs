//! One member of an ensemble: a Boolean network, and how each readout follows it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Scale;
use super::layout::Layout;
use super::signals::{Inhibition, Signals};
use super::term::{Factor, rows_of};
use crate::bits::ones;
use crate::model::{Catalog, Clause, Cue, Edge, Names, Setup, Species};
use crate::simulate::{Batch, Role, Wiring};

/// What members need of their prior and setup in order to run.
pub(crate) struct Frame {
    pub roles: Vec<Role>,
    /// The species of each readout.
    pub readouts: Vec<Species>,
}

impl Frame {
    pub fn new(names: &Names, setup: &Setup) -> Self {
        let catalog = Catalog::new(names.clone());
        let wiring = Wiring::new(&catalog, setup);
        Self { roles: wiring.roles().to_vec(), readouts: wiring.readouts().to_vec() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member {
    /// The clauses upstream of the readouts, by target, with regulators before their targets.
    pub clauses: Vec<Clause>,
    /// The species whose inhibition is not full.
    pub inhibitions: Vec<(Species, Inhibition)>,
    /// The edges of the prior that the clauses stand for, by their positions, in order.
    pub edges: Vec<usize>,
    /// The edges of the clauses that the prior lacks.
    pub missing: Vec<Edge>,
    /// For each readout; `None` for one that was never measured.
    pub responses: Vec<Option<Response>>,
}

/// A readout's value: its resting level, a step where the network has it on, and graded effects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Response {
    pub level: f64,
    pub step: f32,
    /// What each cue adds.
    pub cues: Vec<f32>,
    /// What is added where all the factors hold.
    pub terms: Vec<(Vec<Factor>, f32)>,
}

impl Member {
    pub fn signals<'a>(&self, frame: &'a Frame, batch: &'a Batch) -> Signals<'a> {
        self.signals_with(&self.clauses, frame, batch)
    }

    /// The signals if the network had `clauses` in place of its own.
    pub fn signals_with<'a>(&self, clauses: &[Clause], frame: &'a Frame, batch: &'a Batch) -> Signals<'a> {
        let mut inhibitions = vec![Inhibition::Full; frame.roles.len()];
        self.inhibitions.iter().for_each(|&(species, kind)| inhibitions[species.index()] = kind);
        let mut signals = Signals::new(&frame.roles, batch, inhibitions);
        for rule in clauses.chunk_by(|one, next| one.target == next.target) {
            signals.update(rule[0].target, rule.iter().map(|clause| &clause.regulators));
        }
        signals
    }

    /// For each readout, its value in each row; nothing for one that was never measured.
    pub fn values(&self, frame: &Frame, layout: &Layout, scale: Scale) -> Vec<Vec<f64>> {
        let signals = self.signals(frame, &layout.batch);
        let values = self.responses.iter().zip_eq(&frame.readouts).map(|(response, &species)| {
            Some(response.as_ref()?.values(layout, signals.measured(species), scale))
        });
        values.map(Option::unwrap_or_default).collect()
    }
}

impl Response {
    /// The value in each row, for a readout that is on in `signal`.
    pub fn values(&self, layout: &Layout, signal: &[u64], scale: Scale) -> Vec<f64> {
        let mut values = vec![self.level; layout.times.len()];
        let mut add = |rows: &[u64], effect: f32| {
            ones(rows.iter().copied()).for_each(|row| values[row] += f64::from(effect));
        };
        add(signal, self.step);
        self.cues.iter().enumerate().for_each(|(cue, &effect)| add(layout.batch.row(Cue::new(cue)), effect));
        let mut rows = vec![0; signal.len()];
        for (factors, effect) in &self.terms {
            rows_of(factors, layout, signal, &mut rows);
            add(&rows, *effect);
        }
        values.iter_mut().for_each(|value| *value = scale.clamp(*value));
        values
    }
}

/// The mean and variance, over members, of each readout's value in each row.
pub(crate) struct Moments {
    pub means: Vec<Vec<f64>>,
    pub variances: Vec<Vec<f64>>,
}

impl Moments {
    pub fn new(members: &[Member], frame: &Frame, layout: &Layout, scale: Scale) -> Self {
        let mut all = members.iter().map(|member| member.values(frame, layout, scale));
        let mut means = all.next().expect("an ensemble has a member");
        let mut variances = means.iter().map(|rows| vec![0.0; rows.len()]).collect_vec();
        // Welford's running update, which loses no digits to a large mean.
        for (values, count) in all.zip(2..) {
            let moments = means.iter_mut().flatten().zip(variances.iter_mut().flatten());
            for ((mean, variance), value) in moments.zip(values.iter().flatten()) {
                let before = value - *mean;
                *mean += before / f64::from(count);
                *variance += (before * (value - *mean) - *variance) / f64::from(count);
            }
        }
        Self { means, variances }
    }
}
