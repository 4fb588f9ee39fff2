//! What a tolerance is a share of.
//!
//! A tolerance is relative to the least RSS, much of which no network could avoid. And how wide
//! it should be depends on the noise, which only replicates can show.

use itertools::Itertools;
use serde::Serialize;

use crate::learn::Problem;
use crate::model::Dataset;
use crate::score::{Discretization, Fit};

/// With fewer degrees of freedom, replicates say too little of the noise.
const LEAST_FREEDOM: usize = 5;

/// The RSS that every network of a problem has, in two parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Floor {
    /// From the readouts that no stimulus reaches, including those that the prior lacks.
    pub unreachable: u64,
    /// From the other readouts, even if each condition were predicted as suits it best.
    pub boolean: u64,
}

impl Floor {
    /// The floor of `problem`, which was made with `discretization`.
    pub fn new(problem: &Problem, discretization: Discretization) -> Self {
        let (fit, unreachable) =
            (Fit::new(problem.dataset(), discretization), problem.unreachable_readouts());
        let (unreachable, mut floor) = (unreachable.collect_vec(), Self::default());
        for (readout, name) in problem.dataset().setup().readouts().iter().enumerate() {
            let costs = fit.cells(readout).iter().map(|cell| cell.rss);
            if unreachable.contains(&name.as_str()) {
                floor.unreachable += costs.map(|[off, _]| off).sum::<u64>();
            } else {
                floor.boolean += costs.map(|[off, on]| off.min(on)).sum::<u64>();
            }
        }
        floor
    }

    /// Both parts together.
    pub fn total(&self) -> u64 {
        self.unreachable + self.boolean
    }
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
        let mut replicates = indexmap::IndexMap::<_, Vec<f64>>::new();
        for (row, readout, value) in dataset.measurements() {
            replicates.entry((&dataset.experiments()[row].perturbation, readout)).or_default().push(value);
        }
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
