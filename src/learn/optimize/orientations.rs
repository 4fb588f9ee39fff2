//! The ways to break all the cycles of a prior while dropping no more edges than must be.
//!
//! Every admissible network lies within one of these *maximal acyclic subgraphs*.

use itertools::Itertools;

use crate::bits::ones_in;
use crate::learn::Instance;
use crate::model::Species;

/// Pairs of a source and a target.
pub(super) type Edges = Vec<(Species, Species)>;

/// For each species on a cycle, its targets among them, a bit for each.
type Graph = Vec<u64>;

/// For each maximal acyclic subgraph in which the stimuli reach every species, the edges that it drops.
/// `None` if there is no cycle, or finding them takes more than `steps`, of a few microseconds each.
pub(super) fn feedback_sets(instance: &Instance, steps: usize) -> Option<Vec<Edges>> {
    let cyclic = instance.usable.components.iter().filter(|component| component.len() > 1);
    let species =
        Some(cyclic.flatten().copied().collect_vec()).filter(|all| (1..=64).contains(&all.len()))?;
    let (mut graph, mut entries) = (vec![0; species.len()], 0);
    for (target, &own) in species.iter().enumerate() {
        for source in instance.catalog.sources(instance.usable.of(own)) {
            match species.iter().position(|&other| other == source) {
                Some(source) => graph[source] |= 1 << target,
                None => entries |= 1 << target,
            }
        }
    }
    let kept = vec![0; graph.len()];
    let mut search = Search { entries, kept, open: graph, dropped: Vec::new(), found: Vec::new(), steps };
    search.decide()?;
    let named = |set: Vec<(usize, usize)>| set.into_iter().map(|(a, b)| (species[a], species[b])).collect();
    Some(search.found.into_iter().map(named).collect())
}

struct Search {
    /// The species that have a regulator on no cycle.
    entries: u64,
    kept: Graph,
    /// The edges that are kept, or not yet decided.
    open: Graph,
    dropped: Vec<(usize, usize)>,
    found: Vec<Vec<(usize, usize)>>,
    /// The steps that are left.
    steps: usize,
}

impl Search {
    /// Keeps or drops each edge that is still on a cycle. `None` if it gives up.
    fn decide(&mut self) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        let undecided = self.open.iter().zip(&self.kept).map(|(open, kept)| open & !kept).enumerate();
        let undecided = undecided.flat_map(|(source, all)| ones_in(all).map(move |target| (source, target)));
        // Edges that must go come first, and then those on short cycles, so that dead ends show early.
        let cyclic = undecided.filter_map(|edge| {
            Some((cycle_length(&self.kept, edge).is_none(), cycle_length(&self.open, edge)?, edge))
        });
        let Some((can_stay, _, (source, target))) = cyclic.min() else {
            self.found.push(self.dropped.clone());
            return Some(());
        };
        if can_stay {
            self.kept[source] ^= 1 << target;
            self.decide()?;
            self.kept[source] ^= 1 << target;
        }
        self.open[source] ^= 1 << target;
        self.dropped.push((source, target));
        if self.dropped.iter().all(|&edge| cycle_length(&self.open, edge).is_some())
            && layers(&self.open, self.entries).map(u64::count_ones).sum::<u32>() as usize == self.open.len()
        {
            self.decide()?;
        }
        self.dropped.pop();
        self.open[source] ^= 1 << target;
        Some(())
    }
}

/// The length of the shortest way back from the target of an edge to its source, if there is one.
fn cycle_length(graph: &Graph, (source, target): (usize, usize)) -> Option<usize> {
    layers(graph, 1 << target).position(|layer| layer >> source & 1 == 1)
}

/// The species that `first` reach in no step, in one, in two and so on.
fn layers(graph: &Graph, first: u64) -> impl Iterator<Item = u64> {
    let mut seen = 0;
    std::iter::successors(Some(first), move |&layer| {
        seen |= layer;
        Some(ones_in(layer).fold(0, |next, species| next | graph[species]) & !seen).filter(|&next| next != 0)
    })
}
