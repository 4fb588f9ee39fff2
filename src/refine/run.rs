//! One run of the search: iterated local search, kicked by the observations that it misses.
//!
//! A model that fits well is hemmed in: nearly every single change breaks many observations. So each
//! cycle first makes some missed observations count for ever more, until the walk gives up others to
//! fit them, as clause weighting does in SAT solvers. Then it cools under the true weights. The next
//! cycle starts from the result if that is not much worse.
//!
//! When the cycles stop gaining, a last walk stays among the best models. It finds the one with the
//! lowest price, and a sample of the others.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::walk::{Climate, State, TIE, Walk};
use crate::Stopped;
use crate::random::seed_at;

/// How many of the equally good models a run notes.
const SAMPLES: usize = 12;

/// The temperature at which a cycle's result takes the place of its start.
const DRIFT: f64 = 1.5;

/// Improves `walk.best`, until so many cycles in a row have not. More is missed, more is tried: the
/// `patience` is for a model that misses next to nothing. `report` follows each cycle.
pub(super) fn improve(walk: &mut Walk, patience: f64, report: impl Fn(&Walk)) -> Result<(), Stopped> {
    let (mut home, mut idle) = (walk.state.clone(), 0.0);
    while idle < patience * (1.0 + walk.missed() / 8.0).min(12.0) {
        let record = walk.best.loss;
        kick(walk)?;
        walk.restart(walk.state.clone());
        for temperature in [0.2, 0.1, 0.05] {
            walk.sweeps(15, Climate { temperature, thrift: 0.025, ceiling: f64::INFINITY })?;
        }
        if walk.state.loss <= home.loss - DRIFT * walk.random.random::<f64>().ln() {
            home = walk.state.clone();
        }
        walk.restart(home.clone());
        report(walk);
        if walk.best.loss < TIE {
            break;
        }
        idle = if walk.best.loss < record - TIE { 0.0 } else { idle + 1.0 };
    }
    // The price is annealed among the best models.
    walk.restart(walk.best.clone());
    (1..=12).rev().try_for_each(|step| among_best(walk, f64::from(step) / 8.0))
}

/// Adds models that are as good as the best to `samples`, the cheaper ones more often.
pub(super) fn sample(walk: &mut Walk, samples: &mut Vec<State>) -> Result<(), Stopped> {
    (0..SAMPLES).try_for_each(|_| among_best(walk, 1.0).map(|()| samples.push(walk.state.clone())))
}

/// `temperature` is in units of the price. Under a likelihood, any model is allowed that is probable enough.
fn among_best(walk: &mut Walk, temperature: f64) -> Result<(), Stopped> {
    let (thrift, ceiling) =
        walk.objective.nat().map_or((0.1, walk.best.loss + TIE), |nat| (nat, f64::INFINITY));
    walk.sweeps(6, Climate { temperature: thrift * temperature, thrift, ceiling })
}

/// Walks while the weights of missed terms grow: those of all terms slowly, or of a few fast.
fn kick(walk: &mut Walk) -> Result<(), Stopped> {
    let (&one_in, seed) =
        ([1, 5, 25].choose(&mut walk.random).expect("there are three"), walk.random.random());
    for _ in 0..15 {
        walk.reweigh(|term, weight, loss, random| {
            let pace = if seed_at(seed, [term]).is_multiple_of(one_in) { one_in as f64 } else { 0.0 };
            weight + pace * loss.min(1.0) * random.random_range(0.0..2.0) - 0.05 * (weight - 1.0)
        });
        walk.sweeps(2, Climate { temperature: 0.4, thrift: 0.05, ceiling: f64::INFINITY })?;
    }
    Ok(())
}
