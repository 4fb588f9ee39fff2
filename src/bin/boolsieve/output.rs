//! Writing a command's files, whole or not at all, and the `<command>.json` that records them.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempPath;

use crate::session::Session;

/// The version of the layout of every `<command>.json`.
const FORMAT: u32 = 1;

/// A file that a command read or wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRecord {
    pub path: String,
    pub sha256: String,
}

impl FileRecord {
    pub fn of(path: &Path, bytes: &[u8]) -> Self {
        Self::new(path, Sha256::new_with_prefix(bytes))
    }

    fn new(path: &Path, hasher: Sha256) -> Self {
        let sha256 = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Self { path: path.display().to_string(), sha256 }
    }

    /// Whether the file of this name in `folder` is still the one recorded.
    fn is_intact(&self, folder: &Path) -> bool {
        let mut sink = Hashing { inner: io::sink(), hasher: Sha256::new() };
        let copied =
            fs::File::open(folder.join(&self.path)).and_then(|mut file| io::copy(&mut file, &mut sink));
        copied.is_ok() && *self == Self::new(Path::new(&self.path), sink.hasher)
    }
}

/// The part of a `<command>.json` that says which files belong together.
#[derive(Default, Deserialize)]
struct Manifest {
    inputs: Vec<FileRecord>,
    outputs: Vec<FileRecord>,
}

impl Manifest {
    fn read(path: &Path) -> Option<Self> {
        serde_json::from_reader(io::BufReader::new(fs::File::open(path).ok()?)).ok()
    }
}

/// The files of one command. They take their names only in [`Output::finish`], so a command that
/// fails leaves the folder as it was.
pub struct Output {
    folder: PathBuf,
    command: &'static str,
    staged: Vec<(TempPath, FileRecord)>,
}

impl Output {
    pub fn new(folder: &Path, command: &'static str) -> Self {
        Self { folder: folder.to_owned(), command, staged: Vec::new() }
    }

    /// Writes the file `name`, which must not come from a user's text.
    pub fn write<T>(&mut self, name: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
        let target = self.folder.join(name);
        let write = || -> io::Result<T> {
            let folder = target.parent().expect("a file in a folder");
            fs::create_dir_all(folder)?;
            // Opened like any other file, since a temporary file would be private to its owner.
            let temporary = tempfile::Builder::new()
                .prefix(".boolsieve-")
                .make_in(folder, |path| fs::File::create_new(path))?;
            let (file, path) = temporary.into_parts();
            let mut writer =
                BufWriter::with_capacity(1 << 16, Hashing { inner: file, hasher: Sha256::new() });
            let result = fill(&mut writer)?;
            self.staged.push((path, FileRecord::new(Path::new(name), writer.into_inner()?.hasher)));
            Ok(result)
        };
        write().with_context(|| format!("cannot write {}", target.display()))
    }

    /// The files written so far.
    pub fn records(&self) -> Vec<FileRecord> {
        self.staged.iter().map(|(_, record)| record.clone()).collect()
    }

    /// Adds `<command>.json` with the keys of `results`, and puts all the files in place.
    pub fn finish(mut self, session: &Session, options: &impl Serialize, results: Value) -> Result<()> {
        let name = format!("{}.json", self.command);
        let earlier = Manifest::read(&self.folder.join(&name)).unwrap_or_default();
        let outputs = self.records();

        let mut summary =
            json!({ "command": self.command, "version": env!("CARGO_PKG_VERSION"), "format": FORMAT });
        let provenance = json!({
            "warnings": session.warnings,
            "options": options,
            "inputs": session.inputs,
            "outputs": outputs,
            "seconds": session.started.elapsed().as_secs_f64(),
        });
        for part in [results, provenance] {
            let Value::Object(keys) = part else { unreachable!("results are objects") };
            keys.into_iter().for_each(|(key, value)| summary[key] = value);
        }
        self.write(&name, |out| writeln!(out, "{summary:#}"))?;

        for (temporary, record) in self.staged {
            let target = self.folder.join(&record.path);
            temporary.persist(&target).with_context(|| format!("cannot write {}", target.display()))?;
        }
        remove_leftovers(&self.folder, &earlier.outputs, &outputs, &session.inputs)?;
        warn_of_outdated(session, &name, &earlier.outputs, &outputs);
        Ok(())
    }
}

/// Removes what the command's last run wrote and this one did not, unless the user has edited it.
fn remove_leftovers(
    folder: &Path,
    earlier: &[FileRecord],
    written: &[FileRecord],
    read: &[FileRecord],
) -> Result<()> {
    for record in earlier {
        let inside = Path::new(&record.path).components().all(|part| matches!(part, Component::Normal(_)));
        let in_use = written.iter().any(|new| new.path == record.path)
            || read.iter().any(|input| input.sha256 == record.sha256);
        if inside && !in_use && record.is_intact(folder) {
            let path = folder.join(&record.path);
            fs::remove_file(&path)
                .with_context(|| format!("cannot remove the outdated {}", path.display()))?;
        }
    }
    Ok(())
}

/// Names the results in the folder that were made from a file that has just changed.
fn warn_of_outdated(session: &Session, own: &str, earlier: &[FileRecord], written: &[FileRecord]) {
    let changed: HashMap<_, _> = earlier
        .iter()
        .filter(|record| !written.contains(record))
        .map(|record| (&record.sha256, &record.path))
        .collect();
    if changed.is_empty() {
        return;
    }
    let paths = fs::read_dir(&session.out).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "json") && !path.ends_with(own))
    {
        let inputs = Manifest::read(&path).unwrap_or_default().inputs;
        if let Some(source) = inputs.iter().find_map(|input| changed.get(&input.sha256)) {
            let step = path.file_stem().unwrap_or_default().display();
            session.terminal.warn(format_args!(
                "the results of `{step}` in this folder no longer match {source}; run it again"
            ));
        }
    }
}

struct Hashing<W> {
    inner: W,
    hasher: Sha256,
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
