//! The settings of a search.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::error::{Error, MAX_EVOLVED};
use crate::simulate::feedback::Scoring;

/// A way to search a space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Search {
    /// Accounts for every network.
    Exhaustive,
    /// Evolves populations of networks, and proves nothing about those that it did not meet.
    Genetic,
}

impl fmt::Display for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Exhaustive { "exhaustive" } else { "genetic" })
    }
}

/// How networks are scored, searched for and listed.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchOptions {
    /// The search to make, or `None` for the exhaustive one if that will finish.
    pub search: Option<Search>,
    /// How networks are scored. Its seed also drives the genetic search.
    pub scoring: Scoring,
    /// The settings of the genetic search.
    pub genetic: Genetic,
    /// The most networks to list.
    pub max_models: usize,
    /// The exhaustive search refuses more networks than this. Species that cannot affect a readout
    /// do not count.
    pub max_space: f64,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            search: None,
            scoring: Scoring::default(),
            genetic: Genetic::default(),
            max_models: 10_000,
            max_space: 1e18,
        }
    }
}

/// Which search suits a problem. It displays as the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Advice {
    /// Exhaustive, since the space is small.
    Small,
    /// Exhaustive, since a sample of its search shows that it is affordable.
    Affordable,
    /// Genetic, since that sample shows that it is not.
    Laborious,
    /// Genetic, since the space is beyond [`SearchOptions::max_space`].
    Vast,
    /// Genetic, since that is how the sample starts, and it was stopped.
    Untried,
}

impl Advice {
    /// The search that is advised.
    pub fn search(self) -> Search {
        if matches!(self, Self::Small | Self::Affordable) { Search::Exhaustive } else { Search::Genetic }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Small => "the space is small",
            Self::Affordable => "a trial shows that cuts leave few networks to score",
            Self::Laborious => {
                "a trial shows that cuts would leave the exhaustive search too many networks to score"
            }
            Self::Untried => "it was stopped before a trial showed that the exhaustive one would finish",
            Self::Vast => "the space is beyond the limit of the exhaustive search",
        })
    }
}

/// The settings of the genetic search. The defaults are the paper's for 15 species.
#[derive(Clone, Debug, PartialEq)]
pub struct Genetic {
    /// The networks in a generation.
    pub population: usize,
    /// The generations in a run, the random first one included.
    pub generations: usize,
    /// The independent runs. These are what shares of a search divide.
    pub runs: usize,
    /// The probability that one gene of a child is drawn afresh.
    pub mutation: f64,
    /// Each parent is the fittest of this many.
    pub tournament: usize,
}

impl Default for Genetic {
    fn default() -> Self {
        Self { population: 400, generations: 100, runs: 3, mutation: 0.3, tournament: 4 }
    }
}

impl Genetic {
    pub(super) fn check(&self) -> Result<(), Error> {
        let networks = self.population.saturating_mul(self.generations).saturating_mul(self.runs);
        let sound = (1..=MAX_EVOLVED).contains(&networks)
            && (0.0..=1.0).contains(&self.mutation)
            && (1..=self.population.max(Self::default().tournament)).contains(&self.tournament);
        if sound { Ok(()) } else { Err(Error::Genetic) }
    }
}
