//! Rows that are no samples as they stand: summaries, blank wells, and rows that leave their
//! treatment to the row above.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::Context;
use crate::formats::Error;
use crate::formats::table::{Row, Table, is_among, is_missing, watched};

/// What the columns of a table hold.
#[derive(Default)]
pub(super) struct Columns {
    /// Labels and notes.
    pub labels: Vec<usize>,
    /// The doses of a treatment.
    pub doses: Vec<usize>,
    /// The names of treatments.
    pub names: Vec<usize>,
    /// Measured values.
    pub values: Vec<usize>,
}

/// What a label says that its row is, from the most to the least like a measurement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Sample,
    Average,
    /// A spread, a sum or a count.
    Statistic,
    /// A well without cells.
    Blank,
}

impl Kind {
    fn of(label: &str) -> Self {
        let words = label.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
        let mentions = |list| {
            words.clone().next().into_iter().chain(words.clone().next_back()).any(|word| is_among(list, word))
        };
        let mut telling = words.clone().filter(|word| !is_among(&["well", "wells", "grand"], word));
        let only = telling.next().filter(|_| telling.next().is_none()).unwrap_or_default();
        if is_among(&["blank", "blanks", "blk", "background", "empty"], only) {
            Self::Blank
        } else if mentions(&["stdev", "stddev", "std", "sem", "deviation", "variance"])
            || is_among(
                &["sd", "se", "cv", "sum", "total", "min", "max", "count"],
                label.trim_matches(['%', ':', ' ']),
            )
            || is_among(&["total"], only)
        {
            Self::Statistic
        } else if mentions(&["mean", "average", "avg", "median"]) {
            Self::Average
        } else {
            Self::Sample
        }
    }
}

impl Columns {
    /// The rows of `table` that are samples, and the line and label of each of the others.
    ///
    /// A mean counts as a sample if the table has no other for its condition, since some files hold
    /// nothing but means.
    pub fn samples<'a>(
        &self,
        table: &'a Table,
        context: &Context,
    ) -> Result<(Vec<Row<'a>>, Vec<String>), Error> {
        let kind = |row: Row<'a>| {
            let labels = self.labels.iter().chain(&self.names).map(|&column| row.text(column));
            labels.map(|label| (Kind::of(label), label)).max().unwrap_or((Kind::Sample, ""))
        };
        let kinds: Vec<_> = watched(context, table.rows()).map_ok(|row| kind(row).0).try_collect()?;
        let (mut rows, mut left_out) = (table.rows().collect_vec(), Vec::new());
        if let Some((&best, &worst)) = kinds.iter().minmax().into_option()
            && best < worst
        {
            let mut is_key = vec![true; table.header().len()];
            self.labels.iter().chain(&self.values).for_each(|&column| is_key[column] = false);
            let key =
                |row: Row<'a>| is_key.iter().positions(|&is| is).map(|column| row.text(column)).collect_vec();
            let (mut conditions, mut doses) = (FxHashSet::default(), FxHashSet::default());
            for next in watched(context, table.rows().zip(&kinds).filter(|(_, kind)| **kind == best)) {
                let (row, _) = next?;
                conditions.insert(key(row));
                doses.extend(self.doses.iter().map(|&column| row.text(column)));
            }
            // The mean of a column of doses is none that a sample had.
            let is_dose = |text| is_absent(text) || text == "1" || doses.contains(text);
            let is_new_condition = |row: Row<'a>| {
                let is_filled = |text: &str| !text.is_empty() && Kind::of(text) == Kind::Sample;
                self.conditions().any(|column| is_filled(row.text(column)))
                    && self.doses.iter().all(|&column| is_dose(row.text(column)))
                    && !conditions.contains(&key(row))
            };
            rows.clear();
            for next in watched(context, table.rows().zip(&kinds)) {
                let (row, &own) = next?;
                if own == best || own == Kind::Average && is_new_condition(row) {
                    rows.push(row);
                } else {
                    left_out.push(format!("line {} ({})", row.line(), kind(row).1));
                }
            }
        }
        self.refuse_blocks(&rows, context)?;
        Ok((rows, left_out))
    }

    fn conditions(&self) -> impl Iterator<Item = usize> {
        self.doses.iter().chain(&self.names).copied()
    }

    /// Refuses a table in which an empty treatment could mean "as above", and not "absent".
    fn refuse_blocks(&self, rows: &[Row<'_>], context: &Context) -> Result<(), Error> {
        let all = self.conditions().collect_vec();
        for columns in [&all[..]].into_iter().chain(all.chunks(1)).filter(|columns| !columns.is_empty()) {
            let is_empty = |row: &Row<'_>| columns.iter().all(|&column| row.text(column).is_empty());
            let is_treated = |row: &Row<'_>| columns.iter().any(|&column| !is_absent(row.text(column)));
            let gap = watched(context, rows.iter().tuple_windows())
                .process_results(|mut pairs| pairs.find(|(above, row)| is_empty(row) && is_treated(above)))?;
            let Some((_, gap)) = gap else { continue };

            let filled = || rows.iter().filter(|row| !is_empty(row));
            let cells = || filled().flat_map(|row| columns.iter().map(|&column| row.text(column)));
            let spells_absent = cells().any(is_absent) && !cells().any(str::is_empty);
            let opens_blocks = filled().nth(1).is_some()
                && rows.last().is_some_and(is_empty)
                && rows.iter().tuple_windows().all(|(above, row)| is_empty(above) || is_empty(row));
            let is_doubtful = if columns.len() == all.len() {
                spells_absent || opens_blocks
            } else {
                // Among other columns, one of doses often has a stray empty cell for 0.
                spells_absent && (opens_blocks || self.names.contains(&columns[0]))
            };
            if is_doubtful {
                return Err(gap
                    .error(columns[0], "the treatment is empty, which here could mean none, or the one above")
                    .remedy("fill it in on every row, with 0 or `none` where it is absent; remove a row that is no sample"));
            }
        }
        Ok(())
    }
}

fn is_absent(cell: &str) -> bool {
    is_missing(cell) || cell.parse() == Ok(0.0) || is_among(&["no", "false", "untreated", "control"], cell)
}
