//! The least RSS of a prior with cycles, case by case.
//!
//! Cycles let almost any species depend on almost any cue, so that few values can share a variable and
//! cores are large. Each maximal acyclic subgraph is thousands of times easier, and most are soon
//! shown to be worse than the best network known. Where they are few, solving them all is quicker.

use super::fits;
use super::incumbents::Incumbents;
use super::orientations::{Edges, feedback_sets};
use crate::learn::Instance;
use crate::learn::anneal::Annealer;
use crate::learn::encode::Encoding;
use crate::model::Network;
use crate::sat::{Solver, minimize};
use crate::{Context, Stopped};

/// Cases are solved side by side in batches of so many. Each batch is bounded by those before it.
const BATCH: usize = 32;

/// The steps that listing the cases may take at each attempt. One is made when the solver has done a quarter
/// of their square in ticks, so that failed attempts are an ever smaller part of the work.
const ATTEMPTS: [usize; 3] = [12_000, 48_000, 192_000];

/// Decides when the search of the whole prior has gone on long enough. Easy data need no cases.
#[derive(Default)]
pub(super) struct Switch {
    attempts: usize,
    /// The edges that each case drops, and the work after which they are due.
    cases: Option<(Vec<Edges>, usize)>,
}

impl Switch {
    /// The cases, once, if they are due now that the search of the `whole` encoding has done `work`.
    pub fn due(
        &mut self,
        instance: &Instance,
        whole: &Encoding,
        work: usize,
        context: &Context,
    ) -> Result<Option<Vec<Edges>>, Stopped> {
        let ticks_per_clause = instance.thresholds.ticks_per_case_clause;
        if let Some(&steps) =
            ATTEMPTS.get(self.attempts).filter(|steps| ticks_per_clause == 0 || steps.pow(2) / 4 <= work)
        {
            self.attempts += 1;
            if let Some(sets) = feedback_sets(instance, steps) {
                // A case with nearly the formula of the whole is nearly as hard, and is put off for longer.
                let (sample, _) = Encoding::new(&instance.without(&sets[0]), &context.clone().silent())?;
                let [own, all] = [&sample, whole].map(|encoding| encoding.value_clauses.len().max(1) as f64);
                let wait = (sets.len() * ticks_per_clause) as f64 * own * (own / all).powi(2);
                (self.attempts, self.cases) = (ATTEMPTS.len(), Some((sets, wait as usize)));
            }
        }
        Ok(self.cases.take_if(|(_, wait)| *wait <= work).map(|(sets, _)| sets))
    }
}

/// Proves the least RSS by solving `instance` without each of `sets`. Gives a network for each fit within
/// the limit that `most_rss` derives from that, and perhaps for others. `None` if those fits are too many.
pub(super) fn solve(
    instance: &Instance,
    sets: &[Edges],
    most_rss: impl Fn(u64) -> u64 + Sync,
    annealer: &mut Annealer,
    incumbents: &mut Incumbents,
    context: &Context,
) -> Result<Option<Vec<Network>>, Stopped> {
    let (silent, mut fits) = (context.clone().silent(), Vec::new());
    for (number, batch) in sets.chunks(BATCH).enumerate() {
        context.report("solving acyclic cases", format_args!("{} of {}", number * BATCH, sets.len()));
        let ceiling = incumbents.best_rss().map_or(u64::MAX, &most_rss);
        for own in context.map(batch, |edges| fits_of(&instance.without(edges), ceiling, &most_rss, &silent))
        {
            let Some(own) = own? else { return Ok(None) };
            own.iter().for_each(|network| incumbents.offer(network.clone(), annealer, context));
            fits.extend(own);
        }
    }
    let least = fits.iter().map(|network| instance.scored(network.clone()).1.rss).min();
    context.ensure(least == incumbents.best_rss(), "the acyclic cases lack a known network")?;
    incumbents.least_rss = least.unwrap_or(0);
    Ok(Some(fits))
}

/// A network for each fit of `case` up to `ceiling`, and within the limit from its own least RSS.
fn fits_of(
    case: &Instance,
    ceiling: u64,
    most_rss: impl Fn(u64) -> u64,
    context: &Context,
) -> Result<Option<Vec<Network>>, Stopped> {
    let (encoding, formula) = Encoding::new(case, context)?;
    let mut solver = Solver::new(formula, context);
    let Some(objective) = minimize(encoding.rss(case), ceiling, &mut solver)? else {
        return Ok(Some(Vec::new()));
    };
    let most = most_rss(objective.lower_bound()).min(ceiling);
    objective.at_most(&mut solver, most);
    fits::list(case, &encoding, solver, most)
}
