//! Tables as text. The separator is the one under which the header has the most headings.

use super::grid::{Grid, TITLE_ROWS};
use crate::formats::Error;

pub(super) fn read(text: &str, is_heading: &dyn Fn(&str) -> bool) -> Result<Grid, Error> {
    let try_out = |separator| {
        // A fault in the first rows counts against a separator, and is reported if none is better.
        let grid = split(text, separator, TITLE_ROWS + 2).ok()?;
        let index = grid.find_header(is_heading)?;
        let header = grid.rows[index];
        Some(Evidence {
            headings: grid.filled(header).filter(|cell| is_heading(cell)).count(),
            next_row_fits: grid.rows.get(index + 1).is_some_and(|row| row.width() == header.width()),
            cells: grid.filled(header).count(),
            separator,
        })
    };
    // Of equals the last wins, which is the comma.
    let best = [b'|', b'\t', b';', b','].into_iter().filter_map(try_out).max_by_key(Evidence::strength);
    // Names have spaces in them, so spaces separate only where nothing else does.
    let spaces = match &best {
        Some(best) if best.cells > 1 => None,
        Some(_) => try_out(b' ').filter(|spaces| spaces.headings > 1),
        None => try_out(b' ').filter(|spaces| spaces.next_row_fits),
    };
    split(text, spaces.or(best).map_or(b',', |best| best.separator), usize::MAX)
}

/// What the header looks like under one separator.
struct Evidence {
    headings: usize,
    next_row_fits: bool,
    cells: usize,
    separator: u8,
}

impl Evidence {
    fn strength(&self) -> (usize, bool, usize) {
        (self.headings, self.next_row_fits, self.cells)
    }
}

/// The first `rows` rows of `text`.
fn split(text: &str, separator: u8, rows: usize) -> Result<Grid, Error> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let (mut grid, mut record) = (Grid::new(separator == b',', true), csv::StringRecord::new());
    let mut start = reader.position().clone();
    while grid.rows.len() < rows && reader.read_record(&mut record).map_err(Error::new)? {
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
