//! Writing a command's files, whole or not at all, and the `<command>.json` that records them.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::record::{FileRecord, Hashing};
use crate::session::Session;
use crate::summary::{joined, object, value};

/// The version of the layout of every `<command>.json`.
const FORMAT: u32 = 1;
const MAX_SUMMARY_BYTES: u64 = 1 << 28;

/// The part of a `<command>.json` that says which files belong together.
#[derive(Default, Deserialize)]
pub struct Manifest {
    pub inputs: Vec<FileRecord>,
    pub outputs: Vec<FileRecord>,
}

impl Manifest {
    fn read(path: &Path) -> Option<Self> {
        // Any JSON file in the folder may be looked at, and a summary is far smaller than this.
        let file = fs::File::open(path).ok()?.take(MAX_SUMMARY_BYTES);
        serde_json::from_slice(io::read_to_string(file).ok()?.as_bytes()).ok()
    }
}

/// The files of one command. They take their names only in [`Output::finish`], so a command that
/// fails leaves the folder as it was.
pub struct Output {
    folder: PathBuf,
    pub command: &'static str,
    staged: Vec<(PathBuf, FileRecord)>,
    staging: Option<Staging>,
}

impl Output {
    pub fn new(folder: &Path, command: &'static str) -> Self {
        Self { folder: folder.to_owned(), command, staged: Vec::new(), staging: None }
    }

    /// Writes the file `name`, which must not come from a user's text.
    pub fn write<T>(&mut self, name: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
        let stage = || {
            let staging = self.staging.take().map_or_else(|| Staging::new(&self.folder), Ok)?;
            let path = self.staging.insert(staging).folder.path().join(self.staged.len().to_string());
            let mut writer = BufWriter::with_capacity(1 << 16, Hashing::new(fs::File::create(&path)?));
            let value = fill(&mut writer)?;
            self.staged.push((path, writer.into_inner()?.record(Path::new(name))));
            io::Result::Ok(value)
        };
        stage().with_context(|| format!("cannot write {}", self.folder.join(name).display()))
    }

    /// Whether writing `content` as `name` would lose nothing of the user's: the file is absent, has
    /// that content, or is just as this command last wrote it.
    pub fn can_replace(&self, name: &str, content: &[u8]) -> bool {
        let path = self.folder.join(name);
        let Ok(present) = fs::read(&path) else { return path.symlink_metadata().is_err() };
        let earlier = Manifest::read(&self.folder.join(self.summary_name())).unwrap_or_default();
        present == content || earlier.outputs.contains(&FileRecord::of(Path::new(name), &present))
    }

    fn summary_name(&self) -> String {
        format!("{}.json", self.command)
    }

    /// The files written so far.
    pub fn records(&self) -> Vec<FileRecord> {
        self.staged.iter().map(|(_, record)| record.clone()).collect()
    }

    /// Adds `<command>.json` with the keys of `results`, and puts all the files in place.
    pub fn finish(
        mut self,
        session: &mut Session,
        options: &impl Serialize,
        results: impl Serialize,
    ) -> Result<()> {
        session.context.checks_passed()?;
        let (name, earlier, outputs) =
            (self.summary_name(), Manifest::read(&self.folder.join(self.summary_name())), self.records());
        if earlier.is_none() && self.folder.join(&name).is_file() {
            set_aside(session, &self.folder.join(&name), "is not from this command")?;
        }
        let earlier = earlier.unwrap_or_default();
        for new in &outputs {
            let Some(old) = FileRecord::of_file(&self.folder, &new.path).filter(|old| old != new) else {
                continue;
            };
            if session.inputs.iter().any(|input| input.sha256 == old.sha256) {
                set_aside(session, &self.folder.join(&old.path), "is an input")?;
            } else if !earlier.outputs.contains(&old) {
                set_aside(session, &self.folder.join(&old.path), "was edited, or is not from this command")?;
            }
        }

        let head =
            object!({ "command": self.command, "version": env!("CARGO_PKG_VERSION"), "format": FORMAT });
        let provenance = object!({
            "warnings": session.warnings,
            "options": options,
            "inputs": session.inputs,
            "outputs": outputs,
            "seconds": session.started.elapsed().as_secs_f64(),
        });
        let summary = joined(joined(head, value(&results)), provenance);
        self.write(&name, |out| writeln!(out, "{summary:#}"))?;

        for (temporary, record) in self.staged {
            let target = self.folder.join(&record.path);
            let moved = fs::create_dir_all(target.parent().unwrap_or(&self.folder))
                .and_then(|()| fs::rename(temporary, &target));
            moved.with_context(|| format!("cannot write {}", target.display()))?;
        }
        remove_leftovers(&self.folder, &earlier.outputs, &outputs, &session.inputs)?;
        session.summaries.push(name);
        warn_of_outdated(session, &earlier.outputs, &outputs);
        Ok(())
    }
}

/// A hidden folder for files that are not finished. It goes when dropped, or after a kill, when the
/// next one is made beside it.
struct Staging {
    /// Held while the process lives, so that no other takes the folder for a leftover.
    _lock: fs::File,
    folder: TempDir,
}

impl Staging {
    const PREFIX: &str = ".boolsieve-";

    fn new(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            let lock = || fs::File::options().write(true).open(entry.path().join("lock"));
            if entry.file_name().to_string_lossy().starts_with(Self::PREFIX)
                && lock().is_ok_and(|lock| lock.try_lock().is_ok())
            {
                _ = fs::remove_dir_all(entry.path());
            }
        }
        // The lock takes its name only once it is held. Where there are no locks, nothing is ever removed.
        let folder = TempDir::with_prefix_in(Self::PREFIX, parent)?;
        let lock = fs::File::create_new(folder.path().join("new"))?;
        if lock.try_lock().is_ok() {
            fs::rename(folder.path().join("new"), folder.path().join("lock"))?;
        }
        Ok(Self { _lock: lock, folder })
    }
}

/// Writes one file outside a results folder, whole or not at all.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let path = std::path::absolute(path)?;
    let mut output = Output::new(path.parent().context("it is no file name")?, "");
    output.write(&path.file_name().unwrap_or_default().to_string_lossy(), fill)?;
    Ok(fs::rename(&output.staged[0].0, &path)?)
}

/// Fails if results could not be written to `folder`, which is not made yet.
pub fn check_writable(folder: &Path) -> Result<()> {
    let probe = || {
        let folder = std::path::absolute(Path::new(".").join(folder))?;
        let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok());
        tempfile::tempfile_in(nearest.unwrap_or(&folder))
    };
    probe().map(drop).with_context(|| format!("cannot write to {}; choose another --out", folder.display()))
}

/// Renames a file that a result is about to replace, and that could not be had again.
fn set_aside(session: &mut Session, path: &Path, reason: &str) -> Result<()> {
    let [stem, ending] = [path.file_stem(), path.extension()].map(|part| part.unwrap_or_default().display());
    let mut names = (1..).map(|number: u64| path.with_file_name(format!("{stem}-kept-{number}.{ending}")));
    let free = names.find(|name| name.symlink_metadata().is_err()).expect("a folder is finite");
    fs::rename(path, &free).with_context(|| format!("cannot rename {}", path.display()))?;
    session.warn(format_args!("{} {reason}, so it is kept as {}", path.display(), free.display()));
    Ok(())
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
        if inside && !in_use && FileRecord::of_file(folder, &record.path).as_ref() == Some(record) {
            let path = folder.join(&record.path);
            fs::remove_file(&path)
                .with_context(|| format!("cannot remove the outdated {}", path.display()))?;
            // This fails unless the folder is now empty.
            if let Some(parent) = path.parent().filter(|&parent| parent != folder) {
                _ = fs::remove_dir(parent);
            }
        }
    }
    Ok(())
}

/// Names the results in the folder that were made from a file that has just changed.
fn warn_of_outdated(session: &Session, earlier: &[FileRecord], written: &[FileRecord]) {
    let changed: HashMap<_, _> = earlier
        .iter()
        .filter(|record| !written.contains(record))
        .map(|record| (&record.sha256, &record.path))
        .collect();
    if changed.is_empty() {
        return;
    }
    let paths = fs::read_dir(&session.out).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in paths.filter(|path| {
        path.extension().is_some_and(|ending| ending == "json")
            && !session.summaries.iter().any(|fresh| path.ends_with(fresh))
    }) {
        let inputs = Manifest::read(&path).unwrap_or_default().inputs;
        if let Some(source) = inputs.iter().find_map(|input| changed.get(&input.sha256)) {
            let step = path.file_stem().unwrap_or_default().display();
            session.terminal.warn(format_args!(
                "the results of `{step}` in this folder no longer match {source}; run it again"
            ));
        }
    }
}
