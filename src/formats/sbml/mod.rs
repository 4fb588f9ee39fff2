//! SBML Level 3 with the package `qual` (Chaouiya et al. 2013), for Boolean models.
//!
//! A species is a `qualitativeSpecies`, and its rule a `transition` whose function terms are
//! MathML. An `id` can hold only letters, digits and `_`, so the true name goes in `name`.

mod math;
mod read;
mod write;
mod xml;

pub use read::read;
pub(super) use read::{Document, parse};
pub use write::write;
