//! `classify`: group networks by what they predict.

use std::path::PathBuf;

use anyhow::Result;
use boolsieve::classify::classify;

use super::feedback::{self, DynamicsArgs, HoldArgs};
use crate::inputs::{DataArgs, read_with_setup};
use crate::session::{InFile, Session, Status};

/// Group networks by behaviour: what they predict for every possible perturbation
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Example:\n  boolsieve classify out/networks.csv out/setup.json --midas data.csv 30")]
pub struct Args {
    /// Networks, as `learn` writes them; with --dynamics async, models
    networks: PathBuf,
    /// The stimuli, inhibitors and readouts (setup.json); with --dynamics async, a table of conditions
    setup: PathBuf,
    /// Also give each behaviour its MSE on these measurements
    #[arg(long, num_args = 2, value_names = ["DATA", "TIME"], action = clap::ArgAction::Set)]
    midas: Option<Vec<String>>,
    #[command(flatten)]
    #[serde(flatten)]
    data: DataArgs,
    #[command(flatten)]
    #[serde(flatten)]
    dynamics: DynamicsArgs,
    #[command(flatten)]
    #[serde(flatten)]
    hold: HoldArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    if args.dynamics.has_feedback() {
        anyhow::ensure!(
            args.midas.is_none(),
            "--midas is for acyclic networks; use `score --dynamics async`"
        );
        let behaviors = feedback::group(session, [&args.networks, &args.setup], &args.dynamics, &args.hold)?;
        return session.conclude(|folder| folder.save_model_behaviors(&behaviors, args));
    }
    let (networks, setup) = read_with_setup(session, [&args.networks, &args.setup])?;
    let dataset = args.data.read_pair(session, args.midas.as_deref(), &networks.catalog, Some(&setup))?;
    let outcome = classify(&networks, &setup, &session.context).in_file(&args.networks)?;
    session.conclude(|folder| folder.save_behaviors(&outcome, &networks, dataset.as_ref(), args))
}
