//! A Metropolis-Hastings walk over the acyclic networks of a [`Space`].
//!
//! Every species keeps a rule, whether or not a readout sees it. So a step that takes up an unused
//! species gets a whole path with it. A step changes one clause.
//!
//! The prior weight of a network is a product over its rules, and that of a rule a product over its
//! clauses. A clause weighs the target's rate, times the chance that its length and its inputs are
//! drawn. No clause contains another.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::space::{Input, Space};
use crate::ensemble::draft::{Conjunction, Draft, accept};
use crate::ensemble::signals::{Inhibition, Signals};
use crate::model::{Clause, Regulator, Species};
use crate::random::Random;
use crate::simulate::Batch;

/// The share of clauses that are basal activity. Of the others, this share is longer than any length.
pub(super) const BASAL: f64 = 0.08;
pub(super) const LONGER: f64 = 0.27;
/// The weight of a rule with no clause, as a share of the target's rate.
pub(super) const EMPTY: f64 = 0.15;
/// The chance that an inhibitor does nothing. The two other kinds are equally likely.
pub(super) const FAILURE: f64 = 0.15;
/// The share of steps that change what an inhibitor does.
const INHIBITOR_STEPS: f64 = 0.06;
/// How many other sources are tried at a time for the missing edges into a species.
const EXCHANGES: usize = 8;
/// How many random orders are tried to meet the requirements without a cycle.
const STARTS: usize = 100;

/// What the data say about a walk's signals.
pub(crate) trait Likelihood {
    /// By how much the log likelihood would rise with `signals`, which differ from those that were
    /// last kept in no species but the `touched`. It may judge a part of that itself: then it gives the
    /// rest, or `None` to reject the step.
    fn change(&mut self, signals: &Signals<'_>, touched: &FixedBitSet, random: &mut Random) -> Option<f64>;

    /// The step that was last asked about is taken.
    fn keep(&mut self, signals: &Signals<'_>, touched: &FixedBitSet);
}

/// A clause, as the inputs whose AND it is.
type Inputs<'a> = Vec<&'a Input>;

impl<'a> Conjunction<'a> for Inputs<'a> {
    fn regulators(&self) -> impl Iterator<Item = &'a Regulator> + Clone {
        self.iter().flat_map(|input| &input.regulators)
    }
}

/// The chance that a clause is drawn with `length` inputs.
pub(super) fn chance_of_length(length: usize) -> f64 {
    length
        .checked_sub(1)
        .map_or(BASAL, |further| (1.0 - BASAL) * (1.0 - LONGER) * LONGER.powi(further as i32))
}

/// A change to the rule of one species.
struct Edit<'a> {
    /// The position of the clause that goes.
    dropped: Option<usize>,
    added: Option<Inputs<'a>>,
    /// The prior odds, times those of proposing the way back.
    odds: f64,
}

pub(crate) struct Walk<'a> {
    space: &'a Space,
    pub draft: Draft<'a, Inputs<'a>>,
    /// Scratch for the species that a new clause must not have as regulators.
    downstream: FixedBitSet,
}

impl<'a> Walk<'a> {
    /// Starts at a network with only what is required, if one without a cycle is found.
    pub fn new(space: &'a Space, batch: &'a Batch, random: &mut Random) -> Option<Self> {
        (0..STARTS).find_map(|_| {
            let downstream = FixedBitSet::with_capacity(space.frame.roles.len());
            let mut walk = Self { space, draft: Draft::new(&space.frame.roles, batch), downstream };
            let mut requirements = space.requirements.iter().collect_vec();
            requirements.shuffle(random);
            for requirement in requirements {
                if !requirement.is_met(|target| walk.rule(target)) {
                    let clause = requirement.clauses.choose(random)?;
                    let inputs =
                        space.inputs_of(clause).filter(|inputs| walk.can_add(clause.target, inputs))?;
                    walk.draft.link(clause.target, inputs);
                    walk.draft.spread(clause.target);
                }
            }
            Some(walk)
        })
    }

    /// The regulators of each clause of `species`.
    fn rule(&self, species: Species) -> impl Iterator<Item = impl Iterator<Item = &'a Regulator> + Clone> {
        self.draft.rule(species).iter().map(Conjunction::regulators)
    }

    /// The clauses upstream of `roots`, by target, with regulators before their targets.
    pub fn clauses(&self, roots: impl Iterator<Item = Species>) -> Vec<Clause> {
        fn visit(walk: &Walk<'_>, target: Species, seen: &mut FixedBitSet, clauses: &mut Vec<Clause>) {
            if !seen.put(target.index()) {
                walk.rule(target)
                    .flatten()
                    .for_each(|regulator| visit(walk, regulator.species, seen, clauses));
                clauses.extend(
                    walk.rule(target)
                        .map(|all| Clause { target, regulators: all.copied().sorted().collect() }),
                );
            }
        }
        let (mut seen, mut clauses) = (FixedBitSet::with_capacity(self.downstream.len()), Vec::new());
        roots.for_each(|root| visit(self, root, &mut seen, &mut clauses));
        clauses
    }

    /// Proposes one change, and keeps or undoes it.
    pub fn step(&mut self, likelihood: &mut impl Likelihood, random: &mut Random) {
        if random.random_bool(INHIBITOR_STEPS) {
            if let Some(&species) = self.space.inhibited.choose(random) {
                self.step_inhibitor(species, likelihood, random);
            }
        } else if let Some(&target) = self.space.free.choose(random)
            && let Some(edit) = self.propose(target, random)
        {
            self.step_rule(target, edit, likelihood, random);
        }
    }

    /// Tries other sources for the missing edges into `target`. Sources that move together fit equally
    /// well, and ordinary steps would seldom pass from one to another.
    pub fn exchange_missing(
        &mut self,
        target: Species,
        likelihood: &mut impl Likelihood,
        random: &mut Random,
    ) {
        for _ in 0..EXCHANGES {
            let rule = self.draft.rule(target).iter().enumerate();
            let missing = rule.flat_map(|(at, clause)| {
                clause.iter().positions(|input| input.is_missing()).map(move |own| (at, own))
            });
            let Some((position, own)) = missing.choose(random) else { return };
            let Some(input) = self.space.draw_missing(target, random) else { continue };
            let (mut clause, choices) =
                (self.draft.rule(target)[position].clone(), self.space.choices(target));
            let odds = choices.odds(input) / choices.odds(std::mem::replace(&mut clause[own], input));
            self.step_rule(
                target,
                Edit { dropped: Some(position), added: Some(clause), odds },
                likelihood,
                random,
            );
        }
    }

    fn step_inhibitor(&mut self, species: Species, likelihood: &mut impl Likelihood, random: &mut Random) {
        let proposed = match (random.random_bool(FAILURE), random.random()) {
            (true, _) => Inhibition::Failed,
            (false, true) => Inhibition::Full,
            (false, false) => Inhibition::Downstream,
        };
        let before = std::mem::replace(&mut self.draft.signals.inhibitions[species.index()], proposed);
        if proposed != before && !self.settle(species, 1.0, likelihood, random) {
            self.draft.signals.inhibitions[species.index()] = before;
            self.draft.spread(species);
        }
    }

    fn step_rule(
        &mut self,
        target: Species,
        edit: Edit<'a>,
        likelihood: &mut impl Likelihood,
        random: &mut Random,
    ) {
        let dropped = edit.dropped.map(|position| self.draft.unlink(target, position));
        if edit.added.as_ref().is_some_and(|clause| !self.can_add(target, clause)) {
            return dropped.into_iter().for_each(|clause| self.draft.link(target, clause));
        }
        let position = edit.added.is_some().then_some(self.draft.rule(target).len());
        edit.added.into_iter().for_each(|clause| self.draft.link(target, clause));
        let is_allowed =
            self.space.requirements.iter().all(|required| required.is_met(|target| self.rule(target)));
        if !(is_allowed && self.settle(target, edit.odds, likelihood, random)) {
            position.into_iter().for_each(|position| _ = self.draft.unlink(target, position));
            dropped.into_iter().for_each(|clause| self.draft.link(target, clause));
            self.draft.spread(target);
        }
    }

    /// Works out a change to `species`, and says whether it is kept.
    fn settle(
        &mut self,
        species: Species,
        odds: f64,
        likelihood: &mut impl Likelihood,
        random: &mut Random,
    ) -> bool {
        self.draft.touched.clear();
        self.draft.spread(species);
        let change = likelihood.change(&self.draft.signals, &self.draft.touched, random);
        let is_kept = change.is_some_and(|change| accept(odds.ln() + change, random));
        if is_kept {
            likelihood.keep(&self.draft.signals, &self.draft.touched);
        }
        is_kept
    }

    /// Adds, drops or exchanges a clause, or an input of one. Each is as likely as its reverse.
    fn propose(&self, target: Species, random: &mut Random) -> Option<Edit<'a>> {
        let (choices, rule) = (self.space.choices(target), self.draft.rule(target));
        let odds = |clause: &[&Input]| clause.iter().map(|input| choices.odds(input)).product::<f64>();
        let growth =
            |clauses: usize| if clauses == 0 { EMPTY.recip() } else { choices.rate / (clauses + 1) as f64 };
        let fresh = |random: &mut Random| -> Option<Inputs<'a>> {
            let mut length = usize::from(!random.random_bool(BASAL));
            while length > 0 && random.random_bool(LONGER) {
                length += 1;
            }
            (0..length).map(|_| self.space.draw_input(target, random)).collect()
        };
        let kind = random.random_range(0..8);
        if kind < 2 {
            let added = fresh(random)?;
            return Some(Edit { odds: growth(rule.len()) * odds(&added), dropped: None, added: Some(added) });
        }
        let position = (!rule.is_empty()).then(|| random.random_range(0..rule.len()))?;
        let old = &rule[position];
        let (added, factor) = match kind {
            2 | 3 => (None, growth(rule.len() - 1).recip()),
            4 | 5 => (Some(fresh(random)?), 1.0),
            _ => {
                let mut new = old.clone();
                if kind == 6 {
                    new.push(self.space.draw_input(target, random)?);
                } else {
                    new.swap_remove((!old.is_empty()).then(|| random.random_range(0..old.len()))?);
                }
                let factor = chance_of_length(new.len()) / chance_of_length(old.len());
                (Some(new), factor)
            }
        };
        Some(Edit {
            odds: factor * added.as_deref().map_or(1.0, odds) / odds(old),
            dropped: Some(position),
            added,
        })
    }

    fn can_add(&mut self, target: Species, clause: &Inputs<'a>) -> bool {
        self.space.allows(target, clause) && !self.draft.rule(target).iter().any(|own| clause.nests(own)) && {
            self.downstream.clear();
            self.draft.mark_downstream(target, &mut self.downstream);
            !clause.regulators().any(|regulator| self.downstream.contains(regulator.species.index()))
        }
    }
}
