//! Whether more edges could explain a measurement that no network of a prior does.

use crate::learn::edges::Unexplained;
use crate::model::Dataset;

/// Why no network predicts a measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    /// The prior lacks an edge upstream of the readout.
    Edge,
    /// The readout is itself inhibited there, so it is off whatever the edges.
    OwnInhibitor,
    /// The readout is itself a stimulus, or always on, so the edges into it play no part.
    OwnStimulus,
}

impl Gap {
    /// The gap that `measurement` of `dataset` points to.
    pub fn of(measurement: &Unexplained, dataset: &Dataset) -> Self {
        let (setup, experiment) = (dataset.setup(), &dataset.experiments()[measurement.experiment]);
        let name = &setup.readouts()[measurement.readout];
        if setup.inhibitor(name).is_some_and(|cue| experiment.perturbation.has(cue)) {
            Self::OwnInhibitor
        } else if setup.stimulus(name).is_some() || setup.always_on().contains(name) {
            Self::OwnStimulus
        } else {
            Self::Edge
        }
    }
}
