//! The definitions, written as plainly as possible and sharing no code with the library.

use std::collections::BTreeMap;

use boolsieve::attractors::{Category, Observation};
use boolsieve::model::feedback::{Condition, Conditions, Model, Rule};
use boolsieve::model::{Names, Species};
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
pub use rand_xoshiro::Xoshiro256PlusPlus as Random;

pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// `A`, `B`, and so on.
pub fn names(count: usize) -> Names {
    let mut names = Names::default();
    ('A'..).take(count).for_each(|letter| _ = names.intern(&letter.to_string()));
    names
}

/// The value of `rule` where bit i of `state` is species i.
pub fn evaluate(rule: &Rule, state: usize) -> bool {
    match rule {
        Rule::Constant(value) => *value,
        Rule::Random => unreachable!("these tests use no coins"),
        Rule::Species(species) => state >> species.index() & 1 == 1,
        Rule::Not(inner) => !evaluate(inner, state),
        Rule::And(parts) => parts.iter().all(|part| evaluate(part, state)),
        Rule::Or(parts) => parts.iter().any(|part| evaluate(part, state)),
    }
}

pub fn truth_table(rule: Option<&Rule>, species: usize) -> Option<Vec<bool>> {
    rule.map(|rule| (0..1 << species).map(|state| evaluate(rule, state)).collect())
}

/// A network as the truth tables of its rules, which do not depend on how those are written.
pub fn meaning(model: &Model) -> Vec<Option<Vec<bool>>> {
    model.names().species().map(|species| truth_table(model.rule(species), model.names().len())).collect()
}

/// No rule, and one formula for each function that uses each of `regulators` at most once.
pub fn all_rules(regulators: &[usize], species: usize) -> Vec<Option<Rule>> {
    fn using(regulators: &[usize]) -> Vec<Rule> {
        if let [only] = *regulators {
            return vec![Rule::Species(Species::new(only)), !Rule::Species(Species::new(only))];
        }
        let halves = (1..regulators.len()).map(|at| regulators.split_at(at));
        let pairs = halves.flat_map(|(left, right)| using(left).into_iter().cartesian_product(using(right)));
        pairs.flat_map(|(a, b)| [Rule::all([a.clone(), b.clone()]), Rule::any([a, b])]).collect()
    }
    let orders = (1..=regulators.len()).flat_map(|size| regulators.iter().copied().permutations(size));
    let rules = [None].into_iter().chain(orders.flat_map(|order| using(&order)).map(Some));
    rules.unique_by(|rule| truth_table(rule.as_ref(), species)).collect()
}

pub fn all_networks(names: &Names, rules: &[Vec<Option<Rule>>]) -> impl Iterator<Item = Model> {
    rules.iter().multi_cartesian_product().map(|rules| {
        let mut model = Model::new(names.clone());
        names.species().zip(rules).for_each(|(species, rule)| model.set_rule(species, rule.clone()));
        model
    })
}

fn set(state: usize, species: Species, value: bool) -> usize {
    state & !(1 << species.index()) | usize::from(value) << species.index()
}

fn hold(state: usize, condition: &Condition) -> usize {
    condition.held.iter().fold(state, |state, &(species, value)| set(state, species, value))
}

fn round(state: usize, order: &[(Species, &Rule)]) -> usize {
    order.iter().fold(state, |state, &(species, rule)| set(state, species, evaluate(rule, state)))
}

fn free_rules<'a>(model: &'a Model, condition: &Condition) -> Vec<(Species, &'a Rule)> {
    model.rules().filter(|&(species, _)| condition.holds(species).is_none()).collect()
}

fn shares(species: usize, masses: &[(usize, f64)]) -> Vec<f64> {
    (0..species)
        .map(|bit| masses.iter().map(|(state, mass)| (state >> bit & 1) as f64 * mass).sum())
        .collect()
}

/// Each species' probability of ending on, from every start and every order of every round.
pub fn exact(model: &Model, condition: &Condition, rounds: usize) -> Vec<f64> {
    let (states, rules) = (1 << model.names().len(), free_rules(model, condition));
    let orders = rules.iter().copied().permutations(rules.len()).collect_vec();
    let moves =
        (0..states).map(|state| orders.iter().map(|order| round(state, order)).counts()).collect_vec();
    let mut masses = (0..states).map(|state| (hold(state, condition), 1.0 / states as f64)).collect_vec();
    for _ in 0..rounds {
        let mut next = BTreeMap::new();
        for (state, mass) in masses {
            for (&after, &ways) in &moves[state] {
                *next.entry(after).or_insert(0.0) += mass * ways as f64 / orders.len() as f64;
            }
        }
        masses = next.into_iter().collect();
    }
    shares(model.names().len(), &masses)
}

/// The same by sampling, one replicate at a time.
pub fn sample(model: &Model, condition: &Condition, rounds: usize, replicates: usize) -> Vec<f64> {
    let (mut random, mut rules) = (random(1), free_rules(model, condition));
    let mut replicate = || {
        let start = hold(random.random::<u64>() as usize, condition);
        let end = (0..rounds).fold(start, |state, _| {
            rules.shuffle(&mut random);
            round(state, &rules)
        });
        (end, 1.0 / replicates as f64)
    };
    shares(model.names().len(), &(0..replicates).map(|_| replicate()).collect_vec())
}

/// From 0 to 4.
pub fn level(value: f64) -> usize {
    match (value * 1e9).round() / 1e9 {
        ..0.2 => 0,
        0.2..0.4 => 1,
        0.4..=0.6 => 2,
        value if value <= 0.8 => 3,
        _ => 4,
    }
}

/// The sum of the differences in level, from the exact probabilities.
pub fn cost(model: &Model, conditions: &Conditions, rounds: usize) -> usize {
    let of = |row: &Condition| -> usize {
        let values = exact(model, row, rounds);
        let pairs = conditions.readouts.iter().zip(&row.expected);
        pairs
            .filter_map(|(species, expected)| {
                Some(level(values[species.index()]).abs_diff(level((*expected)?)))
            })
            .sum()
    };
    conditions.rows.iter().map(of).sum()
}

/// A formula in which species may repeat, and NOT may stand anywhere.
pub fn random_rule(random: &mut Random, species: usize, depth: usize) -> Rule {
    let rule = if depth == 0 || random.random_bool(0.3) {
        Rule::Species(Species::new(random.random_range(0..species)))
    } else {
        let parts =
            (0..random.random_range(2..4)).map(|_| random_rule(random, species, depth - 1)).collect_vec();
        if random.random() { Rule::all(parts) } else { Rule::any(parts) }
    };
    if random.random_bool(0.4) { !rule } else { rule }
}

pub fn random_model(random: &mut Random, species: usize) -> Model {
    let mut model = Model::new(names(species));
    for target in names(species).species() {
        model.set_rule(target, random.random_bool(0.85).then(|| random_rule(random, species, 2)));
    }
    model
}

/// Holds each of the first `holdable` species with probability 0.4.
pub fn random_condition(random: &mut Random, holdable: usize) -> Condition {
    let settings = (0..holdable).map(|index| (Species::new(index), random.random_range(0..5)));
    let held = settings.filter(|&(_, draw)| draw < 2).map(|(species, draw)| (species, draw == 1));
    Condition { held: held.collect(), ..Condition::default() }
}

/// Every minimal trap space, found by trying all partial states.
pub fn trap_spaces(model: &Model, held: &[(Species, bool)]) -> Vec<Vec<Option<bool>>> {
    let count = model.names().len();
    let next = |state: usize| {
        let updated =
            model.rules().fold(state, |next, (species, rule)| set(next, species, evaluate(rule, state)));
        held.iter().fold(updated, |next, &(species, value)| set(next, species, value))
    };
    // A partial state is a mask of the species that it fixes, and their values.
    let partial = (0..1_usize << count)
        .flat_map(|mask| (0..=mask).filter(move |on| on & !mask == 0).map(move |on| (mask, on)));
    let next = (0..1 << count).map(next).collect_vec();
    let traps = partial
        .filter(|&(mask, on)| (0..1 << count).all(|state| state & mask != on || next[state] & mask == on));
    let traps = traps.collect_vec();
    let contains = |outer: &(usize, usize), inner: &(usize, usize)| {
        outer.0 & !inner.0 == 0 && inner.1 & outer.0 == outer.1
    };
    let minimal = traps.iter().filter(|&one| traps.iter().all(|other| other == one || !contains(one, other)));
    minimal
        .map(|(mask, on)| (0..count).map(|at| (mask >> at & 1 == 1).then_some(on >> at & 1 == 1)).collect())
        .sorted()
        .collect()
}

/// Each species' mean over those spaces, where a free one counts 0.5.
pub fn activity(model: &Model, held: &[(Species, bool)]) -> Vec<f64> {
    let spaces = trap_spaces(model, held);
    let mean = |at: usize| {
        spaces.iter().map(|space| space[at].map_or(0.5, f64::from)).sum::<f64>() / spaces.len() as f64
    };
    (0..model.names().len()).map(mean).collect()
}

/// The score of Park et al. (2025), where an input that is off counts as no treatment.
pub fn park_score(model: &Model, rows: &[Observation]) -> f64 {
    let activities: BTreeMap<_, _> =
        rows.iter().map(|one| &one.held).unique().map(|held| (held, activity(model, held))).collect();
    let agreement = |one: &Observation| {
        let p = activities[&one.held][one.species.index()];
        match one.category {
            Category::Off => 1.0 - p,
            Category::OffOrPartial => f64::min(1.0, 2.0 - 2.0 * p),
            Category::Partial => f64::min(1.0, 4.0 * p).min(4.0 - 4.0 * p),
            Category::PartialOrOn => f64::min(1.0, 2.0 * p),
            Category::On => p,
        }
    };
    let is_default = |&(species, on): &(Species, bool)| {
        !on && model.rule(species).is_none_or(|rule| *rule == Rule::Species(species))
    };
    let earned = |one: &Observation| {
        let is_part = |other: &&Observation| {
            other.species == one.species
                && other.held.iter().all(|held| is_default(held) || one.held.contains(held))
        };
        one.weight * rows.iter().filter(is_part).map(agreement).product::<f64>()
    };
    rows.iter().map(earned).sum()
}

/// An observation with a random category and weight.
pub fn random_observation(random: &mut Random, species: usize) -> Observation {
    Observation {
        id: String::new(),
        weight: random.random_range(1..4).into(),
        held: random_condition(random, species).held,
        species: Species::new(random.random_range(0..species)),
        category: Category::ALL[random.random_range(0..5)],
    }
}
