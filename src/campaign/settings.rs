//! What a campaign is asked to run.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::learn::Tolerance;

/// How a round's experiments are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The best design among all candidates, less the experiments that are done.
    Paper,
    /// The best design among the candidates that are not done.
    Fresh,
    /// As `fresh`, separating the most pairs where not all can be.
    Pairs,
    /// As `fresh`, gaining the most information.
    Entropy,
    /// The ranked plan of a study with the defaults, among the candidates that are not done.
    Run,
    /// The experiments that differ most in their cues from all before them, whatever was measured.
    Spread,
}

impl Strategy {
    /// Whether it takes an exact design, and so needs a family.
    pub(super) fn is_design(self) -> bool {
        !matches!(self, Self::Run | Self::Spread)
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What is run, and how often.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How many runs there are. In silico each has its own truth.
    pub runs: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// The strategies, each of which goes through every run.
    pub strategies: Vec<Strategy>,
    /// Whether each round is judged by an ensemble with fitted levels, and not by the family with binary ones.
    pub is_fitted: bool,
    /// The most experiments in one round.
    pub max_experiments: usize,
    /// The most experiments in all, with those of the start.
    pub budget: usize,
    /// The tolerance of the family that each round and each random draw records. The paper has none.
    pub tolerance: Tolerance,
    /// What to add to that, in turn, while there is one behaviour.
    pub widening: Vec<Tolerance>,
    /// The numbers of experiments that the random control adds.
    pub random_sizes: Vec<usize>,
    /// How many draws of each size a run takes.
    pub draws: usize,
}

impl Settings {
    /// Whether a family is learned, which takes values from 0 to 1 at one time.
    pub fn needs_family(&self) -> bool {
        !self.is_fitted || self.strategies.iter().any(|strategy| strategy.is_design())
    }
}
