//! The clauses that an admissible network can hold, which is often far from all of them.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use petgraph::graph::DiGraph;

use crate::model::{Catalog, ClauseId, Species};
use crate::simulate::Wiring;

/// The usable clauses of each species.
#[derive(Clone, Debug)]
pub(crate) struct UsableClauses {
    pub clauses: Vec<Vec<ClauseId>>,
    /// The strongly connected parts, regulators before their targets. Cycles lie inside one.
    pub components: Vec<Vec<Species>>,
    /// The species that are held, or that a chain of clauses joins to held ones.
    pub reached: FixedBitSet,
}

impl UsableClauses {
    /// Keeps, of the `allowed` clauses, those that can lie on a path from stimuli to a readout.
    pub fn new(wiring: &Wiring<'_>, allowed: impl Iterator<Item = ClauseId>) -> Self {
        let catalog = wiring.catalog();
        let mut live =
            allowed.filter(|&id| !wiring.roles()[catalog[id].target.index()].is_held()).collect_vec();
        let reached = reached_without(wiring, &live, None);
        loop {
            let before = live.len();
            let supported = reached_without(wiring, &live, None);
            retain_supported(catalog, &mut live, &supported, None);
            let (useful, _) = catalog.upstream(wiring.readouts(), live.iter().copied());
            live.retain(|&id| useful.contains(catalog[id].target.index()));
            // A regulator that is reached only through the target itself would close a cycle.
            live.retain(|id| catalog.sources([id]).all(|source| source != catalog[*id].target));
            let components = components(catalog, live.iter().copied());
            for &target in components.iter().filter(|component| component.len() > 1).flatten() {
                let reached = reached_without(wiring, &live, Some(target));
                retain_supported(catalog, &mut live, &reached, Some(target));
            }
            if live.len() == before {
                let mut clauses = vec![Vec::new(); catalog.names().len()];
                live.into_iter().for_each(|id| clauses[catalog[id].target.index()].push(id));
                return Self { clauses, components, reached };
            }
        }
    }

    pub fn of(&self, species: Species) -> &[ClauseId] {
        &self.clauses[species.index()]
    }

    pub fn all(&self) -> impl Iterator<Item = ClauseId> + Clone {
        self.clauses.iter().flatten().copied()
    }
}

/// Drops the clauses (of `target`, if given) that have a regulator outside `reached`.
fn retain_supported(
    catalog: &Catalog,
    live: &mut Vec<ClauseId>,
    reached: &FixedBitSet,
    target: Option<Species>,
) {
    live.retain(|&id| {
        target.is_some_and(|target| target != catalog[id].target)
            || catalog[id].regulators.iter().all(|regulator| reached.contains(regulator.species.index()))
    });
}

/// The species that can get a clause whose regulators have theirs, starting from the held ones.
fn reached_without(wiring: &Wiring<'_>, live: &[ClauseId], excluded: Option<Species>) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(wiring.roles().len());
    reached.extend(wiring.roles().iter().positions(|role| role.is_held()));
    let clauses = live.iter().map(|&id| &wiring.catalog()[id]);
    let mut pending = clauses.filter(|clause| Some(clause.target) != excluded).collect_vec();
    loop {
        let before = pending.len();
        pending.retain(|clause| {
            if clause.regulators.iter().all(|regulator| reached.contains(regulator.species.index())) {
                reached.insert(clause.target.index());
            }
            !reached.contains(clause.target.index())
        });
        if pending.len() == before {
            return reached;
        }
    }
}

/// The strongly connected parts of the graph that `clauses` span, regulators first.
pub(crate) fn components(catalog: &Catalog, clauses: impl Iterator<Item = ClauseId>) -> Vec<Vec<Species>> {
    let mut graph = DiGraph::<Species, ()>::new();
    let nodes = catalog.names().species().map(|species| graph.add_node(species)).collect_vec();
    let edges = clauses.flat_map(|id| {
        catalog[id].regulators.iter().map(move |regulator| (catalog[id].target, regulator.species))
    });
    for (target, source) in edges.unique() {
        graph.add_edge(nodes[target.index()], nodes[source.index()], ());
    }
    let parts = petgraph::algo::kosaraju_scc(&graph);
    parts.into_iter().map(|part| part.into_iter().map(|node| graph[node]).sorted().collect()).collect()
}
