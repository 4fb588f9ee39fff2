//! The flags of `campaign`. Their defaults are the settings of the paper's two studies.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;

use boolsieve::campaign::{Settings, Simulation, Strategy};
use boolsieve::design::CueLimits;
use boolsieve::learn::{self, Tolerance};
use clap::value_parser;
use serde::Serialize;

use crate::commands::learn::{Levels, ToleranceArgs};
use crate::inputs::{PriorArgs, StudyArgs};
use crate::shard::ShardArgs;
use crate::values::{Choices, non_negative, one_of, positive};

const STRATEGIES: Choices<Strategy> = &[
    ("run", Strategy::Run, "The ranked plan that `run` gives by default"),
    ("spread", Strategy::Spread, "The experiments that differ most in their cues from all before them"),
    ("paper", Strategy::Paper, "The best design among all candidates, less the experiments that are done"),
    ("fresh", Strategy::Fresh, "The best design among the candidates that are not done"),
    ("pairs", Strategy::Pairs, "As `fresh`, separating the most pairs where not all can be"),
    ("entropy", Strategy::Entropy, "As `fresh`, gaining the most information"),
    ("committee", Strategy::Run, "The same as `run`"),
];

/// Try the loop of learning, designing and measuring, on simulated or recorded data
///
/// Writes every round to rounds.csv, and the means over the runs to stats-rounds.csv.
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Example:\n  boolsieve campaign replay prior.sif screen.csv all.csv --strategy paper,run"
)]
pub struct Args {
    #[command(subcommand)]
    #[serde(flatten)]
    pub(super) mode: Mode,
}

#[derive(clap::Subcommand, Serialize)]
#[serde(tag = "mode", rename_all = "lowercase")]
pub(super) enum Mode {
    Insilico(Box<InSilicoArgs>),
    Replay(Box<ReplayArgs>),
}

/// Measure random networks of the prior, with noise
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Example:\n  boolsieve campaign insilico prior.sif setup.json --runs 20 --truth-size 14-20"
)]
#[command(mut_arg("runs", |flag| flag.default_value("100")), mut_arg("budget", |flag| flag.default_value("80")))]
#[command(mut_arg("random", |flag| flag.default_value("10,16")))]
pub(super) struct InSilicoArgs {
    /// The prior, as SIF
    #[serde(skip)]
    pub prior: PathBuf,
    /// The stimuli, inhibitors and readouts (setup.json)
    #[serde(skip)]
    pub setup: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    pub common: LoopArgs,
    /// The size of a true network
    #[arg(long, value_name = "MIN-MAX", default_value = "28-32", value_parser = range)]
    truth_size: RangeInclusive<usize>,
    /// The AND clauses of a true network
    #[arg(long, value_name = "MIN-MAX", default_value = "2-4", value_parser = range)]
    truth_ands: RangeInclusive<usize>,
    /// The noise is Beta(1, B), whose mean is 1/(B + 1); 0 turns it off
    #[arg(long, value_name = "B", default_value_t = Simulation::default().noise)]
    noise: u8,
    /// The most stimuli in an experiment of the start
    #[arg(long, value_name = "S", default_value_t = Simulation::default().start.stimuli)]
    start_stimuli: usize,
    /// The most inhibitors in an experiment of the start
    #[arg(long, value_name = "I", default_value_t = Simulation::default().start.inhibitors)]
    start_inhibitors: usize,
    /// The most stimuli in an added experiment
    #[arg(long, value_name = "S", default_value_t = Simulation::default().candidates.stimuli)]
    stimuli: usize,
    /// The most inhibitors in an added experiment
    #[arg(long, value_name = "I", default_value_t = Simulation::default().candidates.inhibitors)]
    inhibitors: usize,
    #[command(flatten)]
    #[serde(flatten)]
    pub relations: PriorArgs,
}

impl InSilicoArgs {
    pub fn simulation(&self) -> Simulation {
        Simulation {
            size: self.truth_size.clone(),
            and_clauses: self.truth_ands.clone(),
            noise: self.noise,
            start: CueLimits { stimuli: self.start_stimuli, inhibitors: self.start_inhibitors },
            candidates: CueLimits { stimuli: self.stimuli, inhibitors: self.inhibitors },
        }
    }
}

/// Start from some measurements, and look up each proposed experiment in the rest
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Example:\n  boolsieve campaign replay prior.sif screen.csv all.csv --runs 10 --budget 40"
)]
pub(super) struct ReplayArgs {
    /// The prior, as SIF
    #[serde(skip)]
    pub prior: PathBuf,
    /// The measurements to start from; rows that use a cue which FULL lacks are left out
    #[serde(skip)]
    pub start: PathBuf,
    /// The measurements to choose among, and to test on
    #[serde(skip)]
    pub full: PathBuf,
    /// The time point, in both files [default: the only one after 0, or all if no family is learned]
    pub time: Option<f64>,
    /// Start each run from N random conditions of START [default: all]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub start_size: Option<usize>,
    /// Keep this share of FULL's conditions out of each run's reach, and test on those alone
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = non_negative)]
    pub hold_out: f64,
    #[command(flatten)]
    #[serde(flatten)]
    pub common: LoopArgs,
    #[command(flatten)]
    #[serde(flatten)]
    pub reading: StudyArgs,
}

/// What both kinds of study take. The defaults here are the replay's.
#[derive(clap::Args, Serialize)]
pub(super) struct LoopArgs {
    /// Runs, which threads and shards divide among themselves
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..=100_000))]
    runs: u32,
    /// The seed of every random choice
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// How to choose experiments; several are compared on the same runs
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "paper", value_parser = one_of(STRATEGIES))]
    strategy: Vec<Strategy>,
    /// The model that each round is judged by [default: fitted with the strategy `run`, and otherwise binary]
    #[arg(long, value_enum)]
    levels: Option<Levels>,
    /// The most experiments in all, with those of the start
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = positive)]
    budget: usize,
    /// The most experiments in one round
    #[arg(long, value_name = "K", default_value_t = 5, value_parser = value_parser!(u16).range(1..=1000))]
    nexp: u16,
    /// The numbers of experiments that the random control adds
    #[arg(long, value_name = "SIZES", value_delimiter = ',', default_value = "20,38", value_parser = positive)]
    random: Vec<usize>,
    /// Random draws of each size in each run; 0 leaves the control out
    #[arg(long, value_name = "N", default_value_t = 1)]
    draws: u16,
    /// The most regulators in one clause of a family or a truth; 0 means no limit
    #[arg(long, value_name = "L", default_value_t = 2)]
    length: usize,
    /// The size tolerances to try while there is one behaviour; 0 for none
    #[arg(long, value_name = "SIZES", value_delimiter = ',', default_value = "1,2,3,4,5")]
    size_steps: Vec<usize>,
    /// The fit tolerances to try after those; 0 for none
    #[arg(long, value_name = "FITS", value_delimiter = ',', default_value = "0.01,0.02,0.03,0.04,0.05", value_parser = non_negative)]
    fit_steps: Vec<f64>,
    #[command(flatten)]
    #[serde(skip)]
    pub shard: ShardArgs,
    #[command(flatten)]
    #[serde(flatten)]
    tolerance: ToleranceArgs,
}

impl LoopArgs {
    pub fn options(&self) -> learn::Options {
        learn::Options::with_length(self.length)
    }

    pub fn settings(&self) -> Settings {
        let sizes = self.size_steps.iter().map(|&size| Tolerance::new(0.0, size));
        let fits = self.fit_steps.iter().map(|&fit| Tolerance::new(fit, 0));
        Settings {
            runs: self.runs as usize,
            seed: self.seed,
            strategies: self.strategy.iter().copied().unique().collect(),
            is_fitted: self
                .levels
                .map_or(self.strategy.contains(&Strategy::Run), |levels| levels == Levels::Fitted),
            max_experiments: self.nexp.into(),
            budget: self.budget,
            tolerance: self.tolerance.given().unwrap_or_default(),
            widening: sizes.chain(fits).filter(|&step| step != Tolerance::default()).collect(),
            random_sizes: self.random.clone(),
            draws: self.draws.into(),
        }
    }
}

fn range(text: &str) -> Result<RangeInclusive<usize>> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    let range = least.parse()?..=most.parse()?;
    ensure!(!range.is_empty(), "write the smaller number first, as in 28-32");
    Ok(range)
}
