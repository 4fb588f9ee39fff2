//! The networks whose RSS is within a limit, and the least size among them.

use rustc_hash::FxHashMap;

use super::fits;
use super::incumbents::Incumbents;
use super::rss::{Proof, RssOptimum};
use crate::Stopped;
use crate::learn::Instance;
use crate::learn::anneal::{Annealer, State};
use crate::learn::encode::Encoding;
use crate::model::{ClauseId, Species};
use crate::sat::{Formula, Limit, Lit, Minimizer, Objective, Pool, Solver};

/// While cores are guessed, annealing goes on from each of the solver's models for so many ticks for each
/// variable, about as long as the model took to find. On the way it adds about so many networks to the pool.
const TICKS_PER_VARIABLE: usize = 250;
const SAMPLES: usize = 16;
/// Annealing moves to another network about once in so many ticks.
const TICKS_PER_MOVE: usize = 5_000;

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
        rss: &RssOptimum,
        solver: Solver,
        most_rss: u64,
        mut annealer: Annealer,
        incumbents: &mut Incumbents,
    ) -> Result<(Solver, Self), Stopped> {
        let (context, encoding) = (&solver.context().clone(), &rss.encoding);
        let (mut solver, limit) = limit_rss(instance, rss, solver, most_rss)?;
        let mut minimizer = Minimizer::new(encoding.size(instance), instance.thresholds.hard_core);
        let meanings = Meanings::new(instance, encoding);
        loop {
            // Under a limit that no network meets, any bound holds, and says nothing of the optimum.
            if let Some(best) = incumbents.smallest(most_rss).map(|(_, score)| score.size) {
                let least = minimizer.lower_bound() as usize;
                incumbents.least_size = incumbents.least_size.max(least);
                let stage = if minimizer.is_guessing() { "guessing cores" } else { "finding the least size" };
                context.report(stage, format_args!("size between {least} and {best}"));
                minimizer.note_cost(best as u64);
            }
            let ticks = if minimizer.is_guessing() { TICKS_PER_VARIABLE * solver.variables() } else { 0 };
            // The solver's models are large, and pay for so many terms that they say little about cores.
            let mut shrink = |solver: &Solver, unpaid: &[Lit], pool: &mut Pool| {
                let (mut moves, spacing) = (0_usize, (ticks / TICKS_PER_MOVE / SAMPLES).max(1));
                let admit = |state: &State<'_>| {
                    let holds = |lit| meanings.holds(lit, state);
                    let is_admitted = !pool.pays_any(unpaid, &holds);
                    moves += usize::from(is_admitted);
                    if is_admitted && moves.is_multiple_of(spacing) {
                        pool.insert(holds);
                    }
                    is_admitted
                };
                let smaller = annealer.shrink(&encoding.network(solver), most_rss, ticks, admit, context);
                incumbents.insert(smaller);
            };
            if !minimizer.step(&mut solver, &mut shrink)? {
                break;
            }
        }
        let size = minimizer.finish(&mut solver).unwrap_or_else(|| encoding.size(instance));
        let (encoding, formula) = (encoding.clone(), solver.formula().clone());
        Ok((solver, Self { most_rss, encoding, formula, limit, size }))
    }
}

/// A solver for the networks with at most `most_rss`, and the limit that tells those that it lets through wrongly.
fn limit_rss(
    instance: &Instance,
    RssOptimum { encoding, proof, .. }: &RssOptimum,
    mut solver: Solver,
    most_rss: u64,
) -> Result<(Solver, Limit), Stopped> {
    let objective = match proof {
        Proof::Cores(objective) => objective,
        Proof::Fits(networks) => {
            let within =
                networks.iter().filter(|&network| instance.scored(network.clone()).1.rss <= most_rss);
            fits::require_one_of(instance, encoding, within, &mut solver);
            return Ok((solver, Limit::default()));
        }
    };
    let mut limit = objective.clone().at_most(&mut solver, most_rss);
    if most_rss > objective.lower_bound() && solver.len() >= instance.thresholds.least_clauses_to_list {
        let (context, mut formula) = (solver.context().clone(), solver.formula().clone());
        if let Some(networks) = fits::list(instance, encoding, solver, most_rss)? {
            context.report("listing the fits", format_args!("{} found", networks.len()));
            encoding.reset(instance, &mut formula);
            fits::require_one_of(instance, encoding, networks.iter(), &mut formula);
            limit = Limit::default();
        }
        solver = Solver::new(formula, &context);
    }
    Ok((solver, limit))
}

/// What the literals that the size is counted in say of a network.
struct Meanings(FxHashMap<Lit, Meaning>);

enum Meaning {
    Has(ClauseId),
    Uses(Species),
}

impl Meanings {
    fn new(instance: &Instance, encoding: &Encoding) -> Self {
        let species =
            instance.regulated().map(|species| (encoding.used[species.index()], Meaning::Uses(species)));
        let clauses = instance.usable.all().map(|id| (encoding.selected[id.index()], Meaning::Has(id)));
        Self(species.chain(clauses).collect())
    }

    fn holds(&self, lit: Lit, state: &State<'_>) -> bool {
        match self.0[&lit] {
            Meaning::Has(id) => state.has(id),
            Meaning::Uses(species) => state.is_used(species),
        }
    }
}
