//! Writing networks one at a time.
//!
//! A row is nearly all zeros, so the writer keeps a row of zeros, sets the few ones, copies it out
//! whole, and clears them again.

use std::fmt::Display;
use std::io::{self, Write};

use super::clause_name;
use crate::formats::table;
use crate::model::{Catalog, ClauseId, Family};

/// Whether a list has every network of its family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// None is missing.
    Complete,
    /// Some may be missing.
    Incomplete,
}

impl Completeness {
    /// That of `family`.
    pub fn of(family: &Family) -> Self {
        if family.complete { Self::Complete } else { Self::Incomplete }
    }
}

/// Writes a file of networks. Give it a buffered `out`.
pub struct Writer<W: Write> {
    out: W,
    /// `0,` for each clause, and then the rest of the latest row.
    row: Vec<u8>,
    clauses: usize,
    extras: usize,
    complete: bool,
}

impl<W: Write> Writer<W> {
    /// Starts a file with a column for each clause of `catalog`, then the numeric columns `extras`
    /// (such as `mse` and `size`), and then, unless the list is complete, the column that says so.
    pub fn new(mut out: W, catalog: &Catalog, extras: &[&str], list: Completeness) -> io::Result<Self> {
        let complete = list == Completeness::Complete;
        let clauses = catalog.ids().map(|id| clause_name(catalog, id));
        let others = extras.iter().copied().chain((!complete).then_some("complete")).map(str::to_owned);
        table::Writer::new(&mut out, clauses.chain(others))?.finish()?;
        let clauses = catalog.len();
        Ok(Self { out, row: b"0,".repeat(clauses), clauses, extras: extras.len(), complete })
    }

    /// Adds the network of `clauses`, in any order, with a number for each extra column.
    ///
    /// Formatting a float takes longer than the rest of the row, so a caller with many rows of one
    /// value does well to pass it as a string.
    ///
    /// # Panics
    ///
    /// If a clause is not of the catalog, or `extras` has not one number for each extra column.
    pub fn row(&mut self, clauses: &[ClauseId], extras: &[&dyn Display]) -> io::Result<()> {
        assert_eq!(extras.len(), self.extras, "a number for each extra column");
        self.row.truncate(2 * self.clauses);
        clauses.iter().for_each(|clause| self.row[2 * clause.index()] = b'1');
        extras.iter().try_for_each(|number| write!(self.row, "{number},"))?;
        if !self.complete {
            self.row.extend(b"0,");
        }
        let cells = self.row.len().saturating_sub(1);
        self.row.truncate(cells);
        self.row.push(b'\n');
        let written = self.out.write_all(&self.row);
        self.row[cells] = b',';
        clauses.iter().for_each(|clause| self.row[2 * clause.index()] = b'0');
        written
    }

    /// Ends the file.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
}
