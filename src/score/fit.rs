//! The cost of predicting a readout on or off, summed once for each distinct condition.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use crate::bits::has;
use crate::model::{Dataset, Network, Perturbation};
use crate::simulate::{Batch, Cycle, States, Wiring};

/// The largest [`Discretization::factor`], which keeps every RSS within 63 bits.
pub const MAX_FACTOR: u32 = 100_000;

/// How a scaled value becomes an integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Rounding {
    /// To the nearest integer, with ties to even.
    #[default]
    Round,
    /// Down.
    Floor,
    /// Up.
    Ceil,
}

/// How values in [0, 1] become the integers from which the RSS is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Discretization {
    /// The integer that stands for 1. It is clamped to 1..=[`MAX_FACTOR`].
    pub factor: u32,
    /// What happens to fractions.
    pub rounding: Rounding,
}

impl Default for Discretization {
    fn default() -> Self {
        Self { factor: 100, rounding: Rounding::Round }
    }
}

/// The fit and size of one network.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// The residual sum of squares, over discretised values.
    pub rss: u64,
    /// The mean squared error, over the values as measured.
    pub mse: f64,
    /// The number of regulators, over all clauses.
    pub size: usize,
}

/// The measurements of one readout under one condition. Arrays are indexed by the prediction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cell {
    pub count: usize,
    pub rss: [u64; 2],
    pub squared_error: [f64; 2],
}

impl Cell {
    /// Whether on fits better than off.
    pub fn favors_on(&self) -> bool {
        self.rss[1] < self.rss[0]
    }
}

type Conditions = IndexSet<Perturbation, FxBuildHasher>;

/// A data set, made ready for scoring many networks.
#[derive(Clone, Debug)]
pub struct Fit {
    conditions: Conditions,
    /// The condition of each experiment.
    places: Vec<usize>,
    batch: Batch,
    /// By readout, then by condition.
    cells: Vec<Vec<Cell>>,
    measurements: usize,
    factor: u32,
}

impl Fit {
    /// Prepares `dataset`.
    pub fn new(dataset: &Dataset, discretization: Discretization) -> Self {
        let conditions = dataset.experiments().iter().map(|row| &row.perturbation).unique().sorted();
        let conditions: Conditions = conditions.cloned().collect();
        let places = dataset.experiments().iter().map(|row| conditions.get_index_of(&row.perturbation));
        let places: Vec<usize> = places.map(|place| place.expect("collected above")).collect();
        let factor = discretization.factor.clamp(1, MAX_FACTOR);
        let mut cells = vec![vec![Cell::default(); conditions.len()]; dataset.setup().readouts().len()];
        for (row, readout, value) in dataset.measurements() {
            let scaled = f64::from(factor) * value;
            let level = match discretization.rounding {
                Rounding::Round => scaled.round_ties_even(),
                Rounding::Floor => scaled.floor(),
                Rounding::Ceil => scaled.ceil(),
            } as u64;
            let cell = &mut cells[readout][places[row]];
            cell.count += 1;
            for on in [0, 1_u8] {
                cell.rss[usize::from(on)] += (u64::from(on) * u64::from(factor)).abs_diff(level).pow(2);
                cell.squared_error[usize::from(on)] += (f64::from(on) - value).powi(2);
            }
        }
        let batch = Batch::new(dataset.setup(), conditions.iter());
        Self { conditions, places, batch, cells, measurements: dataset.measurements().count(), factor }
    }

    /// The same for the readouts at these positions alone.
    pub(crate) fn of_readouts(&self, readouts: &[usize]) -> Self {
        let cells: Vec<_> = readouts.iter().map(|&readout| self.cells[readout].clone()).collect();
        let measurements = cells.iter().flatten().map(|cell| cell.count).sum();
        let (conditions, places, batch) = (self.conditions.clone(), self.places.clone(), self.batch.clone());
        Self { conditions, places, batch, cells, measurements, factor: self.factor }
    }

    /// Scores `network`, whose `wiring` must be for the data's setup.
    pub fn score(&self, wiring: &Wiring<'_>, network: &Network) -> Result<Score, Cycle> {
        Ok(Scorer::new(self).score(wiring, network, &wiring.circuit(network)?.evaluate(&self.batch)))
    }

    /// The least MSE of any Boolean model at all: each condition predicted as suits it best.
    pub fn best_boolean_mse(&self) -> f64 {
        let errors = self.cells.iter().flatten().map(|cell| cell.squared_error);
        self.mean(errors.map(|[off, on]| off.min(on)).sum())
    }

    /// The RSS and the squared error of `readout` if it is on in the conditions of `signal`.
    pub(crate) fn cost(&self, readout: usize, signal: &[u64]) -> (u64, f64) {
        self.cells[readout].iter().enumerate().fold((0, 0.0), |(rss, error), (condition, cell)| {
            let on = usize::from(has(signal, condition));
            (rss + cell.rss[on], error + cell.squared_error[on])
        })
    }

    /// The MSE of predictions in [0, 1], given by readout and then by condition.
    pub(crate) fn mse_of(&self, predictions: &[Vec<f64>]) -> f64 {
        let errors = self.cells.iter().flatten().zip(predictions.iter().flatten()).map(|(cell, &share)| {
            // (p − x)² = p(1 − x)² + (1 − p)x² − p(1 − p)
            let [off, on] = cell.squared_error;
            (share * on + (1.0 - share) * off - cell.count as f64 * share * (1.0 - share)).max(0.0)
        });
        self.mean(errors.sum())
    }

    pub(crate) fn mean(&self, squared_error: f64) -> f64 {
        squared_error / self.measurements.max(1) as f64
    }

    pub(crate) fn measurements(&self) -> usize {
        self.measurements
    }

    /// What one unit of squared error is worth in RSS.
    pub(crate) fn scale(&self) -> f64 {
        f64::from(self.factor).powi(2)
    }

    pub(crate) fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    pub(crate) fn condition_of(&self, experiment: usize) -> usize {
        self.places[experiment]
    }

    pub(crate) fn batch(&self) -> &Batch {
        &self.batch
    }

    pub(crate) fn cells(&self, readout: usize) -> &[Cell] {
        &self.cells[readout]
    }
}

/// Scores networks one after another. Each is mostly like the one before, so a readout whose signal
/// has not changed keeps its cost.
pub(crate) struct Scorer<'a> {
    fit: &'a Fit,
    /// The latest signal of each readout, one after the other, and their costs.
    signals: Vec<u64>,
    costs: Vec<Option<(u64, f64)>>,
}

impl<'a> Scorer<'a> {
    pub fn new(fit: &'a Fit) -> Self {
        let readouts = fit.cells.len();
        Self { fit, signals: vec![0; readouts * fit.batch.words()], costs: vec![None; readouts] }
    }

    /// Scores `network`, which has `states` in the data's conditions.
    pub fn score(&mut self, wiring: &Wiring<'_>, network: &Network, states: &States) -> Score {
        let (mut rss, mut squared_error, words) = (0, 0.0, self.fit.batch.words());
        for (readout, &species) in wiring.readouts().iter().enumerate() {
            let (signal, latest) = (states.row(species), &mut self.signals[readout * words..][..words]);
            if signal != latest {
                latest.copy_from_slice(signal);
                self.costs[readout] = None;
            }
            let cost = self.costs[readout].get_or_insert_with(|| self.fit.cost(readout, signal));
            rss += cost.0;
            squared_error += cost.1;
        }
        Score { rss, mse: self.fit.mean(squared_error), size: wiring.catalog().size(network) }
    }
}
