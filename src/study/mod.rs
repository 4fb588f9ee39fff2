//! One round of a study: from a prior and measurements to the experiments to do next.
//!
//! A [`Round`] is the inputs, joined and made ready; with fitted levels, that includes their ensemble.
//! [`Round::study`] chooses a tolerance, learns the
//! family, classifies it, designs experiments and compares with the round before. The [`Study`] that
//! it gives owns all that was found.

mod exact;
mod findings;
mod fitted;
mod ladder;
mod previous;
mod round;
mod widening;

pub use exact::{Choice, Exact, StudyOptions};
pub use findings::{EdgeAnalysis, Findings};
pub use ladder::{Ladder, Rung};
pub use previous::{Comparison, Previous};
pub use round::{Error, Fitted, Round};
pub(crate) use widening::Classified;
pub use widening::Shortfall;

use std::time::Duration;

use crate::Context;
use crate::ensemble::{EnsembleOptions, Errors, Fit};
use crate::formats::results::form::Form;
use crate::inputs::Inputs;
use crate::learn;
use crate::model::{Measurements, Perturbation};
use crate::plan::{self, End, Ranking};
use crate::score::Discretization;

/// What the exact search may spend under fitted levels, where the advice does not wait on it: about a second.
const EXACT_WORK: u64 = 1_000_000_000;

/// With the rest of wrapping up, a stopped study still ends within a second.
const RANKING_GRACE: Duration = Duration::from_millis(500);

/// All that one round found.
#[derive(Clone, Debug)]
pub struct Study {
    /// What it started from.
    pub round: Round,
    /// The family of the exact search, its behaviours, and the design that tells them apart.
    pub exact: Exact,
    /// The experiments that the ensemble asks for. Without them, the advice is the exact design.
    pub ranking: Option<Ranking>,
    /// How well the ensemble of [`StudyOptions::previous`] foresaw the conditions that are new since.
    pub foresight: Option<Errors>,
    /// Whether the exact search had only a fixed amount of work, so that its end is no shortfall.
    pub is_exact_limited: bool,
}

impl Round {
    /// Does the round. After a stop, the study has the steps that were reached.
    pub fn study(self, options: &StudyOptions, context: &Context) -> Result<Study, learn::Error> {
        let is_exact_limited = self.fitted.is_some() && options.tolerance.is_none();
        let search = || match is_exact_limited {
            true => {
                let options = StudyOptions { ladder: Some(Duration::ZERO), ..options.clone() };
                Exact::search(&self.problem, &options, &context.clone().with_work_limit(EXACT_WORK))
            }
            false => Exact::search(&self.problem, options, &self.problem.limit(context)),
        };
        // Under a limit on work the search keeps to one thread, which leaves the others to the ranking.
        let (exact, ranking) = match self.fitted.as_ref().zip(options.ranking()) {
            Some((Fitted { fit, measurements, options, .. }, asked)) => {
                let asked = plan::Options { seed: options.seed, ..asked };
                context.join(search, |context| Some(rank(fit, measurements, &asked, context)))
            }
            None => (search(), None),
        };
        let foresight = options.previous.as_ref().zip(self.fitted.as_ref());
        let foresight =
            foresight.and_then(|(previous, fitted)| previous.foresight(&fitted.measurements, context));
        Ok(Study { round: self, exact: exact?, ranking, foresight, is_exact_limited })
    }
}

/// Ranks experiments. If a stop leaves none, it takes a moment more for the first few.
fn rank(fit: &Fit, measurements: &Measurements, options: &plan::Options, context: &Context) -> Ranking {
    let ranking = plan::rank(fit, measurements, options, context);
    if ranking.end != End::Stopped || !ranking.experiments.is_empty() {
        return ranking;
    }
    Ranking {
        end: End::Stopped,
        ..plan::rank(fit, measurements, options, &context.with_grace_of(RANKING_GRACE))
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

    /// The experiments to do next, the most telling first: those of the ranking, or else of the exact design.
    pub fn next_experiments(&self) -> Vec<Perturbation> {
        match &self.ranking {
            Some(ranking) => ranking.experiments.iter().map(|ranked| ranked.perturbation.clone()).collect(),
            None => self.exact.proposed(),
        }
    }

    /// Those experiments with their controls, if there are any.
    pub fn form(&self) -> Option<Form<'_>> {
        if let Some((ranking, fit)) = self.ranking.as_ref().zip(self.fit()) {
            return (!ranking.experiments.is_empty()).then(|| Form::of_ranking(ranking, &fit.ensemble));
        }
        let readouts = self.exact.proposal.as_ref().ok()?.designs.value().first()?.readouts().to_vec();
        Some(Form::of_design(self.exact.proposed(), readouts, self.round.problem.dataset(), self.round.time))
    }

    /// Whether no limit cut anything short.
    pub fn is_finished(&self) -> bool {
        self.fit().is_none_or(Fit::is_finished)
            && (self.is_exact_limited || self.exact.is_finished())
            && self.ranking.as_ref().is_none_or(|ranking| ranking.end != End::Stopped)
    }
}
