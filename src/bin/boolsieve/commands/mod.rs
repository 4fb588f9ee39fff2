//! A file for each command.

mod campaign;
mod check;
mod classify;
mod cohorts;
mod completions;
mod control;
mod convert;
mod design;
mod example;
mod feedback;
mod infer;
pub mod learn;
mod merge;
mod normalize;
mod predict;
mod refine;
mod run;
mod score;
mod sensitivity;
mod simulate;
mod visualize;

use anyhow::{Context as _, Result};

use crate::session::{Session, Status};

/// The help of each command is the comment on its arguments.
#[derive(clap::Subcommand)]
pub enum Command {
    Run(Box<run::Args>),
    Learn(Box<learn::Args>),
    Classify(Box<classify::Args>),
    Design(Box<design::Args>),
    Predict(Box<predict::Args>),
    Control(Box<control::Args>),
    Score(Box<score::Args>),
    Visualize(Box<visualize::Args>),
    Campaign(Box<campaign::Args>),
    Cohorts(Box<cohorts::Args>),
    Simulate(Box<simulate::Args>),
    Infer(Box<infer::Args>),
    Refine(Box<refine::Args>),
    Sensitivity(Box<sensitivity::Args>),
    Check(Box<check::Args>),
    Normalize(Box<normalize::Args>),
    Convert(Box<convert::Args>),
    Merge(Box<merge::Args>),
    Example(Box<example::Args>),
    Completions(Box<completions::Args>),
}

impl Command {
    pub fn run(self, session: &mut Session) -> Result<Status> {
        if !matches!(self, Self::Completions(_)) {
            session.check_writable().context("--out")?;
        }
        match self {
            Self::Run(args) => run::run(*args, session),
            Self::Learn(args) => learn::run(*args, session),
            Self::Classify(args) => classify::run(&args, session),
            Self::Design(args) => design::run(&args, session),
            Self::Predict(args) => predict::run(&args, session),
            Self::Control(args) => control::run(&args, session),
            Self::Score(args) => score::run(&args, session),
            Self::Visualize(args) => visualize::run(&args, session),
            Self::Campaign(args) => campaign::run(&args, session),
            Self::Cohorts(args) => cohorts::run(&args, session),
            Self::Simulate(args) => simulate::run(&args, session),
            Self::Infer(args) => infer::run(&args, session),
            Self::Refine(args) => refine::run(&args, session),
            Self::Sensitivity(args) => sensitivity::run(&args, session),
            Self::Check(args) => check::run(&args, session),
            Self::Normalize(args) => normalize::run(&args, session),
            Self::Convert(args) => convert::run(&args, session),
            Self::Merge(args) => merge::run(&args, session),
            Self::Example(args) => example::run(&args, session),
            Self::Completions(args) => completions::run(&args, session),
        }
    }
}
