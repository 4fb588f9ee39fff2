//! Tables of results about learned families.

pub mod edges;
pub mod families;
pub mod form;
pub mod frequencies;
pub mod resampling;
pub mod scores;

use std::io;

use crate::formats::table::Writer;

/// `number` to 12 decimal places, so that the order in which its terms were added does not show.
fn rounded(number: f64) -> f64 {
    (number * 1e12).round() / 1e12 + 0.0
}

/// Adds a cell that is empty if there is no `number`.
fn optional<W: io::Write>(table: &mut Writer<W>, number: Option<impl std::fmt::Display>) -> io::Result<()> {
    match number {
        Some(number) => table.number(number),
        None => table.text(""),
    }
}
