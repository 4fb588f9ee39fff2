//! Files of networks with feedback.

pub mod attractors;
pub mod booleannet;
pub mod boolmore;
pub mod boolnet;
mod brackets;
pub mod conditions;
pub mod constraints;
mod dialect;
mod formula;
pub mod models;
pub mod results;
mod vocabulary;

pub use super::convert::read_model;
pub use dialect::rule_text;
pub use vocabulary::{Vocabulary, read_any_observations};
