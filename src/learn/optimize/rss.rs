//! The least RSS of any admissible network.

use super::incumbents::Incumbents;
use crate::learn::Instance;
use crate::learn::encode::Encoding;
use crate::model::ClauseId;
use crate::sat::{Formula, Objective, Solver};
use crate::{Context, Stopped};

/// The encoding, with the RSS minimised on it.
pub(super) struct RssOptimum {
    pub encoding: Encoding,
    pub objective: Objective,
    /// With the counters of `objective`.
    formula: Formula,
}

impl RssOptimum {
    /// Minimises the RSS, over the networks with one of the clauses `having` if these are given. It comes
    /// with the solver that proved it. `None` if there is no such network.
    pub fn new(
        instance: &Instance,
        having: Option<&[ClauseId]>,
        incumbents: &mut Incumbents,
        context: &Context,
    ) -> Result<Option<(Self, Solver)>, Stopped> {
        let (encoding, mut formula) = Encoding::new(instance, context)?;
        if let Some(clauses) = having {
            formula.add(clauses.iter().map(|id| encoding.selected[id.index()]));
        }
        let (mut solver, mut objective) = (Solver::new(formula, context), encoding.rss(instance));
        let minimum = objective.minimize(&mut solver, |model, least| {
            model.into_iter().for_each(|solver| incumbents.insert(instance.scored(encoding.network(solver))));
            incumbents.least_rss = least;
            if let Some(best) = incumbents.front.iter().map(|(_, score)| score.rss).min() {
                context.report("finding the best fit", format_args!("RSS between {least} and {best}"));
            }
        })?;
        Ok(minimum.map(|_| (Self { encoding, objective, formula: solver.formula().clone() }, solver)))
    }

    /// A solver that starts from the proved minimum.
    pub fn solver(&self, context: &Context) -> Solver {
        Solver::new(self.formula.clone(), context)
    }
}
