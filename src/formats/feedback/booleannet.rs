//! BooleanNet text: start values such as `A = B = Random`, and rules such as `2: A* = B or not C`.

use std::io::{self, Write};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::dialect::{WORDS, check_letter_case, respelled};
use super::formula::{Parser, Token};
use crate::Context;
use crate::formats::spelling::{Comment, Originals, Spelling};
use crate::formats::table::{decode, statements, watched};
use crate::formats::{Error, Renamed};
use crate::model::Species;
use crate::model::feedback::{Model, Rule, Start};

/// Reads a model. Its species come in the order in which they are first named.
pub fn read(bytes: &[u8]) -> Result<Model, Error> {
    parse(bytes, &Context::default())
}

pub(in crate::formats) fn parse(bytes: &[u8], context: &Context) -> Result<Model, Error> {
    let text = decode(bytes)?;
    let originals = Originals::read(&text, Comment::SENTENCE);
    let mut reader = Reader { model: Model::default(), started: FxHashSet::default(), originals };
    for statement in watched(context, statements(&text)) {
        let (line, statement) = statement?;
        reader.statement(Parser::new(statement)).map_err(|error| error.line(line))?;
    }
    let Reader { model, started: mut defined, .. } = reader;
    if model.names().is_empty() {
        return Err(Error::new("there is no rule").remedy("write one to a line, as in `A* = B and not C`"));
    }
    defined.extend(model.rules().map(|(species, _)| species));
    check_letter_case(model.names(), &defined).map(|()| model)
}

/// Whether `line` opens as a rule does.
pub(in crate::formats) fn is_rule(line: &str) -> bool {
    let mut parser = Parser::new(line);
    parser.rank();
    parser.name().is_ok() && parser.accept(&Token::Sign('*')) && parser.accept(&Token::Sign('='))
}

/// Whether `line` opens as a start value does.
pub(in crate::formats) fn is_start(line: &str) -> bool {
    let mut parser = Parser::new(line);
    parser.name().is_ok() && parser.accept(&Token::Sign('='))
}

/// Reads the rest of the line if it is `(concentration, decay, threshold)`, the start value of
/// BooleanNet's piecewise linear mode. Its Boolean modes read that as this does.
fn triple(mut parser: Parser) -> Option<bool> {
    let mut after = |sign| parser.accept(&Token::Sign(sign)).then(|| parser.number()).flatten();
    let (concentration, decay, threshold) = (after('(')?, after(',')?, after(',')?);
    (parser.accept(&Token::Sign(')')) && parser.accept(&Token::End))
        .then_some(concentration > threshold / decay)
}

struct Reader<'a> {
    model: Model,
    started: FxHashSet<Species>,
    originals: Originals<'a>,
}

impl Reader<'_> {
    fn statement(&mut self, mut parser: Parser) -> Result<(), Error> {
        let Self { model, originals, .. } = self;
        let rank = parser.rank();
        let at_name = parser.clone();
        let name = parser.name()?;
        let target = model.add_species(originals.of(&name)?);
        let is_rule = parser.accept(&Token::Sign('*'));
        if !is_rule && rank.is_some() || !parser.accept(&Token::Sign('=')) {
            return Err(parser
                .expected(if is_rule { "`=`" } else { "`*=`" })
                .remedy("a rule reads `A* = B and not C`"));
        }
        if !is_rule {
            return self.start(target, parser);
        }
        if model.rule(target).is_some() {
            return Err(at_name
                .error(format_args!("`{name}` has a second rule"))
                .remedy("join the two into one"));
        }
        let rule = parser.formula(&mut |name| Ok(model.add_species(originals.of(name)?)))?;
        model.set_rule(target, Some(rule));
        model.set_rank(target, rank.unwrap_or(1));
        Ok(())
    }

    fn start(&mut self, first: Species, mut parser: Parser) -> Result<(), Error> {
        let Self { model, started, originals } = self;
        let mut species = vec![first];
        let mut ahead = parser.clone();
        while let Ok(name) = ahead.name()
            && ahead.accept(&Token::Sign('='))
        {
            species.push(model.add_species(originals.of(&name)?));
            parser = ahead.clone();
        }
        let mut resolve = |name: &str| {
            model.names().get(originals.of(name)?).filter(|species| started.contains(species)).ok_or_else(
                || {
                    Error::new(format_args!("`{name}` has no start value yet"))
                        .remedy("set it on an earlier line, or write `*=` if this line is a rule")
                },
            )
        };
        let value = triple(parser.clone())
            .map_or_else(|| parser.formula(&mut resolve), |on| Ok(Rule::Constant(on)))?;
        // A coin of its own is what every species starts with anyway.
        let is_default = value == Rule::Random && species.len() == 1 && !started.contains(&first);
        started.extend(&species);
        if !is_default {
            model.add_start(Start { species, value });
        }
        Ok(())
    }
}

/// Writes `model`, with a start value for every species as BooleanNet requires, and gives the
/// names that had to change.
pub fn write(mut out: impl Write, model: &Model) -> io::Result<Vec<Renamed>> {
    // BooleanNet rejects names that differ only in letter case.
    let mut seen = FxHashSet::default();
    let spelling = Spelling::new(model.names(), |name| {
        respelled(name, "+-", &[]).or_else(|| (!seen.insert(name.to_lowercase())).then(|| name.to_owned()))
    });
    let name = |species| spelling.name(species).to_owned();
    let (mut started, mut needed) = (FxHashSet::<Species>::default(), FxHashSet::default());
    for start in model.starts() {
        let used = start.value.regulators().into_iter().map(|regulator| regulator.species);
        needed.extend(used.filter(|species| !started.contains(species)));
        started.extend(&start.species);
    }
    for species in
        model.names().species().filter(|species| needed.contains(species) || !started.contains(species))
    {
        writeln!(out, "{} = Random", name(species))?;
    }
    for Start { species, value } in model.starts() {
        writeln!(out, "{} = {}", species.iter().copied().map(name).join(" = "), WORDS.text(value, &name))?;
    }
    writeln!(out)?;
    let ranked = model.rules().any(|(species, _)| model.rank(species) != 1);
    for (species, rule) in model.rules() {
        let rank = if ranked { format!("{}: ", model.rank(species)) } else { String::new() };
        writeln!(out, "{rank}{}* = {}", name(species), WORDS.text(rule, &name))?;
    }
    spelling.finish(&mut out, Comment::SENTENCE)
}
