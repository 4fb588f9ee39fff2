//! Each readout's off level, on level and noise at each time: the part of the model that needs
//! only the networks, and with which the exact search can work.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::member::{Frame, Member, Moments};
use super::observations::{Observations, Series};
use crate::bits::{common, count, has, ones};
use crate::model::{Dataset, Experiment};

/// A member's own step counts as much as this many values, when its levels at one time are estimated.
const STEP_WORTH: f64 = 0.5;
/// The noise at all times counts as much as this many values, when that at one time is estimated.
const NOISE_WORTH: f64 = 4.0;

/// Fewer values than this say nothing of a readout's noise, which is then taken from the spread of all readouts.
const FEWEST_FOR_NOISE: f64 = 3.0;

/// The levels of one readout at one time, on the fitted scale. They are equal if most members find no signal in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    /// The mean value where the networks have it off.
    pub off: f64,
    /// The mean value where they have it on.
    pub on: f64,
    /// The mean of all values.
    pub mean: f64,
    /// The standard deviation of what the whole model leaves unexplained.
    pub noise: f64,
}

/// The off and on levels at the time at `position`, for a readout that is on in `signal` and has that `step`.
fn off_and_on(series: &Series, layout: &Layout, position: usize, signal: &[u64], step: f64) -> [f64; 2] {
    let rows = layout.during(position, position);
    let (count, sum) = series.total(rows.clone());
    let (on_count, on_sum) = series.total(rows.zip(signal).map(|(word, on)| word & on));
    let (mean, share) = (sum / count.max(1.0), on_count / count.max(1.0));
    let slope = (on_sum - share * sum + STEP_WORTH * step) / (on_count * (1.0 - share) + STEP_WORTH);
    let rise = if step == 0.0 { 0.0 } else { slope.max(0.0) };
    [0.0, rise].map(|above| series.mean + mean - share * rise + above)
}

/// What the networks of an ensemble say, without its graded effects.
pub(super) struct TwoLevels {
    /// For each readout and time; nothing for a readout that was never measured.
    pub levels: Vec<Vec<Levels>>,
    /// For each readout and row, the level that the members give it on average.
    pub values: Vec<Vec<f64>>,
}

impl TwoLevels {
    /// `moments` are those of `members`, which were fitted to `series`.
    pub fn new(
        members: &[Member],
        moments: &Moments,
        frame: &Frame,
        layout: &Layout,
        series: &[Option<Series>],
    ) -> Self {
        let mut levels = vec![Vec::new(); series.len()];
        for (readout, series) in
            series.iter().enumerate().filter_map(|(at, series)| Some((at, series.as_ref()?)))
        {
            let misfit = |rows: &mut dyn Iterator<Item = u64>| {
                let errors = ones(rows).map(|row| {
                    (series.mean + series.deviations[row] - moments.means[readout][row]).powi(2)
                        + moments.variances[readout][row]
                });
                errors.fold((0.0, 0.0), |(count, sum), error| (count + 1.0, sum + error))
            };
            let least = if series.count < FEWEST_FOR_NOISE { series.step_unit.powi(2) } else { 0.0 };
            let overall = (misfit(&mut series.rows.iter().copied()).1 / series.count).max(least);
            levels[readout].extend((0..layout.time_count()).map(|time| {
                let mean = series.mean_in(layout.during(time, time));
                let (count, sum) =
                    misfit(&mut common(&layout.during(time, time).collect_vec(), &series.rows));
                Levels {
                    mean,
                    noise: ((sum + NOISE_WORTH * overall) / (count + NOISE_WORTH)).sqrt(),
                    ..Levels::default()
                }
            }));
        }

        let (mut values, weight) =
            (vec![vec![0.0; layout.times.len()]; series.len()], (members.len() as f64).recip());
        let mut silent = vec![0; series.len()];
        for member in members {
            let signals = member.signals(frame, &layout.batch);
            for (readout, fitted) in series.iter().zip(&member.responses).enumerate() {
                let (Some(series), Some(response)) = fitted else { continue };
                let signal = signals.measured(frame.readouts[readout]);
                // A readout that is always on or always off shows nothing of its other level.
                let has_both = (1..series.count as usize).contains(&count(common(signal, &series.rows)));
                let step = if has_both { f64::from(response.step) } else { 0.0 };
                silent[readout] += usize::from(step == 0.0);
                for (time, levels) in levels[readout].iter_mut().enumerate() {
                    let both = off_and_on(series, layout, time, signal, step).map(|level| weight * level);
                    (levels.off, levels.on) = (levels.off + both[0], levels.on + both[1]);
                    for row in ones(layout.during(time, time)) {
                        values[readout][row] += both[usize::from(has(signal, row))];
                    }
                }
            }
        }
        for (levels, _) in levels.iter_mut().zip(silent).filter(|(_, silent)| 2 * silent > members.len()) {
            levels.iter_mut().for_each(|levels| (levels.off, levels.on) = (levels.mean, levels.mean));
        }
        Self { levels, values }
    }
}

/// The responses in `observations`, as data for the exact search under fixed `levels`.
///
/// A value y costs ((y − on)² − (y − off)²) / noise² more if its species is on, and with binary
/// levels a value x costs 1 − 2x more. So x is 0.5 for a value with no say, and 0 or 1 for the
/// one that speaks loudest.
pub(super) fn evidence(observations: &Observations, levels: &[Vec<Levels>]) -> Dataset {
    let rows = (0..observations.samples.len()).filter(|&row| observations.is_response(row));
    let experiments = rows.map(|row| {
        let sample = &observations.samples[row];
        let values = sample.values.iter().zip(levels).map(|(&value, levels)| {
            let (value, Levels { off, on, noise, .. }) = (value?, levels[observations.layout.times[row]]);
            Some(((value - off).powi(2) - (value - on).powi(2)) / noise.powi(2).max(f64::MIN_POSITIVE))
        });
        Experiment { perturbation: sample.perturbation.clone(), values: values.collect() }
    });
    let mut experiments = experiments.collect_vec();
    let savings = experiments.iter().flat_map(|experiment| &experiment.values).flatten();
    let loudest = savings.fold(f64::MIN_POSITIVE, |most, saving| saving.abs().max(most));
    for saving in experiments.iter_mut().flat_map(|experiment| &mut experiment.values).flatten() {
        *saving = 0.5 + 0.5 * *saving / loudest;
    }
    Dataset::new(observations.setup.clone(), experiments)
}
