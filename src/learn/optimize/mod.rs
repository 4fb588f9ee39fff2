//! The least RSS, and then the least size among the networks whose RSS is within a limit.
//!
//! Minimising from below rewrites each cost as its least value plus a sum over new literals.
//! A tolerance is then a small limit on that sum, where a limit on the cost as first written
//! would leave the solver to prove the minimum all over again, by counting.

mod cases;
mod contradiction;
mod fits;
mod incumbents;
mod orientations;
mod rss;
mod size;

use std::sync::Arc;

pub(super) use contradiction::contradiction;
pub use incumbents::Optimum;
pub(super) use size::RssBoundedFormula;

use super::anneal::Annealer;
use super::{Error, Instance};
use crate::sat::Solver;
use crate::score::Score;
use crate::{Context, Outcome, Stopped};
use incumbents::Incumbents;
use rss::{RssOptimum, Scope};

/// What [`Optimizer::limit_rss`] is to prove.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Formula,
    /// The optimum too, on another thread.
    AlsoOptimum,
}

/// What has been proved of one instance. Later calls start from it.
pub(super) struct Optimizer {
    pub instance: Arc<Instance>,
    pub incumbents: Incumbents,
    pub annealer: Annealer,
    rss: Option<RssOptimum>,
    /// The one for the least RSS, and the latest other one.
    formulas: Vec<RssBoundedFormula>,
}

impl Optimizer {
    pub fn new(instance: Arc<Instance>) -> Self {
        let (incumbents, annealer) = (Incumbents::new(&instance), Annealer::new(&instance));
        Self { instance, incumbents, annealer, rss: None, formulas: Vec::new() }
    }

    /// The optimum, or if the search is stopped, the best network so far.
    pub fn optimum(&mut self, context: &Context) -> Result<Outcome<Optimum>, Error> {
        let is_known = self.formula(self.incumbents.least_rss).is_some();
        let failure =
            if is_known { None } else { self.limit_rss(|least| least, Goal::Formula, context).err() };
        self.best(failure.as_ref())
    }

    /// The best network so far, unless the search ended in a `failure` that leaves none.
    pub fn best(&self, failure: Option<&Error>) -> Result<Outcome<Optimum>, Error> {
        match (failure, self.incumbents.best()) {
            (None | Some(Error::Stopped(_)), Some(best)) => {
                Ok(Outcome::new(best, self.formula(self.incumbents.least_rss).is_some()))
            }
            _ => Err(failure.expect("a finished search has a network").clone()),
        }
    }

    /// The formula for `most_rss`, if it has been made.
    pub fn formula(&self, most_rss: u64) -> Option<&RssBoundedFormula> {
        self.formulas.iter().find(|formula| formula.most_rss == most_rss)
    }

    /// Makes the formula for the limit that `most_rss` derives from the least RSS, and gives a solver for
    /// it. One solver goes through all the stages if it can, since each gains by what the last has learned.
    pub fn limit_rss(
        &mut self,
        most_rss: impl Fn(u64) -> u64 + Sync,
        goal: Goal,
        context: &Context,
    ) -> Result<Solver, Error> {
        let Self { instance, incumbents, annealer, rss, formulas } = self;
        let (rss, solver) = match rss {
            Some(rss) if most_rss(incumbents.least_rss) <= rss.most_rss => (&*rss, rss.solver(context)),
            _ => {
                // Whoever widens the limit once is likely to do so again.
                let scope = if rss.is_some() { Scope::All } else { Scope::Limit };
                let proved = RssOptimum::new(instance, &most_rss, scope, annealer, incumbents, context)?;
                let (proved, solver) = proved.ok_or_else(|| contradiction(instance, context))?;
                (&*rss.insert(proved), solver)
            }
        };
        let (least, most) = (incumbents.least_rss, most_rss(incumbents.least_rss));
        let known = formulas.extract_if(.., |formula| formula.most_rss == most).next();
        formulas.retain(|formula| formula.most_rss == least);

        let mut met = incumbents.clone();
        let own = || match known {
            Some(known) => Ok((Solver::new(known.formula.clone(), context), known)),
            None => RssBoundedFormula::new(instance, rss, solver, most, annealer.clone(), &mut met),
        };
        let (own, tightest) = if goal == Goal::AlsoOptimum && most != least && formulas.is_empty() {
            context.join(own, |context| {
                let solver = rss.solver(context);
                let made = RssBoundedFormula::new(instance, rss, solver, least, annealer.clone(), incumbents);
                made.map(|(_, formula)| formulas.push(formula))
            })
        } else {
            (own(), Ok(()))
        };
        // What a search has met is kept even if it was stopped.
        incumbents.absorb(met);
        let (solver, formula) = tightest.and(own)?;
        formulas.push(formula);
        Ok(solver)
    }
}

/// The score of a network with the least RSS, whatever its size. `None` if no network is admissible.
pub(super) fn best_fit(instance: &Arc<Instance>, context: &Context) -> Result<Option<Score>, Stopped> {
    let Optimizer { mut annealer, mut incumbents, .. } = Optimizer::new(Arc::clone(instance));
    let context = &context.clone().silent();
    RssOptimum::new(instance, |least| least, Scope::Limit, &mut annealer, &mut incumbents, context)?;
    Ok(incumbents.best().map(|best| best.score))
}
