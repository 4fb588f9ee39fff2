//! How well an ensemble predicts further measurements.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Ensemble, Estimate};
use crate::model::{Measurements, Perturbation, Projection, Sample};
use crate::{Context, Stopped};

/// A value beside its prediction.
#[derive(Clone, Debug, PartialEq)]
pub struct Scored {
    /// Its experiment, in the ensemble's setup.
    pub perturbation: Perturbation,
    /// When it was measured.
    pub time: f64,
    /// The position of its readout in the ensemble's setup.
    pub readout: usize,
    /// What was measured, in the file's units.
    pub value: f64,
    /// What was predicted.
    pub estimate: Estimate,
    /// Whether the ensemble was fitted without this perturbation.
    pub is_unseen: bool,
    /// The errors of the prediction and of the readout's mean, on the fitted scale.
    errors: [f64; 2],
}

/// The errors of some predictions, on the fitted scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Errors {
    /// How many values there are.
    pub measurements: usize,
    /// The mean squared error of the ensemble.
    pub mse: f64,
    /// That of each readout's mean at each time, in the data that were fitted.
    pub baseline_mse: f64,
    /// The share of the values that lie in their 90% interval.
    pub covered: f64,
}

impl Errors {
    /// `None` if there is no value.
    pub fn new<'a>(values: impl Iterator<Item = &'a Scored> + Clone) -> Option<Self> {
        let measurements = Some(values.clone().count()).filter(|&count| count > 0)?;
        let mean = |of: fn(&Scored) -> f64| values.clone().map(of).sum::<f64>() / measurements as f64;
        Some(Self {
            measurements,
            mse: mean(|one| one.errors[0].powi(2)),
            baseline_mse: mean(|one| one.errors[1].powi(2)),
            covered: mean(|one| f64::from((one.estimate.low..=one.estimate.high).contains(&one.value))),
        })
    }
}

impl Ensemble {
    /// Predicts the responses in `measurements`, matched by name. It leaves out readouts that it
    /// does not know, and samples with a cue that it does not know.
    pub fn score(&self, measurements: &Measurements, context: &Context) -> Result<Vec<Scored>, Stopped> {
        let (projection, times) = (Projection::new(&measurements.setup, &self.setup), measurements.times());
        let is_known = |sample: &&Sample| {
            sample.perturbation.present().all(|cue| projection.cues[cue.index()].is_some())
        };
        let responses =
            measurements.samples.iter().filter(|sample| !super::layout::is_resting(sample.time, &times));
        let samples = responses.filter(is_known).collect_vec();
        let experiments = samples
            .iter()
            .map(|sample| (projection.perturbation(&sample.perturbation), Some(sample.time)))
            .collect_vec();
        let (seen, mut scored) = (self.conditions().collect::<FxHashSet<_>>(), Vec::new());
        for ((sample, prediction), (perturbation, _)) in
            samples.iter().zip(self.predict(&experiments, context)?).zip(experiments)
        {
            let time = self.times.partition_point(|&time| time < prediction.time);
            scored.extend(projection.readouts.iter().zip(prediction.estimates).enumerate().filter_map(
                |(readout, (column, estimate))| {
                    let (value, estimate) = (sample.values[(*column)?]?, estimate?);
                    let guesses = [self.transform.apply(estimate.mean), self.levels[readout][time].mean];
                    Some(Scored {
                        perturbation: perturbation.clone(),
                        time: sample.time,
                        readout,
                        value,
                        estimate,
                        is_unseen: !seen.contains(&perturbation),
                        errors: guesses.map(|guess| guess - self.transform.apply(value)),
                    })
                },
            ));
        }
        Ok(scored)
    }
}
