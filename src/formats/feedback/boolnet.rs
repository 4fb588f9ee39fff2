//! BoolNet text (`.bnet`): a line such as `A, B & !C` for each species.
//!
//! The format has no start values, and writes an input as `A, A`. That is read as no rule, which
//! behaves the same.

use std::collections::HashSet;
use std::io::{self, Write};

use super::formula::{Dialect, Parser, Token};
use super::spelling::{Originals, Spelling};
use crate::formats::error::refuse_coins;
use crate::formats::table::{decode, statements};
use crate::formats::{Error, Renamed};
use crate::model::feedback::{Model, Rule};

const SIGNS: Dialect = Dialect { not: "!", and: " & ", or: " | ", constants: ["0", "1"] };

/// Words that mean something to BoolNet's own reader.
const RESERVED: &[&str] = &[
    "targets", "true", "false", "all", "any", "maj", "sumis", "sumgt", "sumlt", "timeis", "timegt", "timelt",
];

/// Reads a model. Its species come in the order in which they are first named.
pub fn read(bytes: &[u8]) -> Result<Model, Error> {
    let text = decode(bytes)?;
    let originals = Originals::read(&text);
    let (mut model, mut defined) = (Model::default(), HashSet::new());
    let mut lines = statements(&text).peekable();
    lines.next_if(|(_, line)| is_header(line));
    for (line, statement) in lines {
        let mut read = || {
            let mut parser = Parser::new(statement);
            let name = parser.name()?;
            let target = model.add_species(originals.of(&name));
            if !defined.insert(target) {
                return Err(
                    Error::new(format_args!("`{name}` has a second rule")).remedy("join the two into one")
                );
            }
            if !parser.accept(&Token::Sign(',')) {
                return Err(parser.expected("`,`").remedy("a rule reads `A, B & !C`"));
            }
            let rule = parser.formula(&mut |name| Ok(model.add_species(originals.of(name))))?;
            model.set_rule(target, Some(rule).filter(|rule| *rule != Rule::Species(target)));
            Ok(())
        };
        read().map_err(|error| error.line(line))?;
    }
    if defined.is_empty() {
        return Err(Error::new("there is no rule").remedy("write one to a line, as in `A, B & !C`"));
    }
    Ok(model)
}

pub(super) fn is_header(line: &str) -> bool {
    let line = line.to_lowercase();
    let mut headings = line.split([',', '#']).map(str::trim);
    headings.next() == Some("targets") && matches!(headings.next(), Some("factors" | "functions"))
}

/// Writes `model`, and gives the names that had to change.
///
/// A species with no rule and a constant start value becomes that constant. Other start values,
/// and ranks, are left out. A rule with `Random` is refused as [`io::ErrorKind::InvalidInput`].
pub fn write(mut out: impl Write, model: &Model) -> io::Result<Vec<Renamed>> {
    refuse_coins(model, "BoolNet")?;
    let spelling = Spelling::new(model.names(), "", RESERVED);
    let name = |species| spelling.name(species);
    writeln!(out, "targets, factors")?;
    for (species, start) in model.names().species().zip(model.constant_starts()) {
        let kept = start.map_or(Rule::Species(species), Rule::Constant);
        writeln!(out, "{}, {}", name(species), SIGNS.text(model.rule(species).unwrap_or(&kept), &name))?;
    }
    spelling.finish(&mut out)
}
