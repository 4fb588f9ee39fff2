//! A refined model: what changed, what each change is worth, and how sure it is.

use itertools::Itertools;
use serde::Serialize;

use super::error::Error;
use super::runs::{Runs, Variant};
use super::walk::TIE;
use crate::attractors::{self, Agreement, Observations};
use crate::model::Species;
use crate::model::feedback::{Ensemble, Model, Rule};
use crate::{Context, words};

/// One rule that the refined model has changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleChange {
    /// The regulated species.
    pub species: Species,
    /// The rule that it had.
    pub old: Option<Rule>,
    /// The rule that it has.
    pub new: Rule,
    /// What the refined model's score loses if it gets the old rule back. `None` if there was no
    /// time to find that out, or if that model has too many attractors to score.
    pub worth: Option<f64>,
    /// The rows of the observations that earn more with the new rule than with the old one.
    pub gained: Vec<usize>,
    /// Those that earn less.
    pub lost: Vec<usize>,
    /// The share of the equally good models that have the new rule. `None` if the search was stopped
    /// before it had several.
    pub same: Option<f64>,
    /// The share of them that have any other than the old one.
    pub changed: Option<f64>,
    /// The share of the independent runs whose best model has the new rule.
    pub runs: Option<f64>,
}

/// The best model that a refinement found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Refinement {
    /// The refined model.
    pub model: Model,
    /// Its new rules, the one that is worth most first.
    pub changes: Vec<RuleChange>,
    /// How the model fared as it was given.
    pub before: Agreement,
    /// How the refined model fares.
    pub after: Agreement,
    /// What the observations earn when each is predicted by a model refined without its condition.
    /// `None` if that was not asked for, was stopped, or has fewer than five conditions to work with.
    pub cross_validated: Option<f64>,
    /// The refined model, and then a sample of the others with its score.
    pub models: Ensemble,
    /// The score of each independent run.
    pub run_scores: Vec<f64>,
    /// The species whose rules were left alone because they are not monotone, or are too large.
    pub kept: Vec<Species>,
    /// How many models were tried.
    pub tried: u64,
    /// Whether the search ran to its end, and was not stopped.
    pub finished: bool,
}

/// The figures of a [`Refinement`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RefinementSummary {
    /// The score of the refined model.
    pub score: f64,
    /// That of the model as it was given.
    pub base_score: f64,
    /// See [`Refinement::cross_validated`].
    pub cross_validated_score: Option<f64>,
    /// The score of a model that agrees with every observation.
    pub most: f64,
    /// Whether the refined model does, which proves that none is better.
    pub optimal: bool,
    /// With how many observations it does not fully agree.
    pub mismatches: usize,
    /// How many rules changed.
    pub changes: usize,
    /// How many equally good models are listed.
    pub models: usize,
    /// The score of each independent run.
    pub run_scores: Vec<f64>,
    /// How many models were tried.
    pub tried: u64,
    /// Whether the search ran to its end.
    pub finished: bool,
}

impl Refinement {
    pub(super) fn new(
        original: &Model,
        observations: &Observations,
        runs: &Runs,
        kept: Vec<Species>,
        cross_validated: Option<f64>,
        context: &Context,
    ) -> Result<Self, Error> {
        let score = |model: &Model| attractors::score(model, observations, &Context::default());
        let (best, of_runs) = (runs.best(), runs.on_whole().map(|run| &run.variants[0]).collect_vec());
        let model = best[0].applied_to(original);
        let (before, after, grace) = (score(original)?, score(&model)?, context.with_grace());
        let mut changes = context.map(&best[0].changes, |&(species, ref new)| {
            let (old, mut undone) = (original.rule(species).cloned(), model.clone());
            undone.set_rule(species, old.clone());
            let without = attractors::score(&undone, observations, &grace).ok();
            let pairs = without.iter().flat_map(|without| after.findings.iter().zip(&without.findings));
            let gains = pairs.map(|(with, without)| with.earned - without.earned).collect_vec();
            let share = |among: &[&Variant], holds: &dyn Fn(Option<&Rule>) -> bool| {
                let having = among.iter().filter(|one| holds(one.rule(species))).count();
                (among.len() > usize::from(!runs.finished)).then(|| having as f64 / among.len() as f64)
            };
            RuleChange {
                species,
                old,
                new: new.clone(),
                worth: without.map(|_| words::rounded(gains.iter().sum())),
                gained: gains.iter().positions(|&gain| gain > TIE).collect(),
                lost: gains.iter().positions(|&gain| gain < -TIE).collect(),
                same: share(&best, &|rule| rule == Some(new)),
                changed: share(&best, &|rule| rule.is_some()),
                runs: share(&of_runs, &|rule| rule == Some(new)),
            }
        });
        changes.sort_by(|a, b| b.worth.unwrap_or(0.0).total_cmp(&a.worth.unwrap_or(0.0)));
        let run_scores =
            of_runs.iter().map(|one| Ok::<_, Error>(score(&one.applied_to(original))?.summary().score));
        Ok(Self {
            models: ensemble(best.iter().map(|one| one.applied_to(original)).collect_vec().iter()),
            run_scores: run_scores.try_collect()?,
            tried: runs.tried(),
            finished: runs.finished,
            model,
            changes,
            before,
            after,
            cross_validated,
            kept,
        })
    }

    /// Its figures.
    pub fn summary(&self) -> RefinementSummary {
        let after = self.after.summary();
        RefinementSummary {
            score: after.score,
            base_score: self.before.summary().score,
            cross_validated_score: self.cross_validated,
            most: after.most,
            optimal: self.after.findings.iter().all(|one| one.earned == one.observation.weight),
            mismatches: after.mismatches,
            changes: self.changes.len(),
            models: self.models.len(),
            run_scores: self.run_scores.clone(),
            tried: self.tried,
            finished: self.finished,
        }
    }
}

/// Some `models`, at least one, as a table of rules. That has no place for start values.
pub(super) fn ensemble<'a>(models: impl Iterator<Item = &'a Model>) -> Ensemble {
    let mut table = None;
    for model in models {
        let rules = model.names().species().zip(model.constant_starts());
        let rules = rules
            .map(|(species, start)| model.rule(species).cloned().or(start.map(Rule::Constant)))
            .collect_vec();
        table
            .get_or_insert_with(|| Ensemble::new(model.names().clone(), false))
            .push(1, |species| &rules[species.index()]);
    }
    table.expect("there is a model")
}
