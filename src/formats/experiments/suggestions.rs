//! `suggestions.csv`: the species that would split a family, if measured or inhibited.

use std::io;

use crate::design::{Addition, Suggestion};
use crate::formats::table::Writer;

/// Writes a row for each suggestion.
pub fn write(out: impl io::Write, suggestions: &[Suggestion]) -> io::Result<()> {
    let mut table = Writer::new(out, ["species", "role", "behaviors", "information"])?;
    for suggestion in suggestions {
        table.text(&suggestion.species)?;
        table.text(if suggestion.addition == Addition::Readout { "readout" } else { "inhibitor" })?;
        table.number(suggestion.behaviors)?;
        table.number(format_args!("{:.6}", suggestion.information))?;
        table.end_row()?;
    }
    table.finish()
}
