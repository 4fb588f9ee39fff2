//! The search for a problem's optimum and families: whole, or part by part where that is possible.

use itertools::Itertools;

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
        } else if tolerance.fit > 0.0 {
            // One part may then fit worse and shrink, so that another can grow: they are no longer independent.
            let optimum = self.optimum(context)?;
            let bounds = tolerance.around(&optimum.value().score);
            self.whole.meet(optimum.value().network.clone());
            return Ok(Learned { family: self.whole.family(bounds, context)?, optimum, bounds });
        }
        let (optima, families): (Vec<_>, Vec<_>) = self
            .in_each_part(context, |stages, context| stages.learn(tolerance, context))?
            .into_iter()
            .map(|learned| (learned.optimum, learned.family))
            .unzip();
        let (optimum, complete) = (self.joined(&optima), families.iter().all(Outcome::is_proved));
        let bounds = tolerance.around(&optimum.value().score);
        let families =
            self.parts.iter().zip(families).map(|((part, _), family)| (*part, family.into_value()));
        let family = Diagram::product(self.problem, families, bounds.size)?;
        Ok(Learned { family: family.checked(complete, &bounds, context), optimum, bounds })
    }

    /// The network with the least RSS, and among those the least size.
    pub fn optimum(&mut self, context: &Context) -> Result<Outcome<Optimum>, Error> {
        if self.parts.is_empty() {
            return self.whole.optimum(context);
        }
        let optima = self.in_each_part(context, Stages::optimum)?;
        Ok(self.joined(&optima))
    }

    /// Every admissible network within `bounds`. If stopped, those met so far.
    pub fn family(&mut self, bounds: Bounds, context: &Context) -> Result<Outcome<Diagram<'a>>, Error> {
        self.whole.family(bounds, context)
    }

    fn in_each_part<T: Send>(
        &mut self,
        context: &Context,
        search: impl Fn(&mut Stages<'a>, &Context) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        // The bounds of one part would pass for those of the whole.
        let (count, inner) = (self.parts.len(), context.clone().silent());
        let results = context.map(self.parts.iter_mut().zip(1..), |((_, stages), number): (_, usize)| {
            context.report("learning", format_args!("pathway {number} of {count}"));
            search(stages, &inner)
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
