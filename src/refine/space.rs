//! The rules that each species may have: any that is monotone in its candidate regulators, with
//! the signs of their edges, and that keeps the constraints.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::price::{self, Prices};
use crate::attractors::{Primes, Term, Update};
use crate::groups::group_by;
use crate::model::feedback::{Model, Rule};
use crate::model::{Edge, Names, Prior, Regulator, Sign, Species};

/// A new rule has at most this many prime implicants.
const MAX_TERMS: usize = 128;

/// The edges that may be added to a model, and what is known of its rules.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraints {
    /// Regulations that are known, and that the model may lack.
    pub prior: Vec<Edge>,
    /// Regulations that are only conjectured. One is used only where it raises the score.
    pub pool: Vec<Edge>,
    /// The species whose rules stay.
    pub fixed: Vec<Species>,
    /// A species, and regulators that matter to its rule.
    pub regulate: Vec<(Species, Vec<Species>)>,
    /// A species, and regulators without any of which it is off.
    pub necessary: Vec<(Species, Vec<Species>)>,
    /// A species, and regulators that act only together. A species can have several groups.
    pub groups: Vec<(Species, Vec<Species>)>,
    /// The species whose rules may become constants.
    pub possible_constant: Vec<Species>,
}

impl Constraints {
    /// Adds the edges of `prior` for a model with the species `names`, and gives the species that
    /// this lacks.
    pub fn add_prior(&mut self, prior: &Prior, names: &Names) -> Vec<String> {
        let own = |species| names.get(prior.names().name(species));
        let edges = prior.regulations().into_iter();
        self.prior.extend(
            edges.filter_map(|edge| {
                Some(Edge { source: own(edge.source)?, target: own(edge.target)?, ..edge })
            }),
        );
        let unknown =
            prior.names().species().filter(|&species| own(species).is_none() && !prior.is_gate(species));
        unknown.map(|species| prior.names().name(species).to_owned()).collect()
    }
}

/// A rule that a species may have.
pub(super) struct Candidate {
    pub primes: Primes,
    pub update: Update,
    /// How unlikely it is before any observation; see [`Prices`].
    pub price: f64,
    /// Whether it differs from the rule that the species had.
    pub is_new: bool,
}

/// The rules of one species that has a choice.
pub(super) struct Choices {
    pub target: Species,
    /// The candidate regulators, over which terms are written.
    pub regulators: Vec<Species>,
    /// What a rule can gain in one step: each signed regulator that is in no group, and each group.
    pub units: Vec<Term>,
    pub original: Primes,
    prices: Prices,
    allowed: Term,
    regulate: Term,
    pub necessary: Term,
    groups: Vec<Term>,
    may_be_constant: bool,
}

impl Choices {
    /// The rule with `primes`, if the species may have it.
    pub fn admit(&self, primes: Primes) -> Option<Arc<Candidate>> {
        let (support, is_new) = (primes.support(), primes != self.original);
        let grouped = self.groups.iter().fold(0, |all, group| all | group);
        let is_sound = |&term: &Term| {
            let term = Primes::unsigned(term);
            let whole =
                self.groups.iter().filter(|&group| group & !term == 0).fold(0, |all, group| all | group);
            self.necessary & !term == 0 && term & grouped == whole
        };
        let itself =
            Primes::literal(Regulator { species: self.target, sign: Sign::Positive }, &self.regulators);
        let is_admissible = support & !self.allowed == 0
            && Primes::both_signs(support) == 0
            && self.regulate & !Primes::unsigned(support) == 0
            && primes.terms().iter().all(is_sound)
            && (support != 0 || !is_new || self.may_be_constant)
            && primes.terms() != Vec::from_iter(itself.or(Some(Term::MAX)))
            && (primes.terms().len() <= MAX_TERMS || !is_new);
        is_admissible.then(|| {
            let rule = primes.formula(&self.regulators);
            Arc::new(Candidate {
                price: self.prices.of(&rule, support),
                update: Update::new(rule),
                primes,
                is_new,
            })
        })
    }
}

/// Where the rules come from with which a search starts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// Somebody's model, which is changed only with reason.
    Model,
    /// A prior. They are only a place to start.
    Prior,
}

/// All the models among which a refinement chooses.
pub(super) struct Space {
    /// The rules of the model as it was given.
    pub original: Vec<Update>,
    /// The species that have a choice.
    pub choices: Vec<Choices>,
    /// Their rules at the start: as they were, unless that breaks a constraint.
    pub start: Vec<Arc<Candidate>>,
    /// For each species, its place among those.
    places: Vec<Option<usize>>,
    /// The species whose rules stay because they are not monotone, or are too large.
    pub kept: Vec<Species>,
    origin: Origin,
}

impl Space {
    pub fn new(model: &Model, constraints: &Constraints, origin: Origin) -> Result<Self, Error> {
        let original = Update::all(model)?;
        let name = |species| model.names().name(species).to_owned();
        let [prior, pool] =
            [&constraints.prior, &constraints.pool].map(|edges| group_by(edges, |edge| edge.target));
        let in_model =
            |edge: &&Edge| original[edge.target.index()].rule.regulators().contains(&regulator(edge));
        let trust =
            constraints.prior.iter().filter(in_model).count() as f64 / constraints.prior.len().max(1) as f64;
        let (mut choices, mut places, mut kept) = (Vec::new(), vec![None; original.len()], Vec::new());
        for (target, Update { rule, .. }) in model.names().species().zip(&original) {
            let [prior, pool] = [&prior, &pool].map(|edges| {
                edges.get(&target).into_iter().flatten().map(|edge| regulator(edge)).collect_vec()
            });
            let regulators = [rule.regulators(), prior.clone(), pool.clone()].concat();
            let regulators = regulators.iter().map(|one| one.species).unique().collect_vec();
            if constraints.fixed.contains(&target) || *rule == Rule::Species(target) {
                continue;
            } else if regulators.len() > Primes::MAX_REGULATORS {
                return Err(Error::TooManyRegulators(name(target)));
            }
            let Some(primes) =
                Primes::of(rule, &regulators).filter(|own| Primes::both_signs(own.support()) == 0)
            else {
                kept.push(target);
                continue;
            };
            let term = |edges: Vec<_>| {
                edges
                    .into_iter()
                    .filter_map(|one| Primes::literal(one, &regulators))
                    .fold(0, |all, one| all | one)
            };
            let (own, prior, pool) = (primes.support(), term(prior), term(pool));
            let allowed = own | prior | pool;
            let sets = |all: &[(Species, Vec<Species>)]| -> Result<Vec<Term>, Error> {
                let bit = |&species| {
                    let bit = Primes::literal(Regulator { species, sign: Sign::Positive }, &regulators);
                    bit.filter(|bit| bit & Primes::unsigned(allowed) != 0)
                        .ok_or_else(|| Error::NoCandidate { species: name(target), regulator: name(species) })
                };
                all.iter()
                    .filter(|(one, _)| *one == target)
                    .map(|(_, set)| set.iter().unique().map(bit).sum())
                    .collect()
            };
            let union = |sets: &[Term]| sets.iter().fold(0, |all, set| all | set);
            let (regulate, necessary) =
                (union(&sets(&constraints.regulate)?), union(&sets(&constraints.necessary)?));
            let groups = sets(&constraints.groups)?;
            let signed = |set: Term| allowed & (set * 3);
            let units = Primes::bits(allowed & !signed(union(&groups)))
                .chain(groups.iter().map(|&group| signed(group)));
            let may_be_constant = own != 0 && constraints.possible_constant.contains(&target);
            let is_input = primes.formula(&regulators) == Rule::Species(target);
            let has_choice = allowed.count_ones() > 1 || allowed != own || may_be_constant;
            if has_choice && !is_input {
                places[target.index()] = Some(choices.len());
                let units = units.collect();
                let prices = if origin == Origin::Model {
                    Prices::new(own, prior, pool, trust)
                } else {
                    Prices::sparing()
                };
                choices.push(Choices {
                    target,
                    regulators,
                    units,
                    original: primes,
                    prices,
                    allowed,
                    regulate,
                    necessary,
                    groups,
                    may_be_constant,
                });
            }
        }
        let start =
            choices.iter().map(|own: &Choices| own.start().ok_or_else(|| Error::NoRule(name(own.target))));
        Ok(Self { start: start.try_collect()?, original, choices, places, kept, origin })
    }

    /// For each species, those that can regulate it.
    pub fn regulators(&self) -> Vec<Vec<usize>> {
        let of = |(update, place): (&Update, &Option<usize>)| match place {
            Some(place) => self.choices[*place].regulators.iter().map(|one| one.index()).collect(),
            None => update.regulators(),
        };
        self.original.iter().zip(&self.places).map(of).collect()
    }

    /// The price of the model in which the species that have a choice have `rules`.
    pub fn price(&self, rules: &[Arc<Candidate>]) -> f64 {
        price::total(rules.iter().map(|rule| (rule.price, rule.is_new || self.origin == Origin::Prior)))
    }

    /// The rule of each species, where those that have a choice have `rules`.
    pub fn updates<'a>(&'a self, rules: &'a [Arc<Candidate>]) -> impl Fn(usize) -> &'a Update {
        move |species| self.places[species].map_or(&self.original[species], |place| &rules[place].update)
    }
}

fn regulator(edge: &Edge) -> Regulator {
    Regulator { species: edge.source, sign: edge.sign }
}
