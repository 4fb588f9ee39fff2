//! `check`.

use std::path::PathBuf;

use anyhow::Result;
use boolsieve::formats::midas::{Meaning, Reading, Role, Treatment};
use boolsieve::inputs::Inputs;
use boolsieve::learn::{self, Problem};
use boolsieve::model::{Dataset, Prior, Setup};
use boolsieve::prepare::Compression;
use boolsieve::prepare::Error::TooManyClauses;
use boolsieve::validation;
use boolsieve::words::list;
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::learn::{ProblemArgs, hint, warn_of_obstacles};
use crate::inputs::{self, StudyArgs};
use crate::session::{InFile, Session, Status};
use crate::summary::object;

/// How many cycles or disagreements are printed. check.json has them all.
const PRINTED: usize = 10;

/// Show how a prior and data are understood, and how large the search would be
///
/// Nothing is learned. Writes check.json, which has every list in full.
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  boolsieve check prior.sif data.csv --length 2")]
pub struct Args {
    /// The prior: SIF, or a model whose regulations are taken
    prior: PathBuf,
    /// The measurements: MIDAS or a long table, as text or .xlsx
    data: PathBuf,
    /// The time point whose replicates are compared [default: all after 0]
    time: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    #[serde(flatten)]
    study: StudyArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let results = session.abandonable(|session| examine(args, session))?;
    session.output("check").finish(session, args, results)?;
    Ok(Status::Done)
}

fn examine(args: &Args, session: &mut Session) -> Result<Value> {
    let Inputs { prior, setup, files, .. } =
        args.study.inputs(session, &args.prior, &[&args.data], &args.problem.always_on)?;
    let measurements = &files[0].1;
    let time = measurements.time(args.time.or(measurements.times().pop())).in_file(&args.data)?;
    let dataset = measurements.at_despite_effects(time).in_file(&args.data)?.project(&setup);
    if let Err(error) = measurements.at(Some(time)) {
        let flags = inputs::flags(&error).unwrap_or_default();
        session.warn(format_args!("learning would be refused: {error} ({flags})"));
    }
    inputs::warn_in(session, &args.data, &measurements.left_out_at(time));
    session.context.check()?;

    let mut results = columns(session, measurements, dataset.setup(), &prior);
    results["times"] = times(session, measurements, args.time);
    results["prior"] = shape(session, &prior, dataset.setup());
    results["search"] = match Problem::new(&prior, &dataset, &args.problem.options()?) {
        Ok(problem) => search(session, &problem),
        Err(error @ (learn::Error::Prior(TooManyClauses { .. }) | learn::Error::TooLarge { .. })) => {
            let clauses = if let learn::Error::Prior(TooManyClauses { clauses, .. }) = error {
                Some(clauses)
            } else {
                None
            };
            session.warn(format_args!(
                "learning would be refused: {error}; {}",
                hint(&error).unwrap_or_default()
            ));
            object!({ "clauses": clauses, "within_limit": false })
        }
        Err(error) => return Err(error).in_file(&args.prior),
    };
    Ok(results)
}

/// What each column was taken for.
fn columns(session: &Session, measurements: &Reading, setup: &Setup, prior: &Prior) -> Value {
    let roles =
        [("Stimuli", setup.stimuli()), ("Inhibitors", setup.inhibitors()), ("Readouts", setup.readouts())];
    for (kind, names) in
        roles.into_iter().chain(Some(("Always on", setup.always_on())).filter(|(_, names)| !names.is_empty()))
    {
        session.say(
            format_args!("{kind} ({}): {}", names.len(), names.join(", "))
                .to_string()
                .trim_end_matches([':', ' ']),
        );
    }
    if let Some(chosen) = &measurements.cell_line {
        let others = measurements.cell_lines.iter().filter(|&line| line != chosen).join(", ");
        session.say(format_args!(
            "Cell line: {chosen}{}",
            if others.is_empty() { others } else { format!(" (not read: {others})") }
        ));
    }

    let role = |meaning: &Meaning| match (meaning.role, &meaning.species) {
        (Some(Role::Stimulus), _) => "stimulus",
        (Some(Role::Inhibitor), _) => "inhibitor",
        (None, Some(_)) => "readout",
        (None, None) => "not used",
    };
    let notable = measurements.meanings.iter().filter(|meaning| !meaning.is_literal()).collect_vec();
    if !notable.is_empty() {
        let rows = notable.iter().map(|meaning| {
            vec![meaning.column.clone(), role(meaning).into(), meaning.species.clone().unwrap_or_default()]
        });
        session.say("");
        session.terminal.table(&["Column", "Read as", "Species"], rows);
    }
    let named = setup.species().unique();
    let columns = measurements.meanings.iter().map(
        |meaning| object!({ "column": meaning.column, "role": role(meaning), "species": meaning.species }),
    );
    object!({
        "stimuli": setup.stimuli(),
        "inhibitors": setup.inhibitors(),
        "readouts": setup.readouts(),
        "always_on": setup.always_on(),
        "cell_lines": measurements.cell_lines,
        "cell_line": measurements.cell_line,
        "columns": columns.collect_vec(),
        "unmatched": named.filter(|name| prior.names().get(name).is_none()).collect_vec(),
    })
}

/// What there is at each time, and the replicates that disagree at the `chosen` one or after 0.
fn times(session: &Session, measurements: &Reading, chosen: Option<f64>) -> Value {
    let (mut rows, mut conflicts, mut results) = (Vec::new(), Vec::new(), Vec::new());
    for (time, dataset) in measurements.by_time() {
        let (experiments, values) = (dataset.experiments(), dataset.measurements().count());
        let conditions = experiments.iter().map(|experiment| &experiment.perturbation).unique().count();
        let missing = experiments.len() * dataset.setup().readouts().len() - values;
        let counts = [experiments.len(), conditions, values, missing].map(|count| count.to_string());
        rows.push([time.to_string()].into_iter().chain(counts).collect());

        let disagreements = disagreements(&dataset, time);
        results.push(object!({
            "time": time,
            "experiments": experiments.len(),
            "conditions": conditions,
            "values": values,
            "missing": missing,
            "disagreements": disagreements,
        }));
        if chosen.map_or(time > 0.0, |chosen| chosen == time) {
            conflicts.extend(disagreements);
        }
    }
    session.say("");
    session.terminal.table(&["Time", "Experiments", "Conditions", "Values", "Missing"], rows);
    if chosen.is_none() && measurements.time(None).is_err() {
        session.say("`run` and `learn` will need one of these as TIME.");
    }
    if !conflicts.is_empty() {
        session
            .say(format_args!("\nReplicates that disagree on whether a readout is on: {}", conflicts.len()));
        let rows = conflicts.iter().take(PRINTED).map(|Conflict { time, condition, readout, low, high }| {
            let condition = if condition.is_empty() { "untreated".to_owned() } else { condition.join(" + ") };
            vec![time.to_string(), condition, readout.clone(), format!("{low:.2}"), format!("{high:.2}")]
        });
        session.terminal.table(&["Time", "Condition", "Readout", "Lowest", "Highest"], rows);
    }
    results.into()
}

#[derive(Serialize)]
struct Conflict {
    #[serde(skip)]
    time: f64,
    condition: Vec<String>,
    readout: String,
    low: f64,
    high: f64,
}

fn disagreements(dataset: &Dataset, time: f64) -> Vec<Conflict> {
    let found = validation::disagreements(dataset).into_iter().map(|found| Conflict {
        time,
        condition: found.perturbation.present().map(|cue| Treatment::of(dataset.setup(), cue).name).collect(),
        readout: found.readout.to_owned(),
        low: found.low,
        high: found.high,
    });
    found.collect()
}

/// The size of the prior, its cycles, and what compression makes of it.
fn shape(session: &Session, prior: &Prior, setup: &Setup) -> Value {
    let size = |prior: &Prior| {
        let gates = prior.names().species().filter(|&species| prior.is_gate(species)).count();
        (prior.names().len() - gates, prior.edges().len(), gates)
    };
    let is_species = |name: &&str| prior.names().get(name).is_none_or(|species| !prior.is_gate(species));
    let ((species, edges, gates), mut cycles) = (size(prior), prior.feedback_groups());
    cycles.iter_mut().for_each(|group| group.retain(is_species));
    let with_gates = if gates > 0 { format!(", {gates} AND gates") } else { String::new() };
    session.say(format_args!("\nPrior: {species} species, {edges} edges{with_gates}"));
    for group in cycles.iter().take(PRINTED) {
        session.say(format_args!("Cycles among {} species: {}", group.len(), list(group)));
    }
    session.say(if cycles.is_empty() {
        "It has no cycle."
    } else {
        "A learned network may use any edge of a cycle, but not all of them."
    });

    let compression = Compression::new(prior, setup);
    let (kept_species, kept_edges, _) = size(compression.prior());
    let removed = compression.removed().iter().map(String::as_str).filter(is_species).collect_vec();
    let names = if removed.is_empty() { String::new() } else { format!(": {}", list(&removed)) };
    session.say(format_args!(
        "Compression leaves {kept_species} species and {kept_edges} edges, and removes {}{names}",
        removed.len()
    ));
    object!({
        "species": species,
        "edges": edges,
        "gates": gates,
        "cycles": cycles,
        "removed": removed,
        "compressed_species": kept_species,
        "compressed_edges": kept_edges,
    })
}

fn search(session: &mut Session, problem: &Problem) -> Value {
    let (clauses, usable, blocking) =
        (problem.catalog().len(), problem.usable_clauses(), problem.candidates().blocking_species());
    session.say(format_args!(
        "Search: {clauses} candidate clauses, of which {usable} lie on a path from a stimulus to a readout (at most 2^{usable} networks)"
    ));
    warn_of_obstacles(session, problem);
    object!({
        "clauses": clauses,
        "within_limit": true,
        "usable_clauses": usable,
        "unreachable_readouts": problem.candidates().unreachable_readouts().collect_vec(),
        "blocking_species": blocking,
    })
}
