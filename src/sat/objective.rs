//! Minimising a weighted sum of literals from below, with unsatisfiable cores (the OLL method).
//!
//! We assume that no costly literal holds. Each core of that assumption shows that one of its
//! members must be paid for, so their least weight moves into the lower bound, and a totalizer
//! over them charges for the second, the third, and so on. At every moment
//!
//! > cost = lower bound + the weights of the remaining terms that hold,
//!
//! and the first model that pays for no remaining term is optimal.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Formula, Lit, Solver, Totalizer};
use crate::Stopped;

/// A cost to minimise, and the rewriting of it that the cores so far have proved.
#[derive(Clone, Debug)]
pub(crate) struct Objective {
    original: Vec<(Lit, u64)>,
    lower_bound: u64,
    terms: IndexMap<Lit, u64, FxBuildHasher>,
    /// The counters, each under its highest output that is a term so far.
    counters: FxHashMap<Lit, Counter>,
}

#[derive(Clone, Debug)]
struct Counter {
    totalizer: Totalizer,
    /// How many inputs the outputs so far leave unpaid or charge for.
    covered: usize,
    weight: u64,
}

impl Objective {
    /// The cost that pays each weight when its literal holds.
    pub fn new(costs: impl IntoIterator<Item = (Lit, u64)>) -> Self {
        let original: Vec<_> = costs.into_iter().collect();
        let mut objective = Self {
            original: original.clone(),
            lower_bound: 0,
            terms: IndexMap::default(),
            counters: FxHashMap::default(),
        };
        original.into_iter().for_each(|(lit, weight)| objective.charge(lit, weight));
        objective
    }

    /// The cost that pays 1 for each true input of each totalizer. Each comes with a literal of
    /// its own that holds when any of its inputs does.
    pub fn of_counts(counts: Vec<(Lit, Totalizer)>) -> Self {
        let mut objective = Self::new(counts.iter().map(|(any, _)| (*any, 1)));
        objective.original =
            counts.iter().flat_map(|(_, totalizer)| totalizer.inputs()).map(|lit| (lit, 1)).collect();
        let counters =
            counts.into_iter().map(|(any, totalizer)| (any, Counter { totalizer, covered: 1, weight: 1 }));
        objective.counters.extend(counters);
        objective
    }

    fn charge(&mut self, lit: Lit, mut weight: u64) {
        if lit == Lit::TRUE {
            self.lower_bound += weight;
        } else if lit != Lit::FALSE {
            if let Some(opposite) = self.terms.get_mut(&!lit) {
                let certain = weight.min(*opposite);
                *opposite -= certain;
                weight -= certain;
                self.lower_bound += certain;
            }
            *self.terms.entry(lit).or_default() += weight;
        }
    }

    /// No model costs less.
    pub fn lower_bound(&self) -> u64 {
        self.lower_bound
    }

    /// The cost of the solver's latest model.
    pub fn cost(&self, solver: &Solver) -> u64 {
        self.original.iter().filter(|(lit, _)| solver.value(*lit)).map(|(_, weight)| weight).sum()
    }

    /// The least cost of a model under the assumptions `given`, or `None` if there is no model.
    ///
    /// The solver's latest model is then optimal. On the way, `observe` gets the solver with each
    /// model found and the lower bound so far. The rewriting holds only under `given`.
    pub fn minimize(
        &mut self,
        solver: &mut Solver,
        given: &[Lit],
        mut observe: impl FnMut(&Solver, u64),
    ) -> Result<Option<u64>, Stopped> {
        let mut stratum = self.terms.values().max().map_or(1, |heaviest| heaviest / 2 + 1);
        // Counters wait until the stratum is satisfiable, so that its cores are disjoint.
        let mut waiting = Vec::new();
        loop {
            self.terms.retain(|_, weight| *weight > 0);
            let unpaid = self.terms.iter().filter(|(_, weight)| **weight >= stratum).map(|(&lit, _)| !lit);
            if solver.solve(&given.iter().copied().chain(unpaid).collect::<Vec<_>>())? {
                observe(solver, self.lower_bound);
                if self.cost(solver) == self.lower_bound {
                    waiting.into_iter().for_each(|counter| self.extend(solver, counter));
                    return Ok(Some(self.lower_bound));
                }
                if waiting.is_empty() {
                    let paid =
                        self.terms.iter().filter(|(lit, _)| solver.value(**lit)).map(|(_, weight)| *weight);
                    stratum = paid.max().map_or(1, |heaviest| heaviest / 2 + 1);
                }
                waiting.drain(..).for_each(|counter| self.extend(solver, counter));
            } else {
                let core: Vec<_> =
                    solver.core().into_iter().filter(|lit| !given.contains(lit)).map(|lit| !lit).collect();
                let Some(weight) = core.iter().map(|lit| self.terms[lit]).min() else { return Ok(None) };
                self.lower_bound += weight;
                for lit in &core {
                    self.terms[lit] -= weight;
                    waiting.extend(self.counters.remove(lit));
                }
                waiting.push(Counter { totalizer: Totalizer::new(&core), covered: 1, weight });
            }
        }
    }

    /// Makes the counter's next output a term.
    fn extend(&mut self, formula: &mut Formula, mut counter: Counter) {
        let output = counter.totalizer.more_than(formula, counter.covered);
        if output != Lit::FALSE {
            self.charge(output, counter.weight);
            counter.covered += 1;
            self.counters.insert(output, counter);
        }
    }

    /// After [`Self::minimize`], literals that all hold in exactly the optimal models.
    pub fn optimality(&self) -> impl Iterator<Item = Lit> {
        self.terms.iter().filter(|(_, weight)| **weight > 0).map(|(&lit, _)| !lit)
    }
}
