//! The command line: each command parses its arguments, calls the library, and writes files.

mod commands;
mod inputs;
mod output;
mod session;
mod shard;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use session::{GlobalArgs, Session, Status};

/// Learn every Boolean network that fits your perturbation data, and find the experiments that
/// tell them apart.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Example:\n  boolsieve example\n  boolsieve run out/signalling/prior.sif out/signalling/data.csv"
)]
struct Cli {
    #[command(flatten)]
    global: GlobalArgs,
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse();
    let result = Session::start(global).and_then(|mut session| command.run(&mut session));
    match result {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Partial) => ExitCode::from(3),
        Err(error) => {
            terminal::error(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}
