//! `learn`, in parts that `run` shares.
//!
//! [`Findings`] adds a learned family's statistics, writes its files and prints it.

mod findings;
mod flags;
mod resampling;
mod words;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use boolsieve::learn::Problem;

pub use findings::{Findings, Listing};
pub use flags::{HEADING, LearnArgs, ProblemArgs, ToleranceArgs};
pub use words::{as_flags, hint, warn_of_obstacles};

use resampling::ResamplingArgs;

use crate::inputs::{StudyArgs, warn_about};
use crate::output::write_whole;
use crate::record::FileRecord;
use crate::session::{InFile, Session, Status};
use crate::values::non_negative;

/// Learn every network of a prior that fits the data about as well as the best
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Example:\n  boolsieve learn prior.sif data.csv 30 --fit 0.04 --length 2")]
pub struct Args {
    /// The prior network (SIF)
    prior: PathBuf,
    /// The measurements (MIDAS)
    data: PathBuf,
    /// The time point to fit [default: the only one after 0]
    #[arg(value_parser = non_negative)]
    time: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    learning: LearnArgs,
    /// Count the networks and give their frequencies, without listing them
    #[arg(long, help_heading = HEADING)]
    count: bool,
    /// Before searching, export the optimisation problem for MaxSAT solvers
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    write_wcnf: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    resampling: ResamplingArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: StudyArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let (study, problem) =
        args.learning.problem.read(session, &args.reading, [&args.prior, &args.data], &[], args.time)?;
    args.resampling.check(&study.dataset).in_file(&args.data)?;
    warn_about(session, &problem);
    let mut search = args.learning.search(session, &problem)?;
    if let Some(path) = &args.write_wcnf {
        export(session, &problem, path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let learned = search.learn(args.learning.tolerance().unwrap_or_default(), &session.context)?;
    let mut findings = Findings::new(&study.prior, learned, &args.learning, &session.context);

    let mut output = session.output("learn");
    let listing = if args.count { Listing::Nothing } else { Listing::All };
    let mut results = findings.write(session, &mut output, listing)?;
    let trials = args.resampling.run(&findings, &args.learning.problem.options()?, &session.context)?;
    trials.write(&findings, &mut output, &mut results)?;
    output.finish(session, args, results)?;
    findings.print(session);
    trials.print(&findings, session);
    Ok(Status::done_if(findings.is_finished() && trials.is_finished()))
}

/// Writes the WCNF file, whole or not at all, and never over an input.
fn export(session: &Session, problem: &Problem, path: &Path) -> Result<()> {
    if let Ok(target) = path.canonicalize() {
        let is_input =
            |input: &FileRecord| Path::new(&input.path).canonicalize().is_ok_and(|own| own == target);
        ensure!(!session.inputs.iter().any(is_input), "it is an input; give --write-wcnf another name");
        ensure!(target.is_file(), "it is no regular file; give --write-wcnf another name");
    }
    write_whole(path, |out| problem.write_wcnf(out))
}
