//! What stands in for the lab: a noisy network, or measurements made earlier.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use itertools::Itertools;
use rand::RngExt;

use super::{Error, Purpose, stream, truth};
use crate::Context;
use crate::design::{Candidates, CueLimits};
use crate::learn::{self, Problem};
use crate::model::{Catalog, Cue, Dataset, Experiment, Network, Perturbation, Prior, Setup};
use crate::simulate::{Batch, Wiring};

/// A simulated study tests on every perturbation of this many cues, and on as many drawn from more.
const TESTED_CUES: usize = 14;

/// The truths, noise and experiments of a simulated study. The default is the paper's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Simulation {
    /// The size of a truth.
    pub size: RangeInclusive<usize>,
    /// How many of its clauses have several regulators.
    pub and_clauses: RangeInclusive<usize>,
    /// A Beta(1, `noise`) draw is added to each 0 and taken from each 1. With 0 there is no noise.
    pub noise: u8,
    /// The start has every perturbation within these limits.
    pub start: CueLimits,
    /// The experiments that can be added.
    pub candidates: CueLimits,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            size: 28..=32,
            and_clauses: 2..=4,
            noise: 5,
            start: CueLimits { stimuli: 1, inhibitors: 1 },
            candidates: CueLimits { stimuli: 3, inhibitors: 2 },
        }
    }
}

enum Source {
    Simulated(Simulation),
    Replayed { start: Dataset, full: Dataset },
}

/// A prior, the experiments to start from and to choose among, and where their results come from.
pub struct Testbed<'a> {
    pub(super) prior: &'a Prior,
    pub(super) options: &'a learn::Options,
    /// The problem with no data, for its clauses and setup.
    blank: Problem,
    start: Vec<Perturbation>,
    candidates: Vec<Perturbation>,
    source: Source,
}

impl<'a> Testbed<'a> {
    /// A testbed in which each run measures its own random network of `prior`.
    pub fn in_silico(
        prior: &'a Prior,
        setup: &Setup,
        simulation: Simulation,
        options: &'a learn::Options,
    ) -> Result<Self, Error> {
        let blank = Problem::new(prior, &Dataset::new(setup.clone(), Vec::new()), options)?;
        let start = simulation.start.list(setup, setup.cues()).ok_or(Error::StartTooLarge)?;
        let candidates = simulation.candidates.list(setup, setup.cues()).ok_or(Error::TooManyCandidates)?;
        Ok(Self { prior, options, blank, start, candidates, source: Source::Simulated(simulation) })
    }

    /// A testbed that begins with `start`, and looks up each further experiment in `full`.
    ///
    /// Rows of `start` that use a cue which `full` lacks are left out. A perturbation is one
    /// experiment, and comes with all its replicates.
    pub fn replay(
        prior: &'a Prior,
        start: &Dataset,
        full: &Dataset,
        options: &'a learn::Options,
    ) -> Result<Self, Error> {
        let setup = full.setup();
        let blank = Problem::new(prior, &Dataset::new(setup.clone(), Vec::new()), options)?;
        let is_shared = |cue| setup.same_cue(start.setup(), cue).is_some();
        let start = keep(start, |row| row.perturbation.present().all(is_shared)).project(setup);
        let [start, full] =
            [&start, full].map(|rows| keep(rows, |row| row.values.iter().any(Option::is_some)));
        if start.experiments().is_empty() {
            return Err(Error::EmptyStart);
        }
        let distinct = |rows: &Dataset| {
            rows.experiments().iter().map(|row| &row.perturbation).unique().cloned().collect()
        };
        Ok(Self {
            prior,
            options,
            blank,
            start: distinct(&start),
            candidates: distinct(&full),
            source: Source::Replayed { start, full },
        })
    }

    /// The perturbations of the start.
    pub fn start(&self) -> &[Perturbation] {
        &self.start
    }

    /// The perturbations that can be asked for. They may include those of the start.
    pub fn candidates(&self) -> &[Perturbation] {
        &self.candidates
    }

    /// The problem before any experiment, which says what the prior makes of the setup.
    pub fn problem(&self) -> &Problem {
        &self.blank
    }

    pub(super) fn setup(&self) -> &Setup {
        self.blank.dataset().setup()
    }

    pub(super) fn catalog(&self) -> &Catalog {
        self.blank.catalog()
    }

    pub(super) fn replayed(&self) -> Option<&Dataset> {
        match &self.source {
            Source::Simulated(_) => None,
            Source::Replayed { full, .. } => Some(full),
        }
    }

    /// The candidates as `design` takes them. Limits, unlike a list, let it skip idle cues.
    pub(super) fn design_candidates(&self) -> Candidates {
        match &self.source {
            Source::Simulated(Simulation { candidates, .. }) => Candidates {
                max_stimuli: Some(candidates.stimuli),
                max_inhibitors: Some(candidates.inhibitors),
                ..Candidates::default()
            },
            Source::Replayed { .. } => {
                Candidates { list: Some(self.candidates.clone()), ..Candidates::default() }
            }
        }
    }
}

fn keep(dataset: &Dataset, wanted: impl Fn(&Experiment) -> bool) -> Dataset {
    Dataset::new(
        dataset.setup().clone(),
        dataset.experiments().iter().filter(|row| wanted(row)).cloned().collect(),
    )
}

/// The lab of one run.
pub(super) struct SimulatedLab<'a> {
    testbed: &'a Testbed<'a>,
    seed: u64,
    run: usize,
    /// Empty in a replay.
    pub truth: Network,
}

impl<'a> SimulatedLab<'a> {
    pub fn new(testbed: &'a Testbed<'a>, seed: u64, run: usize, context: &Context) -> Result<Self, Error> {
        let truth = match &testbed.source {
            Source::Simulated(simulation) => {
                let wiring = Wiring::new(testbed.catalog(), testbed.setup());
                truth::draw(&wiring, simulation, &mut stream(seed, Purpose::Truth, [run]), context)?
            }
            Source::Replayed { .. } => Network::default(),
        };
        Ok(Self { testbed, seed, run, truth })
    }

    /// The rows of the start and of the `added` experiments.
    pub fn learning_data(&self, added: &[Perturbation]) -> Dataset {
        match &self.testbed.source {
            Source::Simulated(simulation) => {
                self.simulate([&self.testbed.start, added].concat(), simulation.noise)
            }
            Source::Replayed { start, full } => {
                let added = full.experiments().iter().filter(|row| added.contains(&row.perturbation));
                Dataset::new(full.setup().clone(), start.experiments().iter().chain(added).cloned().collect())
            }
        }
    }

    /// All that is known.
    pub fn testing_data(&self) -> Cow<'a, Dataset> {
        let (setup, noise) = match &self.testbed.source {
            Source::Simulated(simulation) => (self.testbed.setup(), simulation.noise),
            Source::Replayed { full, .. } => return Cow::Borrowed(full),
        };
        let perturbations = if setup.cues().len() <= TESTED_CUES {
            setup.cues().powerset().map(|present| setup.perturbation(present)).collect()
        } else {
            let mut random = stream(self.seed, Purpose::Testing, [self.run]);
            (0..1 << TESTED_CUES)
                .map(|_| setup.perturbation(setup.cues().filter(|_| random.random())))
                .collect()
        };
        Cow::Owned(self.simulate(perturbations, noise))
    }

    /// A perturbation has the same noise whenever it is measured, so strategies see the same data.
    fn simulate(&self, perturbations: Vec<Perturbation>, noise: u8) -> Dataset {
        let setup = self.testbed.setup();
        let wiring = Wiring::new(self.testbed.catalog(), setup);
        let circuit = wiring.circuit(&self.truth).expect("a truth has no cycle");
        let states = circuit.evaluate(&Batch::new(setup, perturbations.iter()));
        let experiments = perturbations.into_iter().enumerate().map(|(index, perturbation)| {
            let place = [self.run].into_iter().chain(perturbation.present().map(Cue::index));
            let mut random = stream(self.seed, Purpose::Noise, place);
            let values = wiring.readouts().iter().map(|&readout| {
                // The least of n uniform draws is Beta(1, n), with the same bits on every platform.
                let error = (0..noise).map(|_| random.random()).reduce(f64::min).unwrap_or(0.0);
                Some(if states.is_on(readout, index) { 1.0 - error } else { error })
            });
            Experiment { values: values.collect(), perturbation }
        });
        Dataset::new(setup.clone(), experiments.collect())
    }
}
