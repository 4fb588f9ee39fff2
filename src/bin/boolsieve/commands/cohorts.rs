//! `cohorts`: a model for each of several cell lines or patients, and how they differ.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use boolsieve::Share;
use boolsieve::cohorts::{self, Cohorts, Comparison, Measured, Name};
use boolsieve::design::CueLimits;
use boolsieve::ensemble::EnsembleOptions;
use boolsieve::formats::groups;
use boolsieve::inputs::Inputs;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::learn::{Levels, LevelsArgs, ProblemArgs, ToleranceArgs};
use crate::inputs::StudyArgs;
use crate::session::{InFile, Session, Status};
use crate::shard::{Shard, ShardArgs, Shards};
use crate::values::positive;

const FAMILIES: &str = "Comparing families, with binary levels";

/// Fit a model to each cell line or patient, and say which edges differ beyond chance
///
/// A flag about exact families, such as --fit, --size or --top, selects binary levels. The clauses
/// and predictions of the families are then compared, with no test.
#[derive(clap::Args, Serialize)]
#[command(after_help = "Examples:\n  boolsieve cohorts prior.sif lines.csv --groups groups.csv\n  \
                        boolsieve cohorts prior.sif responders.csv resistant.csv --levels binary --length 2")]
pub struct Args {
    /// The prior, as SIF
    #[serde(skip)]
    prior: PathBuf,
    /// The measurements; each file, or each cell line of a file, is a cohort
    #[arg(required = true)]
    #[serde(skip)]
    data: Vec<PathBuf>,
    /// A table `cohort,group`, to test the groups against each other too
    #[arg(long, value_name = "CSV")]
    #[serde(skip)]
    groups: Option<PathBuf>,
    /// The time point, in every file [default: all, or with binary levels the only one after 0]
    #[arg(long, value_name = "TIME")]
    time: Option<f64>,
    /// Seed of the ensembles and of the permutations
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    #[serde(skip)]
    shard: ShardArgs,
    #[command(flatten)]
    #[serde(flatten)]
    levels: LevelsArgs,
    #[command(flatten)]
    #[serde(flatten)]
    contrasts: ContrastArgs,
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

/// Where to look for differences between families. `merge` reads these back from the shards' options.
#[derive(clap::Args, Serialize, Deserialize)]
struct ContrastArgs {
    /// The most stimuli in a perturbation under which the families are compared [default: 3]
    #[arg(long, value_name = "S", help_heading = FAMILIES)]
    stimuli: Option<usize>,
    /// The most inhibitors in one [default: 2]
    #[arg(long, value_name = "I", help_heading = FAMILIES)]
    inhibitors: Option<usize>,
    /// How many of those perturbations to list [default: 20]
    #[arg(long, value_name = "N", value_parser = positive, help_heading = FAMILIES)]
    top: Option<usize>,
}

/// What a shard, or the whole command, has found.
#[derive(Serialize, Deserialize)]
enum Piece {
    Fitted(Comparison),
    Binary(Vec<String>, Cohorts),
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let (shard, ContrastArgs { stimuli, inhibitors, top }) = (args.shard.resolve()?, &args.contrasts);
    let is_exact = args.tolerance.given().is_some() || stimuli.or(*inhibitors).or(*top).is_some();
    let is_fitted = args.levels.or(if is_exact { Levels::Binary } else { Levels::Fitted })? == Levels::Fitted;
    ensure!(
        !(is_fitted && is_exact),
        "--fit, --size, --stimuli, --inhibitors and --top are for `--levels binary`"
    );
    ensure!(is_fitted || args.groups.is_none(), "--groups needs fitted levels");

    let (paths, mut cohorts) = (args.data.iter().map(PathBuf::as_path).collect_vec(), Vec::new());
    let prior = args.reading.prior.read(session, &args.prior)?;
    let inputs =
        args.reading.arranged(session, prior, &paths, &args.problem.always_on, |files, options| {
            let tables;
            (cohorts, tables) = cohorts::split(files, options.cell_line.as_deref())?;
            Ok(tables)
        })?;
    let share = shard.map_or(Share::ALL, Shard::share);
    let piece = if is_fitted { fit } else { learn }(args, session, &inputs, &cohorts, share)?;
    let is_complete = match &piece {
        Piece::Fitted(comparison) => comparison.complete,
        Piece::Binary(_, families) => families.is_complete(),
    };
    match shard {
        Some(shard) => shard.save(session, "cohorts", args, &piece, Status::done_if(is_complete)),
        None => save(&piece, &serde_json::to_value(args)?, session),
    }
}

fn fit(args: &Args, session: &mut Session, inputs: &Inputs, cohorts: &[Name], share: Share) -> Result<Piece> {
    let names = cohorts::names(cohorts, true);
    let groups = args
        .groups
        .as_deref()
        .map(|path| session.read(path, |bytes| groups::read(bytes, cohorts, &names)))
        .transpose()?;
    let options = args.levels.options(session, &args.reading.prior, args.problem.options()?.clauses)?;
    let options = EnsembleOptions { time: args.time, seed: args.seed, ..options };
    let measured = itertools::izip!(names, &inputs.files, inputs.each_measured())
        .map(|(name, (_, file), measurements)| Measured {
            name,
            cell_line: file.cell_line.clone(),
            measurements,
        })
        .collect_vec();
    let comparison = Comparison::new(&inputs.prior, &measured, groups, &options, share, &session.context);
    comparison
        .map(Piece::Fitted)
        .or_else(|failure| Err(failure.cause).in_file(culprit(args, inputs, failure.index)))
}

fn learn(
    args: &Args,
    session: &mut Session,
    inputs: &Inputs,
    cohorts: &[Name],
    share: Share,
) -> Result<Piece> {
    let points = inputs.each_at(args.time)?;
    points.iter().flat_map(|point| &point.warnings).for_each(|warning| session.warn(warning));
    let datasets = points.into_iter().map(|point| point.dataset).collect_vec();
    let (options, tolerance) = (args.problem.options()?, args.tolerance.given().unwrap_or_default());
    let families =
        Cohorts::learn(&inputs.prior, &inputs.setup, &datasets, &options, tolerance, share, &session.context)
            .or_else(|failure| Err(failure.cause).in_file(culprit(args, inputs, failure.index)))?;
    Ok(Piece::Binary(cohorts::names(cohorts, false), families))
}

/// The table of the cohort at `index`, or else the prior.
fn culprit<'a>(args: &'a Args, inputs: &'a Inputs, index: Option<usize>) -> &'a Path {
    index.map_or(&args.prior, |index| Path::new(&inputs.files[index].0))
}

/// Joins the shards of a comparison.
pub fn merge(shards: &Shards, session: &mut Session) -> Result<Status> {
    let joined = shards.pieces().process_results(|pieces| {
        pieces.reduce(|all, piece| match (all, piece) {
            (Piece::Fitted(all), Piece::Fitted(more)) => Piece::Fitted(all.merge(more)),
            (Piece::Binary(names, all), Piece::Binary(_, more)) => Piece::Binary(names, all.merge(more)),
            _ => unreachable!("shards have the same options"),
        })
    })?;
    save(&joined.context("there is no shard")?, shards.options(), session)
}

fn save(piece: &Piece, options: &Value, session: &mut Session) -> Result<Status> {
    let ContrastArgs { stimuli, inhibitors, top } = ContrastArgs::deserialize(options)?;
    let limits = CueLimits { stimuli: stimuli.unwrap_or(3), inhibitors: inhibitors.unwrap_or(2) };
    session.conclude(|folder| match piece {
        Piece::Fitted(comparison) => folder.save_comparison(comparison, options),
        Piece::Binary(names, families) => {
            folder.save_cohorts(families, names, limits, top.unwrap_or(20), options)
        }
    })
}
