//! Tables of models, such as `models.csv`: a column for each species, which holds its rule as
//! BooleanNet text or nothing for no rule, and a row for each model.
//!
//! Columns of numbers may follow: `p_score`; `undecided`, with the values that sampling could not
//! place; `networks`, with weights; and `complete`, which is 0 in a list from which models may be missing.
//! A column of notes is ignored.

use std::io::{self, Write};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::formula::{is_word_character, read_cell};
use super::rule_text;
use crate::Context;
use crate::formats::Error;
use crate::formats::table::{Layout, Row, Table, Writer, check_name, is_note, watched};
use crate::infer::Inference;
use crate::model::Names;
use crate::model::feedback::Ensemble;

/// Reads models. A species that occurs only inside rules has no rule.
pub fn read(bytes: &[u8]) -> Result<Ensemble, Error> {
    parse(bytes, &Context::default())
}

pub(in crate::formats) fn parse(bytes: &[u8], context: &Context) -> Result<Ensemble, Error> {
    let layout = Layout { context: Some(context), ..Layout::default() };
    let table = Table::read_with(bytes, layout, |cell| folded(cell) == "pscore")
        .or_else(|_| Table::read_with(bytes, layout, |_| true))?;
    let headings: Vec<&str> = table.header().collect();
    // A species can have one of these names too, but then its column holds rules, or nothing at all.
    let has_numbers = |column| table.rows().all(|row| row.amount(column).is_ok());
    let is_blank = |column| table.rows().all(|row| row.text(column).is_empty());
    let named = |name: &'static str| {
        let headed = headings.iter().positions(move |heading| folded(heading) == name);
        headed.rev().filter(|&column| has_numbers(column))
    };
    let [marks, weights] = ["complete", "networks"].map(|name| named(name).find(|&column| !is_blank(column)));
    let extras = [marks, weights, named("pscore").next(), named("undecided").next()];

    // A column with no heading holds the row numbers that R and pandas add.
    let others =
        (0..headings.len()).filter(|&column| !headings[column].is_empty() && !extras.contains(&Some(column)));
    let (notes, mut columns): (Vec<_>, Vec<_>) = others.partition(|&column| is_note(headings[column]));
    let is_regulator = |&note: &usize| {
        let mut cells = table.rows().flat_map(|row| columns.iter().map(move |&column| row.text(column)));
        cells.any(|rule| rule.split(|letter| !is_word_character(letter)).contains(&headings[note]))
    };
    columns.extend(notes.into_iter().filter(is_regulator).collect_vec());
    let mut names = Names::default();
    for (place, &column) in columns.iter().enumerate() {
        let heading = headings[column];
        check_name(heading).map_err(|error| table.locate(column, error))?;
        if heading.contains("<-") || heading.contains("*=") || heading.contains("* =") {
            let error = table.error(column, format_args!("`{heading}` is not a species"));
            return Err(
                error.remedy("give a table with a column of rules for each species, as `infer` writes")
            );
        }
        if names.intern(heading).index() != place {
            return Err(table.error(column, format_args!("`{heading}` comes twice")).remedy("keep one"));
        }
    }
    // Thousands of rows share a few rules, so each text is parsed once.
    let mut rules = FxHashMap::default();
    let alike: FxHashMap<_, _> =
        columns.iter().map(|&column| (folded(headings[column]), headings[column])).collect();
    let mut resolve = |name: &str| match (names.get(name), alike.get(&folded(name))) {
        (None, Some(heading)) => Err(Error::new(format_args!("`{name}` has no column"))
            .remedy(format_args!("write `{heading}`, or add an empty column for it"))),
        _ => Ok(names.intern(name)),
    };
    for row in watched(context, table.rows()) {
        let row = row?;
        for &column in &columns {
            if !rules.contains_key(row.text(column)) {
                rules.insert(row.text(column), read_cell(row, column, &mut resolve)?);
            }
        }
    }
    let is_whole = |row: Row<'_>| marks.is_none_or(|column| row.amount(column) == Ok(Some(1.0)));
    let mut ensemble = Ensemble::new(names, table.rows().all(is_whole));
    for row in watched(context, table.rows()) {
        let row = row?;
        let weight = weights.map_or(Ok(1), |column| weight(row, column))?;
        ensemble.push(weight, |species| {
            columns.get(species.index()).map_or(&None, |&column| &rules[row.text(column)])
        });
    }
    if ensemble.is_empty() {
        return Err(Error::new("there is no model").remedy("give a table with a row of rules for each"));
    }
    Ok(ensemble)
}

/// `name` without its letter case, spaces, dots and underscores.
fn folded(name: &str) -> String {
    name.to_lowercase().replace([' ', '.', '_'], "")
}

fn weight(row: Row<'_>, column: usize) -> Result<u64, Error> {
    let number = row.number(column)?.filter(|number| number.fract() == 0.0 && (1.0..=1e15).contains(number));
    number.map(|number| number as u64).ok_or_else(|| {
        row.error(column, format_args!("`{}` is not a number of networks", row.text(column)))
            .remedy("write a whole number from 1 up")
    })
}

/// Writes the listed networks of a search, with a column `undecided` if any has such a value.
pub fn write(out: impl Write, found: &Inference) -> io::Result<()> {
    let (p_score, undecided) =
        (|_| found.p_score.unwrap_or_default(), |member: usize| found.undecided[member].into());
    let columns: [Column<'_>; 2] = [("p_score", &p_score), ("undecided", &undecided)];
    write_with(out, &found.models, &columns[..1 + usize::from(found.in_doubt() > 0)])
}

/// Writes `models` with their weights.
pub fn write_weighted(out: impl Write, models: &Ensemble) -> io::Result<()> {
    write_with(out, models, &[("networks", &|member| models.weight(member) as f64)])
}

/// A heading, and the number of each member.
type Column<'a> = (&'a str, &'a dyn Fn(usize) -> f64);

fn write_with(out: impl Write, models: &Ensemble, columns: &[Column<'_>]) -> io::Result<()> {
    let names = models.names();
    let text = |rule: Option<_>| rule.map_or_else(String::new, |rule| rule_text(rule, names));
    let texts: Vec<Vec<String>> =
        names.species().map(|species| models.rules(species).map(text).collect()).collect();
    let mark = (!models.complete).then_some("complete");
    let mut table = Writer::new(out, names.iter().chain(columns.iter().map(|column| column.0)).chain(mark))?;
    for member in 0..models.len() {
        texts
            .iter()
            .zip(models.choices(member))
            .try_for_each(|(texts, &choice)| table.text(&texts[choice as usize]))?;
        columns.iter().try_for_each(|(_, number)| table.number(number(member)))?;
        mark.iter().try_for_each(|_| table.number(0))?;
        table.end_row()?;
    }
    table.finish()
}
