//! Tables, however they were saved. Every tabular format reads and writes through here.
//!
//! Text or a workbook becomes a grid of trimmed cells. The format that reads it says what its
//! headings look like, and that one clue finds the separator, the worksheet, and the header below
//! any title.

mod delimited;
mod grid;
mod number;
mod text;
#[cfg(feature = "xlsx")]
mod workbook;
#[cfg(feature = "xlsx")]
mod workbook_parts;
mod write;

use std::fmt::Display;
use std::sync::OnceLock;

use super::Error;
use crate::{Context, Stopped};
use grid::{Grid, Span};
use number::{Marks, Number};
pub(crate) use number::{is_among, is_missing};
pub(crate) use text::{check_name, decode, statements, trim};
pub use text::{protect, unprotect};
pub(crate) use write::Writer;

/// Whether a file is a zip archive, as every `.xlsx` file is.
pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Whether `heading` is that of a column of free text.
pub(crate) fn is_note(heading: &str) -> bool {
    is_among(&["note", "notes", "remark", "remarks", "comment", "comments"], heading)
}

/// `items`, under [`Context::watch`], so that a huge file can be given up. A small one is always read,
/// since the method that follows may still have something to write.
pub(crate) fn watched<T>(
    context: &Context,
    items: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = Result<T, Stopped>> {
    items.into_iter().enumerate().map(|(index, item)| context.watch(index).map(|()| item))
}

/// A header and the rows below it, with padding trimmed and empty rows left out.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    grid: Grid,
    header: Span,
    /// The decimal marks that the cells prove, looked for only if some number needs them.
    marks: OnceLock<Marks>,
}

/// What a format allows beyond the usual.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layout<'a> {
    /// The worksheet to read, where a workbook has several such tables.
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code, reason = "only workbooks have sheets"))]
    pub sheet: Option<&'a str>,
    /// Whether a row may end before its last columns, which are then empty.
    pub short_rows: bool,
    /// When to give up reading.
    pub context: Option<&'a Context>,
}

impl Table {
    /// Reads a table. Its header is the first row with a cell that `is_heading` accepts.
    pub fn read(bytes: &[u8], is_heading: impl Fn(&str) -> bool) -> Result<Self, Error> {
        Self::read_with(bytes, Layout::default(), is_heading)
    }

    pub fn read_with(
        bytes: &[u8],
        layout: Layout<'_>,
        is_heading: impl Fn(&str) -> bool,
    ) -> Result<Self, Error> {
        let context = &layout.context.cloned().unwrap_or_default();
        let mut grid = match is_workbook(bytes) {
            #[cfg(feature = "xlsx")]
            true => workbook::read(bytes, layout.sheet, &is_heading, context)?,
            _ => delimited::read(&decode(bytes)?, &is_heading, context)?,
        };
        let header = grid.take_header(&is_heading, layout.short_rows)?;
        Ok(Self { grid, header, marks: OnceLock::new() })
    }

    pub fn header(&self) -> impl ExactSizeIterator<Item = &str> {
        self.grid.cells(self.header)
    }

    /// The column headed `name`, in any letter case.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.header().position(|heading| heading.eq_ignore_ascii_case(name))
    }

    /// The same for a column that must be there.
    pub fn required(&self, name: &str, remedy: &str) -> Result<usize, Error> {
        self.column(name)
            .ok_or_else(|| self.error(0, format_args!("there is no column `{name}`")).remedy(remedy))
    }

    /// Each column whose heading starts with `prefix` (such as `TR:`), with the rest of the heading.
    pub fn prefixed<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        self.header()
            .enumerate()
            .filter_map(move |(column, heading)| Some((column, strip_prefix(heading, prefix)?)))
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.grid.rows.iter().map(|&span| Row { table: self, span })
    }

    /// `error`, pointing at the heading of `column`.
    pub fn locate(&self, column: usize, error: Error) -> Error {
        error.line(self.header.line()).column(column + 1)
    }

    /// An error that points at the heading of `column`.
    pub fn error(&self, column: usize, cause: impl Display) -> Error {
        self.locate(column, Error::new(cause))
    }

    fn marks(&self) -> Marks {
        let cells = self.grid.rows.iter().flat_map(|&row| self.grid.cells(row));
        *self.marks.get_or_init(|| Marks::proved_by(cells))
    }
}

/// `heading` without `prefix`, which may be in any letter case, and have a dot for its colon as R
/// rewrites it.
pub(crate) fn strip_prefix<'a>(heading: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = heading.split_at_checked(prefix.len())?;
    let undotted = head.strip_suffix('.').zip(prefix.strip_suffix(':'));
    let (head, prefix) = undotted.unwrap_or((head, prefix));
    head.eq_ignore_ascii_case(prefix).then(|| rest.trim())
}

/// One row of a [`Table`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row<'a> {
    table: &'a Table,
    span: Span,
}

impl<'a> Row<'a> {
    pub fn text(self, column: usize) -> &'a str {
        self.table.grid.cell(self.span, column)
    }

    /// The text in `column`, if it is fit to be a name.
    pub fn name(self, column: usize) -> Result<&'a str, Error> {
        check_name(self.text(column)).map_err(|error| error.line(self.line()).column(column + 1))?;
        Ok(self.text(column))
    }

    /// The finite number in `column`, or `None` if it is missing.
    pub fn number(self, column: usize) -> Result<Option<f64>, Error> {
        let text = self.text(column);
        match Number::parse(text) {
            Some(Number::Plain(number, _)) => Ok(Some(number)),
            Some(Number::Either { mark: '.', decimal, .. }) if self.table.grid.point_is_decimal() => {
                Ok(Some(decimal))
            }
            Some(Number::Either { mark, decimal, grouped }) => match self.table.marks().is_decimal(mark) {
                Some(is_decimal) => Ok(Some(if is_decimal { decimal } else { grouped })),
                None => Err(self
                    .error(column, format_args!("`{text}` could be {decimal} or {grouped}"))
                    .remedy("save the numbers with a decimal point and no thousands separator")),
            },
            None if is_missing(text) => Ok(None),
            None => Err(self
                .error(column, format_args!("`{}` is not a number", text::excerpt(text)))
                .remedy("write a number without a unit, or leave the cell empty")),
        }
    }

    /// Like [`Row::number`], but words such as `TRUE` and `no` count as 1 and 0.
    pub fn amount(self, column: usize) -> Result<Option<f64>, Error> {
        self.number(column).or_else(|error| number::truth(self.text(column)).map(Some).ok_or(error))
    }

    /// The line of the file on which the row starts.
    pub fn line(self) -> usize {
        self.span.line()
    }

    /// An error that points at the cell in `column`.
    pub fn error(self, column: usize, cause: impl Display) -> Error {
        Error::new(cause).line(self.line()).column(column + 1)
    }
}
