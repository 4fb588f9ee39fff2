//! Tables as text. The separator is the one under which the header has the most headings.

use super::grid::{Grid, Source, TITLE_ROWS};
use crate::Context;
use crate::formats::Error;

pub(super) fn read(text: &str, is_heading: &dyn Fn(&str) -> bool, context: &Context) -> Result<Grid, Error> {
    let try_out = |separator| {
        Ok(Evidence::of(&split(text, separator, TITLE_ROWS + 2, context)?, is_heading)
            .map(|found| (found, separator)))
    };
    // Of equals the last wins, which is the comma.
    let trials: [Result<_, Error>; 4] = [b'|', b'\t', b';', b','].map(try_out);
    let mut best = trials.iter().flatten().flatten().max_by_key(|(evidence, _)| evidence).copied();
    if best.is_none_or(|(evidence, _)| evidence.cells == 1) {
        // The right separator may be one under which the first rows have a fault.
        trials.into_iter().try_for_each(|trial| trial.map(drop))?;
        // Names have spaces in them, so spaces separate only where nothing else does.
        let spaces = try_out(b' ').unwrap_or(None);
        best = spaces.filter(|(spaces, _)| spaces.headings > 1 || best.is_none() && spaces.is_table).or(best);
    }
    split(text, best.map_or(b',', |(_, separator)| separator), usize::MAX, context)
}

/// What the header looks like under one separator, with the strongest sign first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    headings: usize,
    /// Whether it has several columns, and a row below as many.
    is_table: bool,
    has_rows_alike: bool,
    cells: usize,
}

impl Evidence {
    fn of(grid: &Grid, is_heading: &dyn Fn(&str) -> bool) -> Option<Self> {
        let (&header, rows) = grid.rows[grid.find_header(is_heading)?..].split_first()?;
        let has_rows_alike = rows.iter().any(|row| row.width() == header.width());
        let cells = grid.filled(header).count();
        let headings = grid.filled(header).filter(|cell| is_heading(cell)).count();
        Some(Self { headings, is_table: has_rows_alike && cells > 1, has_rows_alike, cells })
    }
}

/// The first `rows` rows of `text`.
fn split(text: &str, separator: u8, rows: usize, context: &Context) -> Result<Grid, Error> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let (mut grid, mut record) = (Grid::new(Source::Text { separator }), csv::StringRecord::new());
    let mut start = reader.position().clone();
    while grid.rows.len() < rows && reader.read_record(&mut record).map_err(Error::new)? {
        context.watch(start.record() as usize)?;
        // The reader counts empty lines as part of the row after them.
        let raw = &text.as_bytes()[start.byte() as usize..reader.position().byte() as usize];
        let line = start.line() as usize + raw.iter().take_while(|&&byte| byte == b'\n').count();
        start = reader.position().clone();
        if record.as_slice().contains('\n') && raw.iter().filter(|&&byte| byte == b'"').count() % 2 == 1 {
            return Err(Error::new("a quote is never closed").line(line).remedy("close or remove it"));
        }
        for cell in record.iter().filter(|cell| separator != b' ' || !cell.is_empty()) {
            grid.push(unquote(cell)).map_err(|error| error.line(line))?;
        }
        grid.end_row(line);
    }
    Ok(grid)
}

/// Quotes after a space are not quotes to a CSV reader, but they are to whoever typed `a, "b"`.
fn unquote(cell: &str) -> &str {
    let inside = || cell.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    inside().unwrap_or(cell)
}
