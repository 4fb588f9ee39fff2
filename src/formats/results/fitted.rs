//! The tables of an ensemble: its levels, its accuracy, the edges that it proposes, and its predictions.

use std::io;

use itertools::Itertools;

use super::edges::interaction;
use crate::ensemble::{Accuracy, Ensemble, Errors, Estimate, Fit, HeldOut, Scored};
use crate::formats::midas::Treatment;
use crate::formats::table::{Table, Writer};
use crate::model::{Labels, Perturbation, Setup};
use crate::words;

/// The cues of `perturbation`, as the data name them.
pub(crate) fn treatment(labels: &Labels, perturbation: &Perturbation) -> String {
    words::treatment(perturbation.present().map(|cue| Treatment::parse(&labels.cues[cue.index()]).name))
}

/// Seven digits are more than any assay has.
fn short(number: f64) -> f32 {
    number as f32 + 0.0
}

/// Writes `levels.csv`. Levels are in the data's units, and the noise is on the fitted scale.
pub fn write_levels(out: impl io::Write, ensemble: &Ensemble) -> io::Result<()> {
    let mut table = Writer::new(out, ["readout", "time", "off", "on", "noise"])?;
    for (name, all) in ensemble.labels().readouts.iter().zip(ensemble.levels()) {
        for (time, levels) in ensemble.times().iter().zip(all) {
            table.text(name)?;
            table.number(time)?;
            let [off, on] = [levels.off, levels.on].map(|level| ensemble.scale().restore(level));
            [off, on, levels.noise].into_iter().try_for_each(|number| table.number(short(number)))?;
            table.end_row()?;
        }
    }
    table.finish()
}

/// Writes `accuracy.csv`: the cross-validation of each readout.
pub fn write_accuracy(out: impl io::Write, fit: &Fit) -> io::Result<()> {
    let mut table =
        Writer::new(out, ["readout", "verdict", "values", "held_out_mse", "baseline_mse", "networks_mse"])?;
    for (name, accuracy) in fit.ensemble.labels().readouts.iter().zip(&fit.validation.readouts) {
        let Some(Accuracy { verdict, values, held_out_mse, baseline_mse, networks_mse }) = *accuracy else {
            continue;
        };
        table.text(name)?;
        table.text(&verdict.to_string())?;
        table.number(values)?;
        [held_out_mse, baseline_mse, networks_mse]
            .into_iter()
            .try_for_each(|mse| table.number(short(mse)))?;
        table.end_row()?;
    }
    table.finish()
}

/// A held-out `value` of `fit`, in words.
pub(crate) fn describe(fit: &Fit, value: &HeldOut) -> String {
    let (labels, measured) = (fit.ensemble.labels(), short(fit.ensemble.scale().restore(value.value)));
    let treatment = treatment(labels, &fit.validation.conditions[value.condition]);
    format!("{} is {measured} with {treatment} at time {}", labels.readouts[value.readout], value.time)
}

/// Writes `missing-edges.csv`.
pub fn write_missing_edges(out: impl io::Write, fit: &Fit) -> io::Result<()> {
    let mut table = Writer::new(
        out,
        [
            "source",
            "interaction",
            "target",
            "probability",
            "any_into_target",
            "held_out_gain",
            "called_for_by",
        ],
    )?;
    for missing in &fit.missing_edges {
        table.text(&missing.edge.source)?;
        table.number(interaction(missing.edge.sign))?;
        table.text(&missing.edge.target)?;
        table.number(short(missing.probability))?;
        table.number(short(missing.target_probability))?;
        table.number(short(missing.held_out_gain))?;
        table.text(&missing.called_for_by.iter().map(|value| describe(fit, value)).join("; "))?;
        table.end_row()?;
    }
    table.finish()
}

/// One row of the predictions of a results folder.
pub struct Predicted<'a> {
    /// The cues that are present.
    pub perturbation: &'a Perturbation,
    /// The time that the values are for, if the model has times.
    pub time: Option<f64>,
    /// The means, the lower ends of the intervals and their upper ends, each for every readout.
    pub values: [Vec<Option<f64>>; 3],
    /// The cues that were never tested like this.
    pub untested: Perturbation,
}

/// Writes the `predictions.csv` of a results folder.
pub fn write_predictions<'a>(
    out: impl io::Write,
    setup: &Setup,
    labels: &Labels,
    rows: impl Iterator<Item = Predicted<'a>>,
) -> io::Result<()> {
    let values = ["AVG", "LOW", "HIGH"]
        .iter()
        .cartesian_product(&labels.readouts)
        .map(|(kind, name)| format!("{kind}:{name}"));
    let header =
        labels.cues.iter().map(|name| format!("TR:{name}")).chain(["DA:ALL".to_owned()]).chain(values);
    let mut table = Writer::new(out, header.chain(["ID:untested".to_owned()]))?;
    for Predicted { perturbation, time, values, untested } in rows {
        setup.cues().try_for_each(|cue| table.flag(perturbation.has(cue)))?;
        table.optional(time)?;
        values.iter().flatten().try_for_each(|value| table.optional(value.map(short)))?;
        table.text(&untested.present().next().map(|_| treatment(labels, &untested)).unwrap_or_default())?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes the `residuals.csv` of an ensemble, in the data's units.
pub fn write_residuals(out: impl io::Write, labels: &Labels, scored: &[Scored]) -> io::Result<()> {
    let mut table =
        Writer::new(out, ["treatment", "time", "readout", "measured", "predicted", "low", "high", "unseen"])?;
    for Scored {
        perturbation,
        time,
        readout,
        value,
        estimate: Estimate { mean, low, high },
        is_unseen,
        ..
    } in scored
    {
        table.text(&treatment(labels, perturbation))?;
        table.number(time)?;
        table.text(&labels.readouts[*readout])?;
        table.number(value)?;
        [mean, low, high].into_iter().try_for_each(|&number| table.number(short(number)))?;
        table.flag(*is_unseen)?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes the `residuals-by-readout.csv` of an ensemble.
pub fn write_errors(out: impl io::Write, labels: &Labels, scored: &[Scored]) -> io::Result<()> {
    let mut table = Writer::new(out, ["readout", "measurements", "mse", "baseline_mse", "covered"])?;
    let by_readout = scored.iter().into_group_map_by(|one| one.readout);
    for (readout, name) in labels.readouts.iter().enumerate() {
        let Some(errors) = by_readout.get(&readout).and_then(|own| Errors::new(own.iter().copied())) else {
            continue;
        };
        table.text(name)?;
        table.number(errors.measurements)?;
        [errors.mse, errors.baseline_mse, errors.covered]
            .into_iter()
            .try_for_each(|number| table.number(short(number)))?;
        table.end_row()?;
    }
    table.finish()
}

/// The readouts that an `accuracy.csv` gives the verdict `none`.
pub fn read_unpredicted(bytes: &[u8]) -> Result<Vec<String>, crate::formats::Error> {
    let table = Table::read(bytes, |cell| cell == "verdict")?;
    let (readout, verdict) = (table.required("readout", "add it")?, table.required("verdict", "add it")?);
    Ok(table
        .rows()
        .filter(|row| row.text(verdict) == "none")
        .map(|row| row.text(readout).to_owned())
        .collect())
}
