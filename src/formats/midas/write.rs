//! Writing MIDAS, in the layout that caspo and CellNOpt both read: the cell lines first, then the
//! treatments, a time for each readout, and the values.

use std::io;

use super::sheet::UNNAMED;
use super::{Sample, Sheet, Treatment};
use crate::formats::table::Writer;
use crate::model::Dataset;

/// Writes `dataset` as measured at `time`. Missing values are left empty, so a data set without
/// any gives a form for the lab to fill in.
pub fn write(out: impl io::Write, dataset: &Dataset, time: f64, cell_line: Option<&str>) -> io::Result<()> {
    let setup = dataset.setup();
    let samples = dataset.experiments().iter().zip(2..).map(|(experiment, line)| Sample {
        line,
        cell_line: 0,
        doses: setup.cues().map(|cue| experiment.perturbation.has(cue).into()).collect(),
        time,
        values: experiment.values.clone(),
    });
    let sheet = Sheet {
        cell_lines: cell_line.into_iter().map(str::to_owned).collect(),
        treatments: setup.cues().map(|cue| Treatment::of(setup, cue)).collect(),
        readouts: setup.readouts().to_vec(),
        samples: samples.collect(),
        ignored: Vec::new(),
    };
    sheet.write(out)
}

impl Sheet {
    /// Writes the sheet as MIDAS. Without a cell line it gets one called `mock`, as in CellNOpt.
    pub fn write(&self, out: impl io::Write) -> io::Result<()> {
        let mock = [UNNAMED.to_owned()];
        let cell_lines = if self.cell_lines.is_empty() { &mock[..] } else { &self.cell_lines };
        let header = (cell_lines.iter().map(|name| format!("TR:{name}:CellLine")))
            .chain(self.treatments.iter().map(Treatment::to_string))
            .chain(self.readouts.iter().map(|name| format!("DA:{name}")))
            .chain(self.readouts.iter().map(|name| format!("DV:{name}")));
        let mut writer = Writer::new(out, header)?;
        for sample in &self.samples {
            (0..cell_lines.len()).try_for_each(|line| writer.number(u8::from(line == sample.cell_line)))?;
            sample.doses.iter().try_for_each(|dose| writer.number(dose))?;
            sample.values.iter().try_for_each(|_| writer.number(sample.time))?;
            for value in &sample.values {
                match value {
                    Some(value) => writer.number(value)?,
                    None => writer.text("")?,
                }
            }
            writer.end_row()?;
        }
        writer.finish()
    }
}
