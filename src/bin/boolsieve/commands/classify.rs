//! `classify`, whose files `run` writes too.

use std::path::PathBuf;

use anyhow::Result;
use boolsieve::Context;
use boolsieve::classify::classify;
use boolsieve::formats::results::families;
use boolsieve::model::{Dataset, Family};
use boolsieve::score::{Assessment, Discretization};
use boolsieve::words::counted;
use serde_json::Value;

use super::feedback::{self, DynamicsArgs, HoldArgs};
use crate::inputs::{DataArgs, read_with_setup};
use crate::output::Output;
use crate::session::{InFile, Session, Status};
use crate::summary::object;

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
    if args.dynamics.is_async() {
        anyhow::ensure!(
            args.midas.is_none(),
            "--midas is for acyclic networks; use `score --dynamics async`"
        );
        return feedback::classify(session, [&args.networks, &args.setup], &args.dynamics, &args.hold, args);
    }
    let (networks, setup) = read_with_setup(session, [&args.networks, &args.setup])?;
    let dataset = args.data.read_pair(session, args.midas.as_deref(), &networks.catalog, Some(&setup))?;
    let outcome = classify(&networks, &setup, &session.context).in_file(&args.networks)?;
    let behaviors = outcome.value();

    let mut output = session.output("classify");
    let results = write(&mut output, behaviors, dataset.as_ref())?;
    let weighted_mse = results["weighted_mse"].as_f64();
    output.finish(session, args, results)?;
    session.say(describe(behaviors));
    if let Some(mse) = weighted_mse {
        session.say(format_args!("Their mean prediction has MSE {mse:.6}."));
    }
    if !outcome.is_proved() {
        session.say(format_args!("Stopped early: the file has {}.", counted(networks.networks(), "network")));
    }
    Ok(Status::done_if(outcome.is_proved()))
}

/// Writes `behaviors.csv`, and gives the results for `classify.json`.
pub fn write(output: &mut Output, behaviors: &Family, dataset: Option<&Dataset>) -> Result<Value> {
    // Every row needs its MSE, even after a stop, and scoring costs less than classifying did.
    let assess = |dataset| {
        Assessment::new(behaviors, dataset, Discretization::default(), &Context::default().single_threaded())
    };
    let assessment = dataset.map(assess).transpose()?.map(|outcome| outcome.into_value());
    let scores = assessment.as_ref().map(|assessment| &assessment.scores[..]);
    output.write("behaviors.csv", |out| families::write_behaviors(out, behaviors, scores))?;
    Ok(object!({
        "networks": behaviors.networks().to_string(),
        "behaviors": behaviors.members.len(),
        "weighted_mse": assessment.and_then(|assessment| assessment.weighted_mse),
        "complete": behaviors.complete,
    }))
}

pub fn describe(behaviors: &Family) -> String {
    let counts = shown_by(behaviors.networks(), behaviors.members.len());
    format!("{counts}: distinct ways of responding to the experiments that the setup allows.")
}

pub fn shown_by(networks: u128, behaviors: usize) -> String {
    let verb = if networks == 1 { "shows" } else { "show" };
    format!("{} {verb} {}", counted(networks, "network"), counted(behaviors, "behaviour"))
}
