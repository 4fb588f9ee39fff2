//! `score`: how well networks fit data.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use boolsieve::ensemble::Ensemble;
use boolsieve::formats::midas::Against;
use boolsieve::learn::edges;
use boolsieve::model::{Dataset, Family, Setup};
use boolsieve::results::Model;
use boolsieve::score::Assessment;

use super::feedback::{self, DynamicsArgs, Source};
use super::learn::ProblemArgs;
use crate::inputs::{StudyArgs, check_always_on, read_measurements, read_networks};
use crate::session::{InFile, Session, Status};
use crate::values::{non_negative, positive};

/// Score networks on data, and show where they and the prior fail
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Example:\n  boolsieve score out/networks.csv data.csv 30 --prior prior.sif")]
#[command(mut_args(|flag| match flag.get_id().as_str() {
    "length" | "require" | "forbid" | "max_path" => flag.requires("prior"),
    _ => flag,
}))]
pub struct Args {
    /// A results folder of `run`, or networks or behaviours; with --dynamics async, a model
    networks: PathBuf,
    /// The measurements (MIDAS); with --dynamics async, also a table of conditions
    data: PathBuf,
    /// The time point to score [default: the only one after 0]
    #[arg(value_parser = non_negative)]
    time: Option<f64>,
    /// Also list the measurements that no network of this prior can explain
    #[arg(long, value_name = "SIF")]
    prior: Option<PathBuf>,
    /// With --dynamics async, the row to score, from 1, of a table of several models
    #[arg(long, value_name = "N", value_parser = positive)]
    row: Option<usize>,
    /// With --dynamics attractors, boolmore's configuration, for the defaults of the inputs
    #[arg(long, value_name = "JSON")]
    config: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: StudyArgs,
    #[command(flatten)]
    #[serde(flatten)]
    dynamics: DynamicsArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    ensure!(args.config.is_none() || args.dynamics.by_attractors(), "--config is for --dynamics attractors");
    if args.dynamics.has_feedback() {
        ensure!(
            args.prior.is_none() && args.problem.always_on.is_empty(),
            "--prior and --always-on are for acyclic networks; leave them out with --dynamics async or attractors"
        );
        let StudyArgs { data, setup, .. } = &args.reading;
        let source = Source { path: &args.data, time: args.time, data, setup };
        let model = feedback::read_model(session, &args.networks, args.row)?;
        return feedback::score(session, &model, &source, args.config.as_deref(), &args.dynamics, args);
    }
    ensure!(args.row.is_none(), "--row is for --dynamics async; without that, every row is scored");
    let (family, setup) =
        match args.networks.is_dir().then(|| session.open_model(&args.networks)).transpose()? {
            Some(Model::Fitted(ensemble)) => return score_ensemble(args, session, &ensemble),
            Some(Model::Binary(family, setup)) => (*family, Some(setup)),
            None => (read_networks(session, &args.networks)?, None),
        };
    let (dataset, problem) = match &args.prior {
        Some(prior) => {
            let round = args.problem.round(session, &args.reading, prior, &[&args.data], args.time)?;
            round.warnings.iter().for_each(|warning| session.warn(warning));
            (round.problem.dataset().clone(), Some(round.problem))
        }
        None => (read_data(args, session, &family, setup)?, None),
    };
    let outcome = Assessment::new(&family, &dataset, args.problem.discretization(), &session.context)
        .in_file(&args.networks)?;
    let unexplained = problem.map(|problem| edges::unexplained(&problem, &session.context)).transpose()?;
    session.conclude(|folder| folder.save_scores(&family, &dataset, &outcome, unexplained.as_ref(), args))
}

fn score_ensemble(args: &Args, session: &mut Session, ensemble: &Ensemble) -> Result<Status> {
    ensure!(
        args.prior.is_none() && args.problem.always_on.is_empty(),
        "this folder's model has its own prior; leave out --prior and --always-on, and see missing-edges.csv"
    );
    let options = args.reading.data.options(session, None)?.knowing(ensemble.setup(), ensemble.labels());
    let reading = read_measurements(session, &args.data, &options, Against::Prior(&ensemble.prior()))?;
    let mut measurements = reading.measurements().clone();
    measurements.samples.retain(|sample| args.time.is_none_or(|time| sample.time == time));
    session.conclude(|folder| folder.save_ensemble_scores(ensemble, &measurements, args))
}

/// Reads the data in the words of the networks, whose folder may have a `setup`.
fn read_data(args: &Args, session: &mut Session, family: &Family, setup: Option<Setup>) -> Result<Dataset> {
    check_always_on(&args.problem.always_on, family.catalog.names(), &args.networks)?;
    let setup = args.reading.setup.read(session)?.or(setup);
    let dataset =
        args.reading.data.read_for(session, &args.data, args.time, &family.catalog, setup.as_ref())?;
    Ok(dataset.project(&dataset.setup().clone().with_always_on(args.problem.always_on.clone())))
}
