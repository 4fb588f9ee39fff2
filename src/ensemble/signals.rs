//! Where each species of one network is on, for all rows at once.

use serde::{Deserialize, Serialize};

use crate::model::{Regulator, Sign, Species};
use crate::simulate::{Batch, Role, or_of_ands, restrict};

/// What an inhibitor does to its species.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Inhibition {
    /// The species is off, and is measured as off.
    #[default]
    Full,
    /// The species passes nothing on, but is measured as before: a kinase that is blocked still
    /// gets phosphorylated.
    Downstream,
    /// Nothing.
    Failed,
}

/// For each species, the rows in which its rule holds and those in which it acts on its targets.
pub(crate) struct Signals<'a> {
    roles: &'a [Role],
    batch: &'a Batch,
    pub inhibitions: Vec<Inhibition>,
    driven: Vec<u64>,
    active: Vec<u64>,
    scratch: [Vec<u64>; 2],
}

impl<'a> Signals<'a> {
    /// The signals of the network that has no clause.
    pub fn new(roles: &'a [Role], batch: &'a Batch, inhibitions: Vec<Inhibition>) -> Self {
        let (all, row) = (vec![0; roles.len() * batch.words()], vec![0; batch.words()]);
        let mut signals =
            Self { roles, batch, inhibitions, driven: all.clone(), active: all, scratch: [row.clone(), row] };
        for species in (0..roles.len()).filter(|&species| roles[species].is_held()) {
            signals.update(Species::new(species), std::iter::empty::<[&Regulator; 0]>());
        }
        signals
    }

    fn span(&self, species: Species) -> std::ops::Range<usize> {
        species.index() * self.batch.words()..(species.index() + 1) * self.batch.words()
    }

    /// The rows in which a measurement of `species` finds it on.
    pub fn measured(&self, species: Species) -> &[u64] {
        let is_unseen = self.inhibitions[species.index()] == Inhibition::Downstream;
        &(if is_unseen { &self.driven } else { &self.active })[self.span(species)]
    }

    /// Overrules `species` in the rows `off` and `on`, until it is next computed.
    pub fn hold(&mut self, species: Species, [off, on]: &[Vec<u64>; 2]) {
        let span = self.span(species);
        for rows in [&mut self.driven[span.clone()], &mut self.active[span]] {
            rows.iter_mut().zip(off.iter().zip(on)).for_each(|(word, (off, on))| *word = *word & !off | on);
        }
    }

    /// Computes `species` as the OR of the ANDs in `rule`, and says whether its targets see a change.
    /// An AND of nothing always holds: that is basal activity.
    pub fn update<'r>(
        &mut self,
        species: Species,
        rule: impl Iterator<Item = impl IntoIterator<Item = &'r Regulator>>,
    ) -> bool {
        let (role, span, words) = (self.roles[species.index()], self.span(species), self.batch.words());
        let Self { batch, driven, active, scratch: [term, on], .. } = self;
        if role.is_held() {
            on.copy_from_slice(role.stimulus.map_or(batch.all(), |cue| batch.row(cue)));
        } else {
            let signed = |regulator: &Regulator| {
                (&active[regulator.species.index() * words..][..words], regulator.sign)
            };
            or_of_ands(rule.map(|clause| clause.into_iter().map(signed)), term, on);
            restrict(on, batch.all(), Sign::Positive);
        }
        driven[span.clone()].copy_from_slice(on);
        if let Some(cue) = role.inhibitor.filter(|_| self.inhibitions[species.index()] != Inhibition::Failed)
        {
            restrict(on, batch.row(cue), Sign::Negative);
        }
        let has_changed = active[span.clone()].iter().zip(&*on).any(|(old, new)| old != new);
        active[span].copy_from_slice(on);
        has_changed
    }
}
