//! The score of Park et al. (2025): how well the attractors of a model agree with observations.
//!
//! An observation earns its weight, times its agreement, times that of every observation of the
//! same species under a part of its treatments. So a model gains nothing from a double mutant
//! while it gets the wild type wrong.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::error::{Error, MAX_DEPENDENCIES};
use super::observations::{Category, Observation, Observations};
use super::predict::{Held, Questions, predict};
use crate::Context;
use crate::groups::group_by;
use crate::model::feedback::{Model, Rule};
use crate::model::{Names, Species};

/// How a model fares on one observation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The observation.
    #[serde(flatten)]
    pub observation: Observation,
    /// The mean of its species over the minimal trap spaces.
    pub prediction: f64,
    /// How well that agrees with its category, from 0 to 1.
    pub agreement: f64,
    /// What it adds to the score.
    pub earned: f64,
}

/// How well a model agrees with observations.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Agreement {
    /// The species of the model.
    pub species: Names,
    /// How it fares on each observation.
    pub findings: Vec<Finding>,
}

/// The figures of an [`Agreement`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AgreementSummary {
    /// What the observations earn. Higher is better.
    pub score: f64,
    /// The same if none depended on another.
    pub plain_score: f64,
    /// The score of a model that agrees with all.
    pub most: f64,
    /// How many observations there are.
    pub observations: usize,
    /// With how many the model does not fully agree.
    pub mismatches: usize,
}

impl Agreement {
    /// The observations with which the model does not fully agree.
    pub fn mismatches(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|one| one.agreement < 1.0)
    }

    /// Its figures.
    pub fn summary(&self) -> AgreementSummary {
        let sum = |term: fn(&Finding) -> f64| self.findings.iter().map(term).sum();
        AgreementSummary {
            score: sum(|one| one.earned),
            plain_score: sum(|one| one.observation.weight * one.agreement),
            most: sum(|one| one.observation.weight),
            observations: self.findings.len(),
            mismatches: self.mismatches().count(),
        }
    }
}

/// Scores `model` on `observations`, whose species must be the model's.
pub fn score(model: &Model, observations: &Observations, context: &Context) -> Result<Agreement, Error> {
    let rubric = Rubric::new(model, observations, context)?;
    let (predictions, mut earned) = (predict(model, &rubric.questions, context)?, Vec::new());
    rubric.earn(&predictions, &mut earned);
    let findings = observations.rows.iter().enumerate().map(|(at, observation)| Finding {
        observation: observation.clone(),
        prediction: predictions[at],
        agreement: observation.category.agreement(predictions[at]),
        earned: earned[at],
    });
    Ok(Agreement { species: model.names().clone(), findings: findings.collect() })
}

/// Observations, made ready for scoring many models.
pub(crate) struct Rubric {
    /// A question for each observation.
    pub questions: Questions,
    /// The distinct conditions, and the number of each observation's.
    pub conditions: Vec<Held>,
    pub condition_of: Vec<usize>,
    pub weights: Vec<f64>,
    pub categories: Vec<Category>,
    /// For each observation, those whose earnings depend on it, itself included.
    dependents: Vec<Vec<u32>>,
}

impl Rubric {
    /// `model` tells which species are inputs.
    pub fn new(
        model: &Model,
        Observations { rows, defaults }: &Observations,
        context: &Context,
    ) -> Result<Self, Error> {
        if !rows.iter().any(|one| one.weight > 0.0) {
            return Err(Error::NothingObserved);
        }
        let starts = model.constant_starts();
        let is_input = |species: Species| {
            model
                .rule(species)
                .map_or(starts[species.index()].is_none(), |rule| *rule == Rule::Species(species))
        };
        let is_default = |&(species, value): &(Species, bool)| match defaults[..] {
            [] => !value && is_input(species),
            _ => defaults.contains(&(species, value)),
        };
        let treatments =
            rows.iter().map(|one| one.held.iter().copied().filter(|held| !is_default(held)).collect_vec());
        let treatments = treatments.collect_vec();
        // One can only depend on another whose last treatment it has.
        let by_last = group_by(0..rows.len(), |&at| (rows[at].species, treatments[at].last().copied()));
        let (mut dependents, mut count) = (vec![Vec::new(); rows.len()], 0);
        for (at, Observation { species, held, .. }) in rows.iter().enumerate() {
            context.check()?;
            let lasts = held.iter().copied().map(Some).chain([None]);
            for &other in lasts.filter_map(|last| by_last.get(&(*species, last))).flatten() {
                if treatments[other].iter().all(|treatment| held.contains(treatment)) {
                    dependents[other].push(at as u32);
                    count += 1;
                }
            }
            if count > MAX_DEPENDENCIES {
                return Err(Error::TooManyDependencies);
            }
        }
        let mut conditions = IndexSet::<Held, FxBuildHasher>::default();
        let number =
            |one: &Observation| conditions.insert_full(one.held.iter().copied().sorted().collect()).0;
        let condition_of = rows.iter().map(number).collect_vec();
        let conditions = Vec::from_iter(conditions);
        let asked = condition_of.iter().zip(rows).map(|(&condition, one)| (condition, one.species));
        let (weights, categories) = rows.iter().map(|one| (one.weight, one.category)).unzip();
        let questions = Questions::new(starts.len(), &conditions, asked);
        Ok(Self { questions, conditions, condition_of, weights, categories, dependents })
    }

    /// Sets what each observation earns. Where predictions are not known, it is the most that it can.
    pub fn earn(&self, predictions: &[f64], earned: &mut Vec<f64>) {
        earned.clone_from(&self.weights);
        for ((category, &prediction), dependents) in
            self.categories.iter().zip(predictions).zip(&self.dependents)
        {
            let agreement = category.agreement(prediction);
            if agreement < 1.0 {
                dependents.iter().for_each(|&at| earned[at as usize] *= agreement);
            }
        }
    }
}
