//! The loop of learning, designing and measuring (Videla and others, 2015), run without a bench.
//!
//! A [`Testbed`] stands in for the lab. It answers from a random network with noise added, or from
//! measurements made earlier. Since it knows the answer to every experiment, it can say how well
//! each round's model predicts those not yet done, and so compare one [`Strategy`] with another
//! and with choosing at random.
//!
//! Each run draws from streams of its own, so it gives the same result whatever else is run, on
//! whichever thread or machine.

mod record;
mod rounds;
pub(crate) mod saved;
mod strategy;
mod summary;
mod testbed;
mod truth;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::{Either, Itertools};

pub use record::{Campaign, FamilyRecord, RoundRecord, Run, Stop, Trajectory};
pub use strategy::Strategy;
pub use summary::{Curve, Estimate, Point, Summary};
pub use testbed::{Simulation, Split, Testbed};

use crate::design::CueLimits;
use crate::ensemble;
use crate::learn::{self, Problem, Search, Tolerance};
use crate::model::Measurements;
use crate::random::{self, Random};
use crate::{Context, Share, Stopped};
use rounds::Runner;

/// Why a campaign or a comparison could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Learning failed.
    #[error(transparent)]
    Learn(#[from] learn::Error),
    /// No ensemble could be fitted.
    #[error(transparent)]
    Fit(#[from] ensemble::Error),
    /// A family was asked for, and the values are not on its scale.
    #[error("binary levels and the paper's designs need values from 0 to 1")]
    NotBinary,
    /// A replay would have nothing left to choose.
    #[error("{held_out} conditions are to be held out, but the start leaves only {others}")]
    TooFewToHoldOut {
        /// How many are to be held out.
        held_out: usize,
        /// How many conditions are not in the start.
        others: usize,
    },
    /// Designing failed.
    #[error(transparent)]
    Design(#[from] crate::design::Error),
    /// The limits on cues allow too many perturbations.
    #[error("the cues make more than the limit of {} perturbations", CueLimits::MAX_PERTURBATIONS)]
    TooManyCandidates,
    /// So do those of the start.
    #[error("the start has more than the limit of {} perturbations", CueLimits::MAX_PERTURBATIONS)]
    StartTooLarge,
    /// No network of the prior can respond to the setup.
    #[error("no stimulus reaches a readout in the prior; check that the setup names the prior's species")]
    NothingReached,
    /// No network of the kind asked for was found.
    #[error(
        "found no truth of the size asked for that regulates every readout and uses every stimulus; the nearest has size \
         {size} and {and_clauses} AND clauses"
    )]
    NoTruth {
        /// The size of the nearest network.
        size: usize,
        /// Its clauses with several regulators.
        and_clauses: usize,
    },
    /// A replay has nothing to start from.
    #[error(
        "no row of the start has a value for a readout of the full data and uses only its cues; give both files the same headings"
    )]
    EmptyStart,
    /// The start alone uses up the budget.
    #[error("the budget of {budget} experiments includes the {start} of the start")]
    BudgetSpent {
        /// The budget.
        budget: usize,
        /// The experiments of the start.
        start: usize,
    },
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Self {
        Self::Learn(stopped.into())
    }
}

/// What is run, and how often.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How many runs there are. In silico each has its own truth.
    pub runs: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// The strategies, each of which goes through every run.
    pub strategies: Vec<Strategy>,
    /// Whether each round is judged by an ensemble with fitted levels, and not by the family with binary ones.
    pub is_fitted: bool,
    /// The most experiments in one round.
    pub max_experiments: usize,
    /// The most experiments in all, with those of the start.
    pub budget: usize,
    /// The tolerance of the family that each round and each random draw records. The paper has none.
    pub tolerance: Tolerance,
    /// What to add to that, in turn, while there is one behaviour.
    pub widening: Vec<Tolerance>,
    /// The numbers of experiments that the random control adds.
    pub random_sizes: Vec<usize>,
    /// How many draws of each size a run takes.
    pub draws: usize,
}

impl Settings {
    /// Whether a family is learned, which takes values from 0 to 1 at one time.
    pub fn needs_family(&self) -> bool {
        !self.is_fitted || self.strategies.iter().any(|strategy| strategy.is_design())
    }
}

/// What a stream of random numbers is for.
#[derive(Clone, Copy)]
enum Purpose {
    Truth,
    Noise,
    Testing,
    Design,
    Control,
}

/// The random numbers for `purpose` at one `place`.
fn stream(seed: u64, purpose: Purpose, place: impl IntoIterator<Item = usize>) -> Random {
    random::stream(seed, [purpose as usize].into_iter().chain(place))
}

/// Does the runs that fall to `share`, in parallel.
///
/// If stopped, the campaign has the rounds that were done, and is not [`Campaign::complete`].
pub fn run(
    testbed: &Testbed<'_>,
    settings: &Settings,
    share: Share,
    context: &Context,
) -> Result<Campaign, Error> {
    let start = testbed.start_size();
    if settings.budget <= start {
        return Err(Error::BudgetSpent { budget: settings.budget, start });
    }
    let inner = context.clone().silent().single_threaded();
    // Task 0 is the optimum on all the data, and the others are the runs of those numbers.
    let whole = testbed.shared_testing_data().filter(|_| !settings.is_fitted);
    let tasks = share.of(usize::from(whole.is_none())..=settings.runs).collect_vec();
    let (total, finished) = (tasks.iter().filter(|&&task| task > 0).count(), AtomicUsize::new(0));
    let results = context.map(tasks, |task| {
        inner.check()?;
        if let (0, Some(whole)) = (task, whole) {
            return optimal_mse(testbed, whole, &inner).map(Either::Left);
        }
        context.report("campaign", format_args!("{} of {total} runs done", finished.load(Ordering::Relaxed)));
        let run = Runner::new(testbed, settings, task, &inner)?.run();
        finished.fetch_add(1, Ordering::Relaxed);
        run.map(Either::Right)
    });

    let mut campaign = Campaign {
        setup: testbed.setup().clone(),
        catalog: testbed.catalog().clone(),
        start,
        optimal_mse: None,
        runs: Vec::new(),
        complete: true,
    };
    for result in results {
        match unless_stopped(result)? {
            Some(Either::Left(mse)) => campaign.optimal_mse = Some(mse),
            Some(Either::Right(run)) => {
                campaign.complete &= run.complete;
                campaign.runs.push(run);
            }
            None => campaign.complete = false,
        }
    }
    Ok(campaign)
}

fn optimal_mse(testbed: &Testbed<'_>, whole: &Measurements, context: &Context) -> Result<f64, Error> {
    let problem = Problem::new(testbed.prior, &testbed::binary(whole)?, testbed.options)?;
    Ok(Search::new(&problem).optimum(context)?.proved()?.score.mse)
}

/// Tells being stopped, which gives `None`, from failing.
fn unless_stopped<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Learn(learn::Error::Stopped(_)) | Error::Fit(ensemble::Error::Stopped(_))) => Ok(None),
        result => result.map(Some),
    }
}
