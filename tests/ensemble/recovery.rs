//! What the ensemble finds of a planted wiring. `BOOLSIEVE_CELLS` sets how many are planted.

use boolsieve::Context;
use boolsieve::ensemble::{Ensemble, EnsembleOptions, Errors, Fit, Verdict, fit};
use boolsieve::model::{Measurements, Prior};
use itertools::Itertools;
use rand::seq::SliceRandom;

use crate::planted::{Cells, name};

/// Cells with 10 readouts, and 40 samples of each.
fn planted(usual: u64) -> impl Iterator<Item = (Cells, Measurements)> {
    let count = std::env::var("BOOLSIEVE_CELLS").map_or(usual, |count| count.parse().unwrap());
    (1000..1000 + count).map(|seed| {
        let mut cells = Cells::new(10, seed);
        let measurements = cells.measure(40);
        (cells, measurements)
    })
}

pub fn fitted(prior: &Prior, measurements: &Measurements) -> Fit {
    fit(prior, measurements, &EnsembleOptions::default(), &Context::default()).unwrap()
}

#[test]
fn with_an_intact_prior_probabilities_and_intervals_mean_what_they_say() {
    let (mut edges, mut scored, mut runs, mut false_alarms) = (Vec::new(), Vec::new(), 0, 0);
    for (mut cells, measurements) in planted(10) {
        let Fit { ensemble, validation, missing_edges } = fitted(&cells.prior(None), &measurements);
        assert_eq!(validation.verdict(), Verdict::Predictive);
        edges.extend(
            ensemble.edges().iter().enumerate().map(|(at, edge)| (edge.probability, at < cells.edges.len())),
        );
        scored.extend(ensemble.score(&cells.measure(40), &Context::default()).unwrap());
        false_alarms += usize::from(missing_edges.iter().any(|edge| edge.probability > 0.9));
        runs += 1;
    }
    println!("{false_alarms} of {runs} runs propose an edge above 0.9");
    assert!(20 * false_alarms <= runs);
    let bins = edges.into_iter().into_group_map_by(|(probability, _)| ((probability * 5.0) as u8).min(4));
    for (_, bin) in bins.into_iter().sorted_by_key(|(number, _)| *number) {
        let count = bin.len() as f64;
        let (said, real) = bin
            .iter()
            .fold((0.0, 0.0), |sum, &(p, is_real)| (sum.0 + p / count, sum.1 + f64::from(is_real) / count));
        println!("{count} edges of probability {said:.2}: {real:.2} are real");
        assert!((said - real).abs() < 0.1 + 2.0 * (said * (1.0 - said) / count).sqrt());
    }
    let unseen = Errors::new(scored.iter().filter(|one| one.is_unseen)).unwrap();
    println!("{unseen:?}");
    assert!((0.85..0.95).contains(&unseen.covered) && unseen.mse < 0.25 * unseen.baseline_mse);
}

#[test]
fn an_edge_that_is_cut_from_the_prior_is_among_the_first_proposals() {
    let ranks = planted(10).map(|(mut cells, measurements)| {
        let (source, sign, target) = cells.edge_that_shows(&measurements);
        let proposed = fitted(&cells.prior(Some((source, sign, target))), &measurements).missing_edges;
        proposed.into_iter().position(|one| {
            (one.edge.source, one.edge.sign, one.edge.target) == (name(source), sign, name(target))
        })
    });
    let ranks = ranks.collect_vec();
    let within = |first| ranks.iter().flatten().filter(|&&rank| rank < first).count();
    println!("of {} edges, {} come first and {} among the first three", ranks.len(), within(1), within(3));
    assert!(5 * within(3) >= 4 * ranks.len());
}

#[test]
fn shuffled_data_get_the_verdict_none() {
    for (mut cells, mut measurements) in planted(5) {
        let mut values = measurements.samples.iter().map(|sample| sample.values.clone()).collect_vec();
        values.shuffle(&mut cells.random);
        measurements.samples.iter_mut().zip(values).for_each(|(sample, values)| sample.values = values);
        let Fit { ensemble, validation, .. } = fitted(&cells.prior(None), &measurements);
        assert_eq!(validation.verdict(), Verdict::None);
        // What it has fitted of the noise must not make its predictions worse than the mean.
        let scored = ensemble.score(&cells.measure(40), &Context::default()).unwrap();
        let unseen = Errors::new(scored.iter().filter(|one| one.is_unseen)).unwrap();
        assert!(unseen.mse < 1.15 * unseen.baseline_mse, "{unseen:?}");
    }
}

#[test]
fn each_time_has_its_own_levels_and_a_flat_readout_has_no_say() {
    let mut cells = Cells::new(6, 1);
    let (mut measurements, late) = (cells.measure(40), cells.measure(40));
    // Later, the first readout has half the range. The last never responds.
    measurements.samples.extend(late.samples.into_iter().map(|mut sample| {
        (sample.time, sample.values[0]) = (90.0, sample.values[0].map(|value| value / 2.0));
        sample
    }));
    measurements
        .samples
        .iter_mut()
        .zip(0..)
        .for_each(|(sample, row)| sample.values[5] = Some(0.4 + 0.001 * f64::from(row % 7)));
    let options = EnsembleOptions::default();
    let ensemble = Ensemble::new(&cells.prior(None), &measurements, &options, &Context::default()).unwrap();
    let steps =
        |readout: usize| ensemble.levels()[readout].iter().map(|levels| levels.on - levels.off).collect_vec();
    assert_eq!(ensemble.times(), [30.0, 90.0]);
    assert!(steps(0)[0] > 0.2 && (steps(0)[1] / steps(0)[0] - 0.5).abs() < 0.15, "{:?}", steps(0));
    let evidence = ensemble.evidence(&measurements, &options).unwrap();
    assert!(evidence.measurements().all(|(_, readout, value)| readout != 5 || (value - 0.5).abs() < 0.01));
    for experiment in evidence.experiments() {
        assert_eq!(experiment.values[0].unwrap() > 0.5, cells.states(&experiment.perturbation, None)[4]);
    }
}
