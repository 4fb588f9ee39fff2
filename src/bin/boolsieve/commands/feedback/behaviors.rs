//! `classify` and `design` with `--dynamics async`.

use std::path::Path;

use anyhow::{Context as _, Result};
use boolsieve::Outcome;
use boolsieve::formats::feedback::{Vocabulary, models, results};
use boolsieve::infer::{self, Behaviors, Holding};
use boolsieve::model::feedback::Model;
use boolsieve::results::shown_by;
use boolsieve::words::counted;
use itertools::Itertools;
use serde::Serialize;

use super::{ConditionArgs, DynamicsArgs, HEADING, with_hint};
use crate::inputs::warn_if_incomplete;
use crate::session::{Session, Status};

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
    let outcome =
        infer::classify(&models, &conditions, &holding, &dynamics.scoring.scoring(), &session.context);
    let outcome = outcome.map_err(with_hint)?;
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

/// Classifies the models in the first of `paths`, by the conditions in the second.
pub fn classify(
    session: &mut Session,
    paths: [&Path; 2],
    dynamics: &DynamicsArgs,
    hold: &HoldArgs,
    options: &impl Serialize,
) -> Result<Status> {
    let outcome = group(session, paths, dynamics, hold)?;
    let behaviors = outcome.value();
    let mut output = session.output("classify");
    output.write("behaviors.csv", |out| models::write_weighted(out, &behaviors.representatives))?;
    output.write("membership.csv", |out| results::write_membership(out, behaviors))?;
    output.finish(session, options, serde_json::to_value(behaviors.summary())?)?;
    Ok(Status::done_if(outcome.is_proved()))
}
