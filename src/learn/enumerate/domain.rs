//! What each species does somewhere in a family: its rules, and its signals.
//!
//! A family can have billions of networks, but its species have few of either.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::alternatives::alternatives;
use crate::Context;
use crate::learn::{Bounds, Instance, Rule};
use crate::model::{Network, Species};
use crate::score::Scorer;

/// The conditions in which one species is on, a bit for each.
pub(in crate::learn) type Signal = Box<[u64]>;

/// The numbers of the signals that some species have in one network; none for one that is left out.
pub(in crate::learn) type Combination = Vec<Option<u32>>;

/// The rules and signals seen for one species.
#[derive(Clone, Debug, Default)]
pub(in crate::learn) struct SpeciesDomain {
    /// The empty rule is among them if some network gives the species no clause.
    pub rules: IndexSet<Rule, FxBuildHasher>,
    /// Its signals in the networks that hold or regulate it.
    pub signals: IndexSet<Signal, FxBuildHasher>,
}

/// A member of the family that the solver found.
#[derive(Clone, Debug)]
pub(in crate::learn) struct Witness {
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
pub(in crate::learn) struct Domain {
    pub species: Vec<SpeciesDomain>,
    pub witnesses: Vec<Witness>,
}

impl Domain {
    pub fn new(instance: &Instance) -> Self {
        Self { species: vec![SpeciesDomain::default(); instance.roles.len()], witnesses: Vec::new() }
    }

    /// Numbers the signals by their content, so that the order in which they were found leaves no trace.
    pub fn sort_signals(&mut self) {
        for (species, own) in self.species.iter_mut().enumerate() {
            let found = own.signals.clone();
            own.signals = found.iter().sorted().cloned().collect();
            for signal in self.witnesses.iter_mut().filter_map(|witness| witness.signals[species].as_mut()) {
                *signal = own.signals.get_index_of(&found[*signal as usize]).expect("only the order changed")
                    as u32;
            }
        }
    }

    /// Adds the rules and signals of `network` if it is within `bounds`, and says whether it is.
    pub fn insert(
        &mut self,
        instance: &Instance,
        network: Network,
        bounds: &Bounds,
        context: &Context,
    ) -> bool {
        let wiring = instance.wiring();
        let circuit = wiring.circuit(&network).expect("an admissible network has no cycle");
        let states = circuit.evaluate(instance.fit.batch());
        let score = Scorer::new(&instance.fit).score(&wiring, &network, &states);
        if !bounds.admit(&score) {
            return false;
        }
        let mut rules = vec![&[][..]; self.species.len()];
        circuit.rules().for_each(|(species, rule)| rules[species.index()] = rule);
        let mut is_new = false;
        let signals = self.species.iter_mut().zip(rules).enumerate().map(|(index, (own, rule))| {
            is_new |= own.rules.insert(rule.into());
            (!rule.is_empty() || instance.roles[index].is_held()).then(|| {
                let (number, was_added) = own.signals.insert_full(states.row(Species::new(index)).into());
                is_new |= was_added;
                number as u32
            })
        });
        let signals = signals.collect();
        if is_new {
            let spare = bounds.size - score.size;
            for (species, rule) in alternatives(instance, &circuit, &states, spare, context) {
                self.species[species.index()].rules.insert(rule);
            }
        }
        self.witnesses.push(Witness { network, signals });
        true
    }
}
