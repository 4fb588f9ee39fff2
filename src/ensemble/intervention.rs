//! What the members expect if species are held on or off.
//!
//! Where a cue does what is asked, that cue is applied, with all that was learned of it: its graded
//! effects, and that an inhibitor may fail. Any other species is held as if by a perfect drug.

use itertools::Itertools;

use super::layout::Layout;
use super::{Ensemble, Levels};
use crate::bits::insert;
use crate::model::{Cue, Names, Species};

impl Ensemble {
    /// The species of the networks. Those of the prior that were compressed away are not among them.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The position of `species` among the readouts, if it was measured.
    pub(crate) fn readout(&self, species: Species) -> Option<usize> {
        let position = self.setup.readouts().iter().position(|name| name == self.names.name(species));
        position.filter(|&readout| !self.levels[readout].is_empty())
    }

    /// The cue that holds `species` on or off, and whether that takes its presence or its absence.
    pub(crate) fn cue_for(&self, species: Species, on: bool) -> Option<(Cue, bool)> {
        let name = self.names.name(species);
        let inhibitor = self.setup.inhibitor(name).filter(|_| !on);
        self.setup.stimulus(name).map(|cue| (cue, on)).or(inhibitor.map(|cue| (cue, true)))
    }

    /// Whether some sample had `species` held that way.
    pub(crate) fn has_tested(&self, species: Species, on: bool) -> bool {
        self.cue_for(species, on)
            .is_some_and(|(cue, is_present)| !self.constant.contains(&(cue, !is_present)))
    }

    /// The cues that every sample had, such as a solvent.
    pub(crate) fn background(&self) -> impl Iterator<Item = Cue> {
        self.constant.iter().filter(|(_, was_present)| *was_present).map(|&(cue, _)| cue)
    }

    /// Whether holding `species` can change a prediction.
    pub(crate) fn responds_to(&self, species: Species, on: bool) -> bool {
        let clauses = self.members.iter().flat_map(|member| &member.clauses);
        match self.cue_for(species, on) {
            Some((cue, _)) => !self.vehicles.contains(&cue),
            None => {
                self.readout(species).is_some()
                    || clauses.flat_map(|clause| &clause.regulators).any(|one| one.species == species)
            }
        }
    }

    /// The value below which `readout` counts as off at the last time, and that above which it counts
    /// as on. Each is nearer its own level, and at least the noise away from the other.
    pub(crate) fn thresholds(&self, readout: usize) -> [f64; 2] {
        let Levels { off, on, noise, .. } = self.levels[readout][self.times.len() - 1];
        [off.midpoint(on).min(on - noise), off.midpoint(on).max(off + noise)]
    }

    /// For each member, the values of each of `readouts` in each of `rows`, at the last time and on the
    /// fitted scale. A row holds some species, each once, on top of the [`Ensemble::background`].
    pub(crate) fn values_under(
        &self,
        rows: &[Vec<(Species, bool)>],
        readouts: &[usize],
        mut visit: impl FnMut(&[Vec<f64>]),
    ) {
        let mut held = vec![None; self.names.len()];
        let perturbations = rows.iter().enumerate().map(|(row, settings)| {
            let mut cues = self.background().collect_vec();
            for &(species, on) in settings {
                match self.cue_for(species, on) {
                    Some((cue, true)) => cues.push(cue),
                    Some((cue, false)) => cues.retain(|&other| other != cue),
                    None => {
                        let none = || [false, true].map(|_| vec![0; rows.len().div_ceil(64)]);
                        insert(&mut held[species.index()].get_or_insert_with(none)[usize::from(on)], row);
                    }
                }
            }
            self.setup.perturbation(cues)
        });
        let (perturbations, frame, last) =
            (perturbations.collect_vec(), self.frame(), self.times[self.times.len() - 1]);
        let layout = Layout::new(&self.setup, &self.times, perturbations.iter().map(|own| (own, last)));
        for member in &self.members {
            let mut signals = member.signals_with(&[], &frame, &layout.batch);
            for (species, rows) in self.names.species().zip(&held) {
                rows.iter().for_each(|rows| signals.hold(species, rows));
            }
            for rule in member.clauses.chunk_by(|one, next| one.target == next.target) {
                let target = rule[0].target;
                signals.update(target, rule.iter().map(|clause| &clause.regulators));
                held[target.index()].iter().for_each(|rows| signals.hold(target, rows));
            }
            let values = readouts.iter().map(|&readout| {
                let response = member.responses[readout].as_ref().expect("the readout was measured");
                response.values(&layout, signals.measured(frame.readouts[readout]), self.scale())
            });
            visit(&values.collect_vec());
        }
    }
}
