//! Pathways that share nothing but stimuli, each as a problem of its own.
//!
//! RSS and size add up over such *parts*, so the best network is made of the best of each. One
//! solver for all of them would pay for every part in every call, and take time with their square.

use std::sync::Arc;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::Instance;
use crate::groups::group_by;
use crate::model::{Catalog, ClauseId, Setup, Species};
use crate::prepare::{Requirement, UsableClauses};
use crate::simulate::Wiring;

/// Small parts are put together, so that there are about this many at most.
const MAX_PARTS: usize = 64;
/// If one part has more than this share of the clauses, splitting saves less than it costs.
const MAX_SHARE: f64 = 0.75;

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub instance: Arc<Instance>,
    /// What each of its species and clauses is in the whole instance.
    pub species: Vec<Species>,
    pub clauses: Vec<ClauseId>,
}

impl Instance {
    /// The parts, or none if the problem is better solved whole. Each readout is in one of them.
    pub(super) fn split(&self) -> Vec<Part> {
        let target = |id: ClauseId| self.catalog[id].target.index();
        let mut linked = UnionFind::new(self.roles.len());
        for id in self.usable.all() {
            let sources = self.catalog.sources([&id]).filter(|source| !self.roles[source.index()].is_held());
            sources.for_each(|source| _ = linked.union(source.index(), target(id)));
        }
        // A required edge can be met in any of several pathways.
        for Requirement { clauses, .. } in &self.requirements {
            clauses
                .iter()
                .tuple_windows()
                .for_each(|(&one, &next)| _ = linked.union(target(one), target(next)));
        }

        let (usable, mut groups) = (self.usable.all().count(), Vec::<Vec<ClauseId>>::new());
        for clauses in group_by(self.usable.all(), |&id| linked.find(target(id))).into_values() {
            match groups.last_mut() {
                Some(last) if last.len() < usable / MAX_PARTS => last.extend(clauses),
                _ => groups.push(clauses),
            }
        }
        if groups.iter().any(|group| group.len() as f64 > MAX_SHARE * usable as f64) {
            return Vec::new();
        }
        // A readout that no clause can regulate goes with the first part.
        let mut homes = vec![0; self.roles.len()];
        for (part, group) in groups.iter().enumerate() {
            group.iter().for_each(|&id| homes[target(id)] = part);
        }
        let readouts =
            |part| self.readouts.iter().positions(|readout| homes[readout.index()] == part).collect_vec();
        groups.into_iter().enumerate().map(|(part, clauses)| self.part(clauses, &readouts(part))).collect()
    }

    /// The problem of fitting the readouts at the positions `readouts` with `clauses`.
    fn part(&self, clauses: Vec<ClauseId>, readouts: &[usize]) -> Part {
        let (whole, mut catalog) = (&self.setup, Catalog::default());
        let clauses = clauses.into_iter().sorted().collect_vec();
        clauses.iter().for_each(|&id| _ = catalog.adopt(&self.catalog, id));
        let names = readouts.iter().map(|&readout| whole.readouts()[readout].clone()).collect();
        let setup = Setup::new(whole.stimuli().to_vec(), whole.inhibitors().to_vec(), names)
            .expect("the names are distinct");
        let setup = setup.with_always_on(whole.always_on().to_vec());
        setup.readouts().iter().for_each(|name| _ = catalog.add_species(name));

        let requirements = self.requirements.iter().filter_map(|requirement| {
            let own = requirement.clauses.iter().filter_map(|id| clauses.binary_search(id).ok());
            let clauses = own.map(ClauseId::new).collect_vec();
            (!clauses.is_empty()).then(|| Requirement { statement: requirement.statement.clone(), clauses })
        });
        let requirements = requirements.collect();
        let usable = UsableClauses::new(&Wiring::new(&catalog, &setup), catalog.iter().map(|(id, _)| id));
        let species = catalog.names().iter().filter_map(|name| self.catalog.names().get(name)).collect();
        let instance = Instance::new(
            catalog,
            setup,
            self.fit.of_readouts(readouts),
            usable,
            requirements,
            self.thresholds,
        );
        Part { instance: Arc::new(instance), species, clauses }
    }
}
