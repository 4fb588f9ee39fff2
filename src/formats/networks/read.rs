//! Reading a file of networks into a [`Family`].
//!
//! These files are by far the largest that we read, and nearly all come straight from a program:
//! each row opens with a block of `0,` and `1,`. That block is read eight bytes at a time, and only
//! the few cells after it go through [`Table`]. Any other file goes through [`Table`] whole.

use std::io::{BufRead, Read};

use super::parse_clause;
use crate::Context;
use crate::formats::table::{Layout, Row, Table, is_among, watched};
use crate::formats::{Error, limits};
use crate::model::{Catalog, ClauseId, Family, Member, Network};

/// Reads a list of networks.
pub fn read(bytes: &[u8]) -> Result<Family, Error> {
    parse(bytes, &Context::default())
}

pub(in crate::formats) fn parse(bytes: &[u8], context: &Context) -> Result<Family, Error> {
    if let Some(family) = read_as_written(bytes) {
        return Ok(family);
    }
    let layout = Layout { context: Some(context), ..Layout::default() };
    let table = Table::read_with(bytes, layout, is_heading).map_err(|error| {
        error.or_remedy("a file of networks has a column for each clause, headed like `d<-a+!c`")
    })?;
    let (catalog, columns) = catalog(&table)?;
    if let Some(column) =
        table.header().position(|heading| columns.is_empty() && !heading.is_empty() && !is_extra(heading))
    {
        return Err(table.error(column, "no column is headed by a clause, such as `d<-a+!c`").remedy(
            "give a file of networks as `learn` writes it; R keeps its headings with `check.names = FALSE`",
        ));
    }
    let network = |row: Row<'_>| {
        let cells = columns.iter().enumerate().filter_map(|(clause, &column)| {
            flag(row, column).map(|used| used.then(|| ClauseId::new(clause))).transpose()
        });
        cells.collect::<Result<Network, _>>()
    };
    let networks = watched(context, table.rows()).map(|row| network(row?)).collect::<Result<_, _>>()?;
    family(catalog, networks, &table)
}

/// A catalog may be empty, and then only the columns that follow the clauses are there.
fn is_heading(cell: &str) -> bool {
    cell.contains("<-") || is_extra(cell)
}

/// Whether `cells` head a table of networks.
pub(in crate::formats) fn is_header(cells: &[impl AsRef<str>]) -> bool {
    let mut cells = cells.iter().map(AsRef::as_ref);
    cells.clone().any(|cell| cell.contains("<-")) || cells.len() > 1 && cells.all(is_extra)
}

fn is_extra(cell: &str) -> bool {
    is_among(&["mse", "size", "networks", "complete"], cell)
}

/// The clauses in the header, and the column of each.
fn catalog(table: &Table) -> Result<(Catalog, Vec<usize>), Error> {
    let (mut catalog, mut columns) = (Catalog::default(), Vec::<usize>::new());
    for (column, heading) in table.header().enumerate().filter(|(_, heading)| heading.contains("<-")) {
        let clause = parse_clause(heading, &mut catalog).map_err(|error| table.locate(column, error))?;
        if let Some(first) = columns.get(catalog.add(clause).index()) {
            let cause = format!("`{heading}` is the same clause as column {}", first + 1);
            return Err(table.error(column, cause).remedy("keep one of them"));
        }
        columns.push(column);
    }
    Ok((catalog, columns))
}

fn flag(row: Row<'_>, column: usize) -> Result<bool, Error> {
    match row.amount(column) {
        Ok(Some(0.0)) => Ok(false),
        Ok(Some(1.0)) => Ok(true),
        _ if row.text(column).is_empty() => {
            Err(row.error(column, "the cell is empty").remedy("write 0 or 1"))
        }
        _ => Err(row
            .error(column, format_args!("`{}` is not 0 or 1", row.text(column)))
            .remedy("write one of those")),
    }
}

/// Adds the weights and the mark of completeness, from the rows of `table`.
fn family(catalog: Catalog, networks: Vec<Network>, table: &Table) -> Result<Family, Error> {
    let (weights, marks) = (table.column("networks"), table.column("complete"));
    let mut family = Family { catalog, members: Vec::with_capacity(networks.len()), complete: true };
    let mut total = 0u128;
    for (network, row) in networks.into_iter().zip(table.rows()) {
        let weight = weights.map_or(Ok(1), |column| weight(row, column))?;
        total = total.checked_add(weight).ok_or_else(|| {
            Error::new("the weights add up to 2^128 or more").line(row.line()).remedy("scale them down")
        })?;
        family.complete &= marks.map_or(Ok(true), |column| flag(row, column))?;
        family.members.push(Member { network, weight });
    }
    // A search that was stopped before its first network has no row to carry the mark.
    family.complete &= marks.is_none() || !family.members.is_empty();
    Ok(family)
}

fn weight(row: Row<'_>, column: usize) -> Result<u128, Error> {
    let exact = |number: &f64| number.fract() == 0.0 && *number <= 2f64.powi(53);
    let text = row.text(column);
    let weight = text.parse().ok().or_else(|| Some(row.number(column).ok()?.filter(exact)? as u128));
    weight.filter(|&weight| weight > 0).ok_or_else(|| {
        row.error(column, format_args!("`{text}` is not a number of networks"))
            .remedy("write a whole number from 1 up, with all its digits")
    })
}

/// Reads a list that a program wrote, a row at a time, so that it can be far larger than the memory.
///
/// `None` for a file in another layout or with a fault, which [`read`] then takes or explains.
pub fn read_as_written(mut input: impl BufRead) -> Option<Family> {
    let mut line = Vec::new();
    let mut next_line = |line: &mut Vec<u8>| {
        line.clear();
        let length = input.by_ref().take(limits::LINE_BYTES.most as u64).read_until(b'\n', line).ok()?;
        (length < limits::LINE_BYTES.most).then_some(length > 0)
    };
    next_line(&mut line)?;
    let table = Table::read(&line, is_heading).ok().filter(|table| table.rows().len() == 0)?;
    let (catalog, columns) = catalog(&table).ok()?;
    if columns.last()? + 1 != columns.len() {
        return None;
    }
    // What follows the block, under a first column that keeps a row from being empty.
    let mut rest = Vec::new();
    let others = ["clauses"].into_iter().chain(table.header().skip(columns.len()));
    crate::formats::table::Writer::new(&mut rest, others).ok()?.finish().ok()?;
    let (mut networks, mut clauses, mut bytes) = (Vec::new(), Vec::new(), 0);
    while next_line(&mut line)? {
        let (block, tail) = line.split_at_checked(2 * columns.len() - 1)?;
        find_ones(block, &mut clauses)?;
        matches!(tail.first(), None | Some(b',' | b'\r' | b'\n')).then_some(())?;
        bytes += size_of::<Member>() + size_of_val(&clauses[..]) + tail.len();
        limits::LIST_BYTES.check(bytes).ok()?;
        networks.push(clauses.drain(..).collect());
        rest.push(b'0');
        rest.extend_from_slice(tail);
    }
    let rest = Table::read(&rest, |_| true).ok().filter(|rest| rest.rows().len() == networks.len())?;
    family(catalog, networks, &rest).ok()
}

/// Adds the positions of the ones in `0,1,…,0`, or gives `None` if `block` is anything else.
fn find_ones(block: &[u8], ones: &mut Vec<ClauseId>) -> Option<()> {
    const ZEROS: [u8; 8] = *b"0,0,0,0,";
    const DIGIT_BITS: u64 = 0x0001_0001_0001_0001;
    let (words, tail) = block.as_chunks::<8>();
    let mut last = ZEROS;
    last[..tail.len()].copy_from_slice(tail);
    for (index, word) in words.iter().chain([&last]).enumerate() {
        let mut bits = u64::from_le_bytes(*word) ^ u64::from_le_bytes(ZEROS);
        while bits != 0 {
            if bits & !DIGIT_BITS != 0 {
                return None;
            }
            ones.push(ClauseId::new(4 * index + bits.trailing_zeros() as usize / 16));
            bits &= bits - 1;
        }
    }
    Some(())
}
