//! The ways to choose a round's experiments.
//!
//! All but `committee` and `run` follow the paper: widen the family until it has several behaviours, and ask
//! `design` for experiments that tell those apart.

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{Error, Random, Settings, Stop, Testbed};
use crate::Context;
use crate::design::{Candidates, Done, Objective, Options, Plan, design};
use crate::learn::{Search, Tolerance};
use crate::model::Perturbation;
use crate::study::{Classified, Round, StudyOptions, committee};

/// How a round's experiments are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// The first new experiments that a study proposes by default.
    Run,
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
    pub testbed: &'a Testbed<'a>,
    pub settings: &'a Settings,
    pub search: Search,
    pub family: Classified,
    pub done: &'a [Perturbation],
    pub random: Random,
    pub context: &'a Context,
}

impl Situation<'_> {
    pub fn choose(mut self, strategy: Strategy) -> Result<Choice, Error> {
        let Self { testbed, settings, context, .. } = self;
        // The paper's designs take no heed of the budget; the others are made to fit it.
        let room = settings.max_experiments.min(settings.budget - self.done.len());
        let fresh = Candidates { done: self.done.to_vec(), ..testbed.design_candidates() };
        let separating = [Objective::Differences, Objective::Relaxed];
        let any = |chosen: Vec<_>| if chosen.is_empty() { Err(Stop::Indistinguishable) } else { Ok(chosen) };
        match strategy {
            Strategy::Paper => {
                self.separate(&separating, &testbed.design_candidates(), settings.max_experiments)
            }
            _ if room == 0 => Ok(Err(Stop::Budget)),
            Strategy::Fresh => self.separate(&separating, &fresh, room),
            Strategy::Pairs => self.separate(&[Objective::Pairs], &fresh, room),
            Strategy::Entropy => self.separate(&[Objective::Entropy], &fresh, room),
            Strategy::Committee => {
                let (learned, seed) = (&self.family.learned, self.random.next_u64());
                let (best, _) = learned.best_member().expect("the optimum was searched for");
                Ok(any(committee::choose(
                    &learned.problem,
                    best,
                    testbed.candidates(),
                    &[],
                    room,
                    seed,
                    context,
                )?))
            }
            Strategy::Run => {
                let plan = Some(Plan { candidates: testbed.design_candidates(), ..Plan::default() });
                let options = StudyOptions { plan, ladder: Some(Duration::ZERO), ..StudyOptions::default() };
                let proposed =
                    Round::of(self.family.learned.problem).study(&options, context)?.next_experiments();
                context.check()?;
                let done = Done::new(testbed.catalog(), testbed.setup(), self.done);
                Ok(any(proposed.into_iter().filter(|next| !done.contains(next)).take(room).collect()))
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
        let base = self.settings.tolerance;
        let steps = self
            .settings
            .widening
            .iter()
            .map(|step| Tolerance::new(base.fit + step.fit, base.size.saturating_add(step.size)));
        let wider = self.family.widen(&mut self.search, steps, self.context)?;
        let behaviors = wider.as_ref().unwrap_or(&self.family).behaviors(self.context)?;
        if behaviors.members.len() == 1 {
            return Ok(Err(Stop::OneBehavior));
        }
        let done = Done::new(self.testbed.catalog(), self.testbed.setup(), self.done);
        for &objective in objectives {
            let options = Options { objective, max_experiments, ..Options::default() };
            let designs =
                design(behaviors, self.testbed.setup(), candidates, &options, self.context)?.into_value();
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
}
