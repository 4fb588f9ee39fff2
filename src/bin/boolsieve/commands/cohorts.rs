//! `cohorts`: a family for each of several data files, and how the families differ.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use boolsieve::Share;
use boolsieve::campaign::cohorts::Cohorts;
use boolsieve::design::CueLimits;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::learn::{ProblemArgs, ToleranceArgs};
use crate::inputs::StudyArgs;
use crate::session::{InFile, Session, Status};
use crate::shard::{Shard, ShardArgs, Shards};
use crate::values::positive;

/// Learn a family for each of several data files, and compare the families
///
/// Writes the clauses that are shared and specific to cohort-clauses.csv, and the perturbations under
/// which the families differ most to cohort-differences.csv.
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  boolsieve cohorts prior.sif responders.csv resistant.csv --length 2")]
pub struct Args {
    /// The prior, as SIF
    #[serde(skip)]
    prior: PathBuf,
    /// The measurements of each cohort
    #[arg(num_args = 2.., required = true)]
    #[serde(skip)]
    data: Vec<PathBuf>,
    /// The time point, in every file [default: the only one after 0]
    #[arg(long, value_name = "TIME")]
    time: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    contrasts: ContrastArgs,
    #[command(flatten)]
    #[serde(skip)]
    shard: ShardArgs,
    #[command(flatten)]
    #[serde(flatten)]
    tolerance: ToleranceArgs,
    #[command(flatten)]
    #[serde(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: StudyArgs,
}

/// Where to look for differences. `merge` reads these back from the shards' options.
#[derive(clap::Args, Serialize, Deserialize)]
struct ContrastArgs {
    /// The most stimuli in a perturbation under which the families are compared
    #[arg(long, value_name = "S", default_value_t = 3)]
    stimuli: usize,
    /// The most inhibitors in one
    #[arg(long, value_name = "I", default_value_t = 2)]
    inhibitors: usize,
    /// How many of those perturbations to list
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = positive)]
    top: usize,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let shard = args.shard.resolve()?;
    let names = names(&args.data)?;
    let paths = args.data.iter().map(PathBuf::as_path).collect_vec();
    let inputs = args.reading.inputs(session, &args.prior, &paths, &args.problem.always_on)?;
    let cohorts = inputs.each_at(args.time)?;
    cohorts.iter().flat_map(|cohort| &cohort.warnings).for_each(|warning| session.warn(warning));
    let datasets = cohorts.into_iter().map(|cohort| cohort.dataset).collect_vec();
    let (options, tolerance) = (args.problem.options()?, args.tolerance.given().unwrap_or_default());
    let share = shard.map_or(Share::ALL, Shard::share);
    let cohorts =
        Cohorts::learn(&inputs.prior, &inputs.setup, &datasets, &options, tolerance, share, &session.context)
            .or_else(|failure| {
                Err(failure.cause).in_file(failure.index.map_or(&args.prior, |index| &args.data[index]))
            })?;
    match shard {
        Some(shard) => {
            shard.save(session, "cohorts", args, &(names, &cohorts), Status::done_if(cohorts.is_complete()))
        }
        None => compare(&cohorts, &names, &serde_json::to_value(args)?, session),
    }
}

/// Joins the shards of a comparison.
pub fn merge(shards: &Shards, session: &mut Session) -> Result<Status> {
    let joined = shards.pieces::<(Vec<String>, Cohorts)>().process_results(|pieces| {
        pieces.reduce(|(names, cohorts), (_, more)| (names, cohorts.merge(more)))
    })?;
    let (names, cohorts) = joined.context("there is no shard")?;
    compare(&cohorts, &names, shards.options(), session)
}

/// The files' names without folder or ending, or their paths if those are not distinct.
fn names(paths: &[PathBuf]) -> Result<Vec<String>> {
    if let Some(path) = paths.iter().duplicates().next() {
        bail!("{} is named twice; name each cohort's file once", path.display());
    }
    let stem = |path: &Path| path.file_stem().unwrap_or_default().display().to_string();
    let stems = paths.iter().map(|path| stem(path)).collect_vec();
    Ok(if stems.iter().all_unique() {
        stems
    } else {
        paths.iter().map(|path| path.display().to_string()).collect()
    })
}

fn compare(cohorts: &Cohorts, names: &[String], options: &Value, session: &mut Session) -> Result<Status> {
    let ContrastArgs { stimuli, inhibitors, top } = ContrastArgs::deserialize(options)?;
    session.conclude(|folder| {
        folder.save_cohorts(cohorts, names, CueLimits { stimuli, inhibitors }, top, options)
    })
}
