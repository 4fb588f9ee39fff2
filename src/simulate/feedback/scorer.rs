//! The settings of a score, and the random draws that all the networks scored with them share.

use serde::{Deserialize, Serialize};

use super::compiled::CompiledRules;
use super::draws::{Draws, Updates};
use super::lanes::{LANES, QUARTERS};
use super::levels::{Bins, Confidence, Levels};
use super::panel::Panel;
use super::{Error, MAX_REPLICATES, MAX_ROUNDS, default_rounds, within};
use crate::model::feedback::Conditions;

/// How values are found and compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoring {
    /// The first sample of a value that spreading leaves open, rounded up to a multiple of 128 in a
    /// search, and otherwise of 512.
    pub replicates: usize,
    /// A value whose level is in doubt is sampled further, up to this many replicates.
    pub max_replicates: usize,
    /// The rounds in a replicate, or `None` for [`default_rounds`].
    pub rounds: Option<usize>,
    /// The seed of all random draws.
    pub seed: u64,
    /// The edges between the levels.
    pub bins: Bins,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { replicates: 100, max_replicates: 65_536, rounds: None, seed: 0, bins: Bins::default() }
    }
}

/// How a value was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// The held values decide it, in any order of updates.
    Spreading,
    /// Its probability was computed.
    Exact,
    /// It is the share of this many replicates.
    Sample(usize),
}

/// The value of one readout in one condition.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Reading {
    /// The probability that it ends on, or an estimate of that.
    pub value: f64,
    /// The levels that the true value may have.
    pub levels: Levels,
    /// How it was found.
    pub evidence: Evidence,
}

/// Networks, and the settings and draws with which they are all read.
pub(crate) struct Scorer {
    pub compiled: CompiledRules,
    pub bins: Bins,
    pub rounds: usize,
    pub(super) draws: Draws,
    /// The growing samples: how many blocks each has, and what its counts show.
    pub(super) samples: Vec<(usize, Confidence)>,
    /// The same for a first estimate, whose blocks give each case a quarter.
    pub(super) estimate_draws: Draws,
    pub(super) estimate: (usize, Confidence),
}

impl Scorer {
    pub fn new(compiled: CompiledRules, scoring: &Scoring) -> Result<Self, Error> {
        let rounds =
            within("rounds", scoring.rounds.unwrap_or(default_rounds(compiled.species())), MAX_ROUNDS)?;
        let blocks =
            |replicates| within("replicates", replicates, MAX_REPLICATES).map(|count| count.div_ceil(LANES));
        let (first, cap) = (blocks(scoring.replicates)?, blocks(scoring.max_replicates)?);
        let sizes = std::iter::successors(Some(first), |&size| (size < cap).then(|| cap.min(2 * size)));
        let quarters = scoring.replicates.div_ceil(LANES / QUARTERS);
        let draws = |blocks| Draws::new(&compiled, Updates::Asynchronous, scoring.seed, rounds, blocks);
        Ok(Self {
            draws: draws(cap.max(first)),
            estimate_draws: draws(quarters).for_quarters(),
            estimate: (quarters, Confidence::new(&scoring.bins, (quarters * LANES / QUARTERS) as u64)),
            samples: sizes
                .map(|size| (size, Confidence::new(&scoring.bins, (size * LANES) as u64)))
                .collect(),
            bins: scoring.bins,
            rounds,
            compiled,
        })
    }

    pub fn panels(&self, conditions: &Conditions) -> Vec<Panel> {
        Panel::all(&self.compiled, conditions, &self.bins, self.rounds)
    }

    pub(super) fn certain(&self, value: f64, evidence: Evidence) -> Reading {
        Reading { value, levels: self.bins.level(value).into(), evidence }
    }
}
