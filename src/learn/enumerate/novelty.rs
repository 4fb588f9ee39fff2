//! Blocking clauses that ask the solver for a rule or signal that no witness has had.
//!
//! They all hang on one literal, so that a call can ask for any of several novelties, and drop them later.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::domain::{Combination, Domain};
use crate::bits::has;
use crate::learn::Instance;
use crate::learn::encode::Encoding;
use crate::model::Species;
use crate::sat::{Formula, Lit};

pub(super) struct Novelty {
    /// Holds only for a network whose rule or signals are not blocked.
    pub is_new: Lit,
    topic: Topic,
    /// How many of the domain's rules, or of its witnesses, have been excluded.
    excluded: usize,
}

enum Topic {
    Rules(Species),
    /// The signals that some species have together, with those excluded.
    Signals(Vec<Species>, FxHashSet<Combination>),
}

impl Novelty {
    pub fn rules(species: Species, formula: &mut Formula) -> Self {
        Self { is_new: formula.fresh(), topic: Topic::Rules(species), excluded: 0 }
    }

    pub fn signals(cluster: &[Species], formula: &mut Formula) -> Self {
        let topic = Topic::Signals(cluster.to_vec(), FxHashSet::default());
        Self { is_new: formula.fresh(), topic, excluded: 0 }
    }

    /// Excludes the rules or signals that `domain` has gained since the last call.
    pub fn exclude_seen(
        &mut self,
        instance: &Instance,
        encoding: &Encoding,
        domain: &Domain,
        formula: &mut Formula,
    ) {
        match &mut self.topic {
            Topic::Rules(species) => {
                let rules = &domain.species[species.index()].rules;
                for rule in &rules[std::mem::replace(&mut self.excluded, rules.len())..] {
                    let clauses = instance.usable.of(*species).iter();
                    let differs = clauses.map(|id| encoding.selected[id.index()].equals(!rule.contains(id)));
                    formula.add(differs.chain([!self.is_new]));
                }
            }
            Topic::Signals(cluster, seen) => {
                for witness in
                    &domain.witnesses[std::mem::replace(&mut self.excluded, domain.witnesses.len())..]
                {
                    if seen.insert(witness.combination(cluster)) {
                        let differs = cluster.iter().flat_map(|&species| {
                            differs(encoding, domain, species, witness.signals[species.index()])
                        });
                        formula.add(differs.chain([!self.is_new]));
                    }
                }
            }
        }
    }
}

/// Literals of which one holds unless `species` has the signal of this number, or with none, is left out.
fn differs(encoding: &Encoding, domain: &Domain, species: Species, signal: Option<u32>) -> Vec<Lit> {
    let used = encoding.used[species.index()];
    let Some(signal) = signal else { return vec![used] };
    let signal = &domain.species[species.index()].signals[signal as usize];
    let values = encoding.values[species.index()].iter().enumerate();
    values.map(|(condition, on)| on.equals(!has(signal, condition))).chain([!used]).unique().collect()
}
