//! One run: each strategy from the start until it stops, and the random control.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::strategy::Situation;
use super::testbed::SimulatedLab;
use super::{
    Error, Purpose, RoundRecord, Run, Settings, Stop, Strategy, Testbed, Trajectory, stream, unless_stopped,
};
use crate::Context;
use crate::design::{self, Done};
use crate::learn::{self, Problem, Search};
use crate::model::{Cue, Perturbation};
use crate::score::Fit;
use crate::simulate::Wiring;
use crate::study::Classified;

pub(super) struct Runner<'a> {
    testbed: &'a Testbed<'a>,
    settings: &'a Settings,
    number: usize,
    bench: SimulatedLab<'a>,
    wiring: Wiring<'a>,
    testing: Fit,
    context: &'a Context,
}

impl<'a> Runner<'a> {
    pub fn new(
        testbed: &'a Testbed<'a>,
        settings: &'a Settings,
        number: usize,
        context: &'a Context,
    ) -> Result<Self, Error> {
        let bench = SimulatedLab::new(testbed, settings.seed, number, context)?;
        let testing = Fit::new(&bench.testing_data(), testbed.options.discretization);
        let wiring = Wiring::new(testbed.catalog(), testbed.setup());
        Ok(Self { testbed, settings, number, bench, wiring, testing, context })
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
            self.testbed.replayed().is_none().then(|| {
                self.testing.score(&self.wiring, &self.bench.truth).expect("a truth has no cycle").mse
            });
        Ok(Run { number: self.number, truth, truth_mse, trajectories, draws, complete })
    }

    fn follow(&self, strategy: Strategy, rounds: &mut Vec<RoundRecord>) -> Result<Stop, Error> {
        let (testbed, settings) = (self.testbed, self.settings);
        let mut done = testbed.start().to_vec();
        let mut latest = Vec::new();
        loop {
            let problem = self.problem(&done[testbed.start().len()..])?;
            let mut search = Search::new(&problem);
            let (round, family) = self.learn(&mut search, &latest, done.len())?;
            rounds.push(round);
            let situation = Situation {
                testbed,
                settings,
                search,
                family,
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

    fn draw(&self, draws: &mut Vec<RoundRecord>) -> Result<(), Error> {
        let Self { testbed, settings, .. } = self;
        let done = Done::new(testbed.catalog(), testbed.setup(), testbed.start());
        let open = testbed.candidates().iter().filter(|candidate| !done.contains(candidate)).collect_vec();
        let sizes = settings.random_sizes.iter().map(|&size| size.min(open.len())).sorted().dedup();
        for (size, draw) in sizes.cartesian_product(0..settings.draws) {
            let mut random = stream(settings.seed, Purpose::Control, [self.number, size, draw]);
            let added = open.sample(&mut random, size).copied().cloned().collect_vec();
            let problem = self.problem(&added)?;
            draws.push(self.learn(&mut Search::new(&problem), &added, testbed.start().len() + size)?.0);
        }
        Ok(())
    }

    fn problem(&self, added: &[Perturbation]) -> Result<Problem, Error> {
        self.context.check()?;
        Ok(Problem::new(self.testbed.prior, &self.bench.learning_data(added), self.testbed.options)?)
    }

    /// The record of the round, and its family.
    fn learn(
        &self,
        search: &mut Search,
        added: &[Perturbation],
        experiments: usize,
    ) -> Result<(RoundRecord, Classified), Error> {
        let classified = Classified::whole(search, self.settings.tolerance, self.context)?;
        let (best, family) = (classified.learned.anchor.score(), classified.learned.family.value());
        let behaviors = classified.behaviors(self.context)?;
        let testing_mse = self.testing.weighted_mse(&self.wiring, &behaviors.members).ok().flatten();
        let round = RoundRecord {
            added: added
                .iter()
                .map(|perturbation| perturbation.present().map(Cue::index).collect())
                .collect(),
            experiments,
            rss: best.rss,
            size: best.size,
            networks: family.count(),
            behaviors: behaviors.members.len(),
            learning_mse: family.weighted_mse().expect("the optimum is in its family"),
            testing_mse: testing_mse.expect("a family has a member and no cycle"),
        };
        Ok((round, classified))
    }
}
