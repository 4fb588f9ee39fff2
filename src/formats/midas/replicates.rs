//! Replicates that disagree. No network can fit both, so they often point to a mislabelled row.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::model::{Dataset, Experiment, Perturbation};

/// A value up to this is clearly off, and one as far from 1 clearly on.
const CLEARLY_OFF: f64 = 0.4;

/// A readout that was clearly off in one experiment, and clearly on in another just like it.
#[derive(Clone, Debug, PartialEq)]
pub struct Disagreement<'a> {
    /// What the experiments had in common.
    pub perturbation: &'a Perturbation,
    /// The name of the readout.
    pub readout: &'a str,
    /// Its lowest value, which is at most 0.4.
    pub low: f64,
    /// Its highest value, which is at least 0.6.
    pub high: f64,
}

/// The disagreements in `dataset`, widest first.
pub fn disagreements(dataset: &Dataset) -> Vec<Disagreement<'_>> {
    let mut groups = IndexMap::<_, Vec<&Experiment>>::new();
    for experiment in dataset.experiments() {
        groups.entry(&experiment.perturbation).or_default().push(experiment);
    }
    let readouts = dataset.setup().readouts().iter().enumerate();
    let cells = groups.iter().filter(|(_, replicates)| replicates.len() > 1).cartesian_product(readouts);
    let found = cells.filter_map(|((perturbation, replicates), (index, readout))| {
        let (low, high) =
            replicates.iter().filter_map(|experiment| experiment.values[index]).minmax().into_option()?;
        (low <= CLEARLY_OFF && high >= 1.0 - CLEARLY_OFF).then_some(Disagreement {
            perturbation,
            readout,
            low,
            high,
        })
    });
    found.sorted_by(|a, b| (b.high - b.low).total_cmp(&(a.high - a.low))).collect()
}
