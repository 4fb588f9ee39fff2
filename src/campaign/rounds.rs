//! One run: each strategy from the start until it stops, and the random control.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::error::{Error, unless_stopped};
use super::record::{FamilyRecord, RoundRecord, Run, Stop, Trajectory};
use super::settings::{Settings, Strategy};
use super::strategy::{Choice, Situation, spread};
use super::streams::{Purpose, stream};
use super::testbed::{SimulatedLab, Testbed, binary};
use crate::Context;
use crate::design::{self, Candidates, Done};
use crate::ensemble::{self, Ensemble, EnsembleOptions, Errors};
use crate::learn::{self, Problem, Search};
use crate::model::{Cue, Measurements, Perturbation};
use crate::plan;
use crate::score::{Fit, Score};
use crate::simulate::Wiring;
use crate::study::Classified;

pub(super) struct Runner<'a> {
    testbed: &'a Testbed<'a>,
    settings: &'a Settings,
    number: usize,
    bench: SimulatedLab<'a>,
    wiring: Wiring<'a>,
    testing: Measurements,
    /// The same for scoring networks, where any are.
    binary_testing: Option<Fit>,
    /// The defaults, so that the first run from seed 0 does just what a study does.
    ensemble: EnsembleOptions,
    context: &'a Context,
}

/// The models of one round, as far as its strategy and its record need them.
struct Models {
    data: Measurements,
    family: Option<(Search, Classified)>,
    fit: Option<ensemble::Fit>,
}

impl<'a> Runner<'a> {
    pub fn new(
        testbed: &'a Testbed<'a>,
        settings: &'a Settings,
        number: usize,
        context: &'a Context,
    ) -> Result<Self, Error> {
        let bench = SimulatedLab::new(testbed, settings.seed, number, context)?;
        let testing = bench.testing_data(settings.is_fitted);
        let binary_testing =
            (!settings.is_fitted || bench.truth.is_some()).then(|| binary(&testing)).transpose()?;
        let binary_testing = binary_testing.map(|dataset| Fit::new(&dataset, testbed.options.discretization));
        let wiring = Wiring::new(testbed.catalog(), testbed.setup());
        let ensemble = EnsembleOptions {
            seed: settings.seed.wrapping_add(number as u64 - 1),
            ..EnsembleOptions::default()
        };
        Ok(Self { testbed, settings, number, bench, wiring, testing, binary_testing, ensemble, context })
    }

    pub fn run(&self) -> Result<Run, Error> {
        let mut trajectories = Vec::new();
        for &strategy in &self.settings.strategies {
            let mut rounds = Vec::new();
            let stop = match self.follow(strategy, &mut rounds) {
                Err(
                    Error::Learn(learn::Error::FamilyTooLarge)
                    | Error::Design(design::Error::TooManyBehaviors(_)),
                ) if !rounds.is_empty() => Stop::TooLarge,
                result => unless_stopped(result)?.unwrap_or(Stop::Interrupted),
            };
            trajectories.push(Trajectory { strategy, rounds, stop });
        }
        let mut draws = Vec::new();
        let complete = unless_stopped(self.draw(&mut draws))?.is_some()
            && trajectories.iter().all(|trajectory| trajectory.stop != Stop::Interrupted);
        trajectories.retain(|trajectory| !trajectory.rounds.is_empty());

        let truth = self.bench.truth.iter().flat_map(|truth| truth.clauses()).map(|id| id.index()).collect();
        let truth_mse = self.bench.truth.as_ref().zip(self.binary_testing.as_ref());
        let truth_mse = truth_mse
            .map(|(truth, testing)| testing.score(&self.wiring, truth).expect("a truth has no cycle").mse);
        Ok(Run { number: self.number, truth, truth_mse, trajectories, draws, complete })
    }

    fn follow(&self, strategy: Strategy, rounds: &mut Vec<RoundRecord>) -> Result<Stop, Error> {
        let (mut done, mut latest) = (self.bench.start.clone(), Vec::new());
        loop {
            // With the budget spent, only the paper's design is still made, since it takes no heed of that.
            let asking =
                Some(strategy).filter(|_| done.len() < self.settings.budget || strategy == Strategy::Paper);
            let models = self.learn(&done[self.bench.start.len()..], asking)?;
            rounds.push(self.record(&models, &latest, done.len())?);
            let Some(strategy) = asking else { return Ok(Stop::Budget) };
            latest = match self.choose(strategy, models, &done, rounds.len())? {
                Ok(next) if next.is_empty() => return Ok(Stop::Indistinguishable),
                Ok(next) if done.len() + next.len() <= self.settings.budget => next,
                Ok(_) => return Ok(Stop::Budget),
                Err(stop) => return Ok(stop),
            };
            done.extend_from_slice(&latest);
        }
    }

    fn choose(
        &self,
        strategy: Strategy,
        models: Models,
        done: &[Perturbation],
        round: usize,
    ) -> Result<Choice, Error> {
        let &Self { testbed, settings, context, .. } = self;
        let room = settings.max_experiments.min(settings.budget - done.len());
        let (candidates, mut random) =
            (self.bench.design_candidates(), stream(settings.seed, Purpose::Design, [self.number, round]));
        match (models.fit, models.family.filter(|_| strategy.is_design())) {
            (Some(fit), _) => {
                let candidates = Candidates { done: done.to_vec(), ..candidates };
                let options = plan::Options {
                    candidates,
                    count: Some(room),
                    seed: self.ensemble.seed,
                    ..plan::Options::default()
                };
                let ranking = plan::rank(&fit, &models.data, &options, context);
                context.check()?;
                Ok(Ok(ranking.experiments.into_iter().map(|ranked| ranked.perturbation).collect()))
            }
            (None, Some((search, family))) => {
                Situation { testbed, settings, search, family, done, random, context }
                    .design(strategy, candidates, room)
            }
            (None, None) => Ok(Ok(spread(self.open(done), done, room, &mut random))),
        }
    }

    /// The candidates that are not `done`. To a family, a cue that the prior lacks makes no new experiment.
    fn open(&self, done: &[Perturbation]) -> Vec<&Perturbation> {
        let alike = Done::new(self.testbed.catalog(), self.testbed.setup(), done);
        let is_done = |one| if self.settings.is_fitted { done.contains(one) } else { alike.contains(one) };
        self.bench.candidates.iter().filter(|candidate| !is_done(candidate)).collect()
    }

    fn draw(&self, draws: &mut Vec<RoundRecord>) -> Result<(), Error> {
        let (settings, open) = (self.settings, self.open(&self.bench.start));
        let sizes = settings.random_sizes.iter().map(|&size| size.min(open.len())).sorted().dedup();
        for (size, draw) in sizes.cartesian_product(0..settings.draws) {
            let mut random = stream(settings.seed, Purpose::Control, [self.number, size, draw]);
            let added = open.sample(&mut random, size).copied().cloned().collect_vec();
            draws.push(self.record(&self.learn(&added, None)?, &added, self.bench.start.len() + size)?);
        }
        Ok(())
    }

    /// The models after the `added` experiments, for the record and for the strategy that is `asking`.
    fn learn(&self, added: &[Perturbation], asking: Option<Strategy>) -> Result<Models, Error> {
        let &Self { testbed, settings, context, .. } = self;
        context.check()?;
        let (data, mut family) = (self.bench.learning_data(added), None);
        if !settings.is_fitted || asking.is_some_and(Strategy::is_design) {
            let mut search = Search::new(&Problem::new(testbed.prior, &binary(&data)?, testbed.options)?);
            let classified = Classified::whole(&mut search, settings.tolerance, context)?;
            family = Some((search, classified));
        }
        let fit = (asking == Some(Strategy::Run))
            .then(|| ensemble::fit(testbed.prior, &data, &self.ensemble, context));
        Ok(Models { fit: fit.transpose()?, data, family })
    }

    fn record(
        &self,
        models: &Models,
        added: &[Perturbation],
        experiments: usize,
    ) -> Result<RoundRecord, Error> {
        let added =
            added.iter().map(|perturbation| perturbation.present().map(Cue::index).collect()).collect();
        if let Some(((_, classified), testing)) =
            models.family.as_ref().zip(self.binary_testing.as_ref()).filter(|_| !self.settings.is_fitted)
        {
            let (Score { rss, size, .. }, family) =
                (classified.learned.anchor.score(), classified.learned.family.value());
            let behaviors = &classified.behaviors(self.context)?.members;
            let testing_mse = testing.weighted_mse(&self.wiring, behaviors).ok().flatten();
            return Ok(RoundRecord {
                added,
                experiments,
                family: Some(FamilyRecord {
                    rss,
                    size,
                    networks: family.count(),
                    behaviors: behaviors.len(),
                }),
                learning_mse: family.weighted_mse().expect("the optimum is in its family"),
                testing_mse: testing_mse.expect("a family has a member and no cycle"),
                wiring_error: None,
            });
        }
        let ensemble = match &models.fit {
            Some(fit) => &fit.ensemble,
            None => &Ensemble::new(self.testbed.prior, &models.data, &self.ensemble, self.context)?,
        };
        let mse = |data| -> Result<f64, Error> {
            Ok(Errors::new(ensemble.score(data, self.context)?.iter()).ok_or(Error::EmptyStart)?.mse)
        };
        let wiring_error = self.bench.truth.as_ref().map(|truth| {
            let real = truth
                .clauses()
                .iter()
                .flat_map(|&id| self.testbed.problem().candidates().origins(id))
                .collect_vec();
            let beliefs = ensemble.edges();
            let errors = beliefs
                .iter()
                .enumerate()
                .map(|(edge, belief)| belief.probability - f64::from(real.contains(&&edge)));
            errors.map(|error| error * error).sum::<f64>() / beliefs.len() as f64
        });
        let (learning_mse, testing_mse) = (mse(&models.data)?, mse(&self.testing)?);
        self.context.check()?;
        Ok(RoundRecord { added, experiments, family: None, learning_mse, testing_mse, wiring_error })
    }
}
