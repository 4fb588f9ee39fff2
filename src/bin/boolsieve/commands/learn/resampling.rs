//! `learn --cross-validate`, `--bootstrap` and `--permutations`.

use anyhow::{Context as _, Result, ensure};
use boolsieve::Context;
use boolsieve::learn::{self, Learned, Tolerance};
use boolsieve::model::Dataset;
use boolsieve::validation::{Resampler, Trials};
use clap::value_parser;
use itertools::Itertools;

const HEADING: &str = "Resampling";
const MAX_DRAWS: i64 = 100_000;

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
    pub seed: u64,
}

impl ResamplingArgs {
    pub fn is_asked(&self) -> bool {
        self.cross_validate.or(self.bootstrap).or(self.permutations).is_some()
    }

    pub fn check(&self, dataset: &Dataset) -> Result<()> {
        ensure!(
            self.cross_validate.is_none()
                || !dataset.experiments().iter().map(|row| &row.perturbation).all_equal(),
            "there is only one condition, so none can be held out; leave --cross-validate out"
        );
        Ok(())
    }

    pub fn run(&self, learned: &Learned, options: &learn::Options, context: &Context) -> Result<Trials> {
        let (dataset, tolerance) = (learned.problem.dataset(), learned.tolerance);
        let resampler = Resampler {
            prior: learned.problem.candidates().prior(),
            dataset,
            options,
            tolerance: Tolerance::new(tolerance.fit, tolerance.size),
            seed: self.seed,
        };
        let folds = self.cross_validate.map(|folds| resampler.cross_validate(folds as usize, context));
        let folds = folds.transpose().context("--cross-validate")?;
        let bootstrap = self.bootstrap.map(|draws| resampler.bootstrap(draws as usize, context));
        let bootstrap = bootstrap.transpose().context("--bootstrap")?;
        let permutations = self.permutations.map(|draws| resampler.permute(draws as usize, context));
        Ok(Trials { folds, bootstrap, permutations: permutations.transpose().context("--permutations")? })
    }
}
