//! The command line: each command parses its arguments, calls the library, and writes files.
//!
//! The Python module is built from these same files, with another [`session::Frontend`].

pub(crate) mod commands;
pub(crate) mod failure;
pub(crate) mod help;
pub(crate) mod inputs;
pub(crate) mod invocation;
pub(crate) mod kept;
pub(crate) mod session;
pub(crate) mod shard;
pub(crate) mod signals;
pub(crate) mod terminal;
pub(crate) mod values;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use failure::Failure;
use invocation::Invocation;
use session::{Session, Status};
use terminal::Terminal;

fn main() -> ExitCode {
    execute(&std::env::args_os().collect::<Vec<_>>()).into()
}

/// Runs the command line `words` on the terminal, and gives its exit status.
pub(crate) fn execute(words: &[OsString]) -> u8 {
    let Invocation { global, command, name } =
        Invocation::parse(invocation::parser(), words).unwrap_or_else(|error| error.exit());
    let terminal = Arc::new(Terminal::new(global.quiet));
    let mut session = Session::new(&global, words, terminal.clone());
    let result = take_over_process(&session, global.threads()).and_then(|()| command.run(&mut session));
    terminal.clear();
    match result {
        Ok(Status::Done) => 0,
        Ok(Status::Partial) => 3,
        Err(error) => terminal.fail(&Failure::new(&error, &name, &global.out)),
    }
}

/// Sets what a process has only one of: its signal handlers and its thread pool.
fn take_over_process(session: &Session, threads: Option<usize>) -> Result<()> {
    signals::listen(session.context.clone())?;
    if let Some(threads @ 2..) = threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    }
    Ok(())
}
