//! How a network meets measurements: a readout's value is an off level, plus its prediction times
//! the rise to an on level. Both are fitted for each readout at each time, by least squares.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::scaffold::Scaffold;
use super::walk::Objective;
use crate::attractors::Questions;
use crate::groups::group_by;
use crate::model::Species;

/// The loss that one nat of log-likelihood is worth. It sets the temperatures of a search.
const NAT: f64 = 0.15;
/// The belief that a readout does not respond counts as much as this many values.
const SHRINKAGE: f64 = 0.5;
/// No network is believed to explain more than all but this share of a readout's variance.
const NOISE_FLOOR: f64 = 0.02;

/// One measurement after the stimuli, on the fitted scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Value {
    pub condition: usize,
    pub readout: usize,
    pub time: f64,
    pub value: f64,
    /// The fold that holds it out, if there are folds.
    pub fold: Option<usize>,
}

/// The values of one readout at one time.
struct Series {
    time: f64,
    mean: f64,
    /// Each value's condition, and the value less the mean.
    deviations: Vec<(usize, f64)>,
}

impl Series {
    /// The off level and the rise, and by how much they lower the sum of squares. `predictions` are by condition.
    fn fit(&self, predictions: &[f64]) -> ([f64; 2], f64) {
        let (mut sum, mut squares, mut products) = (0.0, 0.0, 0.0);
        for &(condition, deviation) in &self.deviations {
            let prediction = predictions[condition];
            (sum, squares, products) =
                (sum + prediction, squares + prediction * prediction, products + prediction * deviation);
        }
        let share = sum / self.deviations.len() as f64;
        let rise = products.max(0.0) / (squares - share * sum + SHRINKAGE);
        ([self.mean - share * rise, rise], rise * products)
    }
}

struct Readout {
    series: Vec<Series>,
    count: f64,
    squares: f64,
    /// Where the predictions start for each species that can stand for it.
    probes: Vec<usize>,
}

impl Readout {
    /// Where the predictions start that fit it best, and the share of its variance that they leave.
    fn best(&self, predictions: &[f64]) -> (usize, f64) {
        let explained =
            |start: usize| self.series.iter().map(|one| one.fit(&predictions[start..]).1).sum::<f64>();
        let left = self
            .probes
            .iter()
            .map(|&start| (start, 1.0 - explained(start) / self.squares.max(f64::MIN_POSITIVE)));
        left.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a readout can stand for itself")
    }
}

/// Minus the log-likelihood of some values, with a term for each readout.
pub(super) struct Misfit {
    questions: Questions,
    readouts: Vec<Readout>,
}

impl Misfit {
    /// It asks for every readout in all `conditions`, whichever the `values` are from.
    pub fn new<'a>(
        scaffold: &Scaffold,
        conditions: &[Vec<(Species, bool)>],
        values: impl Iterator<Item = &'a Value>,
    ) -> Self {
        let (by_readout, mut asked, mut readouts) =
            (group_by(values, |one| one.readout), Vec::new(), Vec::new());
        for readout in 0..scaffold.readouts.len() {
            let by_time = group_by(by_readout.get(&readout).into_iter().flatten(), |one| one.time.to_bits());
            let series = by_time.values().map(|values| {
                let mean = values.iter().map(|one| one.value).sum::<f64>() / values.len() as f64;
                Series {
                    time: values[0].time,
                    mean,
                    deviations: values.iter().map(|one| (one.condition, one.value - mean)).collect(),
                }
            });
            let (series, mut probes) = (series.collect_vec(), Vec::new());
            for species in scaffold.probes(readout) {
                probes.push(asked.len());
                asked.extend((0..conditions.len()).map(|condition| (condition, species)));
            }
            let deviations = series.iter().flat_map(|one| &one.deviations).map(|&(_, deviation)| deviation);
            let (count, squares) = (deviations.clone().count() as f64, deviations.map(|one| one * one).sum());
            readouts.push(Readout { series, count, squares, probes });
        }
        Self { questions: Questions::new(scaffold.model.names().len(), conditions, asked), readouts }
    }

    /// What `predictions` expect of `value`, and what the mean does; unless its readout was never
    /// measured at its time.
    pub fn expect(&self, predictions: &[f64], value: &Value) -> Option<[f64; 2]> {
        let readout = &self.readouts[value.readout];
        let series = readout.series.iter().find(|one| one.time == value.time)?;
        let predictions = &predictions[readout.best(predictions).0..];
        let [off, rise] = series.fit(predictions).0;
        Some([off + rise * predictions[value.condition], series.mean])
    }
}

impl Objective for Misfit {
    fn questions(&self) -> &Questions {
        &self.questions
    }

    fn losses(&self, predictions: &[f64], losses: &mut Vec<f64>) {
        let nats = |readout: &Readout| {
            readout.count / 2.0 * (readout.best(predictions).1.max(0.0) / NOISE_FLOOR).ln_1p()
        };
        losses.clear();
        losses.extend(self.readouts.iter().map(|readout| NAT * nats(readout)));
    }

    fn nat(&self) -> Option<f64> {
        Some(NAT)
    }

    fn figure(&self, loss: f64) -> f64 {
        -loss / NAT
    }
}
