//! `simulate`: the share of replicates in which each species ends on.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use boolsieve::attractors;
use boolsieve::formats::feedback::Vocabulary;
use boolsieve::model::feedback::{Condition, Conditions};
use boolsieve::simulate::feedback::{Sampling, Updates, simulate};
use itertools::Itertools;

use super::feedback::{ConditionArgs, ModelArgs};
use crate::session::{Session, Status};
use crate::values::positive;

/// Simulate a network with feedback in random order, or list its attractors
///
/// Writes simulation.csv: for each condition, the share of replicates in which each species ends on.
#[derive(clap::Args, serde::Serialize)]
#[command(
    after_help = "Example:\n  boolsieve simulate fifteen-final.booleannet five-readouts.csv --replicates 10000"
)]
pub struct Args {
    #[command(flatten)]
    #[serde(flatten)]
    model: ModelArgs,
    /// A table of conditions, or a MIDAS file [default: hold nothing]
    conditions: Option<PathBuf>,
    /// Independent runs of each condition [default: 100, or 65536 with --as-conditions]
    #[arg(long, value_name = "N", value_parser = positive)]
    replicates: Option<usize>,
    /// Rounds in a run [default: 20 + twice the number of species]
    #[arg(long, value_name = "R", value_parser = positive)]
    rounds: Option<usize>,
    /// Seed of the random draws
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The order of updates in a round
    #[arg(long, value_enum, default_value_t = Mode::Async, alias = "dynamics")]
    mode: Mode,
    /// Also write trajectory.csv, with the values after every round
    #[arg(long)]
    trajectory: bool,
    /// Write simulation.csv as a table of conditions, which `infer` and `score` read as data
    #[arg(long)]
    as_conditions: bool,
    /// The species that --as-conditions measures [default: all]
    #[arg(long, value_name = "SPECIES", value_delimiter = ',', requires = "as_conditions")]
    readouts: Vec<String>,
    /// List the minimal trap spaces and fixed points in attractors.csv, and sample nothing
    #[arg(long, conflicts_with_all = ["replicates", "rounds", "mode", "trajectory", "as_conditions"])]
    attractors: bool,
    /// The most attractors to list for one condition
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = positive, requires = "attractors")]
    max_attractors: usize,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ConditionArgs,
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    /// A fresh random order, each rule seeing the updates before it
    Async,
    /// All rules at once
    Sync,
    /// By BooleanNet's ranks, and at random within a rank
    Rank,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let model = args.model.read(session)?;
    let names = model.names();
    let table = match &args.conditions {
        Some(path) => args.reading.read(session, path, Vocabulary::Model(&model))?,
        None => Conditions {
            readouts: Vec::new(),
            rows: vec![Condition { name: "unperturbed".into(), ..Condition::default() }],
        },
    };
    if args.attractors {
        let found = attractors::list(&model, &table, args.max_attractors, &session.context)?;
        return session.conclude(|folder| folder.save_attractors(found.value(), args));
    }
    let named = args.readouts.iter().unique().map(|name| names.resolve(name));
    let named: Vec<_> = named.try_collect().context("--readouts, in the model")?;
    let readouts =
        args.as_conditions.then(|| if named.is_empty() { names.species().collect() } else { named });
    let updates = match args.mode {
        Mode::Async => Updates::Asynchronous,
        Mode::Sync => Updates::Synchronous,
        Mode::Rank => Updates::Ranked,
    };
    let Args { replicates, rounds, seed, trajectory, .. } = *args;
    let sampling = Sampling { replicates, rounds, seed, updates, trajectory, readouts };
    let found = simulate(&model, &table, &sampling, &session.context)?;
    session.conclude(|folder| folder.save_simulation(found.value(), args))
}
