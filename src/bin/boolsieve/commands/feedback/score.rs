//! `score --dynamics async`.

use std::path::Path;

use anyhow::Result;
use boolsieve::formats::feedback::{Vocabulary, results::write_comparisons};
use boolsieve::simulate::feedback::{self, Comparison, ScoreSummary};
use serde::Serialize;

use super::files::read_model;
use super::{DynamicsArgs, Source};
use crate::session::{Session, Status};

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
    let score =
        feedback::score(&model, &conditions, &dynamics.scoring.scoring(), &session.context)?.into_value();
    let summary @ ScoreSummary { values, mismatches, undecided, complete, .. } = score.summary();
    if !complete {
        let all = conditions.measurements();
        session.warn(format_args!("stopped after {values} of {all} values; the score holds only for those"));
    }
    if undecided > 0 {
        session.warn(format_args!(
            "values too near the edge of a level to decide, which count as the level nearer to what is \
             expected: {undecided}; a higher --max-replicates may decide them"
        ));
    }
    let mut output = session.output("score");
    output.write("values.csv", |out| write_comparisons(out, &score.comparisons, &score))?;
    output.write("mismatches.csv", |out| write_comparisons(out, score.mismatches(), &score))?;
    output.finish(session, options, serde_json::to_value(summary)?)?;

    if let Some(p_score) = score.p_score {
        session.say(format_args!(
            "p-score {p_score:.4}: {mismatches} of {values} values differ from those expected."
        ));
    }
    let rows = score.mismatches().take(SHOWN).map(|Comparison { condition, species, expected, reading }| {
        let (condition, species) =
            (conditions.rows[*condition].name.clone(), model.names().name(*species).into());
        let (value, level) = (format!("{:.3}", reading.value), reading.levels.to_string());
        vec![condition, species, expected.value().to_string(), value, level]
    });
    if mismatches > 0 {
        session.terminal.table(&["condition", "species", "expected", "value", "level"], rows);
    }
    Ok(Status::done_if(complete))
}
