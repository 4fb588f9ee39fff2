//! One round of a study: from a prior and measurements to the experiments to do next.
//!
//! A [`Round`] is the inputs, joined and made ready; with fitted levels, that includes their ensemble.
//! [`Round::study`] chooses a tolerance, learns the
//! family, classifies it, designs experiments and compares with the round before. The [`Study`] that
//! it gives owns all that was found.

pub mod committee;
mod exact;
mod findings;
mod fitted;
mod ladder;
mod previous;
mod round;
pub(crate) mod walk;
mod widening;

pub use exact::{Choice, Exact, StudyOptions};
pub use findings::{EdgeAnalysis, Findings};
pub use fitted::Fitted;
pub use ladder::{Ladder, Rung};
pub use previous::{Comparison, Previous};
pub use round::{Error, Round};
pub(crate) use widening::Classified;
pub use widening::Shortfall;

use std::time::Duration;

use crate::design::{Candidates, CueLimits, Done, Lab, Plan};
use crate::ensemble::{EnsembleOptions, Errors, Fit};
use crate::inputs::Inputs;
use crate::learn;
use crate::model::Perturbation;
use crate::score::Discretization;
use crate::{Context, Outcome, Stopped};

/// As many as in a round of the campaigns in which the committee was tested, with their limits on cues.
const COMMITTEE_COUNT: usize = 5;
const COMMITTEE_LIMITS: CueLimits = CueLimits { stimuli: 3, inhibitors: 2 };

/// What the exact search may spend under fitted levels, where the advice does not wait on it: about a second.
const EXACT_WORK: u64 = 1_000_000_000;

/// All that one round found.
#[derive(Clone, Debug)]
pub struct Study {
    /// What it started from.
    pub round: Round,
    /// The family of the exact search, its behaviours, and the design that tells them apart.
    pub exact: Exact,
    /// Experiments beyond the design, for better predictions. There is none if their search was stopped.
    pub committee: Outcome<Vec<Perturbation>>,
    /// How well the ensemble of [`StudyOptions::previous`] foresaw the conditions that are new since.
    pub foresight: Option<Errors>,
    /// Whether the exact search had only a fixed amount of work, so that its end is no shortfall.
    pub is_exact_limited: bool,
}

impl Round {
    /// Does the round. After a stop, the study has the steps that were reached.
    pub fn study(self, options: &StudyOptions, context: &Context) -> Result<Study, learn::Error> {
        let is_exact_limited = self.fitted.is_some() && options.tolerance.is_none();
        let exact = if is_exact_limited {
            let options = StudyOptions { ladder: Some(Duration::ZERO), ..options.clone() };
            Exact::search(&self.problem, &options, &context.clone().with_work_limit(EXACT_WORK))?
        } else {
            Exact::search(&self.problem, options, context)?
        };
        let foresight = options.previous.as_ref().zip(self.fitted.as_ref());
        let foresight =
            foresight.and_then(|(previous, fitted)| previous.foresight(&fitted.measurements, context));
        let committee = ask_committee(&exact, options, context);
        let committee = committee.map_or(Outcome::BestFound(Vec::new()), Outcome::Proved);
        Ok(Study { round: self, exact, committee, foresight, is_exact_limited })
    }
}

impl Study {
    /// Studies `inputs` with fitted levels or, given a tolerance, with binary levels at the only time
    /// after 0. [`Round`] has other choices.
    pub fn run(inputs: &Inputs, options: &StudyOptions, context: &Context) -> Result<Self, Error> {
        let round = match options.tolerance {
            Some(_) => Round::new(inputs, None, &learn::Options::default())?,
            None => Round::fitted(inputs, &EnsembleOptions::default(), Discretization::default(), context)?,
        };
        Ok(round.study(options, context)?)
    }

    /// The ensemble with its verdict, if the levels are fitted.
    pub fn fit(&self) -> Option<&Fit> {
        self.round.fitted.as_ref().map(|fitted| &fitted.fit)
    }

    /// The experiments to do next, the most telling first: those of the design, then the committee's.
    pub fn next_experiments(&self) -> Vec<Perturbation> {
        [self.exact.proposed(), self.committee.value().clone()].concat()
    }

    /// Whether no limit cut anything short.
    pub fn is_finished(&self) -> bool {
        self.fit().is_none_or(Fit::is_finished)
            && (self.is_exact_limited || self.exact.is_finished())
            && self.committee.is_proved()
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
