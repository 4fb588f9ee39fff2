//! `classify` and `design` on networks with feedback.

use std::path::Path;

use anyhow::{Context as _, Result};
use boolsieve::Outcome;
use boolsieve::formats::feedback::{Vocabulary, models};
use boolsieve::infer::{self, Behaviors, Dynamics, Holding};
use boolsieve::model::feedback::Model;
use boolsieve::results::shown_by;
use boolsieve::words::counted;
use itertools::Itertools;
use serde::Serialize;

use super::{ConditionArgs, DynamicsArgs, HEADING};
use crate::inputs::warn_if_incomplete;
use crate::session::Session;

/// Which experiments could be done on networks with feedback.
#[derive(clap::Args, Serialize)]
pub struct HoldArgs {
    /// An experiment sets the inputs, and holds up to this many other species on or off
    #[arg(long, value_name = "N", default_value_t = Holding::default().most, help_heading = HEADING)]
    hold: usize,
    /// The species that an experiment can hold [default: all]
    #[arg(long, value_name = "SPECIES", value_delimiter = ',', help_heading = HEADING)]
    holdable: Option<Vec<String>>,
}

/// Reads a table of models and its conditions, and groups the models.
pub fn group(
    session: &mut Session,
    [path, conditions]: [&Path; 2],
    dynamics: &DynamicsArgs,
    hold: &HoldArgs,
) -> Result<Outcome<Behaviors>> {
    let models = session.read(path, models::read)?;
    warn_if_incomplete(session, path, models.complete);
    let frame = Model::new(models.names().clone());
    let conditions = ConditionArgs::default().read(session, conditions, Vocabulary::Model(&frame))?;
    let species = hold
        .holdable
        .as_ref()
        .map(|names| names.iter().map(|name| models.names().resolve(name)).try_collect());
    let holding = Holding { most: hold.hold, species: species.transpose().context("--holdable")? };
    let scoring = dynamics.scoring.scoring();
    let dynamics = if dynamics.by_attractors() {
        Dynamics::Attractors(scoring.bins)
    } else {
        Dynamics::Asynchronous(scoring)
    };
    let outcome = infer::classify(&models, &conditions, &holding, &dynamics, &session.context)?;
    let (done, weights) = (outcome.value().membership.len(), outcome.value().weights());
    if !outcome.is_proved() {
        session.warn(format_args!(
            "stopped after {done} of {} models; the results hold only for those",
            models.len()
        ));
    }
    let candidates = counted(outcome.value().candidates.rows.len(), "candidate experiment");
    session.say(format_args!("{} under {candidates}.", shown_by(weights.iter().sum(), weights.len())));
    Ok(outcome)
}
