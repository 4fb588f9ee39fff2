//! Prior knowledge: a signed directed graph over species.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Names, Species};
use crate::groups::group_by;

/// Whether a regulator acts by being on or by being off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Sign {
    /// Activates.
    Positive,
    /// Inhibits.
    Negative,
}

impl Sign {
    /// What stands before a regulator's name in a clause: `!` or nothing.
    pub(crate) fn prefix(self) -> &'static str {
        if self == Self::Negative { "!" } else { "" }
    }
}

impl std::ops::Mul for Sign {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if self == other { Self::Positive } else { Self::Negative }
    }
}

/// One possible regulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Edge {
    /// The regulator.
    pub source: Species,
    /// The regulated species.
    pub target: Species,
    /// Activation or inhibition.
    pub sign: Sign,
}

/// A signed directed graph. It may have cycles, self-loops, and both signs for one pair.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prior {
    names: Names,
    edges: IndexSet<Edge, FxBuildHasher>,
}

impl Prior {
    /// Adds a species, if it is new.
    pub fn add_species(&mut self, name: &str) -> Species {
        self.names.intern(name)
    }

    /// Adds an edge and its ends. A repeated edge counts once.
    pub fn add_edge(&mut self, source: &str, sign: Sign, target: &str) {
        let (source, target) = (self.add_species(source), self.add_species(target));
        self.edges.insert(Edge { source, target, sign });
    }

    /// The species, gates included.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The edges, in the order in which they were added.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.edges.iter().copied()
    }

    /// How many species it has, and how many edges.
    pub fn size(&self) -> (usize, usize) {
        (self.names.len(), self.edges.len())
    }

    /// Whether `source` regulates `target`, by either sign.
    pub(crate) fn has_edge(&self, source: Species, target: Species) -> bool {
        [Sign::Positive, Sign::Negative]
            .into_iter()
            .any(|sign| self.edges.contains(&Edge { source, target, sign }))
    }

    /// The edge at `position` among them.
    pub(crate) fn edge(&self, position: usize) -> Edge {
        self.edges[position]
    }

    /// The edges between real species, by target. The inputs of a gate regulate the gate's targets.
    pub(crate) fn regulations(&self) -> Vec<Edge> {
        let incoming = group_by(self.edges(), |edge| edge.target);
        let edges_into = |target| incoming.get(&target).into_iter().flatten().rev();
        let mut found = Vec::new();
        for target in self.names.species().filter(|&species| !self.is_gate(species)) {
            let (mut pending, mut gates): (Vec<Edge>, _) =
                (edges_into(target).copied().collect(), BTreeSet::new());
            while let Some(edge @ Edge { source, sign, .. }) = pending.pop() {
                if !self.is_gate(source) {
                    found.push(edge);
                } else if gates.insert((source, sign)) {
                    pending.extend(edges_into(source).map(|input| Edge {
                        sign: input.sign * sign,
                        target,
                        ..*input
                    }));
                }
            }
        }
        found
    }

    /// Whether `species` stands for the AND of its inputs: `and1`, `AND2`, and so on.
    pub fn is_gate(&self, species: Species) -> bool {
        Self::names_gate(self.names.name(species))
    }

    pub(crate) fn names_gate(name: &str) -> bool {
        name.split_at_checked(3).is_some_and(|(head, number)| {
            head.eq_ignore_ascii_case("and")
                && !number.is_empty()
                && number.bytes().all(|byte| byte.is_ascii_digit())
        })
    }
}
