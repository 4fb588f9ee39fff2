//! The networks whose RSS is within a limit, and the least size among them.
//!
//! A *fit* is the value of every readout in every condition. Where the limit leaves only a few, the
//! formula lists them, which spares the solver the counters for the RSS.

use itertools::Itertools;

use super::incumbents::Incumbents;
use super::rss::RssOptimum;
use crate::Stopped;
use crate::learn::Instance;
use crate::learn::encode::Encoding;
use crate::sat::{Formula, Limit, Lit, Objective, Solver};

/// Up to this many ways of fitting the data are listed, in place of the counters for the RSS.
const MAX_LISTED_FITS: usize = 32;

/// The [`Solver::effort`] after which listing is given up: about a second.
const LISTING_EFFORT: u64 = 8 << 20;

/// A formula for the networks with at most some RSS, with their size minimised.
#[derive(Clone)]
pub(in crate::learn) struct RssBoundedFormula {
    pub most_rss: u64,
    pub encoding: Encoding,
    pub formula: Formula,
    pub limit: Limit,
    pub size: Objective,
}

impl RssBoundedFormula {
    /// Starts from a `solver` with the RSS minimised on it, and ends with one for the new formula.
    pub(super) fn new(
        instance: &Instance,
        RssOptimum { encoding, objective, .. }: &RssOptimum,
        mut solver: Solver,
        most_rss: u64,
        incumbents: &mut Incumbents,
    ) -> Result<(Solver, Self), Stopped> {
        let (context, has_slack) = (&solver.context().clone(), most_rss > objective.lower_bound());
        let mut limit = objective.clone().at_most(&mut solver, most_rss);
        if has_slack && solver.len() >= instance.thresholds.least_clauses_to_list {
            let mut formula = solver.formula().clone();
            if let Some(fits) = fits(instance, encoding, solver, most_rss)? {
                context.report("listing the fits", format_args!("{} found", fits.len()));
                formula.remove(encoding.value_clauses.end..formula.len());
                require_one_of(&mut formula, &fits);
                limit = Limit::default();
            }
            solver = Solver::new(formula, context);
        }
        let mut size = encoding.size(instance);
        size.minimize(&mut solver, |model, least| {
            model.into_iter().for_each(|solver| incumbents.insert(instance.scored(encoding.network(solver))));
            // Under a limit that no network meets, any bound holds, and says nothing of the optimum.
            if most_rss >= incumbents.least_rss {
                incumbents.least_size = incumbents.least_size.max(least as usize);
            }
            let fitting = incumbents.front.iter().filter(|(_, score)| score.rss <= most_rss);
            let best = fitting.map(|(_, score)| score.size).min().unwrap_or_default();
            context.report("finding the least size", format_args!("between {least} and {best}"));
        })?;
        let (encoding, formula) = (encoding.clone(), solver.formula().clone());
        Ok((solver, Self { most_rss, encoding, formula, limit, size }))
    }
}

/// The distinct values that the readouts take within `most_rss`, if they are few.
fn fits(
    instance: &Instance,
    encoding: &Encoding,
    mut solver: Solver,
    most_rss: u64,
) -> Result<Option<Vec<Vec<Lit>>>, Stopped> {
    let (mut fits, start) = (Vec::new(), solver.effort());
    for _ in 0..MAX_LISTED_FITS {
        if solver.effort() - start > LISTING_EFFORT {
            break;
        }
        if !solver.solve(&[])? {
            return Ok(Some(fits));
        }
        let fit = encoding.fit(instance).map(|lit| lit.equals(solver.value(lit))).collect_vec();
        solver.add(fit.iter().map(|&lit| !lit));
        if instance.scored(encoding.network(&solver)).1.rss <= most_rss {
            fits.push(fit);
        }
    }
    Ok(None)
}

/// Requires all the literals of one of `fits`, which list the same variables in the same order.
fn require_one_of(formula: &mut Formula, fits: &[Vec<Lit>]) {
    let chosen = fits.iter().map(|_| formula.fresh()).collect_vec();
    formula.add(chosen.iter().copied());
    for (at, &first) in fits.iter().take(1).flatten().enumerate() {
        for lit in [first, !first] {
            let having = fits.iter().positions(|fit| fit[at] == lit).map(|fit| chosen[fit]).collect_vec();
            if having.len() < fits.len() {
                having.iter().for_each(|&chosen| formula.add([!chosen, lit]));
                formula.add(having.into_iter().chain([!lit]));
            }
        }
    }
}
