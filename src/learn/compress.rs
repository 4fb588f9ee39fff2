//! Compression: removing the species that are neither cued nor measured, where the rest of the
//! prior can do their work. Each new edge remembers the original edges that it stands for.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::model::{Edge, Prior, Setup, Sign, Species};

/// A prior after compression.
#[derive(Clone, Debug, Default)]
pub struct Compression {
    prior: Prior,
    removed: Vec<String>,
    /// For each edge of `prior`, the original edges on its paths; none if all are forbidden.
    origins: Vec<Vec<usize>>,
}

impl Compression {
    /// Compresses `original`, keeping every species of `setup`.
    pub fn new(original: &Prior, setup: &Setup) -> Self {
        Self::avoiding(original, setup, &FixedBitSet::new())
    }

    /// The same graph, in which a path through a `forbidden` edge stands for nothing.
    pub(super) fn avoiding(original: &Prior, setup: &Setup, forbidden: &FixedBitSet) -> Self {
        let names = original.names();
        let mut kept = FixedBitSet::with_capacity(names.len());
        kept.extend(setup.species().filter_map(|name| Some(names.get(name)?.index())));
        let mut graph = Graph::new(names.len());
        for (index, edge) in original.edges().enumerate() {
            let origin = (!forbidden.contains(index)).then(|| graph.record(Origin::Edge(index)));
            graph.insert(edge, origin);
            if original.is_gate(edge.source) || original.is_gate(edge.target) {
                kept.extend([edge.source.index(), edge.target.index()]);
            }
        }

        let (mut prior, mut removed) = (Prior::default(), Vec::new());
        for species in names.species().sorted_by_key(|&species| names.name(species)) {
            if !kept.contains(species.index()) && graph.is_dispensable(species) {
                graph.bypass(species);
                removed.push(names.name(species).to_owned());
            } else {
                prior.add_species(names.name(species));
            }
        }
        let by_name = |edge: &Edge| (names.name(edge.target), names.name(edge.source), edge.sign);
        let mut origins = Vec::new();
        for (edge, origin) in graph.edges.iter().sorted_by_key(|(edge, _)| by_name(edge)) {
            prior.add_edge(names.name(edge.source), edge.sign, names.name(edge.target));
            origins.push(graph.original_edges(*origin));
        }
        Self { prior, removed, origins }
    }

    /// The compressed prior, with species sorted by name and edges by target.
    pub fn prior(&self) -> &Prior {
        &self.prior
    }

    /// The species that were removed, sorted by name.
    pub fn removed(&self) -> &[String] {
        &self.removed
    }

    /// The original edges that the compressed edge at `index` stands for, by their positions.
    pub(crate) fn origins(&self, index: usize) -> &[usize] {
        &self.origins[index]
    }
}

/// Where an edge came from. Sharing these keeps a long chain from being copied at every step.
enum Origin {
    Edge(usize),
    Both(usize, usize),
}

struct Graph {
    edges: BTreeMap<Edge, Option<usize>>,
    predecessors: Vec<BTreeSet<Species>>,
    successors: Vec<BTreeSet<Species>>,
    origins: Vec<Origin>,
}

impl Graph {
    fn new(species: usize) -> Self {
        let none = vec![BTreeSet::new(); species];
        Self { edges: BTreeMap::new(), predecessors: none.clone(), successors: none, origins: Vec::new() }
    }

    fn record(&mut self, origin: Origin) -> usize {
        self.origins.push(origin);
        self.origins.len() - 1
    }

    fn insert(&mut self, edge: Edge, origin: Option<usize>) {
        let merged = match (self.edges.get(&edge).copied().flatten(), origin) {
            (Some(old), Some(new)) => Some(self.record(Origin::Both(old, new))),
            (old, new) => old.or(new),
        };
        self.edges.insert(edge, merged);
        self.predecessors[edge.target.index()].insert(edge.source);
        self.successors[edge.source.index()].insert(edge.target);
    }

    fn is_dispensable(&self, species: Species) -> bool {
        let (before, after) = (&self.predecessors[species.index()], &self.successors[species.index()]);
        (before.len() <= 1 || after.len() <= 1) && before.is_disjoint(after)
    }

    /// Removes `species`, and joins each of its predecessors to each of its successors.
    fn bypass(&mut self, species: Species) {
        let mut take = |source: Species, target: Species| {
            [Sign::Positive, Sign::Negative]
                .map(|sign| self.edges.remove_entry(&Edge { source, target, sign }))
        };
        let before = std::mem::take(&mut self.predecessors[species.index()]);
        let after = std::mem::take(&mut self.successors[species.index()]);
        let incoming = before.iter().flat_map(|&source| take(source, species)).flatten().collect_vec();
        let outgoing = after.iter().flat_map(|&target| take(species, target)).flatten().collect_vec();
        for source in before {
            self.successors[source.index()].remove(&species);
        }
        for target in after {
            self.predecessors[target.index()].remove(&species);
        }
        for (&(first, head), &(second, tail)) in incoming.iter().cartesian_product(&outgoing) {
            let origin = head.zip(tail).map(|(head, tail)| self.record(Origin::Both(head, tail)));
            self.insert(
                Edge { source: first.source, target: second.target, sign: first.sign * second.sign },
                origin,
            );
        }
    }

    fn original_edges(&self, origin: Option<usize>) -> Vec<usize> {
        let (mut pending, mut seen, mut edges) = (Vec::from_iter(origin), BTreeSet::new(), Vec::new());
        while let Some(origin) = pending.pop() {
            match self.origins[origin] {
                _ if !seen.insert(origin) => {}
                Origin::Edge(index) => edges.push(index),
                Origin::Both(one, other) => pending.extend([one, other]),
            }
        }
        edges.sort_unstable();
        edges
    }
}
