//! One round of a study: from a prior and measurements to the experiments to do next.
//!
//! A [`Round`] is the inputs, joined and made ready. [`Round::study`] chooses a tolerance, learns the
//! family, classifies it, designs experiments and compares with the round before. The [`Study`] that
//! it gives owns all that was found.

pub mod committee;
mod exact;
mod findings;
mod ladder;
mod previous;
mod round;
pub(crate) mod walk;
mod widening;

pub use exact::{Choice, Exact, StudyOptions};
pub use findings::{EdgeAnalysis, Findings};
pub use ladder::{Ladder, Rung};
pub use previous::{Comparison, Previous};
pub use round::{Error, Round};
pub(crate) use widening::Classified;
pub use widening::Shortfall;

use crate::design::{Candidates, CueLimits, Done, Lab, Plan};
use crate::inputs::Inputs;
use crate::learn::{self, ProblemOptions};
use crate::model::Perturbation;
use crate::{Context, Outcome, Stopped};

/// As many as in a round of the campaigns in which the committee was tested, with their limits on cues.
const COMMITTEE_COUNT: usize = 5;
const COMMITTEE_LIMITS: CueLimits = CueLimits { stimuli: 3, inhibitors: 2 };

/// All that one round found.
#[derive(Clone, Debug)]
pub struct Study {
    /// What it started from.
    pub round: Round,
    /// The family of the exact search, its behaviours, and the design that tells them apart.
    pub exact: Exact,
    /// Experiments beyond the design, for better predictions. There is none if their search was stopped.
    pub committee: Outcome<Vec<Perturbation>>,
}

impl Round {
    /// Does the round. After a stop, the study has the steps that were reached.
    pub fn study(self, options: &StudyOptions, context: &Context) -> Result<Study, learn::Error> {
        let exact = Exact::search(&self.problem, options, context)?;
        let committee = ask_committee(&exact, options, context);
        let committee = committee.map_or(Outcome::BestFound(Vec::new()), Outcome::Proved);
        Ok(Study { round: self, exact, committee })
    }
}

impl Study {
    /// Studies the only time after 0 of `inputs`, over all networks. [`Round::new`] has other choices.
    pub fn run(inputs: &Inputs, options: &StudyOptions, context: &Context) -> Result<Self, Error> {
        Ok(Round::new(inputs, None, &ProblemOptions::default())?.study(options, context)?)
    }

    /// The experiments to do next, the most telling first: those of the design, then the committee's.
    pub fn next_experiments(&self) -> Vec<Perturbation> {
        [self.exact.proposed(), self.committee.value().clone()].concat()
    }

    /// Whether no limit cut anything short.
    pub fn is_finished(&self) -> bool {
        self.exact.is_finished() && self.committee.is_proved()
    }
}

/// Allowed experiments that are neither in the data nor in the design.
fn ask_committee(
    exact: &Exact,
    options: &StudyOptions,
    context: &Context,
) -> Result<Vec<Perturbation>, Stopped> {
    let learn::Learned { problem, anchor, .. } = &exact.findings.learned;
    let Some((plan, optimum)) = options.plan.as_ref().zip(anchor.searched()) else { return Ok(Vec::new()) };
    let Candidates { max_stimuli, max_inhibitors, list, done, lab } = &plan.candidates;
    // Whoever sets a tolerance, an objective or a cost has asked for one exact design.
    let is_plain =
        options.tolerance.is_none() && plan.options == Plan::default().options && *lab == Lab::default();
    let count = options.committee.unwrap_or(if is_plain { COMMITTEE_COUNT } else { 0 });
    if count == 0 {
        return Ok(Vec::new());
    }
    let setup = problem.dataset().setup();
    let within = |most: CueLimits| {
        let stimuli = max_stimuli.unwrap_or(usize::MAX).min(most.stimuli);
        let inhibitors = max_inhibitors.unwrap_or(usize::MAX).min(most.inhibitors);
        CueLimits { stimuli, inhibitors }.list(setup, setup.cues())
    };
    let all = || within(COMMITTEE_LIMITS).or_else(|| within(CueLimits { stimuli: 1, inhibitors: 1 }));
    let mut candidates = list.clone().or_else(all).unwrap_or_default();
    let done = Done::new(problem.catalog(), setup, done);
    candidates.retain(|candidate| lab.allows(candidate) && !done.contains(candidate));
    committee::choose(problem, &optimum.value().network, &candidates, &exact.proposed(), count, 0, context)
}
