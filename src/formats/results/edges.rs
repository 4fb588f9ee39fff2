//! `edges.csv` and `bootstrap.csv`: a row for each edge of the prior.
//!
//! Cytoscape can import either as a network, from the first three columns, or attach it to the
//! prior's own SIF file by `shared name`, which is what it calls an edge.

use std::io;

use itertools::Itertools;

use crate::ensemble::EdgeBelief;
use crate::formats::table::Writer;
use crate::learn::edges::{Support, Verdict};
use crate::model::{Prior, Sign};
use crate::validation::Bootstrap;
use crate::words::rounded;

/// The word for `verdict` in the column `status`.
pub fn status(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Used => "used",
        Verdict::Unused => "unused",
        Verdict::Refuted { .. } => "refuted",
        Verdict::Redundant { .. } => "redundant",
        Verdict::Feedback => "feedback",
        Verdict::Untestable => "untestable",
        Verdict::Forbidden => "forbidden",
    }
}

/// Writes the `support` of each edge of `prior` in a family, and its `beliefs` in an ensemble. Either may be empty.
pub fn write(
    out: impl io::Write,
    prior: &Prior,
    support: &[Support],
    beliefs: &[EdgeBelief],
) -> io::Result<()> {
    let headings = ["frequency", "status", "least_rss", "probability", "alternatives"];
    write_rows(out, prior, &headings[..if beliefs.is_empty() { 3 } else { 5 }], |table, edge| {
        let verdict = support.get(edge).map(|support| support.verdict);
        table.optional(support.get(edge).map(|support| support.frequency))?;
        table.text(verdict.map_or("", status))?;
        match verdict {
            Some(Verdict::Refuted { least_rss } | Verdict::Redundant { least_rss }) => {
                table.number(least_rss)?
            }
            _ => table.text("")?,
        }
        beliefs.get(edge).into_iter().try_for_each(|belief| {
            table.number(rounded(belief.probability))?;
            table.text(&belief.alternatives.iter().join("; "))
        })
    })
}

/// The cell of `sign` in the column `interaction`.
pub(crate) fn interaction(sign: Sign) -> i8 {
    if sign == Sign::Positive { 1 } else { -1 }
}

/// Writes each edge's frequency in the family, beside what became of it in `bootstrap`.
pub fn write_bootstrap(
    out: impl io::Write,
    prior: &Prior,
    support: &[Support],
    bootstrap: &Bootstrap,
) -> io::Result<()> {
    write_rows(out, prior, &["frequency", "mean_frequency", "share_of_draws"], |table, edge| {
        table.optional(support.get(edge).map(|edge| edge.frequency))?;
        (0..2).try_for_each(|column| table.optional(bootstrap.of(edge).map(|both| rounded(both[column]))))
    })
}

fn write_rows<W: io::Write>(
    out: W,
    prior: &Prior,
    headings: &[&str],
    cells: impl Fn(&mut Writer<W>, usize) -> io::Result<()>,
) -> io::Result<()> {
    let mut table =
        Writer::new(out, ["source", "interaction", "target", "shared name"].iter().chain(headings))?;
    for (index, edge) in prior.edges().enumerate() {
        let [source, target] = [edge.source, edge.target].map(|species| prior.names().name(species));
        let sign = interaction(edge.sign);
        table.text(source)?;
        table.number(sign)?;
        table.text(target)?;
        table.text(&format!("{source} ({sign}) {target}"))?;
        cells(&mut table, index)?;
        table.end_row()?;
    }
    table.finish()
}
