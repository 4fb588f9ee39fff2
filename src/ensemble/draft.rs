//! An acyclic network that is edited a clause at a time, as every local search does.
//!
//! After an edit, only what lies downstream of a changed signal is computed again.

use fixedbitset::FixedBitSet;
use rand::RngExt;

use super::signals::{Inhibition, Signals};
use crate::model::{Regulator, Species};
use crate::random::Random;
use crate::simulate::{Batch, Role};

/// The Metropolis rule.
pub(crate) fn accept(log_odds: f64, random: &mut Random) -> bool {
    log_odds >= 0.0 || random.random::<f64>() < log_odds.exp()
}

/// A clause, in whatever form a search keeps it.
pub(crate) trait Conjunction<'a> {
    fn regulators(&self) -> impl Iterator<Item = &'a Regulator> + Clone;

    /// Whether one of the two has all the regulators of the other.
    fn nests(&self, other: &Self) -> bool {
        let contains = |one: &Self, part: &Self| {
            part.regulators().all(|regulator| one.regulators().any(|own| own == regulator))
        };
        contains(self, other) || contains(other, self)
    }
}

pub(crate) struct Draft<'a, C> {
    pub signals: Signals<'a>,
    /// The species that [`Self::spread`] has computed since this was last cleared.
    pub touched: FixedBitSet,
    rules: Vec<Vec<C>>,
    /// For each species, the target of each clause that it is in.
    targets: Vec<Vec<Species>>,
}

impl<'a, C: Conjunction<'a>> Draft<'a, C> {
    /// The network with no clause.
    pub fn new(roles: &'a [Role], batch: &'a Batch) -> Self {
        Self {
            signals: Signals::new(roles, batch, vec![Inhibition::Full; roles.len()]),
            touched: FixedBitSet::with_capacity(roles.len()),
            rules: roles.iter().map(|_| Vec::new()).collect(),
            targets: vec![Vec::new(); roles.len()],
        }
    }

    pub fn rule(&self, species: Species) -> &[C] {
        &self.rules[species.index()]
    }

    pub fn targets(&self, species: Species) -> &[Species] {
        &self.targets[species.index()]
    }

    /// Adds `clause` at the end of the rule of `target`. Signals change only with [`Self::spread`].
    pub fn link(&mut self, target: Species, clause: C) {
        clause.regulators().for_each(|regulator| self.targets[regulator.species.index()].push(target));
        self.rules[target.index()].push(clause);
    }

    pub fn unlink(&mut self, target: Species, position: usize) -> C {
        let clause = self.rules[target.index()].swap_remove(position);
        for regulator in clause.regulators() {
            let targets = &mut self.targets[regulator.species.index()];
            targets.swap_remove(targets.iter().position(|&own| own == target).expect("it was linked"));
        }
        clause
    }

    /// Computes `species` again, and whatever that changes.
    pub fn spread(&mut self, species: Species) {
        self.touched.insert(species.index());
        if self.signals.update(species, self.rules[species.index()].iter().map(C::regulators)) {
            for position in 0..self.targets[species.index()].len() {
                self.spread(self.targets[species.index()][position]);
            }
        }
    }

    /// Marks `species` and all that depends on it: those that would close a cycle as its regulators.
    pub fn mark_downstream(&self, species: Species, marked: &mut FixedBitSet) {
        if !marked.put(species.index()) {
            self.targets(species).iter().for_each(|&target| self.mark_downstream(target, marked));
        }
    }
}
