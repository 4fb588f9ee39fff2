//! Measurements at one time point, scaled to [0, 1]: what a network with binary levels is fitted to.

use super::setup::Projection;
use super::{Perturbation, Setup};

/// One perturbation, and what was measured under it.
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    /// The cues that were present.
    pub perturbation: Perturbation,
    /// A value in [0, 1] for each readout of the setup, or `None` where it is missing.
    pub values: Vec<Option<f64>>,
}

/// Experiments that share a setup. Repeated conditions each count.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    setup: Setup,
    experiments: Vec<Experiment>,
}

impl Dataset {
    /// A data set of `experiments`.
    ///
    /// # Panics
    ///
    /// If an experiment lacks a place for each readout, or has a value outside [0, 1]. The
    /// readers in [`crate::formats`] turn both into errors first.
    pub fn new(setup: Setup, experiments: Vec<Experiment>) -> Self {
        for Experiment { values, .. } in &experiments {
            assert_eq!(values.len(), setup.readouts().len(), "one value for each readout");
            assert!(values.iter().flatten().all(|value| (0.0..=1.0).contains(value)), "values lie in [0, 1]");
        }
        Self { setup, experiments }
    }

    /// The experiments of several data sets, matched by name. A cue that one lacks is absent there, and
    /// a readout missing.
    pub fn join(datasets: &[Self]) -> Self {
        let setup = Setup::union(datasets.iter().map(Self::setup));
        let experiments = datasets.iter().flat_map(|dataset| dataset.project(&setup).experiments).collect();
        Self { setup, experiments }
    }

    /// The stimuli, inhibitors and readouts.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The experiments, in order.
    pub fn experiments(&self) -> &[Experiment] {
        &self.experiments
    }

    /// Each value that is present, with the index of its experiment and of its readout.
    pub fn measurements(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.experiments.iter().enumerate().flat_map(|(row, experiment)| {
            let values = experiment.values.iter().enumerate();
            values.filter_map(move |(readout, value)| Some((row, readout, (*value)?)))
        })
    }

    /// The MSE of each readout's own mean, which a model has to beat.
    pub fn variance(&self) -> f64 {
        let squares = (0..self.setup.readouts().len()).map(|readout| {
            let values = self.experiments.iter().filter_map(|experiment| experiment.values[readout]);
            let mean = values.clone().sum::<f64>() / values.clone().count() as f64;
            values.map(|value| (value - mean).powi(2)).sum::<f64>()
        });
        squares.sum::<f64>() / self.measurements().count().max(1) as f64
    }

    /// The same experiments under `setup`, matched by name. Cues and readouts that it lacks
    /// are dropped; those that only it has are absent and missing.
    #[must_use]
    pub fn project(&self, setup: &Setup) -> Self {
        let projection = Projection::new(&self.setup, setup);
        let experiments = self.experiments.iter().map(|experiment| Experiment {
            perturbation: projection.perturbation(&experiment.perturbation),
            values: projection.values(&experiment.values),
        });
        Self { setup: setup.clone(), experiments: experiments.collect() }
    }
}
