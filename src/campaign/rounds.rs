//! One run: each strategy from the start until it stops, and the random control.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::bench::Bench;
use super::strategy::Situation;
use super::{
    Error, Purpose, Round, Run, Settings, Stop, Strategy, Study, Trajectory, stream, unless_stopped,
};
use crate::Context;
use crate::design::{self, Done};
use crate::learn::{self, Problem, Search};
use crate::model::{Cue, Family, Network, Perturbation};
use crate::score::Fit;
use crate::simulate::Wiring;

pub(super) struct Runner<'a> {
    study: &'a Study<'a>,
    settings: &'a Settings,
    number: usize,
    bench: Bench<'a>,
    wiring: Wiring<'a>,
    testing: Fit,
    context: &'a Context,
}

impl<'a> Runner<'a> {
    pub fn new(
        study: &'a Study<'a>,
        settings: &'a Settings,
        number: usize,
        context: &'a Context,
    ) -> Result<Self, Error> {
        let bench = Bench::new(study, settings.seed, number, context)?;
        let testing = Fit::new(&bench.testing_data(), study.options.discretization);
        let wiring = Wiring::new(study.catalog(), study.setup());
        Ok(Self { study, settings, number, bench, wiring, testing, context })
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

        let truth = self.bench.truth.clauses().iter().map(|id| id.index()).collect();
        let truth_mse =
            self.study.replayed().is_none().then(|| {
                self.testing.score(&self.wiring, &self.bench.truth).expect("a truth has no cycle").mse
            });
        Ok(Run { number: self.number, truth, truth_mse, trajectories, draws, complete })
    }

    fn follow(&self, strategy: Strategy, rounds: &mut Vec<Round>) -> Result<Stop, Error> {
        let (study, settings) = (self.study, self.settings);
        let mut done = study.start().to_vec();
        let mut latest = Vec::new();
        loop {
            let problem = self.problem(&done[study.start().len()..])?;
            let mut search = Search::new(&problem);
            let (round, best, behaviors) = self.learn(&mut search, &latest, done.len())?;
            rounds.push(round);
            let situation = Situation {
                study,
                settings,
                problem: &problem,
                search,
                best,
                behaviors,
                done: &done,
                random: stream(settings.seed, Purpose::Design, [self.number, rounds.len()]),
                context: self.context,
            };
            latest = match situation.choose(strategy)? {
                Ok(next) if done.len() + next.len() <= settings.budget => next,
                Ok(_) => return Ok(Stop::Budget),
                Err(stop) => return Ok(stop),
            };
            done.extend_from_slice(&latest);
        }
    }

    fn draw(&self, draws: &mut Vec<Round>) -> Result<(), Error> {
        let Self { study, settings, .. } = self;
        let done = Done::new(study.catalog(), study.setup(), study.start());
        let open = study.candidates().iter().filter(|candidate| !done.contains(candidate)).collect_vec();
        let sizes = settings.random_sizes.iter().map(|&size| size.min(open.len())).sorted().dedup();
        for (size, draw) in sizes.cartesian_product(0..settings.draws) {
            let mut random = stream(settings.seed, Purpose::Control, [self.number, size, draw]);
            let added = open.sample(&mut random, size).copied().cloned().collect_vec();
            let problem = self.problem(&added)?;
            draws.push(self.learn(&mut Search::new(&problem), &added, study.start().len() + size)?.0);
        }
        Ok(())
    }

    fn problem(&self, added: &[Perturbation]) -> Result<Problem, Error> {
        self.context.check()?;
        Ok(Problem::new(self.study.prior, &self.bench.learning_data(added), self.study.options)?)
    }

    /// The record of the round, its best network, and its behaviours.
    fn learn(
        &self,
        search: &mut Search,
        added: &[Perturbation],
        experiments: usize,
    ) -> Result<(Round, Network, Family), Error> {
        let learned = search.learn(self.settings.tolerance, self.context)?;
        let best = learned.anchor.searched().expect("no optimum was given").clone().proved()?;
        let family = learned.family.proved()?;
        let behaviors = family.behaviors(self.context)?;
        let testing_mse = self.testing.weighted_mse(&self.wiring, &behaviors.members).ok().flatten();
        let round = Round {
            added: added
                .iter()
                .map(|perturbation| perturbation.present().map(Cue::index).collect())
                .collect(),
            experiments,
            rss: best.score.rss,
            size: best.score.size,
            networks: family.count(),
            behaviors: behaviors.members.len(),
            learning_mse: family.weighted_mse().expect("the optimum is in its family"),
            testing_mse: testing_mse.expect("a family has a member and no cycle"),
        };
        Ok((round, best.network, behaviors))
    }
}
