//! The measurements that no network of a prior can explain, and whether more edges could.

use crate::learn::edges::{self, Unexplained};
use crate::learn::{Error, Problem, Search};
use crate::model::Dataset;
use crate::{Context, Outcome};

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

/// The measurements that no admissible network explains. It is an error if no network is admissible.
pub fn unexplained(problem: &Problem, context: &Context) -> Result<Outcome<Vec<Unexplained>>, Error> {
    let found = edges::unexplained(problem, context);
    let decided = problem.dataset().measurements().filter(|(_, _, value)| *value != 0.5);
    if found.is_proved() && found.value().len() == decided.count() {
        // That is how contradictory requirements show, and the search names them.
        _ = Search::new(problem).optimum(context)?;
    }
    Ok(found)
}
