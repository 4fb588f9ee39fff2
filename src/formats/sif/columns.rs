//! Tables of edges, whose columns are found by heading: a spreadsheet's, OmniPath's or SIGNOR's.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Reader;
use super::fields::without_comment;
use crate::formats::Error;
use crate::formats::table::{Layout, Row, Table, is_among, watched};
use crate::model::Sign;

const SOURCE: &[&str] = &["source", "from", "regulator", "tf", "upstream", "entitya", "input"];
const TARGET: &[&str] = &["target", "to", "regulated", "downstream", "entityb", "output"];
const EITHER: &[&str] = &["node", "protein", "gene", "species"];
const RELATION: &[&str] =
    &["interaction", "relation", "relationship", "regulation", "sign", "type", "effect", "edge", "mor"];
/// OmniPath gives each sign a column of its own.
const FLAGS: [(&str, Sign); 2] = [("stimulation", Sign::Positive), ("inhibition", Sign::Negative)];
/// SIGNOR's effects that have no sign.
const UNSIGNED: [&str; 2] = ["unknown", "form complex"];

const LAYOUT: &str = "a table of edges has the columns `source,sign,target`";

/// What a heading says of its column.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Source,
    Target,
    /// A source or a target, as in `Gene 1`.
    Either,
    Relation,
    /// Holds the sign if no other column does, as in decoupleR's tables.
    Weight,
    Flag(Sign),
}

/// Whether `heading` has one of `words`, in `snake_case`, `camelCase` or plain text.
fn says(heading: &str, words: &[&str]) -> bool {
    let parts = heading.as_bytes().chunk_by(|a, b| {
        b.is_ascii_lowercase() && a.is_ascii_alphabetic() || a.is_ascii_uppercase() && b.is_ascii_uppercase()
    });
    parts.into_iter().any(|part| words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(part)))
}

fn role(heading: &str) -> Option<Role> {
    let ends = [(SOURCE, Role::Source), (TARGET, Role::Target), (EITHER, Role::Either)];
    let flag = FLAGS.into_iter().find(|(word, _)| says(heading, &[word]));
    match ends.into_iter().find(|(words, _)| says(heading, words)) {
        // `source type` describes the source, and is neither that nor the relation.
        Some((_, end)) => (!says(heading, &["type"])).then_some(end),
        None if says(heading, RELATION) => Some(Role::Relation),
        None if says(heading, &["weight"]) => Some(Role::Weight),
        None => flag.map(|(_, sign)| Role::Flag(sign)),
    }
}

/// Whether `cell` could head the column of signs, and is no sentence.
pub(in crate::formats) fn is_sign_heading(cell: &str) -> bool {
    matches!(role(cell), Some(Role::Relation | Role::Weight | Role::Flag(_))) && cell.split(' ').count() <= 3
}

/// Whether `cells` head a table of edges, with signs or without.
pub(in crate::formats) fn is_header(cells: &[impl AsRef<str>]) -> bool {
    let has = |roles: &[Role]| {
        cells.iter().filter_map(|cell| role(cell.as_ref())).any(|role| roles.contains(&role))
    };
    let has_word = |words: &[&str]| cells.iter().any(|cell| is_among(words, cell.as_ref()));
    let has_signs = has(&[Role::Relation, Role::Weight, Role::Flag(Sign::Negative)]);
    // `Input` and `Output` are common names of species, so they show a header only beside a sign.
    cells.len() >= 3 && has_signs && has(&[Role::Source, Role::Either])
        || has_word(&SOURCE[..SOURCE.len() - 1]) && has_word(&TARGET[..TARGET.len() - 1])
}

/// Whether `header` names a source, a relation and a target, in that order and no more.
pub(super) fn is_in_sif_order(header: &[impl AsRef<str>]) -> bool {
    let roles = header.iter().map(|heading| role(heading.as_ref())).collect_vec();
    matches!(roles[..], [Some(Role::Source | Role::Either), Some(Role::Relation), last] if last != Some(Role::Source))
}

/// Where a table has its signs.
enum Signs {
    Relation(usize),
    Flags([usize; 2]),
}

impl Reader<'_> {
    pub(super) fn read_workbook(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let options = self.options;
        let table = self.table(bytes, |cell| {
            is_sign_heading(cell) || cell.eq_ignore_ascii_case("target") || options.meaning(cell).is_some()
        })?;
        let first = table.header().filter(|cell| !cell.is_empty()).collect_vec();
        if !options.is_edge(&first) {
            return self.add_rows(&table);
        }
        // There is no header, so each row is a line of SIF.
        self.add_line(&first).map_err(|error| table.locate(0, error))?;
        for row in watched(self.context, table.rows()) {
            let row = row?;
            let cells = (0..table.header().len()).map(|column| without_comment(row.text(column)));
            let fields =
                cells.filter(|cell| !cell.is_empty()).take_while(|cell| !cell.starts_with('#')).collect_vec();
            self.add_line(&fields).map_err(|error| error.line(row.line()))?;
        }
        Ok(())
    }

    pub(super) fn table(&self, bytes: &[u8], is_heading: impl Fn(&str) -> bool) -> Result<Table, Error> {
        let layout = Layout { short_rows: true, context: Some(self.context), ..Layout::default() };
        Table::read_with(bytes, layout, is_heading).map_err(|error| error.or_remedy(LAYOUT))
    }

    pub(super) fn add_rows(&mut self, table: &Table) -> Result<(), Error> {
        let roles = table.header().map(role).collect_vec();
        let (ends, signs) = (end_columns(table, &roles)?, self.sign_columns(table, &roles)?);
        self.is_export = matches!(signs, Signs::Flags(_)) || table.column("entitya").is_some();
        for row in watched(self.context, table.rows()) {
            let row = row?;
            self.add_row(row, ends, &signs).map_err(|error| error.line(row.line()))?;
        }
        Ok(())
    }

    fn add_row(&mut self, row: Row<'_>, ends: [usize; 2], signs: &Signs) -> Result<(), Error> {
        let [source, target] = ends.map(|column| without_comment(row.text(column)));
        let signs = match *signs {
            Signs::Relation(column) => match without_comment(row.text(column)) {
                "" if target.is_empty() && source.is_empty() => return Ok(()),
                "" if target.is_empty() => return self.declare(source),
                effect
                    if self.is_export
                        && UNSIGNED.contains(&effect)
                        && self.options.meaning(effect).is_none() =>
                {
                    [None; 2]
                }
                relation => match self.sign(relation)? {
                    None => return Ok(()),
                    sign => [sign, None],
                },
            },
            Signs::Flags(columns) => {
                let flag = |index: usize| {
                    row.amount(columns[index]).map(|value| (value > Some(0.0)).then_some(FLAGS[index].1))
                };
                [flag(0)?, flag(1)?]
            }
        };
        self.unsigned += usize::from(signs == [None; 2]);
        signs.into_iter().flatten().try_for_each(|sign| {
            match ends.into_iter().find(|&column| row.text(column).is_empty()) {
                Some(column) => {
                    Err(row.error(column, "the edge lacks a species").remedy("name it, or remove the row"))
                }
                None => self.add_edge(source, sign, target),
            }
        })
    }

    fn sign_columns(&self, table: &Table, roles: &[Option<Role>]) -> Result<Signs, Error> {
        let with = |role| roles.iter().positions(move |&other| other == Some(role));
        if let [Some(positive), Some(negative)] = FLAGS.map(|(_, sign)| with(Role::Flag(sign)).next()) {
            return Ok(Signs::Flags([positive, negative]));
        }
        // Of `interaction` and `sign`, one may hold mechanisms or numbers that are no signs.
        let known = |&column: &usize| {
            table.rows().take(100).filter(|row| self.options.meaning(row.text(column)).is_some()).count()
        };
        let inhibits =
            |&column: &usize| table.rows().any(|row| super::sign(row.text(column)) == Some(Sign::Negative));
        let column = with(Role::Relation)
            .chain(with(Role::Weight).filter(inhibits))
            .min_by_key(|column| Reverse(known(column)));
        column
            .map(Signs::Relation)
            .ok_or_else(|| table.error(0, "no column holds the signs of the edges").remedy(LAYOUT))
    }
}

/// The columns of the source and of the target.
fn end_columns(table: &Table, roles: &[Option<Role>]) -> Result<[usize; 2], Error> {
    let headings = table.header().collect_vec();
    let is_end = |role: &Option<Role>| matches!(role, Some(Role::Source | Role::Target | Role::Either));
    let mut ends = roles.iter().positions(is_end).collect_vec();
    // Measurements go by gene symbols, which OmniPath lists after its UniProt accessions.
    let is_symbol = |column: &usize| says(headings[*column], &["genesymbol", "symbol"]);
    if ends.iter().copied().filter(is_symbol).count() == 2 {
        ends.retain(is_symbol);
    }
    let missing = || table.error(0, "no two columns hold the sources and the targets").remedy(LAYOUT);
    let &first = ends.first().ok_or_else(missing)?;
    let differs = |&column: &usize| roles[column] != roles[first] || roles[first] == Some(Role::Either);
    let other = ends[1..].iter().copied().find(differs);
    let unknown =
        || (first..roles.len()).find(|&column| roles[column].is_none() && !headings[column].is_empty());
    let second = other.or_else(unknown).ok_or_else(missing)?;
    // In `source,from,to`, the first column may well name a database.
    let is_rival =
        |&&column: &&usize| (first + 1..second).contains(&column) && is_among(SOURCE, headings[column]);
    if let Some(&rival) = ends.iter().find(is_rival) {
        let cause = format!("both `{}` and `{}` could hold the sources", headings[first], headings[rival]);
        return Err(table.error(rival, cause).remedy("remove the one that does not"));
    }
    let is_reversed = roles[first] == Some(Role::Target) || roles[second] == Some(Role::Source);
    Ok(if is_reversed { [second, first] } else { [first, second] })
}
