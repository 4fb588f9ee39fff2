//! Tables, however they were saved. Every tabular format reads and writes through here.

use std::io;

use super::Error;

/// A header and the rows below it, with padding trimmed and empty rows left out.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    header: csv::StringRecord,
    rows: Vec<csv::StringRecord>,
}

impl Table {
    /// Reads a table. Its header is the first row with a cell that `is_heading` accepts.
    pub fn read(bytes: &[u8], is_heading: impl Fn(&str) -> bool) -> Result<Self, Error> {
        let text = decode(bytes)?;
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());
        let rows = reader.into_records().collect::<Result<Vec<_>, _>>().map_err(Error::new)?;
        let mut rows = rows.into_iter().filter(|row| row.iter().any(|cell| !cell.is_empty()));
        let header =
            rows.find(|row| row.iter().any(&is_heading)).ok_or_else(|| Error::new("no header was found"))?;
        Ok(Self { header, rows: rows.collect() })
    }

    pub fn header(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.header.len()).map(|column| &self.header[column])
    }

    /// The column headed `name`, in any letter case.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.header().position(|heading| heading.eq_ignore_ascii_case(name))
    }

    /// Each column whose heading starts with `prefix` (such as `TR:`), with the rest of the heading.
    pub fn prefixed<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        self.header()
            .enumerate()
            .filter_map(move |(column, heading)| Some((column, strip_prefix(heading, prefix)?)))
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.rows.iter().map(Row)
    }

    /// `error`, pointing at the heading of `column`.
    pub fn locate(&self, column: usize, error: Error) -> Error {
        error.line(Row(&self.header).line()).column(column + 1)
    }

    /// An error that points at the heading of `column`.
    pub fn error(&self, column: usize, cause: impl std::fmt::Display) -> Error {
        Row(&self.header).error(column, cause)
    }
}

/// `heading` without `prefix`, which may be in any letter case.
pub(crate) fn strip_prefix<'a>(heading: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = heading.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then(|| rest.trim())
}

/// The text of a file.
pub(crate) fn decode(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, Error> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if text.contains('\r') => Ok(text.replace("\r\n", "\n").replace('\r', "\n").into()),
        (text, _, false) => Ok(text),
        _ => Err(Error::new("the text is not UTF-8").remedy("save it as UTF-8")),
    }
}

fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
        && text.parse::<f64>().is_err()
}

/// `text`, behind an apostrophe if a spreadsheet would run it as a formula.
pub(crate) fn protect(text: &str) -> std::borrow::Cow<'_, str> {
    if looks_like_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`protect`].
pub(crate) fn unprotect(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(text)
}

/// One row of a [`Table`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row<'a>(&'a csv::StringRecord);

impl<'a> Row<'a> {
    pub fn text(self, column: usize) -> &'a str {
        self.0.get(column).unwrap_or("")
    }

    /// The number in `column`, or `None` if it is missing.
    pub fn number(self, column: usize) -> Result<Option<f64>, Error> {
        match self.text(column) {
            "" | "NA" | "NaN" | "nan" => Ok(None),
            text => text
                .parse()
                .map(Some)
                .map_err(|_| self.error(column, format_args!("`{text}` is not a number"))),
        }
    }

    /// Like [`Row::number`], but words such as `TRUE` and `no` count as 1 and 0.
    pub fn amount(self, column: usize) -> Result<Option<f64>, Error> {
        self.number(column)
    }

    /// The line of the file on which the row starts.
    pub fn line(self) -> usize {
        self.0.position().map_or(0, |position| position.line() as usize)
    }

    /// An error that points at the cell in `column`.
    pub fn error(self, column: usize, cause: impl std::fmt::Display) -> Error {
        Error::new(cause)
            .line(self.0.position().map_or(0, |position| position.line() as usize))
            .column(column + 1)
    }
}

/// Writes a CSV table in which users' text stays text.
pub struct Writer<W: io::Write>(csv::Writer<W>);

impl<W: io::Write> Writer<W> {
    /// Starts a table with its header.
    pub fn new(out: W, header: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<Self> {
        let mut writer = Self(csv::Writer::from_writer(out));
        header.into_iter().try_for_each(|heading| writer.text(heading.as_ref()))?;
        writer.end_row()?;
        Ok(writer)
    }

    /// Adds a cell that may hold a name.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        Ok(self.0.write_field(text)?)
    }

    /// Adds a cell that holds a number.
    pub fn number(&mut self, number: impl std::fmt::Display) -> io::Result<()> {
        Ok(self.0.write_field(number.to_string())?)
    }

    /// Ends the row.
    pub fn end_row(&mut self) -> io::Result<()> {
        Ok(self.0.write_record(None::<&[u8]>)?)
    }

    /// Ends the table.
    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(crate) fn is_missing(text: &str) -> bool {
    matches!(text, "" | "NA" | "NaN" | "nan")
}
