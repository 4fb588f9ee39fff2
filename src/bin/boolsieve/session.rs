//! What all commands share: the global options, the files read, and the means to stop.

use std::ffi::OsString;
use std::io::BufRead;
use std::num::NonZeroUsize;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use boolsieve::results::{Block, Folder, Listing, Spelling, Written};
use boolsieve::{Context, Progress};

use crate::kept::{Found, Kept};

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
    pub quiet: bool,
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

impl GlobalArgs {
    /// The size of the thread pool, if it is not the default.
    pub fn threads(&self) -> Option<usize> {
        self.threads.map(|threads| threads.get().min(1024))
    }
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

/// Whoever waits for a command: a terminal, or a call from Python.
pub trait Frontend: Send + Sync {
    /// Takes a paragraph of the result.
    fn say(&self, text: &str);
    fn warn(&self, text: &str);
    fn progress(&self, progress: Progress<'_>);
    /// Gives up waiting for work that was stopped, and has nothing to write.
    fn abandon(&self);
}

/// One invocation of a command: its results folder, with a frontend and the means to stop.
pub struct Session {
    pub context: Context,
    /// How much of a family `learn` lists, whatever its flags say.
    pub listing: Option<Listing>,
    /// What `run` or `learn` has found.
    pub kept: Option<Kept>,
    frontend: Arc<dyn Frontend>,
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
    /// `words` are the whole command line, for the report.
    pub fn new(args: &GlobalArgs, words: &[OsString], frontend: Arc<dyn Frontend>) -> Self {
        let [listener, warner] = [frontend.clone(), frontend.clone()];
        let mut context = Context::default().with_progress(move |progress| listener.progress(progress));
        if let Some(limit) = args.time_limit {
            context = context.with_time_limit(limit);
        }
        if args.verify {
            context = context.verifying();
        }
        if args.threads() == Some(1) {
            context = context.single_threaded();
        }
        let words: Vec<_> = words.iter().skip(1).map(|word| word.to_string_lossy()).collect();
        let mut folder = Folder::new(&args.out, &context);
        folder.command_line =
            shlex::try_join(words.iter().map(AsRef::as_ref)).ok().map(|words| format!("boolsieve {words}"));
        (folder.spelling, folder.on_warning) = (FLAGS, Box::new(move |text: &str| warner.warn(text)));
        Self { context, listing: None, kept: None, frontend, folder }
    }

    /// Reads a file with `parse`, records it as an input, and puts its name on any error.
    pub fn read<T, E: Into<anyhow::Error>>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<T> {
        self.abandonable(|session| parse(&session.read_bytes(path).in_file(path)?).in_file(path))
    }

    /// Does `work` that has no partial result, and abandons it if a stop finds it busy for long.
    pub fn abandonable<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (context, frontend) = (self.context.clone(), self.frontend.clone());
        let (_working, done) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            let is_busy_after = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            while is_busy_after(PATIENCE / 10) {
                if context.check().is_err() && is_busy_after(PATIENCE) {
                    return frontend.abandon();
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
        self.frontend.say(&text.to_string());
    }

    /// Prints a table of the result.
    pub fn table(&self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        self.say(crate::terminal::table(header, rows));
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
                Block::Table(header, rows) => self.table(header, rows),
            }
        }
        Ok(Status::done_if(finished))
    }

    /// The same for a result that is kept, so that Python can walk its family and save it again.
    pub fn conclude_and_keep(&mut self, found: impl Found + 'static) -> Result<Status> {
        let kept = Kept::new(found, self);
        self.kept.insert(kept).clone().conclude(self)
    }
}
