//! Minimising a weighted sum of literals from below, with unsatisfiable cores (the OLL method).
//!
//! We assume that no costly literal holds. Each core of that assumption shows that one of its
//! members must be paid for, so their least weight moves into the lower bound, and a totalizer
//! over them charges for the second, the third, and so on. At every moment
//!
//! > cost = lower bound + the weights of the remaining terms that hold,
//!
//! and the first model that pays for no remaining term is optimal. [`Minimizer`](super::Minimizer) finds the cores.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::lower_bound::Step;
use super::{CoreLowerBound, Formula, Limit, Lit, Solver, Totalizer};

/// A cost to minimise, and the rewriting of it that the cores so far have proved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Objective {
    original: Vec<(Lit, u64)>,
    lower_bound: u64,
    terms: IndexMap<Lit, u64, FxBuildHasher>,
    counters: Vec<Counter>,
    /// The highest output of each counter that is a term so far.
    tops: FxHashMap<Lit, usize>,
}

#[derive(Clone, Debug)]
struct Counter {
    totalizer: Totalizer,
    /// The terms of the core that it counts, if it is for one.
    members: Vec<Lit>,
    /// The term that charges for each true input in turn. The first of a core's has none.
    outputs: Vec<Option<Lit>>,
    weight: u64,
}

impl Objective {
    /// The cost that pays each weight when its literal holds.
    pub fn new(costs: impl IntoIterator<Item = (Lit, u64)>) -> Self {
        let mut objective = Self::default();
        for (lit, weight) in costs {
            objective.original.push((lit, weight));
            objective.charge(lit, weight);
        }
        objective
    }

    /// The cost that pays 1 for each true input of each totalizer. Each comes with a literal of
    /// its own that holds when any of its inputs does.
    pub fn of_counts(counts: Vec<(Lit, Totalizer)>) -> Self {
        let mut objective = Self::new(counts.iter().map(|(any, _)| (*any, 1)));
        objective.original =
            counts.iter().flat_map(|(_, totalizer)| totalizer.inputs()).map(|lit| (lit, 1)).collect();
        for (any, totalizer) in counts {
            objective.tops.insert(any, objective.counters.len());
            let outputs = vec![Some(any)];
            objective.counters.push(Counter { totalizer, members: Vec::new(), outputs, weight: 1 });
        }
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

    pub(super) fn cost(&self, solver: &Solver) -> u64 {
        self.original.iter().filter(|(lit, _)| solver.value(*lit)).map(|(_, weight)| weight).sum()
    }

    /// The literals in which the cost is first written.
    pub(super) fn literals(&self) -> impl Iterator<Item = Lit> {
        let inputs = self.counters.iter().flat_map(|counter| counter.totalizer.inputs());
        self.terms().map(|(lit, _)| lit).chain(inputs)
    }

    pub(super) fn weight(&self, term: Lit) -> u64 {
        self.terms[&term]
    }

    /// Forbids the terms that no model up to `ceiling` can pay for.
    pub(super) fn harden(&mut self, formula: &mut Formula, ceiling: u64) {
        self.terms.retain(|&lit, &mut weight| {
            let is_too_heavy = weight > ceiling - self.lower_bound;
            if is_too_heavy {
                formula.add([!lit]);
                self.tops.remove(&lit);
            }
            weight > 0 && !is_too_heavy
        });
    }

    /// Rewrites the cost, given that one of the terms `members` holds. Gives the counters that then
    /// need another output.
    pub(super) fn pay(&mut self, members: Vec<Lit>) -> Vec<usize> {
        let weight = members.iter().map(|lit| self.terms[lit]).min().unwrap_or(0);
        self.lower_bound += weight;
        members.iter().for_each(|lit| self.terms[lit] -= weight);
        let waiting =
            members.iter().filter_map(|lit| self.tops.remove(lit)).chain([self.counters.len()]).collect();
        let totalizer = Totalizer::new(&members);
        self.counters.push(Counter { totalizer, members, outputs: vec![None], weight });
        waiting
    }

    /// The inputs of a counter, and how many of them may hold before its highest output does.
    pub(super) fn highest_output(&self, index: usize) -> (Vec<Lit>, usize) {
        (self.counters[index].totalizer.inputs(), self.counters[index].outputs.len() - 1)
    }

    /// Makes the next output of a counter a term, if it has one.
    pub(super) fn extend(&mut self, formula: &mut Formula, index: usize) -> Option<Lit> {
        let Counter { totalizer, outputs, weight, .. } = &mut self.counters[index];
        let output =
            Some(totalizer.more_than(formula, outputs.len())).filter(|&output| output != Lit::FALSE)?;
        outputs.push(Some(output));
        *self.terms.entry(output).or_default() += *weight;
        self.tops.insert(output, index);
        Some(output)
    }

    /// A limit that holds when the cost is at most `most`, on what the rewriting leaves open.
    pub fn at_most(mut self, formula: &mut Formula, most: u64) -> Limit {
        let Some(slack) = most.checked_sub(self.lower_bound) else {
            formula.add([]);
            return Limit::new(formula, [], 0);
        };
        for (top, index) in std::mem::take(&mut self.tops).into_iter().sorted() {
            let mut paid = self.terms.get(&top).copied().unwrap_or(0);
            while paid <= slack
                && let Some(output) = self.extend(formula, index)
            {
                paid += self.counters[index].weight;
                if paid > slack {
                    self.terms[&output] = paid;
                }
            }
        }
        Limit::new(formula, self.terms, slack)
    }

    /// Bounds the cost of partly chosen models, for an objective made by [`Self::of_counts`].
    pub fn core_bound(&self) -> CoreLowerBound {
        let cores = self.counters.iter().enumerate();
        let core_of: FxHashMap<_, _> =
            cores.flat_map(|(index, core)| core.members.iter().map(move |lit| (lit, index))).collect();
        let step = |output: &Option<Lit>| {
            output.map_or(Step::Paid, |lit| core_of.get(&lit).map_or(Step::Extra, |&core| Step::Into(core)))
        };
        let steps = self.counters.iter().map(|counter| counter.outputs.iter().map(step).collect());
        CoreLowerBound::new(self.lower_bound, steps.collect())
    }

    /// The terms that are left, with their weights.
    pub fn terms(&self) -> impl Iterator<Item = (Lit, u64)> {
        self.terms.iter().map(|(&lit, &weight)| (lit, weight)).filter(|term| term.1 > 0)
    }
}
