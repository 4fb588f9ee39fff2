//! The flags of a design, and what they ask of the library.

use std::num::{NonZeroU8, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Result;
use boolsieve::design::{Candidates, Cost, Method, Objective, Options, Plan};
use boolsieve::formats::experiments::{lab, list};
use boolsieve::model::{Catalog, Setup};
use boolsieve::words;
use serde::Serialize;

use crate::inputs::DataArgs;
use crate::session::Session;
use crate::values::{Choices, from_minus_one, one_of};

pub const HEADING: &str = "Design";

const OBJECTIVES: Choices<Objective> = &[
    ("differences", Objective::Differences, "Separate every pair of behaviours, with the most differences"),
    ("pairs", Objective::Pairs, "Separate the most pairs"),
    (
        "entropy",
        Objective::Entropy,
        "Gain the most information, with behaviours weighted by their networks (a heuristic)",
    ),
];

const METHODS: Choices<Method> = &[
    ("sat", Method::Sat, "Incremental calls to a SAT solver, wherever the other flags allow"),
    ("branch-and-bound", Method::BranchAndBound, "Branch and bound"),
];

/// What is asked of a design.
#[derive(clap::Args, Serialize)]
pub struct DesignArgs {
    /// The most stimuli in one experiment; -1 for no limit [default: none, or for the ranked plan one more than the data have]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = from_minus_one, help_heading = HEADING)]
    stimuli: Option<i64>,
    /// The most inhibitors in one experiment; -1 for no limit [default: as for --stimuli]
    #[arg(long, value_name = "I", allow_negative_numbers = true, value_parser = from_minus_one, help_heading = HEADING)]
    inhibitors: Option<i64>,
    /// The most experiments [default: 10; the ranked plan ends sooner if more would add little]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..=1000), help_heading = HEADING)]
    pub nexp: Option<u16>,
    /// Choose only among the rows of this table of TR: columns, whatever the limits on cues
    #[arg(long, value_name = "CSV", help_heading = HEADING)]
    list: Option<PathBuf>,
    /// Leave out the experiments of this file of measurements or list; can be repeated
    #[arg(long, value_name = "DATA", help_heading = HEADING)]
    done: Vec<PathBuf>,
    /// What the design is for [default: differences, or pairs with --budget]
    #[arg(long, value_parser = one_of(OBJECTIVES), help_heading = HEADING)]
    objective: Option<Objective>,
    /// Take exactly K experiments with the most differences, whichever pairs they separate
    #[arg(long, conflicts_with = "objective", help_heading = HEADING)]
    relax: bool,
    /// Count a pair as separated only if it differs in R measurements
    #[arg(long, value_name = "R", default_value = "1", help_heading = HEADING)]
    redundancy: NonZeroU8,
    /// A table of costs and of unavailable and incompatible cues; the cheapest design wins
    #[arg(long, value_name = "CSV", help_heading = HEADING)]
    lab: Option<PathBuf>,
    /// The most that the design may cost, in the units of --lab
    #[arg(long, value_name = "COST", requires = "lab", help_heading = HEADING)]
    budget: Option<Cost>,
    /// The most distinct inhibitors in the whole design
    #[arg(long, value_name = "N", help_heading = HEADING)]
    distinct_inhibitors: Option<usize>,
    /// Use as few distinct inhibitors as possible, even if that takes more experiments
    #[arg(long, help_heading = HEADING)]
    fewest_inhibitors: bool,
    /// Measure as few readouts as possible, even if that takes more experiments
    #[arg(long, help_heading = HEADING)]
    fewest_readouts: bool,
    /// Break ties by the fewest inhibitors before the fewest stimuli
    #[arg(long, help_heading = HEADING)]
    inhibitors_first: bool,
    /// How to search; the designs are the same [default: sat if the reduced problem is small]
    #[arg(long, value_parser = one_of(METHODS), help_heading = HEADING)]
    method: Option<Method>,
    /// Also rank the species that would split the family, if measured or inhibited
    #[arg(long, help_heading = HEADING)]
    pub suggest: bool,
    /// The most tied designs to write; all are counted
    #[arg(long, value_name = "N", default_value = "10000", help_heading = HEADING)]
    max_designs: NonZeroUsize,
}

impl DesignArgs {
    /// The plan over all candidates. It has the objective `usual` unless a flag says otherwise.
    pub fn plan(&self, usual: Objective) -> Plan {
        let usual = if self.budget.is_some() { Objective::Pairs } else { usual };
        let options = Options {
            objective: if self.relax { Objective::Relaxed } else { self.objective.unwrap_or(usual) },
            max_experiments: self.nexp.map_or(Options::default().max_experiments, usize::from),
            redundancy: self.redundancy,
            budget: self.budget,
            max_distinct_inhibitors: self.distinct_inhibitors,
            fewest_distinct_inhibitors: self.fewest_inhibitors,
            fewest_readouts: self.fewest_readouts,
            inhibitors_first: self.inhibitors_first,
            method: self.method,
        };
        Plan { candidates: Candidates::default(), options, max_designs: self.max_designs.get() }
    }

    /// Whether a flag asks for something that only an exact design has.
    pub fn is_exact(&self) -> bool {
        let aims =
            [self.relax, self.fewest_inhibitors, self.fewest_readouts, self.inhibitors_first, self.suggest];
        self.objective.is_some() || self.method.is_some() || self.redundancy.get() > 1 || aims.contains(&true)
    }

    /// A flag that was given and speaks of cues, which a table of conditions does not have.
    pub fn about_cues(&self) -> Option<&'static str> {
        let flags = [
            ("--stimuli", self.stimuli.is_some()),
            ("--inhibitors", self.inhibitors.is_some()),
            ("--list", self.list.is_some()),
            ("--done", !self.done.is_empty()),
            ("--lab", self.lab.is_some()),
            ("--distinct-inhibitors", self.distinct_inhibitors.is_some()),
            ("--fewest-inhibitors", self.fewest_inhibitors),
            ("--suggest", self.suggest),
        ];
        flags.into_iter().find_map(|(flag, given)| given.then_some(flag))
    }

    /// Reads the files that the flags name. `catalog` has the clauses of the prior.
    pub fn candidates(
        &self,
        session: &mut Session,
        catalog: &Catalog,
        setup: &Setup,
        data: &DataArgs,
    ) -> Result<Candidates> {
        let limit = |flag: Option<i64>| flag.map(|limit| limit.try_into().unwrap_or(usize::MAX));
        let mut candidates = Candidates {
            max_stimuli: limit(self.stimuli),
            max_inhibitors: limit(self.inhibitors),
            ..Candidates::default()
        };
        if let Some(path) = &self.lab {
            candidates.lab = session.read(path, |bytes| lab::read(bytes, setup))?;
        }
        if self.list.is_some() || !self.done.is_empty() {
            let reading = data.options(session, Some(setup))?;
            if let Some(path) = &self.list {
                candidates.list =
                    Some(session.read(path, |bytes| list::read(bytes, catalog, setup, &reading))?);
            }
            for path in &self.done {
                let (done, ignored) =
                    session.read(path, |bytes| list::read_done(bytes, catalog, setup, &reading))?;
                candidates.done.extend(done);
                if !ignored.is_empty() {
                    let names =
                        ignored.iter().map(|unknown| format!("{}{}", unknown.name, unknown.suggestion()));
                    let names = words::list(names);
                    session.warn(format_args!(
                        "{}: ignored cues that the networks lack: {names}",
                        path.display()
                    ));
                }
            }
        }
        Ok(candidates)
    }
}
