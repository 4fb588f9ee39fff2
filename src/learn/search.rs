//! The search for a problem's optimum and families: whole, or in subproblems where it has some.

use itertools::Itertools;

use super::decomposition::Decomposition;
use super::optimize::{Goal, Optimizer, Optimum};
use super::stages;
use super::{Anchor, Bounds, Cutoff, Diagram, Error, Learned, Problem};
use crate::score::Score;
use crate::{Context, Outcome};

/// The work of enlarging a family after a stop, which nobody should notice.
const SAMPLING_TICKS: usize = 20_000_000;

/// A search on one problem. It keeps what it has proved, so further families are cheap.
pub struct Search {
    problem: Problem,
    given: Option<Score>,
    whole: Optimizer,
    /// Takes the place of `whole`.
    decomposition: Option<Decomposition>,
}

impl Search {
    /// A search that has not started.
    pub fn new(problem: &Problem) -> Self {
        let (whole, decomposition) =
            (Optimizer::new(problem.instance.clone()), Decomposition::new(&problem.instance));
        Self { problem: problem.clone(), given: None, whole, decomposition }
    }

    /// Makes [`Self::learn`] measure tolerances from `score`, and not from the optimum.
    #[must_use]
    pub fn around(self, score: Score) -> Self {
        Self { given: Some(score), ..self }
    }

    /// The optimum, and every admissible network within a [`Tolerance`](super::Tolerance) or a [`Cutoff`].
    pub fn learn(&mut self, tolerance: impl Into<Cutoff>, context: &Context) -> Result<Learned, Error> {
        let tolerance = tolerance.into();
        let (anchor, solver) = match self.given {
            Some(score) => (Anchor::Given(score), None),
            // The limit on RSS follows from the least RSS alone, so the family need not wait for the least size.
            None if self.decomposition.is_none() && tolerance.max_mse.is_none() => {
                let solver =
                    self.whole.limit_rss(|least| tolerance.most_rss(least), Goal::AlsoOptimum, context);
                (Anchor::Searched(checked(self.whole.best(solver.as_ref().err()), context)?), Some(solver))
            }
            None => (Anchor::Searched(self.optimum(context)?), None),
        };
        let bounds = tolerance.around(&anchor.score(), &self.problem.instance);
        let family = match solver {
            Some(solver) => {
                unless_failed(stages::family_from(&self.whole, solver, &bounds, context), context)?
            }
            None => self.family(bounds, context)?,
        };
        // Bounds around an optimum that is not proved may be the wrong ones.
        let proved = family.is_proved() && anchor.searched().is_none_or(Outcome::is_proved);
        let family =
            if family.is_proved() { family.into_value() } else { self.enlarged(family.value(), &bounds) };
        Ok(Learned {
            problem: self.problem.clone(),
            anchor,
            tolerance,
            bounds,
            family: family.into_outcome(proved),
        })
    }

    /// The `part` of a family that a stopped search has met, with other members that annealing finds near it.
    fn enlarged(&mut self, part: &Diagram, bounds: &Bounds) -> Diagram {
        let met = part.list(usize::MAX).members.into_iter().map(|member| member.network).collect_vec();
        let near = met.first().map(|start| self.whole.annealer.sample(start, bounds, SAMPLING_TICKS));
        Diagram::of_networks(&self.problem.instance, met.iter().chain(near.iter().flatten()).unique())
    }

    /// The network with the least RSS, and among those the least size.
    pub fn optimum(&mut self, context: &Context) -> Result<Outcome<Optimum>, Error> {
        let optimum = match &mut self.decomposition {
            Some(decomposition) => decomposition.optimum(context),
            None => self.whole.optimum(context),
        };
        checked(optimum, context)
    }

    /// Every admissible network within `bounds`. If stopped, those met so far.
    pub fn family(&mut self, bounds: Bounds, context: &Context) -> Result<Outcome<Diagram>, Error> {
        let family = match &mut self.decomposition {
            Some(decomposition) => decomposition.family(&bounds, context),
            None => stages::family(&mut self.whole, &bounds, context),
        };
        unless_failed(family, context)
    }
}

/// `result`, unless a check failed on the way to it.
fn unless_failed<T>(result: Result<T, Error>, context: &Context) -> Result<T, Error> {
    context.checks_passed()?;
    result
}

/// The solver's lower bounds must agree with the score that simulation gives the network.
fn checked(optimum: Result<Outcome<Optimum>, Error>, context: &Context) -> Result<Outcome<Optimum>, Error> {
    let agrees = optimum.iter().all(|outcome| {
        let Optimum { score, least_rss, least_size, .. } = *outcome.value();
        let (least, found) = ((least_rss, least_size), (score.rss, score.size));
        if outcome.is_proved() { least == found } else { least <= found }
    });
    _ = context.ensure(agrees, "the best network does not meet its lower bounds");
    unless_failed(optimum, context)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Network;

    #[test]
    fn a_bound_that_passes_a_known_cost_is_an_error() {
        let score = Score { rss: 10, mse: 0.1, size: 7 };
        let best = |least_size| Optimum { network: Network::default(), score, least_rss: 10, least_size };
        let fails = |outcome| matches!(checked(Ok(outcome), &Context::default()), Err(Error::FailedCheck(_)));
        assert!(fails(Outcome::BestFound(best(9))) && fails(Outcome::Proved(best(6))));
        assert!(!fails(Outcome::BestFound(best(6))) && !fails(Outcome::Proved(best(7))));
    }
}
