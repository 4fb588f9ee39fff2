//! Which regulations a model's fit depends on: make one change, and score again.

use itertools::Itertools;
use serde::Serialize;

use super::error::Error;
use crate::model::feedback::{Condition, Conditions, Model, Operator, Rule};
use crate::model::{Names, Regulator, Species};
use crate::simulate::feedback::{self, CompiledRules, Sampler, Scorer, Scoring, p_score};
use crate::{Context, Outcome};

/// One change to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// This regulator leaves the rule, wherever it occurs. If it was the last, there is no rule.
    Drop(Species),
    /// This regulator is negated, wherever it occurs in the rule.
    Flip(Species),
    /// The rule's operator at this position, counted from 0 as written, turns from AND to OR or back.
    Swap(usize),
    /// The species is held at 0 in every condition.
    Remove,
}

impl Change {
    /// `drop`, `flip`, `swap` or `remove`.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Drop(_) => "drop",
            Self::Flip(_) => "flip",
            Self::Swap(_) => "swap",
            Self::Remove => "remove",
        }
    }
}

/// A change, and what it does to the score.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effect {
    /// The species that is changed.
    pub species: Species,
    /// The change.
    pub change: Change,
    /// The species' rule after the change.
    pub rule: Option<Rule>,
    /// The p-score after the change.
    pub p_score: f64,
    /// That score over the largest among changes of its kind, or 0 if that is 0.
    pub response: f64,
}

/// The effect of every single change to a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sensitivity {
    /// The p-score of the unchanged model, unless even that was not reached.
    pub p_score: Option<f64>,
    /// The drops, flips, swaps and removals, each kind in the order of the species.
    pub effects: Vec<Effect>,
    /// The species of the model.
    pub species: Names,
    /// Whether every change was tried.
    pub complete: bool,
}

/// The figures of a [`Sensitivity`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SensitivitySummary {
    /// The p-score of the unchanged model.
    pub p_score: Option<f64>,
    /// How many changes were tried.
    pub changes: usize,
    /// How many of them leave the score no worse.
    pub harmless: usize,
    /// Whether every change was tried.
    pub complete: bool,
}

impl Sensitivity {
    /// The changes that make the score worse.
    pub fn harmful(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter().filter(|effect| Some(effect.p_score) > self.p_score)
    }

    /// Its figures.
    pub fn summary(&self) -> SensitivitySummary {
        let (Self { p_score, complete, .. }, changes) = (self, self.effects.len());
        SensitivitySummary {
            p_score: *p_score,
            changes,
            harmless: changes - self.harmful().count(),
            complete: *complete,
        }
    }
}

/// Scores `model` after each single change. If it is stopped, the result has the changes that were done.
pub fn sensitivity(
    model: &Model,
    conditions: &Conditions,
    scoring: &Scoring,
    context: &Context,
) -> Result<Outcome<Sensitivity>, Error> {
    let measurements = conditions.measurements();
    if measurements == 0 {
        return Err(feedback::Error::NothingMeasured.into());
    }
    // Every changed rule is one more choice for its species, so that all share one set of draws.
    let mut rules: Vec<_> =
        model.names().species().map(|species| vec![model.rule(species).cloned()]).collect();
    let mut trials = Vec::new();
    for (species, change, rule) in changed_rules(model) {
        trials.push((species, change, rules[species.index()].len()));
        rules[species.index()].push(rule);
    }
    trials.extend(model.names().species().map(|species| (species, Change::Remove, 0)));
    let scorer = Scorer::new(
        CompiledRules::new(model, |species| rules[species.index()].iter().map(Option::as_ref)),
        scoring,
    )?;
    let panels = scorer.panels(conditions);
    let unchanged = Sampler::new(&scorer, context).cost(&panels, &vec![0; rules.len()]).ok();

    let total = trials.len();
    let effects = context.map(trials.into_iter().enumerate(), |(number, (species, change, choice))| {
        context.check().ok()?;
        context.report("rescoring", format_args!("change {} of {total}", number + 1));
        let mut choices = vec![0; rules.len()];
        choices[species.index()] = choice as u32;
        let removed = (change == Change::Remove).then(|| scorer.panels(&without(conditions, species)));
        let cost = Sampler::new(&scorer, context).cost(removed.as_ref().unwrap_or(&panels), &choices).ok()?;
        let rule = if removed.is_some() {
            Some(Rule::Constant(false))
        } else {
            rules[species.index()][choice].clone()
        };
        Some(Effect { species, change, rule, p_score: p_score(cost, measurements), response: 0.0 })
    });
    let mut effects: Vec<Effect> = effects.into_iter().flatten().collect();
    for kind in effects.chunk_by_mut(|a, b| a.change.kind() == b.change.kind()) {
        let largest = kind.iter().map(|effect| effect.p_score).fold(0.0, f64::max);
        kind.iter_mut()
            .filter(|_| largest > 0.0)
            .for_each(|effect| effect.response = effect.p_score / largest);
    }
    let (complete, p_score) = (effects.len() == total, unchanged.map(|cost| p_score(cost, measurements)));
    Ok(Outcome::new(Sensitivity { p_score, effects, species: model.names().clone(), complete }, complete))
}

fn changed_rules(model: &Model) -> impl Iterator<Item = (Species, Change, Option<Rule>)> {
    let edges = model.rules().flat_map(|(target, rule)| {
        let sources = rule.regulators().into_iter().map(|Regulator { species, .. }| species).unique();
        sources.map(move |source| (target, rule, source))
    });
    let drops =
        edges.clone().map(|(target, rule, source)| (target, Change::Drop(source), dropped(rule, source)));
    let flips =
        edges.map(|(target, rule, source)| (target, Change::Flip(source), Some(rule.negating(source))));
    let swaps = model.rules().flat_map(|(target, rule)| {
        swapped(rule)
            .into_iter()
            .enumerate()
            .map(move |(position, rule)| (target, Change::Swap(position), Some(rule)))
    });
    drops.chain(flips).chain(swaps)
}

fn dropped(rule: &Rule, source: Species) -> Option<Rule> {
    match rule {
        Rule::Species(species) if *species == source => None,
        Rule::Not(inner) => dropped(inner, source).map(|inner| !inner),
        Rule::And(parts) | Rule::Or(parts) => {
            let parts: Vec<Rule> = parts.iter().filter_map(|part| dropped(part, source)).collect();
            let join = if matches!(rule, Rule::And(_)) { Rule::all } else { Rule::any };
            (!parts.is_empty()).then(|| join(parts))
        }
        other => Some(other.clone()),
    }
}

/// `rule` with each operator swapped in turn, from left to right. It is as if the word were changed
/// in the rule's text, where every compound part has brackets and AND binds tighter than OR.
fn swapped(rule: &Rule) -> Vec<Rule> {
    let (parts, operator) = match rule {
        Rule::Not(inner) => return swapped(inner).into_iter().map(|inner| !inner).collect(),
        Rule::And(parts) => (parts, Operator::And),
        Rule::Or(parts) => (parts, Operator::Or),
        _ => return Vec::new(),
    };
    let replaced = |range: std::ops::RangeInclusive<usize>, new| {
        let mut parts = parts.clone();
        parts.splice(range, [new]);
        Rule::join(parts, operator)
    };
    let mut all = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        if at > 0 && operator == Operator::And {
            all.push(Rule::any([&parts[..at], &parts[at..]].map(|side| Rule::all(side.to_vec()))));
        } else if at > 0 {
            all.push(replaced(at - 1..=at, Rule::all(parts[at - 1..=at].to_vec())));
        }
        all.extend(swapped(part).into_iter().map(|new| replaced(at..=at, new)));
    }
    all
}

fn without(conditions: &Conditions, species: Species) -> Conditions {
    let rows = conditions.rows.iter().map(|row| {
        let others = row.held.iter().copied().filter(|(held, _)| *held != species);
        Condition {
            name: String::new(),
            held: others.chain([(species, false)]).collect(),
            expected: row.expected.clone(),
        }
    });
    Conditions { readouts: conditions.readouts.clone(), rows: rows.collect() }
}
