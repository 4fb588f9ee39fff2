//! Tables in Excel workbooks. Lines and columns in messages are those of the worksheet.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use itertools::Itertools;

use super::grid::{Grid, Source};
use super::workbook_parts::{Parts, damaged};
use crate::Context;
use crate::formats::{Error, Setting, limits};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The worksheet called `wanted`, or else the only visible one that has a header.
pub(super) fn read(
    bytes: &[u8],
    wanted: Option<&str>,
    is_heading: &dyn Fn(&str) -> bool,
    context: &Context,
) -> Result<Grid, Error> {
    let parts = Parts::read(bytes, context)?;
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
            .remedy(format_args!("choose one of {}", workbook.sheet_names().join(", ")))
            .settled_by(&[Setting::Worksheet]));
    }

    let (mut tables, mut found) = (Vec::new(), None);
    for name in &names {
        let (grid, uncomputed) = cells(&mut workbook, name, &parts, context)?;
        if let Some(header) = grid.find_header(is_heading) {
            tables.push(name);
            found = Some((grid.rows[header].line(), grid, uncomputed));
        }
    }
    let (header, grid, uncomputed) = found.ok_or_else(|| Error::new("no worksheet has the header"))?;
    if tables.len() > 1 {
        let cause = format!("several worksheets have such a table ({})", tables.iter().join(", "));
        let remedy = "save the one you want by itself; of measurements, choose one";
        return Err(Error::new(cause).remedy(remedy).settled_by(&[Setting::Worksheet]));
    }

    // In each of these cases, what is saved is not what the user sees.
    let at = |(row, column): (u32, u32), cause| {
        Error::new(cause).line(row as usize + 1).column(column as usize + 1)
    };
    if let Some(cell) = uncomputed.filter(|(row, _)| *row as usize + 1 >= header) {
        return Err(at(cell, "the formula was saved without its value")
            .remedy("open the workbook, recalculate it, and save it again"));
    }
    let has_data =
        |&line: &usize| line > header && grid.rows.binary_search_by_key(&line, |row| row.line()).is_ok();
    if let Some(line) = parts.hidden_rows(tables[0]).into_iter().find(has_data) {
        return Err(Error::new("the row is hidden")
            .line(line)
            .remedy("show it if it counts, and otherwise delete it"));
    }
    let merged = workbook.merge_cells_by_sheet_name(tables[0]).map_err(damaged)?;
    match merged.iter().find(|range| range.start.0 as usize + 1 >= header) {
        Some(range) => Err(at(range.start, "cells are merged").remedy("unmerge them, and fill each one in")),
        None => Ok(grid),
    }
}

/// The cells of a worksheet, and the place of its last formula that has no value.
fn cells(
    workbook: &mut Workbook<'_>,
    name: &str,
    parts: &Parts,
    context: &Context,
) -> Result<(Grid, Option<(u32, u32)>), Error> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut grid, mut current, mut uncomputed) = (Grid::new(Source::Workbook), 0, None);
    let doubts_zero = parts.awaits_computing();
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
        let is_zero = matches!(cell.value, DataRef::Int(0) | DataRef::Float(0.0));
        if cell.formula.is_some() && (cell.value == DataRef::Empty || is_zero && doubts_zero) {
            uncomputed = Some(cell.pos);
        }
        let text = match cell.value {
            DataRef::Empty => continue,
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
            context.watch(grid.rows.len())?;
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
