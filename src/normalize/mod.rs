//! Raw measurements to [0, 1], by the method of CellNOpt (Saez-Rodriguez et al. 2009).
//!
//! A Boolean model asks whether a signal responded, not how bright it was. So each value x is
//! compared with a reference r, and its relative change f = |x − r| / r goes through the Hill curve
//! h = fⁿ / (Kⁿ + fⁿ), which is ½ at a change of K. A weak signal is then trusted less: with
//! p = x / M, for the readout's largest value M, the result is ±h · p / (K₀ + p).

mod references;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::{Context, Stopped};
use references::References;

/// What a value is compared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reference {
    /// The same condition at time 0; failing that, the one with the same inhibitors and no
    /// stimulus; failing that, the untreated one.
    #[default]
    TimeZero,
    /// The condition with the same inhibitors and no stimulus, at the same time.
    Control,
    /// Nothing: the value is a log₂ fold change already, and is not weighted by its strength.
    Log2Ratio,
}

/// The parameters of the method. The defaults are CellNOpt's.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// What a value is compared with.
    pub reference: Reference,
    /// K: the relative change that gives ½. It is above 0.
    pub ec50: f64,
    /// n: how steep the curve is. It is above 0.
    pub hill: f64,
    /// K₀: the fraction of a readout's largest value at which a result is halved, or 0 for never.
    pub noise: f64,
    /// Values below this are missing. Giving it also says that the values are intensities, so
    /// that negative ones, as background subtraction leaves, are not refused.
    pub detection: Option<f64>,
    /// Values above this are missing.
    pub saturation: Option<f64>,
    /// Leave a decrease negative, instead of 0 as learning needs it.
    pub keep_signs: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            reference: Reference::TimeZero,
            ec50: 0.5,
            hill: 2.0,
            noise: 0.0,
            detection: None,
            saturation: None,
            keep_signs: false,
        }
    }
}

/// How a sample was treated. Treatments and doses are numbered in any way that tells them apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Condition {
    /// The cell line. Each is normalised by itself.
    pub cell_line: usize,
    /// Each stimulus that was present, with its dose, in order.
    pub stimuli: Vec<(usize, u64)>,
    /// Each inhibitor that was present, with its dose, in order.
    pub inhibitors: Vec<(usize, u64)>,
}

/// The raw values of one condition at one time.
#[derive(Clone, Debug)]
pub(crate) struct Sample<'a> {
    /// How it was treated.
    pub condition: Condition,
    /// When it was measured.
    pub time: f64,
    /// A place for each readout.
    pub values: &'a [Option<f64>],
}

/// What became of one readout's values after time 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// The name of the readout.
    pub readout: String,
    /// How many have a result.
    pub normalized: usize,
    /// How many of those are decreases, which become 0 unless signs are kept.
    pub decreases: usize,
    /// How many were below detection or above saturation, and are now missing.
    pub out_of_range: usize,
    /// How many had no value to be compared with, and are now missing.
    pub without_reference: usize,
}

/// For each sample, a place for each readout.
pub(crate) type Values = Vec<Vec<Option<f64>>>;

/// Why values cannot be normalised. Samples and readouts are given by their indices.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Error {
    /// An intensity is negative.
    #[error("the value is negative, so it is no intensity")]
    Negative { sample: usize, readout: usize },
    /// A change from 0 has no relative size.
    #[error("the reference is 0, so there is no relative change")]
    ZeroReference { sample: usize, readout: usize },
    /// No sample can serve as the reference.
    #[error("the condition has no reference")]
    NoReference { sample: usize },
    /// Time 0 is the reference, and there is no other.
    #[error("every row is at time 0, so none can be compared with an earlier one")]
    OnlyTimeZero,
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// Normalises `samples`, each of which has a place for all the `readouts`.
///
/// Time 0 is the baseline, unless all samples are at that time: then they are steady states.
pub(crate) fn normalize(
    samples: &[Sample<'_>],
    readouts: &[String],
    options: &Options,
    context: &Context,
) -> Result<(Values, Vec<Tally>), Error> {
    let is_steady = !samples.is_empty() && samples.iter().all(|sample| sample.time == 0.0);
    if is_steady && options.reference == Reference::TimeZero {
        return Err(Error::OnlyTimeZero);
    }
    let are_intensities = options.reference != Reference::Log2Ratio;
    if are_intensities && options.detection.is_none() {
        for (sample, Sample { values, .. }) in samples.iter().enumerate() {
            if let Some(readout) = values.iter().position(|value| value.is_some_and(|value| value < 0.0)) {
                return Err(Error::Negative { sample, readout });
            }
        }
    }
    let references = References::new(samples);
    let largest = largest_values(samples, readouts.len(), options);
    let mut tallies =
        readouts.iter().map(|name| Tally { readout: name.clone(), ..Tally::default() }).collect_vec();

    let mut normalize_value = |sample: usize, readout: usize, reference: Option<&[Option<f64>]>| {
        let Sample { condition, time, values } = &samples[sample];
        let (Some(value), tally) = (values[readout], &mut tallies[readout]) else { return Ok(None) };
        if *time == 0.0 && !is_steady {
            return Ok(Some(0.0));
        } else if !options.is_in_range(value) {
            tally.out_of_range += 1;
            return Ok(None);
        }
        let (change, weight) = if are_intensities {
            match reference.ok_or(Error::NoReference { sample })?[readout] {
                Some(reference) if reference > 0.0 => (
                    (value - reference) / reference,
                    options.weight(value, largest[&condition.cell_line][readout]),
                ),
                Some(_) if options.detection.is_none() => {
                    return Err(Error::ZeroReference { sample, readout });
                }
                _ => {
                    tally.without_reference += 1;
                    return Ok(None);
                }
            }
        } else {
            (value.exp2() - 1.0, 1.0)
        };
        let size = options.response(change.abs()) * weight;
        tally.normalized += 1;
        tally.decreases += usize::from(change < 0.0 && size > 0.0);
        let decrease = if options.keep_signs { 0.0 - size } else { 0.0 };
        Ok(Some(if change >= 0.0 { size } else { decrease }))
    };
    let values = samples.iter().enumerate().map(|(index, sample)| {
        context.watch(index)?;
        let reference = references.of(sample, options.reference);
        (0..readouts.len()).map(|readout| normalize_value(index, readout, reference)).collect()
    });
    Ok((values.try_collect()?, tallies))
}

impl Options {
    fn is_in_range(&self, value: f64) -> bool {
        self.detection.is_none_or(|least| value >= least) && self.saturation.is_none_or(|most| value <= most)
    }

    /// The Hill curve, in the form that stays finite for any change.
    fn response(&self, change: f64) -> f64 {
        1.0 / (1.0 + (self.ec50 / change).powf(self.hill))
    }

    fn weight(&self, value: f64, largest: f64) -> f64 {
        let strength = if value > 0.0 { value / largest } else { 0.0 };
        if self.noise == 0.0 { 1.0 } else { strength / (self.noise + strength) }
    }
}

/// For each cell line, each readout's largest value in range.
fn largest_values(samples: &[Sample<'_>], readouts: usize, options: &Options) -> FxHashMap<usize, Vec<f64>> {
    let mut largest = FxHashMap::default();
    for sample in samples {
        let largest = largest.entry(sample.condition.cell_line).or_insert_with(|| vec![0f64; readouts]);
        for (largest, value) in largest.iter_mut().zip(sample.values) {
            *largest = largest.max(value.filter(|&value| options.is_in_range(value)).unwrap_or(0.0));
        }
    }
    largest
}
