//! Writing a command's files, whole or not at all, and the `<command>.json` that records them.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use tempfile::TempPath;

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
    staged: Vec<(TempPath, FileRecord)>,
}

impl Output {
    pub fn new(folder: &Path, command: &'static str) -> Self {
        Self { folder: folder.to_owned(), command, staged: Vec::new() }
    }

    /// Writes the file `name`, which must not come from a user's text.
    pub fn write<T>(&mut self, name: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
        let mut result = None;
        self.add(name, Box::new(|out| fill(out).map(|value| result = Some(value))))?;
        Ok(result.expect("the file was filled"))
    }

    fn add(&mut self, name: &str, fill: Fill<'_>) -> Result<()> {
        let target = self.folder.join(name);
        let (path, content) =
            stage(&target, fill).with_context(|| format!("cannot write {}", target.display()))?;
        self.staged.push((path, content.record(Path::new(name))));
        Ok(())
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
    pub fn finish(self, session: &mut Session, options: &impl Serialize, results: Value) -> Result<()> {
        self.finish_with(session, value(options), results)
    }

    fn finish_with(mut self, session: &mut Session, options: Value, results: Value) -> Result<()> {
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
        let summary = joined(joined(head, results), provenance);
        self.write(&name, |out| writeln!(out, "{summary:#}"))?;

        for (temporary, record) in self.staged {
            let target = self.folder.join(&record.path);
            temporary.persist(&target).with_context(|| format!("cannot write {}", target.display()))?;
        }
        remove_leftovers(&self.folder, &earlier.outputs, &outputs, &session.inputs)?;
        session.summaries.push(name);
        warn_of_outdated(session, &earlier.outputs, &outputs);
        Ok(())
    }
}

/// Writes the content of a file. It is boxed so that the code around it exists once.
type Fill<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

/// Fills a temporary file beside `target`, and gives it with the hash of its content.
pub fn stage(target: &Path, fill: Fill<'_>) -> io::Result<(TempPath, Hashing<fs::File>)> {
    let folder = target.parent().ok_or_else(|| io::Error::other("it is no file name"))?;
    fs::create_dir_all(folder)?;
    // Opened like any other file, since a temporary file would be private to its owner.
    let temporary =
        tempfile::Builder::new().prefix(".boolsieve-").make_in(folder, |path| fs::File::create_new(path))?;
    let (file, path) = temporary.into_parts();
    let mut writer = BufWriter::with_capacity(1 << 16, Hashing::new(file));
    fill(&mut writer)?;
    Ok((path, writer.into_inner()?))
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
