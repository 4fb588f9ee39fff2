//! A table of groups: a row for each cohort, with its name and its `group`.

use itertools::Itertools;

use super::Error;
use super::table::{Layout, Table, is_missing};
use crate::cohorts::{Groups, Name};
use crate::words::list;

const LAYOUT: &str = "groups are a table with the header `cohort,group`";
/// The headings of the names, where the table has further columns.
const NAMES: [&str; 6] = ["name", "cohort", "cell line", "cell_line", "line", "patient"];

/// Reads the groups of `cohorts`, which are called `names`. A row may also name a cohort's file or
/// cell line, in any letter case. Rows for other cohorts are ignored, and an empty group is none.
pub fn read(bytes: &[u8], cohorts: &[Name], names: &[String]) -> Result<Groups, Error> {
    let layout = Layout { short_rows: true, ..Layout::default() };
    let table = Table::read_with(bytes, layout, |cell| cell.eq_ignore_ascii_case("group"))
        .map_err(|error| error.or_remedy(LAYOUT))?;
    let groups = table.required("group", LAYOUT)?;
    let only_other = (0..table.header().len()).filter(|&column| column != groups).exactly_one().ok();
    let column = NAMES.iter().find_map(|name| table.column(name)).or(only_other);
    let column = column.map_or_else(|| table.required("cohort", LAYOUT), Ok)?;

    let (mut found, mut absent) = (Vec::new(), Vec::new());
    for (cohort, name) in cohorts.iter().zip(names) {
        let others = cohort.cell_line.iter().cloned().chain([cohort.stem(), cohort.path.clone()]);
        let spellings =
            [name.clone()].into_iter().chain(others).cartesian_product([str::eq, str::eq_ignore_ascii_case]);
        let matches = spellings
            .map(|(name, is_same)| table.rows().filter(|row| is_same(row.text(column), &name)).collect_vec());
        let Some(rows) = matches.into_iter().find(|rows| !rows.is_empty()) else {
            absent.push(name);
            continue;
        };
        let group = rows[0].name(groups)?;
        if let Some(row) = rows.iter().find(|row| row.text(groups) != group) {
            return Err(row
                .error(groups, format_args!("{name} is in two groups"))
                .remedy("keep one of its rows"));
        }
        if let Some(other) =
            found.iter().flatten().find(|&&other| other != group && group.eq_ignore_ascii_case(other))
        {
            return Err(rows[0]
                .error(groups, format_args!("there are the groups `{other}` and `{group}`"))
                .remedy("spell them alike"));
        }
        found.push(Some(group).filter(|group| !is_missing(group) || group.eq_ignore_ascii_case("none")));
    }
    if !absent.is_empty() {
        return Err(Error::new(format_args!("there is no row for {}", list(absent)))
            .remedy("add one, with an empty group to leave the cohort out"));
    }
    Groups::new(&found).ok_or_else(|| Error::new("the cohorts are in fewer than two groups").remedy(LAYOUT))
}
