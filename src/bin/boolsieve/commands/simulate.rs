//! `simulate`: the share of replicates in which each species ends on.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use boolsieve::formats::feedback::{Vocabulary, results};
use boolsieve::model::feedback::{Condition, Conditions};
use boolsieve::simulate::feedback::{Sampling, SimulationSummary, Updates, simulate};
use boolsieve::words::{counted, list};
use itertools::Itertools;

use super::feedback::{ConditionArgs, ModelArgs};
use crate::session::{Session, Status};
use crate::values::positive;

/// Simulate a network with feedback, in random order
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
    let found = simulate(&model, &table, &sampling, &session.context)?.into_value();

    let SimulationSummary { species, conditions, replicates, rounds, ref unsettled, complete, .. } =
        found.summary;
    let replicates = counted(replicates, "replicate");
    if !complete {
        let all = counted(table.rows.len(), "condition");
        session.warn(format_args!(
            "stopped with {conditions} of {all}, and {replicates} in the one that has the fewest"
        ));
    }
    if !unsettled.is_empty() {
        session.warn(format_args!(
            "not settled after {rounds} rounds: {} (in {}); they oscillate, or need more --rounds",
            list(unsettled.iter().flat_map(|one| &one.species).unique()),
            list(unsettled.iter().map(|one| &one.condition))
        ));
    }
    let mut output = session.output("simulate");
    output.write("simulation.csv", |out| results::write_simulation(out, &found))?;
    if trajectory {
        output.write("trajectory.csv", |out| results::write_trajectory(out, &found))?;
    }
    output.finish(session, args, serde_json::to_value(&found.summary)?)?;
    session.say(format_args!(
        "Simulated {species} species in {}: {replicates} of {}. The values are in {}.",
        counted(conditions, "condition"),
        counted(rounds, "round"),
        session.out.join("simulation.csv").display()
    ));
    Ok(Status::done_if(complete))
}
