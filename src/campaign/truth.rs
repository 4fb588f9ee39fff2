//! Drawing the true network of a simulated study.
//!
//! The species are reached from the stimuli in a random order, each by one random clause. Further
//! clauses that keep to that order are then tried in turn, and stay unless they lead away from the
//! size and the number of AND clauses asked for. The truth is the first network that has both.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::error::Error;
use crate::Context;
use crate::model::{ClauseId, Network, Species};
use crate::random::Random;
use crate::simulate::Wiring;

/// How many orders are tried.
const ATTEMPTS: usize = 500;

pub(super) fn draw(
    wiring: &Wiring<'_>,
    sizes: &RangeInclusive<usize>,
    and_counts: &RangeInclusive<usize>,
    random: &mut Random,
    context: &Context,
) -> Result<Network, Error> {
    let catalog = wiring.catalog();
    let shape = |network: &Network| {
        let and_clauses = network.clauses().iter().filter(|&&id| catalog[id].regulators.len() > 1).count();
        (catalog.size(network), and_clauses)
    };
    let mut nearest = (f64::INFINITY, Network::default());
    for _ in 0..ATTEMPTS {
        context.check()?;
        let (mut rules, forward) = reach(wiring, random);
        let stimuli =
            upstream(wiring, catalog.iter().map(|(id, _)| id).filter(|&id| is_reached(wiring, &rules, id))).1;
        let judge = |rules: &[Vec<ClauseId>]| {
            let (network, used) = upstream(wiring, rules.iter().flatten().copied());
            let (size, and_clauses) = shape(&network);
            // An unused stimulus outweighs the rest, so that the nearest network is one that could be asked for.
            (gap(size, sizes) + gap(and_clauses, and_counts) + 4.0 * (stimuli - used) as f64, network)
        };
        let mut present = judge(&rules);
        if present.1.clauses().is_empty() {
            return Err(Error::NothingReached);
        }
        for id in forward {
            let (clause, target) = (&catalog[id], catalog[id].target.index());
            let is_nested =
                |&other: &ClauseId| catalog[other].contains(clause) || clause.contains(&catalog[other]);
            // The clause takes the place of the whole rule, or of those that it cannot stand beside.
            let is_added: bool = random.random();
            let rule = rules[target]
                .iter()
                .copied()
                .filter(|other| is_added && !is_nested(other))
                .chain([id])
                .collect();
            let before = std::mem::replace(&mut rules[target], rule);
            match judge(&rules) {
                proposed if proposed.0 <= present.0 => present = proposed,
                _ => rules[target] = before,
            }
        }
        if present.0 == 0.0 {
            return Ok(present.1);
        } else if present.0 < nearest.0 {
            nearest = present;
        }
    }
    let (size, and_clauses) = shape(&nearest.1);
    Err(Error::NoTruth { size, and_clauses })
}

/// Whether the clause `id` can be in a network, given the species that have `rules`.
fn is_reached(wiring: &Wiring<'_>, rules: &[Vec<ClauseId>], id: ClauseId) -> bool {
    let (clause, is_held) =
        (&wiring.catalog()[id], |species: Species| wiring.roles()[species.index()].is_held());
    let mut sources = clause.regulators.iter().map(|regulator| regulator.species);
    !is_held(clause.target) && sources.all(|source| is_held(source) || !rules[source.index()].is_empty())
}

/// A random clause for each species that stimuli can reach; and, shuffled, all the clauses whose
/// regulators were reached before their target, which together have no cycle.
fn reach(wiring: &Wiring<'_>, random: &mut Random) -> (Vec<Vec<ClauseId>>, Vec<ClauseId>) {
    let catalog = wiring.catalog();
    let (mut rules, mut forward) = (vec![Vec::new(); wiring.roles().len()], Vec::new());
    let mut left = catalog.iter().map(|(id, _)| id).collect_vec();
    left.shuffle(random);
    while let Some(&first) = left.iter().find(|&&id| is_reached(wiring, &rules, id)) {
        let into = left.extract_if(.., |id| catalog[*id].target == catalog[first].target);
        forward.extend(into.filter(|&id| is_reached(wiring, &rules, id)));
        rules[catalog[first].target.index()].push(first);
    }
    forward.shuffle(random);
    (rules, forward)
}

fn gap(value: usize, range: &RangeInclusive<usize>) -> f64 {
    range.start().saturating_sub(value).max(value.saturating_sub(*range.end())) as f64
}

/// Those of `clauses` that lie upstream of a readout, and how many stimuli do.
fn upstream(wiring: &Wiring<'_>, clauses: impl Iterator<Item = ClauseId> + Clone) -> (Network, usize) {
    let catalog = wiring.catalog();
    let (species, _) = catalog.upstream(wiring.readouts(), clauses.clone());
    let stimuli = species.ones().filter(|&species| wiring.roles()[species].stimulus.is_some()).count();
    (clauses.filter(|&id| species.contains(catalog[id].target.index())).collect(), stimuli)
}
