//! The best networks met so far, counted without being listed.
//!
//! A search finds *cubes*: networks in which the species that cannot matter are left unchosen. A
//! cube stands for all their rules, and for its mirror images. Every cube is counted, but only
//! those with the lowest hashes are kept. That is a sample from all over the space, and it is the
//! same however the search was split.

use std::collections::BTreeSet;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::instance::{Instance, Rank, rank};
use super::options::{Advice, Search};
use super::space::{Rules, Space};
use super::symmetry::Symmetry;
use crate::model::feedback::Conditions;
use crate::random::mix;
use crate::simulate::feedback::{Scoring, UNCHOSEN};

/// Serialises a count as its digits.
pub(super) fn digits<S: serde::Serializer>(count: &BigUint, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(count)
}

/// A count that is saved as its digits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Count(pub BigUint);

impl From<Count> for String {
    fn from(count: Count) -> Self {
        count.0.to_string()
    }
}

impl TryFrom<String> for Count {
    type Error = num_bigint::ParseBigIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        digits.parse().map(Self)
    }
}

/// A rule, or [`UNCHOSEN`], for each species.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Cube {
    pub hash: u64,
    pub choices: Vec<u32>,
    /// The values that sampling left undecided.
    pub undecided: u32,
}

impl Cube {
    fn new(choices: &[u32], undecided: u32) -> Self {
        let hash = choices.iter().fold(0, |hash, &choice| mix(hash ^ u64::from(choice)));
        Self { hash, choices: choices.to_vec(), undecided }
    }

    /// For each species, in how many ways the cube's networks vary there.
    pub fn radices(&self, rules: &Rules, symmetry: &Symmetry) -> impl Iterator<Item = u32> {
        self.choices.iter().enumerate().map(|(species, &choice)| match choice {
            UNCHOSEN => rules[species].len() as u32,
            _ => symmetry.weight(species, choice),
        })
    }
}

/// Cubes of the lowest cost.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Best {
    /// By how many levels in all they miss the expected values, if there is a cube.
    pub cost: Option<u32>,
    pub kept: BTreeSet<Cube>,
    /// The network of the lowest rank among all the cubes, with its undecided values.
    pub favorite: Option<(Rank, Vec<u32>, u32)>,
    /// For each species, how many networks are in the cubes with each choice.
    pub tally: Vec<FxHashMap<u32, Count>>,
}

impl Best {
    /// Forgets all cubes if `cost` is lower than theirs, and says whether it is now the best.
    fn admits(&mut self, cost: u32) -> bool {
        if self.cost.is_none_or(|best| cost < best) {
            *self = Self { cost: Some(cost), ..Self::default() };
        }
        self.cost == Some(cost)
    }

    /// Adds a cube, unless it is kept already, and keeps at most `room`.
    pub fn add(
        &mut self,
        cost: u32,
        choices: &[u32],
        undecided: u32,
        instance: &Instance,
        symmetry: &Symmetry,
        room: usize,
    ) {
        if !self.admits(cost) {
            return;
        }
        let own = choices.iter().zip(&instance.preferred);
        let mut network = own
            .map(|(&choice, preferred)| if choice == UNCHOSEN { preferred[0] } else { choice })
            .collect_vec();
        symmetry.align(&instance.ranks, &mut network);
        // An unchosen species can take its first choice in any mirror image.
        for (species, _) in choices.iter().enumerate().filter(|&(_, &choice)| choice == UNCHOSEN) {
            network[species] = instance.preferred[species][0];
        }
        self.prefer(Some((rank(&instance.ranks, &network), network, undecided)));
        self.count(Cube::new(choices, undecided), &instance.rules, symmetry);
        self.trim(room);
    }

    fn prefer(&mut self, other: Option<(Rank, Vec<u32>, u32)>) {
        self.favorite = self.favorite.take().into_iter().chain(other).min();
    }

    fn count(&mut self, cube: Cube, rules: &Rules, symmetry: &Symmetry) {
        let size: BigUint = cube.radices(rules, symmetry).filter(|&radix| radix > 1).product();
        if !self.kept.contains(&cube) {
            self.tally.resize_with(cube.choices.len(), FxHashMap::default);
            self.tally
                .iter_mut()
                .zip(&cube.choices)
                .for_each(|(tally, &choice)| tally.entry(choice).or_default().0 += &size);
            self.kept.insert(cube);
        }
    }

    /// Adds the cubes of another genetic run. Runs can meet the same cube, which is why they keep them all.
    pub fn unite(&mut self, other: Self, rules: &Rules, symmetry: &Symmetry) {
        if other.cost.is_some_and(|cost| self.admits(cost)) {
            self.prefer(other.favorite);
            other.kept.into_iter().for_each(|cube| self.count(cube, rules, symmetry));
        }
    }

    fn trim(&mut self, room: usize) {
        while self.kept.len() > room {
            self.kept.pop_last();
        }
    }

    /// Adds the cubes of another part of the space.
    pub fn absorb(&mut self, other: Self, room: usize) {
        if other.cost.is_some_and(|cost| self.admits(cost)) {
            self.tally.resize_with(other.tally.len(), FxHashMap::default);
            for (tally, more) in self.tally.iter_mut().zip(other.tally) {
                more.into_iter().for_each(|(choice, count)| tally.entry(choice).or_default().0 += count.0);
            }
            self.prefer(other.favorite);
            self.kept.extend(other.kept);
            self.trim(room);
        }
    }

    /// How many networks the cubes stand for.
    pub fn networks(&self) -> BigUint {
        self.tally.iter().take(1).flat_map(FxHashMap::values).map(|count| &count.0).sum()
    }
}

/// What a search, or one share of it, found. It can be saved, merged and summarised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    pub(super) setting: Setting,
    pub(super) advice: Option<Advice>,
    pub(super) best: Best,
    /// What the exhaustive search had for a bound, in case it is stopped with less.
    pub(super) incumbent: Best,
    /// How many networks, whole or partly chosen, were scored.
    pub(super) scored: u64,
    /// How far the exhaustive search for perfect networks got.
    pub(super) perfect: Coverage,
    /// How far the search for the best networks, whatever their score, got.
    pub(super) overall: Coverage,
}

/// How far a search got.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Coverage {
    /// The share of the space that is accounted for.
    pub share: f64,
    /// Whether it ran to its end.
    pub finished: bool,
}

impl Coverage {
    pub fn add(&mut self, other: Self) {
        self.share += other.share;
        self.finished &= other.finished;
    }
}

/// What all shares of one search have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Setting {
    pub space: Space,
    pub search: Search,
    pub mirrored: Vec<usize>,
    pub conditions: Conditions,
    pub scoring: Scoring,
    pub rounds: usize,
    pub max_models: usize,
}

impl Findings {
    /// The search that was made.
    pub fn search(&self) -> Search {
        self.setting.search
    }

    /// Whether the search ran to its end, and was not stopped.
    pub fn is_finished(&self) -> bool {
        self.coverage().finished
    }

    /// That of the pass which decides the answer.
    pub(super) fn coverage(&self) -> Coverage {
        let in_first_pass = self.best.cost == Some(0) || !self.perfect.finished;
        if self.setting.search == Search::Exhaustive && in_first_pass { self.perfect } else { self.overall }
    }

    /// Adds the findings of another share of the same search. No share may be added twice.
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        if self.setting != other.setting {
            return Err(Error::DifferentSearches);
        }
        match self.setting.search {
            Search::Exhaustive => self.best.absorb(other.best, self.setting.max_models),
            Search::Genetic => self.best.unite(other.best, &self.setting.space.rules(), &Symmetry::default()),
        }
        if self.incumbent.cost.is_none() {
            self.incumbent = other.incumbent;
        }
        self.scored += other.scored;
        self.perfect.add(other.perfect);
        self.overall.add(other.overall);
        Ok(())
    }
}
