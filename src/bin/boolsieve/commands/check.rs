//! `check`: show how the files are understood.

use std::path::PathBuf;

use anyhow::Result;
use boolsieve::formats::Setting;
use boolsieve::learn::Problem;
use serde::Serialize;

use super::learn::ProblemArgs;
use crate::inputs::{StudyArgs, flags, warn_in};
use crate::session::{InFile, Session, Status};

/// Show how a prior and data are understood, and how large the search would be
///
/// Nothing is learned. Writes check.json, which has every list in full.
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  boolsieve check prior.sif data.csv --length 2")]
pub struct Args {
    /// The prior: SIF, or a model whose regulations are taken
    prior: PathBuf,
    /// The measurements: MIDAS or a long table, as text or .xlsx
    data: PathBuf,
    /// The time point whose replicates are compared [default: all after 0]
    time: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    #[serde(flatten)]
    study: StudyArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    session.abandonable(|session| {
        let inputs = args.study.inputs(session, &args.prior, &[&args.data], &args.problem.always_on)?;
        let reading = &inputs.files[0].1;
        let time = reading.time(args.time.or(reading.times().pop())).in_file(&args.data)?;
        let dataset = reading.outline_at(time).project(&inputs.setup);
        match reading.at(Some(time)) {
            Ok(_) => {}
            // Raw values are what `run` expects, so they call for no warning.
            Err(error) if error.settings.contains(&Setting::Clip) => session.say(
                "Some values are outside [0, 1]. `run` fits them as they are; binary levels need `boolsieve normalize` first, or --clip.",
            ),
            Err(error) => session.warn(format_args!(
                "`run` can fit these data, but binary levels would be refused: {error} ({})",
                flags(&error).unwrap_or_default()
            )),
        }
        warn_in(session, &args.data, &reading.left_out_at(time));
        let problem = match Problem::new(&inputs.prior, &dataset, &args.problem.options()?) {
            Err(limit) if limit.is_too_large() => Err(limit),
            problem => Ok(problem.in_file(&args.prior)?),
        };
        session.context.check()?;
        session.conclude(|folder| folder.save_check(&inputs, args.time, &problem, args))
    })
}
