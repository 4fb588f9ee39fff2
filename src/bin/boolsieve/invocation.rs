//! A whole command line, parsed.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;
use crate::session::GlobalArgs;

/// Fit Boolean networks to perturbation data, test them, and find the experiments to do next.
#[derive(Parser)]
#[command(
    name = "boolsieve",
    version,
    max_term_width = 100,
    after_help = "Example:\n  boolsieve example\n  boolsieve run out/signalling/prior.sif out/signalling/plate.csv"
)]
pub struct Invocation {
    #[command(flatten)]
    pub global: GlobalArgs,
    #[command(subcommand)]
    pub command: Command,
    /// That of the command.
    #[arg(skip)]
    pub name: String,
}

/// Every command and flag.
pub fn parser() -> clap::Command {
    crate::help::arrange(Invocation::command())
}

impl Invocation {
    pub fn parse(parser: clap::Command, words: &[OsString]) -> clap::error::Result<Self> {
        let matches = parser.try_get_matches_from(words)?;
        let name = matches.subcommand_name().unwrap_or_default().to_owned();
        Ok(Self { name, ..Self::from_arg_matches(&matches)? })
    }
}
