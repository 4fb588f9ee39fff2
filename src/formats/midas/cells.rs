//! The cell line, doses and time of a row, as both layouts read them.

use indexmap::IndexSet;

use super::heading::Heading;
use crate::Context;
use crate::formats::Error;
use crate::formats::table::{Row, Table, check_name, watched};

/// The cell line of each of `rows`, and their names.
pub(super) fn cell_lines(
    table: &Table,
    rows: &[Row<'_>],
    context: &Context,
) -> Result<(Vec<usize>, Vec<String>), Error> {
    let columns: Vec<_> = (table.header().map(Heading::parse).enumerate())
        .filter_map(|(column, heading)| match heading {
            Heading::CellLine(name) => Some((column, Some(name))),
            Heading::CellLineNames => Some((column, None)),
            _ => None,
        })
        .collect();
    let (mut names, mut of_rows, mut unmarked) = (IndexSet::new(), Vec::new(), None);
    for &(column, name) in &columns {
        name.map_or(Ok(()), check_name).map_err(|error| table.locate(column, error))?;
    }
    for row in watched(context, rows) {
        let row = *row?;
        let mut marked = None;
        for &(column, heading) in &columns {
            let name = match heading {
                Some(name) => (dose(row, column)? > 0.0).then_some(name),
                None => Some(row.name(column)?).filter(|name| !name.is_empty()),
            };
            if let (Some(first), Some(second)) = (marked, name) {
                let cause = format!("the row belongs to two cell lines, {first} and {second}");
                return Err(row.error(column, cause).remedy("mark one"));
            }
            marked = marked.or(name);
        }
        unmarked = unmarked.or(marked.is_none().then_some(row));
        of_rows.push(marked.map_or(0, |name| names.insert_full(name).0));
    }
    match unmarked {
        Some(row) if !names.is_empty() => Err(row
            .error(columns[0].0, "the row belongs to no cell line, though others do")
            .remedy("mark its cell line, or remove the row")),
        _ => Ok((of_rows, names.into_iter().map(str::to_owned).collect())),
    }
}

/// The dose in a cell, where an empty one means none.
pub(super) fn dose(row: Row<'_>, column: usize) -> Result<f64, Error> {
    match row.amount(column)? {
        Some(dose) if dose < 0.0 => Err(row.error(column, format_args!("a dose cannot be {dose}")).remedy(
            "write 1 for present and 0 for absent; an inhibitor has its own column, such as TR:MEKi",
        )),
        // Adding 0 turns -0 into 0, so that equal doses have equal bits.
        dose => Ok(dose.unwrap_or(0.0) + 0.0),
    }
}

/// The time in a cell.
pub(super) fn time(row: Row<'_>, column: usize) -> Result<Option<f64>, Error> {
    Ok(row.number(column)?.map(|time| time + 0.0))
}
