//! Writing a command's files, whole or not at all, and the `<command>.json` that records them.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::folder::{Folder, cannot};
use super::record::Hashing;
use crate::formats::results::FileRecord;
use crate::report::Page;

/// The version of the layout of every `<command>.json`.
const FORMAT: u32 = 1;
const MAX_SUMMARY_BYTES: u64 = 1 << 28;

/// A `<command>.json`.
#[derive(Serialize)]
struct Summary<'a, R, O> {
    command: &'a str,
    version: &'a str,
    format: u32,
    #[serde(flatten)]
    results: R,
    warnings: &'a [String],
    options: O,
    inputs: &'a [FileRecord],
    outputs: &'a [FileRecord],
    seconds: f64,
}

/// The part of a `<command>.json` that says which files belong together.
#[derive(Default, Deserialize)]
pub(super) struct Manifest {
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
    command: &'static str,
    staged: Vec<(PathBuf, FileRecord)>,
    staging: Option<Staging>,
}

impl Folder {
    /// Starts the set of files that `command` writes.
    pub fn output(&self, command: &'static str) -> Output {
        Output::new(self.place(), command)
    }
}

impl Output {
    /// The files of `command` in some other `folder`.
    pub fn new(folder: &Path, command: &'static str) -> Self {
        Self { folder: folder.to_owned(), command, staged: Vec::new(), staging: None }
    }

    /// Writes the file `name`, which must not come from a user's text.
    pub fn write<T>(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> io::Result<T> {
        let stage = || {
            let staging = self.staging.take().map_or_else(|| Staging::new(&self.folder), Ok)?;
            let path = self.staging.insert(staging).folder.path().join(self.staged.len().to_string());
            let mut writer = BufWriter::with_capacity(1 << 16, Hashing::new(fs::File::create(&path)?));
            let value = fill(&mut writer)?;
            self.staged.push((path, writer.into_inner()?.record(Path::new(name))));
            io::Result::Ok(value)
        };
        stage().map_err(cannot("write", &self.folder.join(name)))
    }

    /// Writes one file outside a results folder, whole or not at all.
    pub fn write_alone(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let path = std::path::absolute(path)?;
        let mut output = Self::new(path.parent().unwrap_or(&path), "");
        output.write(&path.file_name().unwrap_or_default().to_string_lossy(), fill)?;
        fs::rename(&output.staged[0].0, &path).map_err(cannot("write", &path))
    }

    /// Adds to `page` the warnings and the way to reproduce it, and writes it. Gives its path, which
    /// is `report.html` unless that is another command's or the user's.
    pub fn write_report(&mut self, mut page: Page, folder: &Folder) -> io::Result<PathBuf> {
        page.warn(&folder.warnings);
        page.section("How to reproduce this");
        if let Some(command_line) = &folder.command_line {
            page.text(format_args!("Run boolsieve {} in the same folder:", env!("CARGO_PKG_VERSION")));
            page.code(command_line);
        }
        page.table(
            &["Input", "SHA-256"],
            folder.inputs.iter().map(|file| vec![file.path.clone(), file.sha256.clone()]),
        );
        page.text(format_args!("{}, beside this file, has every option and result.", self.summary_name()));

        let html = page.to_string();
        let is_free = self.can_replace("report.html", html.as_bytes());
        let name = if is_free { "report.html".to_owned() } else { format!("report-{}.html", self.command) };
        self.write(&name, |out| out.write_all(html.as_bytes()))?;
        Ok(folder.out.join(name))
    }

    /// Whether writing `content` as `name` would lose nothing of the user's: the file is absent, has
    /// that content, or is just as this command last wrote it.
    pub(super) fn can_replace(&self, name: &str, content: &[u8]) -> bool {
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
        folder: &mut Folder,
        options: &impl Serialize,
        results: impl Serialize,
    ) -> io::Result<()> {
        folder.context.checks_passed().map_err(io::Error::other)?;
        let (name, earlier, outputs) =
            (self.summary_name(), Manifest::read(&self.folder.join(self.summary_name())), self.records());
        if earlier.is_none() && self.folder.join(&name).is_file() {
            set_aside(folder, &self.folder.join(&name), "is not from this command")?;
        }
        let earlier = earlier.unwrap_or_default();
        for new in &outputs {
            let Some(old) = FileRecord::of_file(&self.folder, &new.path).filter(|old| old != new) else {
                continue;
            };
            if folder.inputs.iter().any(|input| input.sha256 == old.sha256) {
                set_aside(folder, &self.folder.join(&old.path), "is an input")?;
            } else if !earlier.outputs.contains(&old) {
                set_aside(folder, &self.folder.join(&old.path), "was edited, or is not from this command")?;
            }
        }

        let summary = serde_json::to_value(Summary {
            command: self.command,
            version: env!("CARGO_PKG_VERSION"),
            format: FORMAT,
            results,
            warnings: &folder.warnings,
            options,
            inputs: &folder.inputs,
            outputs: &outputs,
            seconds: folder.started.elapsed().as_secs_f64(),
        })?;
        self.write(&name, |out| writeln!(out, "{summary:#}"))?;

        for (temporary, record) in self.staged {
            let target = self.folder.join(&record.path);
            let moved = fs::create_dir_all(target.parent().unwrap_or(&self.folder))
                .and_then(|()| fs::rename(temporary, &target));
            moved.map_err(cannot("write", &target))?;
        }
        remove_leftovers(&self.folder, &earlier.outputs, &outputs, &folder.inputs)?;
        folder.summaries.push(name);
        warn_of_outdated(folder, &earlier.outputs, &outputs);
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

/// Renames a file that a result is about to replace, and that could not be had again.
fn set_aside(folder: &mut Folder, path: &Path, reason: &str) -> io::Result<()> {
    let [stem, ending] = [path.file_stem(), path.extension()].map(|part| part.unwrap_or_default().display());
    let mut names = (1..).map(|number: u64| path.with_file_name(format!("{stem}-kept-{number}.{ending}")));
    let free = names.find(|name| name.symlink_metadata().is_err()).expect("a folder is finite");
    fs::rename(path, &free).map_err(cannot("rename", path))?;
    folder.warn(format_args!("{} {reason}, so it is kept as {}", path.display(), free.display()));
    Ok(())
}

/// Removes what the command's last run wrote and this one did not, unless the user has edited it.
fn remove_leftovers(
    folder: &Path,
    earlier: &[FileRecord],
    written: &[FileRecord],
    read: &[FileRecord],
) -> io::Result<()> {
    for record in earlier {
        let inside = Path::new(&record.path).components().all(|part| matches!(part, Component::Normal(_)));
        let in_use = written.iter().any(|new| new.path == record.path)
            || read.iter().any(|input| input.sha256 == record.sha256);
        if inside && !in_use && FileRecord::of_file(folder, &record.path).as_ref() == Some(record) {
            let path = folder.join(&record.path);
            fs::remove_file(&path).map_err(cannot("remove the outdated", &path))?;
            // This fails unless the folder is now empty.
            if let Some(parent) = path.parent().filter(|&parent| parent != folder) {
                _ = fs::remove_dir(parent);
            }
        }
    }
    Ok(())
}

/// Names the results in the folder that were made from a file that has just changed.
fn warn_of_outdated(folder: &Folder, earlier: &[FileRecord], written: &[FileRecord]) {
    let changed: HashMap<_, _> = earlier
        .iter()
        .filter(|record| !written.contains(record))
        .map(|record| (&record.sha256, &record.path))
        .collect();
    if changed.is_empty() {
        return;
    }
    let paths = fs::read_dir(folder.place()).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in paths.filter(|path| {
        path.extension().is_some_and(|ending| ending == "json")
            && !folder.summaries.iter().any(|fresh| path.ends_with(fresh))
    }) {
        let inputs = Manifest::read(&path).unwrap_or_default().inputs;
        if let Some(source) = inputs.iter().find_map(|input| changed.get(&input.sha256)) {
            let step = path.file_stem().unwrap_or_default().display();
            (folder.on_warning)(&format!(
                "the results of `{step}` in this folder no longer match {source}; run it again"
            ));
        }
    }
}
