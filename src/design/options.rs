//! What is asked of a design, and what the lab can do.

use std::fmt;
use std::str::FromStr;

use crate::model::{Cue, Perturbation};

/// What a design is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// Separate every pair of behaviours, with the fewest experiments and then the most differences.
    #[default]
    Differences,
    /// Take exactly the allowed number of experiments, with the most differences.
    #[serde(rename = "relax")]
    Relaxed,
    /// Separate the most pairs. If all can be separated, this is [`Objective::Differences`].
    Pairs,
    /// Gain the most information, with behaviours weighted by their networks. The search is a
    /// heuristic unless everything that can be separated is.
    Entropy,
}

/// An exact search for the best designs. Both give the same designs, in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Incremental calls to a SAT solver. It serves when every pair is separated, and there are no
    /// costs, no redundancy and no aims for distinct inhibitors or readouts.
    Sat,
    /// Branch and bound, which serves for everything.
    BranchAndBound,
}

/// The objective and the constraints on a design as a whole.
///
/// Designs are compared by the objective; then by distinct inhibitors and by readouts, where
/// asked; then by cost, experiments, differences, stimuli and inhibitors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// What the design is for.
    pub objective: Objective,
    /// The most experiments in a design.
    pub max_experiments: usize,
    /// In how many measurements a pair must differ to count as separated.
    pub redundancy: std::num::NonZeroU8,
    /// The most that a design may cost.
    pub budget: Option<Cost>,
    /// The most distinct inhibitors in a design.
    pub max_distinct_inhibitors: Option<usize>,
    /// Whether to use as few distinct inhibitors as the objective allows.
    pub fewest_distinct_inhibitors: bool,
    /// Whether to measure as few readouts as the objective allows.
    pub fewest_readouts: bool,
    /// Whether ties go to the fewest inhibitors before the fewest stimuli.
    pub inhibitors_first: bool,
    /// The method to use wherever it serves. By default, SAT if the reduced problem is small.
    pub method: Option<Method>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            objective: Objective::default(),
            max_experiments: 10,
            redundancy: std::num::NonZeroU8::MIN,
            budget: None,
            max_distinct_inhibitors: None,
            fewest_distinct_inhibitors: false,
            fewest_readouts: false,
            inhibitors_first: false,
            method: None,
        }
    }
}

impl Options {
    pub(super) fn is_relaxed(&self) -> bool {
        self.objective == Objective::Relaxed
    }

    pub(super) fn tracks_drugs(&self) -> bool {
        self.fewest_distinct_inhibitors || self.max_distinct_inhibitors.is_some()
    }

    /// How many candidates must outdo another before no optimal design can hold it.
    ///
    /// A design that lacks one of them improves by an exchange. One that holds them all is full,
    /// if relaxed, and otherwise has measurements enough without the outdone candidate.
    pub(super) fn betters_needed(&self) -> usize {
        if self.is_relaxed() { self.max_experiments.max(1) } else { self.redundancy.get().into() }
    }

    pub(super) fn allows(&self, cost: i64, drugs: u128) -> bool {
        self.budget.is_none_or(|budget| cost <= budget.0)
            && self.max_distinct_inhibitors.is_none_or(|cap| drugs.count_ones() as usize <= cap)
    }
}

/// The experiments from which a design is drawn. By default, every perturbation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Candidates {
    /// The most stimuli in one experiment.
    pub max_stimuli: Option<usize>,
    /// The most inhibitors in one experiment.
    pub max_inhibitors: Option<usize>,
    /// The only perturbations to consider, whatever the two limits say. Repeats count once.
    pub list: Option<Vec<Perturbation>>,
    /// Perturbations to leave out, compared as [`Done`](super::Done) does.
    pub done: Vec<Perturbation>,
    /// What experiments cost, and which cannot be done.
    pub lab: Lab,
}

/// The prices and the means of a lab. By default everything is possible and free.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lab {
    /// The cost of any experiment, before its cues and readouts.
    pub experiment_cost: Cost,
    /// The cost of each cue, by index, in each experiment that has it. Those past the end are free.
    pub cue_costs: Vec<Cost>,
    /// The cost of measuring each readout in one experiment. Those past the end are free.
    pub readout_costs: Vec<Cost>,
    /// Cues that no experiment may have.
    pub unavailable: Vec<Cue>,
    /// Pairs of cues that no experiment may have together.
    pub incompatible: Vec<[Cue; 2]>,
}

impl Lab {
    /// Whether `perturbation` has no unavailable cue and no incompatible pair.
    pub fn allows(&self, perturbation: &Perturbation) -> bool {
        !self.unavailable.iter().any(|&cue| perturbation.has(cue))
            && !self.incompatible.iter().any(|pair| pair.iter().all(|&cue| perturbation.has(cue)))
    }

    pub(super) fn cost(&self, perturbation: &Perturbation) -> i64 {
        let cues = perturbation.present().filter_map(|cue| self.cue_costs.get(cue.index()));
        self.experiment_cost.0 + cues.map(|cost| cost.0).sum::<i64>()
    }

    /// The cost of an experiment in which every readout is measured, in thousandths.
    pub(crate) fn cost_with_readouts(&self, perturbation: &Perturbation) -> i64 {
        self.cost(perturbation) + self.readout_costs.iter().map(|cost| cost.0).sum::<i64>()
    }
}

/// An amount of money, time or anything else, kept in thousandths so that sums tie exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost(pub(super) i64);

impl Cost {
    /// Whether this budget pays for so many thousandths.
    pub(crate) fn covers(self, thousandths: i64) -> bool {
        thousandths <= self.0
    }
}

/// A number cannot be a [`Cost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a cost is a number from 0 to 1000000000 with at most three decimals")]
pub struct InvalidCost;

impl TryFrom<f64> for Cost {
    type Error = InvalidCost;

    fn try_from(amount: f64) -> Result<Self, InvalidCost> {
        let thousandths = (amount * 1000.0).round();
        let valid = (0.0..=1e9).contains(&amount) && (thousandths / 1000.0 - amount).abs() <= amount * 1e-13;
        valid.then_some(Self(thousandths as i64)).ok_or(InvalidCost)
    }
}

impl From<Cost> for f64 {
    fn from(cost: Cost) -> f64 {
        cost.0 as f64 / 1000.0
    }
}

impl FromStr for Cost {
    type Err = InvalidCost;

    fn from_str(text: &str) -> Result<Self, InvalidCost> {
        text.parse::<f64>().map_err(|_| InvalidCost)?.try_into()
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

impl serde::Serialize for Cost {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64((*self).into())
    }
}
