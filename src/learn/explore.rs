//! Finding all the parts of a family.
//!
//! The solver is not asked for every network, only for one with a part that has not been seen,
//! until it proves that there is none. Putting the parts together needs no solver.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::domain::{Combination, Domain};
use super::encoding::Encoding;
use super::fitting::Fitting;
use super::question::Question;
use super::{Bounds, Instance};
use crate::model::Species;
use crate::sat::{Limit, Lit, Solver};
use crate::{Context, Stopped};

/// A solver whose models are the members of a family, and perhaps a few networks just outside it.
pub(super) struct Explorer<'a> {
    instance: &'a Instance,
    bounds: &'a Bounds,
    context: &'a Context,
    encoding: Encoding,
    solver: Solver,
    limits: [Limit; 2],
    domain: &'a mut Domain,
}

impl<'a> Explorer<'a> {
    /// `solver` has the formula of `fitting`. What is found goes into `domain`.
    pub fn new(
        instance: &'a Instance,
        encoding: &Encoding,
        (fitting, mut solver): (&Fitting, Solver),
        bounds: &'a Bounds,
        domain: &'a mut Domain,
        context: &'a Context,
    ) -> Self {
        let limits = [fitting.limit.clone(), fitting.size.clone().at_most(&mut solver, bounds.size as u64)];
        Self { instance, bounds, context, encoding: encoding.clone(), solver, limits, domain }
    }

    /// The parts of every network within the bounds.
    pub fn complete(&mut self) -> Result<&Domain, Stopped> {
        if self.next(Lit::TRUE)? {
            self.specialize()?;
            let Instance { catalog, usable, .. } = self.instance;
            let regulated = catalog.names().species().filter(|&species| !usable.of(species).is_empty());
            let questions = regulated.flat_map(|species| {
                [Question::rules(species, &mut self.solver), Question::signals(&[species], &mut self.solver)]
            });
            let questions = questions.collect();
            self.exhaust(questions, usize::MAX)?;
        }
        self.domain.sort_signals();
        Ok(self.domain)
    }

    /// Every combination of signals that `cluster` has in the family, unless finding them takes
    /// more than `most_calls`.
    pub fn combinations(
        &mut self,
        cluster: &[Species],
        most_calls: usize,
    ) -> Result<Option<FxHashSet<Combination>>, Stopped> {
        self.context.report("pairing signals", format_args!("of {} species", cluster.len()));
        let question = Question::signals(cluster, &mut self.solver);
        let is_exhausted = self.exhaust(vec![question], most_calls)?;
        Ok(is_exhausted
            .then(|| self.domain.witnesses.iter().map(|witness| witness.combination(cluster)).collect()))
    }

    /// Finds the values that are the same throughout the family, and starts again with them as
    /// constants. Most conditions then look alike to most species, and the formula shrinks.
    fn specialize(&mut self) -> Result<(), Stopped> {
        let values = self.encoding.values.iter().flatten().unique();
        let mut constant = values.map(|lit| lit.equals(self.solver.value(*lit))).collect_vec();
        let mut formula = self.solver.formula().clone();
        loop {
            let one_varies = self.solver.fresh();
            self.solver.add(constant.iter().map(|&lit| !lit).chain([!one_varies]));
            if !self.next(one_varies)? {
                break;
            }
            constant.retain(|&lit| self.solver.value(lit));
            self.solver.add([!one_varies]);
        }
        self.encoding.specialize(
            self.instance,
            &constant.into_iter().collect(),
            &mut formula,
            self.context,
        )?;
        self.solver = Solver::new(formula, self.context);
        Ok(())
    }

    /// Asks `questions` until none has a new answer, and says whether `most_calls` were enough.
    fn exhaust(&mut self, mut questions: Vec<Question>, most_calls: usize) -> Result<bool, Stopped> {
        let goal = self.solver.or(questions.iter().map(|question| question.is_new));
        let mut is_exhausted = false;
        for _ in 0..most_calls {
            for question in &mut questions {
                question.exclude_seen(self.instance, &self.encoding, self.domain, &mut self.solver);
            }
            is_exhausted = !self.next(goal)?;
            if is_exhausted {
                break;
            }
        }
        // Closing the questions lets the solver drop their clauses.
        self.solver.add([!goal]);
        Ok(is_exhausted)
    }

    /// Adds to the domain a member for which `goal` holds, if there is one.
    fn next(&mut self, goal: Lit) -> Result<bool, Stopped> {
        while self.solver.solve(&[goal])? {
            self.context.spend(100 * self.instance.catalog.len() * self.instance.fit.batch().words());
            if self.domain.insert(self.instance, self.encoding.network(&self.solver), self.bounds) {
                let met = self.domain.witnesses.len();
                self.context.report("finding the family", format_args!("{met} networks met so far"));
                return Ok(true);
            }
            if !self.limits.iter().any(|limit| limit.enforce(&mut self.solver)) {
                // Only a limit on the MSE is unknown to the solver, and that depends on the fit alone.
                let other_fit = self
                    .encoding
                    .fit(self.instance)
                    .map(|lit| lit.equals(!self.solver.value(lit)))
                    .collect_vec();
                self.solver.add(other_fit);
            }
        }
        Ok(false)
    }
}
