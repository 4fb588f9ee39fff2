//! `strategies.csv`, with a row for each strategy, and the statistics of its interventions.

use std::io;

use itertools::Itertools;

use crate::control::Setting;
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
    let used = strategies.iter().flatten().map(|setting| setting.species).unique().sorted().collect_vec();
    let columns = if used.is_empty() { goals } else { &used };
    let mut table = Writer::new(out, columns.iter().map(|&species| format!("TR:{}", names.name(species))))?;
    for strategy in strategies {
        for &species in columns {
            table.number(strategy.iter().find(|setting| setting.species == species).map_or(0, sign))?;
        }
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
        format!("{}={}", names.name(settings[item].species), sign(settings[item]))
    })
}

fn sign(setting: &Setting) -> i8 {
    if setting.on { 1 } else { -1 }
}
