//! `sensitivity`: what each single change to a model does to its score.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;

use boolsieve::formats::feedback::{Vocabulary, results};
use boolsieve::infer::{Effect, SensitivitySummary, sensitivity};

use super::feedback::{ConditionArgs, ModelArgs, ScoringArgs, shown};
use crate::session::{Session, Status};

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
    let found = outcome.into_value();
    let summary @ SensitivitySummary { changes, harmless, .. } = found.summary();
    if !found.complete {
        session.warn("stopped before every change was tried; responses are relative to those that were");
    }
    let mut output = session.output("sensitivity");
    output.write("sensitivity.csv", |out| results::write_sensitivity(out, &found))?;
    output.finish(session, args, serde_json::to_value(summary)?)?;

    if let Some(p_score) = found.p_score {
        session
            .say(format_args!("p-score {p_score:.4}. Of {changes} changes, {harmless} leave it no worse."));
    }
    let kinds = found.harmful().chunk_by(|effect| effect.change.kind());
    let worst = kinds
        .into_iter()
        .flat_map(|(_, kind)| kind.sorted_by(|a, b| b.p_score.total_cmp(&a.p_score)).take(3));
    let rows = worst.map(|Effect { change, species, rule, p_score, .. }| {
        let (species, rule) = (model.names().name(*species), shown(rule.as_ref(), model.names()));
        vec![change.kind().into(), species.into(), rule, format!("{p_score:.4}")]
    });
    if harmless < changes {
        session.say("The most harmful of each kind:");
        session.terminal.table(&["change", "species", "becomes", "p-score"], rows);
    }
    Ok(Status::done_if(found.complete))
}
