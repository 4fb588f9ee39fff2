//! The least RSS of any admissible network.
//!
//! The solver raises a lower bound while annealing lowers an upper one. They take turns by the work
//! that each has done, not by the clock, so every run is the same.

use super::cases::{self, Switch};
use super::incumbents::Incumbents;
use crate::learn::Instance;
use crate::learn::anneal::Annealer;
use crate::learn::encode::Encoding;
use crate::model::Network;
use crate::sat::{Formula, Minimizer, Objective, Solver};
use crate::{Context, Stopped};

/// About the work of encoding a clause in a condition, and that of loading and first solving what comes of it.
const TICKS_PER_PAIR: usize = 600;
const TICKS_PER_CLAUSE: usize = 2_000;

/// The encoding, with what is proved of the RSS up to `most_rss`.
pub(super) struct RssOptimum {
    pub most_rss: u64,
    pub encoding: Encoding,
    pub proof: Proof,
    /// With the counters of an objective.
    formula: Formula,
}

pub(super) enum Proof {
    /// The RSS, rewritten as its minimum and a sum of terms.
    Cores(Objective),
    /// A network for each fit.
    Fits(Vec<Network>),
}

/// Which networks a proof by cores is to speak of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Those within the limit that is asked for, which is quicker.
    Limit,
    All,
}

impl RssOptimum {
    /// Minimises the RSS, for a search within the limit that `most_rss` derives from the least. It comes with
    /// a solver for its formula. `None` if no network is admissible.
    pub fn new(
        instance: &Instance,
        most_rss: impl Fn(u64) -> u64 + Sync,
        scope: Scope,
        annealer: &mut Annealer,
        incumbents: &mut Incumbents,
        context: &Context,
    ) -> Result<Option<(Self, Solver)>, Stopped> {
        let most_rss = |least: u64| most_rss(least).max(least);
        // Where the solver is slow to start, an answer should not wait for it.
        let pairs = instance.usable.all().count() * instance.fit.conditions().len();
        incumbents.keep_up(annealer, instance.thresholds.head_start + TICKS_PER_PAIR * pairs, context);
        let (encoding, formula) = Encoding::new(instance, context)?;
        let (start, mut solver) = (TICKS_PER_CLAUSE * formula.len(), Solver::new(formula, context));
        let mut lacks_differences = Encoding::has_differences(instance);
        let (mut minimizer, mut switch) = (Minimizer::new(encoding.rss(instance), 0), Switch::default());
        loop {
            incumbents.keep_up(annealer, start + solver.ticks(), context);
            if let Some(sets) = switch.due(instance, &encoding, solver.ticks(), context)? {
                // The cases take several times the work so far, and far less with a good bound.
                incumbents.keep_up(annealer, start + 3 * solver.ticks(), context);
                if let Some(fits) = cases::solve(instance, &sets, most_rss, annealer, incumbents, context)? {
                    let mut formula = solver.formula().clone();
                    encoding.reset(instance, &mut formula);
                    let (most_rss, solver) =
                        (most_rss(incumbents.least_rss), Solver::new(formula.clone(), context));
                    let proof = (!fits.is_empty()).then_some(Proof::Fits(fits));
                    return Ok(proof.map(|proof| (Self { most_rss, encoding, proof, formula }, solver)));
                }
            }
            incumbents.least_rss = incumbents.least_rss.max(minimizer.lower_bound());
            if let Some(best) = incumbents.best_rss() {
                let least = incumbents.least_rss;
                context.report("finding the best fit", format_args!("RSS between {least} and {best}"));
                minimizer.note_cost(best);
                minimizer.cap(if scope == Scope::Limit { most_rss(best) } else { u64::MAX });
            }
            solver.allow(if lacks_differences {
                instance.thresholds.effort_before_differences + solver.effort()
            } else {
                u64::MAX
            });
            let stepped = minimizer.step(&mut solver, &mut |solver, _, _| {
                incumbents.offer(encoding.network(solver), annealer, context)
            });
            if solver.has_given_up() {
                context.report("tracing differences", format_args!("along the edges"));
                let mut formula = solver.formula().clone();
                encoding.add_differences(instance, &mut formula);
                (solver, lacks_differences) = (Solver::new(formula, context), false);
            } else if !stepped? {
                break;
            }
        }
        solver.allow(u64::MAX);
        if lacks_differences {
            encoding.add_differences(instance, &mut solver);
        }
        Ok(minimizer.finish(&mut solver).map(|objective| {
            let most_rss = if scope == Scope::Limit { most_rss(objective.lower_bound()) } else { u64::MAX };
            let formula = solver.formula().clone();
            (Self { most_rss, encoding, proof: Proof::Cores(objective), formula }, solver)
        }))
    }

    /// A solver that starts from the proved minimum.
    pub fn solver(&self, context: &Context) -> Solver {
        Solver::new(self.formula.clone(), context)
    }
}
