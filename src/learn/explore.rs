//! Finding all the parts of a family.
//!
//! The solver is not asked for every network, only for one with a part that has not been seen,
//! until it proves that there is none. Putting the parts together needs no solver.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::domain::{Domain, Witness};
use super::encoding::Encoding;
use super::fitting::Fitting;
use super::{Bounds, Problem};
use crate::model::Species;
use crate::sat::{Limit, Lit, Solver};
use crate::simulate::bit;
use crate::{Context, Stopped};

/// The signals that some species have in one network.
pub(super) type Combination = Vec<Option<u32>>;

/// A solver whose models are the members of a family, and perhaps a few networks just outside it.
pub(super) struct Explorer<'a> {
    problem: &'a Problem,
    bounds: &'a Bounds,
    context: &'a Context,
    encoding: Encoding,
    solver: Solver,
    limits: [Limit; 2],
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
        if !self.next(Lit::TRUE, domain)? {
            return Ok(());
        }
        self.specialize(domain)?;

        let regulated = self
            .problem
            .catalog
            .names()
            .species()
            .filter(|&species| !self.problem.candidates.of(species).is_empty());
        let mut questions =
            regulated.map(|species| (species, [(); 2].map(|()| (self.solver.fresh(), 0)))).collect_vec();
        let is_new = self.solver.or(questions.iter().flat_map(|(_, kinds)| kinds.map(|(is_new, _)| is_new)));
        for &(species, [_, (new_signal, _)]) in &questions {
            self.solver.add([!new_signal, self.encoding.used[species.index()]]);
        }
        loop {
            for (species, [(new_rule, rules_excluded), (new_signal, signals_excluded)]) in &mut questions {
                let (parts, clauses) = (&domain.parts[species.index()], self.problem.candidates.of(*species));
                for rule in &parts.rules[std::mem::replace(rules_excluded, parts.rules.len())..] {
                    let differs = clauses
                        .iter()
                        .map(|id| self.encoding.selected[id.index()].equals(!rule.contains(id)));
                    self.solver.add(differs.chain([!*new_rule]));
                }
                for signal in std::mem::replace(signals_excluded, parts.signals.len())..parts.signals.len() {
                    let differs = self.differs(domain, *species, Some(signal as u32));
                    self.solver.add(differs.into_iter().chain([!*new_signal]));
                }
            }
            if !self.next(is_new, domain)? {
                return Ok(());
            }
        }
    }

    /// Finds the values that are the same throughout the family, and starts again with them as
    /// constants. Most conditions then look alike to most species, and the formula shrinks.
    fn specialize(&mut self, domain: &mut Domain) -> Result<(), Stopped> {
        let values = self.encoding.values.iter().flatten().unique();
        let mut constant = values.map(|lit| lit.equals(self.solver.value(*lit))).collect_vec();
        let mut formula = self.solver.formula().clone();
        loop {
            let one_varies = self.solver.fresh();
            self.solver.add(constant.iter().map(|&lit| !lit).chain([!one_varies]));
            if !self.next(one_varies, domain)? {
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

    /// Every combination of signals that `cluster` has in the family, unless finding them takes
    /// more than `most_calls`. `domain` is complete.
    pub fn combinations(
        &mut self,
        domain: &Domain,
        cluster: &[Species],
        most_calls: usize,
    ) -> Result<Option<FxHashSet<Combination>>, Stopped> {
        let mut domain = domain.clone();
        let (is_new, mut seen, mut excluded) = (self.solver.fresh(), FxHashSet::default(), 0);
        for _ in 0..most_calls {
            for Witness { signals, .. } in
                &domain.witnesses[std::mem::replace(&mut excluded, domain.witnesses.len())..]
            {
                if seen.insert(cluster.iter().map(|species| signals[species.index()]).collect_vec()) {
                    let differs = cluster
                        .iter()
                        .flat_map(|&species| self.differs(&domain, species, signals[species.index()]));
                    let clause = differs.chain([!is_new]).collect_vec();
                    self.solver.add(clause);
                }
            }
            if !self.next(is_new, &mut domain)? {
                return Ok(Some(seen));
            }
        }
        Ok(None)
    }

    /// Literals of which one holds unless `species` has the signal of this number, or is left out.
    fn differs(&self, domain: &Domain, species: Species, signal: Option<u32>) -> Vec<Lit> {
        let used = self.encoding.used[species.index()];
        let Some(signal) = signal else { return vec![used] };
        let signal = &domain.parts[species.index()].signals[signal as usize];
        let values = self.encoding.values[species.index()].iter().enumerate();
        values.map(|(condition, on)| on.equals(!bit(signal, condition))).chain([!used]).unique().collect()
    }

    /// Adds to `domain` a member for which `goal` holds, if there is one.
    fn next(&mut self, goal: Lit, domain: &mut Domain) -> Result<bool, Stopped> {
        while self.solver.solve(&[goal])? {
            if domain.insert(self.problem, self.encoding.network(&self.solver), self.bounds) {
                self.context.report(
                    "finding the family",
                    format_args!("{} networks met so far", domain.witnesses.len()),
                );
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
