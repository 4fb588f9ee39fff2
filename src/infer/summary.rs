//! From cubes to what people read: a list of networks, and how often each rule occurs.

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use serde::Serialize;

use super::error::Error;
use super::findings::{Best, Cube, Findings, digits};
use super::instance::{rank, ranks};
use super::options::{Advice, Search};
use super::space::{Rules, Space};
use super::symmetry::Symmetry;
use crate::Outcome;
use crate::model::Species;
use crate::model::feedback::{Conditions, Ensemble, Rule};
use crate::random::mix;
use crate::simulate::feedback::{Scoring, UNCHOSEN, p_score};

/// How often a rule occurs among the best networks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleFrequency {
    /// The regulated species.
    pub species: Species,
    /// The rule, or `None` for no rule.
    pub rule: Option<Rule>,
    /// The share of the best networks that have it.
    pub frequency: f64,
    /// Its regulators that the prior has only with the other sign.
    pub reversed: Vec<Species>,
}

/// The networks with the best p-score.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Inference {
    /// The search that found them.
    pub search: Search,
    /// Why that search was chosen, unless it was asked for.
    pub advice: Option<Advice>,
    /// Whether it ran to its end, and was not stopped.
    pub finished: bool,
    /// How many networks the space has.
    #[serde(serialize_with = "digits")]
    pub space: BigUint,
    /// The best p-score, unless the search was stopped before it scored any network.
    pub p_score: Option<f64>,
    /// How many networks were found with that score.
    #[serde(serialize_with = "digits")]
    pub count: BigUint,
    /// Those networks or, if there are too many, some from all over the space. Those that reverse the
    /// fewest of the prior's signs come first, and among them the simplest.
    pub models: Ensemble,
    /// For each of those, how many of its values lay too near the edge of a level to decide. They count
    /// as the level nearer to what is expected.
    pub undecided: Vec<u32>,
    /// The rules that occur among all that were found: by species, the most frequent first.
    pub frequencies: Vec<RuleFrequency>,
    /// Whether every network of the space is accounted for, so that none is better or missing.
    pub complete: bool,
    /// The share of the space that an exhaustive search has accounted for.
    pub covered: Option<f64>,
    /// How many networks, whole or partly chosen, were scored.
    pub scored: u64,
    /// The rounds in a replicate.
    pub rounds: usize,
    /// What the networks were scored on.
    pub conditions: Conditions,
    /// How they were scored.
    pub scoring: Scoring,
}

/// The figures of an [`Inference`], whose fields say what they are. Large counts are digits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[expect(missing_docs, reason = "they repeat those of `Inference`")]
pub struct InferenceSummary {
    pub space: String,
    pub p_score: Option<f64>,
    /// How many networks were found.
    pub models: String,
    pub complete: bool,
    /// How many are listed.
    pub listed: usize,
    /// How many of those have an undecided value.
    pub undecided: usize,
    pub search: Search,
    pub covered: Option<f64>,
    pub scored: u64,
    pub rounds: usize,
    /// The edges whose sign the first network reverses, as in `MEK->ERK`.
    pub reversed_signs: Vec<String>,
}

impl Inference {
    /// The rules of the first network, each with how often it occurs.
    pub fn first_rules(&self) -> impl Iterator<Item = &RuleFrequency> {
        self.frequencies
            .iter()
            .filter(|one| !self.models.is_empty() && *self.models.rule(0, one.species) == one.rule)
    }

    /// The edges whose sign in the prior the first network reverses, as in `MEK->ERK`.
    pub fn reversed_signs(&self) -> Vec<String> {
        let name = |species| self.models.names().name(species);
        let edges =
            self.first_rules().flat_map(|one| one.reversed.iter().map(|&source| (source, one.species)));
        edges.map(|(source, target)| format!("{}->{}", name(source), name(target))).collect()
    }

    /// Whether the frequencies say anything. Those of a search that was stopped, or of a heuristic
    /// that met one best network, only show where it happened to be.
    pub fn has_frequencies(&self) -> bool {
        self.complete || self.finished && self.count > BigUint::from(1_u8)
    }

    /// How many of the listed networks have an undecided value.
    pub fn in_doubt(&self) -> usize {
        self.undecided.iter().filter(|&&values| values > 0).count()
    }

    /// Its figures.
    pub fn summary(&self) -> InferenceSummary {
        let Self { p_score, complete, search, covered, scored, rounds, .. } = *self;
        let (space, models) = (self.space.to_string(), self.count.to_string());
        let (listed, undecided) = (self.models.len(), self.in_doubt());
        InferenceSummary {
            reversed_signs: self.reversed_signs(),
            space,
            p_score,
            models,
            complete,
            listed,
            undecided,
            search,
            covered,
            scored,
            rounds,
        }
    }
}

impl Findings {
    /// Lists and counts what was found. Merge all the shares of a search first.
    pub fn summarize(&self) -> Result<Outcome<Inference>, Error> {
        let setting = &self.setting;
        setting.space.check()?;
        let rules = setting.space.rules();
        let symmetry = Symmetry::new(&rules, &setting.space.regulators(), setting.mirrored.iter().copied());
        let best = if self.best.cost.is_some() { &self.best } else { &self.incumbent };
        let exhaustive = setting.search == Search::Exhaustive;
        let complete = exhaustive && self.is_finished() && self.coverage().share > 1.0 - 1e-9;
        let count = best.networks();

        let mut listed = list(best, &rules, &symmetry, setting.max_models);
        if let Some((_, choices, undecided)) = &best.favorite
            && listed.iter().all(|(other, _)| other != choices)
        {
            listed.pop();
            listed.push((choices.clone(), *undecided));
        }
        let ranks = ranks(&setting.space, &rules);
        listed.sort_by_cached_key(|(choices, _)| (rank(&ranks, choices), choices.clone()));
        let mut models = Ensemble::new(setting.space.names(), complete && count == listed.len().into());
        for (choices, _) in &listed {
            models.push(1, |species| &rules[species.index()][choices[species.index()] as usize]);
        }
        let found = Inference {
            advice: self.advice,
            finished: self.is_finished(),
            conditions: setting.conditions.clone(),
            scoring: setting.scoring.clone(),
            search: setting.search,
            space: setting.space.size(),
            p_score: best.cost.map(|cost| p_score(cost, setting.conditions.measurements())),
            frequencies: frequencies(best, &setting.space, &rules, &symmetry),
            covered: exhaustive.then_some(if complete { 1.0 } else { self.coverage().share }),
            scored: self.scored,
            undecided: listed.iter().map(|(_, undecided)| *undecided).collect(),
            rounds: setting.rounds,
            count,
            models,
            complete,
        };
        Ok(Outcome::new(found, complete))
    }
}

/// Up to `most` networks, taken from the cubes in turn, each with its undecided values.
fn list(best: &Best, rules: &Rules, symmetry: &Symmetry, most: usize) -> Vec<(Vec<u32>, u32)> {
    let (mut cubes, mut listed): (Vec<&Cube>, _) = (best.kept.iter().collect(), Vec::new());
    for number in 0.. {
        cubes.retain(|cube| {
            listed.len() < most
                && member(cube, number, rules, symmetry)
                    .map(|choices| listed.push((choices, cube.undecided)))
                    .is_some()
        });
        if cubes.is_empty() {
            break;
        }
    }
    listed
}

/// The network numbered `number` in `cube`, if it has that many.
fn member(cube: &Cube, mut number: u64, rules: &Rules, symmetry: &Symmetry) -> Option<Vec<u32>> {
    // Each digit is shifted by a hash of those before it, so that the first few members vary in all.
    let mut shift = cube.hash;
    let (mut choices, mut turned) = (cube.choices.clone(), Vec::new());
    for (species, radix) in cube.radices(rules, symmetry).map(u64::from).enumerate() {
        let digit = (number % radix + shift % radix) % radix;
        number /= radix;
        shift = mix(shift ^ digit);
        if choices[species] == UNCHOSEN {
            choices[species] = digit as u32;
        } else if digit == 1 {
            turned.push(species);
        }
    }
    symmetry.unfold(rules, &mut choices, &turned);
    (number == 0).then_some(choices)
}

/// Mirror images are equally good, so a rule's tally is shared evenly with its images; that of an
/// unchosen species is shared among all its rules.
fn frequencies(best: &Best, space: &Space, rules: &Rules, symmetry: &Symmetry) -> Vec<RuleFrequency> {
    let total = best.networks();
    let mut all = Vec::new();
    for (species, (tally, rules)) in best.tally.iter().zip(rules).enumerate() {
        let orbits = symmetry.orbits(species, rules.len());
        let (mut sizes, mut sums) = (vec![0; rules.len()], vec![BigUint::ZERO; rules.len()]);
        orbits.iter().for_each(|&orbit| sizes[orbit as usize] += 1usize);
        let mut unchosen = BigUint::ZERO;
        for (&choice, count) in tally {
            *(if choice == UNCHOSEN {
                &mut unchosen
            } else {
                &mut sums[orbits[choice as usize] as usize]
            }) += &count.0;
        }
        let first = all.len();
        for (rule, &orbit) in rules.iter().zip(&orbits) {
            let (sum, size) = (&sums[orbit as usize], sizes[orbit as usize]);
            let share = sum * rules.len() + &unchosen * size;
            if share != BigUint::ZERO {
                let frequency = ratio(share, &total * size * rules.len());
                let reversed = space.reversed(species, rule.as_ref()).iter().map(|one| one.species).collect();
                all.push(RuleFrequency {
                    species: Species::new(species),
                    rule: rule.clone(),
                    frequency,
                    reversed,
                });
            }
        }
        all[first..].sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    }
    all
}

/// `part / whole`, where both may be beyond the range of floating point.
fn ratio(part: BigUint, whole: BigUint) -> f64 {
    let excess = whole.bits().saturating_sub(1000);
    let float = |number: BigUint| (number >> excess).to_f64().expect("a number of at most 1,000 bits");
    float(part) / float(whole)
}
