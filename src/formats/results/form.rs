//! `next-experiments.csv`: a MIDAS file with empty values, for the lab to fill in.

use std::io;

use itertools::Itertools;

use crate::ensemble::Ensemble;
use crate::formats::midas::{Sheet, Treatment};
use crate::model::{Dataset, Labels, Perturbation, Setup};
use crate::plan::{Controls, Plate, Ranking};
pub use crate::plan::{Purpose, Row};

/// The samples of the next batch.
#[derive(Clone, Debug)]
pub struct Form<'a> {
    setup: &'a Setup,
    /// The names of the columns, where they are not to be those of the species.
    labels: Option<&'a Labels>,
    readouts: Vec<usize>,
    rows: Vec<Row>,
    plate: Option<Plate>,
}

impl<'a> Form<'a> {
    /// The experiments of an exact `design` and their controls, to follow `earlier`, which was measured at `time`.
    pub fn of_design(
        design: Vec<Perturbation>,
        readouts: Vec<usize>,
        earlier: &'a Dataset,
        time: f64,
    ) -> Self {
        let rows = Controls::rows_of_design(design, earlier, time);
        Self { setup: earlier.setup(), labels: None, readouts, rows, plate: None }
    }

    /// The rows of `ranking`, under the headings of the data to which `ensemble` was fitted.
    pub fn of_ranking(ranking: &'a Ranking, ensemble: &'a Ensemble) -> Self {
        let Ranking { readouts, rows, plate, .. } = ranking;
        Self {
            setup: ensemble.setup(),
            labels: Some(ensemble.labels()),
            readouts: readouts.clone(),
            rows: rows.clone(),
            plate: *plate,
        }
    }

    /// The rows: the experiments, the best first, and then the controls and any replicates.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The positions in the setup of the readouts to measure.
    pub fn readouts(&self) -> &[usize] {
        &self.readouts
    }

    /// The plate, if the rows have wells.
    pub fn plate(&self) -> Option<Plate> {
        self.plate
    }

    /// Writes the form.
    pub fn write(&self, out: impl io::Write, cell_line: Option<&str>) -> io::Result<()> {
        let names = self.labels.map_or(self.setup.readouts(), |labels| &labels.readouts);
        let names = self.readouts.iter().map(|&readout| names[readout].clone()).collect();
        let rows = self.rows.iter().map(|row| (&row.perturbation, row.time, vec![None; self.readouts.len()]));
        let mut sheet = Sheet::of(self.setup, names, cell_line, rows);
        if let Some(labels) = self.labels {
            sheet.treatments = labels.cues.iter().map(|label| Treatment::parse(label)).collect();
        }
        let roles = ("role", self.rows.iter().map(|row| row.purpose.role().to_owned()).collect());
        let wells =
            self.plate.map(|_| ("well", self.rows.iter().map(|row| row.well.iter().join("")).collect()));
        sheet.write_labelled(out, &[roles].into_iter().chain(wells).collect_vec())
    }
}
