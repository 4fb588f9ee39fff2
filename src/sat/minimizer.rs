//! The search for the cores with which an [`Objective`] is rewritten, until a model meets its lower bound.
//!
//! Small cores say much more than large ones, and the solver's own are large. Shrinking one a member at a
//! time takes dozens of calls, so we first guess a small one from the [`Pool`] of known models. A right
//! guess is confirmed by one call, and a wrong one gives a model that improves the next.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Lit, Objective, Pool, Solver};
use crate::Stopped;

/// After so many wrong guesses, a core is shrunk.
const GUESSES: usize = 30;

/// The [`Solver::effort`] that guessing or shrinking one core may take: a few seconds.
const SHRINKING_EFFORT: u64 = 32 << 20;

/// Is called when the solver has a model, with the terms that it was not to pay for. It may add to the
/// pool other models that pay for none of those; the cheaper they are, the better the guesses.
type OnModel<'a> = dyn FnMut(&Solver, &[Lit], &mut Pool) + 'a;

pub(crate) struct Minimizer {
    objective: Objective,
    pool: Pool,
    /// Only the terms of at least this weight are assumed unpaid, so heavy cores come first.
    stratum: u64,
    guessing: Guessing,
    /// Counters wait until the stratum is satisfiable, so that its cores are disjoint.
    waiting: Vec<usize>,
    upper_bound: Option<u64>,
    /// Models that cost more have been given up.
    ceiling: u64,
    has_no_model: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Guessing {
    /// Among the assumptions that the solver blames. Strata keep those few, and the call that finds them easy.
    AmongSuspects,
    /// Among all the terms. Without strata, a call on all of them is the hardest there is.
    AmongAll,
    /// Not yet: shrinking is quicker until it takes this [`Solver::effort`] for each variable.
    After(usize),
}

fn stratum_of(heaviest: Option<u64>) -> u64 {
    heaviest.map_or(1, |weight| weight / 3 + 1)
}

impl Minimizer {
    /// Where all weights are 1, cores are guessed once one has taken `hard_effort` for each variable to shrink.
    pub fn new(objective: Objective, hard_effort: usize) -> Self {
        let heaviest = objective.terms().map(|(_, weight)| weight).max();
        Self {
            pool: Pool::new(objective.literals()),
            stratum: stratum_of(heaviest),
            guessing: if heaviest == Some(1) {
                Guessing::After(hard_effort)
            } else {
                Guessing::AmongSuspects
            },
            waiting: Vec::new(),
            upper_bound: None,
            ceiling: u64::MAX,
            has_no_model: false,
            objective,
        }
    }

    /// No model up to the ceiling costs less.
    pub fn lower_bound(&self) -> u64 {
        self.objective.lower_bound()
    }

    /// Whether cores are being guessed, so that more models for the pool are worth some work.
    pub fn is_guessing(&self) -> bool {
        !matches!(self.guessing, Guessing::After(_))
    }

    /// Takes note that some model has this cost.
    pub fn note_cost(&mut self, cost: u64) {
        self.upper_bound = Some(self.upper_bound.map_or(cost, |known| known.min(cost)));
    }

    /// Gives up the models that cost more than `ceiling`, which lets each step rule out the terms that
    /// only they pay for (*hardening*). The solver and the objective then say nothing of such models.
    pub fn cap(&mut self, ceiling: u64) {
        self.ceiling = self.ceiling.min(ceiling);
    }

    /// Finds one more core or model, unless the search is over. Says whether it has done so.
    pub fn step(&mut self, solver: &mut Solver, on_model: &mut OnModel<'_>) -> Result<bool, Stopped> {
        self.has_no_model |= self.lower_bound() > self.ceiling;
        let least = if self.has_no_model { self.ceiling.saturating_add(1) } else { self.lower_bound() };
        let is_possible = self.upper_bound.is_none_or(|cost| cost >= least);
        solver.context().ensure(is_possible, "a lower bound passed a known cost")?;
        if self.has_no_model || self.upper_bound == Some(least) {
            return Ok(false);
        }
        self.objective.harden(solver, self.ceiling);
        match self.core(solver, on_model)? {
            Some(core) if core.is_empty() => self.has_no_model = true,
            Some(core) => self.waiting.extend(self.objective.pay(core)),
            None if self.waiting.is_empty() => {
                let paid = self.objective.terms().filter(|&(lit, _)| solver.value(lit));
                self.stratum = stratum_of(paid.map(|(_, weight)| weight).max());
            }
            None => self.extend_counters(solver),
        }
        Ok(true)
    }

    /// After the last step: the objective with its minimum as its lower bound, unless no model is left.
    pub fn finish(mut self, solver: &mut Solver) -> Option<Objective> {
        self.extend_counters(solver);
        (!self.has_no_model).then_some(self.objective)
    }

    fn extend_counters(&mut self, solver: &mut Solver) {
        for counter in self.waiting.drain(..) {
            if let Some(output) = self.objective.extend(solver, counter) {
                let (inputs, count) = self.objective.highest_output(counter);
                self.pool.define(output, &inputs, count);
            }
        }
    }

    /// Some terms of the stratum of which one must hold, or `None` if the solver has a model without any.
    fn core(&mut self, solver: &mut Solver, on_model: &mut OnModel<'_>) -> Result<Option<Vec<Lit>>, Stopped> {
        let terms = self.objective.terms().filter(|&(_, weight)| weight >= self.stratum);
        let terms = terms.map(|(lit, _)| lit).collect_vec();
        if self.guessing == Guessing::AmongAll
            && let Some(core) = self.guess(solver, &terms, on_model)?
        {
            return Ok(Some(core));
        }
        let start = solver.effort();
        if solver.solve(&negated(&terms))? {
            self.meet(solver, &terms, on_model);
            return Ok(None);
        }
        let mut suspects = negated(&solver.suspects());
        suspects.sort_by_cached_key(|&lit| Reverse(self.objective.weight(lit)));
        // Shrinking takes up to a call like this for each member.
        let is_affordable = (solver.effort() - start) * suspects.len() as u64 <= 4 * SHRINKING_EFFORT;
        if is_affordable
            && self.guessing == Guessing::AmongSuspects
            && let Some(core) = self.guess(solver, &suspects, on_model)?
        {
            return Ok(Some(core));
        }
        let allowance = if is_affordable { SHRINKING_EFFORT } else { 0 };
        let core = solver.shrink(negated(&suspects), allowance)?;
        if let Guessing::After(hard) = self.guessing
            && (solver.effort() - start) as usize / solver.variables() >= hard
        {
            self.guessing = Guessing::AmongAll;
        }
        Ok(Some(negated(&core)))
    }

    /// A core among `terms` that the pool suggests and the solver confirms.
    fn guess(
        &mut self,
        solver: &mut Solver,
        terms: &[Lit],
        on_model: &mut OnModel<'_>,
    ) -> Result<Option<Vec<Lit>>, Stopped> {
        let start = solver.effort();
        for _ in 0..GUESSES {
            let Some(guess) = self.pool.hitting_set(terms) else { break };
            if !solver.solve(&negated(&guess))? {
                return Ok(Some(guess));
            }
            self.meet(solver, &guess, on_model);
            if solver.effort() - start > SHRINKING_EFFORT {
                break;
            }
        }
        Ok(None)
    }

    fn meet(&mut self, solver: &Solver, unpaid: &[Lit], on_model: &mut OnModel<'_>) {
        self.note_cost(self.objective.cost(solver));
        self.pool.insert(|lit| solver.value(lit));
        on_model(solver, unpaid, &mut self.pool);
    }
}

fn negated(literals: &[Lit]) -> Vec<Lit> {
    literals.iter().map(|&lit| !lit).collect()
}

/// `objective` with its minimum as its lower bound, or `None` if there is no model up to `ceiling`.
pub(crate) fn minimize(
    objective: Objective,
    ceiling: u64,
    solver: &mut Solver,
) -> Result<Option<Objective>, Stopped> {
    let mut minimizer = Minimizer::new(objective, usize::MAX);
    minimizer.cap(ceiling);
    while minimizer.step(solver, &mut |_, _, _| {})? {}
    Ok(minimizer.finish(solver))
}
