//! Writing tables: commas, decimal points, UTF-8 and `\n`.

use std::fmt::{Display, Write as _};
use std::io;

use super::protect;

/// Writes a CSV table in which users' text stays text.
pub(crate) struct Writer<W: io::Write> {
    csv: csv::Writer<W>,
    /// Room for a number, kept so that none needs an allocation.
    digits: String,
}

impl<W: io::Write> Writer<W> {
    /// Starts a table with its header.
    pub fn new(out: W, header: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        let mut writer = Self { csv: csv::Writer::from_writer(out), digits: String::new() };
        header.into_iter().try_for_each(|heading| writer.text(heading.as_ref()))?;
        writer.end_row()?;
        Ok(writer)
    }

    /// Adds a cell that may hold a name. One that a spreadsheet would run as a formula gets an
    /// apostrophe in front, which our readers take off again.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        Ok(self.csv.write_field(&*protect(text))?)
    }

    /// Adds a cell that holds a number.
    pub fn number(&mut self, number: impl Display) -> io::Result<()> {
        self.digits.clear();
        write!(self.digits, "{number}").map_err(io::Error::other)?;
        Ok(self.csv.write_field(&self.digits)?)
    }

    /// Adds a cell that is empty if there is no `number`.
    pub fn optional(&mut self, number: Option<impl Display>) -> io::Result<()> {
        match number {
            Some(number) => self.number(number),
            None => self.text(""),
        }
    }

    /// Adds a cell of 1 or 0.
    pub fn flag(&mut self, value: bool) -> io::Result<()> {
        Ok(self.csv.write_field(if value { "1" } else { "0" })?)
    }

    /// Adds a cell for each of `values`, with six decimals, or empty where it is missing.
    pub fn decimals(&mut self, values: impl IntoIterator<Item = Option<f64>>) -> io::Result<()> {
        values.into_iter().try_for_each(|value| self.optional(value.map(|value| format!("{value:.6}"))))
    }

    /// Ends the row.
    pub fn end_row(&mut self) -> io::Result<()> {
        Ok(self.csv.write_record(None::<&[u8]>)?)
    }

    /// Ends the table.
    pub fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }
}
