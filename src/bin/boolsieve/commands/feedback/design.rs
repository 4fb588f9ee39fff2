//! `design --dynamics async`.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use boolsieve::design::{Design, Error, NoDesign};
use boolsieve::formats::experiments::designs;
use boolsieve::infer::Behaviors;
use boolsieve::model::Species;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::behaviors::group;
use super::{DynamicsArgs, HoldArgs};
use crate::commands::design::DesignArgs;
use crate::session::{Session, Status};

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
    let given = serde_json::to_value(flags)?;
    if let Some(flag) =
        ABOUT_CUES.iter().find(|&&flag| ![Value::Null, json!(false), json!([])].contains(&given[flag]))
    {
        bail!(
            "--{} does not apply with --dynamics async; choose the candidates with --hold and --holdable",
            flag.replace('_', "-")
        );
    }
    let (behaviors, mut summary, finished) = group(session, paths, dynamics, hold)?;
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
    let separated = first.as_ref().map_or(0, |design| found.pairs() - design.unseparated().len());
    let results = [
        ("perturbations", json!(first.as_ref().map_or(0, |design| design.experiments().len()))),
        ("differences", json!(first.as_ref().map_or(0, Design::differences))),
        ("stimuli", json!(settings().filter(|(_, on)| *on).count())),
        ("inhibitors", json!(settings().filter(|(_, on)| !on).count())),
        ("designs", json!(found.count().to_string())),
        ("designs_listed", json!(listed)),
        ("pairs", json!(found.pairs())),
        ("pairs_separated", json!(separated)),
        ("optimal", json!(outcome.is_proved())),
        ("heuristic", json!(found.is_heuristic())),
        ("reason", json!(found.reason().map(explain))),
    ];
    results.into_iter().for_each(|(key, value)| summary[key] = value);
    output.finish(session, options, summary)?;

    if let Some(design) = &first {
        let standing = if outcome.is_proved() {
            format!("{} design(s) tie", found.count())
        } else {
            "not proved the best".into()
        };
        let size = design.experiments().len();
        session.say(format_args!(
            "{size} experiment(s) separate {separated} of the {} pairs ({standing}):",
            found.pairs()
        ));
        print(session, design, &behaviors);
    }
    found.reason().iter().for_each(|reason| session.say(format_args!("No design: {}", explain(reason))));
    Ok(Status::done_if(finished && (outcome.is_proved() || found.is_heuristic())))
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
