//! The tables of results about networks with feedback, which are written and never read back.

use std::io::{self, Write};

use super::rule_text;
use crate::formats::table::Writer;
use crate::infer::{Behaviors, Change, Inference, RuleFrequency, Sensitivity};
use crate::model::Names;
use crate::model::feedback::Rule;
use crate::simulate::feedback::{Comparison, Evidence, Score, Simulation};

fn optional_rule(rule: Option<&Rule>, names: &Names) -> String {
    rule.map_or_else(String::new, |rule| rule_text(rule, names))
}

/// Writes `condition`, and then each species' last value; or else the data that were asked for.
pub fn write_simulation(out: impl Write, simulation: &Simulation) -> io::Result<()> {
    let Simulation { species: names, conditions, courses, data, .. } = simulation;
    if let Some(data) = data {
        return super::conditions::write(out, data, names);
    }
    let mut table = Writer::new(out, ["condition"].into_iter().chain(names.iter()))?;
    for course in courses {
        table.text(&conditions.rows[course.condition].name)?;
        course.values.iter().try_for_each(|value| table.number(value))?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes `condition` and `round`, and then each species' value. Round 0 is the start.
pub fn write_trajectory(out: impl Write, simulation: &Simulation) -> io::Result<()> {
    let Simulation { species: names, conditions, courses, .. } = simulation;
    let mut table = Writer::new(out, ["condition", "round"].into_iter().chain(names.iter()))?;
    for course in courses {
        for (round, values) in course.trajectory.iter().enumerate() {
            table.text(&conditions.rows[course.condition].name)?;
            table.number(round)?;
            values.iter().try_for_each(|value| table.number(value))?;
            table.end_row()?;
        }
    }
    table.finish()
}

/// Writes each expected level beside the model's value, with how that was found.
pub fn write_comparisons<'a>(
    out: impl Write,
    comparisons: impl IntoIterator<Item = &'a Comparison>,
    score: &Score,
) -> io::Result<()> {
    let Score { species: names, conditions, .. } = score;
    let header = [
        "condition",
        "species",
        "expected",
        "value",
        "level",
        "difference",
        "evidence",
        "replicates",
        "decided",
    ];
    let mut table = Writer::new(out, header)?;
    for comparison @ Comparison { condition, species, expected, reading } in comparisons {
        table.text(&conditions.rows[*condition].name)?;
        table.text(names.name(*species))?;
        let nearest = (*expected).clamp(reading.levels.low, reading.levels.high);
        [expected.value(), reading.value, nearest.value(), comparison.difference()]
            .iter()
            .try_for_each(|value| table.number(value))?;
        let (evidence, replicates) = match reading.evidence {
            Evidence::Spreading => ("spreading", 0),
            Evidence::Exact => ("exact", 0),
            Evidence::Sample(replicates) => ("sample", replicates),
        };
        table.text(evidence)?;
        table.number(replicates)?;
        table.flag(reading.levels.is_decided())?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes `species,rule,frequency`.
pub fn write_frequencies(out: impl Write, found: &Inference) -> io::Result<()> {
    let (frequencies, names) = (&found.frequencies, found.models.names());
    let mut table = Writer::new(out, ["species", "rule", "frequency"])?;
    for RuleFrequency { species, rule, frequency, .. } in frequencies {
        table.text(names.name(*species))?;
        table.text(&optional_rule(rule.as_ref(), names))?;
        table.number(frequency)?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes `change,species,regulator,rule,p_score,response`.
pub fn write_sensitivity(out: impl Write, sensitivity: &Sensitivity) -> io::Result<()> {
    let names = &sensitivity.species;
    let mut table = Writer::new(out, ["change", "species", "regulator", "rule", "p_score", "response"])?;
    for effect in &sensitivity.effects {
        table.text(effect.change.kind())?;
        table.text(names.name(effect.species))?;
        table.text(match effect.change {
            Change::Drop(regulator) | Change::Flip(regulator) => names.name(regulator),
            Change::Swap(_) | Change::Remove => "",
        })?;
        table.text(&optional_rule(effect.rule.as_ref(), names))?;
        table.number(effect.p_score)?;
        table.number(effect.response)?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes `model,behavior`: the row of each model, and that of its behaviour, both from 1.
pub fn write_membership(out: impl Write, behaviors: &Behaviors) -> io::Result<()> {
    let mut table = Writer::new(out, ["model", "behavior"])?;
    for (model, behavior) in behaviors.membership.iter().enumerate() {
        table.number(model + 1)?;
        table.number(behavior + 1)?;
        table.end_row()?;
    }
    table.finish()
}
