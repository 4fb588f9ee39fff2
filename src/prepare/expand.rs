//! Expansion: turning the edges of a compressed prior into candidate clauses.

use itertools::Itertools;

use super::error::MAX_CLAUSES;
use super::gates::Flow;
use super::{Compression, Error};
use crate::model::{Catalog, Clause, Edge, Prior, Regulator, Setup, Sign};

/// The candidate clauses of a prior.
pub(super) struct Expansion {
    pub catalog: Catalog,
    /// For each clause, the original edges that it stands for; none if it is forbidden.
    pub origins: Vec<Vec<usize>>,
}

type Numbered = (usize, Edge);

/// The edges into each species: from ordinary sources, grouped by source, and from gates.
fn incoming(prior: &Prior) -> Vec<(Vec<Vec<Numbered>>, Vec<Numbered>)> {
    let mut incoming = vec![(Vec::<Vec<Numbered>>::new(), Vec::new()); prior.names().len()];
    for (index, edge) in prior.edges().enumerate() {
        let (sources, gates) = &mut incoming[edge.target.index()];
        match sources.last_mut() {
            _ if prior.is_gate(edge.source) => gates.push((index, edge)),
            Some(same) if same[0].1.source == edge.source => same.push((index, edge)),
            _ => sources.push(vec![(index, edge)]),
        }
    }
    incoming
}

/// How many clauses of at most `length` regulators (0: any number) expansion would give,
/// counting twice a gate that repeats another clause. The count saturates.
fn clause_count(prior: &Prior, length: usize) -> u64 {
    let targets = prior.names().species().zip(incoming(prior)).filter(|(target, _)| !prior.is_gate(*target));
    let counts = targets.map(|(_, (sources, gates))| {
        // `ways[k]` counts the clauses of k regulators; past 64 of them it saturates anyway.
        let mut ways = vec![0_u64; longest(length, sources.len()).min(64) + 1];
        ways[0] = 1;
        for signs in &sources {
            for k in (1..ways.len()).rev() {
                ways[k] = ways[k].saturating_add(ways[k - 1].saturating_mul(signs.len() as u64));
            }
        }
        ways[1..].iter().fold(gates.len() as u64, |sum, &count| sum.saturating_add(count))
    });
    counts.fold(0, u64::saturating_add)
}

impl Expansion {
    pub fn new(compression: &Compression, setup: &Setup, length: usize) -> Result<Self, Error> {
        let prior = compression.prior();
        let name = |species| prior.names().name(species).to_owned();
        for edge in prior.edges().filter(|edge| prior.is_gate(edge.source)) {
            if edge.sign == Sign::Negative {
                return Err(Error::InhibitingGate { gate: name(edge.source), target: name(edge.target) });
            } else if prior.is_gate(edge.target) {
                return Err(Error::NestedGate { gate: name(edge.source), target: name(edge.target) });
            }
        }
        let clauses = clause_count(prior, length);
        if clauses > MAX_CLAUSES {
            return Err(Error::TooManyClauses { clauses, with_pairs: clause_count(prior, 2) });
        }

        let (incoming, silent) = (incoming(prior), Flow::new(compression, setup).silent_inhibitors());
        let mut expansion = Self { catalog: Catalog::new(prior.names().clone()), origins: Vec::new() };
        for target in prior.names().species().filter(|&target| !prior.is_gate(target)) {
            let mut add = |inputs: &[Numbered], output: Option<usize>| {
                let regulators =
                    inputs.iter().map(|(_, edge)| Regulator { species: edge.source, sign: edge.sign });
                let id = expansion.catalog.add(Clause { target, regulators: regulators.collect() });
                expansion.origins.resize(expansion.catalog.len(), Vec::new());
                let parts =
                    inputs.iter().map(|input| input.0).chain(output).map(|index| compression.origins(index));
                if parts.clone().all(|part| !part.is_empty()) {
                    expansion.origins[id.index()].extend(parts.flatten());
                }
            };
            let (sources, gates) = &incoming[target.index()];
            for chosen in
                (1..=longest(length, sources.len())).flat_map(|count| sources.iter().combinations(count))
            {
                for inputs in chosen.into_iter().map(|signs| signs.iter().copied()).multi_cartesian_product()
                {
                    add(&inputs, None);
                }
            }
            for &(output, edge) in gates {
                let mut inputs = incoming[edge.source.index()].0.concat();
                if inputs.iter().all(|input| !compression.origins(input.0).is_empty()) {
                    inputs.retain(|(_, input)| {
                        input.sign == Sign::Positive || !silent.contains(&(input.source, target))
                    });
                }
                if !inputs.is_empty() {
                    add(&inputs, Some(output));
                }
            }
        }
        for origins in &mut expansion.origins {
            origins.sort_unstable();
            origins.dedup();
        }
        Ok(expansion)
    }
}

fn longest(length: usize, sources: usize) -> usize {
    if length == 0 { sources } else { length.min(sources) }
}
