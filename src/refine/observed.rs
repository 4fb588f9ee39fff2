//! Refining a model on observations in categories: the way in, and the objective.

use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::refinement::Refinement;
use super::runs::{RefineOptions, Runs, Variant};
use super::space::{Constraints, Origin, Space};
use super::walk::Objective;
use crate::attractors::{self, Category, Observations, Questions, Rubric};
use crate::model::Species;
use crate::model::feedback::Model;
use crate::random::stream;
use crate::{Context, Outcome, Share};

const FOLDS: usize = 5;

/// The price of a prediction that another category than the observed one describes better. Whoever
/// sees a species that is wholly off is likelier to write `OFF` than `OFF/Some`.
const MISNAMED: f64 = 1.5;

/// The best model that the search finds for `observations`, whose species must be those of `model`.
/// If it is stopped, that is the best so far.
pub fn refine(
    model: &Model,
    observations: &Observations,
    constraints: &Constraints,
    options: &RefineOptions,
    context: &Context,
) -> Result<Outcome<Refinement>, Error> {
    search(model, observations, constraints, options, Share::ALL, context)?.summarize(context)
}

/// One `share` of [`refine`], for a job that is split over processes.
pub fn search(
    model: &Model,
    observations: &Observations,
    constraints: &Constraints,
    options: &RefineOptions,
    share: Share,
    context: &Context,
) -> Result<Findings, Error> {
    let space = Space::new(model, constraints, Origin::Model)?;
    let objective = |observations: &Observations| Rubric::new(model, observations, context).map(Missed::new);
    let whole = objective(observations)?;

    // A condition is held out with all its observations, as a new experiment would be.
    let Rubric { conditions, condition_of, weights, .. } = &whole.rubric;
    let mut dealt = (0..weights.len())
        .filter(|&row| weights[row] > 0.0)
        .map(|row| condition_of[row])
        .unique()
        .collect_vec();
    dealt.sort_by_key(|&condition| &conditions[condition]);
    dealt.shuffle(&mut stream(options.seed, [FOLDS]));
    let mut fold_of = vec![0; conditions.len()];
    dealt.iter().enumerate().for_each(|(place, &condition)| fold_of[condition] = place % FOLDS);
    let fold_of = condition_of.iter().map(|&condition| fold_of[condition]).collect_vec();
    let count = if options.cross_validate && dealt.len() >= FOLDS { FOLDS } else { 0 };
    let without = |fold| {
        let rows = observations
            .rows
            .iter()
            .zip(&fold_of)
            .filter(|&(_, &own)| own != fold)
            .map(|(row, _)| row.clone());
        objective(&Observations { rows: rows.collect(), defaults: observations.defaults.clone() })
    };
    let folds: Vec<_> = (0..count).map(without).try_collect()?;

    let runs = Runs::new(&space, &whole, &folds, options, share, context)?;
    let (model, observations, constraints) = (model.clone(), observations.clone(), constraints.clone());
    let setting = Setting {
        model,
        observations,
        constraints,
        options: options.clone(),
        kept: space.kept,
        fold_of,
        folds: count,
    };
    Ok(Findings { setting, runs })
}

/// What the observations fail to earn, in units of their mean weight.
struct Missed {
    rubric: Rubric,
    most: f64,
    unit: f64,
}

impl Missed {
    fn new(rubric: Rubric) -> Self {
        let most = rubric.weights.iter().sum();
        Self {
            unit: most / rubric.weights.iter().filter(|&&weight| weight > 0.0).count() as f64,
            most,
            rubric,
        }
    }
}

impl Objective for Missed {
    fn questions(&self) -> &Questions {
        &self.rubric.questions
    }

    fn losses(&self, predictions: &[f64], losses: &mut Vec<f64>) {
        self.rubric.earn(predictions, losses);
        let scale = self.unit.recip();
        losses
            .iter_mut()
            .zip(&self.rubric.weights)
            .for_each(|(earned, weight)| *earned = (weight - *earned) * scale);
    }

    fn price(&self, predictions: &[f64]) -> f64 {
        let observed = predictions.iter().zip(&self.rubric.categories).zip(&self.rubric.weights);
        let misnamed = observed.filter(|&((&prediction, &category), _)| Category::of(prediction) != category);
        MISNAMED * misnamed.map(|(_, weight)| weight).sum::<f64>() / self.unit
    }

    fn figure(&self, loss: f64) -> f64 {
        self.most - loss * self.unit
    }
}

/// What all shares of one search have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Setting {
    model: Model,
    observations: Observations,
    constraints: Constraints,
    options: RefineOptions,
    kept: Vec<Species>,
    /// The fold of each observation, and how many folds are run.
    fold_of: Vec<usize>,
    folds: usize,
}

/// What a search, or one share of it, found. It can be saved, merged and summarised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    setting: Setting,
    runs: Runs,
}

impl Findings {
    /// Whether the search ran to its end, and was not stopped.
    pub fn is_finished(&self) -> bool {
        self.runs.finished
    }

    /// Adds the findings of another share of the same search. No share may be added twice.
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        (self.setting == other.setting).then(|| self.runs.merge(other.runs)).ok_or(Error::DifferentSearches)
    }

    /// Picks the best model, and says what it changes. Merge all the shares of a search first.
    pub fn summarize(&self, context: &Context) -> Result<Outcome<Refinement>, Error> {
        let Setting { model, observations, kept, fold_of, folds, .. } = &self.setting;
        // The search has scored each of these already, so even one that was stopped can wait for them.
        let score = |model: &Model| attractors::score(model, observations, &Context::default());
        let held_out = |(fold, variants): (usize, &&[Variant])| -> Result<f64, Error> {
            let findings = score(&variants[0].applied_to(model))?.findings;
            Ok(findings.iter().zip(fold_of).filter(|&(_, &own)| own == fold).map(|(one, _)| one.earned).sum())
        };
        let cross_validated =
            self.runs.of_folds(*folds).map(|best| best.iter().enumerate().map(held_out).sum()).transpose()?;
        let refinement =
            Refinement::new(model, observations, &self.runs, kept.clone(), cross_validated, context)?;
        let is_perfect = refinement.summary().optimal;
        Ok(Outcome::new(refinement, is_perfect))
    }
}
