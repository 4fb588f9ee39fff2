//! Compression: removing the species that are neither cued nor measured, where the rest of the
//! prior can do their work. Each new edge remembers the original edges that it stands for.
//!
//! A species can be bypassed if it has one predecessor or one successor, and no species is both.
//! Bypassing one can make another stay, and so change which rules are possible. The order therefore
//! comes from the graph alone: each step takes all the species of some kind at once.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::model::{Edge, Names, Prior, Setup, Sign, Species};

/// The order in which compression visits species.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CompressionOrder {
    /// By their place in the graph, until none can be removed. Names do not change the result.
    #[default]
    Graph,
    /// Once each, by name, as caspo does.
    Caspo,
}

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
        Self::avoiding(original, setup, CompressionOrder::default(), &FixedBitSet::new())
    }

    /// The same graph, in which a path through a `forbidden` edge stands for nothing.
    pub(super) fn avoiding(
        original: &Prior,
        setup: &Setup,
        order: CompressionOrder,
        forbidden: &FixedBitSet,
    ) -> Self {
        let mut graph = Graph::new(original.names());
        for (index, edge) in original.edges().enumerate() {
            let origin = (!forbidden.contains(index)).then(|| graph.record(Origin::Edge(index)));
            graph.insert(edge, origin);
        }
        let mut kept = setup.species().filter_map(|name| original.names().get(name)).collect_vec();
        if order == CompressionOrder::Graph {
            graph.prune(&kept, Side::Before);
        }
        let at_gates = graph.edges.keys().map(|edge| [edge.source, edge.target]);
        kept.extend(at_gates.filter(|ends| ends.iter().any(|&end| original.is_gate(end))).flatten());
        kept.iter().for_each(|species| graph.removable.remove(species.index()));
        match order {
            CompressionOrder::Graph => {
                graph.prune(&kept, Side::After);
                while graph.merge(Side::Before) | graph.merge(Side::After) {}
            }
            CompressionOrder::Caspo => graph.bypass_by_name(),
        }

        let (mut prior, mut removed) = (Prior::default(), Vec::new());
        let name = |species: Species| graph.names[species.index()];
        for species in original.names().species().sorted_by_key(|&species| name(species)) {
            if graph.removed.contains(species.index()) {
                removed.push(name(species).to_owned());
            } else {
                prior.add_species(name(species));
            }
        }
        let by_name = |edge: &Edge| (name(edge.target), name(edge.source), edge.sign);
        let mut origins = Vec::new();
        for (edge, origin) in graph.edges.iter().sorted_by_key(|(edge, _)| by_name(edge)) {
            prior.add_edge(name(edge.source), edge.sign, name(edge.target));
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
    pub(super) fn origins(&self, index: usize) -> &[usize] {
        &self.origins[index]
    }
}

/// Where an edge came from. Sharing these keeps a long chain from being copied at every step.
enum Origin {
    Edge(usize),
    Both(usize, usize),
}

/// The predecessors of a species, or its successors.
#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

struct Graph<'a> {
    names: Vec<&'a str>,
    edges: BTreeMap<Edge, Option<usize>>,
    predecessors: Vec<BTreeSet<Species>>,
    successors: Vec<BTreeSet<Species>>,
    origins: Vec<Origin>,
    removable: FixedBitSet,
    removed: FixedBitSet,
}

impl<'a> Graph<'a> {
    fn new(names: &'a Names) -> Self {
        Self {
            names: names.iter().collect(),
            edges: BTreeMap::new(),
            predecessors: vec![BTreeSet::new(); names.len()],
            successors: vec![BTreeSet::new(); names.len()],
            origins: Vec::new(),
            removable: (0..names.len()).collect(),
            removed: FixedBitSet::with_capacity(names.len()),
        }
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

    /// The neighbours of `species` on `side`, and those on the other.
    fn neighbors(&self, species: Species, side: Side) -> [&BTreeSet<Species>; 2] {
        let (before, after) = (&self.predecessors[species.index()], &self.successors[species.index()]);
        match side {
            Side::Before => [before, after],
            Side::After => [after, before],
        }
    }

    fn removable(&self) -> Vec<Species> {
        self.removable.ones().map(Species::new).collect()
    }

    /// Removes the species that no path puts on that `side` of one of `kept`.
    fn prune(&mut self, kept: &[Species], side: Side) {
        let next = |species, _: &_| self.neighbors(species, side)[0].iter().copied().collect();
        let linked = closure(kept.iter().copied(), next);
        for species in self.removable().into_iter().filter(|species| !linked.contains(species.index())) {
            self.remove(species);
        }
    }

    /// The only neighbour of `species` on `side`, if that allows it to be bypassed.
    fn sole_neighbor(&self, species: Species, side: Side) -> Option<Species> {
        let [own, opposite] = self.neighbors(species, side);
        let is_narrow = own.len() == 1 && self.removable.contains(species.index());
        own.first().copied().filter(|neighbor| is_narrow && !opposite.contains(neighbor))
    }

    /// Merges species into their only neighbour on `side`, a layer at a time from that side on, and
    /// says whether there were any. No two of a layer are neighbours, so their order has no effect.
    fn merge(&mut self, side: Side) -> bool {
        let (mut next, mut has_merged) = (self.removable(), false);
        while !next.is_empty() {
            let pairs = next.into_iter().filter_map(|own| Some((own, self.sole_neighbor(own, side)?)));
            let layer = pairs.filter(|&(_, into)| self.sole_neighbor(into, side).is_none()).collect_vec();
            next =
                layer.iter().flat_map(|&(own, _)| self.neighbors(own, side)[1]).copied().unique().collect();
            for (own, into) in layer {
                // Which end of a plain link stays is only a matter of its name. caspo's is the later one.
                let inhibits =
                    |source, target| self.edges.contains_key(&Edge { source, target, sign: Sign::Negative });
                if self.removable.contains(into.index())
                    && self.neighbors(into, side)[1].len() == 1
                    && !(inhibits(own, into) || inhibits(into, own))
                    && self.names[own.index()] > self.names[into.index()]
                {
                    self.names.swap(own.index(), into.index());
                }
                self.bypass(own);
                has_merged = true;
            }
        }
        has_merged
    }

    fn bypass_by_name(&mut self) {
        for species in self.removable().into_iter().sorted_by_key(|species| self.names[species.index()]) {
            let [before, after] = self.neighbors(species, Side::Before);
            if (before.len() <= 1 || after.len() <= 1) && before.is_disjoint(after) {
                self.bypass(species);
            }
        }
    }

    /// Removes `species`, and gives the edges that came into it and those that left it.
    fn remove(&mut self, species: Species) -> [Vec<(Edge, Option<usize>)>; 2] {
        let mut take = |source: Species, target: Species| {
            [Sign::Positive, Sign::Negative]
                .map(|sign| self.edges.remove_entry(&Edge { source, target, sign }))
        };
        let before = std::mem::take(&mut self.predecessors[species.index()]);
        let after = std::mem::take(&mut self.successors[species.index()]);
        let incoming = before.iter().flat_map(|&source| take(source, species)).flatten().collect();
        let outgoing = after.iter().flat_map(|&target| take(species, target)).flatten().collect();
        before.iter().for_each(|source| _ = self.successors[source.index()].remove(&species));
        after.iter().for_each(|target| _ = self.predecessors[target.index()].remove(&species));
        self.removable.remove(species.index());
        self.removed.insert(species.index());
        [incoming, outgoing]
    }

    /// Removes `species`, and joins each of its predecessors to each of its successors.
    fn bypass(&mut self, species: Species) {
        let [incoming, outgoing] = self.remove(species);
        for (&(first, head), &(second, tail)) in incoming.iter().cartesian_product(&outgoing) {
            let origin = head.zip(tail).map(|(head, tail)| self.record(Origin::Both(head, tail)));
            let sign = first.sign * second.sign;
            self.insert(Edge { source: first.source, target: second.target, sign }, origin);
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

/// `starts`, and all that follows from them by `next`, which also sees what has been found so far.
pub(super) fn closure(
    starts: impl IntoIterator<Item = Species>,
    next: impl Fn(Species, &FixedBitSet) -> Vec<Species>,
) -> FixedBitSet {
    let (mut found, mut pending) = (FixedBitSet::new(), Vec::from_iter(starts));
    while let Some(species) = pending.pop() {
        if !found.contains(species.index()) {
            found.grow_and_insert(species.index());
            pending.extend(next(species, &found));
        }
    }
    found
}
