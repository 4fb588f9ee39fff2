//! What all commands share: the global options, the files read, and the means to stop.

use std::io::BufRead;
use std::num::NonZeroUsize;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use boolsieve::results::{Block, Folder, Spelling, Written};
use boolsieve::{Context, Stopped};
use itertools::Itertools;

use crate::terminal::Terminal;

/// How the library's sentences name a setting here.
pub const FLAGS: Spelling = Spelling { prefix: "--", joint: "-", equals: " " };
/// How long after a stop the program waits for work that has nothing to write.
const PATIENCE: Duration = Duration::from_millis(500);

/// Options of every command. They may stand before or after its name.
#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct GlobalArgs {
    /// Folder for the results
    #[arg(long, global = true, default_value = "out", value_name = "DIR", display_order = 900)]
    pub out: PathBuf,
    /// Print only warnings and errors
    #[arg(long, global = true, display_order = 901)]
    quiet: bool,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "T", display_order = 902)]
    threads: Option<NonZeroUsize>,
    /// Stop after this long, write the best found so far, and exit with status 3
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds, display_order = 903)]
    time_limit: Option<Duration>,
    /// Check the solver's proofs, and each learned network by simulation
    #[arg(long, global = true, display_order = 904)]
    verify: bool,
    /// caspo's clingo preset, which has no effect here
    #[arg(long, global = true, hide = true)]
    conf: Option<String>,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

/// How a command that did not fail ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done,
    /// It stopped at a limit, and wrote what it had.
    Partial,
}

impl Status {
    pub fn done_if(finished: bool) -> Self {
        if finished { Self::Done } else { Self::Partial }
    }
}

/// Puts the name of a file before an error.
pub trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<anyhow::Error>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().context(path.display().to_string()))
    }
}

/// One invocation of the program: its results folder, with a terminal and the means to stop.
pub struct Session {
    pub context: Context,
    pub terminal: Terminal,
    folder: Folder,
}

impl Deref for Session {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}

impl DerefMut for Session {
    fn deref_mut(&mut self) -> &mut Folder {
        &mut self.folder
    }
}

impl Session {
    pub fn start(args: GlobalArgs) -> Result<Self> {
        let terminal = Terminal::new(args.quiet);
        let mut context = Context::default().with_progress(terminal.listener());
        crate::signals::listen(context.clone())?;
        if let Some(limit) = args.time_limit {
            context = context.with_time_limit(limit);
        }
        if args.verify {
            context = context.verifying();
        }
        match args.threads.map(NonZeroUsize::get) {
            Some(1) => context = context.single_threaded(),
            Some(threads) => rayon::ThreadPoolBuilder::new().num_threads(threads.min(1024)).build_global()?,
            None => {}
        }
        let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect_vec();
        let mut folder = Folder::new(args.out, &context);
        folder.command_line =
            Some(format!("boolsieve {}", shlex::try_join(words.iter().map(String::as_str))?));
        (folder.spelling, folder.on_warning) = (FLAGS, Box::new(terminal.warning_listener()));
        Ok(Self { context, terminal, folder })
    }

    /// Reads a file with `parse`, records it as an input, and puts its name on any error.
    pub fn read<T, E: Into<anyhow::Error>>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<T> {
        self.abandonable(|session| parse(&session.read_bytes(path).in_file(path)?).in_file(path))
    }

    /// Does `work` that has no partial result, and ends the program if a stop finds it busy for long.
    pub fn abandonable<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (context, (_working, done)) = (self.context.clone(), mpsc::channel::<()>());
        std::thread::spawn(move || {
            let is_busy_after = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            while is_busy_after(PATIENCE / 10) {
                if context.check().is_err() && is_busy_after(PATIENCE) {
                    crate::terminal::error(format_args!("{Stopped}, so nothing was written"));
                    std::process::exit(3);
                }
            }
        });
        work(self)
    }

    /// Reads a file that may be far larger than the memory, as [`Folder::read_stream`] does.
    pub fn stream<T>(&mut self, path: &Path, parse: impl FnOnce(&mut dyn BufRead) -> Option<T>) -> Option<T> {
        self.abandonable(|session| session.read_stream(path, parse))
    }

    /// Prints a line of the result.
    pub fn say(&self, text: impl std::fmt::Display) {
        self.terminal.say(text);
    }

    /// Ends a command: saves its result with `save`, and prints it.
    pub fn conclude<E: Into<anyhow::Error>>(
        &mut self,
        save: impl FnOnce(&mut Folder) -> Result<Written, E>,
    ) -> Result<Status> {
        let Written { blocks, finished } = save(&mut self.folder).map_err(E::into)?;
        for block in blocks {
            match block {
                Block::Text(text) => self.say(text),
                Block::Table(header, rows) => self.terminal.table(header, rows),
            }
        }
        Ok(Status::done_if(finished))
    }
}
