//! Measurements as they were made: at any times, in any units, and with every replicate.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::setup::Projection;
use super::{Cue, Dataset, Experiment, Perturbation, Setup};

/// What was measured under one perturbation at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The cues that were present.
    pub perturbation: Perturbation,
    /// The time, in the file's unit.
    pub time: f64,
    /// A finite value for each readout of the setup, in the file's units, or `None` where it is missing.
    pub values: Vec<Option<f64>>,
}

/// The user's own names for the cues and readouts of a setup, for writing results.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Labels {
    /// For each cue, what follows `TR:` in its heading, such as `trametinib` or `MEKi:Inhibitors`.
    pub cues: Vec<String>,
    /// For each readout, what follows `DV:` in its heading, such as `p-AKT (75)`.
    pub readouts: Vec<String>,
}

/// The samples of one cell line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurements {
    /// The cues and readouts, as the prior spells them. Those that it lacks are here too.
    pub setup: Setup,
    /// The samples that have a value, in the order of their rows. Where all are at time 0, they are
    /// steady states.
    pub samples: Vec<Sample>,
    /// What the files call the cues and readouts.
    pub labels: Labels,
    /// The cues that are solvents or media, such as DMSO, and stand for no species.
    pub vehicles: Vec<Cue>,
}

impl From<&Dataset> for Measurements {
    /// The experiments as steady states, with the cues and readouts named after their species.
    fn from(dataset: &Dataset) -> Self {
        let setup = dataset.setup().clone();
        let samples = dataset.experiments().iter().map(|Experiment { perturbation, values }| Sample {
            perturbation: perturbation.clone(),
            time: 0.0,
            values: values.clone(),
        });
        let cues = setup
            .stimuli()
            .iter()
            .map(|name| format!("{name}:Stimuli"))
            .chain(setup.inhibitors().iter().map(|name| format!("{name}i:Inhibitors")));
        let labels = Labels { cues: cues.collect(), readouts: setup.readouts().to_vec() };
        Self { setup, samples: samples.collect(), labels, vehicles: Vec::new() }
    }
}

impl Measurements {
    /// The samples of all `parts` under `setup`, matched by name. A cue that a part lacks is absent
    /// there, and a readout missing. Each label is that of the first part that has one.
    pub(crate) fn join(parts: &[&Self], setup: &Setup) -> Self {
        let (mut samples, mut vehicles) = (Vec::new(), Vec::new());
        let (mut cues, mut readouts) = (vec![None; setup.cues().len()], vec![None; setup.readouts().len()]);
        for part in parts {
            let projection = Projection::new(&part.setup, setup);
            samples.extend(part.samples.iter().map(|sample| Sample {
                perturbation: projection.perturbation(&sample.perturbation),
                time: sample.time,
                values: projection.values(&sample.values),
            }));
            vehicles.extend(part.vehicles.iter().filter_map(|cue| projection.cues[cue.index()]));
            for (cue, label) in projection.cues.iter().zip(&part.labels.cues) {
                cue.iter().for_each(|cue| _ = cues[cue.index()].get_or_insert(label));
            }
            for (label, old) in readouts.iter_mut().zip(&projection.readouts) {
                *label = label.or(old.map(|old| &part.labels.readouts[old]));
            }
        }
        let [cues, readouts] = [cues, readouts].map(|labels| {
            labels
                .into_iter()
                .map(|label| label.expect("the setup has only what a part has").clone())
                .collect()
        });
        let vehicles = vehicles.into_iter().sorted().dedup().collect();
        Self { setup: setup.clone(), samples, labels: Labels { cues, readouts }, vehicles }
    }

    /// The times at which something was measured, in order.
    pub fn times(&self) -> Vec<f64> {
        let times = self.samples.iter().map(|sample| sample.time).dedup();
        times.sorted_by(f64::total_cmp).dedup().collect()
    }
}
