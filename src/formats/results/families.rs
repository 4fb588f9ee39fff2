//! `networks.csv` and `behaviors.csv`: a family, with the columns that follow its clauses.

use std::fmt::Display;
use std::io;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use crate::Context;
use crate::formats::networks::{Completeness, Writer};
use crate::learn::Diagram;
use crate::model::{ClauseId, Family, Network};
use crate::score::Score;
use crate::words::rounded;

/// The clock is read once in this many rows.
const ROWS_PER_CHECK: u128 = 256;
const MAX_REMEMBERED: usize = 1 << 16;

/// Roughly the bytes in a row of `family`'s list.
pub fn row_bytes(family: &Diagram) -> u128 {
    2 * family.catalog().len() as u128 + 24
}

/// Writes every network of a complete family.
///
/// If `context` stops it, that is an error, and what was written must be
/// discarded: its header lacks the column that marks a list as partial.
pub fn write_all(out: impl io::Write, family: &Diagram, context: &Context) -> io::Result<()> {
    let mut rows = Rows::new(out, family, Completeness::Complete, context)?;
    let walk = family.for_each(|clauses, score| proceed(rows.add(clauses, score)));
    walk.break_value().transpose()?;
    rows.writer.finish()
}

/// Writes up to `most` networks, marked as a partial list, and says how many there were.
///
/// The list opens with `best`, a member of the family, so that no cap leaves it out. A stop is an
/// error, as in [`write_all`].
pub fn write_some(
    out: impl io::Write,
    family: &Diagram,
    best: Option<(&Network, Score)>,
    most: u128,
    context: &Context,
) -> io::Result<u128> {
    let mut rows = Rows::new(out, family, Completeness::Incomplete, context)?;
    if let Some((network, score)) = best.filter(|_| most > 0) {
        rows.add(network.clauses(), score)?;
    }
    let is_best = |clauses: &[ClauseId]| {
        best.is_some_and(|(best, _)| {
            best.clauses().len() == clauses.len() && clauses.iter().all(|&id| best.contains(id))
        })
    };
    let walk = family.for_each(|clauses, score| {
        if rows.count == most {
            return ControlFlow::Break(Ok(()));
        }
        proceed(if is_best(clauses) { Ok(()) } else { rows.add(clauses, score) })
    });
    walk.break_value().transpose()?;
    rows.writer.finish()?;
    Ok(rows.count)
}

fn proceed(written: io::Result<()>) -> ControlFlow<io::Result<()>> {
    if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(written) }
}

struct Rows<'a, W: io::Write> {
    writer: Writer<W>,
    /// The digits of recent MSEs. A family has few, and formatting one costs more than its row.
    digits: FxHashMap<u64, String>,
    count: u128,
    total: u128,
    context: &'a Context,
}

impl<'a, W: io::Write> Rows<'a, W> {
    fn new(out: W, family: &Diagram, list: Completeness, context: &'a Context) -> io::Result<Self> {
        let writer = Writer::new(out, family.catalog(), &["mse", "size"], list)?;
        Ok(Self { writer, digits: FxHashMap::default(), count: 0, total: family.count(), context })
    }

    fn add(&mut self, clauses: &[ClauseId], score: Score) -> io::Result<()> {
        if self.count.is_multiple_of(ROWS_PER_CHECK) {
            self.context.report("writing", format_args!("{} of {} networks", self.count, self.total));
            self.context.check().map_err(io::Error::other)?;
        }
        if self.digits.len() > MAX_REMEMBERED {
            self.digits.clear();
        }
        let mse = self.digits.entry(score.mse.to_bits()).or_insert_with(|| rounded(score.mse).to_string());
        self.count += 1;
        self.writer.row(clauses, &[mse, &score.size])
    }
}

/// Writes a representative of each behaviour with its weight, and its MSE if `scores` has one for each.
pub fn write_behaviors(out: impl io::Write, behaviors: &Family, scores: Option<&[Score]>) -> io::Result<()> {
    let columns = 1 + usize::from(scores.is_some());
    let mut writer =
        Writer::new(out, &behaviors.catalog, &["networks", "mse"][..columns], Completeness::of(behaviors))?;
    for (index, member) in behaviors.members.iter().enumerate() {
        let mse = scores.map_or(0.0, |scores| rounded(scores[index].mse));
        let extras: [&dyn Display; 2] = [&member.weight, &mse];
        writer.row(member.network.clauses(), &extras[..columns])?;
    }
    writer.finish()
}
