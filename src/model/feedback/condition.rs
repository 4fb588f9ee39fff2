//! What is held in an experiment, and what is expected of it.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use crate::model::{Dataset, Species};

/// One experiment on a network with feedback.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Condition {
    /// What it is called.
    pub name: String,
    /// The species that are held on or off, each at most once.
    pub held: Vec<(Species, bool)>,
    /// A value in [0, 1] for each readout, or `None` where it was not measured.
    pub expected: Vec<Option<f64>>,
}

impl Condition {
    /// The value at which `species` is held, if it is.
    pub fn holds(&self, species: Species) -> Option<bool> {
        self.held.iter().find(|(other, _)| *other == species).map(|&(_, value)| value)
    }
}

/// Experiments with the same readouts.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Conditions {
    /// The species that are scored.
    pub readouts: Vec<Species>,
    /// The experiments. Each has a place for every readout.
    pub rows: Vec<Condition>,
}

impl Conditions {
    /// The experiments of `dataset`, numbered from 1, with names turned into species by `resolve`.
    /// A stimulus is held on or off, and an inhibited species is held off.
    pub fn from_dataset<E>(
        dataset: &Dataset,
        mut resolve: impl FnMut(&str) -> Result<Species, E>,
    ) -> Result<Self, E> {
        let setup = dataset.setup();
        let mut all =
            |names: &[String]| names.iter().map(|name| resolve(name)).collect::<Result<Vec<_>, E>>();
        let cues = [all(setup.stimuli())?, all(setup.inhibitors())?].concat();
        let (always_on, readouts) = (all(setup.always_on())?, all(setup.readouts())?);
        let rows = dataset.experiments().iter().zip(1..).map(|(experiment, number): (_, usize)| {
            let mut held: IndexMap<_, _> = always_on.iter().map(|&species| (species, true)).collect();
            for (cue, &species) in setup.cues().zip(&cues) {
                let present = experiment.perturbation.has(cue);
                if present || setup.is_stimulus(cue) {
                    held.insert(species, present && setup.is_stimulus(cue));
                }
            }
            Condition {
                name: number.to_string(),
                held: held.into_iter().collect(),
                expected: experiment.values.clone(),
            }
        });
        Ok(Self { readouts, rows: rows.collect() })
    }

    /// The species that some condition holds, in order.
    pub fn held_species(&self) -> Vec<Species> {
        let held = self.rows.iter().flat_map(|row| &row.held).map(|&(species, _)| species);
        held.map(Species::index).collect::<FixedBitSet>().ones().map(Species::new).collect()
    }

    /// How many expected values there are.
    pub fn measurements(&self) -> usize {
        self.rows.iter().flat_map(|row| &row.expected).flatten().count()
    }
}
