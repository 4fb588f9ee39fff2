//! The sampler against exact enumeration, with dense algebra in place of its own.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};
use rand::RngExt;

use super::readout::{STEP_SPREAD, STEPS};
use super::regression::{Normal, Regression};
use super::space::{ACTIVATING, MISSING, RATE};
use super::walk::{EMPTY, FAILURE, chance_of_length};
use super::*;
use crate::ensemble::{EnsembleOptions, Scale};
use crate::model::{Labels, Measurements, Prior, Sample, Setup, Sign};

/// The log density of `values` if each of `features` has a normal coefficient and the intercept a
/// very wide one, up to a constant.
fn dense_evidence(values: &[f64], noise: f64, features: &[(Vec<bool>, Normal)]) -> f64 {
    let all = 0..values.len();
    let sum = |rows: [usize; 2], part: fn(&Normal) -> f64| {
        features
            .iter()
            .filter(|(holds, _)| holds[rows[0]] && holds[rows[1]])
            .map(|(_, prior)| part(prior))
            .sum::<f64>()
    };
    let covariance = |one, other| {
        1e6 + noise * f64::from(one == other) + sum([one, other], |prior| prior.precision.recip())
    };
    let mut matrix =
        all.clone().map(|one| all.clone().map(|other| covariance(one, other)).collect_vec()).collect_vec();
    let mut rest = all.clone().map(|row| values[row] - sum([row, row], |prior| prior.mean)).collect_vec();
    let mut density = 0.0;
    for pivot in all {
        let own = matrix[pivot].clone();
        density -= 0.5 * (own[pivot].ln() + rest[pivot].powi(2) / own[pivot]);
        for later in pivot + 1..values.len() {
            let factor = own[later] / own[pivot];
            matrix[later].iter_mut().zip(&own).for_each(|(entry, above)| *entry -= factor * above);
            rest[later] -= factor * rest[pivot];
        }
    }
    density
}

/// The stimuli A and B and the inhibitor of C in all combinations, `replicates` times, and the readouts C and D.
fn measurements(replicates: usize, random: &mut Random) -> Measurements {
    let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    let setup = Setup::new(names(&["A", "B"]), names(&["C"]), names(&["C", "D"])).unwrap();
    let samples = iproduct!(0..replicates, setup.cues().powerset()).map(|(_, cues)| {
        let on = [cues.contains(&Cue::new(0)), cues.len() == 2];
        let values = on.map(|on| Some(f64::from(on) + random.random::<f64>()));
        Sample { perturbation: setup.perturbation(cues), time: 1.0, values: values.to_vec() }
    });
    Measurements { samples: samples.collect(), setup, labels: Labels::default(), vehicles: Vec::new() }
}

#[test]
fn the_regression_keeps_the_evidence_of_its_features() {
    let mut random = stream(1, []);
    let observations = Observations::new(&measurements(9, &mut random), Some(Scale::Linear), None).unwrap();
    let series = observations.series(observations.layout.batch.all()).remove(0).unwrap();
    let (mut regression, mut features, mut evidence) = (Regression::new(&series), BTreeMap::new(), 0.0);
    regression.reset(0.2);
    for _ in 0..100 {
        let key = random.random_range(0..12);
        if features.remove(&key).is_some() {
            evidence -= regression.remove(key);
        } else {
            let (rows, prior) = (
                [random.random(), random.random()],
                Normal::new(random.random(), 0.1 + random.random::<f64>()),
            );
            let gain = regression.gain(&rows, prior);
            assert_eq!(regression.add(key, &rows, prior), gain);
            evidence += gain;
            features.insert(key, ((0..72).map(|row| crate::bits::has(&rows, row)).collect_vec(), prior));
        }
        let dense = |features: &[_]| dense_evidence(&series.deviations, 0.2, features);
        let expected = dense(&features.values().cloned().collect_vec()) - dense(&[]);
        assert!((evidence - expected).abs() < 1e-4, "{evidence} for {expected}");

        let draw = regression.draw(&mut random);
        let fitted = |row: usize| {
            draw.coefficients
                .iter()
                .filter(|(key, _)| features[key].0[row])
                .map(|(_, effect)| effect)
                .sum::<f64>()
        };
        let residuals = (0..72).map(|row| series.deviations[row] - fitted(row)).collect_vec();
        let mean = residuals.iter().sum::<f64>() / 72.0;
        let squares: f64 = residuals.iter().map(|residual| (residual - mean).powi(2)).sum();
        assert!((draw.squares - squares).abs() < 1e-6, "{} for {squares}", draw.squares);
    }
}

/// Clauses, each as its regulators: `A`, or `b` for "not B".
type Rule = Vec<String>;

/// Every rule over `inputs`, with its prior weight. Each input comes with its own weight.
fn rules(inputs: &[(char, f64)], rate: f64) -> Vec<(Rule, f64)> {
    let clauses = inputs.iter().powerset().map(|chosen| {
        let orders: f64 = (1..=chosen.len()).map(|count| count as f64).product();
        let weight = rate
            * chance_of_length(chosen.len())
            * orders
            * chosen.iter().map(|input| input.1).product::<f64>();
        (chosen.iter().map(|input| input.0).sorted().collect::<String>(), weight)
    });
    let is_nested = |pair: Vec<&(String, f64)>| pair[0].0.chars().all(|input| pair[1].0.contains(input));
    let antichains = clauses.powerset().filter(|rule| !rule.iter().permutations(2).any(is_nested));
    let weighed = antichains.map(|rule| {
        let weight =
            if rule.is_empty() { EMPTY * rate } else { rule.iter().map(|clause| clause.1).product() };
        (rule.into_iter().map(|clause| clause.0).sorted().collect(), weight)
    });
    weighed.collect()
}

#[test]
fn the_walk_visits_each_network_as_often_as_its_posterior_says() {
    let (mut prior, mut extra) = (Prior::default(), Prior::default());
    for (source, sign, target) in [
        ("A", Sign::Positive, "C"),
        ("B", Sign::Negative, "C"),
        ("D", Sign::Positive, "C"),
        ("C", Sign::Positive, "D"),
    ] {
        prior.add_edge(source, sign, target);
    }
    extra.add_edge("B", Sign::Positive, "D");
    extra.add_edge("A", Sign::Negative, "D");
    let measurements = measurements(1, &mut stream(2, []));
    let options = EnsembleOptions { extra_edges: Some(extra), ..EnsembleOptions::default() };
    let (space, observations) = crate::ensemble::prepare(&prior, &measurements, &options).unwrap();
    let training = Training::new(&space, &observations, observations.layout.batch.all());
    let Chain { mut walk, mut readouts, shrinkage, mut random, .. } =
        Chain::new(&training, stream(3, [])).unwrap();
    readouts.all.iter_mut().for_each(|readout| readout.prepare(&training.varied, &shrinkage, &[]));

    let present =
        |cue| observations.samples.iter().map(|sample| sample.perturbation.has(Cue::new(cue))).collect_vec();
    let evidence = |readout: usize, signal: Vec<bool>| {
        let series = training.series[readout].as_ref().unwrap();
        let step = STEPS[2] * series.step_unit;
        let effects =
            (0..3).map(|cue| (present(cue), Normal::new(0.0, shrinkage.cues[cue].1.sqrt() * series.unit)));
        let features = effects.chain([(signal, Normal::new(step, STEP_SPREAD * step))]).collect_vec();
        dense_evidence(&series.deviations, series.unit.powi(2), &features)
    };
    let of_c = rules(&['A', 'b', 'D'].map(|input| (input, 1.0 / 3.0)), 3.0 * RATE);
    let of_d = rules(
        &[
            ('C', 1.0),
            ('B', MISSING[0] * (1.0 + ACTIVATING) / 2.0),
            ('a', MISSING[0] * (1.0 - ACTIVATING) / 2.0),
        ],
        RATE,
    );
    let working = (1.0 - FAILURE) / 2.0;
    let kinds =
        [(Inhibition::Full, working), (Inhibition::Downstream, working), (Inhibition::Failed, FAILURE)];
    let mut expected = BTreeMap::new();
    for ((c, c_weight), (d, d_weight), (kind, chance)) in iproduct!(&of_c, &of_d, kinds) {
        if c.concat().contains('D') && d.concat().contains('C') {
            continue;
        }
        let measured = observations.samples.iter().map(|sample| {
            let [a, b, inhibited] = [0, 1, 2].map(|cue| sample.perturbation.has(Cue::new(cue)));
            let (mut driven, mut on_c, mut on_d) = (false, false, false);
            for _ in 0..2 {
                let holds = |rule: &Rule, on_c, on_d| {
                    let is_on = |input| {
                        [('A', a), ('a', !a), ('B', b), ('b', !b), ('C', on_c), ('D', on_d)]
                            .contains(&(input, true))
                    };
                    rule.iter().any(|clause| clause.chars().all(is_on))
                };
                driven = holds(c, on_c, on_d);
                on_c = driven && (!inhibited || kind == Inhibition::Failed);
                on_d = holds(d, on_c, on_d);
            }
            (if kind == Inhibition::Downstream { driven } else { on_c }, on_d)
        });
        let (on_c, on_d) = measured.unzip();
        let weight = c_weight * d_weight * chance * (evidence(0, on_c) + evidence(1, on_d)).exp();
        expected.insert(([c.clone(), d.clone()], kind as u8), weight);
    }

    const DRAWS: usize = 100_000;
    let [c, d] = ["C", "D"].map(|name| space.names.get(name).unwrap());
    let visits = (0..DRAWS).map(|_| {
        (0..10).for_each(|_| walk.step(&mut readouts, &mut random));
        walk.exchange_missing(d, &mut readouts, &mut random);
        let clauses = walk.clauses([c, d].into_iter());
        let spell = |regulator: &crate::model::Regulator| {
            let letter = space.names.name(regulator.species).chars().next().unwrap();
            if regulator.sign == Sign::Positive { letter } else { letter.to_ascii_lowercase() }
        };
        let rules = [c, d].map(|target| {
            let own = clauses.iter().filter(|clause| clause.target == target);
            own.map(|clause| clause.regulators.iter().map(spell).sorted().collect::<String>())
                .sorted()
                .collect_vec()
        });
        (rules, walk.draft.signals.inhibitions[c.index()] as u8)
    });
    let (visits, total) = (visits.counts(), expected.values().sum::<f64>());
    assert!(visits.keys().all(|network| expected.contains_key(network)));
    let gaps = expected.iter().map(|(network, weight)| {
        weight / total - visits.get(network).map_or(0.0, |&count| count as f64 / DRAWS as f64)
    });
    let distance = gaps.map(f64::abs).sum::<f64>() / 2.0;
    assert!(distance < 0.025, "the total variation distance is {distance}");
}
