//! `stats-networks.csv` and `stats-strategies.csv`: how often each item occurs, and with which others.

use std::io;

use itertools::Itertools;

use crate::formats::table::Writer;
use crate::model::Frequency;

/// Writes a row for each of `frequencies`, with the items named by `name` under `heading`.
pub fn write(
    out: impl io::Write,
    heading: &str,
    frequencies: &[Frequency],
    name: impl Fn(usize) -> String,
) -> io::Result<()> {
    let mut table = Writer::new(out, [heading, "frequency", "inclusive", "exclusive"])?;
    for frequency in frequencies {
        table.text(&name(frequency.item))?;
        table.number(format_args!("{:?}", frequency.share))?;
        for partners in [&frequency.inclusive, &frequency.exclusive] {
            table.text(&partners.iter().map(|&item| name(item)).join(";"))?;
        }
        table.end_row()?;
    }
    table.finish()
}
