//! From files to cohorts: a table for each, and its name.

use std::path::Path;

use itertools::Itertools;

use crate::formats::Error;
use crate::formats::midas::{Sheet, UNNAMED};

/// What a cohort can be called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// Its file, as it was given.
    pub path: String,
    /// Its cell line, if the file names one.
    pub cell_line: Option<String>,
    /// Whether the file has other cohorts too.
    pub shares_file: bool,
}

impl Name {
    /// The file's name, without folder or ending.
    pub fn stem(&self) -> String {
        Path::new(&self.path).file_stem().unwrap_or_default().display().to_string()
    }

    /// `file`, with the cell line if that is needed to tell the cohort.
    fn within(&self, file: &str) -> String {
        self.cell_line
            .as_ref()
            .filter(|_| self.shares_file)
            .map_or(file.to_owned(), |line| format!("{file} ({line})"))
    }
}

/// Splits `files` into a table for each cell line, unless one has been `chosen` from each.
#[expect(clippy::type_complexity, reason = "the tables are as `Inputs::new` takes them")]
pub fn split(
    files: Vec<(String, Sheet)>,
    chosen: Option<&str>,
) -> Result<(Vec<Name>, Vec<(String, Sheet)>), Error> {
    if let Some(path) = files.iter().map(|(path, _)| path).duplicates().next() {
        return Err(Error::new(format_args!("{path} is named twice")).remedy("name each cohort's file once"));
    }
    let tables = files.into_iter().flat_map(|(path, sheet)| {
        let sheets = if chosen.is_some() { vec![sheet] } else { sheet.split_by_cell_line() };
        let shares_file = sheets.len() > 1;
        sheets.into_iter().map(move |sheet| {
            let cell_line =
                sheet.cell_lines.first().filter(|line| chosen.is_none() && (shares_file || *line != UNNAMED));
            let name = Name { path: path.clone(), cell_line: cell_line.cloned(), shares_file };
            let table = (name.within(&path), sheet);
            (name, table)
        })
    });
    let (names, tables): (Vec<_>, Vec<_>) = tables.unzip();
    if names.len() < 2 {
        return Err(Error::new("there is only one cohort")
            .remedy("give several files, or one with several cell lines"));
    }
    Ok((names, tables))
}

/// The first that tells `cohorts` apart: their cell lines, their files' names, or their paths. Whole
/// files go by their cell lines only if `by_cell_line`.
pub fn names(cohorts: &[Name], by_cell_line: bool) -> Vec<String> {
    let line = |name: &Name| name.cell_line.clone().filter(|_| by_cell_line || name.shares_file);
    let lines = cohorts.iter().map(|name| line(name).unwrap_or_else(|| name.stem())).collect_vec();
    let stems = cohorts.iter().map(|name| name.within(&name.stem())).collect_vec();
    let distinct = [lines, stems].into_iter().find(|names| names.iter().all_unique());
    distinct.unwrap_or_else(|| cohorts.iter().map(|name| name.within(&name.path)).collect())
}
