//! The files and sentences of `learn` about data that were held out, redrawn or shuffled.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::output::Output;
use super::words::Written;
use crate::formats::results::{edges, resampling};
use crate::study::Findings;
use crate::validation::{Fold, Trials};
use crate::words::{counted, grouped};

/// An edge is called stable if this share of the draws use it.
const STABLE: f64 = 0.9;

/// The part of `learn.json` for each kind of trial that was run.
#[derive(Default, Serialize)]
pub(super) struct TrialSummary {
    #[serde(skip_serializing_if = "Option::is_none")]
    cross_validation: Option<HeldOut>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bootstrap: Option<Draws>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permutation_test: Option<Draws>,
}

#[derive(Serialize)]
struct HeldOut {
    folds: usize,
    testing_mse: Option<f64>,
    baseline_mse: Option<f64>,
    complete: bool,
}

#[derive(Serialize)]
struct Draws {
    draws: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    p_value: Option<f64>,
    complete: bool,
}

pub(super) fn write(
    output: &mut Output,
    trials: &Trials,
    findings: &Findings,
    written: &mut Written,
) -> io::Result<TrialSummary> {
    let mut summary = TrialSummary::default();
    if let Some(outcome) = &trials.folds {
        let folds = outcome.value();
        output.write("cross-validation.csv", |out| resampling::write_folds(out, folds))?;
        let (testing_mse, baseline_mse) =
            (Fold::pooled(folds, |fold| fold.testing_mse), Fold::pooled(folds, |fold| fold.baseline_mse));
        if let Some((testing, baseline)) = testing_mse.zip(baseline_mse) {
            written.say(format_args!(
                "Held-out conditions ({}) are predicted with MSE {testing:.6}; each readout's mean gives {baseline:.6}.",
                counted(folds.len(), "fold")
            ));
        }
        summary.cross_validation =
            Some(HeldOut { folds: folds.len(), testing_mse, baseline_mse, complete: outcome.is_proved() });
    }
    if let Some(outcome) = &trials.bootstrap {
        let (bootstrap, support, prior) =
            (outcome.value(), findings.edges.value(), findings.learned.problem.candidates().prior());
        output.write("bootstrap.csv", |out| edges::write_bootstrap(out, prior, support, bootstrap))?;
        let (draws, used) =
            (bootstrap.frequencies.len(), support.iter().positions(|edge| edge.frequency > 0.0));
        if draws > 0 {
            written.say(format_args!(
                "Of the family's {}, {} are used in at least {:.0}% of {}.",
                counted(used.clone().count(), "edge"),
                used.filter(|&edge| bootstrap.of(edge).is_some_and(|[_, share]| share >= STABLE)).count(),
                100.0 * STABLE,
                counted(draws, "bootstrap draw")
            ));
        }
        summary.bootstrap = Some(Draws { draws, p_value: None, complete: outcome.is_proved() });
    }
    if let Some(outcome) = &trials.permutations {
        let shuffles = outcome.value();
        output.write("permutations.csv", |out| resampling::write_permutations(out, shuffles))?;
        let (draws, p_value) =
            (shuffles.least_rss.len(), shuffles.p_value(findings.learned.anchor.score().rss));
        if let Some(least) = shuffles.least_rss.iter().min() {
            written.say(format_args!(
                "The best RSS in {} of the data is {}; the chance of the real fit is p = {p_value:.5}.",
                counted(draws, "shuffle"),
                grouped(least)
            ));
        }
        summary.permutation_test =
            Some(Draws { draws, p_value: Some(p_value), complete: outcome.is_proved() });
    }
    if !trials.is_finished() {
        written.say("Resampling stopped early, and covers only the draws that were finished.");
    }
    Ok(summary)
}
