//! Measurements in their file's own words, whichever layout it had.

use itertools::Itertools;

use super::Treatment;
use crate::formats::{Error, Setting, limits};
use crate::words::list;

/// What CellNOpt calls the cell line of a file that names none.
pub(crate) const UNNAMED: &str = "mock";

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

/// A table of measurements, before its names are matched to species. A program that has one in
/// memory fills the fields in.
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
    /// The line and label of each row that was not read, since it is a summary or a blank well.
    pub left_out: Vec<String>,
}

impl Sheet {
    /// What the user should know of the columns and rows that were not read.
    pub fn warnings(&self) -> Vec<String> {
        let unread = [
            ("ignored columns that lack a prefix (TR, DA, DV or ID)", &self.ignored),
            ("left out rows whose labels say that they are summaries or blank wells", &self.left_out),
        ];
        let unread = unread.into_iter().filter(|(_, items)| !items.is_empty());
        unread.map(|(what, items)| format!("{what}: {}", list(items))).collect()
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
        let chosen = chosen
            .map_err(|cause| Error::new(cause).remedy("choose one").settled_by(&[Setting::CellLine]))?;
        self.cell_lines = vec![self.cell_lines.swap_remove(chosen)];
        self.samples.retain_mut(|sample| std::mem::take(&mut sample.cell_line) == chosen);
        Ok(())
    }

    /// A sheet for each of the cell lines, in their order. One that names none stays whole.
    pub fn split_by_cell_line(mut self) -> Vec<Self> {
        let (samples, names) = (std::mem::take(&mut self.samples), std::mem::take(&mut self.cell_lines));
        let mut sheets = vec![self; names.len().max(1)];
        sheets.iter_mut().zip(names).for_each(|(sheet, name)| sheet.cell_lines.push(name));
        for sample in samples {
            sheets[sample.cell_line].samples.push(Sample { cell_line: 0, ..sample });
        }
        sheets
    }

    /// Refuses what no file gives, but a sheet that was filled in by a program may have.
    pub(super) fn check_shape(&self) -> Result<(), Error> {
        self.check_size(self.samples.len())?;
        let is_sound = |Sample { cell_line, doses, time, values, .. }: &Sample| {
            (doses.len(), values.len()) == (self.treatments.len(), self.readouts.len())
                && *cell_line < self.cell_lines.len().max(1)
                && doses.iter().all(|dose| (0.0..f64::INFINITY).contains(dose))
                && values.iter().flatten().chain([time]).all(|number| number.is_finite())
        };
        self.samples.iter().find(|sample| !is_sound(sample)).map_or(Ok(()), |sample| {
            Err(Error::new("the sample does not fit its sheet").line(sample.line).remedy(
                "give it one of the cell lines, a finite time, a dose from 0 up for each treatment, \
                 and a finite value or none for each readout",
            ))
        })
    }

    /// Refuses a sheet that would be too large with this many samples.
    pub(super) fn check_size(&self, samples: usize) -> Result<(), Error> {
        limits::TREATMENTS.check(self.treatments.len())?;
        limits::READOUTS.check(self.readouts.len())?;
        limits::MEASUREMENT_CELLS.check(samples.saturating_mul(self.treatments.len() + self.readouts.len()))
    }
}
