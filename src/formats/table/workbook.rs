//! Tables in Excel workbooks. Lines and columns in messages are those of the worksheet.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use itertools::Itertools;

use super::grid::Grid;
use crate::formats::{Error, limits};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The worksheet called `wanted`, or else the only visible one that has a header.
pub(super) fn read(
    bytes: &[u8],
    wanted: Option<&str>,
    is_heading: &dyn Fn(&str) -> bool,
) -> Result<Grid, Error> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.filter(|sheet| match wanted {
        Some(wanted) => sheet.name.eq_ignore_ascii_case(wanted),
        None => sheet.visible == SheetVisible::Visible,
    });
    let names = sheets.map(|sheet| sheet.name.clone()).take(limits::WORKSHEETS.most + 1).collect_vec();
    limits::WORKSHEETS.check(names.len())?;
    if let (Some(wanted), []) = (wanted, &names[..]) {
        return Err(Error::new(format_args!("there is no worksheet `{wanted}`"))
            .remedy(format_args!("give one of these to --sheet: {}", workbook.sheet_names().join(", "))));
    }

    let (mut tables, mut found) = (Vec::new(), None);
    for name in &names {
        let (grid, uncomputed) = cells(&mut workbook, name)?;
        if let Some(header) = grid.find_header(is_heading) {
            tables.push(name);
            found = Some((grid.rows[header].line(), grid, uncomputed));
        }
    }
    let (header, grid, uncomputed) = found.ok_or_else(|| Error::new("no worksheet has the header"))?;
    if tables.len() > 1 {
        return Err(Error::new(format_args!(
            "several worksheets have such a table ({})",
            tables.iter().join(", ")
        ))
        .remedy("save the one you want by itself; of measurements, choose one with --sheet"));
    }

    // Both would be read as empty cells, though the user sees a value there.
    let at = |(row, column): (u32, u32), cause| {
        Error::new(cause).line(row as usize + 1).column(column as usize + 1)
    };
    if let Some(cell) = uncomputed.filter(|(row, _)| *row as usize + 1 >= header) {
        return Err(
            at(cell, "the formula was saved without its value").remedy("open the workbook and save it again")
        );
    }
    let merged = workbook.merge_cells_by_sheet_name(tables[0]).map_err(damaged)?;
    match merged.iter().find(|range| range.start.0 as usize + 1 >= header) {
        Some(range) => Err(at(range.start, "cells are merged").remedy("unmerge them, and fill each one in")),
        None => Ok(grid),
    }
}

/// The cells of a worksheet, and the place of its last formula that has no value.
fn cells(workbook: &mut Workbook<'_>, name: &str) -> Result<(Grid, Option<(u32, u32)>), Error> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut grid, mut current, mut uncomputed) = (Grid::new(true, false), 0, None);
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
        let text = match cell.value {
            DataRef::Empty => {
                uncomputed = cell.formula.map(|_| cell.pos).or(uncomputed);
                continue;
            }
            DataRef::Int(number) => number.to_string(),
            DataRef::Float(number) => number.to_string(),
            DataRef::Bool(value) => u8::from(value).to_string(),
            DataRef::SharedString(text) => text.to_owned(),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text,
            // What Excel stores is a count of days, which is never the number that was meant.
            DataRef::DateTime(date) => format!("date {date}"),
            DataRef::Error(error) => error.to_string(),
        };
        let (row, column) = (cell.pos.0 as usize, cell.pos.1 as usize);
        if row > current {
            grid.end_row(current + 1);
            current = row;
        } else if row < current || column < grid.open_width() {
            return Err(damaged("its cells are out of order"));
        }
        (grid.open_width()..column).try_for_each(|_| grid.push(""))?;
        grid.push(&text)?;
    }
    grid.end_row(current + 1);
    Ok((grid, uncomputed))
}

/// A small archive can unpack to any size, whatever size it states.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), Error> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut total = 0usize;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let stated = part.size();
        total = total.saturating_add(usize::try_from(stated).unwrap_or(usize::MAX));
        limits::WORKBOOK_BYTES.check(total)?;
        if io::copy(&mut part.take(stated + 1), &mut io::sink()).map_err(damaged)? > stated {
            return Err(damaged("a part is larger than it states"));
        }
    }
    Ok(())
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("this is no readable .xlsx workbook ({cause})"))
        .remedy("save it again, as .xlsx or CSV")
}
