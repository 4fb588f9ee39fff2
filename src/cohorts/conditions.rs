//! The test between cohorts: do the values that an edge governs differ beyond chance?
//!
//! If the cohorts are alike, their departures from one another in a condition could as well have the
//! other sign. For two cohorts that is to exchange them; for more, exchanging would take them to be equally
//! noisy. A condition's readouts, times and replicates share their errors, so they turn together.
//!
//! Fitting each permutation would be far too slow, so the statistic is a score. An edge has a
//! *pattern*: how each value changes when it is cut. A cohort's score is how far its departures from
//! the other cohorts follow that pattern, which is a sum over conditions.
//!
//! Patterns from the cohorts' own ensembles would have been fitted to the very noise that is being
//! tested. So they come from two ensembles that do not know which cohort is which: one is fitted to the highest
//! value that any cohort has in each place, and one to the lowest. An edge that only a single cohort
//! has still shows in one of them.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::panel::{Panel, mean};
use super::permutation::adjusted;
use crate::Context;
use crate::ensemble::{EnsembleOptions, Error, NamedEdge, Patterns, Scale};
use crate::model::{Measurements, Prior};
use crate::random::Random;

/// A variance below this is rounding error: the values have been scaled to about 1.
const NEGLIGIBLE: f64 = 1e-12;

/// The result for one edge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Test {
    pub p_value: f64,
    /// For each cohort, its score in standard deviations; none if it lacks the values.
    pub scores: Vec<Option<f64>>,
}

/// Tests each edge that has a pattern in `panel`, which was made of `count` cohorts `like` this one.
pub(super) fn test(
    prior: &Prior,
    (mut panel, count): (Panel, usize),
    like: &Measurements,
    options: &EnsembleOptions,
    context: &Context,
) -> Result<BTreeMap<NamedEdge, Test>, Error> {
    let mut patterns = Patterns::default();
    let linear = EnsembleOptions { scale: Some(Scale::Linear), time: None, ..options.clone() };
    for pick in [f64::max, f64::min].into_iter().filter(|_| !panel.rows.is_empty()) {
        patterns.add(prior, &panel.envelope(like, pick), &linear, context)?;
    }
    panel.match_gains(&patterns.responses);
    let (conditions, width) = (contributions(&panel, count, &patterns), patterns.iter().len());
    let sums = |sign: &mut dyn FnMut() -> f64| {
        let mut sums = vec![vec![0.0; width]; count];
        for scores in &conditions {
            let sign = sign();
            for (sums, scores) in sums.iter_mut().zip(scores) {
                sums.iter_mut().zip(scores).for_each(|(sum, score)| *sum += sign * score);
            }
        }
        sums
    };
    let variance = |cohort: usize, pattern: usize| {
        conditions.iter().map(|own| own[cohort][pattern].powi(2)).sum::<f64>()
    };
    let variances = (0..count)
        .map(|cohort| (0..width).map(|pattern| variance(cohort, pattern)).collect_vec())
        .collect_vec();
    let score = |sums: &[Vec<f64>], cohort: usize, pattern: usize| {
        (variances[cohort][pattern] > NEGLIGIBLE)
            .then(|| sums[cohort][pattern] / variances[cohort][pattern].sqrt())
    };
    let statistics = |sums: &[Vec<f64>]| {
        let squares =
            |pattern| (0..count).filter_map(|cohort| score(sums, cohort, pattern)).map(|own| own * own).sum();
        (0..width).map(squares).collect::<Vec<f64>>()
    };
    let observed = sums(&mut || 1.0);
    let (sizes, permuted) = (statistics(&observed), |random: &mut Random| {
        statistics(&sums(&mut || if random.random() { 1.0 } else { -1.0 }))
    });
    let p_values = adjusted(&sizes, permuted, options.seed, context)?;

    // Of the patterns of one edge, the one with the largest statistic comes last, and stays.
    let rising = patterns.iter().enumerate().sorted_by(|one, other| sizes[one.0].total_cmp(&sizes[other.0]));
    let mut tests = BTreeMap::new();
    for (pattern, (edge, _)) in rising {
        let scores = (0..count).map(|cohort| score(&observed, cohort, pattern)).collect_vec();
        if scores.iter().any(Option::is_some) {
            tests.insert(edge.clone(), Test { p_value: p_values[pattern], scores });
        }
    }
    Ok(tests)
}

/// What each condition adds, for each of `count` cohorts, to the score of each pattern.
fn contributions(panel: &Panel, count: usize, patterns: &Patterns) -> Vec<Vec<Vec<f64>>> {
    let runs = panel.rows.chunk_by(|one, next| one.0 == next.0).enumerate();
    let condition_of = runs.flat_map(|(condition, rows)| rows.iter().map(move |_| condition)).collect_vec();
    let mut conditions =
        vec![vec![vec![0.0; patterns.iter().len()]; count]; condition_of.last().map_or(0, |last| last + 1)];
    for (pattern, (_, readouts)) in patterns.iter().enumerate() {
        for ((&readout, changes), rows) in readouts.iter().cartesian_product(&panel.times) {
            let rows = rows.iter().copied().filter(|&row| !panel.cells[row][readout].is_empty());
            // The levels are free, so a change of all rows alike is none.
            let common = mean(rows.clone().map(|row| changes[row]));
            for row in rows {
                let cell = &panel.cells[row][readout];
                let centre = mean(cell.iter().map(|own| own.1));
                for &(cohort, value) in cell {
                    conditions[condition_of[row]][cohort][pattern] +=
                        (changes[row] - common) * (value - centre);
                }
            }
        }
    }
    conditions
}

#[cfg(test)]
mod tests {
    use rand_distr::StandardNormal;

    use super::*;
    use crate::model::{Labels, Sample, Setup, Sign};
    use crate::random::stream;

    /// The tests of three cohorts in which x = a OR b, and y = c; in the last, x = a if `is_cut`. They
    /// have other levels, noise that a well's readouts share, and gaps. The first has `noise`, and the others 0.1.
    fn planted(is_cut: bool, noise: f64, seed: u64) -> BTreeMap<String, f64> {
        let (mut prior, mut random) = (Prior::default(), stream(seed, []));
        for (source, target) in [("a", "x"), ("b", "x"), ("c", "y"), ("d", "y")] {
            prior.add_edge(source, Sign::Positive, target);
        }
        let [cues, readouts] = ["abcde", "xy"].map(|all| all.chars().map(String::from).collect_vec());
        let setup = Setup::new(cues.clone(), Vec::new(), readouts.clone()).unwrap();
        let cohorts = (0..3).map(|cohort| {
            let (off, step) = (random.random_range(0.0..5.0), random.random_range(0.5..2.0));
            let samples = (0..32).map(|row| {
                let (has, well) = (|cue: usize| row >> cue & 1 == 1, random.sample::<f64, _>(StandardNormal));
                let values = [has(0) || has(1) && !(is_cut && cohort == 2), has(2)].map(|on| {
                    let noise = [noise, 0.1, 0.1][cohort] * (well + random.sample::<f64, _>(StandardNormal));
                    random.random_bool(0.9).then_some(off + step * (f64::from(on) + noise))
                });
                Sample {
                    perturbation: setup.perturbation(setup.cues().filter(|cue| has(cue.index()))),
                    time: 1.0,
                    values: values.into(),
                }
            });
            samples.collect_vec()
        });
        let panel = Panel::new(&setup, &cohorts.collect_vec());
        let like = Measurements {
            setup,
            samples: Vec::new(),
            labels: Labels { cues, readouts },
            vehicles: Vec::new(),
        };
        let tests =
            test(&prior, (panel, 3), &like, &EnsembleOptions::default(), &Context::default()).unwrap();
        tests.into_iter().map(|(edge, test)| (edge.to_string(), test.p_value)).collect()
    }

    #[test]
    fn cohorts_that_are_wired_alike_seldom_get_a_small_p_value() {
        let least =
            (0..12).map(|seed| planted(false, 0.1, seed).into_values().fold(1.0, f64::min)).collect_vec();
        let below = |level| least.iter().filter(|&&p_value| p_value <= level).count();
        assert!(below(0.05) <= 2 && (2..=10).contains(&below(0.5)), "{least:?}");
    }

    #[test]
    fn a_noisier_cohort_is_no_difference() {
        let least =
            (0..12).map(|seed| planted(false, 0.4, seed).into_values().fold(1.0, f64::min)).collect_vec();
        assert!(least.iter().filter(|&&p_value| p_value <= 0.05).count() <= 2, "{least:?}");
    }

    #[test]
    fn an_edge_that_one_cohort_lacks_gets_a_small_p_value() {
        let p_values = planted(true, 0.1, 0);
        assert!(p_values["b->x"] <= 0.05 && p_values["c->y"] > 0.05, "{p_values:?}");
    }
}
