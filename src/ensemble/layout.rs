//! Perturbations at their times, packed a row to a bit.

use itertools::Itertools;

use crate::bits::insert;
use crate::model::{Perturbation, Setup};
use crate::simulate::Batch;

/// The rows of a table, as the sets of rows that have each cue and each time.
pub(crate) struct Layout {
    pub batch: Batch,
    /// For each row, the position of the nearest of the model's times.
    pub times: Vec<usize>,
    /// For each position, and one past the last, the rows at that time or later.
    since: Vec<Vec<u64>>,
}

impl Layout {
    /// Packs `rows` for a model that was fitted at `times`, which are in order.
    pub fn new<'a>(
        setup: &Setup,
        times: &[f64],
        rows: impl ExactSizeIterator<Item = (&'a Perturbation, f64)>,
    ) -> Self {
        let mut batch = Batch::untreated(setup, rows.len());
        let mut since = vec![vec![0; batch.words()]; times.len() + 1];
        let mut positions = Vec::new();
        for (row, (perturbation, time)) in rows.enumerate() {
            // Inhibitors are given beforehand, and the clock starts with the stimuli.
            let has_acted = |&cue: &_| !(is_resting(time, times) && setup.is_stimulus(cue));
            perturbation.present().filter(has_acted).for_each(|cue| batch.set(row, cue));
            let distances = times.iter().map(|known| (known - time).abs());
            let is_like = |position: usize| is_resting(times[position], times) == is_resting(time, times);
            let nearest = distances.enumerate().min_by(|(one, near), (other, far)| {
                is_like(*other).cmp(&is_like(*one)).then(near.total_cmp(far))
            });
            positions.push(nearest.map_or(0, |(position, _)| position));
            since[..=positions[row]].iter_mut().for_each(|rows| insert(rows, row));
        }
        Self { batch, times: positions, since }
    }

    /// How many times the model has.
    pub fn time_count(&self) -> usize {
        self.since.len() - 1
    }

    /// The rows from the time at position `first` to that at `last`.
    pub fn during(&self, first: usize, last: usize) -> impl Iterator<Item = u64> + Clone {
        self.since[first].iter().zip_eq(&self.since[last + 1]).map(|(since, after)| since & !after)
    }
}

/// Whether `time` is before the stimuli. Where nothing was measured later, 0 is a steady state.
pub(super) fn is_resting(time: f64, times: &[f64]) -> bool {
    time <= 0.0 && times.last().is_some_and(|&last| last > 0.0)
}
