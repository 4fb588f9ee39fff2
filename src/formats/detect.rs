//! Telling the format of a prior or a model from its content. Every command does so here.
//!
//! Most formats have a line that no other has, and the first such line decides. A file with none is
//! judged by its first line. SIF has no mark of its own, so it is what remains.

use std::cell::Cell;

use itertools::Itertools;

use super::feedback::{booleannet, boolnet};
use super::table::{Layout, Table, decode, is_workbook, statements, strip_prefix};
use super::{Error, networks, sif};
use crate::Context;

/// How many lines are looked at.
const HEAD: usize = 20;

/// A format that is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// SIF, or a table of edges.
    Edges,
    BoolNet,
    BooleanNet,
    CellCollective,
    Sbml,
    /// A table with a column for each clause.
    Networks,
    /// A table with a column of rules for each species.
    Rules,
}

/// The format of a file. One that is known but not read is named in the error.
pub(super) fn detect(bytes: &[u8], options: &sif::Options, context: &Context) -> Result<Kind, Error> {
    if is_workbook(bytes) {
        return of_workbook(bytes, options, context);
    }
    let text = decode(bytes)?;
    let xml_starts = ["<?xml", "<!--", "<!doctype", "<sbml", "<html", "<gxl"];
    if xml_starts.iter().any(|start| strip_prefix(text.trim_start(), start).is_some()) {
        return of_xml(&text);
    }
    // AEON's regulations read as SIF, and its functions come last.
    let mut names = text.split("\n$").skip(1).filter_map(|rest| rest.split([' ', '\t', '\n']).next());
    if names.any(|name| name.ends_with(':')) {
        return Err(not_read("an AEON model", AS_MODEL));
    }
    of_lines(&statements(&text).take(HEAD).map(|(_, line)| line.trim()).collect_vec(), options)
}

const AS_MODEL: &str = "export it as SBML-qual or BoolNet";
const AS_PRIOR: &str = "export it as SIF, or as a table with the columns `source,sign,target`";

fn not_read(format: &str, remedy: &str) -> Error {
    Error::new(format_args!("this is {format}, which is not read")).remedy(remedy)
}

fn of_xml(text: &str) -> Result<Kind, Error> {
    let root = text.split('<').find(|tag| tag.starts_with(char::is_alphabetic)).unwrap_or_default();
    match &*root.split([' ', '>', '\n', '\t']).next().unwrap_or_default().to_lowercase() {
        "gxl" => Err(not_read("a GINML model", AS_MODEL)),
        "pathway" => Err(not_read("KEGG's KGML", AS_PRIOR)),
        "rdf:rdf" => Err(not_read("BioPAX", AS_PRIOR)),
        "graphml" => Err(not_read("GraphML", AS_PRIOR)),
        "graph" => Err(not_read("XGMML", AS_PRIOR)),
        _ => Ok(Kind::Sbml),
    }
}

/// The format of the worksheet that has some format's heading, or else of the only one.
fn of_workbook(bytes: &[u8], options: &sif::Options, context: &Context) -> Result<Kind, Error> {
    if bytes.windows(11).take(1 << 12).any(|window| window == b"GINsim-data") {
        return Err(not_read("a zipped GINML model", AS_MODEL));
    }
    let (layout, has_heading) =
        (Layout { short_rows: true, context: Some(context), ..Layout::default() }, Cell::new(false));
    let is_heading = |cell: &str| {
        let is_heading =
            cell.contains("<-") || ["p_score", "factors"].contains(&cell) || sif::is_sign_heading(cell);
        has_heading.set(has_heading.get() || is_heading);
        is_heading
    };
    let table = Table::read_with(bytes, layout, is_heading).or_else(|error| {
        if has_heading.get() { Err(error) } else { Table::read_with(bytes, layout, |_| true) }
    })?;
    let rows =
        table.rows().take(HEAD).map(|row| (0..table.header().len()).map(|column| row.text(column)).join(","));
    let lines = [table.header().join(",")].into_iter().chain(rows).collect_vec();
    of_lines(&lines.iter().map(String::as_str).collect_vec(), options)
}

fn of_lines(lines: &[&str], options: &sif::Options) -> Result<Kind, Error> {
    let Some(&first) = lines.first() else {
        return Err(Error::new("there is no rule and no edge")
            .remedy("write one on each line, as in `EGF 1 EGFR` or `A* = B`"));
    };
    refuse_others(lines)?;
    if let Some(kind) = lines.iter().enumerate().find_map(|(index, line)| marked(line, index, options)) {
        return Ok(kind);
    }
    let statement = first.split('#').next().unwrap_or_default();
    Ok(match statement.matches(',').count() {
        _ if boolnet::is_equation(first) => Kind::CellCollective,
        _ if booleannet::is_start(first) || statement.contains("* =") || statement.contains("*=") => {
            Kind::BooleanNet
        }
        commas if commas == 1 || boolnet::is_rule(first) => Kind::BoolNet,
        0 => Kind::Edges,
        _ if lists_names(lines) => Kind::Edges,
        _ => Kind::Rules,
    })
}

/// Refuses the formats of text that have braces or semicolons as C does.
fn refuse_others(lines: &[&str]) -> Result<(), Error> {
    let opens = |word| lines.iter().any(|line| strip_prefix(line, word).is_some());
    let has_block = lines.iter().any(|line| line.contains('{'));
    let sets_rate = |line: &&str| {
        line.ends_with(';') && line.contains('=') && (line.starts_with('$') || line.contains(".istate"))
    };
    if opens("node ") && has_block || lines.iter().any(sets_rate) {
        Err(not_read("a MaBoSS model", AS_MODEL))
    } else if opens("digraph") && has_block {
        Err(not_read("Graphviz's DOT", AS_PRIOR))
    } else if lines[0] == "{" || lines[0].starts_with("{\"") {
        Err(not_read("JSON", "export a prior as SIF, or a model as SBML-qual"))
    } else {
        Ok(())
    }
}

/// The format that has such a line, if only one does.
fn marked(line: &str, index: usize, options: &sif::Options) -> Option<Kind> {
    let fields = ['\t', ',', ';', ' '].map(|separator| sif::split(line, separator));
    let [by_tabs, by_commas, ..] = &fields;
    let heads_rules = |fields: &Vec<_>| fields.len() > 1 && fields.iter().any(|field| field == "p_score");
    let ends_with_weights =
        |fields: &Vec<_>| fields.len() > 1 && fields.last().is_some_and(|last| last == "networks");
    // A line of rules can have the words of a header, or a constant that looks like a sign.
    let is_statement =
        || booleannet::is_start(line) || boolnet::is_rule(line) && (index > 0 || !sif::is_header(by_commas));
    if options.is_edge(by_tabs) {
        Some(Kind::Edges)
    } else if boolnet::is_header(line) {
        Some(Kind::BoolNet)
    } else if booleannet::is_rule(line) {
        Some(Kind::BooleanNet)
    } else if fields[..3].iter().any(heads_rules) {
        Some(Kind::Rules)
    } else if networks::is_header(by_commas) {
        Some(Kind::Networks)
    } else if fields[..3].iter().any(ends_with_weights) {
        Some(Kind::Rules)
    } else {
        (!is_statement() && fields.iter().any(|fields| options.is_edge(fields) || sif::is_header(fields)))
            .then_some(Kind::Edges)
    }
}

/// Whether the rows of a table are only names, some of which head no column. Those are edges with
/// unknown relations, and no rules.
fn lists_names(lines: &[&str]) -> bool {
    let header = sif::split(lines[0], ',');
    let rows = lines[1..].iter().map(|line| sif::split(line, ',')).collect_vec();
    let is_word = |cell: &str| !cell.contains([' ', '!', '&', '|']);
    rows.iter().all(|row| row.len() == header.len() && row.iter().all(|cell| is_word(cell)))
        && rows.iter().flatten().any(|cell| !header.contains(cell) && cell != "True" && cell != "False")
}
