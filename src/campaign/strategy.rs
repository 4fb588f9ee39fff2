//! The ways to choose a round's experiments.
//!
//! All but the committee follow the paper: widen the family until it has several behaviours, and ask
//! `design` for experiments that tell those apart.

use std::fmt;

use itertools::Itertools;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{Error, Random, Settings, Stop, Study, committee};
use crate::Context;
use crate::design::{Candidates, Done, Objective, Options, design};
use crate::learn::{Problem, Search, Tolerance};
use crate::model::{Family, Network, Perturbation};

/// How a round's experiments are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The best design among all candidates, less the experiments that are done.
    Paper,
    /// The best design among the candidates that are not done.
    Fresh,
    /// As `fresh`, separating the most pairs where not all can be.
    Pairs,
    /// As `fresh`, gaining the most information.
    Entropy,
    /// The experiments that best settle what a sample of plausible networks disagrees on.
    Committee,
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The next experiments, or why there are none.
type Choice = Result<Vec<Perturbation>, Stop>;

/// Where a run stands once a round's family is learned.
pub(super) struct Situation<'a> {
    pub study: &'a Study<'a>,
    pub settings: &'a Settings,
    pub problem: &'a Problem,
    pub search: Search,
    pub best: Network,
    pub behaviors: Family,
    pub done: &'a [Perturbation],
    pub random: Random,
    pub context: &'a Context,
}

impl Situation<'_> {
    pub fn choose(mut self, strategy: Strategy) -> Result<Choice, Error> {
        let Self { study, settings, problem, context, .. } = self;
        // The paper's designs take no heed of the budget; the others are made to fit it.
        let room = settings.max_experiments.min(settings.budget - self.done.len());
        let fresh = Candidates { done: self.done.to_vec(), ..study.design_candidates() };
        let separating = [Objective::Differences, Objective::Relaxed];
        match strategy {
            Strategy::Paper => {
                self.separate(&separating, &study.design_candidates(), settings.max_experiments)
            }
            _ if room == 0 => Ok(Err(Stop::Budget)),
            Strategy::Fresh => self.separate(&separating, &fresh, room),
            Strategy::Pairs => self.separate(&[Objective::Pairs], &fresh, room),
            Strategy::Entropy => self.separate(&[Objective::Entropy], &fresh, room),
            Strategy::Committee => {
                let seed = self.random.next_u64();
                let chosen =
                    committee::choose(problem, &self.best, study.candidates(), &[], room, seed, context)?;
                Ok(if chosen.is_empty() { Err(Stop::Indistinguishable) } else { Ok(chosen) })
            }
        }
    }

    /// What is not yet done of a random best design, for the first of `objectives` that has one.
    fn separate(
        &mut self,
        objectives: &[Objective],
        candidates: &Candidates,
        max_experiments: usize,
    ) -> Result<Choice, Error> {
        self.widen()?;
        if self.behaviors.members.len() == 1 {
            return Ok(Err(Stop::OneBehavior));
        }
        let done = Done::new(self.study.catalog(), self.study.setup(), self.done);
        for &objective in objectives {
            let options = Options { objective, max_experiments, ..Options::default() };
            let designs =
                design(&self.behaviors, self.study.setup(), candidates, &options, self.context)?.into_value();
            self.context.check()?;
            if designs.first().is_none() {
                continue;
            }
            // The designs can be too many to go through in vain.
            if designs.experiments().all(|experiment| done.contains(&experiment.candidate)) {
                return Ok(Err(Stop::AllProposed));
            }
            let mut remainders = designs.shuffled(self.random.next_u64()).map(|design| {
                design.candidates().filter(|candidate| !done.contains(candidate)).cloned().collect_vec()
            });
            return Ok(remainders.find(|remainder| !remainder.is_empty()).ok_or(Stop::AllProposed));
        }
        Ok(Err(Stop::Indistinguishable))
    }

    fn widen(&mut self) -> Result<(), Error> {
        let base = self.settings.tolerance;
        for step in &self.settings.widening {
            if self.behaviors.members.len() > 1 {
                break;
            }
            let tolerance = Tolerance::new(base.fit + step.fit, base.size.saturating_add(step.size));
            self.behaviors =
                self.search.learn(tolerance, self.context)?.family.proved()?.behaviors(self.context)?;
        }
        Ok(())
    }
}
