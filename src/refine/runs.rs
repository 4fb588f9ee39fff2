//! Independent runs of the search: some on all the data, and one without each fold of them.
//!
//! A run depends only on the seed and on its number, so threads and shares can divide them freely.

use std::sync::Mutex;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::run::{improve, sample};
use super::space::Space;
use super::walk::{Objective, State, TIE, Walk};
use crate::attractors::{self, Order};
use crate::model::Species;
use crate::model::feedback::{Model, Rule};
use crate::random::stream;
use crate::{Context, Share};

/// The settings of a refinement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RefineOptions {
    /// How many independent runs there are. These are what threads, and shares of a search, divide.
    pub runs: usize,
    /// Whether to make five more runs, each without a fifth of the conditions, to see how well
    /// those are predicted.
    pub cross_validate: bool,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for RefineOptions {
    fn default() -> Self {
        Self { runs: 8, cross_validate: true, seed: 0 }
    }
}

/// A model, as the rules in which it differs from the one that was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Variant {
    pub changes: Vec<(Species, Rule)>,
    pub loss: f64,
    pub price: f64,
}

impl Variant {
    fn new(space: &Space, state: &State) -> Self {
        let new = space.choices.iter().zip(&state.rules).filter(|(_, rule)| rule.is_new);
        let changes = new.map(|(own, rule)| (own.target, rule.update.rule.clone())).collect();
        Self { changes, loss: state.loss, price: state.price }
    }

    /// The new rule of `species`, if it has one.
    pub fn rule(&self, species: Species) -> Option<&Rule> {
        self.changes.iter().find(|(own, _)| *own == species).map(|(_, rule)| rule)
    }

    pub fn applied_to(&self, original: &Model) -> Model {
        let mut model = original.clone();
        self.changes.iter().for_each(|(species, rule)| model.set_rule(*species, Some(rule.clone())));
        model
    }
}

/// What one run found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Run {
    number: usize,
    /// The fold that it did without.
    pub fold: Option<usize>,
    /// Its best model, and then others that it sampled.
    pub variants: Vec<Variant>,
    tried: u64,
    finished: bool,
}

/// What the runs of a search, or of one share of it, found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Runs {
    /// The model at which all start.
    pub start: Variant,
    pub done: Vec<Run>,
    pub finished: bool,
}

impl Runs {
    /// Does `share` of the runs on `whole`, and of those on `folds`.
    pub fn new<O: Objective>(
        space: &Space,
        whole: &O,
        folds: &[O],
        options: &RefineOptions,
        share: Share,
        context: &Context,
    ) -> Result<Self, Error> {
        let order = Order::new(&space.regulators(), context)?;
        let start = Variant::new(space, &Walk::new(space, &order, whole, stream(0, []), context)?.state);
        // The folds come early enough that a time limit on very many runs still leaves a verdict.
        let early = options.runs.min(RefineOptions::default().runs);
        let on_whole = |numbers: std::ops::Range<usize>| numbers.map(|number| (number, None));
        let tasks = on_whole(0..early)
            .chain((0..folds.len()).map(|fold| (fold, Some(fold))))
            .chain(on_whole(early..options.runs));
        let (queue, lowest) = (Mutex::new(share.of(tasks)), Mutex::new(start.loss));
        let next = || queue.lock().expect("no task panics").next();
        let one = |(number, fold): (usize, Option<usize>)| -> Result<Run, attractors::Error> {
            let random = stream(options.seed, [number, usize::from(fold.is_some())]);
            let mut walk =
                Walk::new(space, &order, fold.map_or(whole, |fold| &folds[fold]), random, context)?;
            let (first, mut samples) = (walk.state.clone(), Vec::new());
            let report = |walk: &Walk| match fold {
                Some(fold) => {
                    context.report("cross-validating", format_args!("fold {} of {}", fold + 1, folds.len()))
                }
                None => {
                    let mut lowest = lowest.lock().expect("no task panics");
                    *lowest = lowest.min(walk.best.loss);
                    let best = whole.figure(*lowest);
                    context.report(
                        "refining",
                        format_args!("run {} of {}, best {best:.3}", number + 1, options.runs),
                    );
                }
            };
            let mut finished = improve(&mut walk, if fold.is_some() { 2.0 } else { 4.0 }, report);
            // A fold is predicted as new conditions will be: by the best model, or by a sample of probable ones.
            if fold.is_none() || whole.nat().is_some() {
                finished = finished.and_then(|()| sample(&mut walk, &mut samples));
            }
            // A model that cannot be improved is left as it is.
            let best = if first.loss < walk.best.loss + TIE { &first } else { &walk.best };
            let variants =
                [best].into_iter().chain(&samples).map(|state| Variant::new(space, state)).collect();
            Ok(Run { number, fold, variants, tried: walk.tried, finished: finished.is_ok() })
        };
        let workers = context.map(0..context.threads(), |_| {
            let mut done = Vec::new();
            while let Some(task) = next() {
                match context.check().map_err(Into::into).and_then(|()| one(task)) {
                    Ok(run) => done.push(run),
                    Err(attractors::Error::Stopped(_)) => return Ok((done, false)),
                    Err(error) => return Err(error),
                }
            }
            Ok((done, true))
        });
        let mut runs = Self { start: start.clone(), done: Vec::new(), finished: true };
        for worker in workers {
            let (done, finished) = worker?;
            runs.merge(Self {
                start: start.clone(),
                finished: finished && done.iter().all(|run| run.finished),
                done,
            });
        }
        Ok(runs)
    }

    pub fn merge(&mut self, other: Self) {
        self.done.extend(other.done);
        self.done.sort_by_key(|run| run.number);
        self.finished &= other.finished;
    }

    pub fn tried(&self) -> u64 {
        self.done.iter().map(|run| run.tried).sum()
    }

    /// The runs on all the data.
    pub fn on_whole(&self) -> impl Iterator<Item = &Run> + Clone {
        self.done.iter().filter(|run| run.fold.is_none())
    }

    /// The models of each of so many folds, if there are any and all were finished.
    pub fn of_folds(&self, folds: usize) -> Option<Vec<&[Variant]>> {
        let best =
            self.done.iter().filter(|run| run.fold.is_some() && run.finished).map(|run| &run.variants[..]);
        Some(best.collect_vec()).filter(|best| folds > 0 && best.len() == folds)
    }

    /// The distinct models with the lowest loss: the one to prefer, and then the others by price.
    pub fn best(&self) -> Vec<&Variant> {
        let all = self.on_whole().flat_map(|run| &run.variants).chain([&self.start]);
        let lowest = all.clone().map(|variant| variant.loss).fold(f64::INFINITY, f64::min);
        let rank =
            |variant: &Variant| if variant.changes == self.start.changes { f64::MIN } else { variant.price };
        let best = all.filter(|variant| variant.loss < lowest + TIE).unique_by(|&variant| &variant.changes);
        best.sorted_by(|a, b| rank(a).total_cmp(&rank(b))).collect()
    }
}
