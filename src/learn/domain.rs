//! What each species does somewhere in a family: its rules, and its signals.
//!
//! A family can have billions of networks, but they are combinations of few such parts.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::alternatives::alternatives;
use super::{Bounds, Instance};
use crate::model::{ClauseId, Network, Species};
use crate::score::Scorer;

/// The clauses of one species.
pub(super) type Rule = Box<[ClauseId]>;

/// The conditions in which one species is on, a bit for each.
pub(super) type Signal = Box<[u64]>;

/// The numbers of the signals that some species have in one network; none for one that is left out.
pub(super) type Combination = Vec<Option<u32>>;

/// The parts seen for one species.
#[derive(Clone, Debug, Default)]
pub(super) struct Parts {
    /// The empty rule is among them if some network gives the species no clause.
    pub rules: IndexSet<Rule, FxBuildHasher>,
    /// Its signals in the networks that hold or regulate it.
    pub signals: IndexSet<Signal, FxBuildHasher>,
}

/// A member of the family that the solver found.
#[derive(Clone, Debug)]
pub(super) struct Witness {
    pub network: Network,
    /// For all species.
    pub signals: Combination,
}

impl Witness {
    pub fn combination(&self, cluster: &[Species]) -> Combination {
        cluster.iter().map(|species| self.signals[species.index()]).collect()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Domain {
    pub parts: Vec<Parts>,
    pub witnesses: Vec<Witness>,
}

impl Domain {
    pub fn new(instance: &Instance) -> Self {
        Self { parts: vec![Parts::default(); instance.roles.len()], witnesses: Vec::new() }
    }

    /// Numbers the signals by their content, so that the order in which they were found leaves no trace.
    pub fn sort_signals(&mut self) {
        for (species, parts) in self.parts.iter_mut().enumerate() {
            let found = parts.signals.clone();
            parts.signals = found.iter().sorted().cloned().collect();
            for signal in self.witnesses.iter_mut().filter_map(|witness| witness.signals[species].as_mut()) {
                *signal =
                    parts.signals.get_index_of(&found[*signal as usize]).expect("only the order changed")
                        as u32;
            }
        }
    }

    /// Adds the parts of `network` if it is within `bounds`, and says whether it is.
    pub fn insert(&mut self, instance: &Instance, network: Network, bounds: &Bounds) -> bool {
        let wiring = instance.wiring();
        let circuit = wiring.circuit(&network).expect("an admissible network has no cycle");
        let states = circuit.evaluate(instance.fit.batch());
        let score = Scorer::new(&instance.fit).score(&wiring, &network, &states);
        if !bounds.admit(&score) {
            return false;
        }
        let mut rules = vec![&[][..]; self.parts.len()];
        circuit.rules().for_each(|(species, rule)| rules[species.index()] = rule);
        let mut is_new = false;
        let signals = self.parts.iter_mut().zip(rules).enumerate().map(|(index, (parts, rule))| {
            is_new |= parts.rules.insert(rule.into());
            (!rule.is_empty() || instance.roles[index].is_held()).then(|| {
                let (number, was_added) = parts.signals.insert_full(states.row(Species::new(index)).into());
                is_new |= was_added;
                number as u32
            })
        });
        let signals = signals.collect();
        if is_new {
            for (species, rule) in alternatives(instance, &circuit, &states, bounds.size - score.size) {
                self.parts[species.index()].rules.insert(rule);
            }
        }
        self.witnesses.push(Witness { network, signals });
        true
    }
}
