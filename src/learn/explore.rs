//! Finding all the parts of a family.
//!
//! The solver is not asked for every network, only for one with a part that has not been seen,
//! until it proves that there is none. Putting the parts together needs no solver.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::domain::{Combination, Domain};
use super::encoding::Encoding;
use super::fitting::Fitting;
use super::question::Question;
use super::{Bounds, Problem};
use crate::model::Species;
use crate::sat::{Limit, Lit, Solver};
use crate::{Context, Stopped};

/// A second solver joins in once one has made this many calls alone.
const CALLS_ALONE: usize = 12;

/// A solver whose models are the members of a family, and perhaps a few networks just outside it.
pub(super) struct Explorer<'a> {
    problem: &'a Problem,
    bounds: &'a Bounds,
    context: &'a Context,
    encoding: Encoding,
    solver: Solver,
    limits: [Limit; 2],
}

/// What the solvers that work on the same questions share.
struct Shared<'a> {
    domain: Mutex<&'a mut Domain>,
    /// Some solver has proved that nothing new is left.
    is_exhausted: AtomicBool,
}

impl<'a> Shared<'a> {
    fn new(domain: &'a mut Domain) -> Self {
        Self { domain: Mutex::new(domain), is_exhausted: AtomicBool::new(false) }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Domain) -> T) -> T {
        work(&mut self.domain.lock().expect("no other thread has panicked"))
    }
}

impl<'a> Explorer<'a> {
    /// `solver` has the formula of `fitting`.
    pub fn new(
        problem: &'a Problem,
        encoding: &Encoding,
        (fitting, mut solver): (&Fitting, Solver),
        bounds: &'a Bounds,
        context: &'a Context,
    ) -> Self {
        let limits = [fitting.limit.clone(), fitting.size.clone().at_most(&mut solver, bounds.size as u64)];
        Self { problem, bounds, context, encoding: encoding.clone(), solver, limits }
    }

    /// Adds to `domain` the parts of every network within the bounds.
    pub fn complete(&mut self, domain: &mut Domain) -> Result<(), Stopped> {
        let shared = Shared::new(domain);
        if self.next(Lit::TRUE, &shared)? {
            self.specialize(&shared)?;
            let Problem { catalog, candidates, .. } = self.problem;
            let regulated = catalog.names().species().filter(|&species| !candidates.of(species).is_empty());
            let questions = regulated.flat_map(|species| {
                [Question::rules(species, &mut self.solver), Question::signals(&[species], &mut self.solver)]
            });
            let questions = questions.collect();
            self.exhaust(questions, &shared, usize::MAX)?;
        }
        domain.sort_signals();
        Ok(())
    }

    /// Every combination of signals that `cluster` has in the family, unless finding them takes
    /// more than about `most_calls`. `domain` is complete.
    pub fn combinations(
        &mut self,
        domain: &Domain,
        cluster: &[Species],
        most_calls: usize,
    ) -> Result<Option<FxHashSet<Combination>>, Stopped> {
        let (mut domain, question) = (domain.clone(), Question::signals(cluster, &mut self.solver));
        let is_exhausted = self.exhaust(vec![question], &Shared::new(&mut domain), most_calls)?;
        Ok(is_exhausted
            .then(|| domain.witnesses.iter().map(|witness| witness.combination(cluster)).collect()))
    }

    /// Finds the values that are the same throughout the family, and starts again with them as
    /// constants. Most conditions then look alike to most species, and the formula shrinks.
    fn specialize(&mut self, shared: &Shared<'_>) -> Result<(), Stopped> {
        let values = self.encoding.values.iter().flatten().unique();
        let mut constant = values.map(|lit| lit.equals(self.solver.value(*lit))).collect_vec();
        let mut formula = self.solver.formula().clone();
        loop {
            let one_varies = self.solver.fresh();
            self.solver.add(constant.iter().map(|&lit| !lit).chain([!one_varies]));
            if !self.next(one_varies, shared)? {
                break;
            }
            constant.retain(|&lit| self.solver.value(lit));
            self.solver.add([!one_varies]);
        }
        self.encoding.specialize(
            self.problem,
            &constant.into_iter().collect(),
            &mut formula,
            self.context,
        )?;
        self.solver = Solver::new(formula, self.context);
        Ok(())
    }

    /// Asks `questions` until none has a new answer, and says whether `most_calls` were enough.
    ///
    /// Two solvers find the answers in no fixed order, but always the same ones.
    fn exhaust(
        &mut self,
        mut questions: Vec<Question>,
        shared: &Shared<'_>,
        most_calls: usize,
    ) -> Result<bool, Stopped> {
        let goal = self.solver.or(questions.iter().map(|question| question.is_new));
        self.ask(&mut questions, goal, shared, CALLS_ALONE)?;
        if self.context.threads() == 1 {
            self.ask(&mut questions, goal, shared, most_calls)?;
        } else if !shared.is_exhausted.load(Ordering::Relaxed) {
            let Self { problem, bounds, context, .. } = *self;
            let (encoding, limits) = (self.encoding.clone(), self.limits.clone());
            let (formula, mut copies) = (self.solver.formula().clone(), questions.clone());
            let (first, second) = context.join(
                || self.ask(&mut questions, goal, shared, most_calls),
                || {
                    let solver = Solver::new(formula, context);
                    Self { problem, bounds, context, encoding, solver, limits }.ask(
                        &mut copies,
                        goal,
                        shared,
                        most_calls,
                    )
                },
            );
            first.and(second)?;
        }
        // The questions are closed, which lets the solver drop their clauses.
        self.solver.add([!goal]);
        Ok(shared.is_exhausted.load(Ordering::Relaxed))
    }

    /// Makes up to `calls` calls for `goal`, which holds when one of `questions` has a new answer.
    fn ask(
        &mut self,
        questions: &mut [Question],
        goal: Lit,
        shared: &Shared<'_>,
        calls: usize,
    ) -> Result<(), Stopped> {
        for _ in (0..calls).take_while(|_| !shared.is_exhausted.load(Ordering::Relaxed)) {
            shared.with(|domain| {
                questions.iter_mut().for_each(|question| {
                    question.exclude_seen(self.problem, &self.encoding, domain, &mut self.solver)
                });
            });
            if !self.next(goal, shared)? {
                shared.is_exhausted.store(true, Ordering::Relaxed);
            }
        }
        Ok(())
    }

    /// Adds to the domain a member for which `goal` holds, if there is one.
    fn next(&mut self, goal: Lit, shared: &Shared<'_>) -> Result<bool, Stopped> {
        while self.solver.solve(&[goal])? {
            let network = self.encoding.network(&self.solver);
            if let Some(met) = shared.with(|domain| {
                domain.insert(self.problem, network, self.bounds).then_some(domain.witnesses.len())
            }) {
                self.context.report("finding the family", format_args!("{met} networks met so far"));
                return Ok(true);
            }
            if !self.limits.iter().any(|limit| limit.enforce(&mut self.solver)) {
                // Only a limit on the MSE is unknown to the solver, and that depends on the fit alone.
                let other_fit = self
                    .encoding
                    .fit(self.problem)
                    .map(|lit| lit.equals(!self.solver.value(lit)))
                    .collect_vec();
                self.solver.add(other_fit);
            }
        }
        Ok(false)
    }
}
