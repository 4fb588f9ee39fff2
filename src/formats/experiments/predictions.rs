//! `predictions.csv`: the mean and the variance of each readout under each perturbation.

use std::io;

use rustc_hash::FxHashMap;

use crate::formats::midas::Treatment;
use crate::formats::table::Writer;
use crate::model::{Cue, Perturbation, Setup};
use crate::predict::Prediction;

/// Writes a row for each perturbation that has `predictions`, with a column for each of `cues`.
pub fn write(
    out: impl io::Write,
    setup: &Setup,
    cues: &[Cue],
    perturbations: &[Perturbation],
    predictions: &[Vec<Prediction>],
) -> io::Result<()> {
    let readouts = ["AVG", "VAR"]
        .into_iter()
        .flat_map(|kind| setup.readouts().iter().map(move |name| format!("{kind}:{name}")));
    let mut table =
        Writer::new(out, cues.iter().map(|&cue| Treatment::of(setup, cue).to_string()).chain(readouts))?;
    // Few values occur, and formatting them is most of the work.
    let mut formatted = FxHashMap::default();
    for (perturbation, row) in perturbations.iter().zip(predictions) {
        cues.iter().try_for_each(|&cue| table.flag(perturbation.has(cue)))?;
        for value in row.iter().map(|cell| cell.mean).chain(row.iter().map(|cell| cell.variance())) {
            table.number(formatted.entry(value.to_bits()).or_insert_with(|| format!("{value:?}")))?;
        }
        table.end_row()?;
    }
    table.finish()
}
