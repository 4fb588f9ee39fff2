//! `sensitivity`: what each single change to a model does to its score.

use std::path::PathBuf;

use anyhow::Result;
use boolsieve::formats::feedback::Vocabulary;
use boolsieve::infer::sensitivity;

use super::feedback::{ConditionArgs, ModelArgs, ScoringArgs};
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
    session.conclude(|folder| folder.save_sensitivity(outcome.value(), args))
}
