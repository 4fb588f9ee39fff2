//! The search space: the candidate regulators of each species, and the rules over them. Rules are
//! counted before they are listed, so that a space that is too large is refused at once.

use itertools::Itertools;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::error::{Error, MAX_REGULATORS, MAX_RULES};
use super::formulas::{count_shapes, shapes};
use crate::model::feedback::{Conditions, Rule};
use crate::model::{Edge, Names, Prior, Regulator, Sign, Species};

/// For each species, its rules. `None` is "no rule".
pub(super) type Rules = Vec<Vec<Option<Rule>>>;

/// Knowledge that narrows, or widens, the rules of one species.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// It has this rule, or none, whatever else is said of it.
    Fix(Option<Rule>),
    /// It has some rule, if it has a candidate regulator.
    Regulated,
    /// This species is a candidate regulator too: with this sign, or with either.
    Allow(Species, Option<Sign>),
    /// This species does not regulate it: with this sign, or at all.
    Forbid(Species, Option<Sign>),
    /// This species does regulate it: with this sign, or with either.
    Require(Species, Option<Sign>),
}

/// What the signs of a prior count for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signs {
    /// A regulator has only the signs that it has in the prior.
    Enforced,
    /// It may have either. Among equally good networks, those that keep the prior's signs come first.
    Preferred,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Candidate {
    species: usize,
    /// Whether it may activate, and whether it may inhibit.
    signs: [bool; 2],
    /// The same in the prior; neither, if that does not have it.
    known: [bool; 2],
    required: bool,
}

impl Candidate {
    fn regulators(&self) -> impl Iterator<Item = Regulator> + Clone {
        let signs =
            [Sign::Positive, Sign::Negative].into_iter().zip(self.signs).filter(|&(_, allowed)| allowed);
        signs.map(|(sign, _)| Regulator { species: Species::new(self.species), sign })
    }
}

/// The rules of one species.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct SpeciesSpace {
    name: String,
    candidates: Vec<Candidate>,
    regulated: bool,
    /// The only rule, or nothing if the rule is not fixed.
    fixed: Vec<Option<Rule>>,
}

impl SpeciesSpace {
    fn usable(&self) -> impl Iterator<Item = &Candidate> + Clone {
        self.candidates.iter().filter(|candidate| candidate.required || candidate.signs.contains(&true))
    }

    fn allows_no_rule(&self) -> bool {
        self.usable().all(|candidate| !self.regulated && !candidate.required)
    }
}

/// All the networks among which a search chooses.
///
/// A species may have no rule, or any AND/OR/NOT formula in which each of its candidate regulators
/// occurs at most once. One with no candidate regulator is an input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Space {
    species: Vec<SpeciesSpace>,
    max_regulators: usize,
}

impl Space {
    fn empty(names: &Names) -> Self {
        let species = names
            .iter()
            .map(|name| SpeciesSpace { name: name.to_owned(), ..SpeciesSpace::default() })
            .collect();
        Self { species, max_regulators: MAX_REGULATORS }
    }

    /// Every species may regulate every other, with either sign.
    pub fn unrestricted(names: &Names) -> Result<Self, Error> {
        let mut space = Self::empty(names);
        for (target, source) in names.species().cartesian_product(names.species()).filter(|(a, b)| a != b) {
            space.constrain(target, Constraint::Allow(source, None))?;
        }
        Ok(space)
    }

    /// The edges of `prior` give the candidate regulators. The inputs of an AND gate are candidates for
    /// the gate's targets.
    pub fn from_prior(prior: &Prior, signs: Signs) -> Result<Self, Error> {
        let mut names = Names::default();
        let kept = |species| (!prior.is_gate(species)).then(|| names.intern(prior.names().name(species)));
        let places: Vec<Option<Species>> = prior.names().species().map(kept).collect();
        let mut space = Self::empty(&names);
        for Edge { source, target, sign } in prior.regulations() {
            let [source, target] = [source, target].map(|species| places[species.index()].expect("no gate"));
            space.constrain(target, Constraint::Allow(source, (signs == Signs::Enforced).then_some(sign)))?;
            let mut candidates = space.species[target.index()].candidates.iter_mut();
            let own = candidates.find(|one| one.species == source.index()).expect("it was just allowed");
            own.known[usize::from(sign == Sign::Negative)] = true;
        }
        Ok(space)
    }

    /// The species. Conditions and constraints refer to these.
    pub fn names(&self) -> Names {
        self.species.iter().map(|own| own.name.clone()).collect_vec().into()
    }

    /// Leaves out the rules with more than `most` regulators, unless they are fixed.
    pub fn limit_regulators(&mut self, most: usize) {
        self.max_regulators = self.max_regulators.min(most);
    }

    /// Forbids "no rule" for every species that has a candidate regulator.
    pub fn require_rules(&mut self) {
        self.species.iter_mut().for_each(|own| own.regulated = true);
    }

    /// Applies `constraint` to the rules of `target`.
    pub fn constrain(&mut self, target: Species, constraint: Constraint) -> Result<(), Error> {
        let signs = |sign: Option<Sign>| [sign != Some(Sign::Negative), sign != Some(Sign::Positive)];
        let own = &mut self.species[target.index()];
        let place = |source: Species| own.candidates.iter().position(|known| known.species == source.index());
        match constraint {
            Constraint::Fix(rule) => own.fixed = vec![rule],
            Constraint::Regulated => own.regulated = true,
            Constraint::Allow(source, sign) => match place(source) {
                Some(at) => (0..2).for_each(|which| own.candidates[at].signs[which] |= signs(sign)[which]),
                None if own.candidates.len() == MAX_REGULATORS => {
                    return Err(Error::TooManyRegulators(own.name.clone()));
                }
                None => own.candidates.push(Candidate {
                    species: source.index(),
                    signs: signs(sign),
                    known: [false; 2],
                    required: false,
                }),
            },
            Constraint::Forbid(source, sign) => {
                if let Some(at) = place(source) {
                    (0..2).for_each(|which| own.candidates[at].signs[which] &= !signs(sign)[which]);
                }
            }
            Constraint::Require(source, sign) => {
                let Some(at) = place(source) else {
                    let species = own.name.clone();
                    return Err(Error::NoCandidate {
                        species,
                        regulator: self.species[source.index()].name.clone(),
                    });
                };
                (0..2).for_each(|which| own.candidates[at].signs[which] &= signs(sign)[which]);
                own.candidates[at].required = true;
            }
        }
        Ok(())
    }

    /// How many rules each species has, "no rule" included.
    pub fn rule_counts(&self) -> Vec<BigUint> {
        let widest = self.species.iter().map(|own| own.candidates.len()).max().unwrap_or(0);
        let shapes = count_shapes(widest.min(self.max_regulators));
        let count = |own: &SpeciesSpace| {
            // The ways to choose so many regulators with their signs, one candidate at a time.
            let mut ways = vec![BigUint::from(1u8)];
            ways.resize(own.candidates.len().min(self.max_regulators) + 1, BigUint::ZERO);
            for candidate in own.usable() {
                for size in (0..ways.len()).rev() {
                    let with = size
                        .checked_sub(1)
                        .map_or(BigUint::ZERO, |fewer| &ways[fewer] * candidate.regulators().count());
                    ways[size] = if candidate.required { with } else { with + &ways[size] };
                }
            }
            ways.iter().zip(&shapes).map(|(ways, shapes)| ways * shapes).sum::<BigUint>()
                + u8::from(own.allows_no_rule())
        };
        self.species.iter().map(|own| if own.fixed.is_empty() { count(own) } else { 1u8.into() }).collect()
    }

    /// How many networks there are.
    pub fn size(&self) -> BigUint {
        self.rule_counts().into_iter().product()
    }

    /// Fails if a species has no rule left, or the rules are too many to list.
    pub(super) fn check(&self) -> Result<(), Error> {
        let counts = self.rule_counts();
        if let Some(empty) = counts.iter().position(|count| *count == BigUint::ZERO) {
            return Err(Error::NoRule(self.species[empty].name.clone()));
        }
        let rules: BigUint = counts.iter().sum();
        match counts.iter().position_max() {
            Some(most) if rules > MAX_RULES.into() => Err(Error::TooManyRules {
                networks: self.size(),
                rules,
                species: self.species[most].name.clone(),
            }),
            _ => Ok(()),
        }
    }

    /// The regulators in a `rule` of `target` that the prior has only with the other sign.
    pub(super) fn reversed(&self, target: usize, rule: Option<&Rule>) -> Vec<Regulator> {
        let is_reversed = |one: &Regulator| {
            let opposite = [one.sign == Sign::Negative, one.sign == Sign::Positive];
            self.species[target]
                .candidates
                .iter()
                .any(|own| own.species == one.species.index() && own.known == opposite)
        };
        rule.into_iter().flat_map(Rule::regulators).filter(is_reversed).collect()
    }

    /// For each species, whether its rule can matter: whether it is free in some condition, and is
    /// measured or can regulate a species that matters.
    pub(super) fn relevant(&self, conditions: &Conditions) -> Vec<bool> {
        let (regulators, mut relevant) = (self.regulators(), vec![false; self.species.len()]);
        let mut pending = conditions.readouts.iter().map(|species| species.index()).collect_vec();
        while let Some(species) = pending.pop() {
            if !relevant[species]
                && conditions.rows.iter().any(|row| row.holds(Species::new(species)).is_none())
            {
                relevant[species] = true;
                pending.extend(&regulators[species]);
            }
        }
        relevant
    }

    /// For each species, those that can regulate it.
    pub(super) fn regulators(&self) -> Vec<Vec<usize>> {
        let of = |own: &SpeciesSpace| match own.fixed.first() {
            Some(fixed) => fixed.iter().flat_map(Rule::regulators).map(|one| one.species.index()).collect(),
            None => own.usable().map(|candidate| candidate.species).collect(),
        };
        self.species.iter().map(of).collect()
    }

    /// The rules of each species, the simplest first. Only for a space that passed its check.
    pub(super) fn rules(&self) -> Rules {
        let mut shapes_by_size = vec![Vec::new()];
        let mut list = |own: &SpeciesSpace| {
            let mut rules = Vec::from_iter(own.allows_no_rule().then_some(None));
            let (required, optional): (Vec<_>, Vec<_>) =
                own.usable().partition(|candidate| candidate.required);
            for size in required.len().max(1)..=own.usable().count().min(self.max_regulators) {
                shapes_by_size.extend((shapes_by_size.len()..=size).map(shapes));
                for extra in optional.iter().combinations(size - required.len()) {
                    let chosen =
                        own.usable().filter(|candidate| candidate.required || extra.contains(&candidate));
                    for regulators in chosen.map(Candidate::regulators).multi_cartesian_product() {
                        let fill = |shape: &Rule| {
                            Some(shape.substitute(&mut |place| regulators[place.index()].into()))
                        };
                        rules.extend(shapes_by_size[size].iter().map(fill));
                    }
                }
            }
            rules
        };
        self.species
            .iter()
            .map(|own| if own.fixed.is_empty() { list(own) } else { own.fixed.clone() })
            .collect()
    }
}
