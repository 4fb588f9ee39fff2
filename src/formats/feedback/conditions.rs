//! Tables of conditions: a `condition` name, `SET:<species>` columns of 1, 0 or nothing for what is
//! held, and `DV:<species>` columns for the values expected.

use std::collections::HashSet;
use std::io::{self, Write};

use crate::formats::Error;
use crate::formats::table::{Row, Table, Writer, check_name, strip_prefix};
use crate::model::feedback::{Condition, Conditions};
use crate::model::{Names, Species, UnknownName};

const LAYOUT: &str = "a table of conditions has columns such as `condition,SET:EGFR,DV:ERK`";

fn is_heading(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("condition")
        || ["SET:", "DV:"].iter().any(|prefix| strip_prefix(cell, prefix).is_some())
}

/// Whether the file holds measurements for [`crate::formats::midas`] instead.
pub fn is_midas(bytes: &[u8]) -> bool {
    Table::read(bytes, is_heading).is_ok_and(|table| {
        let has = |prefix| table.prefixed(prefix).next().is_some();
        !has("SET:") && (has("TR:") || has("DA:"))
    })
}

/// Reads conditions. `resolve` turns a name into its species. A row with no name gets its number.
pub fn read(
    bytes: &[u8],
    mut resolve: impl FnMut(&str) -> Result<Species, UnknownName>,
) -> Result<Conditions, Error> {
    let table = Table::read(bytes, is_heading).map_err(|error| error.or_remedy(LAYOUT))?;
    check_other_columns(&table)?;
    let mut columns = |prefix| {
        let mut seen = HashSet::new();
        let species = table.prefixed(prefix).map(|(column, name)| match resolve(name) {
            _ if name.is_empty() => Err(table.error(column, "the heading names no species").remedy(LAYOUT)),
            _ if let Err(error) = check_name(name) => Err(table.locate(column, error)),
            Ok(species) if seen.insert(species) => Ok((column, species)),
            Ok(_) => {
                Err(table.error(column, format_args!("`{prefix}{name}` comes twice")).remedy("keep one"))
            }
            Err(unknown) => {
                Err(table.error(column, unknown).remedy("use the species' exact name, or remove the column"))
            }
        });
        species.collect::<Result<Vec<_>, _>>()
    };
    let (held, measured, names) = (columns("SET:")?, columns("DV:")?, table.column("condition"));
    let condition = |(row, number): (Row<'_>, usize)| {
        let name = names.map(|column| row.text(column)).filter(|name| !name.is_empty());
        let held = held
            .iter()
            .filter_map(|&(column, species)| Some(setting(row, column).transpose()?.map(|on| (species, on))));
        Ok(Condition {
            name: name.map_or_else(|| number.to_string(), str::to_owned),
            held: held.collect::<Result<_, Error>>()?,
            expected: measured
                .iter()
                .map(|&(column, _)| expectation(row, column))
                .collect::<Result<_, Error>>()?,
        })
    };
    let rows = table.rows().zip(1..).map(condition).collect::<Result<Vec<_>, Error>>()?;
    if rows.is_empty() {
        return Err(Error::new("there is no condition").remedy("add a row for each"));
    }
    Ok(Conditions { readouts: measured.into_iter().map(|(_, species)| species).collect(), rows })
}

/// Refuses a column of values whose prefix was forgotten or misspelled, rather than ignore it.
fn check_other_columns(table: &Table) -> Result<(), Error> {
    for (column, heading) in table.header().enumerate() {
        let is_known = is_heading(heading)
            || ["", "id", "pairs", "cost"].iter().any(|name| heading.eq_ignore_ascii_case(name))
            || ["ID:", "DIF:"].iter().any(|prefix| strip_prefix(heading, prefix).is_some());
        let values = || table.rows().filter_map(|row| row.amount(column).transpose());
        if !is_known
            && values().next().is_some()
            && values().all(|value| value.is_ok_and(|value| (0.0..=1.0).contains(&value)))
        {
            let error = table.error(column, format_args!("`{heading}` has values but no known prefix"));
            return Err(error.remedy(
                "start it with `SET:` if it is held, `DV:` if it is measured, or `ID:` to ignore it",
            ));
        }
    }
    Ok(())
}

fn setting(row: Row<'_>, column: usize) -> Result<Option<bool>, Error> {
    match row.amount(column) {
        Ok(value @ (None | Some(0.0 | 1.0))) => Ok(value.map(|value| value == 1.0)),
        _ => Err(row
            .error(column, format_args!("`{}` is not 0 or 1", row.text(column)))
            .remedy("write one of those, or nothing if the species is free")),
    }
}

fn expectation(row: Row<'_>, column: usize) -> Result<Option<f64>, Error> {
    const REMEDY: &str = "write a share from 0 to 1, or nothing if it was not measured";
    match row.amount(column).map_err(|error| error.or_remedy(REMEDY))? {
        Some(value) if !(0.0..=1.0).contains(&value) => {
            Err(row.error(column, format_args!("`{}` is outside [0, 1]", row.text(column))).remedy(REMEDY))
        }
        value => Ok(value),
    }
}

/// Writes `conditions`, whose species are among `names`.
pub fn write(out: impl Write, conditions: &Conditions, names: &Names) -> io::Result<()> {
    let held = conditions.held_species();
    let columns = [("SET:", &held), ("DV:", &conditions.readouts)];
    let headings = columns
        .iter()
        .flat_map(|(prefix, all)| all.iter().map(move |&one| format!("{prefix}{}", names.name(one))));
    let mut table = Writer::new(out, ["condition".to_owned()].into_iter().chain(headings))?;
    for row in &conditions.rows {
        table.text(&row.name)?;
        for value in
            held.iter().map(|&species| row.holds(species).map(f64::from)).chain(row.expected.iter().copied())
        {
            table.optional(value)?;
        }
        table.end_row()?;
    }
    table.finish()
}
