//! `check.json`: how a prior and a table of measurements are understood, and how large the search would be.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::folder::Folder;
use super::words::Written;
use crate::formats::midas::{Meaning, Reading, Role, Treatment};
use crate::inputs::Inputs;
use crate::learn::{self, Problem};
use crate::model::{Prior, Setup};
use crate::prepare::{self, Compression};
use crate::validation::disagreements;
use crate::words::{list, treatment};

/// How many cycles or disagreements are told. The file has them all.
const TOLD: usize = 10;

#[derive(Serialize)]
struct CheckSummary<'a> {
    stimuli: &'a [String],
    inhibitors: &'a [String],
    readouts: &'a [String],
    always_on: &'a [String],
    cell_lines: &'a [String],
    cell_line: &'a Option<String>,
    columns: Vec<Column<'a>>,
    unmatched: Vec<&'a String>,
    times: Vec<Time>,
    prior: Shape<'a>,
    search: SearchSize<'a>,
}

#[derive(Serialize)]
struct Column<'a> {
    column: &'a str,
    role: &'static str,
    species: &'a Option<String>,
}

#[derive(Serialize)]
struct Time {
    time: f64,
    experiments: usize,
    conditions: usize,
    values: usize,
    missing: usize,
    disagreements: Vec<Disagreement>,
}

#[derive(Serialize)]
struct Disagreement {
    condition: Vec<String>,
    readout: String,
    low: f64,
    high: f64,
}

#[derive(Serialize)]
struct Shape<'a> {
    species: usize,
    edges: usize,
    gates: usize,
    cycles: Vec<Vec<&'a str>>,
    removed: Vec<String>,
    compressed_species: usize,
    compressed_edges: usize,
}

#[derive(Default, Serialize)]
struct SearchSize<'a> {
    clauses: Option<u64>,
    within_limit: bool,
    usable_clauses: Option<usize>,
    unreachable_readouts: Option<Vec<&'a str>>,
    blocking_species: Option<Vec<&'a str>>,
}

impl Folder {
    /// Describes the prior and the first table of `inputs`, with the replicates at `time` or after 0.
    /// `problem` is what they make, or the limit that they pass.
    pub fn save_check(
        &mut self,
        inputs: &Inputs,
        time: Option<f64>,
        problem: &Result<Problem, learn::Error>,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        let (Inputs { prior, setup, .. }, reading, mut written) =
            (inputs, &inputs.files[0].1, Written::new(true));
        let compression = problem.as_ref().map(|problem| problem.candidates().compression().clone());
        let compression = compression.unwrap_or_else(|_| Compression::new(prior, setup));
        let summary = CheckSummary {
            stimuli: setup.stimuli(),
            inhibitors: setup.inhibitors(),
            readouts: setup.readouts(),
            always_on: setup.always_on(),
            cell_lines: &reading.cell_lines,
            cell_line: &reading.cell_line,
            columns: columns(reading, setup, &mut written),
            unmatched: setup.species().unique().filter(|name| prior.names().get(name).is_none()).collect(),
            times: times(reading, time, &mut written),
            prior: shape(prior, &compression, &mut written),
            search: self.search_size(problem, &mut written),
        };
        self.output("check").finish(self, options, summary)?;
        Ok(written)
    }

    fn search_size<'a>(
        &mut self,
        problem: &'a Result<Problem, learn::Error>,
        written: &mut Written,
    ) -> SearchSize<'a> {
        let problem = match problem {
            Ok(problem) => problem,
            Err(error) => {
                self.warn(format_args!("`learn` would be refused: {}", self.spelling.with_remedy(error)));
                let learn::Error::Prior(prepare::Error::TooManyClauses { clauses, .. }) = error else {
                    return SearchSize::default();
                };
                return SearchSize { clauses: Some(*clauses), ..SearchSize::default() };
            }
        };
        let (clauses, usable) = (problem.catalog().len(), problem.usable_clauses());
        written.say(format_args!(
            "Search: {clauses} candidate clauses, of which {usable} lie on a path from a stimulus to a readout (at most 2^{usable} networks)"
        ));
        self.warn_of_obstacles(problem);
        SearchSize {
            clauses: Some(clauses as u64),
            within_limit: true,
            usable_clauses: Some(usable),
            unreachable_readouts: Some(problem.candidates().unreachable_readouts().collect()),
            blocking_species: Some(problem.candidates().blocking_species()),
        }
    }
}

/// What each column was taken for.
fn columns<'a>(reading: &'a Reading, setup: &Setup, written: &mut Written) -> Vec<Column<'a>> {
    let roles =
        [("Stimuli", setup.stimuli()), ("Inhibitors", setup.inhibitors()), ("Readouts", setup.readouts())];
    for (kind, names) in
        roles.into_iter().chain(Some(("Always on", setup.always_on())).filter(|(_, names)| !names.is_empty()))
    {
        written.say(format!("{kind} ({}): {}", names.len(), names.join(", ")).trim_end_matches([':', ' ']));
    }
    if let Some(chosen) = &reading.cell_line {
        let others = reading.cell_lines.iter().filter(|&line| line != chosen).join(", ");
        let others = if others.is_empty() { others } else { format!(" (not read: {others})") };
        written.say(format_args!("Cell line: {chosen}{others}"));
    }
    let role = |meaning: &Meaning| match (meaning.role, &meaning.species) {
        (Some(Role::Stimulus), _) => "stimulus",
        (Some(Role::Inhibitor), _) => "inhibitor",
        (None, Some(_)) => "readout",
        (None, None) => "not used",
    };
    let notable = reading.meanings.iter().filter(|meaning| !meaning.is_literal());
    let rows = notable
        .map(|own| vec![own.column.clone(), role(own).into(), own.species.clone().unwrap_or_default()])
        .collect_vec();
    if !rows.is_empty() {
        written.say("");
        written.table(&["Column", "Read as", "Species"], rows);
    }
    let columns = reading.meanings.iter();
    columns.map(|own| Column { column: &own.column, role: role(own), species: &own.species }).collect()
}

/// What there is at each time. The replicates that disagree are told for the `chosen` one, or those after 0.
fn times(reading: &Reading, chosen: Option<f64>, written: &mut Written) -> Vec<Time> {
    let times = reading.by_time().into_iter().map(|(time, dataset)| {
        let (rows, values) = (dataset.experiments(), dataset.measurements().count());
        let name = |cue| Treatment::of(dataset.setup(), cue).name;
        let disagreements = disagreements(&dataset).into_iter().map(|found| Disagreement {
            condition: found.perturbation.present().map(name).collect(),
            readout: found.readout.to_owned(),
            low: found.low,
            high: found.high,
        });
        let conditions = rows.iter().map(|row| &row.perturbation).unique().count();
        let missing = rows.len() * dataset.setup().readouts().len() - values;
        let disagreements = disagreements.collect();
        Time { time, experiments: rows.len(), conditions, values, missing, disagreements }
    });
    let times = times.collect_vec();
    let rows = times.iter().map(|at| {
        let counts = [at.experiments, at.conditions, at.values, at.missing].map(|count| count.to_string());
        [at.time.to_string()].into_iter().chain(counts).collect()
    });
    written.say("");
    written.table(&["Time", "Experiments", "Conditions", "Values", "Missing"], rows);
    if chosen.is_none() && reading.time(None).is_err() {
        written.say("`run` fits them all; binary levels need one of them as TIME.");
    }
    let told = times.iter().filter(|at| chosen.map_or(at.time > 0.0, |chosen| chosen == at.time));
    let told = told.flat_map(|at| at.disagreements.iter().map(|found| (at.time, found))).collect_vec();
    if !told.is_empty() {
        written.say(format_args!("\nReplicates that disagree on whether a readout is on: {}", told.len()));
        let rows = told.iter().take(TOLD).map(|(time, Disagreement { condition, readout, low, high })| {
            vec![
                time.to_string(),
                treatment(condition),
                readout.clone(),
                format!("{low:.2}"),
                format!("{high:.2}"),
            ]
        });
        written.table(&["Time", "Condition", "Readout", "Lowest", "Highest"], rows);
    }
    times
}

/// The size of the prior, its cycles, and what compression makes of it. A gate counts as no species.
fn shape<'a>(prior: &'a Prior, compression: &Compression, written: &mut Written) -> Shape<'a> {
    let is_species = |name: &str| prior.names().get(name).is_none_or(|species| !prior.is_gate(species));
    let size = |prior: &Prior| {
        (prior.names().species().filter(|&own| !prior.is_gate(own)).count(), prior.edges().len())
    };
    let ((species, edges), (compressed_species, compressed_edges)) = (size(prior), size(compression.prior()));
    let (gates, mut cycles) = (prior.names().len() - species, prior.feedback_groups());
    cycles.iter_mut().for_each(|group| group.retain(|name| is_species(name)));
    let with_gates = if gates > 0 { format!(", {gates} AND gates") } else { String::new() };
    written.say(format_args!("\nPrior: {species} species, {edges} edges{with_gates}"));
    for group in cycles.iter().take(TOLD) {
        written.say(format_args!("Cycles among {} species: {}", group.len(), list(group)));
    }
    written.say(if cycles.is_empty() {
        "It has no cycle."
    } else {
        "A learned network may use any edge of a cycle, but not all of them."
    });

    let removed = compression.removed().iter().filter(|name| is_species(name)).cloned().collect_vec();
    let names = if removed.is_empty() { String::new() } else { format!(": {}", list(&removed)) };
    written.say(format_args!(
        "Compression leaves {compressed_species} species and {compressed_edges} edges, and removes {}{names}",
        removed.len()
    ));
    Shape { species, edges, gates, cycles, removed, compressed_species, compressed_edges }
}
