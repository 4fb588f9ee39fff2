//! Files of networks with feedback.

mod any;
pub mod booleannet;
pub mod boolnet;
pub mod conditions;
pub mod constraints;
mod formula;
pub mod models;
pub mod results;
mod spelling;
mod vocabulary;

pub use any::{Models, read_model, read_models};
pub use formula::rule_text;
pub use vocabulary::Vocabulary;
