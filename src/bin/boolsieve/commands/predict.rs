//! `predict`: what a family predicts under each perturbation.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use boolsieve::formats::experiments::{list, predictions};
use boolsieve::predict::{every_perturbation, predict};

use crate::inputs::{ColumnArgs, read_with_setup};
use crate::session::{InFile, Session, Status};

/// Predict each readout under each perturbation, from a results folder or a family
#[derive(clap::Args, serde::Serialize)]
#[command(
    after_help = "Examples:\n  boolsieve predict out --list planned.csv\n  boolsieve predict out/behaviors.csv out/setup.json --list out/designs.csv"
)]
pub struct Args {
    /// A results folder of `run`; or behaviours, weighted by their column `networks`, or plain networks
    #[arg(value_name = "DIR|BEHAVIORS")]
    behaviors: PathBuf,
    /// For a file of networks, the stimuli, inhibitors and readouts (setup.json)
    setup: Option<PathBuf>,
    /// Predict the rows of this table of TR: columns [default for a file: every perturbation of the cues in use]
    #[arg(long, value_name = "CSV")]
    list: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    columns: ColumnArgs,
}

/// The results in `predict.json`.
#[derive(serde::Serialize)]
struct Summary {
    networks: String,
    perturbations: usize,
    unanimous: usize,
    complete: bool,
}

fn from_folder(args: &Args, session: &mut Session) -> Result<Status> {
    ensure!(args.setup.is_none(), "a results folder has its own setup; leave SETUP out");
    let path = args.list.as_ref().context("say with --list which experiments to predict")?;
    let (model, reading) = (session.open_model(&args.behaviors)?, args.columns.options(session, None)?);
    let planned =
        session.read(path, |bytes| list::read_planned(bytes, model.setup(), &model.labels(), &reading))?;
    let experiments: Vec<_> = planned.into_iter().map(|row| (row.perturbation, row.time)).collect();
    session.conclude(|folder| folder.save_predictions(&model, &experiments, args))
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    if args.behaviors.is_dir() {
        return from_folder(args, session);
    }
    let setup = args.setup.as_ref().with_context(|| {
        format!("{} is no results folder, so give SETUP after it", args.behaviors.display())
    })?;
    let (family, setup) = read_with_setup(session, [&args.behaviors, setup])?;
    let (cues, perturbations) = match &args.list {
        Some(path) => {
            let reading = args.columns.options(session, Some(&setup))?;
            (
                setup.cues().collect(),
                session.read(path, |bytes| list::read(bytes, &family.catalog, &setup, &reading))?,
            )
        }
        None => every_perturbation(&family, &setup).in_file(&args.behaviors)?,
    };
    let outcome = predict(&family, &setup, &perturbations, &session.context).in_file(&args.behaviors)?;
    let rows = outcome.value();

    let mut output = session.output("predict");
    output.write("predictions.csv", |out| predictions::write(out, &setup, &cues, &perturbations, rows))?;
    let unanimous = rows.iter().filter(|row| row.iter().all(|cell| cell.variance() == 0.0)).count();
    let results = Summary {
        networks: family.networks().to_string(),
        perturbations: rows.len(),
        unanimous,
        complete: family.complete && outcome.is_proved(),
    };
    output.finish(session, args, results)?;
    session.say(format_args!(
        "Perturbations predicted: {} of {}. All networks agree on every readout in {unanimous} of them.",
        rows.len(),
        perturbations.len()
    ));
    Ok(Status::done_if(outcome.is_proved()))
}
