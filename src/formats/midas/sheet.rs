//! Measurements in their file's own words, whichever layout it had.

use indexmap::IndexSet;
use itertools::Itertools;

use super::heading::Heading;
use super::{Treatment, long, wide};
use crate::formats::table::{Layout, Row, Table};
use crate::formats::{Error, limits};
use crate::words::list;

/// What CellNOpt calls the cell line of a file that names none.
pub(super) const UNNAMED: &str = "mock";

/// What was measured under one condition at one time.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The line of the file on which it starts.
    pub line: usize,
    /// Its index in [`Sheet::cell_lines`], or 0 if there are none.
    pub cell_line: usize,
    /// The dose of each treatment, with 0 for absent.
    pub doses: Vec<f64>,
    /// The time, in the file's unit.
    pub time: f64,
    /// The value of each readout, on any scale, or `None` where it is missing.
    pub values: Vec<Option<f64>>,
}

/// A file of measurements, before its names are matched to species.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sheet {
    /// The cell lines that have samples. A file need not name any.
    pub cell_lines: Vec<String>,
    /// The treatments, controls included.
    pub treatments: Vec<Treatment>,
    /// The names of the readouts.
    pub readouts: Vec<String>,
    /// The samples. A row whose readouts have different times gives one for each time.
    pub samples: Vec<Sample>,
    /// The headings that mean nothing in MIDAS, whose columns were not read.
    pub ignored: Vec<String>,
}

impl Sheet {
    /// Reads a MIDAS file or a long table, as text or from a workbook.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        Self::read_worksheet(bytes, None)
    }

    /// Like [`Sheet::read`], with the name of the worksheet if a workbook has several.
    pub fn read_worksheet(bytes: &[u8], sheet: Option<&str>) -> Result<Self, Error> {
        let is_value = |cell: &str| matches!(Heading::parse(cell), Heading::Value(_));
        let table = Table::read_with(bytes, Layout { sheet, ..Layout::default() }, |cell| {
            is_value(cell) || long::heads_values(cell)
        })
        .map_err(|error| {
            error.or_remedy(
                "measurements need MIDAS columns (such as TR:EGF, DA:ALL and DV:ERK), \
                 or columns of conditions followed by `time`, `readout` and `value`",
            )
        })?;
        if table.header().any(is_value) { wide::read(&table) } else { long::read(&table) }
    }

    /// What the user should know of the columns that were not read, if there are any.
    pub fn warning(&self) -> Option<String> {
        (!self.ignored.is_empty()).then(|| {
            format!("ignored columns that lack a prefix (TR, DA, DV or ID): {}", list(&self.ignored))
        })
    }

    /// Keeps the samples of the cell line called `name`, which may be left out if there is only one.
    pub fn keep_cell_line(&mut self, name: Option<&str>) -> Result<(), Error> {
        let listed = self.cell_lines.iter().join(", ");
        let chosen = match name {
            _ if self.cell_lines.iter().all(|line| line == UNNAMED) => return Ok(()),
            None if self.cell_lines.len() == 1 => return Ok(()),
            None => Err(format!("there are several cell lines ({listed}), which must not be pooled")),
            Some(name) => {
                let exact = self.cell_lines.iter().position(|line| line == name);
                let similar = self.cell_lines.iter().positions(|line| line.eq_ignore_ascii_case(name));
                (exact.or(similar.exactly_one().ok()))
                    .ok_or_else(|| format!("there is no cell line `{name}`, only {listed}"))
            }
        };
        let chosen = chosen.map_err(|cause| Error::new(cause).remedy("choose one with --cell-line"))?;
        self.cell_lines = vec![self.cell_lines.swap_remove(chosen)];
        self.samples.retain_mut(|sample| std::mem::take(&mut sample.cell_line) == chosen);
        Ok(())
    }

    /// Refuses a sheet that would be too large with this many samples.
    pub(super) fn check_size(&self, samples: usize) -> Result<(), Error> {
        limits::TREATMENTS.check(self.treatments.len())?;
        limits::READOUTS.check(self.readouts.len())?;
        limits::MEASUREMENT_CELLS.check(samples.saturating_mul(self.treatments.len() + self.readouts.len()))
    }
}

/// The cell line of each row of a table, and their names.
pub(super) fn cell_lines(table: &Table) -> Result<(Vec<usize>, Vec<String>), Error> {
    let columns: Vec<_> = (table.header().map(Heading::parse).enumerate())
        .filter_map(|(column, heading)| match heading {
            Heading::CellLine(name) => Some((column, Some(name))),
            Heading::CellLineNames => Some((column, None)),
            _ => None,
        })
        .collect();
    let (mut names, mut of_rows, mut unmarked) = (IndexSet::new(), Vec::new(), None);
    for row in table.rows() {
        let mut marked = None;
        for &(column, heading) in &columns {
            let name = match heading {
                Some(name) => (dose(row, column)? > 0.0).then_some(name),
                None => Some(row.text(column)).filter(|name| !name.is_empty()),
            };
            if let (Some(first), Some(second)) = (marked, name) {
                let cause = format!("the row belongs to two cell lines, {first} and {second}");
                return Err(row.error(column, cause).remedy("mark one"));
            }
            marked = marked.or(name);
        }
        unmarked = unmarked.or(marked.is_none().then_some(row));
        of_rows.push(marked.map_or(0, |name| names.insert_full(name).0));
    }
    match unmarked {
        Some(row) if !names.is_empty() => Err(row
            .error(columns[0].0, "the row belongs to no cell line, though others do")
            .remedy("mark its cell line, or remove the row")),
        _ => Ok((of_rows, names.into_iter().map(str::to_owned).collect())),
    }
}

/// The dose in a cell, where an empty one means none.
pub(super) fn dose(row: Row<'_>, column: usize) -> Result<f64, Error> {
    match row.amount(column)? {
        Some(dose) if dose < 0.0 => Err(row.error(column, format_args!("a dose cannot be {dose}")).remedy(
            "write 1 for present and 0 for absent; an inhibitor has its own column, such as TR:MEKi",
        )),
        // Adding 0 turns -0 into 0, so that equal doses have equal bits.
        dose => Ok(dose.unwrap_or(0.0) + 0.0),
    }
}

/// The time in a cell.
pub(super) fn time(row: Row<'_>, column: usize) -> Result<Option<f64>, Error> {
    Ok(row.number(column)?.map(|time| time + 0.0))
}
