//! BoolNet text (`.bnet`), with a line such as `A, B & !C` for each species, and Cell Collective's
//! expressions, which differ only in spelling: `A = ( B ) AND NOT ( C )`.
//!
//! Neither has start values. An input is written as `A, A`, and read as no rule, which behaves the same.

use std::io::{self, Write};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::dialect::{Dialect, check_letter_case, quoted, respelled};
use super::formula::{Parser, Token};
use crate::Context;
use crate::formats::error::refuse_coins;
use crate::formats::spelling::{Comment, Originals, Spelling};
use crate::formats::table::{Table, decode, is_workbook, statements, watched};
use crate::formats::{Error, Renamed};
use crate::model::Species;
use crate::model::feedback::{Model, Rule};

const SIGNS: Dialect = Dialect { not: "!", and: " & ", or: " | ", constants: ["0", "1"] };

/// Words that mean something to BoolNet's own reader.
const RESERVED: &[&str] = &[
    "targets", "true", "false", "all", "any", "maj", "sumis", "sumgt", "sumlt", "timeis", "timegt", "timelt",
];

/// Reads a model. Its species come in the order in which they are first named.
pub fn read(bytes: &[u8]) -> Result<Model, Error> {
    parse(bytes, ',', &Context::default())
}

/// Reads lines in which `separator` stands between a species and its rule.
pub(in crate::formats) fn parse(bytes: &[u8], separator: char, context: &Context) -> Result<Model, Error> {
    let text = if is_workbook(bytes) { "".into() } else { decode(bytes)? };
    let mut reader =
        Reader { separator, originals: Originals::read(&text, Comment::SENTENCE), ..Reader::default() };
    let header = statements(&text).find_position(|(_, line)| is_header(line));
    // R and spreadsheets save the two columns with quotes, or with another separator.
    if is_workbook(bytes) || header.is_some_and(|(_, (_, line))| line.contains('"') || !line.contains(',')) {
        let table = Table::read(bytes, |cell| cell.eq_ignore_ascii_case("targets"))
            .map_err(|error| error.or_remedy("head the columns `targets` and `factors`"))?;
        let columns = table.column("targets").unwrap_or_default()..table.header().len();
        for row in table.rows() {
            let statement = columns.clone().map(|column| row.text(column)).join(",");
            reader.statement(&statement).map_err(|error| error.line(row.line()))?;
        }
    } else {
        // A title may stand above the header, but no rule is skipped with it.
        let above = header.map_or(0, |(index, _)| index + 1);
        let is_title = |index, line| index < above && (is_header(line) || !is_rule(line));
        for statement in watched(
            context,
            statements(&text).enumerate().filter(|&(index, (_, line))| !is_title(index, line)),
        ) {
            let (_, (line, statement)) = statement?;
            reader.statement(statement).map_err(|error| error.line(line))?;
        }
    }
    if reader.defined.is_empty() {
        return Err(Error::new("there is no rule").remedy("write one to a line, as in `A, B & !C`"));
    }
    check_letter_case(reader.model.names(), &reader.defined).map(|()| reader.model)
}

#[derive(Default)]
struct Reader<'a> {
    separator: char,
    model: Model,
    defined: FxHashSet<Species>,
    originals: Originals<'a>,
    /// The terms that `maj` has made so far.
    expanded: usize,
}

impl Reader<'_> {
    fn statement(&mut self, statement: &str) -> Result<(), Error> {
        let Self { separator, model, defined, originals, expanded } = self;
        let mut parser = Parser::new(statement);
        let name = parser.name()?;
        let target = model.add_species(originals.of(&name)?);
        if !parser.accept(&Token::Sign(*separator)) {
            return Err(parser
                .expected(&format!("`{separator}`"))
                .remedy(format_args!("a rule reads `A{separator} B & !C`")));
        }
        parser.expanded = Some(*expanded);
        let rule = parser.expression(&mut |name| Ok(model.add_species(originals.of(name)?)))?;
        *expanded = parser.expanded.unwrap_or_default();
        if parser.accept(&Token::Sign(',')) && parser.number().is_some_and(|probability| probability != 1.0) {
            return Err(Error::new("this is a probabilistic network, which is not read")
                .remedy("keep one rule for each species, with probability 1"));
        }
        parser.end()?;
        if !defined.insert(target) {
            return Err(
                Error::new(format_args!("`{name}` has a second rule")).remedy("join the two into one")
            );
        }
        model.set_rule(target, Some(rule).filter(|rule| *rule != Rule::Species(target)));
        Ok(())
    }
}

pub(in crate::formats) fn is_header(line: &str) -> bool {
    let mut words = line.split([',', ';', '"', '#', ' ', '\t']).filter(|word| !word.is_empty());
    let mut is_next =
        |any: &[&str]| words.next().is_some_and(|word| any.iter().any(|one| one.eq_ignore_ascii_case(word)));
    is_next(&["targets"]) && is_next(&["factors", "functions"])
}

/// Whether `line` is a whole rule of BoolNet.
pub(in crate::formats) fn is_rule(line: &str) -> bool {
    whole_rule(line, ',').is_some()
}

/// Whether `line` is one of Cell Collective's, which has its regulators in brackets. BooleanNet's
/// first line can name no regulator, and `A' = B` is another notation.
pub(in crate::formats) fn is_equation(line: &str) -> bool {
    let names_regulator =
        whole_rule(line, '=').map(|(name, rule)| !name.ends_with('\'') && !rule.regulators().is_empty());
    // A line with a fault is known by its spacing, so that the right reader explains it.
    line.contains('(') && names_regulator.unwrap_or_else(|| line.contains(" = ( ") && !line.contains(','))
}

fn whole_rule(line: &str, separator: char) -> Option<(String, Rule)> {
    let mut parser = Parser::new(line);
    parser.expanded = Some(0);
    let name = parser.name().ok().filter(|_| parser.accept(&Token::Sign(separator)))?;
    Some((name.into_owned(), parser.formula(&mut |_| Ok(Species::new(0))).ok()?))
}

/// Writes `model`, and gives the names that had to change.
///
/// A species with no rule and a constant start value becomes that constant. Other start values,
/// and ranks, are left out. A rule with `Random` is refused as [`io::ErrorKind::InvalidInput`].
pub fn write(mut out: impl Write, model: &Model) -> io::Result<Vec<Renamed>> {
    let spelling = spelling(model);
    write_with(&mut out, model, &|species| spelling.name(species).to_owned())?;
    spelling.finish(&mut out, Comment::SENTENCE)
}

/// The same with every name as it is, though BoolNet itself cannot read one such as `V-ATPase`.
pub fn write_as_named(mut out: impl Write, model: &Model) -> io::Result<()> {
    write_with(&mut out, model, &|species| quoted(model.names().name(species)))
}

/// A species and its rule, as text.
pub type Formula = (String, String);

/// Each species with its formula as [`write()`] spells them, and the names that had to change.
pub fn formulas(model: &Model) -> io::Result<(Vec<Formula>, Vec<Renamed>)> {
    let spelling = spelling(model);
    let formulas = lines(model, &|species| spelling.name(species).to_owned())?.collect();
    Ok((formulas, spelling.renamed))
}

fn spelling(model: &Model) -> Spelling {
    Spelling::new(model.names(), |name| respelled(name, "", RESERVED))
}

fn lines(model: &Model, name: &dyn Fn(Species) -> String) -> io::Result<impl Iterator<Item = Formula>> {
    refuse_coins(model, "BoolNet")?;
    Ok(model.names().species().zip(model.constant_starts()).map(move |(species, start)| {
        let kept = start.map_or(Rule::Species(species), Rule::Constant);
        (name(species), SIGNS.text(model.rule(species).unwrap_or(&kept), name))
    }))
}

fn write_with(out: &mut dyn Write, model: &Model, name: &dyn Fn(Species) -> String) -> io::Result<()> {
    let mut lines = lines(model, name)?;
    writeln!(out, "targets, factors")?;
    lines.try_for_each(|(name, formula)| writeln!(out, "{name}, {formula}"))
}
