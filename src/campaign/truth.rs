//! Drawing the true network of a simulated study.
//!
//! A random walk is pulled towards the size and the number of AND clauses asked for, and the truth
//! is the first network that has both once the walk has forgotten its start.

use std::ops::RangeInclusive;

use super::{Error, Random, Simulation};
use crate::Context;
use crate::model::{ClauseId, Network};
use crate::simulate::Wiring;
use crate::study::walk::Walk;

/// The walk is looked at after each sweep, which has a step for each usable clause.
const FIRST_SWEEP: usize = 50;
const LAST_SWEEP: usize = 2_000;
/// The pull grows by this much with each sweep, so that a rare kind of network is found too.
const PULL: f64 = 0.02;

pub(super) fn draw(
    wiring: &Wiring<'_>,
    simulation: &Simulation,
    random: &mut Random,
    context: &Context,
) -> Result<Network, Error> {
    let catalog = wiring.catalog();
    let mut walk = Walk::new(wiring, &Network::default(), random);
    if walk.network().clauses().is_empty() {
        return Err(Error::NothingReached);
    }
    let stimuli = stimuli_upstream(wiring, walk.usable());
    let shape = |network: &Network| {
        let and_clauses = network.clauses().iter().filter(|&&id| catalog[id].regulators.len() > 1).count();
        (catalog.size(network), and_clauses)
    };
    let distance = |network: &Network| {
        let (size, and_clauses) = shape(network);
        let unused = stimuli - stimuli_upstream(wiring, network.clauses());
        // An unused stimulus outweighs the rest, so that the nearest network is one that could be asked for.
        gap(size, &simulation.size) + gap(and_clauses, &simulation.and_clauses) + 4.0 * unused as f64
    };

    let mut nearest = (f64::INFINITY, Network::default());
    for sweep in 1..=LAST_SWEEP {
        walk.advance(
            walk.usable().len(),
            random,
            |network| PULL * sweep as f64 * distance(network),
            context,
        )?;
        let left = distance(walk.network());
        if sweep >= FIRST_SWEEP && left == 0.0 {
            return Ok(walk.network().clone());
        } else if left < nearest.0 {
            nearest = (left, walk.network().clone());
        }
    }
    let (size, and_clauses) = shape(&nearest.1);
    if nearest.0 == 0.0 { Ok(nearest.1) } else { Err(Error::NoTruth { size, and_clauses }) }
}

fn gap(value: usize, range: &RangeInclusive<usize>) -> f64 {
    range.start().saturating_sub(value).max(value.saturating_sub(*range.end())) as f64
}

/// How many stimuli reach a readout through `clauses`.
fn stimuli_upstream(wiring: &Wiring<'_>, clauses: &[ClauseId]) -> usize {
    let (upstream, _) = wiring.catalog().upstream(wiring.readouts(), clauses.iter().copied());
    upstream.ones().filter(|&species| wiring.roles()[species].stimulus.is_some()).count()
}
