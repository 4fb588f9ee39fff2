//! The things that the methods speak of, with no I/O and no solver.

mod dataset;
mod family;
pub mod feedback;
mod frequency;
mod measurements;
mod network;
mod paths;
mod prior;
mod setup;
mod species;

pub use dataset::{Dataset, Experiment};
pub use family::{Family, Member};
pub use frequency::Frequency;
pub use measurements::{Labels, Measurements, Sample};
pub use network::{Catalog, Clause, ClauseId, Network, Regulator};
pub use prior::{Edge, Prior, Sign};
pub(crate) use setup::Projection;
pub use setup::{Cue, Perturbation, Setup, SetupError};
pub use species::{Names, Species, UnknownName};
