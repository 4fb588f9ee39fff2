//! `completions`: a script for the shell.

use std::io::{self, Write};

use anyhow::Result;
use clap_complete::Shell;

use crate::session::{Session, Status};

/// Print a script that makes a shell complete commands and flags
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(boolsieve completions bash)\n  \
                        boolsieve completions fish > ~/.config/fish/completions/boolsieve.fish")]
pub struct Args {
    /// The shell that is to read the script
    shell: Shell,
}

pub fn run(args: &Args, _: &mut Session) -> Result<Status> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::invocation::parser(), "boolsieve", &mut script);
    match io::stdout().write_all(&script) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(Status::Done),
    }
}
