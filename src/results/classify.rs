//! The files of `classify`: a network for each behaviour.

use std::io;

use serde::Serialize;

use super::folder::Folder;
use super::output::Output;
use super::words::{Written, shown_by};
use crate::formats::results::families;
use crate::model::{Dataset, Family};
use crate::score::{Assessment, Discretization};
use crate::words::counted;
use crate::{Context, Outcome};

/// The results in `classify.json`.
#[derive(Default, Serialize)]
pub(super) struct ClassifySummary {
    pub networks: String,
    pub behaviors: Option<usize>,
    pub weighted_mse: Option<f64>,
    pub complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Folder {
    /// Saves the `behaviors` of `networks`, each with its MSE if there is a `dataset`.
    pub fn save_behaviors(
        &mut self,
        behaviors: &Outcome<Family>,
        networks: &Family,
        dataset: Option<&Dataset>,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        let (mut output, mut written) = (self.output("classify"), Written::new(behaviors.is_proved()));
        let assessment = dataset.map(|dataset| assess(behaviors.value(), dataset)).transpose()?;
        let summary = write(&mut output, behaviors.value(), assessment.as_ref())?;
        output.finish(self, options, &summary)?;
        written.say(describe(behaviors.value()));
        written.say_all(summary.weighted_mse.map(|mse| format!("Their mean prediction has MSE {mse:.6}.")));
        if !written.finished {
            let all = counted(networks.networks(), "network");
            written.say(format_args!("Stopped early: the file has {all}."));
        }
        Ok(written)
    }
}

/// Every row needs its MSE, even after a stop, and scoring costs less than classifying did.
pub(super) fn assess(behaviors: &Family, dataset: &Dataset) -> io::Result<Assessment> {
    let assessment =
        Assessment::new(behaviors, dataset, Discretization::default(), &Context::default().single_threaded());
    assessment.map(Outcome::into_value).map_err(io::Error::other)
}

pub(super) fn write(
    output: &mut Output,
    behaviors: &Family,
    assessment: Option<&Assessment>,
) -> io::Result<ClassifySummary> {
    let scores = assessment.map(|assessment| &assessment.scores[..]);
    output.write("behaviors.csv", |out| families::write_behaviors(out, behaviors, scores))?;
    Ok(ClassifySummary {
        networks: behaviors.networks().to_string(),
        behaviors: Some(behaviors.members.len()),
        weighted_mse: assessment.and_then(|assessment| assessment.weighted_mse),
        complete: behaviors.complete,
        reason: None,
    })
}

pub(super) fn describe(behaviors: &Family) -> String {
    let counts = shown_by(behaviors.networks(), behaviors.members.len());
    format!("{counts}: distinct ways of responding to the experiments that the setup allows.")
}
