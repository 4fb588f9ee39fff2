//! The ways to choose a round's experiments.

use std::fmt;

use itertools::Itertools;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{Error, Random, Settings, Stop, Study, committee};
use crate::Context;
use crate::design::{Done, Objective, Options, design};
use crate::learn::{Problem, Search, Tolerance};
use crate::model::{Family, Perturbation};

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
    /// W
    Wide,
    /// C
    Coverage,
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

/// All that a strategy may look at. The results of experiments not yet done are no part of it.
pub(super) struct Situation<'a> {
    pub study: &'a Study<'a>,
    pub settings: &'a Settings,
    pub problem: &'a Problem,
    pub search: Search<'a>,
    pub done: &'a [Perturbation],
    pub random: Random,
    pub context: &'a Context,
}

impl Situation<'_> {
    /// Chooses, given the `behaviors` of the family with no tolerance.
    pub fn choose(&mut self, strategy: Strategy, mut behaviors: Family) -> Result<Choice, Error> {
        let Self { study, settings, context, .. } = *self;
        let done = Done::new(study.catalog(), study.setup(), self.done);
        let room = settings.max_experiments.min(settings.budget - self.done.len());
        let (objectives, max_experiments): (&[_], _) = match strategy {
            Strategy::Paper => (&[Objective::Differences, Objective::Relaxed], settings.max_experiments),
            _ if room == 0 => return Ok(Err(Stop::Budget)),
            Strategy::Fresh => (&[Objective::Differences, Objective::Relaxed], room),
            Strategy::Pairs => (&[Objective::Pairs], room),
            Strategy::Entropy => (&[Objective::Entropy], room),
            Strategy::Wide => {
                let tolerance = Tolerance { fit: committee::knob("WF", 0.02), size: 1 };
                let wide = self.search.learn(tolerance, context)?.family.proved()?.behaviors(context)?;
                behaviors = wide;
                behaviors.members.truncate(2000);
                (&[Objective::Entropy], room)
            }
            Strategy::Coverage => {
                let open = study
                    .candidates()
                    .iter()
                    .filter(|candidate| !done.contains(candidate))
                    .cloned()
                    .collect_vec();
                return Ok(Ok(committee::coverage(
                    study.candidates(),
                    self.done,
                    open,
                    room,
                    &mut self.random,
                )));
            }
            Strategy::Committee => {
                let open = study
                    .candidates()
                    .iter()
                    .filter(|candidate| !done.contains(candidate))
                    .cloned()
                    .collect_vec();
                let best = &behaviors.members[0].network;
                let chosen =
                    committee::choose(self.problem, best, &open, room, self.random.next_u64(), context)?;
                let stop = if open.is_empty() { Stop::AllProposed } else { Stop::Indistinguishable };
                return Ok(if chosen.is_empty() { Err(stop) } else { Ok(chosen) });
            }
        };
        let mut candidates = study.design_candidates();
        if strategy != Strategy::Paper {
            candidates.done = self.done.to_vec();
        }

        let mut widening = settings.widening.iter();
        let mut stop = Stop::OneBehavior;
        loop {
            for &objective in objectives.iter().filter(|_| behaviors.members.len() > 1) {
                let options = Options { objective, max_experiments, ..Options::default() };
                let designs = design(&behaviors, study.setup(), &candidates, &options, context)?;
                context.check()?;
                let designs = designs.value();
                stop = Stop::Indistinguishable;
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
            // The paper gives up on behaviours that it cannot tell apart; the others look further.
            let gives_up = strategy == Strategy::Paper && stop == Stop::Indistinguishable;
            let Some(&tolerance) = widening.next().filter(|_| !gives_up) else { return Ok(Err(stop)) };
            behaviors = self.search.learn(tolerance, context)?.family.proved()?.behaviors(context)?;
        }
    }
}
