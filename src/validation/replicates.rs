//! What replicates show: the noise, and so how wide a tolerance should be; and disagreements, which
//! no network can fit, and which often point to a mislabelled row.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use crate::model::{Dataset, Perturbation};

/// With fewer degrees of freedom, replicates say too little of the noise.
const LEAST_FREEDOM: usize = 5;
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

/// The values of each readout under each condition, in the order of their first measurement.
fn replicates(dataset: &Dataset) -> IndexMap<(&Perturbation, usize), Vec<f64>, FxBuildHasher> {
    let mut replicates = IndexMap::<_, Vec<_>, _>::default();
    for (row, readout, value) in dataset.measurements() {
        replicates.entry((&dataset.experiments()[row].perturbation, readout)).or_default().push(value);
    }
    replicates
}

/// The disagreements in `dataset`, widest first.
pub fn disagreements(dataset: &Dataset) -> Vec<Disagreement<'_>> {
    let found = replicates(dataset).into_iter().filter_map(|((perturbation, readout), values)| {
        let (low, high) = values.into_iter().minmax().into_option()?;
        let readout = &dataset.setup().readouts()[readout];
        let is_clear = low <= CLEARLY_OFF && high >= 1.0 - CLEARLY_OFF;
        is_clear.then_some(Disagreement { perturbation, readout, low, high })
    });
    found.sorted_by(|a, b| (b.high - b.low).total_cmp(&(a.high - a.low))).collect()
}

/// How much replicates scatter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Noise {
    /// The standard deviation of a measurement, pooled over conditions and readouts.
    pub deviation: f64,
    /// The measurements that repeat an earlier one.
    pub degrees_of_freedom: usize,
    #[serde(skip)]
    measurements: usize,
}

impl Noise {
    /// `None` if too few measurements are repeated, or if the repeats are mere copies.
    pub fn new(dataset: &Dataset) -> Option<Self> {
        let replicates = replicates(dataset);
        let scatter = |values: &Vec<f64>| {
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
        };
        let measurements = dataset.measurements().count();
        let degrees_of_freedom = measurements - replicates.len();
        let varied = replicates.values().any(|values| !values.iter().all_equal());
        (varied && degrees_of_freedom >= LEAST_FREEDOM).then(|| {
            let variance = replicates.values().map(scatter).sum::<f64>() / degrees_of_freedom as f64;
            Self { deviation: variance.sqrt(), degrees_of_freedom, measurements }
        })
    }

    /// The standard error of a sum of squares with this `mse`, as a share of that sum: the tolerance
    /// within which a repeat of the whole study could not be trusted to rank networks.
    pub fn tolerance(&self, mse: f64) -> f64 {
        // For a misfit r and normal noise e, the variance of (r + e)² is 4r²σ² + 2σ⁴.
        let variance = self.deviation.powi(2);
        let misfit = (mse - variance).max(0.0);
        ((4.0 * misfit * variance + 2.0 * variance.powi(2)) / self.measurements as f64).sqrt() / mse
    }
}
