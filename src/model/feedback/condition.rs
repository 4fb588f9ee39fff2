//! What is held in an experiment, and what is expected of it.

use crate::model::Species;

/// One experiment on a network with feedback.
#[derive(Clone, Debug, Default, PartialEq)]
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions {
    /// The species that are scored.
    pub readouts: Vec<Species>,
    /// The experiments. Each has a place for every readout.
    pub rows: Vec<Condition>,
}

impl Conditions {
    /// How many expected values there are.
    pub fn measurements(&self) -> usize {
        self.rows.iter().flat_map(|row| &row.expected).flatten().count()
    }
}
