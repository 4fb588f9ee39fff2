//! Combining the rules and signals of a family into a diagram, from the stimuli down.
//!
//! Each species in turn takes one of its rules, which fixes its signal. A regulator that comes
//! later in the order, as some must in a cyclic prior, has its signal guessed and is held to it.
//! What remains to be chosen depends only on the signals of the frontier and on the budget left,
//! and is worked out once for each such state. The cores that proved the least size cut many
//! dead ends short, and [`Filters`] deal with the worst of the rest.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::budget::{BudgetInterval, Cost, count_result};
use super::filter::Filters;
use super::plan::{self, Step};
use super::{Branch, Choice, Diagram};
use crate::Context;
use crate::learn::enumerate::{Domain, Enumerator};
use crate::learn::{Bounds, Error, Instance};
use crate::model::{ClauseId, Species};
use crate::sat::CoreLowerBound;

/// What is known of one species.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// The number of its signal, once it has a clause or a target counts on it.
    signal: Option<u32>,
    is_decided: bool,
    /// It has a clause, is no readout, and is not a regulator yet.
    is_idle: bool,
    /// The species of its component on which it depends directly, as a number of [`Step::inward`].
    inward: u32,
}

impl Slot {
    /// Whether it is decided follows from the step.
    fn code(self) -> u64 {
        u64::from(self.signal.map_or(0, |signal| signal + 1)) << 32
            | u64::from(self.inward) << 1
            | u64::from(self.is_idle)
    }
}

/// The results for each state, each with the budget of size that it is for.
type Results = FxHashMap<Box<[u64]>, Vec<(i64, BudgetInterval)>>;

struct Compiler<'a, 'e> {
    enumerator: &'a mut Enumerator<'e>,
    filters: Filters,
    instance: &'a Instance,
    domain: &'a Domain,
    bounds: &'a Bounds,
    steps: &'a [Step],
    context: &'a Context,
    sizes: CoreLowerBound,
    slots: Vec<Slot>,
    rows: [Vec<u64>; 2],
    choices: Vec<Choice>,
    /// By species, rule and signal.
    choice_numbers: FxHashMap<(Species, usize, Option<u32>), u32>,
    nodes: IndexSet<Box<[Branch]>, FxBuildHasher>,
    /// For each step.
    results: Vec<Results>,
    key: Vec<u64>,
    result_count: usize,
}

impl Diagram {
    /// The networks within `bounds` that are made of the rules in `domain`. `sizes` bounds the
    /// size of any network that fits well enough, given the sizes of some of its species.
    pub(in crate::learn) fn compile(
        instance: &Arc<Instance>,
        domain: &Domain,
        bounds: &Bounds,
        sizes: CoreLowerBound,
        enumerator: &mut Enumerator<'_>,
        context: &Context,
    ) -> Result<Self, Error> {
        if domain.witnesses.is_empty() {
            return Ok(Self::of_networks(instance, std::iter::empty()));
        }
        let held = |is_held: bool| Slot { signal: is_held.then_some(0), ..Slot::default() };
        let steps = plan::steps(instance, domain, bounds);
        let mut compiler = Compiler {
            enumerator,
            filters: Filters::new(steps.len(), &instance.thresholds),
            instance,
            domain,
            bounds,
            steps: &steps,
            context,
            sizes,
            slots: instance.roles.iter().map(|role| held(role.is_held())).collect(),
            rows: [(); 2].map(|()| vec![0; instance.fit.batch().words()]),
            choices: Vec::new(),
            choice_numbers: FxHashMap::default(),
            nodes: IndexSet::from_iter([Box::default()]),
            results: vec![FxHashMap::default(); steps.len()],
            key: Vec::new(),
            result_count: 0,
        };
        let root = compiler.node(0, &(0..instance.requirements.len()).collect_vec(), bounds.budget())?.node;
        Self::rooted(instance, compiler.choices, compiler.nodes, root)
    }
}

impl Compiler<'_, '_> {
    /// The node for the ways to take the steps from `at` on, within `budget`.
    fn node(&mut self, at: usize, unmet: &[usize], budget: Cost) -> Result<BudgetInterval, Error> {
        let least = self.steps.get(at).map_or_else(Cost::default, |step| step.least);
        if let Some(interval) = BudgetInterval::short_of(least, budget) {
            return Ok(interval);
        }
        let Some(step) = self.steps.get(at) else {
            return Ok(if unmet.is_empty() { BudgetInterval::END } else { BudgetInterval::NONE });
        };
        self.key.clear();
        self.key.extend(step.frontier.iter().map(|species| self.slots[species.index()].code()));
        self.key.extend(unmet.iter().map(|&index| index as u64));
        let applies = |(size, interval): &&(i64, BudgetInterval)| {
            (*size == budget.size || (*size > budget.size && interval.node.is_none()))
                && (interval.from..=interval.to).contains(&budget.misfit)
        };
        if let Some(known) =
            self.results[at].get(self.key.as_slice()).and_then(|results| results.iter().find(applies))
        {
            return Ok(known.1);
        }

        let state = self.key.as_slice().into();
        let interval = self.branch(at, unmet, budget)?;
        self.results[at].entry(state).or_default().push((budget.size, interval));
        if interval.node.is_none() {
            self.filters.note(at, self.steps, self.domain, self.enumerator)?;
        }
        self.result_count += 1;
        count_result(self.result_count, self.nodes.len(), self.context)?;
        Ok(interval)
    }

    /// Makes a node from each rule of the species at step `at`, with each guess that it needs.
    fn branch(&mut self, at: usize, unmet: &[usize], budget: Cost) -> Result<BudgetInterval, Error> {
        let Self { instance, domain, steps, .. } = *self;
        let (step, species) = (&steps[at], steps[at].species.index());
        let room = budget.size - steps.get(at + 1).map_or(0, |next| next.least.size);
        let barred = self.barred_clauses(step);
        self.context.spend(500 + 30 * step.clauses.len() + 10 * step.rules.len());
        let before = step.involved.iter().map(|species| self.slots[species.index()]).collect_vec();
        let (mut branches, mut interval) = (Vec::new(), BudgetInterval::NONE);
        for (number, rule) in step.rules.iter().enumerate().take_while(|(_, rule)| rule.size as i64 <= room) {
            if rule.clauses.iter().any(|&clause| barred[clause]) {
                continue;
            }
            self.sizes.set(species, rule.size);
            if self.sizes.lower_bound() > self.bounds.size as u64 {
                // The cores hold only for networks that fit, so this says nothing of larger budgets.
                interval.to = interval.to.min(budget.misfit);
                break;
            }
            let is_unmet = |&index: &usize| {
                !instance.requirements[index].clauses.iter().any(|id| rule.rule.contains(id))
            };
            let unmet = unmet.iter().copied().filter(is_unmet).collect_vec();
            let is_unknown = |regulator: &&Species| self.slots[regulator.index()].signal.is_none();
            let unknown = rule.regulators.iter().filter(is_unknown).collect_vec();
            let signals = |regulator: &Species| domain.species[regulator.index()].signals.len() as u64;
            for mut guess in 0..unknown.iter().copied().map(signals).fold(1, u64::saturating_mul) {
                self.context.watch(guess as usize)?;
                for &regulator in &unknown {
                    self.slots[regulator.index()].signal = Some((guess % signals(regulator)) as u32);
                    guess /= signals(regulator);
                }
                let choice = self.take(step, number);
                self.context.spend(200);
                if choice.is_some() && !self.filters.admit(at, |species| self.slots[species.index()].signal) {
                    interval.to = interval.to.min(budget.misfit);
                } else if let Some(choice) = choice {
                    let cost = self.bounds.cost(instance, &self.choices[choice as usize]);
                    let rest = self.node(at + 1, &unmet, budget.less(cost))?;
                    branches.extend(interval.follow(rest, cost).map(|next| Branch { choice, next }));
                }
                for (species, slot) in step.involved.iter().zip(&before) {
                    self.slots[species.index()] = *slot;
                }
            }
        }
        self.sizes.set(species, 0);
        interval.node = (!branches.is_empty()).then(|| self.nodes.insert_full(branches.into()).0 as u32);
        Ok(interval)
    }

    /// Puts into `rows[1]` where `species` is on under `rule`, whose regulators have signals.
    fn evaluate(&mut self, species: Species, rule: &[ClauseId]) {
        let Self { instance, domain, ref slots, rows: [ref mut scratch, ref mut output], .. } = *self;
        let signal = |regulator: Species| slots[regulator.index()].signal.expect("known or guessed") as usize;
        let row = |regulator: Species| &*domain.species[regulator.index()].signals[signal(regulator)];
        let Instance { roles, catalog, fit, .. } = instance;
        roles[species.index()].evaluate(catalog, rule, row, fit.batch(), scratch, output);
    }

    /// For each clause of `step`, whether it needs a species that was left out, or turns its
    /// target on where no network of the family does. Either rules out every rule that has it.
    fn barred_clauses(&mut self, step: &Step) -> Vec<bool> {
        let barred = step.clauses.iter().map(|&id| {
            let regulators = self.instance.catalog[id].regulators.iter();
            let slots = regulators.map(|regulator| self.slots[regulator.species.index()]);
            match slots.filter(|slot| slot.signal.is_none()).map(|slot| slot.is_decided).max() {
                Some(is_left_out) => is_left_out,
                None => {
                    self.evaluate(step.species, &[id]);
                    self.rows[1].iter().zip(&step.ever_on).any(|(on, ever)| on & !ever != 0)
                }
            }
        });
        barred.collect()
    }

    /// Gives the species of `step` its rule of this `number`, and returns the choice, unless no
    /// network of the family can follow.
    fn take(&mut self, step: &Step, number: usize) -> Option<u32> {
        let (instance, species, rule) = (self.instance, step.species, &step.rules[number]);
        self.evaluate(species, &rule.rule);
        let is_used = rule.size > 0 || instance.is_held(species);
        let signals = &self.domain.species[species.index()].signals;
        let signal = if is_used { Some(signals.get_index_of(&self.rows[1][..])? as u32) } else { None };
        let promised = self.slots[species.index()].signal;
        if promised.is_some() && promised != signal {
            return None;
        }

        let is_idle = is_used && promised.is_none() && !step.is_readout;
        self.slots[species.index()] = Slot { signal, is_decided: true, is_idle, inward: rule.inward };
        rule.regulators.iter().for_each(|regulator| self.slots[regulator.index()].is_idle = false);
        if step.retiring.iter().any(|species| self.slots[species.index()].is_idle)
            || (rule.inward > 0 && self.closes_cycle(species))
        {
            return None;
        }
        if step.component.iter().all(|member| self.slots[member.index()].is_decided) {
            step.component.iter().for_each(|member| self.slots[member.index()].inward = 0);
        }
        Some(*self.choice_numbers.entry((species, number, signal)).or_insert_with(|| {
            self.choices.push(Choice::new(instance, species, &rule.rule, &self.rows[1]));
            self.choices.len() as u32 - 1
        }))
    }

    /// Whether the rules decided so far lead from `start` back to itself.
    fn closes_cycle(&self, start: Species) -> bool {
        let inward = |species: Species| {
            let step = self.steps.iter().find(|step| step.species == species);
            &step.expect("a member of a cycle is decided").inward[self.slots[species.index()].inward as usize]
        };
        let (mut upstream, mut next) = (inward(start).clone(), 0);
        while let Some(&species) = upstream.get(next) {
            let new = inward(species).iter().filter(|regulator| !upstream.contains(regulator)).collect_vec();
            upstream.extend(new);
            next += 1;
        }
        upstream.contains(&start)
    }
}
