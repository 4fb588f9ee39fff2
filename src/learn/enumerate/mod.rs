//! Finding every rule and signal that some species has in a family.
//!
//! The solver is not asked for every network, only for a *witness*: one with a rule or signal that has
//! not been seen, until it proves that there is none. Combining them into networks needs no solver.

mod alternatives;
mod domain;
mod novelty;

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub(super) use domain::{Combination, Domain, Signal};

use super::encode::Encoding;
use super::optimize::RssBoundedFormula;
use super::{Bounds, Instance};
use crate::model::{Network, Species};
use crate::sat::{Limit, Lit, Solver};
use crate::{Context, Stopped};
use novelty::Novelty;

/// A solver whose models are the members of a family, and perhaps a few networks just outside it.
pub(super) struct Enumerator<'a> {
    instance: &'a Instance,
    bounds: &'a Bounds,
    context: Context,
    encoding: Encoding,
    solver: Solver,
    limits: [Limit; 2],
    domain: &'a mut Domain,
}

impl<'a> Enumerator<'a> {
    /// `solver` is one for `formula`. What is found goes into `domain`.
    pub fn new(
        instance: &'a Instance,
        formula: &RssBoundedFormula,
        mut solver: Solver,
        bounds: &'a Bounds,
        domain: &'a mut Domain,
    ) -> Self {
        let limits = [formula.limit.clone(), formula.size.clone().at_most(&mut solver, bounds.size as u64)];
        let (context, encoding) = (solver.context().clone(), formula.encoding.clone());
        Self { instance, bounds, context, encoding, solver, limits, domain }
    }

    /// The rules and signals of every network within the bounds. `known` is one of those.
    pub fn complete(&mut self, known: Option<&Network>) -> Result<&Domain, Stopped> {
        // The solver starts each search from its last model.
        if let Some(network) = known {
            let clauses = self.instance.usable.all();
            let choices = clauses.map(|id| self.encoding.selected[id.index()].equals(network.contains(id)));
            let is_model = self.solver.solve(&choices.collect_vec())?;
            self.context.ensure(is_model, "the formula of a family lacks one of its members")?;
        }
        if self.next(Lit::TRUE)? {
            self.fix_backbone()?;
            let novelties = self.instance.regulated().flat_map(|species| {
                [Novelty::rules(species, &mut self.solver), Novelty::signals(&[species], &mut self.solver)]
            });
            let novelties = novelties.collect();
            self.exhaust(novelties, usize::MAX)?;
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
        let novelty = Novelty::signals(cluster, &mut self.solver);
        let is_exhausted = self.exhaust(vec![novelty], most_calls)?;
        Ok(is_exhausted
            .then(|| self.domain.witnesses.iter().map(|witness| witness.combination(cluster)).collect()))
    }

    /// Finds the backbone, the values that are the same throughout the family, and starts again with them
    /// as constants. Most conditions then look alike to most species, and the formula shrinks.
    fn fix_backbone(&mut self) -> Result<(), Stopped> {
        let values = self.encoding.values.iter().flatten().unique();
        let mut backbone = values.map(|lit| lit.equals(self.solver.value(*lit))).collect_vec();
        let mut formula = self.solver.formula().clone();
        loop {
            let one_varies = self.solver.fresh();
            self.solver.add(backbone.iter().map(|&lit| !lit).chain([!one_varies]));
            if !self.next(one_varies)? {
                break;
            }
            backbone.retain(|&lit| self.solver.value(lit));
            self.solver.add([!one_varies]);
        }
        let backbone = backbone.into_iter().collect();
        self.encoding.specialize(self.instance, &backbone, &mut formula, &self.context)?;
        self.solver = Solver::new(formula, &self.context);
        Ok(())
    }

    /// Finds witnesses until none meets any of `novelties`, and says whether `most_calls` were enough.
    fn exhaust(&mut self, mut novelties: Vec<Novelty>, most_calls: usize) -> Result<bool, Stopped> {
        let goal = self.solver.or(novelties.iter().map(|novelty| novelty.is_new));
        let mut is_exhausted = false;
        for _ in 0..most_calls {
            for novelty in &mut novelties {
                novelty.exclude_seen(self.instance, &self.encoding, self.domain, &mut self.solver);
            }
            is_exhausted = !self.next(goal)?;
            if is_exhausted {
                break;
            }
        }
        // Closing the constraints lets the solver drop their clauses.
        self.solver.add([!goal]);
        Ok(is_exhausted)
    }

    /// Adds to the domain a member for which `goal` holds, if there is one.
    fn next(&mut self, goal: Lit) -> Result<bool, Stopped> {
        while self.solver.solve(&[goal])? {
            self.context.spend(100 * self.instance.catalog.len() * self.instance.fit.batch().words());
            let network = self.encoding.network(&self.solver);
            if self.domain.insert(self.instance, network, self.bounds, &self.context) {
                let met = self.domain.witnesses.len();
                self.context.report("finding the family", format_args!("{met} networks met so far"));
                return Ok(true);
            }
            if !self.limits.iter().any(|limit| limit.enforce(&mut self.solver)) {
                // Only a limit on the MSE is unknown to the solver, and that depends on the fit alone.
                let fit = self.encoding.fit(self.instance);
                let other_fit = fit.map(|lit| lit.equals(!self.solver.value(lit))).collect_vec();
                self.solver.add(other_fit);
            }
        }
        Ok(false)
    }
}
