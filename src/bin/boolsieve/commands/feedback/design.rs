//! `design --dynamics async`.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use boolsieve::design::{Design, Error, NoDesign};
use boolsieve::formats::experiments::designs;
use boolsieve::infer::Behaviors;
use boolsieve::model::Species;
use boolsieve::words::counted;
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::behaviors::group;
use super::{DynamicsArgs, HoldArgs};
use crate::commands::design::{DesignArgs, is_settled, separation, shared_results};
use crate::session::{Session, Status};
use crate::summary::{joined, object, value};

/// The flags of a design that speak of cues, which a table of conditions does not have.
const ABOUT_CUES: [&str; 8] =
    ["stimuli", "inhibitors", "list", "done", "lab", "distinct_inhibitors", "fewest_inhibitors", "suggest"];

/// Designs experiments for the models in the first of `paths`, by the conditions in the second.
pub fn design(
    session: &mut Session,
    paths: [&Path; 2],
    (dynamics, hold, flags): (&DynamicsArgs, &HoldArgs, &DesignArgs),
    options: &impl Serialize,
) -> Result<Status> {
    let given = value(flags);
    if let Some(flag) = ABOUT_CUES
        .iter()
        .find(|&&flag| ![Value::Null, false.into(), Value::Array(Vec::new())].contains(&given[flag]))
    {
        bail!(
            "--{} does not apply with --dynamics async; choose the candidates with --hold and --holdable",
            flag.replace('_', "-")
        );
    }
    let grouped = group(session, paths, dynamics, hold)?;
    let (summary, finished, behaviors) =
        (value(&grouped.value().summary()), grouped.is_proved(), grouped.into_value());
    let outcome = behaviors.design(&flags.options(), &session.context).map_err(|error| match error {
        Error::TooManyBehaviors(count) => anyhow!(
            "{count} behaviours are too many to design for; list fewer models with `infer --max-models 1000`, \
             which spreads them over all that fit, or lower --hold"
        ),
        other => other.into(),
    })?;
    let (found, candidates, names) =
        (outcome.value(), &behaviors.candidates, behaviors.representatives.names());

    let held = candidates.held_species();
    let headings = held.iter().map(|&species| format!("SET:{}", names.name(species))).collect_vec();
    let readouts = candidates.readouts.iter().map(|&species| names.name(species).to_owned()).collect_vec();
    let mut output = session.output("design");
    let listed = output.write("designs.csv", |out| {
        let cell = |&candidate: &usize, column: usize| candidates.rows[candidate].holds(held[column]);
        designs::write_with(out, found, &headings, &readouts, flags.max_designs.get(), cell)
    })?;

    let first = found.first();
    let settings =
        || first.iter().flat_map(Design::candidates).flat_map(|&candidate| &candidates.rows[candidate].held);
    let unseparated = first.as_ref().map_or(0, |design| design.unseparated().len());
    let own = object!({
        "stimuli": settings().filter(|(_, on)| *on).count(),
        "inhibitors": settings().filter(|(_, on)| !on).count(),
        "reason": found.reason().map(explain),
    });
    output.finish(
        session,
        options,
        joined(joined(summary, shared_results(&outcome, unseparated, listed)), own),
    )?;

    if let Some(design) = &first {
        let standing = if outcome.is_proved() {
            format!("proved the best; {} in all", counted(found.count(), "design"))
        } else {
            "not proved the best".into()
        };
        let (size, separated) = (design.experiments().len(), found.pairs() - unseparated);
        session.say(format_args!("{} ({standing}):", separation(size, separated, found.pairs())));
        print(session, design, &behaviors);
    }
    found.reason().iter().for_each(|reason| session.say(format_args!("No design: {}", explain(reason))));
    Ok(Status::done_if(finished && is_settled(&outcome)))
}

fn print(session: &Session, design: &Design<'_, usize>, behaviors: &Behaviors) {
    let name = |species: &Species| behaviors.representatives.names().name(*species);
    let rows = design.experiments().iter().zip(1..).map(|(experiment, number): (_, usize)| {
        let held = &behaviors.candidates.rows[experiment.candidate].held;
        let [on, off] = [true, false]
            .map(|value| held.iter().filter(|(_, on)| *on == value).map(|(one, _)| name(one)).join(", "));
        let readouts = behaviors.candidates.readouts.iter().zip(&experiment.differences);
        let differing = readouts.filter(|(_, pairs)| **pairs > 0).map(|(one, _)| name(one)).join(", ");
        vec![number.to_string(), on, off, differing, experiment.pairs.to_string()]
    });
    session
        .terminal
        .table(&["Experiment", "Hold on", "Hold off", "Readouts that will differ", "Pairs"], rows);
}

fn explain(reason: &NoDesign) -> &'static str {
    match reason {
        NoDesign::OneBehavior => {
            "there is only one behaviour, so there is nothing to tell apart. Raise --hold, or measure more species."
        }
        NoDesign::NoCandidates => "no experiment is allowed.",
        NoDesign::Inseparable(_) => {
            "some behaviours differ in too few decided values. `--objective pairs` separates the others; \
             a higher --hold or --max-replicates may separate these."
        }
        NoDesign::OverLimits => {
            "no set of --nexp experiments will do. Allow more, or separate the most with `--objective pairs`."
        }
        NoDesign::Stopped => {
            "the search stopped at a limit before it found one. Allow more time, or lower --hold."
        }
    }
}
