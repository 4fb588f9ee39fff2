//! The behaviours of a family, with their weights, straight from its diagram.
//!
//! The paths from the root to a node are upstream halves of networks. Two halves are
//! interchangeable if their readouts, and the species that the other half may use as regulators,
//! compute the same functions. Working down from the root, each node keeps one half of each kind.

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Choice, Diagram, END};
use crate::classify::{Function, Functions, NetworkOrder};
use crate::learn::Error;
use crate::model::{Family, Member, Network, Species};
use crate::{Context, Stopped};

/// Classifying gives up when the nodes still needed hold this many kinds between them.
const MAX_KINDS: usize = 20_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Value {
    Known(Function),
    /// In a cyclic prior, a regulator may be decided after this choice.
    Waiting(u32),
}

/// What matters of a half: some species and their values, sorted by species.
type Kind = Vec<(Species, Value)>;

type Groups<K> = IndexMap<K, Member, FxBuildHasher>;

impl Diagram {
    /// One representative for each behaviour, exactly as [`crate::classify::classify`] gives them
    /// for the listed family.
    pub fn behaviors(&self, context: &Context) -> Result<Family, Error> {
        let (wiring, order) = (self.instance.wiring(), NetworkOrder::new(self.catalog()));
        let mut functions = Functions::new(&wiring, context);
        let (needs, need_of) = self.needs();
        let mut kinds = IndexSet::<Kind, FxBuildHasher>::from_iter([Kind::new()]);
        let mut steps = FxHashMap::default();
        let mut halves = vec![Groups::default(); self.nodes.len()];
        halves[self.root()].insert(0, Member { network: Network::default(), weight: 1 });
        let mut held = 1;
        for (node, branches) in self.nodes.iter().enumerate().skip(1).rev() {
            context.report("classifying", format_args!("{node} nodes to go"));
            let arriving = std::mem::take(&mut halves[node]);
            for branch in branches {
                context.check()?;
                let (groups, need) = (&mut halves[branch.next as usize], need_of[branch.next as usize]);
                let rule = &self.choices[branch.choice as usize].rule;
                held -= groups.len();
                context.spend(500 * arriving.len());
                for (&kind, half) in &arriving {
                    let extended = match steps.get(&(kind, branch.choice, need)) {
                        Some(&known) => known,
                        None => {
                            context.spend(2000);
                            let before = kinds[kind].clone();
                            let extended =
                                self.extend(before, branch.choice, &needs[need], &mut functions)?;
                            *steps.entry((kind, branch.choice, need)).or_insert(kinds.insert_full(extended).0)
                        }
                    };
                    let network = half.network.clauses().iter().chain(rule).copied().collect();
                    order.merge(groups, extended, Member { network, weight: half.weight });
                }
                held += groups.len();
            }
            held -= arriving.len();
            if held.max(steps.len()) > MAX_KINDS {
                return Err(Error::FamilyTooLarge);
            }
        }

        // At the end only readouts are left, and each kind is a behaviour.
        let mut members = halves.swap_remove(END as usize).into_values().collect_vec();
        members.sort_by(|a, b| order.compare(&a.network, &b.network));
        Ok(Family { catalog: self.catalog().clone(), members, complete: self.complete })
    }

    /// The distinct sets of species that matter at some node, and which of them is each node's.
    fn needs(&self) -> (IndexSet<FixedBitSet, FxBuildHasher>, Vec<usize>) {
        let mut readouts = FixedBitSet::with_capacity(self.instance.roles.len());
        readouts.extend(self.instance.readouts.iter().map(|species| species.index()));
        let (mut needs, mut need_of) = (IndexSet::from_iter([readouts]), Vec::new());
        for branches in &self.nodes {
            let mut need = needs[0].clone();
            for branch in branches {
                need.union_with(&needs[need_of[branch.next as usize]]);
                let rule = &self.choices[branch.choice as usize].rule;
                need.extend(self.catalog().sources(rule).map(Species::index));
            }
            need_of.push(needs.insert_full(need).0);
        }
        (needs, need_of)
    }

    /// The kind of a half after one more choice, keeping only what is in `need`.
    fn extend(
        &self,
        mut kind: Kind,
        choice: u32,
        need: &FixedBitSet,
        functions: &mut Functions<'_>,
    ) -> Result<Kind, Stopped> {
        let species = self.choices[choice as usize].species;
        kind.insert(kind.partition_point(|entry| entry.0 < species), (species, Value::Waiting(choice)));
        let waiting = |entry: &(Species, Value)| match entry.1 {
            Value::Waiting(choice) => Some(&self.choices[choice as usize]),
            Value::Known(_) => None,
        };
        let known = |kind: &Kind, species| {
            let at = kind.binary_search_by_key(&species, |entry| entry.0).ok()?;
            if let Value::Known(function) = kind[at].1 { Some(function) } else { None }
        };
        let is_ready = |kind: &Kind, choice: &Choice| {
            let mut sources = self.catalog().sources(&choice.rule);
            sources.all(|species| self.instance.is_held(species) || known(kind, species).is_some())
        };
        while let Some((at, choice)) = kind
            .iter()
            .enumerate()
            .find_map(|(at, entry)| Some((at, waiting(entry).filter(|choice| is_ready(&kind, choice))?)))
        {
            let function =
                functions.of_rule(choice.species, &choice.rule, |species| known(&kind, species))?;
            kind[at].1 = Value::Known(function);
        }
        let rules = kind.iter().filter_map(waiting).flat_map(|choice| &choice.rule);
        let awaited = self.catalog().sources(rules).collect_vec();
        kind.retain(|entry| {
            need.contains(entry.0.index()) || awaited.contains(&entry.0) || waiting(entry).is_some()
        });
        Ok(kind)
    }
}
