//! `sensitivity`: what each single change to a model does to its score.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;

use boolsieve::formats::feedback::{results, rule_text};
use boolsieve::infer::sensitivity;

use super::feedback::{ConditionArgs, ModelArgs, ScoringArgs, Vocabulary};
use crate::session::{Session, Status};
use crate::summary::object;

/// Find the regulations on which a model's fit depends
///
/// Drops each edge, flips each edge's sign, swaps each AND or OR, and removes each species, one at
/// a time, and scores the model again. Writes sensitivity.csv.
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Example:\n  boolsieve sensitivity fifteen-final.booleannet five-readouts.csv")]
pub struct Args {
    #[command(flatten)]
    #[serde(flatten)]
    model: ModelArgs,
    /// A table of conditions with expected values, or a MIDAS file
    conditions: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    scoring: ScoringArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ConditionArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let model = args.model.read(session)?;
    let conditions = args.reading.read(session, &args.conditions, Vocabulary::Model(&model))?;
    let outcome = sensitivity(&model, &conditions, &args.scoring.scoring(), &session.context)?;
    let found = outcome.value();
    if !outcome.is_proved() {
        session.warn("stopped before every change was tried; responses are relative to those that were");
    }
    let mut output = session.output("sensitivity");
    output.write("sensitivity.csv", |out| results::write_sensitivity(out, found, &model))?;
    let harmless = found.effects.iter().filter(|effect| effect.p_score <= found.p_score).count();
    let results = object!({ "p_score": found.p_score, "changes": found.effects.len(), "harmless": harmless, "complete": outcome.is_proved() });
    output.finish(session, args, results)?;

    session.say(format_args!(
        "p-score {:.4}. Of {} changes, {harmless} leave it no worse.",
        found.p_score,
        found.effects.len()
    ));
    let kinds = found.effects.chunk_by(|a, b| a.change.kind() == b.change.kind());
    let worst = kinds.flat_map(|kind| kind.iter().sorted_by(|a, b| b.p_score.total_cmp(&a.p_score)).take(3));
    let rows = worst.filter(|effect| effect.p_score > found.p_score).map(|effect| {
        let rule = effect.rule.as_ref().map_or("(no rule)".into(), |rule| rule_text(rule, model.names()));
        vec![
            effect.change.kind().into(),
            model.names().name(effect.species).into(),
            rule,
            format!("{:.4}", effect.p_score),
        ]
    });
    if harmless < found.effects.len() {
        session.say("The most harmful of each kind:");
        session.terminal.table(&["change", "species", "becomes", "p-score"], rows);
    }
    Ok(Status::done_if(outcome.is_proved()))
}
