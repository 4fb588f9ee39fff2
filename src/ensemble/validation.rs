//! Cross-validation: how well the model predicts conditions that it has not seen.
//!
//! The conditions are dealt into folds, each with all its times and replicates. Everything is fitted
//! anew without a fold, and then predicts it. The baseline is each readout's mean at each time.

use indexmap::IndexMap;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::Error;
use super::levels::TwoLevels;
use super::member::{Member, Moments};
use super::observations::Observations;
use super::sample::{Effort, Space, Training};
use crate::Context;
use crate::bits::remove;
use crate::groups::group_by;
use crate::model::Perturbation;
use crate::random::{seed_at, stream};

const FOLDS: usize = 5;
/// With fewer conditions than this, none can be spared.
pub const LEAST_CONDITIONS: usize = 4;
const EFFORT: Effort = Effort { chains: 3, burn_in: 60, thinning: 4, members: 24 };
/// The share of the baseline's error that a weak and a predictive model save, at the least, and by how
/// many standard errors over the conditions.
const WEAK: (f64, f64) = (0.05, 1.65);
const PREDICTIVE: (f64, f64) = (0.3, 2.0);
/// Before it is tested, a model is trusted as if it had predicted this many conditions well.
const TRUSTED_CONDITIONS: f64 = 5.0;
/// The share of new measurements that an interval holds.
const COVERAGE: f64 = 0.9;

/// How far predictions can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// No better than the mean, for all that the data can show.
    #[default]
    None,
    /// Better than the mean, but not by much.
    Weak,
    /// Clearly better than the mean.
    Predictive,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Mean squared errors on held-out values, on the fitted scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// What they amount to.
    pub verdict: Verdict,
    /// How many values were predicted.
    pub values: usize,
    /// That of the model.
    pub held_out_mse: f64,
    /// That of each readout's mean at each time.
    pub baseline_mse: f64,
    /// That of the networks with two levels, without graded effects.
    pub networks_mse: f64,
}

impl Accuracy {
    pub(crate) fn new<'a>(held_out: impl Iterator<Item = &'a HeldOut> + Clone) -> Option<Self> {
        let values = Some(held_out.clone().count()).filter(|&values| values > 0)?;
        let mse = |guess: fn(&HeldOut) -> f64| {
            held_out.clone().map(|one| (guess(one) - one.value).powi(2)).sum::<f64>() / values as f64
        };
        let (held_out_mse, baseline_mse, networks_mse) =
            (mse(|one| one.predicted), mse(|one| one.baseline), mse(|one| one.networks));
        let mut accuracy = Self { verdict: Verdict::None, values, held_out_mse, baseline_mse, networks_mse };

        // The values of one condition share their errors, so it is the conditions that are counted.
        let saved = |one: &&HeldOut| (one.baseline - one.value).powi(2) - (one.predicted - one.value).powi(2);
        let savings = group_by(held_out, |one| one.condition);
        let savings = savings.values().map(|all| all.iter().map(saved).sum::<f64>()).collect_vec();
        let (count, mean) = (savings.len() as f64, savings.iter().sum::<f64>() / savings.len() as f64);
        let error = (savings.iter().map(|saving| (saving - mean).powi(2)).sum::<f64>()
            / (count * (count - 1.0)))
            .sqrt();
        for ((skill, errors), verdict) in [(WEAK, Verdict::Weak), (PREDICTIVE, Verdict::Predictive)] {
            if accuracy.skill() >= skill && mean > errors * error {
                accuracy.verdict = verdict;
            }
        }
        Some(accuracy)
    }

    /// The share of the baseline's error that the model saves; negative if it does worse.
    pub fn skill(&self) -> f64 {
        self.saved(self.held_out_mse)
    }

    /// The same, for the networks alone.
    pub fn networks_skill(&self) -> f64 {
        self.saved(self.networks_mse)
    }

    fn saved(&self, mse: f64) -> f64 {
        if self.baseline_mse > 0.0 { 1.0 - mse / self.baseline_mse } else { 0.0 }
    }
}

/// One value, and what was predicted for it without its condition. All are on the fitted scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    /// The position among [`Validation::conditions`].
    pub condition: usize,
    /// When it was measured.
    pub time: f64,
    /// The position of the readout in the setup.
    pub readout: usize,
    /// What was measured.
    pub value: f64,
    /// What the model predicted.
    pub predicted: f64,
    /// The standard deviation that the model expected of its error.
    pub deviation: f64,
    /// What the networks alone predicted.
    pub networks: f64,
    /// The readout's mean.
    pub baseline: f64,
    pub(crate) row: usize,
}

/// The result of cross-validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    /// The distinct perturbations of the data.
    pub conditions: Vec<Perturbation>,
    /// Over all readouts; `None` with fewer than [`LEAST_CONDITIONS`].
    pub overall: Option<Accuracy>,
    /// For each readout of the setup; `None` for one of which nothing could be held out.
    pub readouts: Vec<Option<Accuracy>>,
    /// Every prediction.
    pub held_out: Vec<HeldOut>,
    /// Whether a stop came first, so that nothing was held out.
    pub is_stopped: bool,
}

/// A model that was fitted without some conditions.
pub(super) struct Fold {
    pub members: Vec<Member>,
    /// The rows that it learned from.
    pub rows: Vec<u64>,
    pub held_out: Vec<HeldOut>,
}

/// The rows of each condition that show a response.
type ByCondition<'a> = IndexMap<&'a Perturbation, Vec<usize>, FxBuildHasher>;

/// Those rows, and the numbers of the conditions in each fold.
pub(crate) fn deal(observations: &Observations, seed: u64) -> (ByCondition<'_>, Vec<Vec<usize>>) {
    let responses = (0..observations.samples.len()).filter(|&row| observations.is_response(row));
    let conditions = group_by(responses, |&row| &observations.samples[row].perturbation);
    let mut dealt = (0..conditions.len()).collect_vec();
    dealt.shuffle(&mut stream(seed, [FOLDS]));
    let count = if dealt.len() < LEAST_CONDITIONS { 0 } else { FOLDS.min(dealt.len()) };
    (conditions, (0..count).map(|fold| dealt.iter().copied().skip(fold).step_by(count).collect()).collect())
}

impl Validation {
    pub(super) fn new(
        space: &Space,
        observations: &Observations,
        seed: u64,
        context: &Context,
    ) -> Result<(Self, Vec<Fold>), Error> {
        let (conditions, dealt) = deal(observations, seed);
        let folds = context.map(dealt.iter().enumerate(), |(fold, own)| {
            let own = own
                .iter()
                .flat_map(|&condition| conditions[condition].iter().map(move |&row| (condition, row)))
                .collect_vec();
            Fold::new(space, observations, &own, seed_at(seed, [fold]), context)
        });
        let (folds, is_stopped) = match folds.into_iter().collect::<Result<Vec<Fold>, _>>() {
            Err(Error::Stopped(_)) => (Vec::new(), true),
            folds => (folds?, false),
        };
        let held_out =
            folds.iter().flat_map(|fold| fold.held_out.clone()).sorted_by_key(|one| one.row).collect_vec();
        let by_readout = group_by(&held_out, |one| one.readout);
        let readouts = (0..observations.readouts.len())
            .map(|readout| Accuracy::new(by_readout.get(&readout)?.iter().copied()));
        let conditions = conditions.into_keys().cloned().collect();
        let (overall, readouts) = (Accuracy::new(held_out.iter()), readouts.collect());
        Ok((Self { conditions, overall, readouts, held_out, is_stopped }, folds))
    }

    /// The verdict over all readouts.
    pub fn verdict(&self) -> Verdict {
        self.overall.map_or(Verdict::None, |overall| overall.verdict)
    }

    /// The share of the model's departures from the mean that came true in held-out values: the
    /// least-squares weight, from 0 to 1. With few conditions it stays nearer to 1.
    pub(super) fn trust(&self) -> f64 {
        let sum = |of: fn(&HeldOut) -> f64| {
            self.held_out
                .iter()
                .map(|one| (one.predicted - one.baseline) * (of(one) - one.baseline))
                .sum::<f64>()
        };
        let (realised, claimed) = (sum(|one| one.value), sum(|one| one.predicted));
        let weight = if claimed > 0.0 { (realised / claimed).clamp(0.0, 1.0) } else { 1.0 };
        let conditions = self.conditions.len() as f64;
        (TRUSTED_CONDITIONS + conditions * weight) / (TRUSTED_CONDITIONS + conditions)
    }

    /// How many standard deviations to each side held 90% of the held-out values.
    pub(super) fn half_width(&self) -> Option<f64> {
        let errors = self.held_out.iter().map(|one| (one.predicted - one.value).abs() / one.deviation);
        let rank = (COVERAGE * (self.held_out.len() + 1) as f64).ceil() as usize;
        errors.sorted_by(f64::total_cmp).nth(rank - 1).filter(|width| width.is_finite())
    }
}

impl Fold {
    /// Fits all but the `held` rows, each of which comes with its condition.
    fn new(
        space: &Space,
        observations: &Observations,
        held: &[(usize, usize)],
        seed: u64,
        context: &Context,
    ) -> Result<Self, Error> {
        let layout = &observations.layout;
        let mut rows = layout.batch.all().to_vec();
        held.iter().for_each(|&(_, row)| remove(&mut rows, row));
        let training = Training::new(space, observations, &rows);
        let members = training.sample(EFFORT, seed, context)?.proved()?;
        let moments = Moments::new(&members, &space.frame, layout, observations.transform.scale);
        let networks = TwoLevels::new(&members, &moments, &space.frame, layout, &training.series);
        let mut held_out = Vec::new();
        for &readout in &observations.readouts {
            held_out.extend(held.iter().filter_map(|&(condition, row)| {
                let (sample, levels) =
                    (&observations.samples[row], networks.levels[readout].get(layout.times[row])?);
                Some(HeldOut {
                    condition,
                    time: sample.time,
                    readout,
                    value: sample.values[readout]?,
                    predicted: moments.means[readout][row],
                    deviation: moments.variances[readout][row].sqrt().hypot(levels.noise),
                    networks: networks.values[readout][row],
                    baseline: levels.mean,
                    row,
                })
            }));
        }
        Ok(Self { members, rows, held_out })
    }
}
