//! Learning again from altered data: with conditions held out, redrawn, or shuffled.
//!
//! All three do the same thing many times over: draw a data set, make a problem of it, and measure
//! something. Each draw has its own random stream, which depends only on the seed and on its
//! number, so the results do not depend on the threads, and more draws extend fewer.

use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::IndexSet;
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::learn::{self, Diagram, Error, Problem, Search, Tolerance, edges};
use crate::model::{Dataset, Experiment, Prior};
use crate::random::stream;
use crate::score::{Fit, Score};
use crate::simulate::Wiring;
use crate::{Context, Outcome};

/// What is learned, and the seed of the draws.
///
/// If stopped, each method gives the results of the draws up to the first that was not finished.
#[derive(Clone, Copy, Debug)]
pub struct Resampler<'a> {
    /// The prior.
    pub prior: &'a Prior,
    /// The data as measured.
    pub dataset: &'a Dataset,
    /// Which networks are admissible.
    pub options: &'a learn::Options,
    /// The width of each family, around the optimum for its own data.
    pub tolerance: Tolerance,
    /// The seed.
    pub seed: u64,
}

/// How a family fares on conditions that it was not learned from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fold {
    /// How many measurements were held out.
    pub measurements: usize,
    /// How many networks were learned from the rest.
    pub networks: u128,
    /// Their weighted MSE on the rest.
    pub learning_mse: f64,
    /// Their weighted MSE on what was held out.
    pub testing_mse: f64,
    /// The MSE there of predicting, with no model, each readout's mean in the rest.
    pub baseline_mse: f64,
}

impl Fold {
    /// The mean of `error` over all the measurements that `folds` held out, if there are any.
    pub fn pooled(folds: &[Self], error: impl Fn(&Self) -> f64) -> Option<f64> {
        let measurements: usize = folds.iter().map(|fold| fold.measurements).sum();
        let total: f64 = folds.iter().map(|fold| fold.measurements as f64 * error(fold)).sum();
        (measurements > 0).then(|| total / measurements as f64)
    }
}

/// The frequency of each edge of a prior, in the families of redrawn data.
#[derive(Clone, Debug, PartialEq)]
pub struct Bootstrap {
    /// By draw, then by edge.
    pub frequencies: Vec<Vec<f64>>,
}

impl Bootstrap {
    /// The mean of the edge's frequencies, and the share of the draws in which any network has it.
    /// `None` without a draw.
    pub fn of(&self, edge: usize) -> Option<[f64; 2]> {
        let (own, draws) = (self.frequencies.iter().map(|draw| draw[edge]), self.frequencies.len() as f64);
        let used = own.clone().filter(|&frequency| frequency > 0.0).count();
        (draws > 0.0).then(|| [own.sum::<f64>() / draws, used as f64 / draws])
    }
}

/// The best fits to shuffled data.
#[derive(Clone, Debug, PartialEq)]
pub struct Permutations {
    /// The least RSS for each shuffle.
    pub least_rss: Vec<u64>,
}

impl Permutations {
    /// The chance of a fit as good as `rss` if the treatments had nothing to do with the values.
    /// The real data count as one shuffle, so it is never 0.
    pub fn p_value(&self, rss: u64) -> f64 {
        let as_good = self.least_rss.iter().filter(|&&shuffled| shuffled <= rss).count();
        (as_good + 1) as f64 / (self.least_rss.len() + 1) as f64
    }
}

/// The results of those kinds of resampling that were asked for.
#[derive(Clone, Debug, Default)]
pub struct Trials {
    /// From [`Resampler::cross_validate`].
    pub folds: Option<Outcome<Vec<Fold>>>,
    /// From [`Resampler::bootstrap`].
    pub bootstrap: Option<Outcome<Bootstrap>>,
    /// From [`Resampler::permute`].
    pub permutations: Option<Outcome<Permutations>>,
}

impl Trials {
    /// Whether none was stopped.
    pub fn is_finished(&self) -> bool {
        self.folds.iter().all(Outcome::is_proved)
            && self.bootstrap.iter().all(Outcome::is_proved)
            && self.permutations.iter().all(Outcome::is_proved)
    }
}

impl Resampler<'_> {
    /// Deals the conditions into `folds` parts, or one for each if they are fewer, and holds each
    /// part out in turn. Replicates stay together, so that none gives its twin away.
    pub fn cross_validate(&self, folds: usize, context: &Context) -> Result<Outcome<Vec<Fold>>, Error> {
        let experiments = self.dataset.experiments();
        let mut conditions = experiments.iter().map(|row| &row.perturbation).sorted().dedup().collect_vec();
        conditions.shuffle(&mut stream(self.seed, [0]));
        let (folds, conditions) = (folds.min(conditions.len()), IndexSet::<_>::from_iter(conditions));
        let part = |fold: usize, held_out: bool| {
            let is_held_out = |row: &Experiment| {
                conditions.get_index_of(&row.perturbation).is_some_and(|at| at % folds == fold)
            };
            experiments.iter().filter(|row| is_held_out(row) == held_out).cloned().collect_vec()
        };
        let measure = |fold, problem: &Problem, context: &Context| {
            let (family, testing) = (self.family(problem, context)?, self.with(part(fold, true)));
            let wiring = Wiring::new(family.catalog(), testing.setup());
            let behaviors = family.behaviors(context)?.members;
            let tested = Fit::new(&testing, self.options.discretization).weighted_mse(&wiring, &behaviors);
            Ok(Fold {
                measurements: testing.measurements().count(),
                networks: family.count(),
                learning_mse: family.weighted_mse().expect(HAS_OPTIMUM),
                testing_mse: tested.expect("learned networks have no cycle").expect(HAS_OPTIMUM),
                baseline_mse: baseline(problem.dataset(), &testing),
            })
        };
        self.repeat("cross-validating", folds, |fold| part(fold, false), measure, context)
    }

    /// Draws as many experiments as there are, with replacement, `draws` times.
    pub fn bootstrap(&self, draws: usize, context: &Context) -> Result<Outcome<Bootstrap>, Error> {
        let experiments = self.dataset.experiments();
        let redraw = |draw| {
            let mut random = stream(self.seed, [draw]);
            experiments.iter().filter_map(|_| experiments.choose(&mut random)).cloned().collect()
        };
        let measure = |_, problem: &Problem, context: &Context| {
            let family = self.family(problem, context)?;
            let support = edges::support(problem, &family, family.frequencies(context).value(), context)?;
            Ok(support.iter().map(|edge| edge.frequency).collect())
        };
        let results = self.repeat("bootstrapping", draws, redraw, measure, context)?;
        Ok(results.map(|frequencies| Bootstrap { frequencies }))
    }

    /// Deals the rows of values out to the perturbations at random, `draws` times. A row stays
    /// whole, so readouts that merely rise and fall together do not count as a fit.
    pub fn permute(&self, draws: usize, context: &Context) -> Result<Outcome<Permutations>, Error> {
        let experiments = self.dataset.experiments();
        let shuffle = |draw| {
            let mut shuffled = experiments.to_vec();
            shuffled.shuffle(&mut stream(self.seed, [draw]));
            for (row, own) in shuffled.iter_mut().zip(experiments) {
                row.perturbation = own.perturbation.clone();
            }
            shuffled
        };
        let measure = |_, problem: &Problem, context: &Context| match problem.best_fit(context)? {
            Some(Score { rss, .. }) => Ok(rss),
            // The requirements contradict each other, and a search says how.
            None => Ok(Search::new(problem).optimum(context)?.proved()?.score.rss),
        };
        let results = self.repeat("shuffling", draws, shuffle, measure, context)?;
        Ok(results.map(|least_rss| Permutations { least_rss }))
    }

    /// Measures the problem of each of `draws` data sets.
    fn repeat<T: Send>(
        &self,
        stage: &str,
        draws: usize,
        experiments: impl Fn(usize) -> Vec<Experiment> + Sync,
        measure: impl Fn(usize, &Problem, &Context) -> Result<T, Error> + Sync,
        context: &Context,
    ) -> Result<Outcome<Vec<T>>, Error> {
        let (inner, next) = (context.clone().silent().single_threaded(), AtomicUsize::new(0));
        let run = |draw| {
            context.check()?;
            context.report(stage, format_args!("{} of {draws}", draw + 1));
            measure(draw, &Problem::new(self.prior, &self.with(experiments(draw)), self.options)?, &inner)
        };
        // Threads take the draws in order, so that a stop wastes at most one for each.
        let shares = context.map(0..context.threads(), |_| {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let results = taken.take_while(|&draw| draw < draws).map(|draw| (draw, run(draw)));
            results.take_while_inclusive(|(_, result)| result.is_ok()).collect_vec()
        });
        let mut results = Vec::new();
        for (_, result) in shares.into_iter().kmerge_by(|a, b| a.0 < b.0) {
            match result {
                Err(Error::Stopped(_)) => return Ok(Outcome::BestFound(results)),
                result => results.push(result?),
            }
        }
        Ok(Outcome::Proved(results))
    }

    fn with(&self, experiments: Vec<Experiment>) -> Dataset {
        Dataset::new(self.dataset.setup().clone(), experiments)
    }

    fn family(&self, problem: &Problem, context: &Context) -> Result<Diagram, Error> {
        let learned = Search::new(problem).learn(self.tolerance, context)?;
        Ok(learned.family.proved()?)
    }
}

const HAS_OPTIMUM: &str = "a family holds its optimum";

/// The MSE on `testing` of each readout's mean in `learning`, or of ½ where that has no value.
fn baseline(learning: &Dataset, testing: &Dataset) -> f64 {
    let mut sums = vec![(0.0, 0.0); learning.setup().readouts().len()];
    for (_, readout, value) in learning.measurements() {
        sums[readout] = (sums[readout].0 + value, sums[readout].1 + 1.0);
    }
    let means = sums.iter().map(|&(sum, count)| if count > 0.0 { sum / count } else { 0.5 }).collect_vec();
    let errors = testing.measurements().map(|(_, readout, value)| (value - means[readout]).powi(2));
    errors.sum::<f64>() / testing.measurements().count().max(1) as f64
}
