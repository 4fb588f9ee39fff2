//! A results folder while one command works on it: what was read, and what the user was warned of.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::record::Hashing;
use super::words::Spelling;
use crate::Context;
use crate::formats::results::FileRecord;

/// No input is read past this size.
const MAX_FILE_BYTES: u64 = 1 << 30;
/// The same for a list of networks as `learn` writes it, which is not held whole.
const MAX_STREAM_BYTES: u64 = 1 << 34;

/// Where results go, and what their summaries record of how they came about.
pub struct Folder {
    /// The folder, which is made when the first file is written.
    pub out: PathBuf,
    /// Inputs that are no files, each under a name that stands for a path.
    pub in_memory: HashMap<PathBuf, Vec<u8>>,
    /// The files read so far.
    pub inputs: Vec<FileRecord>,
    /// The warnings given so far.
    pub warnings: Vec<String>,
    /// Is told of each warning at once.
    pub on_warning: Box<dyn Fn(&str) + Send + Sync>,
    /// How sentences name a setting.
    pub spelling: Spelling,
    /// What to type to get the results again, for the report.
    pub command_line: Option<String>,
    /// When the work began.
    pub started: Instant,
    pub(super) context: Context,
    /// Where the files are, if `out` does not say.
    scratch: Option<PathBuf>,
    /// The names of the summaries written so far.
    pub(super) summaries: Vec<String>,
}

impl Folder {
    /// The folder `out`, for results that are found under `context`. A stop cuts long lists short.
    pub fn new(out: impl Into<PathBuf>, context: &Context) -> Self {
        Self {
            out: out.into(),
            in_memory: HashMap::new(),
            inputs: Vec::new(),
            warnings: Vec::new(),
            on_warning: Box::new(|_| ()),
            spelling: Spelling::default(),
            command_line: None,
            context: context.clone(),
            started: Instant::now(),
            scratch: None,
            summaries: Vec::new(),
        }
    }

    /// Leaves the folder's path out of sentences and reports, as suits a temporary one.
    pub fn hide_path(&mut self) {
        self.scratch.get_or_insert(std::mem::take(&mut self.out));
    }

    /// Where the files are.
    pub(super) fn place(&self) -> &Path {
        self.scratch.as_ref().unwrap_or(&self.out)
    }

    /// Fails if no result could be written, which is best known before a search.
    pub fn check_writable(&self) -> io::Result<()> {
        let folder = std::path::absolute(Path::new(".").join(self.place()))?;
        let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok());
        tempfile::tempfile_in(nearest.unwrap_or(&folder)).map(drop).map_err(cannot("write to", self.place()))
    }

    /// Reads a file, and records it as an input.
    pub fn read_bytes(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.in_memory.get(path).map_or_else(|| read_file(path), |bytes| Ok(bytes.clone()))?;
        self.inputs.push(FileRecord::of(path, &bytes));
        Ok(bytes)
    }

    /// Reads and parses a file, records it as an input, and names it in any error.
    pub(super) fn open<T, E>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&[u8]) -> Result<T, E>,
    ) -> io::Result<T>
    where
        E: std::error::Error + Send + Sync + 'static,
    {
        self.read_bytes(path)
            .and_then(|bytes| parse(&bytes).map_err(io::Error::other))
            .map_err(cannot("read", path))
    }

    /// Reads a file that may be far larger than the memory with `parse`, which must reach its end.
    /// If that gives `None`, or the file cannot be read twice, nothing is recorded.
    pub fn read_stream<T>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&mut dyn BufRead) -> Option<T>,
    ) -> Option<T> {
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_STREAM_BYTES)?;
        let mut input = BufReader::with_capacity(1 << 18, Hashing::new(File::open(path).ok()?));
        let content = parse(&mut input)?;
        self.inputs.push(input.into_inner().record(path));
        Some(content)
    }

    /// Gives a warning, and keeps it for the summary and the report.
    pub fn warn(&mut self, text: impl Display) {
        let text = text.to_string();
        (self.on_warning)(&text);
        self.warnings.push(text);
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > MAX_FILE_BYTES
        || file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES
    {
        return Err(io::Error::other(format!(
            "the file is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(bytes)
}

/// Says in an error what could not be done to `path`.
pub(super) fn cannot(action: &str, path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot {action} {}: {error}", path.display()))
}
