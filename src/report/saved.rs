//! Figures of tables that earlier commands, or caspo, have written.

use std::cmp::Reverse;

use itertools::Itertools;

use super::canvas::{BLUE, Figure, GREEN, GREY, INK, VERMILION, omission};
use super::figures::{self, design_grid};
use super::grid::{Block, Cell, HELD, MAX_ROWS, grid};
use crate::formats::Error;
use crate::formats::midas::{Role, Treatment};
use crate::formats::table::{Row, Table, strip_prefix};
use crate::model::Setup;

/// Reads a table that must have a heading with `prefix`, as `file` has.
fn read(bytes: &[u8], prefix: &str, file: &str) -> Result<Table, Error> {
    Table::read(bytes, |heading| strip_prefix(heading, prefix).is_some()).map_err(|error| {
        error.or_remedy(format_args!("give a file like {file}, with `{prefix}` in its header"))
    })
}

fn number(row: Row<'_>, column: usize, [low, high]: [f64; 2]) -> Result<f64, Error> {
    row.amount(column)?.filter(|value| (low..=high).contains(value)).ok_or_else(|| {
        row.error(column, format_args!("`{}` is not from {low} to {high}", row.text(column)))
            .remedy("write a number in that range")
    })
}

/// Each column with `prefix`: the rest of its heading, and its numbers in `rows`.
fn columns<'a>(
    table: &'a Table,
    prefix: &'a str,
    rows: &[Row<'_>],
    range: [f64; 2],
) -> Result<Vec<(&'a str, Vec<f64>)>, Error> {
    let numbers = |column| rows.iter().map(move |&row| number(row, column, range));
    table.prefixed(prefix).map(|(column, name)| Ok((name, numbers(column).try_collect()?))).collect()
}

/// The `TR:` and `SET:` columns. Without a setup that knows better, a name that ends in `i` is an inhibitor's.
fn treatments(table: &Table, rows: &[Row<'_>], setup: &Setup) -> Result<[Block; 3], Error> {
    let (mut stimuli, mut inhibitors) = (Vec::new(), Vec::new());
    for (heading, values) in columns(table, "TR:", rows, [0.0, 1.0])? {
        let cells = values.into_iter().map(|value| Cell::Present(value > 0.0));
        let Treatment { name, role } = Treatment::parse(heading);
        match name
            .strip_suffix('i')
            .filter(|_| setup.stimulus(heading).is_none() && role != Some(Role::Stimulus))
        {
            Some(species) => inhibitors.push((species.to_owned(), cells)),
            None => stimuli.push((name, cells)),
        }
    }
    let held = table.prefixed("SET:").map(|(column, name)| {
        let cells = rows.iter().map(|row| Ok(Cell::held(row.amount(column)?.map(|value| value > 0.0))));
        Ok::<_, Error>((name, cells.collect::<Result<Vec<_>, Error>>()?))
    });
    Ok([
        Block::new("Stimuli", GREEN, stimuli),
        Block::new("Inhibitors", VERMILION, inhibitors),
        held.process_results(|held| Block::new(HELD, INK, held))?,
    ])
}

/// A figure for each of the first `most` designs of a `designs.csv`, with its `id`.
pub fn designs(bytes: &[u8], setup: &Setup, most: usize) -> Result<Vec<(u32, Figure)>, Error> {
    const COUNT: [f64; 2] = [0.0, u32::MAX as f64];
    let table = read(bytes, "DIF:", "designs.csv")?;
    let (id, pairs) = (table.required("id", "add it")?, table.required("pairs", "add it")?);
    let rows: Vec<_> =
        table.rows().map(|row| Ok((number(row, id, COUNT)? as u32, row))).try_collect::<_, _, Error>()?;
    let designs = rows
        .into_iter()
        .into_group_map_by(|(id, _)| *id)
        .into_iter()
        .sorted_by_cached_key(|(id, _)| *id)
        .take(most);
    let figures = designs.map(|(id, rows)| {
        let rows = rows.into_iter().map(|(_, row)| row).collect_vec();
        let pairs = rows.iter().map(|&row| number(row, pairs, COUNT)).try_collect()?;
        let differences = columns(&table, "DIF:", &rows, COUNT)?;
        Ok((id, design_grid(treatments(&table, &rows, setup)?, &differences, pairs)))
    });
    figures.collect()
}

/// The means and variances of a `predictions.csv`. Of a long one, the rows in most doubt are shown.
pub fn predictions(bytes: &[u8], setup: &Setup) -> Result<Figure, Error> {
    let table = read(bytes, "AVG:", "predictions.csv")?;
    let all = table.rows().collect_vec();
    let variances = columns(&table, "VAR:", &all, [0.0, 1.0])?;
    let doubt = |row: usize| variances.iter().map(|(_, values)| values[row]).sum::<f64>();
    let kept = (0..all.len()).sorted_by_cached_key(|&row| Reverse(doubt(row).to_bits())).take(MAX_ROWS);
    let kept = kept.sorted().collect_vec();
    let rows = kept.iter().map(|&row| all[row]).collect_vec();

    let mut blocks = Vec::from(treatments(&table, &rows, setup)?);
    for (title, prefix, color, full) in [("Mean", "AVG:", BLUE, 1.0), ("Variance", "VAR:", GREY, 0.25)] {
        let cells = |values: Vec<f64>| values.into_iter().map(move |value| Cell::Level(value / full));
        let columns = columns(&table, prefix, &rows, [0.0, 1.0])?;
        blocks.push(Block::new(
            title,
            color,
            columns.into_iter().map(|(name, values)| (name, cells(values))),
        ));
    }
    Ok(grid("Predictions", kept.iter().map(|row| row + 1), blocks)
        .with_key([Cell::Level(0.0).means("0"), Cell::Level(1.0).means("a mean of 1, or a variance of 0.25")])
        .with_notes(omission(kept.len(), all.len(), "rows, those with the most variance")))
}

/// The interventions of each row of a `strategies.csv`.
pub fn strategies(bytes: &[u8]) -> Result<Figure, Error> {
    let table = read(bytes, "TR:", "strategies.csv")?;
    let columns = columns(&table, "TR:", &table.rows().collect_vec(), [-1.0, 1.0])?;
    let cells = columns.into_iter().map(|(name, values)| (name, values.into_iter().map(Cell::Signed)));
    Ok(grid("Strategies", 1..table.rows().len() + 1, [Block::new("Species", INK, cells)])
        .with_key([Cell::Signed(1.0).means("held on"), Cell::Signed(-1.0).means("held off")]))
}

/// The frequencies of a `stats-networks.csv` or `stats-strategies.csv`, whose items are under
/// `heading`. `whole` names what they are shares of.
pub fn frequencies(bytes: &[u8], heading: &str, whole: &str) -> Result<Figure, Error> {
    let table = read(bytes, "frequency", &format!("stats-{whole}.csv"))?;
    let (item, share) = (table.required(heading, "add it")?, table.required("frequency", "add it")?);
    let shares = table.rows().map(|row| Ok((row.text(item).to_owned(), number(row, share, [0.0, 1.0])?)));
    shares.process_results(|shares| figures::frequencies(shares, whole))
}
