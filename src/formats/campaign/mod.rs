//! The tables of campaigns and of cohorts.

pub mod cohorts;
pub mod rounds;

use std::io;

use super::table::Writer;

/// Adds a cell for each of `values`, with six decimals, or empty where it is missing.
fn decimals<W: io::Write>(
    table: &mut Writer<W>,
    values: impl IntoIterator<Item = Option<f64>>,
) -> io::Result<()> {
    values.into_iter().try_for_each(|value| table.optional(value.map(|value| format!("{value:.6}"))))
}
