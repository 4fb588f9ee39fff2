//! Writing SIF that CellNOptR, caspo and Cytoscape read.

use std::io;

use super::names::doubts;
use crate::Context;
use crate::formats::Renamed;
use crate::formats::spelling::{Comment, Spelling};
use crate::model::{Prior, Sign};

/// Writes a prior with tabs, and gives the names that had to change.
///
/// CellNOptR splits a line at spaces too, and R gives quotes and `#` a meaning, so those are
/// respelled. So is a name that a spreadsheet would run as a formula.
pub fn write(mut out: impl io::Write, prior: &Prior) -> io::Result<Vec<Renamed>> {
    let spelling = Spelling::new(prior.names(), |name| {
        let stem = name.replace(
            |character: char| {
                character.is_whitespace() || character.is_control() || "#\"'".contains(character)
            },
            "_",
        );
        Some(if stem.starts_with(['=', '+', '-', '@']) { format!("x{stem}") } else { stem })
            .filter(|stem| stem != name)
    });
    // A line by itself is for a species that has no edge, or whose name a reader would doubt.
    let mut has_own_line = vec![true; prior.names().len()];
    for edge in prior.edges() {
        let sign = if edge.sign == Sign::Positive { "\t1\t" } else { "\t-1\t" };
        let line = [spelling.name(edge.source), sign, spelling.name(edge.target), "\n"];
        line.into_iter().try_for_each(|part| out.write_all(part.as_bytes()))?;
        (has_own_line[edge.source.index()], has_own_line[edge.target.index()]) = (false, false);
    }
    for doubt in doubts(prior, &Context::default()).map_err(io::Error::other)? {
        has_own_line[doubt.species[0].index()] |= doubt.remedy.is_some();
    }
    for species in prior.names().species().filter(|species| has_own_line[species.index()]) {
        writeln!(out, "{}", spelling.name(species))?;
    }
    spelling.finish(&mut out, Comment::WORD)
}
