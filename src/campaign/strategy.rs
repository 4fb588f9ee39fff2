//! The ways to choose a round's experiments.
//!
//! All but `run` and `spread` follow the paper: widen the family until it has several behaviours, and ask
//! `design` for experiments that tell those apart.

use itertools::Itertools;
use rand::Rng;
use rand::seq::SliceRandom;

use super::error::Error;
use super::record::Stop;
use super::settings::{Settings, Strategy};
use super::testbed::Testbed;
use crate::Context;
use crate::design::{Candidates, Done, Objective, Options, design};
use crate::learn::{Search, Tolerance};
use crate::model::Perturbation;
use crate::random::Random;
use crate::study::Classified;

/// The next experiments, or why there are none.
pub(super) type Choice = Result<Vec<Perturbation>, Stop>;

/// Up to `count` of `open`, each as far as can be from the nearest before it: a maximin space-filling design.
pub(super) fn spread(
    mut open: Vec<&Perturbation>,
    done: &[Perturbation],
    count: usize,
    random: &mut Random,
) -> Vec<Perturbation> {
    let distance = |one: &Perturbation, other: &Perturbation| {
        one.present().filter(|&cue| !other.has(cue)).count()
            + other.present().filter(|&cue| !one.has(cue)).count()
    };
    open.shuffle(random);
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let nearest =
            |one: &&Perturbation| done.iter().chain(&chosen).map(|other| distance(one, other)).min();
        let Some(farthest) = open.iter().position_max_by_key(nearest) else { break };
        chosen.push(open.swap_remove(farthest).clone());
    }
    chosen
}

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
    /// The design of `strategy` among `candidates`. The paper's takes no heed of the `room` that is left.
    pub fn design(
        mut self,
        strategy: Strategy,
        candidates: Candidates,
        room: usize,
    ) -> Result<Choice, Error> {
        let objectives: &[_] = match strategy {
            Strategy::Pairs => &[Objective::Pairs],
            Strategy::Entropy => &[Objective::Entropy],
            _ => &[Objective::Differences, Objective::Relaxed],
        };
        match strategy {
            Strategy::Paper => self.separate(objectives, &candidates, self.settings.max_experiments),
            _ => self.separate(objectives, &Candidates { done: self.done.to_vec(), ..candidates }, room),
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
