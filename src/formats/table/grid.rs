//! Rows of cells, all in one string, and the search for the header among them.

use super::text::{trim, unprotect};
use crate::formats::{Error, limits};

/// How many rows may stand above the header.
pub(super) const TITLE_ROWS: usize = 100;

/// The rows that have something in them.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    text: String,
    /// Where each cell starts in `text`, and then where the last one ends.
    bounds: Vec<u32>,
    pub rows: Vec<Span>,
    /// The first cell of the row that is being added.
    open: u32,
    source: Source,
}

/// What the cells were read from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Text { separator: u8 },
    Workbook,
}

/// The place of one row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    line: u32,
    first: u32,
    width: u32,
}

impl Span {
    pub fn line(self) -> usize {
        self.line as usize
    }

    pub fn width(self) -> usize {
        self.width as usize
    }
}

impl Grid {
    pub fn new(source: Source) -> Self {
        Self { text: String::new(), bounds: vec![0], rows: Vec::new(), open: 0, source }
    }

    /// Whether the source could not have written `1.234` for 1234.
    pub fn point_is_decimal(&self) -> bool {
        matches!(self.source, Source::Text { separator: b',' } | Source::Workbook)
    }

    /// How many cells the row that is being added has so far.
    pub fn open_width(&self) -> usize {
        self.bounds.len() - 1 - self.open as usize
    }

    pub fn push(&mut self, cell: &str) -> Result<(), Error> {
        limits::COLUMNS.check(self.open_width() + 1)?;
        limits::CELLS.check(self.bounds.len())?;
        limits::TEXT_BYTES.check(self.text.len() + cell.len())?;
        self.text.push_str(unprotect(trim(cell)));
        self.bounds.push(self.text.len() as u32);
        Ok(())
    }

    /// Ends the row, and forgets it if it is empty.
    pub fn end_row(&mut self, line: usize) {
        if self.bounds[self.open as usize] as usize == self.text.len() {
            self.bounds.truncate(self.open as usize + 1);
        } else {
            self.rows.push(Span { line: line as u32, first: self.open, width: self.open_width() as u32 });
            self.open = self.bounds.len() as u32 - 1;
        }
    }

    /// The cell in `column`, which is empty past the end of the row.
    pub fn cell(&self, row: Span, column: usize) -> &str {
        if column >= row.width() {
            return "";
        }
        let index = row.first as usize + column;
        &self.text[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }

    pub fn cells(&self, row: Span) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator {
        (0..row.width()).map(move |column| self.cell(row, column))
    }

    /// The cells of `row` that are not empty.
    pub fn filled(&self, row: Span) -> impl Iterator<Item = &str> {
        self.cells(row).filter(|cell| !cell.is_empty())
    }

    /// The index of the first row with a heading. A title may look like one, but it is a lone cell.
    pub fn find_header(&self, is_heading: &dyn Fn(&str) -> bool) -> Option<usize> {
        let rows = self.rows.iter().take(TITLE_ROWS + 1).enumerate();
        let mut candidates = rows.filter(|(_, row)| self.filled(**row).any(is_heading));
        let first = candidates.next()?;
        let wide = [first].into_iter().chain(candidates).find(|(_, row)| self.filled(**row).nth(1).is_some());
        Some(wide.unwrap_or(first).0)
    }

    /// Leaves only the rows of data, and gives their header.
    ///
    /// A row of another width has lost or gained a cell somewhere, which would put values under the
    /// wrong headings, so it is refused.
    pub fn take_header(
        &mut self,
        is_heading: &dyn Fn(&str) -> bool,
        short_rows: bool,
    ) -> Result<Span, Error> {
        let found = if self.rows.is_empty() { "the file is empty" } else { "no header was found" };
        let index = self.find_header(is_heading).ok_or_else(|| Error::new(found))?;
        let mut rows = std::mem::take(&mut self.rows);
        let mut header = rows[index];
        header.width = self.used_width(header) as u32;
        rows.drain(..=index);

        let is_comment = |row: Span| {
            self.cell(row, 0).starts_with('#') && (row.width < header.width || self.used_width(row) == 1)
        };
        let repeats_header = |row: Span| self.cells(header).eq(self.cells(row).take(header.width()));
        rows.retain(|&row| !is_comment(row) && !repeats_header(row));

        // R's `write.table` numbers the rows, and gives that column no heading.
        let is_numbered = |(number, row): (usize, &Span)| {
            row.width == header.width + 1 && self.cell(*row, 0).parse() == Ok(number)
        };
        if rows.len() > 1 && (1..).zip(&rows).all(is_numbered) && self.used_width(rows[0]) > header.width() {
            rows.iter_mut().for_each(|row| (row.first, row.width) = (row.first + 1, header.width));
        }

        for &row in &rows {
            let (used, width) = (self.used_width(row), header.width());
            let (cells, remedy) = if used > width {
                (used, "give each column a heading, and put quotes around a cell that holds the separator")
            } else if row.width() < width && self.source != Source::Workbook && !short_rows {
                // Text keeps the empty cells at the end of a row, so this one has lost some.
                (row.width(), "check that the file is whole, keep empty cells, and start a note with #")
            } else {
                continue;
            };
            return Err(Error::new(format_args!("the header has {width} columns, but this row has {cells}"))
                .line(row.line())
                .remedy(remedy));
        }
        self.rows = rows;
        Ok(header)
    }

    /// The width of `row` without the empty cells at its end.
    fn used_width(&self, row: Span) -> usize {
        self.cells(row).rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}
