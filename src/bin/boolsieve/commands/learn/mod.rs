//! `learn`: the family of networks within a tolerance of the best fit.

mod flags;
mod levels;
mod resampling;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context as _, Result, ensure};
use boolsieve::formats::results::FileRecord;
use boolsieve::learn::{Learned, Problem, Search};
use boolsieve::results::{Listing, Output};
use boolsieve::study::{Findings, Fitted};
use boolsieve::validation::Trials;

pub use flags::{HEADING, LearnArgs, ProblemArgs, ToleranceArgs};
pub use levels::{Levels, LevelsArgs, SCALES};
use resampling::ResamplingArgs;

use crate::inputs::StudyArgs;
use crate::kept::Found;
use crate::session::{InFile, Session, Status};
use crate::values::non_negative;

/// Learn every network of a prior that fits the data about as well as the best
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Example:\n  boolsieve learn prior.sif data.csv 30 --fit 0.04 --length 2")]
pub struct Args {
    /// The prior: SIF, a table of edges, or a model whose regulations are taken
    prior: PathBuf,
    /// The measurements: MIDAS or a long table, as text or .xlsx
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

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let learning = &args.learning;
    let round = if learning.levels.or(Levels::Binary)? == Levels::Fitted {
        ensure!(
            !args.resampling.is_asked(),
            "resampling is for binary levels; fitted ones are cross-validated anyway"
        );
        let options = learning.ensemble(session, &args.reading, args.time, args.resampling.seed)?;
        learning.problem.fitted_round(session, &args.reading, &args.prior, &[&args.data], &options)?
    } else {
        learning.problem.round(session, &args.reading, &args.prior, &[&args.data], args.time)?
    };
    args.resampling.check(round.problem.dataset()).in_file(&args.data)?;
    session.warn_about(&round, learning.tolerance());
    let mut search = learning
        .anchor(session, &round.problem)?
        .into_iter()
        .fold(Search::new(&round.problem), Search::around);
    if let Some(path) = &args.write_wcnf {
        export(session, &round.problem, path).with_context(|| format!("--write-wcnf {}", path.display()))?;
    }
    let context = round.problem.limit(&session.context);
    let findings = Findings::new(
        search.learn(learning.tolerance().unwrap_or_default(), &context)?,
        learning.edges(),
        &context,
    );
    session.conclude_and_keep(Family { args, findings, fitted: round.fitted, trials: OnceLock::new() })
}

struct Family {
    args: Args,
    findings: Findings,
    fitted: Option<Fitted>,
    /// They are run when the family is first saved.
    trials: OnceLock<Trials>,
}

impl Found for Family {
    fn learned(&self) -> &Learned {
        &self.findings.learned
    }

    fn conclude(&self, session: &mut Session) -> Result<Status> {
        let (Self { args, findings, fitted, .. }, context) = (self, session.context.clone());
        let listing = session.listing.unwrap_or(if args.count { Listing::Nothing } else { Listing::All });
        let trials = || {
            let run = || args.resampling.run(&findings.learned, &args.learning.problem.options()?, &context);
            let trials = self.trials.get().cloned().map_or_else(run, Ok)?;
            anyhow::Ok(self.trials.get_or_init(|| trials).clone())
        };
        session.conclude(|folder| folder.save_family(findings, fitted.as_ref(), listing, trials, args))
    }
}

/// Writes the WCNF file, whole or not at all, and never over an input.
fn export(session: &Session, problem: &Problem, path: &Path) -> Result<()> {
    if let Ok(target) = path.canonicalize() {
        let is_input =
            |input: &FileRecord| Path::new(&input.path).canonicalize().is_ok_and(|own| own == target);
        ensure!(!session.inputs.iter().any(is_input), "it is an input; choose another name");
        ensure!(target.is_file(), "it is no regular file; choose another name");
    }
    Ok(Output::write_alone(path, |out| problem.write_wcnf(out))?)
}
