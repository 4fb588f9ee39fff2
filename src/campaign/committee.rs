//! Choosing experiments by what a committee of plausible networks disagrees on.

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::Random;
use super::walk::Walk;
use crate::learn::Problem;
use crate::model::{Network, Perturbation};
use crate::score::{Discretization, Fit};
use crate::simulate::{Batch, Wiring};
use crate::{Context, Stopped};

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

pub fn coverage(
    all: &[Perturbation],
    done: &[Perturbation],
    mut open: Vec<Perturbation>,
    count: usize,
    random: &mut Random,
) -> Vec<Perturbation> {
    let features = |p: &Perturbation| {
        p.present().collect_vec().into_iter().combinations_with_replacement(2).collect_vec()
    };
    let weights = all.iter().flat_map(features).counts();
    let mut seen = done.iter().flat_map(features).counts();
    open.shuffle(random);
    (0..count)
        .map_while(|_| {
            let best = open
                .iter()
                .map(|p| {
                    features(p)
                        .iter()
                        .map(|f| {
                            let n = *seen.get(f).unwrap_or(&0) as f64;
                            weights[f] as f64 / (n + 1.0) / (n + 2.0)
                        })
                        .sum::<f64>()
                })
                .position_max_by(f64::total_cmp)?;
            let p = open.swap_remove(best);
            features(&p).into_iter().for_each(|f| *seen.entry(f).or_default() += 1);
            Some(p)
        })
        .collect()
}

fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    (0..words.len() * 64).filter(|&i| words[i / 64] >> (i % 64) & 1 == 1)
}

pub fn choose(
    problem: &Problem,
    best: &Network,
    candidates: &[Perturbation],
    count: usize,
    seed: u64,
    context: &Context,
) -> Result<Vec<Perturbation>, Stopped> {
    let mut random = Random::seed_from_u64(seed);
    let setup = problem.dataset().setup();
    let wiring = Wiring::new(problem.catalog(), setup);
    let fit = Fit::new(problem.dataset(), Discretization::default());
    let mse = |network: &Network| fit.score(&wiring, network).expect("no cycle").mse;
    let sharpness = fit.measurements() as f64 / (2.0 * knob("T", 2.0) * mse(best).max(0.02));
    let mut candidates = candidates.to_vec();
    candidates.shuffle(&mut random);
    let open = candidates.len();
    candidates.extend(fit.conditions().iter().cloned());
    let features = |p: &Perturbation| {
        p.present().collect_vec().into_iter().combinations_with_replacement(2).collect_vec()
    };
    let weights = candidates.iter().flat_map(features).counts();
    let mut seen = candidates[open..].iter().flat_map(features).counts();
    let (h, nn) = (knob("H", 0.0), knob("N", 0.0));
    let batch = Batch::new(setup, candidates.iter());
    let mut rows = vec![Vec::new(); wiring.readouts().len()];
    for _ in 0..4 {
        let mut walk = Walk::new(&wiring, best, &mut random);
        for _ in 0..16 {
            context.check()?;
            walk.advance(knob("S", 4.0) as usize * walk.usable().len(), &mut random, |network| {
                sharpness * mse(network)
            });
            let states = wiring.circuit(walk.network()).expect("no cycle").evaluate(&batch);
            rows.iter_mut()
                .zip(wiring.readouts())
                .for_each(|(rows, &readout)| rows.push(states.row(readout).to_vec()));
        }
    }
    let mut disputes = Vec::new();
    let power = knob("P", 1.0);
    for rows in rows {
        let rows = rows.into_iter().sorted().dedup_with_count().collect_vec();
        for (i, (m, one)) in rows.iter().enumerate() {
            for (n, other) in &rows[..i] {
                let differing = one.iter().zip(other).map(|(a, b)| a ^ b).collect_vec();
                let stake = (m * n) as f64
                    * (differing.iter().map(|word| word.count_ones()).sum::<u32>() as f64).powf(power);
                let n = ones(&differing).filter(|&i| i >= open).count() as f64;
                disputes.push(((stake, n), differing));
            }
        }
    }
    let mut chosen = Vec::new();
    let discount = knob("D", 0.5);
    for _ in 0..count {
        let mut gains = vec![0.0; candidates.len()];
        for ((stake, n), differing) in &disputes {
            let stake = stake / (n + 1.0).powf(nn);
            ones(differing).for_each(|candidate| gains[candidate] += stake);
        }
        gains.truncate(open);
        if h > 0.0 {
            for (g, p) in gains.iter_mut().zip(&candidates) {
                *g *= features(p)
                    .iter()
                    .map(|f| {
                        let n = *seen.get(f).unwrap_or(&0) as f64;
                        weights[f] as f64 / (n + 1.0) / (n + 2.0)
                    })
                    .sum::<f64>()
                    .powf(h);
            }
        }
        chosen.iter().for_each(|&taken| gains[taken] = 0.0);
        let Some(next) =
            gains.iter().copied().position_max_by(f64::total_cmp).filter(|&next| gains[next] > 0.0)
        else {
            break;
        };
        chosen.push(next);
        features(&candidates[next]).into_iter().for_each(|f| *seen.entry(f).or_default() += 1);
        disputes.iter_mut().filter(|(_, differing)| crate::simulate::bit(differing, next)).for_each(
            |((stake, n), _)| {
                *stake *= discount;
                *n += 1.0;
            },
        );
    }
    Ok(chosen.into_iter().map(|index| candidates[index].clone()).collect())
}
