//! The shape of a prior: the part of it near an experiment, and its feedback.

use std::collections::VecDeque;

use itertools::Itertools;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::model::{Edge, Prior, Setup, Species};

impl Prior {
    /// The edges that lie on some way of at most `length` edges from a cue to a readout, and the
    /// species of `setup`. This makes a prior from a whole database small enough to learn from.
    ///
    /// An edge is kept if the shortest way to it and the shortest way on from it are short enough
    /// together. The way through a gate counts as one edge, and a gate keeps all its inputs.
    #[must_use]
    pub fn cut(&self, setup: &Setup, length: usize) -> Self {
        let names = self.names();
        let find = |name: &String| names.get(name);
        let cues = [setup.stimuli(), setup.inhibitors(), setup.always_on()];
        let cues = cues.into_iter().flatten().filter_map(find).collect_vec();
        let readouts = setup.readouts().iter().filter_map(find).collect_vec();
        let from_cues = self.distances(&cues, |edge| (edge.source, edge.target));
        let to_readouts = self.distances(&readouts, |edge| (edge.target, edge.source));
        let is_near = |edge: &Edge| {
            let around = from_cues[edge.source.index()].zip(to_readouts[edge.target.index()]);
            edge.source != edge.target
                && around.is_some_and(|(before, after)| before + self.step(edge) + after <= length)
        };

        let mut open_gates = vec![false; names.len()];
        for edge in self.edges().filter(|edge| self.is_gate(edge.source) && is_near(edge)) {
            open_gates[edge.source.index()] = true;
        }
        let mut cut = Self::default();
        for edge in self.edges().filter(|edge| is_near(edge) || open_gates[edge.target.index()]) {
            cut.add_edge(names.name(edge.source), edge.sign, names.name(edge.target));
        }
        for &species in cues.iter().chain(&readouts) {
            cut.add_species(names.name(species));
        }
        cut
    }

    fn step(&self, edge: &Edge) -> usize {
        usize::from(!self.is_gate(edge.source))
    }

    /// How far each species is from the nearest of `starts`, along edges in the direction of `ends`.
    fn distances(&self, starts: &[Species], ends: fn(&Edge) -> (Species, Species)) -> Vec<Option<usize>> {
        let mut next = vec![Vec::new(); self.names().len()];
        for edge in self.edges() {
            let (from, to) = ends(&edge);
            next[from.index()].push((to, self.step(&edge)));
        }
        let mut distances = vec![None; next.len()];
        let mut queue: VecDeque<_> = starts.iter().map(|&species| (species, 0)).collect();
        while let Some((species, distance)) = queue.pop_front() {
            if distances[species.index()].is_none() {
                distances[species.index()] = Some(distance);
                for &(to, step) in &next[species.index()] {
                    // Steps of 0 go first, which keeps the queue in order of distance.
                    if step == 0 {
                        queue.push_front((to, distance))
                    } else {
                        queue.push_back((to, distance + step))
                    }
                }
            }
        }
        distances
    }

    /// The largest groups of species in which each lies on a cycle with each other, sorted by
    /// name. A species that regulates itself and is on no other cycle is a group of one.
    pub fn feedback_groups(&self) -> Vec<Vec<&str>> {
        let edges = self.edges().map(|edge| (edge.source.index(), edge.target.index()));
        let graph = DiGraph::<(), (), usize>::from_edges(edges);
        let groups = petgraph::algo::kosaraju_scc(&graph).into_iter();
        let name = |node: NodeIndex<usize>| self.names().name(Species::new(node.index()));
        let cyclic = groups.filter(|group| group.len() > 1 || graph.contains_edge(group[0], group[0]));
        cyclic.map(|group| group.into_iter().map(name).sorted().collect_vec()).sorted().collect()
    }
}
