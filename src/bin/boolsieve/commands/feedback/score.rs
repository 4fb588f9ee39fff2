//! `score --dynamics async`.

use std::path::Path;

use anyhow::Result;
use boolsieve::formats::feedback::results::write_comparisons;
use boolsieve::simulate::feedback::{self, Comparison};
use itertools::Itertools;
use serde::Serialize;

use super::files::read_model;
use super::{DynamicsArgs, Source, Vocabulary};
use crate::session::{Session, Status};
use crate::summary::object;

/// The most mismatches that are printed.
const SHOWN: usize = 20;

/// Scores the model in `path`, or in its `row`. `options` are recorded in the summary.
pub fn score(
    session: &mut Session,
    (path, row): (&Path, Option<usize>),
    conditions: &Source,
    dynamics: &DynamicsArgs,
    options: &impl Serialize,
) -> Result<Status> {
    let model = read_model(session, path, row)?;
    let conditions = conditions.read(session, Vocabulary::Model(&model))?;
    let score = feedback::score(&model, &conditions, &dynamics.scoring.scoring(), &session.context)?;
    let mismatches = score.comparisons.iter().filter(|one| one.difference() > 0.0).collect_vec();
    let undecided = score.comparisons.iter().filter(|one| !one.reading.levels.is_decided()).count();
    if undecided > 0 {
        session.warn(format_args!(
            "values too near the edge of a level to decide, which count as the level nearer to what is \
             expected: {undecided}; a higher --max-replicates may decide them"
        ));
    }

    let mut output = session.output("score");
    output
        .write("values.csv", |out| write_comparisons(out, &score.comparisons, &conditions, model.names()))?;
    output.write("mismatches.csv", |out| {
        write_comparisons(out, mismatches.iter().copied(), &conditions, model.names())
    })?;
    let results = object!({
        "p_score": score.p_score, "values": score.comparisons.len(), "mismatches": mismatches.len(),
        "undecided": undecided, "rounds": score.rounds,
    });
    output.finish(session, options, results)?;

    session.say(format_args!(
        "p-score {:.4}: {} of {} values differ from those expected.",
        score.p_score,
        mismatches.len(),
        score.comparisons.len()
    ));
    let row = |Comparison { condition, species, expected, reading }: &Comparison| {
        let (condition, species) =
            (conditions.rows[*condition].name.clone(), model.names().name(*species).into());
        vec![
            condition,
            species,
            expected.value().to_string(),
            format!("{:.3}", reading.value),
            reading.levels.to_string(),
        ]
    };
    if !mismatches.is_empty() {
        session.terminal.table(
            &["condition", "species", "expected", "value", "level"],
            mismatches.into_iter().take(SHOWN).map(row),
        );
    }
    Ok(Status::Done)
}
