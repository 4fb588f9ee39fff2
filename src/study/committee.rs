//! Choosing experiments by what a committee of plausible networks disagrees on.
//!
//! The optimal family is the wrong thing to ask what is unknown. It holds only the smallest networks,
//! so it leaves out, unanimously, every clause that the data has not yet had a chance to show. Most
//! of its error on new conditions comes from those clauses, and no design that tells its own
//! behaviours apart aims at them.
//!
//! The committee is instead a sample of all networks, weighted by how well they fit. Two members that
//! differ on a readout have a *dispute*, whose *stake* is the number of candidates on which they
//! differ: the predictions lost by believing the wrong one. Experiments are taken one at a time, each
//! touching the greatest stake. A measurement is noisy, so it halves a stake and does not end it.
//!
//! This is a heuristic, in the line of query by committee. It seeks good predictions, and promises
//! no separation of behaviours.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::walk::Walk;
use crate::bits::has;
use crate::design::{Done, name_order};
use crate::learn::Problem;
use crate::model::{Network, Perturbation};
use crate::random::Random;
use crate::score::{Discretization, Fit, Scorer};
use crate::simulate::{Batch, Wiring};
use crate::{Context, Stopped};

const WALKS: usize = 4;
const MEMBERS_PER_WALK: usize = 16;
/// The steps between two members, for each usable clause, and at most.
const SWEEPS: usize = 4;
const MAX_STEPS: usize = 20_000;
/// Errors are taken to be normal, with this many times the variance that the best network leaves,
/// since those of one experiment are far from independent.
const TEMPERATURE: f64 = 2.0;
/// Even data that is fitted perfectly is not trusted beyond this MSE.
const LEAST_MSE: f64 = 0.02;
/// Of more candidates than this, a random sample is looked at.
const MAX_CANDIDATES: usize = 4096;

struct Dispute {
    stake: f64,
    candidates: FixedBitSet,
}

/// Up to `count` of `candidates` that the data of `problem` lacks, the most useful first. They are
/// fewer if the committee agrees on all the others. They add to `planned`, which will be done anyway.
///
/// `best` is an optimal network of `problem`. The committee draws on all its candidate clauses,
/// whether or not they are required or forbidden.
///
/// # Panics
///
/// If `best` has a cycle.
pub fn choose(
    problem: &Problem,
    best: &Network,
    candidates: &[Perturbation],
    planned: &[Perturbation],
    count: usize,
    seed: u64,
    context: &Context,
) -> Result<Vec<Perturbation>, Stopped> {
    let mut random = Random::seed_from_u64(seed);
    let (setup, rows) = (problem.dataset().setup(), problem.dataset().experiments());
    let done = rows.iter().map(|row| row.perturbation.clone()).chain(planned.iter().cloned()).collect_vec();
    let done = Done::new(problem.catalog(), setup, &done);
    let mut open = candidates.iter().filter(|candidate| !done.contains(candidate)).unique().collect_vec();
    open.sort_by_cached_key(|candidate| name_order(setup, candidate));
    open.shuffle(&mut random);
    open.truncate(MAX_CANDIDATES);
    // Ties go to the last, which is to have the fewest cues.
    open.sort_by_cached_key(|candidate| std::cmp::Reverse(candidate.present().count()));

    let first_planned = open.len();
    open.extend(planned);

    let wiring = Wiring::new(problem.catalog(), setup);
    let committee = convene(problem, &wiring, best, &mut random, context)?;
    let mut disputes = disputes(&committee, &wiring, &Batch::new(setup, open.iter().copied()));
    (first_planned..open.len()).for_each(|candidate| measure(&mut disputes, candidate));
    let mut chosen = Vec::new();
    while chosen.len() < count {
        context.check()?;
        let mut stakes = vec![0.0; open.len()];
        for dispute in &disputes {
            dispute.candidates.ones().for_each(|candidate| stakes[candidate] += dispute.stake);
        }
        let greatest = stakes.iter().copied().position_max_by(f64::total_cmp);
        let Some(next) = greatest.filter(|&next| stakes[next] > 0.0) else { break };
        measure(&mut disputes, next);
        chosen.push(open[next].clone());
    }
    Ok(chosen)
}

/// Halves the stakes that `candidate` touches, and takes it out of the running.
fn measure(disputes: &mut [Dispute], candidate: usize) {
    for dispute in disputes.iter_mut().filter(|dispute| dispute.candidates.contains(candidate)) {
        dispute.stake /= 2.0;
        dispute.candidates.remove(candidate);
    }
}

/// Samples networks by their likelihood, on several walks that start from `best`.
fn convene(
    problem: &Problem,
    wiring: &Wiring<'_>,
    best: &Network,
    random: &mut Random,
    context: &Context,
) -> Result<Vec<Network>, Stopped> {
    let fit = Fit::new(problem.dataset(), Discretization::default());
    let mut scorer = Scorer::new(&fit);
    let mut mse = |network: &Network| {
        let states =
            wiring.circuit(network).expect("an admissible network has no cycle").evaluate(fit.batch());
        scorer.score(wiring, network, &states).mse
    };
    let sharpness = fit.measurements() as f64 / (2.0 * TEMPERATURE * mse(best).max(LEAST_MSE));
    let mut committee = Vec::new();
    for _ in 0..WALKS {
        let mut walk = Walk::new(wiring, best, random);
        let steps = (SWEEPS * walk.usable().len()).min(MAX_STEPS);
        for _ in 0..MEMBERS_PER_WALK {
            walk.advance(steps, random, |network| sharpness * mse(network), context)?;
            committee.push(walk.network().clone());
        }
    }
    Ok(committee)
}

/// Members that agree on a readout throughout `batch` are one party, weighted by their number.
fn disputes(committee: &[Network], wiring: &Wiring<'_>, batch: &Batch) -> Vec<Dispute> {
    let evaluate = |member| wiring.circuit(member).expect("a walk makes no cycle").evaluate(batch);
    let states = committee.iter().map(evaluate).collect_vec();
    let mut disputes = Vec::new();
    for &readout in wiring.readouts() {
        let parties = states.iter().map(|states| states.row(readout)).sorted().dedup_with_count();
        let on = |row| (0..batch.len()).filter(|&candidate| has(row, candidate)).collect::<FixedBitSet>();
        let parties = parties.map(|(members, row)| (members, on(row))).collect_vec();
        for (index, (members, on)) in parties.iter().enumerate() {
            disputes.extend(parties[..index].iter().map(|(others, other_on)| {
                let candidates = on ^ other_on;
                Dispute { stake: (members * others * candidates.count_ones(..)) as f64, candidates }
            }));
        }
    }
    disputes
}
