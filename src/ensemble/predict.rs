//! Predictions of an ensemble, in the file's units and with intervals.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::layout::Layout;
use super::member::Moments;
use super::{Ensemble, Levels, NORMAL_HALF_WIDTH};
use crate::model::{Cue, Perturbation};
use crate::{Context, Stopped};

/// Rows are predicted in blocks of this many, which bounds the memory and can be stopped between.
const BLOCK: usize = 512;

/// What is expected of one readout, in the file's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean; for raw intensities, the geometric mean.
    pub mean: f64,
    /// The lower end of an interval that holds nine of ten new measurements.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// What is expected of one experiment.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The time that it is for: of those that were measured, the nearest to the one asked for.
    pub time: f64,
    /// For each readout; `None` for one that was never measured.
    pub estimates: Vec<Option<Estimate>>,
    /// The cues that it has and no sample had, or that it lacks and every sample had. Nothing but
    /// the prior says what they do.
    pub untested: Vec<Cue>,
}

impl Ensemble {
    /// Predicts each perturbation of the ensemble's setup at its time, or else at the last that was measured.
    pub fn predict(
        &self,
        experiments: &[(Perturbation, Option<f64>)],
        context: &Context,
    ) -> Result<Vec<Prediction>, Stopped> {
        let (frame, scale, last) = (self.frame(), self.scale(), self.times[self.times.len() - 1]);
        let measured: FxHashSet<_> = self.conditions().collect();
        let blocks = context.map(experiments.chunks(BLOCK), |block| {
            context.check()?;
            let rows = block.iter().map(|(perturbation, time)| (perturbation, time.unwrap_or(last)));
            let layout = Layout::new(&self.setup, &self.times, rows);
            let Moments { means, variances } = Moments::new(&self.members, &frame, &layout, scale);
            let predictions =
                block.iter().zip(&layout.times).enumerate().map(|(row, ((perturbation, _), &time))| {
                    // The folds say little of a cue that none of them had, so they may widen its interval but not narrow it.
                    let untested = self.untested(perturbation);
                    let deviations = if untested.is_empty() {
                        self.half_width
                    } else {
                        self.half_width.max(NORMAL_HALF_WIDTH)
                    };
                    let trust = if measured.contains(perturbation) { 1.0 } else { self.trust };
                    let estimates = self.levels.iter().enumerate().map(|(readout, levels)| {
                        let Levels { mean: baseline, noise, .. } = *levels.get(time)?;
                        let centre = baseline + trust * (means[readout][row] - baseline);
                        let half_width = deviations * variances[readout][row].sqrt().hypot(noise);
                        let [mean, low, high] =
                            [0.0, -half_width, half_width].map(|by| scale.restore(centre + by));
                        Some(Estimate { mean, low, high })
                    });
                    Prediction { time: self.times[time], estimates: estimates.collect(), untested }
                });
            Ok(predictions.collect_vec())
        });
        blocks.into_iter().flatten_ok().collect()
    }

    /// The cues that `perturbation` has and no sample had, or lacks and every sample had.
    pub fn untested(&self, perturbation: &Perturbation) -> Vec<Cue> {
        let differing =
            self.constant.iter().filter(|&&(cue, was_present)| perturbation.has(cue) != was_present);
        differing.map(|&(cue, _)| cue).collect()
    }
}
