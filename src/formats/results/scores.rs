//! The tables of `score`. Networks and experiments are numbered from 1, in the order of their files.

use std::io;

use crate::formats::table::Writer;
use crate::learn::edges::Unexplained;
use crate::model::{Dataset, Family};
use crate::score::{Misfit, Residual, Score};
use crate::words::rounded;

const EXPERIMENT: [&str; 3] = ["experiment", "stimuli", "inhibitors"];
const MISFIT: [&str; 3] = ["measurements", "mean_residual", "mse"];

/// Writes the score of each member of `family` that has one.
pub fn write(out: impl io::Write, family: &Family, scores: &[Score]) -> io::Result<()> {
    let mut table = Writer::new(out, ["network", "rss", "mse", "size", "networks"])?;
    for ((score, member), number) in scores.iter().zip(&family.members).zip(1_u64..) {
        let cells: [&dyn std::fmt::Display; 5] =
            [&number, &score.rss, &rounded(score.mse), &score.size, &member.weight];
        cells.iter().try_for_each(|cell| table.number(cell))?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes a row for each measurement.
pub fn write_residuals(out: impl io::Write, dataset: &Dataset, residuals: &[Residual]) -> io::Result<()> {
    let mut table =
        Writer::new(out, EXPERIMENT.into_iter().chain(["readout", "measured", "predicted", "residual"]))?;
    for residual in residuals {
        describe(&mut table, dataset, residual.experiment)?;
        table.text(&dataset.setup().readouts()[residual.readout])?;
        let numbers = [residual.measured, rounded(residual.predicted), rounded(residual.error())];
        numbers.iter().try_for_each(|number| table.number(number))?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes a row for each readout of `misfits`.
pub fn write_by_readout(out: impl io::Write, dataset: &Dataset, misfits: &[Misfit]) -> io::Result<()> {
    let mut table = Writer::new(out, ["readout"].into_iter().chain(MISFIT))?;
    for misfit in misfits {
        table.text(&dataset.setup().readouts()[misfit.index])?;
        end_with(&mut table, misfit)?;
    }
    table.finish()
}

/// Writes a row for each experiment of `misfits`.
pub fn write_by_experiment(out: impl io::Write, dataset: &Dataset, misfits: &[Misfit]) -> io::Result<()> {
    let mut table = Writer::new(out, EXPERIMENT.into_iter().chain(MISFIT))?;
    for misfit in misfits {
        describe(&mut table, dataset, misfit.index)?;
        end_with(&mut table, misfit)?;
    }
    table.finish()
}

/// Writes a row for each measurement that no network explains.
pub fn write_unexplained(
    out: impl io::Write,
    dataset: &Dataset,
    unexplained: &[Unexplained],
) -> io::Result<()> {
    let mut table = Writer::new(out, EXPERIMENT.into_iter().chain(["readout", "measured", "predicted"]))?;
    for &Unexplained { experiment, readout, measured } in unexplained {
        describe(&mut table, dataset, experiment)?;
        table.text(&dataset.setup().readouts()[readout])?;
        table.number(measured)?;
        table.flag(measured < 0.5)?;
        table.end_row()?;
    }
    table.finish()
}

fn describe<W: io::Write>(table: &mut Writer<W>, dataset: &Dataset, experiment: usize) -> io::Result<()> {
    let (setup, perturbation) = (dataset.setup(), &dataset.experiments()[experiment].perturbation);
    table.number(experiment + 1)?;
    setup.describe(perturbation, ";").iter().try_for_each(|names| table.text(names))
}

fn end_with<W: io::Write>(table: &mut Writer<W>, misfit: &Misfit) -> io::Result<()> {
    table.number(misfit.measurements)?;
    table.number(rounded(misfit.mean_residual))?;
    table.number(rounded(misfit.mse))?;
    table.end_row()
}
