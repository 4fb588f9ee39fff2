//! What a round starts from: the tables joined at one time, and the prior made ready for them.

use rustc_hash::FxHashSet;

use crate::ensemble::{self, EnsembleOptions, Fit};
use crate::formats::{self, midas::Treatment};
use crate::inputs::{Inputs, TimePoint};
use crate::learn::{self, Problem};
use crate::model::{Dataset, Measurements, Perturbation, Setup};
use crate::validation::disagreements;
use crate::words::{self, list};

/// Why there is no study.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The measurements cannot be used.
    #[error(transparent)]
    Input(#[from] formats::Error),
    /// No ensemble could be fitted.
    #[error(transparent)]
    Fit(#[from] ensemble::Error),
    /// Learning failed.
    #[error(transparent)]
    Learn(#[from] learn::Error),
}

/// An ensemble, with what it was fitted to.
#[derive(Clone, Debug)]
pub struct Fitted {
    /// The ensemble, its verdict and the edges that it proposes.
    pub fit: Fit,
    /// The samples of all tables, as they were measured.
    pub measurements: Measurements,
    /// How it was fitted.
    pub options: EnsembleOptions,
}

/// The inputs of one round. Making it takes no exact search, so its warnings can be shown before one.
#[derive(Clone, Debug)]
pub struct Round {
    /// The prior and the data, for the exact search.
    pub problem: Problem,
    /// The ensemble, if the levels are fitted. The data of `problem` are then its evidence.
    pub fitted: Option<Fitted>,
    /// When the data were measured; with several times, the last.
    pub time: f64,
    /// The cell line, if the tables name one.
    pub cell_line: Option<String>,
    /// How many tables were joined.
    pub tables: usize,
    /// What the user should know of the tables at that time, beyond [`Inputs::warnings`].
    pub warnings: Vec<String>,
}

impl Round {
    /// A round with binary levels. Joins the tables of `inputs` at `time`, which may be left out if there is only one after 0.
    pub fn new(inputs: &Inputs, time: Option<f64>, options: &learn::Options) -> Result<Self, Error> {
        let TimePoint { time, dataset, mut warnings } = inputs.at(time)?;
        if let [(_, first), _, ..] = &inputs.files[..] {
            warnings.extend(failed_bridges(&first.at(Some(time))?.project(dataset.setup()), &dataset));
        }
        let (problem, cell_line) = (Problem::new(&inputs.prior, &dataset, options)?, inputs.cell_line());
        Ok(Self {
            problem,
            fitted: None,
            time,
            cell_line: cell_line.map(str::to_owned),
            tables: inputs.files.len(),
            warnings,
        })
    }

    /// A round on data that come from no table. They count as measured at time 0.
    pub fn of(problem: Problem) -> Self {
        Self { problem, fitted: None, time: 0.0, cell_line: None, tables: 0, warnings: Vec::new() }
    }

    /// The cues of `perturbation`, as the headings of a table name them.
    pub fn treatment(&self, perturbation: &Perturbation) -> String {
        treatment(self.problem.dataset().setup(), perturbation)
    }
}

pub(super) fn treatment(setup: &Setup, perturbation: &Perturbation) -> String {
    words::treatment(perturbation.present().map(|cue| Treatment::of(setup, cue).name))
}

/// Names the disagreements between replicates that `all` the tables have and the `first` lacks.
fn failed_bridges(first: &Dataset, all: &Dataset) -> Option<String> {
    let known: FxHashSet<_> =
        disagreements(first).iter().map(|old| (old.perturbation, old.readout)).collect();
    let added =
        disagreements(all).into_iter().filter(|new| !known.contains(&(new.perturbation, new.readout)));
    let added = list(added.map(|new| {
        format!(
            "{} with {} ({} and {})",
            new.readout,
            treatment(all.setup(), new.perturbation),
            new.low,
            new.high
        )
    }));
    bridge_warning(&added)
}

/// The warning about the disagreements that were `added`, if there are any.
pub(super) fn bridge_warning(added: &str) -> Option<String> {
    (!added.is_empty()).then(|| {
        format!(
            "a bridge or repeat in the added data disagrees with another run of the same experiment: {added}; check \
             that the batches are on one scale, and the rows in order"
        )
    })
}
