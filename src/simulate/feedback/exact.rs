//! Exact probabilities for a cone of a few species.
//!
//! A uniform order is made by picking the next species uniformly among those still waiting. So the
//! probability of each state is carried through the subsets of species already updated, which for
//! k species takes 4ᵏ k steps a round, where listing the orders would take 2ᵏ k! k.

use super::compiled::CompiledRules;
use super::cone::Cone;
use super::spreading::Truth;
use crate::bits::ones_in;
use crate::{Context, Stopped};

/// Larger cones are only sampled.
const MAX_SPECIES: usize = 8;

/// How many blocks of replicates cost about as much as solving `cone`: `usize::MAX` if it cannot be solved.
pub(super) fn price(compiled: &CompiledRules, cone: &Cone) -> usize {
    let solvable = cone.len() <= MAX_SPECIES && !cone.is_random && compiled.has_plain_starts;
    if solvable { (1 << (cone.len() + cone.members.len())) / 4 + 8 } else { usize::MAX }
}

/// Each species of `cone`, with the probability that it is on after `rounds` rounds in random order.
pub(super) fn solve(
    compiled: &CompiledRules,
    (truths, case): (&[Truth], usize),
    cone: &Cone,
    rounds: usize,
    context: &Context,
) -> Result<Vec<(usize, f64)>, Stopped> {
    let species: Vec<usize> = cone.species().collect();
    let is_on = |state: usize, wanted: usize| match species.iter().position(|&other| other == wanted) {
        Some(bit) => state >> bit & 1 == 1,
        None => truths[wanted].get(case) == Some(true),
    };
    let (states, subsets) = (1 << species.len(), 1 << cone.members.len());
    let successors: Vec<Vec<usize>> = (cone.members.iter().enumerate())
        .map(|(bit, member)| {
            let value =
                |state| member.program.run(&mut Vec::new(), |wire| is_on(state, compiled.sources[wire]));
            (0..states).map(|state| state & !(1 << bit) | usize::from(value(state)) << bit).collect()
        })
        .collect();

    let start = |state, &species: &usize| match compiled.constant_starts[species] {
        Some(value) => f64::from(value == is_on(state, species)),
        None => 0.5,
    };
    let mut now: Vec<f64> =
        (0..states).map(|state| species.iter().map(|one| start(state, one)).product()).collect();
    let mut within = vec![0.0; states * subsets];
    for _ in 0..rounds {
        context.check()?;
        within.fill(0.0);
        within[..states].copy_from_slice(&now);
        for updated in 0..subsets - 1 {
            let waiting = (subsets - 1 - updated) as u64;
            let (earlier, later) = within.split_at_mut((updated + 1) * states);
            for (state, &mass) in
                earlier[updated * states..].iter().enumerate().filter(|(_, mass)| **mass > 0.0)
            {
                let share = mass / f64::from(waiting.count_ones());
                for next in ones_in(waiting) {
                    later[((1 << next) - 1) * states + successors[next][state]] += share;
                }
            }
        }
        let after = &within[(subsets - 1) * states..];
        if now.iter().zip(after).all(|(before, after)| (before - after).abs() < 1e-15) {
            break;
        }
        now.copy_from_slice(after);
    }
    let on = |one| (0..states).filter(|&state| is_on(state, one)).fold(0.0, |sum, state| sum + now[state]);
    // Rounding errors must not carry a value such as 2/5 across the edge of its bin.
    Ok(species.iter().map(|&one| (one, (on(one) * 1e10).round() / 1e10)).collect())
}
