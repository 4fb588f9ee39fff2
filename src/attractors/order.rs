//! An order in which to apply the rules, and a few species that cut every feedback loop.
//!
//! Each strongly connected component loses its best connected species to the *cutset*, and the rest
//! is split again (Bourdoncle 1993). Given the cutset's values, one pass gives all the others.

use itertools::Itertools;
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::{Context, Stopped};

pub(crate) struct Order {
    /// Every species, and whether it is in the cutset. Only such a one can come after its targets.
    pub(super) species: Vec<(usize, bool)>,
    /// The cutset, upstream first.
    pub(super) cutset: Vec<usize>,
}

enum Task {
    Split(Vec<usize>),
    Cut(usize),
    Place(usize, bool),
}

impl Order {
    /// An order that serves any rules whose regulators are among these.
    pub fn new(regulators: &[Vec<usize>], context: &Context) -> Result<Self, Stopped> {
        let mut order = Self { species: Vec::new(), cutset: Vec::new() };
        let mut tasks = vec![Task::Split((0..regulators.len()).collect())];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Cut(species) => order.cutset.push(species),
                Task::Place(species, is_cut) => order.species.push((species, is_cut)),
                Task::Split(members) => {
                    context.check()?;
                    split(&members, regulators, &mut tasks);
                }
            }
        }
        Ok(order)
    }
}

/// Adds the tasks that order `members`, which are sorted. The last task comes first.
fn split(members: &[usize], regulators: &[Vec<usize>], tasks: &mut Vec<Task>) {
    let mut graph = DiGraph::<usize, (), usize>::default();
    let nodes = members.iter().map(|&species| graph.add_node(species)).collect_vec();
    for (&target, &node) in members.iter().zip(&nodes) {
        let sources = regulators[target].iter().filter(|&&source| source != target);
        graph.extend_with_edges(
            sources.filter_map(|source| Some((nodes[members.binary_search(source).ok()?], node))),
        );
    }
    for mut component in kosaraju_scc(&graph) {
        component.sort_unstable();
        let degree = |species, direction| {
            graph
                .neighbors_directed(species, direction)
                .filter(|other| component.binary_search(other).is_ok())
                .count()
        };
        let best = component.iter().map(|&one| degree(one, Incoming) * degree(one, Outgoing)).position_max();
        let head = graph[component.remove(best.expect("a component has a member"))];
        let is_cut = !component.is_empty() || regulators[head].contains(&head);
        tasks.push(Task::Place(head, is_cut));
        tasks.extend(
            (!component.is_empty()).then(|| Task::Split(component.iter().map(|&node| graph[node]).collect())),
        );
        tasks.extend(is_cut.then_some(Task::Cut(head)));
    }
}
