//! The loop of learning, designing and measuring (Videla and others, 2015), run without a bench.
//!
//! A [`Testbed`] stands in for the lab. It answers from a random network with noise added, or from
//! measurements made earlier. Since it knows the answer to every experiment, it can say how well
//! each round's model predicts those not yet done, and so compare one [`Strategy`] with another
//! and with choosing at random.
//!
//! Each run draws from streams of its own, so it gives the same result whatever else is run, on
//! whichever thread or machine.

mod error;
mod record;
mod rounds;
pub(crate) mod saved;
mod settings;
mod strategy;
mod streams;
mod summary;
mod testbed;
mod truth;

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::{Either, Itertools};

pub use error::Error;
pub use record::{Campaign, FamilyRecord, RoundRecord, Run, Stop, Trajectory};
pub use settings::{Settings, Strategy};
pub use summary::{Curve, Estimate, Point, Summary};
pub use testbed::{Simulation, Split, Testbed};

use crate::learn::{Problem, Search};
use crate::model::Measurements;
use crate::{Context, Share};
use error::unless_stopped;
use rounds::Runner;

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
