//! `strategies.csv`, with a row for each strategy, and the statistics of its interventions.

use std::io;

use itertools::Itertools;

use crate::control::{Ranked, Setting};
use crate::formats::results::frequencies;
use crate::formats::table::Writer;
use crate::model::{Frequency, Names, Species};

/// Writes a column for each species that `strategies` use or, if they use none, for each of `goals`.
pub fn write(
    out: impl io::Write,
    names: &Names,
    strategies: &[Vec<Setting>],
    goals: &[Species],
) -> io::Result<()> {
    write_rows(out, names, &strategies.iter().collect_vec(), goals, &[], |_, _| Ok(()))
}

/// The same, followed by how each of the `ranked` fares.
pub fn write_ranked(
    out: impl io::Write,
    names: &Names,
    ranked: &[Ranked],
    goals: &[Species],
) -> io::Result<()> {
    let strategies = ranked.iter().map(|own| &own.strategy).collect_vec();
    write_rows(out, names, &strategies, goals, &["probability", "goals_missed", "untested"], |table, row| {
        let Ranked { probability, missed, untested, .. } = &ranked[row];
        table.decimals([Some(*probability), Some(*missed)])?;
        table.text(&untested.iter().map(|setting| name(setting, names)).join(";"))
    })
}

fn write_rows<W: io::Write>(
    out: W,
    names: &Names,
    strategies: &[&Vec<Setting>],
    goals: &[Species],
    headings: &[&str],
    cells: impl Fn(&mut Writer<W>, usize) -> io::Result<()>,
) -> io::Result<()> {
    let used =
        strategies.iter().copied().flatten().map(|setting| setting.species).unique().sorted().collect_vec();
    let columns = if used.is_empty() { goals } else { &used };
    let treatments = columns.iter().map(|&species| format!("TR:{}", names.name(species)));
    let mut table = Writer::new(out, treatments.chain(headings.iter().map(|&heading| heading.to_owned())))?;
    for (row, strategy) in strategies.iter().enumerate() {
        for &species in columns {
            table.number(strategy.iter().find(|setting| setting.species == species).map_or(0, sign))?;
        }
        cells(&mut table, row)?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes `stats-strategies.csv`.
pub fn write_statistics(out: impl io::Write, names: &Names, strategies: &[Vec<Setting>]) -> io::Result<()> {
    let settings = strategies.iter().flatten().unique().sorted().collect_vec();
    let place = |setting| settings.partition_point(|&other| other < setting);
    let sets = strategies.iter().map(|strategy| strategy.iter().map(place).collect_vec()).collect_vec();
    frequencies::write(out, "intervention", &Frequency::in_sets(settings.len(), &sets), |item| {
        name(settings[item], names)
    })
}

fn name(setting: &Setting, names: &Names) -> String {
    format!("{}={}", names.name(setting.species), sign(setting))
}

fn sign(setting: &Setting) -> i8 {
    if setting.on { 1 } else { -1 }
}
