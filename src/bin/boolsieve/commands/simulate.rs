//! `simulate`: the share of replicates in which each species ends on.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use boolsieve::formats::feedback::{conditions, results};
use boolsieve::model::Names;
use boolsieve::model::feedback::{Condition, Conditions};
use boolsieve::simulate::feedback::{
    Course, Evidence, Sampling, Scoring, Updates, default_rounds, score, simulate,
};
use boolsieve::words::{counted, list};
use itertools::Itertools;

use super::feedback::{ConditionArgs, ModelArgs, Vocabulary};
use crate::session::{Session, Status};
use crate::summary::object;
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
    let readouts: Vec<_> = args
        .readouts
        .iter()
        .unique()
        .map(|name| names.resolve(name).context("--readouts, in the model"))
        .try_collect()?;
    // Data for `infer` must not stray into another level by chance.
    let default =
        if args.as_conditions { Scoring::default().max_replicates } else { Sampling::default().replicates };
    let (replicates, rounds) =
        (args.replicates.unwrap_or(default), args.rounds.unwrap_or(default_rounds(names.len())));
    let updates = match args.mode {
        Mode::Async => Updates::Asynchronous,
        Mode::Sync => Updates::Synchronous,
        Mode::Rank => Updates::Ranked,
    };
    let sampling =
        Sampling { replicates, rounds: Some(rounds), seed: args.seed, updates, trajectory: args.trajectory };
    let outcome = simulate(&model, &table, &sampling, &session.context)?;
    let courses = outcome.value();

    let mut output = session.output("simulate");
    if args.as_conditions {
        let readouts = if readouts.is_empty() { names.species().collect() } else { readouts };
        let measured = |course: &Course| Condition {
            expected: readouts.iter().map(|species| Some(course.values[species.index()])).collect(),
            ..table.rows[course.condition].clone()
        };
        let mut data = Conditions { rows: courses.iter().map(measured).collect(), readouts };
        if args.replicates.is_none() && updates == Updates::Asynchronous && outcome.is_proved() {
            // Any sample can put a value on the wrong side of an edge, where scoring finds the exact one.
            let scoring = Scoring { rounds: Some(rounds), seed: args.seed, ..Scoring::default() };
            let readings = score(&model, &data, &scoring, &session.context)?.comparisons;
            let values = data.rows.iter_mut().flat_map(|row| &mut row.expected).zip(readings);
            values
                .filter(|(_, one)| one.reading.evidence == Evidence::Exact)
                .for_each(|(value, one)| *value = Some(one.reading.value));
        }
        output.write("simulation.csv", |out| conditions::write(out, &data, names))?;
    } else {
        output.write("simulation.csv", |out| results::write_simulation(out, courses, &table, names))?;
    }
    if args.trajectory {
        output.write("trajectory.csv", |out| results::write_trajectory(out, courses, &table, names))?;
    }

    let done = courses.iter().map(|course| course.replicates).min().unwrap_or(0);
    if !outcome.is_proved() {
        session.warn(format_args!(
            "stopped with {} of {}, and {} in the one that has the fewest",
            courses.len(),
            counted(table.rows.len(), "condition"),
            counted(done, "replicate")
        ));
    }
    let unsettled = report_unsettled(session, courses, &table, names, rounds);
    let results = object!({
        "species": names.len(), "conditions": courses.len(), "replicates": done, "rounds": rounds,
        "settled": unsettled.is_empty() && !courses.is_empty(), "unsettled": unsettled, "complete": outcome.is_proved(),
    });
    output.finish(session, args, results)?;
    session.say(format_args!(
        "Simulated {} species in {}: {} of {}. The values are in {}.",
        names.len(),
        counted(courses.len(), "condition"),
        counted(done, "replicate"),
        counted(rounds, "round"),
        session.out.join("simulation.csv").display()
    ));
    Ok(Status::done_if(outcome.is_proved()))
}

/// Warns of the species that are still changing, and lists them for the summary.
fn report_unsettled(
    session: &mut Session,
    courses: &[Course],
    table: &Conditions,
    names: &Names,
    rounds: usize,
) -> Vec<serde_json::Value> {
    let restless = courses.iter().filter(|course| !course.unsettled.is_empty()).collect_vec();
    let condition = |course: &Course| table.rows[course.condition].name.as_str();
    if !restless.is_empty() {
        let species =
            restless.iter().flat_map(|course| &course.unsettled).unique().map(|&species| names.name(species));
        session.warn(format_args!(
            "not settled after {rounds} rounds: {} (in {}); they oscillate, or need more --rounds",
            list(species),
            list(restless.iter().map(|course| condition(course)))
        ));
    }
    let entry = |course: &&Course| object!({ "condition": condition(course), "species": course.unsettled.iter().map(|&one| names.name(one)).collect_vec() });
    restless.iter().map(entry).collect()
}
