//! `score` on a network with feedback.

use std::path::Path;

use anyhow::Result;
use boolsieve::attractors;
use boolsieve::formats::feedback::Vocabulary;
use boolsieve::model::feedback::Model;
use boolsieve::simulate::feedback;
use serde::Serialize;

use super::{DynamicsArgs, Source, read_observations};
use crate::session::{Session, Status};

/// Scores `model` on `data`. `options` are recorded in the summary.
pub fn score(
    session: &mut Session,
    model: &Model,
    data: &Source,
    config: Option<&Path>,
    dynamics: &DynamicsArgs,
    options: &impl Serialize,
) -> Result<Status> {
    let scoring = dynamics.scoring.scoring();
    if dynamics.by_attractors() {
        let (observations, _) = read_observations(session, data, config, model, &scoring.bins)?;
        let agreement = attractors::score(model, &observations, &session.context)?;
        return session.conclude(|folder| folder.save_agreement(&agreement, options));
    }
    let conditions = data.read(session, Vocabulary::Model(model))?;
    let score = feedback::score(model, &conditions, &scoring, &session.context)?;
    session.conclude(|folder| folder.save_p_score(score.value(), options))
}
