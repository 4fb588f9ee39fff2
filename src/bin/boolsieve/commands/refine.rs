//! `refine`: change the rules of a model with feedback until its attractors agree with observations.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use boolsieve::Share;
use boolsieve::refine::{Findings, RefineOptions, search};
use boolsieve::words::list;
use serde::Serialize;

use super::feedback::{ConditionArgs, read_model, read_observations};
use crate::inputs::PriorArgs;
use crate::session::{Session, Status};
use crate::shard::{Shard, ShardArgs, Shards};
use crate::values::positive;

/// Refine the rules of a model with feedback, so that its attractors agree with observations
///
/// Searches the monotone rules over each species' regulators. Writes refined.bnet, what changed and
/// how sure it is to changes.csv, and equally good models to models.csv.
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Example:\n  boolsieve refine fifteen-hypothesis.booleannet five-readouts.csv --prior fifteen-final.booleannet"
)]
pub struct Args {
    /// BooleanNet or BoolNet text, SBML-qual, a models.csv, or a file of networks
    #[serde(skip)]
    model: PathBuf,
    /// boolmore's table of observations, or a table of conditions with expected values
    #[serde(skip)]
    observations: PathBuf,
    /// The row to take, from 1, if MODEL is a table of several
    #[arg(long, value_name = "N", value_parser = positive)]
    row: Option<usize>,
    /// boolmore's configuration: constraints, a pool of extra edges, and the defaults of the inputs
    #[arg(long, value_name = "JSON")]
    #[serde(skip)]
    config: Option<PathBuf>,
    /// Known edges that rules may use, besides those of the model
    #[arg(long, value_name = "SIF")]
    #[serde(skip)]
    prior: Option<PathBuf>,
    /// Independent runs, which threads and shards divide; more can find a better model
    #[arg(long, value_name = "N", default_value_t = RefineOptions::default().runs, value_parser = positive)]
    runs: usize,
    /// Leave out the five further runs that predict held-out conditions
    #[arg(long)]
    no_cross_validation: bool,
    /// Seed of the search and of the folds
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    #[serde(skip)]
    shard: ShardArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ConditionArgs,
    #[command(flatten)]
    #[serde(flatten)]
    relations: PriorArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let shard = args.shard.resolve()?;
    let model = read_model(session, &args.model, args.row)?;
    let source = args.reading.source(&args.observations);
    let (observations, mut constraints) =
        read_observations(session, &source, args.config.as_deref(), &model, &Default::default())?;
    if let Some(path) = &args.prior {
        let unknown = constraints.add_prior(&args.relations.read(session, path)?, model.names());
        if !unknown.is_empty() {
            session.warn(format_args!(
                "{}: species that the model lacks, whose edges are not used: {}",
                path.display(),
                list(unknown)
            ));
        }
    }
    let options =
        RefineOptions { runs: args.runs, cross_validate: !args.no_cross_validation, seed: args.seed };
    let share = shard.map_or(Share::ALL, Shard::share);
    let findings = search(&model, &observations, &constraints, &options, share, &session.context)?;
    match shard {
        Some(shard) => {
            shard.save(session, "refine", args, &findings, Status::done_if(findings.is_finished()))
        }
        None => write(&findings, args, session),
    }
}

/// Joins the shards of a search.
pub fn merge(shards: &Shards, session: &mut Session) -> Result<Status> {
    let mut pieces = shards.pieces::<Findings>();
    let mut findings = pieces.next().context("there is no shard")??;
    for piece in pieces {
        findings.merge(piece?)?;
    }
    write(&findings, shards.options(), session)
}

fn write(findings: &Findings, options: &impl Serialize, session: &mut Session) -> Result<Status> {
    let found = findings.summarize(&session.context)?.into_value();
    session.conclude(|folder| folder.save_refinement(&found, options))
}
