//! The search for a problem's optimum and families: whole, or part by part where that is possible.

use itertools::Itertools;

use super::diagram::Product;
use super::stages::Stages;
use super::{Bounds, Diagram, Error, Problem, Tolerance};
use crate::model::Network;
use crate::score::Score;
use crate::{Context, Outcome};

/// The best network found, and how much better the best of all can be.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The network.
    pub network: Network,
    /// Its fit and size.
    pub score: Score,
    /// No network has a smaller RSS.
    pub least_rss: u64,
    /// No network with the least RSS is smaller.
    pub least_size: usize,
}

/// The fit and size from which a tolerance is measured.
#[derive(Clone, Debug)]
pub enum Anchor {
    /// The best network, proved to be so unless the search was stopped first.
    Searched(Outcome<Optimum>),
    /// The score that [`Search::around`] was given, of which nothing is proved.
    Given(Score),
}

impl Anchor {
    /// The fit and size.
    pub fn score(&self) -> Score {
        match self {
            Self::Searched(optimum) => optimum.value().score,
            Self::Given(score) => *score,
        }
    }

    /// The optimum, if it was searched for.
    pub fn searched(&self) -> Option<&Outcome<Optimum>> {
        match self {
            Self::Searched(optimum) => Some(optimum),
            Self::Given(_) => None,
        }
    }
}

/// A family, and how it was bounded.
#[derive(Clone, Debug)]
pub struct Learned {
    /// What it was learned from.
    pub problem: Problem,
    /// The optimum.
    pub anchor: Anchor,
    /// The limits, relative to the anchor.
    pub tolerance: Tolerance,
    /// The limits that the members meet.
    pub bounds: Bounds,
    /// Every network within the tolerance, or if the search was stopped, those that it had met.
    pub family: Outcome<Diagram>,
}

impl Learned {
    /// The optimum, unless it is unknown or outside the family.
    pub fn best_member(&self) -> Option<(&Network, Score)> {
        let Optimum { network, score, .. } = self.anchor.searched()?.value();
        self.bounds.admit(score).then_some((network, *score))
    }
}

/// A search on one problem. It keeps what it has proved, so further families are cheap.
pub struct Search {
    problem: Problem,
    given: Option<Score>,
    whole: Stages,
    /// For each of the problem's parts.
    parts: Vec<Stages>,
}

impl Search {
    /// A search that has not started.
    pub fn new(problem: &Problem) -> Self {
        let parts = problem.parts().iter().map(|part| Stages::new(&part.instance)).collect();
        Self { problem: problem.clone(), given: None, whole: Stages::new(problem.instance()), parts }
    }

    /// Makes [`Self::learn`] measure tolerances from `score`, and not from the optimum.
    #[must_use]
    pub fn around(self, score: Score) -> Self {
        Self { given: Some(score), ..self }
    }

    /// The optimum, and every admissible network within `tolerance` of it.
    pub fn learn(&mut self, tolerance: Tolerance, context: &Context) -> Result<Learned, Error> {
        let (anchor, family) = match self.given {
            Some(score) => (Anchor::Given(score), None),
            None if self.parts.is_empty() && tolerance.max_mse.is_none() => {
                let learned = self.whole.learn(tolerance, context);
                let (optimum, family) = self.settled(learned, context)?;
                (Anchor::Searched(self.checked(optimum, context)?), Some(family))
            }
            None => (Anchor::Searched(self.optimum(context)?), None),
        };
        let bounds = tolerance.around(&anchor.score(), self.problem.instance());
        let family = family.map_or_else(|| self.family(bounds, context), Ok)?;
        // Bounds around an optimum that is not proved may be the wrong ones.
        let proved = family.is_proved() && anchor.searched().is_none_or(Outcome::is_proved);
        let family = Outcome::new(family.into_value(), proved);
        Ok(Learned { problem: self.problem.clone(), anchor, tolerance, bounds, family })
    }

    /// The network with the least RSS, and among those the least size.
    pub fn optimum(&mut self, context: &Context) -> Result<Outcome<Optimum>, Error> {
        let optimum = if self.parts.is_empty() {
            self.whole.optimum(context)
        } else {
            self.in_each_part(context, Stages::optimum).map(|optima| self.joined(&optima))
        };
        self.checked(self.settled(optimum, context)?, context)
    }

    /// Every admissible network within `bounds`. If stopped, those met so far.
    pub fn family(&mut self, bounds: Bounds, context: &Context) -> Result<Outcome<Diagram>, Error> {
        let family = if self.parts.is_empty() {
            self.whole.family(bounds, context)
        } else {
            self.family_by_parts(&bounds, context)
        };
        self.settled(family, context)
    }

    /// `result`, unless a check failed on the way to it.
    fn settled<T>(&self, result: Result<T, Error>, context: &Context) -> Result<T, Error> {
        context.checks_passed()?;
        result.map_err(|error| self.problem.with_prohibitions(error))
    }

    /// The solver's lower bounds must agree with the score that simulation gives the network.
    fn checked(&self, optimum: Outcome<Optimum>, context: &Context) -> Result<Outcome<Optimum>, Error> {
        let Optimum { score, least_rss, least_size, .. } = optimum.value();
        let (least, found) = ((*least_rss, *least_size), (score.rss, score.size));
        let agrees = if optimum.is_proved() { least == found } else { least <= found };
        let checked = context.ensure(agrees, "the best network does not meet its lower bounds");
        self.settled(checked.map(|()| optimum).map_err(Error::from), context)
    }

    fn family_by_parts(&mut self, bounds: &Bounds, context: &Context) -> Result<Outcome<Diagram>, Error> {
        let mut met = None;
        let family = self.optimum(context).and_then(|optimum| {
            met = Some(optimum.value().clone()).filter(|best| bounds.admit(&best.score));
            self.product(optimum.proved()?.score, bounds, context)
        });
        match family {
            Ok(family) => {
                Ok(family.checked(bounds, met.iter().map(|best| (&best.network, &best.score)), context))
            }
            Err(Error::Stopped(_)) => Ok(Outcome::BestFound(Diagram::of_networks(
                self.problem.instance(),
                met.iter().map(|best| &best.network),
            ))),
            Err(error) => Err(error),
        }
    }

    /// The family within `bounds` from those of the parts, given the score of the optimum.
    ///
    /// A part may take all the slack in RSS. Its room in size depends on how far the others can shrink
    /// with that slack. Swapping a part for its own optimum never harms the fit. So the smallest network
    /// that fits has no part larger than its optimum, and no part can exceed its optimum by more than
    /// the whole may exceed that network.
    fn product(&mut self, best: Score, bounds: &Bounds, context: &Context) -> Result<Diagram, Error> {
        let problem = self.problem.clone();
        let nothing = Diagram::of_networks(problem.instance(), std::iter::empty());
        let Some(slack) = bounds.rss.checked_sub(best.rss) else { return Ok(nothing) };
        let mut with_room = |room: usize| {
            let families = self.in_each_part(context, |stages, context| {
                let own = stages.optimum(context)?.proved()?.score;
                let wider = Bounds::new(own.rss.saturating_add(slack), own.size.saturating_add(room));
                Ok(stages.family(wider, context)?.proved()?)
            });
            families.map(|families| {
                Product::new(problem.instance(), problem.parts().iter().zip(families).collect())
            })
        };
        let tight = (slack > 0).then(|| with_room(0)).transpose()?;
        let least_size =
            tight.as_ref().map_or(Ok(best.size), |tight| tight.least_size(bounds.rss, context))?;
        match (bounds.size.checked_sub(least_size), tight) {
            (None, _) => Ok(nothing),
            (Some(0), Some(tight)) => tight.within(bounds, context),
            (Some(room), _) => with_room(room)?.within(bounds, context),
        }
    }

    fn in_each_part<T: Send>(
        &mut self,
        context: &Context,
        search: impl Fn(&mut Stages, &Context) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let parts = self.problem.parts();
        let results = context.map(self.parts.iter_mut().enumerate(), |(index, stages)| {
            context.report("learning", format_args!("pathway {} of {}", index + 1, parts.len()));
            // A hard pathway must leave work for the later ones. Its progress is not reported,
            // since its bounds would be taken for those of the whole problem.
            let clauses_left: usize = parts[index..].iter().map(|part| part.clauses.len()).sum();
            let share = parts[index].clauses.len() as f64 / clauses_left as f64;
            search(stages, &context.clone().silent().with_share_of_work(share))
        });
        results.into_iter().try_collect()
    }

    /// The optimum of the whole, from that of each part.
    fn joined(&self, optima: &[Outcome<Optimum>]) -> Outcome<Optimum> {
        let values = || optima.iter().map(Outcome::value);
        let clauses = self.problem.parts().iter().zip(values());
        let clauses =
            clauses.flat_map(|(part, own)| own.network.clauses().iter().map(|id| part.clauses[id.index()]));
        let network = clauses.collect();
        let optimum = Optimum {
            score: self.problem.instance().score(&network),
            network,
            least_rss: values().map(|own| own.least_rss).sum(),
            least_size: values().map(|own| own.least_size).sum(),
        };
        Outcome::new(optimum, optima.iter().all(Outcome::is_proved))
    }
}
