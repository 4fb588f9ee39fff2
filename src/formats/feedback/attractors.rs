//! The tables of results about attractors and refined models, which are written and never read back.

use std::io::{self, Write};

use itertools::Itertools;

use super::rule_text;
use crate::attractors::{Attractors, Finding};
use crate::formats::table::Writer;
use crate::model::{Names, Sign, Species};
use crate::refine::{EdgeUse, Learned, Refinement};
use crate::words::rounded;

/// What a condition holds, as in `ABA=1, ROS=0`.
pub(crate) fn treatments(held: &[(Species, bool)], names: &Names) -> String {
    held.iter().map(|&(species, on)| format!("{}={}", names.name(species), u8::from(on))).join(", ")
}

/// Writes `condition,attractor,fixed_point`, and then each species as 1, 0, or 0.5 if it is free.
pub fn write_attractors(out: impl Write, found: &Attractors) -> io::Result<()> {
    let mut table =
        Writer::new(out, ["condition", "attractor", "fixed_point"].into_iter().chain(found.species.iter()))?;
    for one in &found.by_condition {
        for (space, number) in one.spaces.iter().zip(1_usize..) {
            table.text(&one.condition)?;
            table.number(number)?;
            table.flag(!space.contains(&None))?;
            space.iter().try_for_each(|value| table.number(value.map_or(0.5, f64::from)))?;
            table.end_row()?;
        }
    }
    table.finish()
}

/// Writes each observation beside the model's prediction, and what it earns.
pub fn write_findings<'a>(
    out: impl Write,
    findings: impl IntoIterator<Item = &'a Finding>,
    names: &Names,
) -> io::Result<()> {
    let mut table = Writer::new(
        out,
        ["id", "held", "species", "observed", "prediction", "agreement", "weight", "earned"],
    )?;
    for Finding { observation: one, prediction, agreement, earned } in findings {
        let texts =
            [&one.id, &treatments(&one.held, names), names.name(one.species), &one.category.to_string()];
        texts.iter().try_for_each(|text| table.text(text))?;
        [prediction, agreement, &one.weight, earned]
            .iter()
            .try_for_each(|&&number| table.number(rounded(number)))?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes each changed rule, with the IDs of the observations that it gains and loses.
pub fn write_changes(out: impl Write, found: &Refinement) -> io::Result<()> {
    let names = found.model.names();
    let ids = |rows: &[usize]| rows.iter().map(|&row| &found.after.findings[row].observation.id).join("; ");
    let mut table =
        Writer::new(out, ["species", "old", "new", "gains", "loses", "worth", "same", "changed", "runs"])?;
    for change in &found.changes {
        let old = change.old.as_ref().map_or_else(String::new, |rule| rule_text(rule, names));
        let texts = [
            names.name(change.species),
            &old,
            &rule_text(&change.new, names),
            &ids(&change.gained),
            &ids(&change.lost),
        ];
        texts.iter().try_for_each(|text| table.text(text))?;
        table.optional(change.worth)?;
        [change.same, change.changed, change.runs].iter().try_for_each(|&share| table.optional(share))?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes each edge of the prior, with the shares of the learned networks that use it.
pub fn write_edge_uses(out: impl Write, found: &Learned) -> io::Result<()> {
    let names = found.model.names();
    let mut table =
        Writer::new(out, ["source", "interaction", "target", "frequency", "feedback", "in_loop"])?;
    for &EdgeUse { edge, is_feedback, frequency, in_loop } in &found.edges {
        table.text(names.name(edge.source))?;
        table.number(if edge.sign == Sign::Positive { 1 } else { -1 })?;
        table.text(names.name(edge.target))?;
        table.number(frequency)?;
        table.flag(is_feedback)?;
        table.number(in_loop)?;
        table.end_row()?;
    }
    table.finish()
}
