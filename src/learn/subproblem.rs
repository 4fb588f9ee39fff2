//! Pathways that share nothing but stimuli, each as a subproblem of its own.
//!
//! RSS and size add up over subproblems, so the best network is made of the best of each. One solver
//! for all of them would pay for every one in every call, and take time with their square.

use std::sync::Arc;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::Instance;
use crate::groups::group_by;
use crate::model::{Catalog, ClauseId, Setup, Species};
use crate::prepare::{Requirement, UsableClauses};
use crate::simulate::Wiring;

/// Small subproblems are put together, so that there are about this many at most.
const MAX_SUBPROBLEMS: usize = 64;
/// If one has more than this share of the clauses, splitting saves less than it costs.
const MAX_SHARE: f64 = 0.75;

pub(super) struct Subproblem {
    pub instance: Arc<Instance>,
    /// What each of its species and clauses is in the whole instance.
    pub species: Vec<Species>,
    pub clauses: Vec<ClauseId>,
}

/// The subproblems, or none if the instance is better solved whole. Each readout is in one of them.
pub(super) fn split(whole: &Instance) -> Vec<Subproblem> {
    let target = |id: ClauseId| whole.catalog[id].target.index();
    let mut linked = UnionFind::new(whole.roles.len());
    for id in whole.usable.all() {
        let sources = whole.catalog.sources([&id]).filter(|&source| !whole.is_held(source));
        sources.for_each(|source| _ = linked.union(source.index(), target(id)));
    }
    // A required edge can be met in any of several pathways.
    for Requirement { clauses, .. } in &whole.requirements {
        clauses.iter().tuple_windows().for_each(|(&one, &next)| _ = linked.union(target(one), target(next)));
    }

    let (usable, mut groups) = (whole.usable.all().count(), Vec::<Vec<ClauseId>>::new());
    for clauses in group_by(whole.usable.all(), |&id| linked.find(target(id))).into_values() {
        match groups.last_mut() {
            Some(last) if last.len() < usable / MAX_SUBPROBLEMS => last.extend(clauses),
            _ => groups.push(clauses),
        }
    }
    if groups.iter().any(|group| group.len() as f64 > MAX_SHARE * usable as f64) {
        return Vec::new();
    }
    // A readout that no clause can regulate goes with the first subproblem.
    let mut homes = vec![0; whole.roles.len()];
    for (home, group) in groups.iter().enumerate() {
        group.iter().for_each(|&id| homes[target(id)] = home);
    }
    let readouts =
        |home| whole.readouts.iter().positions(|readout| homes[readout.index()] == home).collect_vec();
    let groups = groups.into_iter().enumerate();
    groups.map(|(home, clauses)| subproblem(whole, clauses, &readouts(home))).collect()
}

/// The problem of fitting the readouts at the positions `readouts` with `clauses`.
fn subproblem(whole: &Instance, clauses: Vec<ClauseId>, readouts: &[usize]) -> Subproblem {
    let mut catalog = Catalog::default();
    let clauses = clauses.into_iter().sorted().collect_vec();
    clauses.iter().for_each(|&id| _ = catalog.adopt(&whole.catalog, id));
    let names = readouts.iter().map(|&readout| whole.setup.readouts()[readout].clone()).collect();
    let setup = Setup::new(whole.setup.stimuli().to_vec(), whole.setup.inhibitors().to_vec(), names)
        .expect("the names are distinct");
    let setup = setup.with_always_on(whole.setup.always_on().to_vec());
    setup.readouts().iter().for_each(|name| _ = catalog.add_species(name));

    let requirements = whole.requirements.iter().filter_map(|requirement| {
        let own = requirement.clauses.iter().filter_map(|id| clauses.binary_search(id).ok());
        let clauses = own.map(ClauseId::new).collect_vec();
        (!clauses.is_empty()).then(|| Requirement { statement: requirement.statement.clone(), clauses })
    });
    let wiring = Wiring::new(&catalog, &setup);
    let species = catalog.names().iter().filter_map(|name| whole.catalog.names().get(name)).collect();
    let instance = Instance {
        fit: whole.fit.of_readouts(readouts),
        roles: wiring.roles().to_vec(),
        readouts: wiring.readouts().to_vec(),
        usable: UsableClauses::new(&wiring, catalog.ids()),
        requirements: requirements.collect(),
        forbidden: whole.forbidden.clone(),
        thresholds: whole.thresholds,
        catalog,
        setup,
    };
    Subproblem { instance: Arc::new(instance), species, clauses }
}
