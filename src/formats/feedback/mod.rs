//! Files of networks with feedback.

pub mod booleannet;
pub mod boolnet;
mod formula;
mod spelling;

pub use formula::rule_text;
pub use spelling::Renamed;

use super::Error;
use super::table::decode;
use crate::model::feedback::Model;

/// Reads a model in whichever format its content shows: BooleanNet or BoolNet.
pub fn read_model(bytes: &[u8]) -> Result<Model, Error> {
    let text = decode(bytes)?;
    let first = formula::statements(&text).next().map_or("", |(_, statement)| statement);
    if first.contains(',') && !first.contains('=') { boolnet::read(bytes) } else { booleannet::read(bytes) }
}
