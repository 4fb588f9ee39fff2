//! Finding the values with which a sample is compared.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Condition, Reference, Sample};
use crate::groups::group_by;

/// The mean values of each condition and time that could be a reference.
pub(super) struct References(FxHashMap<(Condition, u64), Vec<Option<f64>>>);

impl References {
    pub fn new(samples: &[Sample<'_>]) -> Self {
        let usable =
            samples.iter().filter(|sample| sample.time == 0.0 || sample.condition.stimuli.is_empty());
        // A row without values is a placeholder, and must not hide the next choice of reference.
        let usable = usable.filter(|sample| sample.values.iter().any(Option::is_some));
        let groups = group_by(usable, |sample| (sample.condition.clone(), key(sample.time)));
        Self(groups.into_iter().map(|(key, replicates)| (key, means(&replicates))).collect())
    }

    /// The reference of `sample`, with a place for each readout.
    pub fn of(&self, sample: &Sample<'_>, reference: Reference) -> Option<&[Option<f64>]> {
        let own = sample.condition.clone();
        let unstimulated = Condition { stimuli: Vec::new(), ..own.clone() };
        let untreated = Condition { inhibitors: Vec::new(), ..unstimulated.clone() };
        let at = |condition, time| self.0.get(&(condition, key(time))).map(Vec::as_slice);
        match reference {
            Reference::TimeZero => {
                [own, unstimulated, untreated].into_iter().find_map(|condition| at(condition, 0.0))
            }
            Reference::Control => at(unstimulated, sample.time),
            Reference::Log2Ratio => None,
        }
    }
}

/// The bits of `time`, with one spelling of zero.
fn key(time: f64) -> u64 {
    (time + 0.0).to_bits()
}

fn means(replicates: &[&Sample<'_>]) -> Vec<Option<f64>> {
    let mean = |readout: usize| {
        let values = replicates.iter().filter_map(|sample| sample.values[readout]).collect_vec();
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        mean.is_finite().then_some(mean)
    };
    (0..replicates[0].values.len()).map(mean).collect()
}
