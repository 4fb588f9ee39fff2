//! What a campaign did, round by round.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::saved;
use super::settings::Strategy;
use crate::model::{Catalog, Setup};

/// The runs of a study, or of one shard of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Campaign {
    /// The cues and readouts.
    #[serde(with = "saved::setup")]
    pub setup: Setup,
    /// The candidate clauses.
    #[serde(with = "saved::catalog")]
    pub catalog: Catalog,
    /// How many experiments every run starts with.
    pub start: usize,
    /// In a replay, the MSE of the best network for the full data.
    pub optimal_mse: Option<f64>,
    /// The runs, by number.
    pub runs: Vec<Run>,
    /// False if the campaign was stopped.
    pub complete: bool,
}

impl Campaign {
    /// Adds the runs of another shard of the same study.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.runs.extend(other.runs);
        self.runs.sort_by_key(|run| run.number);
        Self {
            optimal_mse: self.optimal_mse.or(other.optimal_mse),
            complete: self.complete && other.complete,
            ..self
        }
    }
}

/// Every strategy and the random control, on the same measurements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// Its number, from 1.
    pub number: usize,
    /// In silico, the clauses of the true network, as indices into the catalog.
    pub truth: Vec<usize>,
    /// In silico, the testing MSE of the true network, which is all noise.
    pub truth_mse: Option<f64>,
    /// What each strategy did.
    pub trajectories: Vec<Trajectory>,
    /// What was learned from each random draw, by size.
    pub draws: Vec<RoundRecord>,
    /// False if the run was stopped.
    pub complete: bool,
}

/// The rounds of one strategy in one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trajectory {
    /// How the experiments were chosen.
    pub strategy: Strategy,
    /// The rounds. The first has only the start.
    pub rounds: Vec<RoundRecord>,
    /// Why there was no further round.
    pub stop: Stop,
}

/// What is learned from the experiments so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoundRecord {
    /// The experiments that are new in this round, each as the indices of its cues.
    pub added: Vec<Vec<usize>>,
    /// How many experiments there are, with those of the start.
    pub experiments: usize,
    /// With binary levels, the family.
    pub family: Option<FamilyRecord>,
    /// The MSE of the mean prediction on the experiments so far.
    pub learning_mse: f64,
    /// That on what is held out, or else on all that the study knows.
    pub testing_mse: f64,
    /// In silico with fitted levels, the mean squared error of the probabilities of the prior's edges.
    pub wiring_error: Option<f64>,
}

/// The family of one round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FamilyRecord {
    /// The least RSS.
    pub rss: u64,
    /// The least size with that RSS.
    pub size: usize,
    /// How many networks it has.
    pub networks: u128,
    /// How many behaviours they have.
    pub behaviors: usize,
}

/// Why a trajectory ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// All the experiments of all the best designs are done.
    AllProposed,
    /// The next design would pass the budget.
    Budget,
    /// Even the widest tolerance leaves one behaviour.
    OneBehavior,
    /// No candidate shows a difference between the behaviours, or none is left.
    Indistinguishable,
    /// The family has too many behaviours to hold, or to design for.
    TooLarge,
    /// The time was up, or the campaign was interrupted.
    Interrupted,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
