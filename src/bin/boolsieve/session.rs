//! What all commands share: the global options, the files read, and the means to stop.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use boolsieve::{Context, Stopped};

use crate::output::Output;
use crate::record::{FileRecord, Hashing};
use crate::terminal::Terminal;

/// No input is read past this size.
const MAX_FILE_BYTES: u64 = 1 << 30;
/// The same for a list of networks as `learn` writes it, which is not held whole.
const MAX_STREAM_BYTES: u64 = 1 << 34;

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

/// One invocation of the program.
pub struct Session {
    pub context: Context,
    pub terminal: Terminal,
    pub out: PathBuf,
    pub started: Instant,
    /// The files read so far.
    pub inputs: Vec<FileRecord>,
    /// The warnings given so far.
    pub warnings: Vec<String>,
    /// The names of the summaries written so far.
    pub summaries: Vec<String>,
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
        Ok(Self {
            context,
            terminal,
            out: args.out,
            started: Instant::now(),
            inputs: Vec::new(),
            warnings: Vec::new(),
            summaries: Vec::new(),
        })
    }

    /// Reads a file with `parse`, records it as an input, and puts its name on any error.
    pub fn read<T, E: Into<anyhow::Error>>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> Result<T> {
        self.abandonable(|session| parse(&session.bytes(path).in_file(path)?).in_file(path))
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

    /// Reads a file that may be far larger than the memory with `parse`, which must reach its end.
    /// If that gives `None`, or the file cannot be read twice, nothing is recorded.
    pub fn stream<T>(&mut self, path: &Path, parse: impl FnOnce(&mut dyn BufRead) -> Option<T>) -> Option<T> {
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_STREAM_BYTES)?;
        let mut input = BufReader::with_capacity(1 << 18, Hashing::new(File::open(path).ok()?));
        let content = self.abandonable(|_| parse(&mut input))?;
        self.inputs.push(input.into_inner().record(path));
        Some(content)
    }

    fn bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        let stated = file.metadata()?.len();
        let small = stated <= MAX_FILE_BYTES
            && file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_FILE_BYTES;
        ensure!(small, "the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        self.inputs.push(FileRecord::of(path, &bytes));
        Ok(bytes)
    }

    /// Prints a line of the result.
    pub fn say(&self, text: impl std::fmt::Display) {
        self.terminal.say(text);
    }

    /// Prints a warning, and keeps it for the command's summary file.
    pub fn warn(&mut self, text: impl std::fmt::Display) {
        self.terminal.warn(&text);
        self.warnings.push(text.to_string());
    }

    /// Starts the set of files that `command` writes.
    pub fn output(&self, command: &'static str) -> Output {
        Output::new(&self.out, command)
    }
}
