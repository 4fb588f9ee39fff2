//! The families of a problem's subproblems, joined into the family of the whole.
//!
//! A network is a path through each diagram in turn. They share only the budgets of misfit and size,
//! so a node is copied once for each set of paths that some budget leaves of it.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::budget::{BudgetInterval, Cost, UNBOUNDED, count_result};
use super::{Branch, Choice, Diagram, END};
use crate::Context;
use crate::learn::subproblem::Subproblem;
use crate::learn::{Bounds, Error, Instance};

/// Every network that has a member of the family of each subproblem.
pub(in crate::learn) struct Product {
    instance: Arc<Instance>,
    choices: Vec<Choice>,
    nodes: Vec<Box<[Branch]>>,
}

impl Product {
    /// None of `families` is empty.
    pub fn new(instance: &Arc<Instance>, subproblems: &[Subproblem], families: Vec<Diagram>) -> Self {
        // The end of each diagram becomes the root of the next, which is already in place.
        let (mut choices, mut nodes) = (Vec::new(), vec![Box::default()]);
        for (own, family) in subproblems.iter().zip(families).rev() {
            let (first, joint) = (choices.len() as u32, nodes.len() as u32 - 1);
            let shifted =
                |branch: &Branch| Branch { choice: first + branch.choice, next: joint + branch.next };
            nodes.extend(family.nodes[1..].iter().map(|branches| branches.iter().map(shifted).collect()));
            choices.extend(family.choices.into_iter().map(|choice| Choice {
                species: own.species[choice.species.index()],
                rule: choice.rule.iter().map(|id| own.clauses[id.index()]).collect(),
                ..choice
            }));
        }
        Self { instance: Arc::clone(instance), choices, nodes }
    }

    /// The least size of those with at most `rss`, of which there is one.
    pub fn least_size(&self, rss: u64, context: &Context) -> Result<usize, Error> {
        let bounds = Bounds::new(rss, 0);
        let (mut trimming, mut budget) = (Trimming::new(self, &bounds, context), bounds.budget());
        while trimming.copy(self.root(), budget)?.node.is_none() {
            budget.size += 1;
        }
        Ok(budget.size as usize)
    }

    /// Those within `bounds`.
    pub fn within(self, bounds: &Bounds, context: &Context) -> Result<Diagram, Error> {
        let mut trimming = Trimming::new(&self, bounds, context);
        let root = trimming.copy(self.root(), bounds.budget())?.node;
        let nodes = trimming.trimmed;
        Diagram::rooted(&self.instance, self.choices, nodes, root)
    }

    fn root(&self) -> u32 {
        self.nodes.len() as u32 - 1
    }
}

struct Trimming<'a> {
    nodes: &'a [Box<[Branch]>],
    context: &'a Context,
    /// For each choice.
    costs: Vec<Cost>,
    /// From each node to the end, the least of each cost, and the greatest size.
    ranges: Vec<(Cost, i64)>,
    /// By node and budget of size, in order of misfit.
    copies: FxHashMap<(u32, i64), Vec<BudgetInterval>>,
    copy_count: usize,
    trimmed: IndexSet<Box<[Branch]>, FxBuildHasher>,
}

impl<'a> Trimming<'a> {
    fn new(product: &'a Product, bounds: &Bounds, context: &'a Context) -> Self {
        let costs: Vec<_> =
            product.choices.iter().map(|choice| bounds.cost(&product.instance, choice)).collect();
        let mut ranges = vec![(Cost::default(), 0)];
        for branches in &product.nodes[1..] {
            let (mut least, mut most) = (Cost { misfit: UNBOUNDED, size: UNBOUNDED }, 0);
            for branch in branches {
                let (cost, (rest, most_rest)) = (costs[branch.choice as usize], ranges[branch.next as usize]);
                least.misfit = least.misfit.min(cost.misfit + rest.misfit);
                least.size = least.size.min(cost.size + rest.size);
                most = most.max(cost.size + most_rest);
            }
            ranges.push((least, most));
        }
        let (copies, trimmed) = (FxHashMap::default(), IndexSet::from_iter([Box::default()]));
        Self { nodes: &product.nodes, context, costs, ranges, copies, copy_count: 0, trimmed }
    }

    /// The copy of `node` that has only the paths within `budget`.
    fn copy(&mut self, node: u32, mut budget: Cost) -> Result<BudgetInterval, Error> {
        let (least, most_size) = self.ranges[node as usize];
        if let Some(interval) = BudgetInterval::short_of(least, budget) {
            return Ok(interval);
        } else if node == END {
            return Ok(BudgetInterval::END);
        }
        budget.size = budget.size.min(most_size);
        let known = self.copies.entry((node, budget.size)).or_default();
        let at = known.partition_point(|interval| interval.to < budget.misfit);
        if let Some(&interval) = known.get(at).filter(|interval| interval.from <= budget.misfit) {
            return Ok(interval);
        }

        let (mut branches, mut interval) = (Vec::new(), BudgetInterval::NONE);
        for &Branch { choice, next } in &self.nodes[node as usize] {
            let cost = self.costs[choice as usize];
            let rest = self.copy(next, budget.less(cost))?;
            branches.extend(interval.follow(rest, cost).map(|next| Branch { choice, next }));
        }
        interval.node = (!branches.is_empty()).then(|| self.trimmed.insert_full(branches.into()).0 as u32);
        self.copies.entry((node, budget.size)).or_default().insert(at, interval);
        self.copy_count += 1;
        self.context.spend(300 + 50 * self.nodes[node as usize].len());
        count_result(self.copy_count, self.trimmed.len(), self.context)?;
        Ok(interval)
    }
}
