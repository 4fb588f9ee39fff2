//! `run`: from a prior and data to the next experiments.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use boolsieve::design::Plan;
use boolsieve::learn::Learned;
use boolsieve::plan::Plate;
use boolsieve::study::{Study, StudyOptions};
use itertools::Itertools;

use super::design::DesignArgs;
use super::learn::{HEADING, LearnArgs, Levels};
use crate::inputs::StudyArgs;
use crate::kept::Found;
use crate::session::{Session, Status};
use crate::values::{Choices, non_negative, one_of};

const BENCH: &str = "At the bench";
const PLATES: Choices<Plate> = &[
    ("24", Plate::Wells24, ""),
    ("48", Plate::Wells48, ""),
    ("96", Plate::Wells96, ""),
    ("384", Plate::Wells384, ""),
];

/// From a prior and data to a model that predicts, and the next experiments
///
/// It fits an ensemble of networks to the values as they were measured, and tests it on conditions
/// that it has not seen. A flag about the exact family or design, such as --fit, --size or
/// --objective, selects binary levels and the fewest experiments that tell all behaviours apart.
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Examples:\n  boolsieve run prior.sif data.csv --stimuli 3 --inhibitors 2\n  \
                        boolsieve run prior.sif data.csv --add out/next-experiments.csv --previous out")]
pub struct Args {
    /// The prior: SIF, a table of edges, or a model whose regulations are taken
    prior: PathBuf,
    /// The measurements: MIDAS or a long table, as text or .xlsx
    data: PathBuf,
    /// The time point to fit [default: all, or with binary levels the only one after 0]
    #[arg(value_parser = non_negative)]
    time: Option<f64>,
    /// More measurements, such as a filled-in next-experiments.csv; can be repeated
    #[arg(long, value_name = "FILE", help_heading = BENCH)]
    add: Vec<PathBuf>,
    /// The results of an earlier run, to say which of its behaviours are gone
    #[arg(long, value_name = "DIR", help_heading = BENCH)]
    previous: Option<PathBuf>,
    /// Fill a plate of 24, 48, 96 or 384 wells with experiments, replicates and controls
    #[arg(long, value_name = "WELLS", value_parser = one_of(PLATES), hide_possible_values = true, help_heading = BENCH)]
    plate: Option<Plate>,
    /// With 0, the exact design alone; otherwise as --nexp
    #[arg(long, value_name = "N", hide = true)]
    committee: Option<usize>,
    /// Seed of the ensemble, of the folds that test it, and of the wells
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    #[serde(flatten)]
    learning: LearnArgs,
    /// The most networks to list; counts, behaviours and designs cover them all
    #[arg(long, value_name = "N", default_value_t = 100_000, help_heading = HEADING)]
    max_networks: usize,
    /// Time for the ladder of tolerances [default: 3, or 0 if a tolerance is given]
    #[arg(long, value_name = "SECONDS", value_parser = non_negative, allow_negative_numbers = true, help_heading = HEADING)]
    ladder: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    design: DesignArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: StudyArgs,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let tables = [&args.data].into_iter().chain(&args.add).map(PathBuf::as_path).collect_vec();
    let Args { learning, reading, prior, .. } = &args;
    let is_exact =
        learning.is_exact() || args.design.is_exact() || args.ladder.is_some() || args.committee == Some(0);
    let round =
        if learning.levels.or(if is_exact { Levels::Binary } else { Levels::Fitted })? == Levels::Fitted {
            let options = learning.ensemble(session, reading, args.time, args.seed)?;
            learning.problem.fitted_round(session, reading, prior, &tables, &options)?
        } else {
            learning.problem.round(session, reading, prior, &tables, args.time)?
        };
    let (catalog, setup) = (round.problem.catalog(), round.problem.dataset().setup());
    let candidates = args.design.candidates(session, catalog, setup, &args.reading.data)?;
    let previous = args.previous.as_deref().map(|folder| session.open_previous(folder));
    let options = StudyOptions {
        tolerance: args.learning.tolerance(),
        anchor: args.learning.anchor(session, &round.problem)?,
        edges: args.learning.edges(),
        plan: Some(Plan { candidates, ..args.design.plan(Plan::default().options.objective) }),
        suggest: args.design.suggest.then_some(args.max_networks),
        experiments: args.design.nexp.map(usize::from).or(args.committee),
        plate: args.plate,
        ladder: args.ladder.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        previous: previous.transpose().context("--previous needs the folder of an earlier `run`")?,
    };
    if round.fitted.is_none() || options.ranking().is_none() {
        const REMEDY: &str = "leave out the tolerance, `--levels binary` and any aim such as --objective";
        ensure!(
            args.plate.is_none(),
            "--plate is filled from the ranked plan, not from an exact design; {REMEDY}"
        );
        ensure!(
            args.committee.is_none_or(|count| count == 0),
            "an exact design takes no --committee; for the ranked plan, which has such experiments, {REMEDY}"
        );
    }
    session.warn_about(&round, options.tolerance);
    let study = round.study(&options, &session.context)?;
    session.conclude_and_keep(Studied { args, study })
}

struct Studied {
    args: Args,
    study: Study,
}

impl Found for Studied {
    fn learned(&self) -> &Learned {
        &self.study.exact.findings.learned
    }

    fn conclude(&self, session: &mut Session) -> Result<Status> {
        session.conclude(|folder| folder.save_study(&self.study, self.args.max_networks, &self.args))
    }
}
