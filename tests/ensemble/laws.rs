//! What must not change an ensemble, and what must bind it.

use boolsieve::Context;
use boolsieve::ensemble::{Ensemble, EnsembleOptions, Scale, StoredError, fit};
use boolsieve::model::{Measurements, Prior, Sample, Setup, Sign};
use boolsieve::prepare::Statement;
use itertools::Itertools;

use crate::planted::{Cells, Link, name};
use crate::recovery::fitted;

fn small() -> (Cells, Measurements) {
    let mut cells = Cells::new(6, 2);
    let measurements = cells.measure(30);
    (cells, measurements)
}

fn statement((source, sign, target): Link) -> Statement {
    Statement::Edge { source: name(source), sign, target: name(target) }
}

#[test]
fn the_order_of_rows_and_columns_and_the_threads_change_nothing() {
    let (cells, measurements) = small();
    let (prior, setup) = (cells.prior(None), &measurements.setup);
    let backwards = |names: &[String]| names.iter().rev().cloned().collect();
    let turned =
        Setup::new(backwards(setup.stimuli()), backwards(setup.inhibitors()), backwards(setup.readouts()))
            .unwrap();
    let samples = measurements.samples.iter().rev().map(|sample| Sample {
        perturbation: turned
            .perturbation(sample.perturbation.present().filter_map(|cue| turned.same_cue(setup, cue))),
        values: sample.values.iter().rev().copied().collect(),
        ..*sample
    });
    let turned = Measurements { samples: samples.collect(), setup: turned.clone(), ..measurements.clone() };
    let alone =
        fit(&prior, &turned, &EnsembleOptions::default(), &Context::default().single_threaded()).unwrap();
    let usual = fitted(&prior, &measurements);
    assert_eq!(usual.ensemble.edges(), alone.ensemble.edges());
    assert!(usual.validation.readouts.iter().eq(alone.validation.readouts.iter().rev()));
}

#[test]
fn raw_intensities_are_fitted_as_logarithms_and_predicted_in_their_own_units() {
    let (cells, mut measurements) = small();
    measurements
        .samples
        .iter_mut()
        .flat_map(|sample| &mut sample.values)
        .flatten()
        .for_each(|value| *value = 4.0 * *value - 2.0);
    let mut raw = measurements.clone();
    raw.samples
        .iter_mut()
        .flat_map(|sample| &mut sample.values)
        .flatten()
        .for_each(|value| *value = 1000.0 * value.exp2());
    let [signed, raw] = [(&measurements, Scale::Linear), (&raw, Scale::Log)].map(|(own, scale)| {
        let ensemble = fitted(&cells.prior(None), own).ensemble;
        assert_eq!(ensemble.scale(), scale);
        ensemble.score(own, &Context::default()).unwrap()
    });
    for (signed, raw) in signed.iter().zip_eq(raw) {
        let gap = (raw.estimate.mean / 1000.0).log2() - signed.estimate.mean;
        assert!(gap.abs() < 0.2 && raw.estimate.low < raw.estimate.mean, "{signed:?} {raw:?}");
    }
}

#[test]
fn knowledge_binds_the_edges_and_the_proposals() {
    let (mut cells, measurements) = small();
    let cut = cells.edge_that_shows(&measurements);
    let (prior, kept) = (cells.prior(Some(cut)), *cells.edges.iter().find(|&&edge| edge != cut).unwrap());
    let run = |options: &EnsembleOptions| fit(&prior, &measurements, options, &Context::default()).unwrap();

    let mut options = EnsembleOptions::default();
    (options.clauses.required, options.clauses.forbidden) =
        (vec![statement(cells.decoys[0])], vec![statement(cut), statement(kept)]);
    let bound = run(&options);
    let probability = |edge| {
        bound
            .ensemble
            .edges()
            .iter()
            .find(|one| one.edge.to_string() == statement(edge).to_string())
            .unwrap()
            .probability
    };
    assert_eq!([probability(cells.decoys[0]), probability(kept)], [1.0, 0.0]);
    let banned = [cut, kept].map(|edge| statement(edge).to_string());
    assert!(bound.missing_edges.iter().all(|one| !banned.contains(&one.edge.to_string())));

    let mut database = Prior::default();
    database.add_edge(&name(cut.0), cut.1, &name(cut.2));
    database.add_edge("elsewhere", Sign::Positive, &name(cut.2));
    let proposed =
        run(&EnsembleOptions { extra_edges: Some(database), ..EnsembleOptions::default() }).missing_edges;
    let [only] = &proposed[..] else { panic!("{proposed:?}") };
    assert!(only.edge.to_string() == banned[0] && only.probability > 0.5, "{only:?}");
    assert!(only.held_out_gain > 0.0 && !only.called_for_by.is_empty(), "{only:?}");
}

#[test]
fn a_stored_ensemble_opens_whole_and_a_damaged_one_is_refused() {
    let (cells, measurements) = small();
    let ensemble =
        Ensemble::new(&cells.prior(None), &measurements, &EnsembleOptions::default(), &Context::default())
            .unwrap();
    let mut bytes = Vec::new();
    ensemble.write(&mut bytes).unwrap();
    assert!(Ensemble::read(&bytes).unwrap() == ensemble);

    let edited = |pointer: &str, value: serde_json::Value| {
        let mut stored: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
        *stored.pointer_mut(pointer).unwrap() = value;
        Ensemble::read(stored.to_string().as_bytes()).err()
    };
    assert!(matches!(edited("/format", 2.into()), Some(StoredError::Newer(2))));
    for pointer in
        ["/ensemble/members/0/clauses/0/target", "/ensemble/members/0/edges/0", "/ensemble/conditions/1/0"]
    {
        assert!(matches!(edited(pointer, 999.into()), Some(StoredError::Inconsistent)), "{pointer}");
    }
    assert!(matches!(Ensemble::read(&bytes[..bytes.len() / 2]), Err(StoredError::Syntax(_))));
}
