//! Solving the subproblems of an instance side by side, and joining their answers.

use std::sync::Arc;

use itertools::Itertools;

use super::diagram::{Diagram, Product};
use super::optimize::{Optimizer, Optimum};
use super::stages;
use super::subproblem::{Subproblem, split};
use super::{Bounds, Error, Instance};
use crate::score::Score;
use crate::{Context, Outcome};

pub(super) struct Decomposition {
    whole: Arc<Instance>,
    subproblems: Vec<Subproblem>,
    /// For each subproblem.
    optimizers: Vec<Optimizer>,
}

impl Decomposition {
    /// `None` if the instance is better solved whole.
    pub fn new(whole: &Arc<Instance>) -> Option<Self> {
        let subproblems = Some(split(whole)).filter(|subproblems| !subproblems.is_empty())?;
        let optimizers = subproblems.iter().map(|own| Optimizer::new(Arc::clone(&own.instance))).collect();
        Some(Self { whole: Arc::clone(whole), subproblems, optimizers })
    }

    pub fn optimum(&mut self, context: &Context) -> Result<Outcome<Optimum>, Error> {
        let optima = self.in_each(context, Optimizer::optimum)?;
        let values = || optima.iter().map(Outcome::value);
        let clauses = self.subproblems.iter().zip(values());
        let clauses =
            clauses.flat_map(|(own, best)| best.network.clauses().iter().map(|id| own.clauses[id.index()]));
        let (network, score) = self.whole.scored(clauses.collect());
        let least_rss = values().map(|own| own.least_rss).sum();
        let least_size = values().map(|own| own.least_size).sum();
        let optimum = Optimum { network, score, least_rss, least_size };
        Ok(Outcome::new(optimum, optima.iter().all(Outcome::is_proved)))
    }

    /// Every admissible network within `bounds`. If stopped, at most the best one.
    pub fn family(&mut self, bounds: &Bounds, context: &Context) -> Result<Outcome<Diagram>, Error> {
        let mut met = None;
        let family = self.optimum(context).and_then(|optimum| {
            met = bounds.admit(&optimum.value().score).then(|| optimum.value().network.clone());
            self.product(optimum.proved()?.score, bounds, context)
        });
        match family {
            Ok(family) => Ok(family.checked(bounds, met.iter(), context)),
            Err(Error::Stopped(_)) => Ok(Outcome::BestFound(Diagram::of_networks(&self.whole, met.iter()))),
            Err(error) => Err(error),
        }
    }

    /// The family within `bounds` from those of the subproblems, given the score of the optimum.
    ///
    /// A subproblem may take all the slack in RSS. Its room in size depends on how far the others can shrink
    /// with that slack. Swapping one for its own optimum never harms the fit. So the smallest network
    /// that fits has none larger than its optimum, and none can exceed its optimum by more than
    /// the whole may exceed that network.
    fn product(&mut self, best: Score, bounds: &Bounds, context: &Context) -> Result<Diagram, Error> {
        let nothing = Diagram::of_networks(&self.whole, std::iter::empty());
        let Some(slack) = bounds.rss.checked_sub(best.rss) else { return Ok(nothing) };
        let mut with_room = |room: usize| {
            let families = self.in_each(context, |optimizer, context| {
                let own = optimizer.optimum(context)?.proved()?.score;
                let wider = Bounds::new(own.rss.saturating_add(slack), own.size.saturating_add(room));
                Ok(stages::family(optimizer, &wider, context)?.proved()?)
            });
            families.map(|families| Product::new(&self.whole, &self.subproblems, families))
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

    fn in_each<T: Send>(
        &mut self,
        context: &Context,
        search: impl Fn(&mut Optimizer, &Context) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let sizes = self.subproblems.iter().map(|own| own.clauses.len() as f64).collect_vec();
        let results = context.map(self.optimizers.iter_mut().enumerate(), |(index, optimizer)| {
            context.report("learning", format_args!("pathway {} of {}", index + 1, sizes.len()));
            // A hard pathway must leave work for the later ones. Its progress is not reported,
            // since its bounds would be taken for those of the whole problem.
            let share = sizes[index] / sizes[index..].iter().sum::<f64>();
            search(optimizer, &context.clone().silent().with_share_of_work(share))
        });
        results.into_iter().try_collect()
    }
}
