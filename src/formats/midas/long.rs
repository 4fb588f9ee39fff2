//! Long tables, as R and pandas users keep them: conditions, a time, a readout and one value.
//!
//! A condition is a column of doses named after its treatment (`EGF`, `MEKi`), or a column that
//! holds the treatment's name (`stimulus`, `inhibitor`, `treatment`). Rows of one condition and time
//! are gathered into one sample; a readout's second value starts a second sample, as a replicate.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cells::{cell_lines, dose, time};
use super::heading::{Heading, bare};
use super::rows::Columns;
use super::{Role, Sample, Sheet, Treatment};
use crate::Context;
use crate::formats::Error;
use crate::formats::table::{Row, Table, check_name, is_missing, watched};

const TIMES: [&str; 2] = ["time", "timepoint"];
const READOUTS: [&str; 5] = ["readout", "variable", "signal", "protein", "analyte"];
const VALUES: [&str; 3] = ["value", "measurement", "intensity"];
const TREATMENTS: [&str; 4] = ["treatment", "condition", "perturbation", "cue"];
const LABELS: [&str; 14] = [
    "id",
    "index",
    "replicate",
    "rep",
    "sample",
    "well",
    "plate",
    "batch",
    "experiment",
    "date",
    "note",
    "notes",
    "comment",
    "comments",
];

/// Whether `heading` is one of `words`, with any unit in brackets after it.
fn among(words: &[&str], heading: &str) -> bool {
    heading.len() < 100 && words.contains(&&*bare(heading.split(['(', '[']).next().unwrap_or(heading)))
}

pub(super) fn heads_values(heading: &str) -> bool {
    among(&VALUES, heading)
}

/// A column that says how its row was treated.
enum Condition {
    /// The dose of the treatment with this index.
    Dose(usize),
    /// The name of a treatment.
    Name(Option<Role>),
}

pub(super) fn read(table: &Table, context: &Context) -> Result<Sheet, Error> {
    let key @ [times, names, values] =
        [only_column(table, &TIMES)?, only_column(table, &READOUTS)?, only_column(table, &VALUES)?];
    let mut treatments = IndexSet::new();
    let mut columns = Columns { values: vec![values], ..Columns::default() };
    let conditions = conditions(table, key, &mut treatments, &mut columns)?;
    let (rows, left_out) = columns.samples(table, context)?;
    let (lines, cell_lines) = cell_lines(table, &rows, context)?;

    // The names come first, since each sample has a place for every treatment and readout.
    let mut readouts = IndexSet::new();
    for row in watched(context, &rows) {
        let row = *row?;
        if row.text(names).is_empty() {
            return Err(row.error(names, "the row names no readout").remedy("fill it in, or remove the row"));
        }
        readouts.insert(row.name(names)?);
        for (column, condition) in &conditions {
            if let Condition::Name(role) = condition {
                treatments.extend(named_treatment(row, *column, *role)?);
            }
        }
    }
    let mut sheet = Sheet {
        cell_lines,
        left_out,
        treatments: treatments.iter().cloned().collect(),
        readouts: readouts.iter().map(|&name| name.to_owned()).collect(),
        ..Sheet::default()
    };

    // For each condition and time: its samples, and how many values each readout has had.
    let mut groups: FxHashMap<_, (Vec<usize>, Vec<usize>)> = FxHashMap::default();
    for next in watched(context, rows.into_iter().zip(lines)) {
        let (row, cell_line) = next?;
        let mut present = Vec::new();
        for (column, condition) in &conditions {
            present.extend(match *condition {
                Condition::Dose(index) => Some((index, dose(row, *column).map_err(not_a_dose)?.to_bits())),
                Condition::Name(role) => named_treatment(row, *column, role)?
                    .and_then(|treatment| Some((treatments.get_index_of(&treatment)?, 1f64.to_bits()))),
            });
        }
        let time =
            time(row, times)?.ok_or_else(|| row.error(times, "the row has no time").remedy("fill it in"))?;
        let (samples, counts) = (groups.entry((cell_line, time.to_bits(), present.clone())))
            .or_insert_with(|| (Vec::new(), vec![0; readouts.len()]));
        let readout = readouts.get_index_of(row.text(names)).expect("gathered above");
        if counts[readout] == samples.len() {
            sheet.check_size(sheet.samples.len() + 1)?;
            let mut doses = vec![0.0; treatments.len()];
            present.into_iter().for_each(|(index, dose)| doses[index] = f64::from_bits(dose));
            samples.push(sheet.samples.len());
            let values = vec![None; readouts.len()];
            sheet.samples.push(Sample { line: row.line(), cell_line, doses, time, values });
        }
        sheet.samples[samples[counts[readout]]].values[readout] = row.number(values)?;
        counts[readout] += 1;
    }
    Ok(sheet)
}

/// The column headed by the first of `words`, or else the only one headed by another.
fn only_column(table: &Table, words: &[&str]) -> Result<usize, Error> {
    let only = |words| table.header().positions(|heading| among(words, heading)).exactly_one().ok();
    only(&words[..1]).or_else(|| only(words)).ok_or_else(|| {
        table
            .error(0, format_args!("a long table needs exactly one column `{}`", words[0]))
            .remedy("head its columns with the conditions, `time`, `readout` and `value`")
    })
}

fn conditions(
    table: &Table,
    key: [usize; 3],
    treatments: &mut IndexSet<Treatment>,
    columns: &mut Columns,
) -> Result<Vec<(usize, Condition)>, Error> {
    let mut conditions = Vec::new();
    for (column, text) in table.header().enumerate().filter(|(column, _)| !key.contains(column)) {
        // `stimulus1` and `stimulus2` are both columns of names.
        let word = text.trim_end_matches(|character: char| character.is_ascii_digit());
        let treatment = match Heading::parse(text) {
            heading if matches!(heading, Heading::Label) || among(&LABELS, text) => {
                columns.labels.push(column);
                continue;
            }
            Heading::Plain(_) if among(&TREATMENTS, word) || Role::named(word).is_some() => {
                columns.names.push(column);
                conditions.push((column, Condition::Name(Role::named(word))));
                continue;
            }
            Heading::Plain(name) => Treatment::parse(name),
            Heading::Treatment(treatment) => treatment,
            _ => continue,
        };
        check_name(text).map_err(|error| table.locate(column, error))?;
        if treatment.name.is_empty() || !treatments.insert(treatment) {
            let cause = format!("`{text}` names no treatment of its own");
            return Err(table.error(column, cause).remedy("rename or remove the column"));
        }
        columns.doses.push(column);
        conditions.push((column, Condition::Dose(treatments.len() - 1)));
    }
    Ok(conditions)
}

fn named_treatment(row: Row<'_>, column: usize, role: Option<Role>) -> Result<Option<Treatment>, Error> {
    let name = row.name(column)?;
    Ok((!is_missing(name) && name != "0").then(|| Treatment { name: name.to_owned(), role }))
}

fn not_a_dose(error: Error) -> Error {
    error.remedy(
        "a condition holds doses, or names under the heading `stimulus`, `inhibitor` or `treatment`; \
         put `ID:` before the heading of a column to ignore",
    )
}
