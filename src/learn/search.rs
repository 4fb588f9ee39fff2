//! The search for a problem's optimum and families: whole, or part by part where that is possible.

use itertools::Itertools;

use super::diagram::Product;
use super::parts::Part;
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

/// An optimum, and the family around it.
#[derive(Clone, Debug)]
pub struct Learned<'a> {
    /// The best network, proved to be so unless the search was stopped first.
    pub optimum: Outcome<Optimum>,
    /// The limits that the members meet.
    pub bounds: Bounds,
    /// Every network within the bounds, or if the search was stopped, those that it had met.
    pub family: Outcome<Diagram<'a>>,
}

/// A search on one problem. It keeps what it has proved, so further families are cheap.
pub struct Search<'a> {
    problem: &'a Problem,
    whole: Stages<'a>,
    parts: Vec<(&'a Part, Stages<'a>)>,
}

impl<'a> Search<'a> {
    /// A search that has not started.
    pub fn new(problem: &'a Problem) -> Self {
        let parts = problem.parts.get_or_init(|| problem.split()).iter();
        Self {
            problem,
            whole: Stages::new(problem),
            parts: parts.map(|part| (part, Stages::new(&part.problem))).collect(),
        }
    }

    /// The optimum, and every admissible network within `tolerance` of it.
    pub fn learn(&mut self, tolerance: Tolerance, context: &Context) -> Result<Learned<'a>, Error> {
        if self.parts.is_empty() {
            return self.whole.learn(tolerance, context);
        }
        let optimum = self.optimum(context)?;
        let bounds = tolerance.around(&optimum.value().score);
        Ok(Learned { family: self.family(bounds, context)?, optimum, bounds })
    }

    /// The network with the least RSS, and among those the least size.
    pub fn optimum(&mut self, context: &Context) -> Result<Outcome<Optimum>, Error> {
        if self.parts.is_empty() {
            return self.whole.optimum(context);
        }
        let optima = self.in_each_part(context, |_, stages, context| stages.optimum(context))?;
        Ok(self.joined(&optima))
    }

    /// Every admissible network within `bounds`. If stopped, those met so far.
    pub fn family(&mut self, bounds: Bounds, context: &Context) -> Result<Outcome<Diagram<'a>>, Error> {
        if self.parts.is_empty() {
            return self.whole.family(bounds, context);
        }
        let mut met = None;
        let family = self.optimum(context).and_then(|optimum| {
            met = Some(optimum.value().clone()).filter(|best| bounds.admit(&best.score));
            self.product(optimum.proved()?.score, &bounds, context)
        });
        match family {
            Ok(family) => Ok(family.checked(&bounds, context)),
            Err(Error::Stopped(_)) => Ok(Outcome::BestFound(Diagram::of_networks(
                self.problem,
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
    fn product(&mut self, best: Score, bounds: &Bounds, context: &Context) -> Result<Diagram<'a>, Error> {
        let (problem, nothing) = (self.problem, Diagram::of_networks(self.problem, std::iter::empty()));
        let Some(slack) = bounds.rss.checked_sub(best.rss) else { return Ok(nothing) };
        let mut with_room = |room: usize| {
            let families = self.in_each_part(context, |part, stages, context| {
                let own = stages.optimum(context)?.proved()?.score;
                let wider = Bounds::new(own.rss.saturating_add(slack), own.size.saturating_add(room));
                Ok((part, stages.family(wider, context)?.proved()?))
            });
            families.map(|families| Product::new(problem, families))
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
        search: impl Fn(&'a Part, &mut Stages<'a>, &Context) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        // The bounds of one part would pass for those of the whole.
        let (count, inner) = (self.parts.len(), context.clone().silent());
        let results = context.map(self.parts.iter_mut().zip(1..), |((part, stages), number): (_, usize)| {
            context.report("learning", format_args!("pathway {number} of {count}"));
            search(part, stages, &inner)
        });
        results.into_iter().try_collect()
    }

    /// The optimum of the whole, from that of each part.
    fn joined(&self, optima: &[Outcome<Optimum>]) -> Outcome<Optimum> {
        let values = || optima.iter().map(Outcome::value);
        let clauses = self.parts.iter().zip(values());
        let clauses = clauses
            .flat_map(|((part, _), own)| own.network.clauses().iter().map(|id| part.clauses[id.index()]));
        let network = clauses.collect();
        let optimum = Optimum {
            score: self.problem.score(&network),
            network,
            least_rss: values().map(|own| own.least_rss).sum(),
            least_size: values().map(|own| own.least_size).sum(),
        };
        Outcome::new(optimum, optima.iter().all(Outcome::is_proved))
    }
}
