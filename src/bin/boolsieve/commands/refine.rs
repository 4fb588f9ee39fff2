//! `refine`: change the rules of a model with feedback until its attractors agree with observations.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use boolsieve::Share;
use boolsieve::attractors::Observations;
use boolsieve::ensemble::Scale;
use boolsieve::formats::convert::{self, Content};
use boolsieve::model::feedback::Model;
use boolsieve::refine::{Constraints, Error, Evidence, Findings, RefineOptions, Sample, sample, search};
use boolsieve::words::list;
use serde::{Deserialize, Serialize};

use super::feedback::{Source, pick_model, read_observations};
use super::learn::SCALES;
use crate::inputs::{StudyArgs, parse};
use crate::session::{Session, Status};
use crate::shard::{Shard, ShardArgs, Shards};
use crate::values::{non_negative, one_of, positive};

/// Refine the rules of a model with feedback, so that its attractors agree with observations
///
/// Searches the monotone rules over each species' regulators. Writes refined.bnet, what changed and
/// how sure it is to changes.csv, and equally good models to models.csv. From a prior and measurements,
/// it learns networks that may keep their loops.
#[derive(clap::Args, Serialize)]
#[command(
    after_help = "Example:\n  boolsieve refine fifteen-hypothesis.booleannet five-readouts.csv --prior fifteen-final.booleannet"
)]
pub struct Args {
    /// BooleanNet or BoolNet text, SBML-qual, a models.csv or a file of networks; or a prior (SIF)
    #[serde(skip)]
    model: PathBuf,
    /// boolmore's table of observations or a table of conditions; for a prior, measurements (MIDAS)
    #[serde(skip)]
    observations: PathBuf,
    /// The time point to read, of a MIDAS file [default: all for a prior, or else the only one after 0]
    #[arg(value_parser = non_negative)]
    time: Option<f64>,
    /// For a prior, the scale of the values [default: the one that they seem to be on]
    #[arg(long, value_parser = one_of(SCALES))]
    scale: Option<Scale>,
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
    reading: StudyArgs,
}

/// What a search, or a shard of it, found.
#[derive(Serialize, Deserialize)]
enum Piece {
    Refined(Box<Findings>),
    Learned(Box<Sample>),
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let (shard, relations) = (args.shard.resolve()?, args.reading.prior.options()?);
    let options =
        RefineOptions { runs: args.runs, cross_validate: !args.no_cross_validation, seed: args.seed };
    let share = shard.map_or(Share::ALL, Shard::share);
    let (finished, piece) = match parse(session, &args.model, |bytes, context| {
        convert::read(bytes, &relations, context)
    })? {
        Content::Models(models) => {
            ensure!(
                args.scale.is_none() && args.reading.max_path.is_none(),
                "--scale and --max-path are for a prior and measurements"
            );
            let model = pick_model(&models, &args.model, args.row)?;
            let (observations, constraints) = read_for_model(args, session, &model)?;
            let found = search(&model, &observations, &constraints, &options, share, &session.context)?;
            (found.is_finished(), Piece::Refined(found.into()))
        }
        Content::Prior(prior) => {
            ensure!(
                args.config.is_none() && args.prior.is_none() && args.row.is_none(),
                "--config, --prior and --row are for a model, and MODEL is a prior"
            );
            let inputs =
                args.reading.arranged(session, prior, &[&args.observations], &[], |files, _| Ok(files))?;
            let evidence = Evidence {
                prior: &inputs.prior,
                measurements: &inputs.measurements()?,
                scale: args.scale,
                time: args.time,
            };
            let found = sample(evidence, &options, share, &session.context)?;
            (found.is_finished(), Piece::Learned(found.into()))
        }
    };
    match shard {
        Some(shard) => shard.save(session, "refine", args, &piece, Status::done_if(finished)),
        None => write(&piece, args, session),
    }
}

fn read_for_model(args: &Args, session: &mut Session, model: &Model) -> Result<(Observations, Constraints)> {
    let StudyArgs { data, setup, prior: relations, .. } = &args.reading;
    let source = Source { path: &args.observations, time: args.time, data, setup };
    let (observations, mut constraints) =
        read_observations(session, &source, args.config.as_deref(), model, &Default::default())?;
    if let Some(path) = &args.prior {
        let unknown = list(constraints.add_prior(&relations.read(session, path)?, model.names()));
        if !unknown.is_empty() {
            session.warn(format_args!(
                "{}: species that the model lacks, whose edges are not used: {unknown}",
                path.display()
            ));
        }
    }
    Ok((observations, constraints))
}

/// Joins the shards of a search.
pub fn merge(shards: &Shards, session: &mut Session) -> Result<Status> {
    let mut pieces = shards.pieces::<Piece>();
    let mut whole = pieces.next().context("there is no shard")??;
    for piece in pieces {
        match (&mut whole, piece?) {
            (Piece::Refined(whole), Piece::Refined(piece)) => whole.merge(*piece)?,
            (Piece::Learned(whole), Piece::Learned(piece)) => whole.merge(*piece)?,
            _ => bail!(Error::DifferentSearches),
        }
    }
    write(&whole, shards.options(), session)
}

fn write(piece: &Piece, options: &impl Serialize, session: &mut Session) -> Result<Status> {
    match piece {
        Piece::Refined(findings) => {
            let found = findings.summarize(&session.context)?;
            session.conclude(|folder| folder.save_refinement(found.value(), options))
        }
        Piece::Learned(sample) => {
            let found = sample.summarize()?;
            session.conclude(|folder| folder.save_loops(&found, options))
        }
    }
}
