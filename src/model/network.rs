//! Clauses, the catalog that numbers them, and networks as sets of them.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Names, Sign, Species};

/// A species in a clause, and whether it must be on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Regulator {
    /// The regulating species.
    pub species: Species,
    /// Positive if it must be on.
    pub sign: Sign,
}

/// An AND of regulators that turns one target on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Clause {
    /// The regulated species.
    pub target: Species,
    /// The regulators. In a [`Catalog`] they are distinct, and sorted by name.
    pub regulators: Vec<Regulator>,
}

impl Clause {
    /// Whether it has every regulator of `other`, and so never holds without it.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        other.regulators.iter().all(|regulator| self.regulators.contains(regulator))
    }
}

/// A clause, as an index into its [`Catalog`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClauseId(u32);

impl ClauseId {
    /// The clause at `index` of its catalog.
    pub fn new(index: usize) -> Self {
        Self(u32::try_from(index).expect("fewer than 2^32 clauses"))
    }

    /// The position in its catalog.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The clauses from which networks are made: the columns of a file of networks.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    names: Names,
    clauses: IndexSet<Clause, FxBuildHasher>,
}

impl Catalog {
    /// A catalog with no clause yet, over the species `names`.
    pub fn new(names: Names) -> Self {
        Self { names, clauses: IndexSet::default() }
    }

    /// Adds a species, if it is new.
    pub fn add_species(&mut self, name: &str) -> Species {
        self.names.intern(name)
    }

    /// Adds a clause, if it is new.
    pub fn add(&mut self, clause: Clause) -> ClauseId {
        ClauseId::new(self.clauses.insert_full(self.sorted(clause)).0)
    }

    /// The index of `clause`, whatever the order of its regulators.
    pub fn find(&self, clause: Clause) -> Option<ClauseId> {
        self.clauses.get_index_of(&self.sorted(clause)).map(ClauseId::new)
    }

    fn sorted(&self, mut clause: Clause) -> Clause {
        clause.regulators.sort_by_key(|regulator| (self.names.name(regulator.species), regulator.sign));
        clause.regulators.dedup();
        clause
    }

    /// The species.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// How many clauses there are.
    pub fn len(&self) -> usize {
        self.clauses.len()
    }

    /// Whether there is no clause.
    pub fn is_empty(&self) -> bool {
        self.clauses.is_empty()
    }

    /// Every clause, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ClauseId, &Clause)> + Clone {
        self.clauses.iter().enumerate().map(|(index, clause)| (ClauseId::new(index), clause))
    }

    /// The index of every clause, in order.
    pub(crate) fn ids(&self) -> impl Iterator<Item = ClauseId> + use<> {
        (0..self.len()).map(ClauseId::new)
    }

    /// The clause as people read it: `d<-a+!c`.
    pub fn name(&self, id: ClauseId) -> String {
        let Clause { target, regulators } = &self[id];
        let regulators = regulators.iter().format_with("+", |regulator, write| {
            write(&format_args!("{}{}", regulator.sign.prefix(), self.names.name(regulator.species)))
        });
        format!("{}<-{regulators}", self.names.name(*target))
    }

    /// The size of `network`: its regulators, counted over all its clauses.
    pub fn size(&self, network: &Network) -> usize {
        self.size_of(network.clauses())
    }

    /// The regulating species of each of `clauses` in turn, with repeats.
    pub(crate) fn sources<'a>(
        &'a self,
        clauses: impl IntoIterator<Item = &'a ClauseId>,
    ) -> impl Iterator<Item = Species> {
        clauses.into_iter().flat_map(|&id| &self[id].regulators).map(|regulator| regulator.species)
    }

    /// The species that lead to `roots` through `clauses`, roots included, and the clauses of those
    /// species. It is quickest if targets come before their regulators.
    pub(crate) fn upstream(
        &self,
        roots: &[Species],
        clauses: impl IntoIterator<Item = ClauseId>,
    ) -> (FixedBitSet, Vec<ClauseId>) {
        let mut upstream = FixedBitSet::with_capacity(self.names.len());
        upstream.extend(roots.iter().map(|root| root.index()));
        let (mut inside, mut others) = (Vec::new(), Vec::from_iter(clauses));
        loop {
            let before = inside.len();
            inside.extend(others.extract_if(.., |id| {
                let is_inside = upstream.contains(self[*id].target.index());
                if is_inside {
                    self.sources([&*id]).for_each(|source| upstream.insert(source.index()));
                }
                is_inside
            }));
            if inside.len() == before {
                return (upstream, inside);
            }
        }
    }

    /// For each species, whether one of `clauses` has it as its target or as a regulator.
    pub(crate) fn mentioned(&self, clauses: impl IntoIterator<Item = ClauseId>) -> Vec<bool> {
        let mut mentioned = vec![false; self.names.len()];
        for Clause { target, regulators } in clauses.into_iter().map(|id| &self[id]) {
            mentioned[target.index()] = true;
            regulators.iter().for_each(|regulator| mentioned[regulator.species.index()] = true);
        }
        mentioned
    }

    /// Adds the clause `id` of `other`, with its species, matched by name.
    pub(crate) fn adopt(&mut self, other: &Self, id: ClauseId) -> ClauseId {
        let mut own = |species| self.add_species(other.names.name(species));
        let regulators = other[id].regulators.iter();
        let regulators =
            regulators.map(|&regulator| Regulator { species: own(regulator.species), ..regulator }).collect();
        let target = own(other[id].target);
        self.add(Clause { target, regulators })
    }

    pub(crate) fn size_of(&self, clauses: &[ClauseId]) -> usize {
        clauses.iter().map(|&id| self[id].regulators.len()).sum()
    }
}

impl std::ops::Index<ClauseId> for Catalog {
    type Output = Clause;

    fn index(&self, id: ClauseId) -> &Clause {
        &self.clauses[id.index()]
    }
}

/// A set of clauses of one [`Catalog`]. A species is the OR of its clauses, and off with none.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Network(Box<[ClauseId]>);

impl Network {
    /// The clauses, in the catalog's order.
    pub fn clauses(&self) -> &[ClauseId] {
        &self.0
    }

    /// Whether the network has `clause`.
    pub fn contains(&self, clause: ClauseId) -> bool {
        self.0.binary_search(&clause).is_ok()
    }
}

impl FromIterator<ClauseId> for Network {
    fn from_iter<I: IntoIterator<Item = ClauseId>>(clauses: I) -> Self {
        let mut clauses: Vec<_> = clauses.into_iter().collect();
        clauses.sort_unstable();
        clauses.dedup();
        Self(clauses.into())
    }
}
