//! Writing MIDAS, in the layout that caspo and CellNOpt both read: the cell lines first, then the
//! treatments, a time for each readout, and the values.

use std::io;

use itertools::Itertools;

use super::sheet::UNNAMED;
use super::{Role, Sample, Sheet, Treatment};
use crate::formats::table::Writer;
use crate::model::{Dataset, Perturbation, Setup};

/// Writes `dataset` as measured at `time`. Missing values are left empty, so a data set without
/// any gives a form for the lab to fill in.
pub fn write(out: impl io::Write, dataset: &Dataset, time: f64, cell_line: Option<&str>) -> io::Result<()> {
    let rows = dataset.experiments().iter().map(|row| (&row.perturbation, time, row.values.clone()));
    Sheet::of(dataset.setup(), dataset.setup().readouts().to_vec(), cell_line, rows).write(out)
}

/// Gives every treatment the suffix of its role if any has one, since CellNOptR needs a suffix
/// on all or on none.
pub(super) fn complete_suffixes(treatments: &mut [Treatment], roles: impl Iterator<Item = Option<Role>>) {
    if treatments.iter().any(|treatment| treatment.role.is_some()) {
        treatments
            .iter_mut()
            .zip(roles)
            .for_each(|(treatment, role)| treatment.role = treatment.role.or(role));
    }
}

impl Sheet {
    /// A sheet with the cues of `setup`, and a sample for each perturbation, time and values of `rows`.
    pub(crate) fn of<'a>(
        setup: &Setup,
        readouts: Vec<String>,
        cell_line: Option<&str>,
        rows: impl Iterator<Item = (&'a Perturbation, f64, Vec<Option<f64>>)>,
    ) -> Self {
        let samples = rows.zip(2..).map(|((perturbation, time, values), line)| {
            let doses = setup.cues().map(|cue| perturbation.has(cue).into()).collect();
            Sample { line, cell_line: 0, doses, time, values }
        });
        let mut treatments = setup.cues().map(|cue| Treatment::of(setup, cue)).collect_vec();
        let role = |cue| Some(if setup.is_stimulus(cue) { Role::Stimulus } else { Role::Inhibitor });
        complete_suffixes(&mut treatments, setup.cues().map(role));
        Self {
            cell_lines: cell_line.into_iter().map(str::to_owned).collect(),
            treatments,
            readouts,
            samples: samples.collect(),
            ..Self::default()
        }
    }

    /// Writes the sheet as MIDAS. Without a cell line it gets one called `mock`, as in CellNOpt.
    pub fn write(&self, out: impl io::Write) -> io::Result<()> {
        self.write_labelled(out, &[])
    }

    /// The same, after an `ID:` column for each of `labels`, which are a name and a cell for each sample.
    pub(crate) fn write_labelled(
        &self,
        out: impl io::Write,
        labels: &[(&str, Vec<String>)],
    ) -> io::Result<()> {
        let mock = [UNNAMED.to_owned()];
        let cell_lines = if self.cell_lines.is_empty() { &mock[..] } else { &self.cell_lines };
        let header = (labels.iter().map(|(name, _)| format!("ID:{name}")))
            .chain(cell_lines.iter().map(|name| format!("TR:{name}:CellLine")))
            .chain(self.treatments.iter().map(Treatment::to_string))
            .chain(self.readouts.iter().map(|name| format!("DA:{name}")))
            .chain(self.readouts.iter().map(|name| format!("DV:{name}")));
        let mut writer = Writer::new(out, header)?;
        for (row, sample) in self.samples.iter().enumerate() {
            labels.iter().try_for_each(|(_, cells)| writer.text(&cells[row]))?;
            (0..cell_lines.len()).try_for_each(|line| writer.flag(line == sample.cell_line))?;
            sample.doses.iter().try_for_each(|dose| writer.number(dose))?;
            sample.values.iter().try_for_each(|_| writer.number(sample.time))?;
            sample.values.iter().try_for_each(|&value| writer.optional(value))?;
            writer.end_row()?;
        }
        writer.finish()
    }
}
