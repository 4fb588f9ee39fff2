//! `designs.csv`: a row for each experiment of each design, the most telling first.

use std::io::{self, Write};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::design::{Cost, Designs, Experiment};
use crate::formats::midas::Treatment;
use crate::formats::table::Writer;
use crate::model::{Cue, Setup};

/// Writes the first `limit` of `designs`, and says how many that was. Give it a buffered `out`.
pub fn write(out: impl Write, designs: &Designs, setup: &Setup, limit: usize) -> io::Result<usize> {
    let headings = setup.cues().map(|cue| Treatment::of(setup, cue).to_string()).collect_vec();
    write_with(out, designs, &headings, setup.readouts(), limit, |perturbation, column| {
        Some(perturbation.has(Cue::new(column)))
    })
}

/// The same for any kind of candidate. `cell` gives its value under each of `headings`, if it has one.
pub fn write_with<C>(
    mut out: impl Write,
    designs: &Designs<C>,
    headings: &[String],
    readouts: &[String],
    limit: usize,
    cell: impl Fn(&C, usize) -> Option<bool>,
) -> io::Result<usize> {
    let priced = designs.experiments().any(|experiment| experiment.cost > Cost::default());
    let differences = readouts.iter().map(|name| format!("DIF:{name}")).collect_vec();
    let middle = headings.iter().chain(&differences).map(String::as_str);
    Writer::new(&mut out, ["id"].into_iter().chain(middle).chain(["pairs"]).chain(priced.then_some("cost")))?
        .finish()?;

    // Thousands of designs share a few experiments, so each is formatted once. Its cells are all numbers.
    let format = |experiment: &Experiment<C>| {
        let cells = (0..headings.len()).map(|column| cell(&experiment.candidate, column));
        let cells = cells.map(|value| value.map_or(",", |value| if value { ",1" } else { ",0" })).join("");
        let differences: String = experiment.differences.iter().map(|pairs| format!(",{pairs}")).collect();
        let cost = if priced { format!(",{}", experiment.cost) } else { String::new() };
        format!("{cells}{differences},{}{cost}\n", experiment.pairs)
    };
    let mut formatted = FxHashMap::default();
    let mut written = 0_usize;
    for design in designs.iter().take(limit) {
        let id = written.to_string();
        for &experiment in design.experiments() {
            let cells = formatted.entry(std::ptr::from_ref(experiment)).or_insert_with(|| format(experiment));
            out.write_all(id.as_bytes())?;
            out.write_all(cells.as_bytes())?;
        }
        written += 1;
    }
    Ok(written)
}
