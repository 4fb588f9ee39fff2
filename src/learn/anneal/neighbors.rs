//! Which clauses lie near each other, so that a step of annealing can lengthen, shorten or vary one.

use itertools::Itertools;

use crate::learn::Instance;
use crate::model::{ClauseId, Species};

/// The usable clauses as a graph, in which neighbours differ by one regulator.
pub(super) struct Neighbors {
    /// The species that can have a clause.
    pub regulated: Vec<Species>,
    /// For each species, its clauses that have no shorter neighbour.
    pub shortest: Vec<Vec<ClauseId>>,
    /// For each clause.
    pub shorter: Vec<Vec<ClauseId>>,
    pub longer: Vec<Vec<ClauseId>>,
}

impl Neighbors {
    pub fn new(instance: &Instance) -> Self {
        let Instance { catalog, usable, .. } = instance;
        let mut neighbors = Self {
            regulated: instance.regulated().collect(),
            shortest: vec![Vec::new(); catalog.names().len()],
            shorter: vec![Vec::new(); catalog.len()],
            longer: vec![Vec::new(); catalog.len()],
        };
        for id in usable.all() {
            let (clause, own) = (&catalog[id], usable.of(catalog[id].target));
            let parts = (0..clause.regulators.len()).filter_map(|left_out| {
                let mut part = clause.clone();
                part.regulators.remove(left_out);
                catalog.find(part).filter(|part| own.binary_search(part).is_ok())
            });
            let parts = parts.collect_vec();
            parts.iter().for_each(|part| neighbors.longer[part.index()].push(id));
            neighbors.shortest[clause.target.index()].extend(parts.is_empty().then_some(id));
            neighbors.shorter[id.index()] = parts;
        }
        neighbors
    }
}
