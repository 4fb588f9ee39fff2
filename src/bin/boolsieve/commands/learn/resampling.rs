//! `learn --cross-validate`, `--bootstrap` and `--permutations`.

use anyhow::{Context as _, Result, ensure};
use boolsieve::formats::results::{edges, resampling};
use boolsieve::learn::ProblemOptions;
use boolsieve::model::Dataset;
use boolsieve::validation::{Bootstrap, Fold, Permutations, Resampler};
use boolsieve::words::{counted, grouped};
use boolsieve::{Context, Outcome};
use clap::value_parser;
use itertools::Itertools;
use serde_json::Value;

use super::Findings;
use crate::output::Output;
use crate::session::Session;
use crate::summary::object;

const HEADING: &str = "Resampling";
const MAX_DRAWS: i64 = 100_000;
/// An edge is called stable if this share of the draws use it.
const STABLE: f64 = 0.9;

/// Each draw has an optimum of its own, so absolute bounds make no sense here.
#[derive(clap::Args, serde::Serialize)]
#[group(conflicts_with_all = ["max_mse", "optimum"])]
pub struct ResamplingArgs {
    /// Hold out each of K parts of the conditions in turn, and predict it from the rest
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(2..=MAX_DRAWS), help_heading = HEADING)]
    cross_validate: Option<u32>,
    /// Learn again from N redrawings of the experiments, to see which edges stay
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_DRAWS), help_heading = HEADING)]
    bootstrap: Option<u32>,
    /// Fit N shuffles of the data, to see whether chance fits as well
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_DRAWS), help_heading = HEADING)]
    permutations: Option<u32>,
    /// Seed of the random draws
    #[arg(long, value_name = "S", default_value_t = 0, help_heading = HEADING)]
    seed: u64,
}

/// The results of those that were asked for.
pub struct Trials {
    folds: Option<Outcome<Vec<Fold>>>,
    bootstrap: Option<Outcome<Bootstrap>>,
    permutations: Option<Outcome<Permutations>>,
}

impl ResamplingArgs {
    pub fn check(&self, dataset: &Dataset) -> Result<()> {
        ensure!(
            self.cross_validate.is_none()
                || !dataset.experiments().iter().map(|row| &row.perturbation).all_equal(),
            "there is only one condition, so none can be held out; leave --cross-validate out"
        );
        Ok(())
    }

    pub fn run(
        &self,
        findings: &Findings<'_>,
        options: &ProblemOptions,
        context: &Context,
    ) -> Result<Trials> {
        let (dataset, tolerance) = (findings.learned.problem.dataset(), findings.learned.tolerance);
        let resampler = Resampler { prior: findings.prior, dataset, options, tolerance, seed: self.seed };
        let folds = self.cross_validate.map(|folds| resampler.cross_validate(folds as usize, context));
        let folds = folds.transpose().context("--cross-validate")?;
        let bootstrap = self.bootstrap.map(|draws| resampler.bootstrap(draws as usize, context));
        let bootstrap = bootstrap.transpose().context("--bootstrap")?;
        let permutations = self.permutations.map(|draws| resampler.permute(draws as usize, context));
        Ok(Trials { folds, bootstrap, permutations: permutations.transpose().context("--permutations")? })
    }
}

impl Trials {
    pub fn is_finished(&self) -> bool {
        self.folds.iter().all(Outcome::is_proved)
            && self.bootstrap.iter().all(Outcome::is_proved)
            && self.permutations.iter().all(Outcome::is_proved)
    }

    /// Writes a file for each, and adds a key to `results`.
    pub fn write(&self, findings: &Findings<'_>, output: &mut Output, results: &mut Value) -> Result<()> {
        if let Some(outcome) = &self.folds {
            let folds = outcome.value();
            output.write("cross-validation.csv", |out| resampling::write_folds(out, folds))?;
            results["cross_validation"] = object!({
                "folds": folds.len(),
                "testing_mse": Fold::pooled(folds, |fold| fold.testing_mse),
                "baseline_mse": Fold::pooled(folds, |fold| fold.baseline_mse),
                "complete": outcome.is_proved(),
            });
        }
        if let Some(outcome) = &self.bootstrap {
            let (bootstrap, support) = (outcome.value(), findings.edges.value());
            output.write("bootstrap.csv", |out| {
                edges::write_bootstrap(out, findings.prior, support, bootstrap)
            })?;
            results["bootstrap"] =
                object!({ "draws": bootstrap.frequencies.len(), "complete": outcome.is_proved() });
        }
        if let Some(outcome) = &self.permutations {
            let permutations = outcome.value();
            output.write("permutations.csv", |out| resampling::write_permutations(out, permutations))?;
            results["permutation_test"] = object!({
                "draws": permutations.least_rss.len(),
                "p_value": permutations.p_value(findings.learned.anchor.score().rss),
                "complete": outcome.is_proved(),
            });
        }
        Ok(())
    }

    pub fn print(&self, findings: &Findings<'_>, session: &Session) {
        if let Some(folds) = self.folds.as_ref().map(Outcome::value)
            && let Some(testing) = Fold::pooled(folds, |fold| fold.testing_mse)
            && let Some(baseline) = Fold::pooled(folds, |fold| fold.baseline_mse)
        {
            session.say(format_args!(
                "Held-out conditions ({}) are predicted with MSE {testing:.6}; each readout's mean gives {baseline:.6}.",
                counted(folds.len(), "fold")
            ));
        }
        if let Some(bootstrap) = self.bootstrap.as_ref().map(Outcome::value)
            && !bootstrap.frequencies.is_empty()
        {
            let used = findings.edges.value().iter().positions(|edge| edge.frequency > 0.0).collect_vec();
            let stable =
                used.iter().filter(|&&edge| bootstrap.of(edge).is_some_and(|[_, share]| share >= STABLE));
            session.say(format_args!(
                "Of the family's {}, {} are used in at least {:.0}% of {}.",
                counted(used.len(), "edge"),
                stable.count(),
                100.0 * STABLE,
                counted(bootstrap.frequencies.len(), "bootstrap draw")
            ));
        }
        if let Some(permutations) = self.permutations.as_ref().map(Outcome::value)
            && let Some(least) = permutations.least_rss.iter().min()
        {
            session.say(format_args!(
                "The best RSS in {} of the data is {}; the chance of the real fit is p = {:.5}.",
                counted(permutations.least_rss.len(), "shuffle"),
                grouped(least),
                permutations.p_value(findings.learned.anchor.score().rss)
            ));
        }
        if !self.is_finished() {
            session.say("Resampling stopped early, and covers only the draws that were finished.");
        }
    }
}
