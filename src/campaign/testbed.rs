//! What stands in for the lab: a noisy network, or measurements made earlier.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::error::Error;
use super::streams::{Purpose, stream};
use super::truth;
use crate::Context;
use crate::design::{Candidates, CueLimits};
use crate::ensemble::Scale;
use crate::learn::{self, Problem};
use crate::model::{
    Catalog, Cue, Dataset, Experiment, Measurements, Network, Perturbation, Prior, Projection, Sample, Setup,
};
use crate::simulate::{Batch, Wiring};

/// A simulated study tests a family on every perturbation of this many cues, and on as many drawn
/// from more. An ensemble is slower to ask, and gets the second number.
const TESTED_CUES: [usize; 2] = [14, 9];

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

/// How each run of a replay divides the conditions, at random. By default it takes the whole start,
/// and may choose any condition.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Split {
    /// How many conditions of the start it takes.
    pub start: Option<usize>,
    /// The share of all conditions that it may not choose, and on which alone it is tested.
    pub held_out: f64,
}

enum Source {
    Simulated(Simulation),
    Replayed { start: Box<Measurements>, full: Box<Measurements>, split: Split },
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
    /// experiment, and comes with all its replicates and times. A family is learned at the last time.
    pub fn replay(
        prior: &'a Prior,
        start: &Measurements,
        full: &Measurements,
        split: Split,
        options: &'a learn::Options,
    ) -> Result<Self, Error> {
        let blank = Problem::new(prior, &Dataset::new(full.setup.clone(), Vec::new()), options)?;
        let projection = Projection::new(&start.setup, &full.setup);
        let shared = start
            .samples
            .iter()
            .filter(|row| row.perturbation.present().all(|cue| projection.cues[cue.index()].is_some()));
        let projected = shared.map(|row| Sample {
            perturbation: projection.perturbation(&row.perturbation),
            time: row.time,
            values: projection.values(&row.values),
        });
        let rows = [projected.collect(), full.samples.clone()];
        let [start, full] = rows.map(|rows: Vec<_>| {
            with(full, rows.into_iter().filter(|row| row.values.iter().any(Option::is_some)))
        });
        let is_steady = full.samples.iter().all(|row| row.time == 0.0);
        let [first, candidates] = [&start, &full].map(|all| {
            let responses = all.samples.iter().filter(|row| is_steady || row.time > 0.0);
            responses.map(|row| &row.perturbation).unique().cloned().collect_vec()
        });
        if first.is_empty() || split.start == Some(0) {
            return Err(Error::EmptyStart);
        }
        let source = Source::Replayed { start: Box::new(start), full: Box::new(full), split };
        Ok(Self { prior, options, blank, start: first, candidates, source })
    }

    /// How many experiments a run starts with.
    pub fn start_size(&self) -> usize {
        match self.source {
            Source::Replayed { split: Split { start: Some(size), .. }, .. } => size.min(self.start.len()),
            _ => self.start.len(),
        }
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

    /// The recorded data, if every run of a replay is tested on all of them.
    pub(super) fn shared_testing_data(&self) -> Option<&Measurements> {
        match &self.source {
            Source::Replayed { full, split, .. } if split.held_out == 0.0 => Some(full),
            _ => None,
        }
    }
}

/// `samples` under the setup and the names of `like`.
fn with(like: &Measurements, samples: impl Iterator<Item = Sample>) -> Measurements {
    let Measurements { setup, labels, vehicles, .. } = like;
    Measurements {
        setup: setup.clone(),
        samples: samples.collect(),
        labels: labels.clone(),
        vehicles: vehicles.clone(),
    }
}

/// The samples at the last time, for binary levels.
pub(super) fn binary(measurements: &Measurements) -> Result<Dataset, Error> {
    let last = measurements.times().pop();
    let rows = measurements.samples.iter().filter(|row| Some(row.time) == last);
    if Scale::of(rows.clone().flat_map(|row| row.values.iter().flatten().copied())) != Scale::Unit {
        return Err(Error::NotBinary);
    }
    let rows =
        rows.map(|row| Experiment { perturbation: row.perturbation.clone(), values: row.values.clone() });
    Ok(Dataset::new(measurements.setup.clone(), rows.collect()))
}

/// The lab of one run.
pub(super) struct SimulatedLab<'a> {
    testbed: &'a Testbed<'a>,
    seed: u64,
    run: usize,
    /// None in a replay.
    pub truth: Option<Network>,
    pub start: Vec<Perturbation>,
    /// What can be asked for, which may include the start.
    pub candidates: Vec<Perturbation>,
    held_out: Vec<Perturbation>,
}

impl<'a> SimulatedLab<'a> {
    pub fn new(testbed: &'a Testbed<'a>, seed: u64, run: usize, context: &Context) -> Result<Self, Error> {
        let (start, candidates) = (testbed.start.clone(), testbed.candidates.clone());
        let mut lab = Self { testbed, seed, run, truth: None, start, candidates, held_out: Vec::new() };
        let random = &mut stream(seed, Purpose::Truth, [run]);
        match &testbed.source {
            Source::Simulated(simulation) => {
                let wiring = Wiring::new(testbed.catalog(), testbed.setup());
                lab.truth =
                    Some(truth::draw(&wiring, &simulation.size, &simulation.and_clauses, random, context)?);
            }
            Source::Replayed { split, .. } => {
                lab.start.shuffle(random);
                lab.start.truncate(testbed.start_size());
                let others = lab.candidates.iter().filter(|one| !lab.start.contains(one)).collect_vec();
                let count = (split.held_out * lab.candidates.len() as f64).ceil() as usize;
                if count > 0 && count >= others.len() {
                    return Err(Error::TooFewToHoldOut { held_out: count, others: others.len() });
                }
                lab.held_out = others.sample(random, count).copied().cloned().collect();
                lab.candidates.retain(|one| !lab.held_out.contains(one));
            }
        }
        Ok(lab)
    }

    /// The candidates as `design` takes them. Limits, unlike a list, let it skip idle cues.
    pub fn design_candidates(&self) -> Candidates {
        match &self.testbed.source {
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

    /// The rows of the start and of the `added` experiments.
    pub fn learning_data(&self, added: &[Perturbation]) -> Measurements {
        match &self.testbed.source {
            Source::Simulated(simulation) => self.simulate([&self.start, added].concat(), simulation.noise),
            Source::Replayed { start, full, .. } => {
                // A resting sample may belong to no experiment, and then every run has it.
                let is_taken = |one| self.start.contains(one) || !self.testbed.start.contains(one);
                let first = start.samples.iter().filter(|row| is_taken(&row.perturbation));
                with(
                    full,
                    first.chain(full.samples.iter().filter(|row| added.contains(&row.perturbation))).cloned(),
                )
            }
        }
    }

    /// What is held out, or else all that is known.
    pub fn testing_data(&self, is_fitted: bool) -> Measurements {
        let (setup, noise) = match &self.testbed.source {
            Source::Simulated(simulation) => (self.testbed.setup(), simulation.noise),
            Source::Replayed { full, .. } => {
                let is_tested =
                    |row: &&Sample| self.held_out.is_empty() || self.held_out.contains(&row.perturbation);
                return with(full, full.samples.iter().filter(is_tested).cloned());
            }
        };
        let most = TESTED_CUES[usize::from(is_fitted)];
        let perturbations = if setup.cues().len() <= most {
            setup.cues().powerset().map(|present| setup.perturbation(present)).collect()
        } else {
            let mut random = stream(self.seed, Purpose::Testing, [self.run]);
            (0..1 << most).map(|_| setup.perturbation(setup.cues().filter(|_| random.random()))).collect()
        };
        self.simulate(perturbations, noise)
    }

    /// A perturbation has the same noise whenever it is measured, so strategies see the same data.
    fn simulate(&self, perturbations: Vec<Perturbation>, noise: u8) -> Measurements {
        let setup = self.testbed.setup();
        let wiring = Wiring::new(self.testbed.catalog(), setup);
        let circuit = wiring
            .circuit(self.truth.as_ref().expect("a simulation has a truth"))
            .expect("a truth has no cycle");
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
        Measurements::from(&Dataset::new(setup.clone(), experiments.collect()))
    }
}
