//! A Metropolis walk over models: change a rule, score the result, and keep it or go back.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::space::{Candidate, Space};
use crate::attractors::{Order, Predictor, Questions};
use crate::random::Random;
use crate::{Context, Stopped};

/// Scores that differ by less than this are equal.
pub(super) const TIE: f64 = 1e-9;

/// A model is given up half scored, once the conditions that are done leave it this far short.
const MARGIN: f64 = 3.0;

/// The branching work that any model may take. Beyond it, a step may at most double the work.
const ORDINARY_WORK: u64 = 30_000;

/// The work that a step takes as a rule, for each species of the model.
const WORK_PER_SPECIES: u64 = 50;

/// The ticks of a work limit that a unit of branching work takes.
const TICKS_PER_WORK: usize = 10;

/// What a search minimises: a sum of terms, each of which can lose about 1.
pub(super) trait Objective: Sync {
    /// The predictions that it needs.
    fn questions(&self) -> &Questions;

    /// Sets by how much each term falls short of its best.
    fn losses(&self, predictions: &[f64], losses: &mut Vec<f64>);

    /// What predictions add to the price of a model, which decides among equal losses.
    fn price(&self, _predictions: &[f64]) -> f64 {
        0.0
    }

    /// If the loss is minus a log-likelihood, the loss that one nat is worth. The price then counts
    /// towards it, and otherwise it only breaks ties.
    fn nat(&self) -> Option<f64> {
        None
    }

    /// A loss as people know it, for a line of progress.
    fn figure(&self, loss: f64) -> f64;
}

/// A model, as the rules of the species that have a choice.
#[derive(Clone)]
pub(super) struct State {
    pub rules: Vec<Arc<Candidate>>,
    /// The sum of the losses, with as much of the price as counts towards it.
    pub loss: f64,
    pub price: f64,
    pub predictions: Vec<f64>,
    /// The work of its predictions.
    work: u64,
}

impl State {
    /// Whether it fits better than `other`, or as well at a lower price.
    pub fn beats(&self, other: &Self) -> bool {
        self.loss < other.loss - TIE || self.loss < other.loss + TIE && self.price < other.price
    }
}

/// What a step accepts.
#[derive(Clone, Copy)]
pub(super) struct Climate {
    pub temperature: f64,
    /// What a unit of price counts for, against a unit of loss.
    pub thrift: f64,
    /// No model with a higher loss is accepted.
    pub ceiling: f64,
}

pub(super) struct Walk<'a> {
    space: &'a Space,
    order: &'a Order,
    pub objective: &'a dyn Objective,
    context: &'a Context,
    pub random: Random,
    pub state: State,
    pub best: State,
    /// The weight that the walk gives each term of the objective.
    weights: Vec<f64>,
    weighted_loss: f64,
    /// The species to change, each as often as it has candidate regulators.
    slots: Vec<usize>,
    /// How many models were tried.
    pub tried: u64,
    predictor: Predictor,
    losses: Vec<f64>,
    guesses: Vec<f64>,
}

impl<'a> Walk<'a> {
    pub fn new(
        space: &'a Space,
        order: &'a Order,
        objective: &'a dyn Objective,
        random: Random,
        context: &'a Context,
    ) -> Result<Self, crate::attractors::Error> {
        let (rules, mut predictor, mut losses) = (space.start.clone(), Predictor::default(), Vec::new());
        let predictions =
            predictor.predict(order, space.updates(&rules), objective.questions(), context)?.to_vec();
        objective.losses(&predictions, &mut losses);
        let (loss, price): (f64, _) =
            (losses.iter().sum(), space.price(&rules) + objective.price(&predictions));
        let counted = objective.nat().unwrap_or(0.0) * price;
        let state = State { loss: loss + counted, price, rules, predictions, work: predictor.work() };
        let slots =
            space.choices.iter().enumerate().flat_map(|(at, own)| vec![at; own.units.len()]).collect();
        let (weights, best) = (vec![1.0; losses.len()], state.clone());
        let (weighted_loss, tried, guesses) = (loss, 0, Vec::new());
        Ok(Self {
            space,
            order,
            objective,
            context,
            random,
            state,
            best,
            weights,
            weighted_loss,
            slots,
            tried,
            predictor,
            losses,
            guesses,
        })
    }

    /// Goes to `state`, and gives every term the same weight again.
    pub fn restart(&mut self, state: State) {
        self.weights.fill(1.0);
        self.weighted_loss = state.loss - self.objective.nat().unwrap_or(0.0) * state.price;
        self.state = state;
    }

    /// About how many terms the best model misses.
    pub fn missed(&mut self) -> f64 {
        self.objective.losses(&self.best.predictions, &mut self.losses);
        self.losses.iter().map(|loss| loss.min(1.0)).sum()
    }

    /// Has `change` set the weight of each term anew, from its number, weight and loss.
    pub fn reweigh(&mut self, mut change: impl FnMut(usize, f64, f64, &mut Random) -> f64) {
        self.objective.losses(&self.state.predictions, &mut self.losses);
        for (term, (weight, &loss)) in self.weights.iter_mut().zip(&self.losses).enumerate() {
            *weight = change(term, *weight, loss, &mut self.random);
        }
        self.weighted_loss = totals(&self.losses, &self.weights).1;
    }

    /// Tries `count` changes for each candidate regulator in the space; or down to a 200th as many,
    /// where models have so many attractors that they are dear to score.
    pub fn sweeps(&mut self, count: usize, climate: Climate) -> Result<(), Stopped> {
        let steps = count * self.slots.len();
        let end = self.predictor.work() + steps as u64 * WORK_PER_SPECIES * self.space.original.len() as u64;
        for step in 0..steps {
            if step > steps / 200 && self.predictor.work() > end {
                break;
            }
            self.context.check()?;
            let before = self.predictor.work();
            self.step(climate);
            self.context.spend(TICKS_PER_WORK * (self.predictor.work() - before) as usize);
        }
        Ok(())
    }

    fn step(&mut self, Climate { temperature, thrift, ceiling }: Climate) {
        let replaced = self.propose();
        let Self { space, order, objective, state, weights, losses, guesses, .. } = self;
        let (price, nat) = (space.price(&state.rules), objective.nat().unwrap_or(0.0));
        let thrift = thrift.max(nat);
        // Drawing the threshold first lets most models be given up early.
        let limit = self.weighted_loss + thrift * (state.price - price)
            - temperature * self.random.random::<f64>().ln();
        let mut within = |predictions: &[f64], margin: f64| {
            objective.losses(predictions, losses);
            Some(totals(losses, weights))
                .filter(|&(loss, weighted)| loss <= ceiling + margin && weighted <= limit + margin)
        };
        let promising = |known: &[f64]| {
            guesses.clear();
            guesses.extend(
                known.iter().zip(&state.predictions).map(|(&new, &old)| if new.is_nan() { old } else { new }),
            );
            within(guesses, MARGIN).is_some()
        };
        let (most, before) = ((2 * state.work).max(ORDINARY_WORK), self.predictor.work());
        if !replaced.is_empty()
            && limit >= 0.0
            && let Some(predictions) = self.predictor.attempt(order, space.updates(&state.rules), objective.questions(), most, promising)
            && let Some(totals) = within(predictions, 0.0)
            && let added = objective.price(predictions)
            // Or the walk would spend its time on dear models that are no better.
            && let [old, new] = [state.work, self.predictor.work() - before].map(|work| work.max(ORDINARY_WORK / 4) as f64)
            && totals.1 + thrift * added + 2.0 * temperature * (new / old).ln().max(0.0) <= limit
        {
            self.predictor.predictions.clone_into(&mut state.predictions);
            (state.loss, self.weighted_loss) = (totals.0 + nat * (price + added), totals.1);
            (state.price, state.work) = (price + added, self.predictor.work() - before);
            if state.beats(&self.best) {
                self.best = state.clone();
            }
        } else {
            replaced.into_iter().rev().for_each(|(at, rule)| state.rules[at] = rule);
        }
        self.tried += u64::from(self.predictor.work() > before);
    }

    /// Changes one rule, or now and then more, and gives what they were.
    fn propose(&mut self) -> Vec<(usize, Arc<Candidate>)> {
        let mut replaced = Vec::new();
        for _ in 0..20 {
            let at = *self.slots.choose(&mut self.random).expect("a sweep with no slot has no step");
            if let Some(rule) = self.space.choices[at].mutate(&self.state.rules[at], &mut self.random) {
                replaced.push((at, std::mem::replace(&mut self.state.rules[at], rule)));
                if self.random.random_bool(0.85) {
                    break;
                }
            }
        }
        replaced
    }
}

/// The sum of `losses`, and their weighted sum.
fn totals(losses: &[f64], weights: &[f64]) -> (f64, f64) {
    // Several running sums, so that an addition need not wait for the one before.
    let (mut plain, mut weighted) = ([0.0; 8], [0.0; 8]);
    for (losses, weights) in losses.chunks(8).zip(weights.chunks(8)) {
        for (((plain, weighted), loss), weight) in
            plain.iter_mut().zip(&mut weighted).zip(losses).zip(weights)
        {
            (*plain, *weighted) = (*plain + loss, *weighted + loss * weight);
        }
    }
    (plain.iter().sum(), weighted.iter().sum())
}
