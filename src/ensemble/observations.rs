//! Measurements made ready for fitting: on one scale, in one order, and without placeholders.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::layout::{Layout, is_resting};
use super::scale::Transform;
use super::{Error, Scale};
use crate::bits::{self, insert};
use crate::model::{Cue, Measurements, Sample, Setup};

/// Each is far above real use, and keeps a fit within minutes.
const MAX_READOUTS: usize = 2_000;
const MAX_TIMES: usize = 200;
const MAX_VALUES: usize = 2_000_000;
/// If this share of the values at time 0 are one number, they were typed in and not measured.
const PLACEHOLDER_SHARE: f64 = 0.9;
/// The share of the other readouts' variance in a readout's unit of noise, and in its expected step.
/// A readout that was flat so far may still switch as far as the others do.
const POOLING: [f64; 2] = [0.02, 0.3];
/// Readouts on a linear scale need not share a unit, so the others count for at most this many
/// times a readout's own variance.
const MOST_POOLED: f64 = 25.0;

/// The samples that a model is fitted to. Neither their order in the file nor that of the columns
/// shows here, so neither can change a result.
pub(crate) struct Observations {
    pub setup: Setup,
    pub(super) transform: Transform,
    pub times: Vec<f64>,
    /// On the fitted scale.
    pub samples: Vec<Sample>,
    pub layout: Layout,
    /// The cues, by name.
    pub cues: Vec<Cue>,
    /// The positions of the readouts, by name.
    pub readouts: Vec<usize>,
}

impl Observations {
    /// With a `time`, only that one and the resting state are kept.
    pub fn new(measurements: &Measurements, scale: Option<Scale>, time: Option<f64>) -> Result<Self, Error> {
        let (setup, all_times) = (measurements.setup.clone(), measurements.times());
        if let Some(time) = time.filter(|time| !all_times.contains(time)) {
            return Err(Error::UnknownTime { time, times: all_times });
        }
        let cues =
            setup.cues().sorted_by_key(|&cue| (setup.cue_name(cue), setup.is_stimulus(cue))).collect_vec();
        let readouts = (0..setup.readouts().len()).sorted_by_key(|&at| &setup.readouts()[at]).collect_vec();
        let is_wanted = |at: f64| time.is_none_or(|time| at == time) || is_resting(at, &all_times);
        let wanted = measurements.samples.iter().filter(|sample| is_wanted(sample.time));
        let (rows, times) = (wanted.clone().count(), all_times.iter().filter(|&&at| is_wanted(at)).count());
        let limits = [
            ("readouts", readouts.len(), MAX_READOUTS),
            ("times", times, MAX_TIMES),
            ("cells for values", rows * readouts.len(), MAX_VALUES),
        ];
        if let Some((what, found, limit)) = limits.into_iter().find(|(_, found, limit)| found > limit) {
            return Err(Error::TooLarge { what, found, limit });
        }
        let ordered = wanted.cloned().sorted_by_cached_key(|sample| {
            let present = cues.iter().map(|&cue| sample.perturbation.has(cue)).collect_vec();
            let values = readouts.iter().map(|&at| sample.values[at].map(f64::to_bits)).collect_vec();
            (present, sample.time.to_bits(), values)
        });
        let (resting, mut samples): (Vec<_>, Vec<_>) =
            ordered.partition(|sample| is_resting(sample.time, &all_times));
        samples.extend(measured(resting));

        let values = samples.iter().flat_map(|sample| sample.values.iter().flatten().copied());
        let seen = Scale::of(values.clone());
        match scale {
            _ if values.clone().next().is_none() => return Err(Error::NoValues),
            Some(Scale::Unit) if seen != Scale::Unit => return Err(Error::NotUnit),
            Some(Scale::Log)
                if 2 * values.clone().filter(|&value| value < 0.0).count() > values.clone().count() / 2 =>
            {
                return Err(Error::NotPositive);
            }
            _ => {}
        }
        let transform = Transform::new(scale.unwrap_or(seen), values);
        for value in samples.iter_mut().flat_map(|sample| &mut sample.values).flatten() {
            *value = transform.apply(*value);
        }
        let times = samples.iter().map(|sample| sample.time).sorted_by(f64::total_cmp).dedup().collect_vec();
        let layout =
            Layout::new(&setup, &times, samples.iter().map(|sample| (&sample.perturbation, sample.time)));
        Ok(Self { setup, transform, times, samples, layout, cues, readouts })
    }

    pub fn scale(&self) -> Scale {
        self.transform.scale
    }

    /// Whether `row` shows a response, and not the resting state.
    pub fn is_response(&self, row: usize) -> bool {
        !is_resting(self.samples[row].time, &self.times)
    }

    /// The values of each readout in `rows`; `None` for one that has none there.
    pub fn series(&self, rows: &[u64]) -> Vec<Option<Series>> {
        let mut all =
            (0..self.readouts.len()).map(|readout| Series::new(&self.samples, rows, readout)).collect_vec();
        let by_name = self.readouts.iter().filter_map(|&readout| all[readout].as_ref());
        let (squares, count) = by_name.fold((0.0, 0.0), |sum, one| (sum.0 + one.squares, sum.1 + one.count));
        for series in all.iter_mut().flatten() {
            // The least variance only keeps constant data from being divided by zero.
            let own = (series.squares / series.count).max(1e-12 * series.mean.powi(2)).max(1e-30);
            let most = if self.transform.scale == Scale::Linear { MOST_POOLED * own } else { f64::INFINITY };
            let pooled = (squares / count).min(most);
            [series.unit, series.step_unit] = POOLING.map(|share| (own + share * (pooled - own)).sqrt());
        }
        all
    }
}

/// What was really measured of the `resting` samples. Files often repeat one measurement of the
/// resting state beside every condition, and it must count once.
fn measured(mut resting: Vec<Sample>) -> Vec<Sample> {
    let values =
        resting.iter().flat_map(|sample| sample.values.iter().flatten().map(|value| value.to_bits()));
    let commonest = values.clone().counts().into_values().max().unwrap_or(0);
    if commonest as f64 >= PLACEHOLDER_SHARE * values.count() as f64 {
        return Vec::new();
    }
    // A copy belongs to the sample with the fewest cues, which is the one that was measured.
    resting.sort_by_key(|sample| sample.perturbation.present().count());
    let mut seen = FxHashSet::default();
    resting.retain(|sample| {
        seen.insert(sample.values.iter().map(|value| value.map(f64::to_bits)).collect_vec())
    });
    resting
}

/// The values of one readout in the rows that a model learns from.
pub(crate) struct Series {
    /// The rows that have a value.
    pub rows: Vec<u64>,
    pub count: f64,
    pub mean: f64,
    /// For each row, its value less the mean, or 0.
    pub deviations: Vec<f64>,
    /// The sum of the squared deviations.
    pub squares: f64,
    /// About the standard deviation: the unit of the priors of noise and graded effects.
    pub unit: f64,
    /// The unit of the prior of the step from off to on.
    pub step_unit: f64,
}

impl Series {
    fn new(samples: &[Sample], among: &[u64], readout: usize) -> Option<Self> {
        let values =
            bits::ones(among.iter().copied()).filter_map(|row| Some((row, samples[row].values[readout]?)));
        let values = values.collect_vec();
        let count = values.len() as f64;
        let mean = values.iter().map(|(_, value)| value).sum1::<f64>()? / count;
        let (mut rows, mut deviations) = (vec![0; among.len()], vec![0.0; samples.len()]);
        for (row, value) in values {
            insert(&mut rows, row);
            deviations[row] = value - mean;
        }
        let squares = deviations.iter().map(|deviation| deviation * deviation).sum();
        Some(Self { rows, count, mean, deviations, squares, unit: 0.0, step_unit: 0.0 })
    }

    /// The mean of the values in `rows`, or of all if there is none.
    pub fn mean_in(&self, rows: impl Iterator<Item = u64>) -> f64 {
        let (count, sum) = self.total(rows);
        self.mean + sum / count.max(1.0)
    }

    /// How many values lie in `rows`, and the sum of their deviations.
    #[inline(always)]
    pub fn total(&self, rows: impl Iterator<Item = u64>) -> (f64, f64) {
        let (mut count, mut sum) = (0, 0.0);
        for ((word, own), deviations) in rows.zip(&self.rows).zip(self.deviations.chunks(64)) {
            count += (word & own).count_ones();
            sum += bits::ones_in(word & own).map(|row| deviations[row]).sum::<f64>();
        }
        (f64::from(count), sum)
    }
}
