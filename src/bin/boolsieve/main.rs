//! The command line: each command parses its arguments, calls the library, and writes files.

mod commands;
mod inputs;
mod session;
mod shard;
mod signals;
mod terminal;
mod values;

use std::process::ExitCode;

use boolsieve::Stopped;
use clap::{CommandFactory, FromArgMatches, Parser};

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
    let matches = Cli::command().get_matches();
    let Cli { global, command } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let name = matches.subcommand_name().unwrap_or_default();
    let out = global.out.clone();
    let result = Session::start(global).and_then(|mut session| command.run(&mut session));
    match result {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Partial) => ExitCode::from(3),
        Err(error) => {
            // Those results may have taken hours, so they stay; but nobody should take them for new.
            let earlier = out.join(format!("{name}.json")).exists();
            let note =
                format!(". The results of `{name}` in {} are still those of an earlier run", out.display());
            // Errors wrap `Stopped` transparently, which hides it from all but their text.
            let stopped = error.chain().any(|cause| cause.to_string().contains(&Stopped.to_string()));
            let loss = if stopped { ", so nothing was written" } else { "" };
            let hint = error.chain().find_map(|cause| session::FLAGS.remedy(cause));
            let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
            let flags = error.downcast_ref().and_then(inputs::flags);
            let flags = flags.map(|flags| format!(" ({flags})")).unwrap_or_default();
            terminal::error(format_args!("{error:#}{flags}{hint}{loss}{}", if earlier { &note } else { "" }));
            ExitCode::from(if stopped { 3 } else { 1 })
        }
    }
}
