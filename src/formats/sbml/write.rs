//! Writing a model as SBML-qual: a species for each name, and a transition for each rule.

use std::io::{self, Write};

use itertools::Itertools;
use quick_xml::escape::escape;
use rustc_hash::FxHashSet;

use crate::formats::Renamed;
use crate::formats::error::refuse_coins;
use crate::formats::spelling::{Namespace, Spelling};
use crate::model::feedback::{Model, Rule};
use crate::model::{Regulator, Sign, Species};

const HEAD: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1" xmlns:qual="http://www.sbml.org/sbml/level3/version1/qual/version1" qual:required="true">"#;

/// The deepest indent.
const SPACES: &str = "                                                                                ";

/// Writes `model`, and gives the names that had to change to serve as an `id`.
///
/// Constant start values become initial levels; other start values, and ranks, are left out. A rule
/// with `Random` is refused as [`io::ErrorKind::InvalidInput`].
pub fn write(mut out: impl Write, model: &Model) -> io::Result<Vec<Renamed>> {
    let names = model.names();
    refuse_coins(model, "SBML")?;
    let Spelling { written: ids, renamed } =
        Spelling::new(names, |name| Some(identifier(name)).filter(|id| id != name));
    let mut namespace = Namespace::new(ids.iter().map(String::as_str));
    let (model_id, compartment) = (namespace.fresh("model"), namespace.fresh("cell"));

    writeln!(out, "{HEAD}\n  <model id=\"{model_id}\">")?;
    writeln!(
        out,
        "    <listOfCompartments>\n      <compartment id=\"{compartment}\" constant=\"true\"/>\n    </listOfCompartments>"
    )?;
    list(
        &mut out,
        4,
        "listOfQualitativeSpecies",
        names.iter().zip(&ids).zip(model.constant_starts()),
        |out, ((name, id), start)| {
            // XML has no way to hold most control characters, so such a name is known by its id alone.
            let can_hold = !name.contains(|character: char| {
                character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}')
            });
            let name = escape(if can_hold { name } else { id });
            let start = start.map_or(String::new(), |on| format!(r#" qual:initialLevel="{}""#, u8::from(on)));
            writeln!(
                out,
                r#"      <qual:qualitativeSpecies qual:id="{id}" qual:name="{name}" qual:compartment="{compartment}" qual:constant="false" qual:maxLevel="1"{start}/>"#
            )
        },
    )?;
    list(&mut out, 4, "listOfTransitions", model.rules(), |out, (species, rule)| {
        transition(out, &namespace.fresh(&format!("tr_{}", ids[species.index()])), species, rule, &ids)
    })?;
    writeln!(out, "  </model>\n</sbml>")?;
    Ok(renamed)
}

/// `name` as an SId: letters, digits and `_`, with no digit first.
fn identifier(name: &str) -> String {
    let id = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    if id.starts_with(|first: char| !first.is_ascii_digit()) { id } else { format!("x{id}") }
}

/// Writes a list, unless it is empty, which SBML forbids.
fn list<W: Write, T>(
    out: &mut W,
    indent: usize,
    tag: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    let mut items = items.into_iter().peekable();
    if items.peek().is_some() {
        writeln!(out, "{}<qual:{tag}>", &SPACES[..indent])?;
        items.try_for_each(|item| write(out, item))?;
        writeln!(out, "{}</qual:{tag}>", &SPACES[..indent])?;
    }
    Ok(())
}

fn transition(
    out: &mut impl Write,
    id: &str,
    target: Species,
    rule: &Rule,
    ids: &[String],
) -> io::Result<()> {
    writeln!(out, r#"      <qual:transition qual:id="{id}">"#)?;
    let acting = FxHashSet::from_iter(rule.influences(target).unwrap_or_else(|| rule.regulators()));
    let sources = rule.regulators().into_iter().map(|regulator| regulator.species).sorted().dedup();
    list(out, 8, "listOfInputs", sources, |out, species| {
        let sign = match [Sign::Positive, Sign::Negative]
            .map(|sign| acting.contains(&Regulator { species, sign }))
        {
            [true, false] => "positive",
            [false, true] => "negative",
            [true, true] => "dual",
            [false, false] => "unknown",
        };
        let source = &ids[species.index()];
        writeln!(
            out,
            r#"          <qual:input qual:qualitativeSpecies="{source}" qual:transitionEffect="none" qual:sign="{sign}"/>"#
        )
    })?;
    list(out, 8, "listOfOutputs", [&ids[target.index()]], |out, target| {
        writeln!(
            out,
            r#"          <qual:output qual:qualitativeSpecies="{target}" qual:transitionEffect="assignmentLevel"/>"#
        )
    })?;
    list(out, 8, "listOfFunctionTerms", [rule], |out, rule| {
        writeln!(
            out,
            r#"          <qual:defaultTerm qual:resultLevel="{}"/>"#,
            u8::from(*rule == Rule::Constant(true))
        )?;
        if matches!(rule, Rule::Constant(_)) {
            return Ok(());
        }
        writeln!(out, r#"          <qual:functionTerm qual:resultLevel="1">"#)?;
        writeln!(out, r#"            <math xmlns="http://www.w3.org/1998/Math/MathML">"#)?;
        condition(out, 14, rule, ids)?;
        writeln!(out, "            </math>\n          </qual:functionTerm>")
    })?;
    writeln!(out, "      </qual:transition>")
}

fn condition(out: &mut dyn Write, indent: usize, rule: &Rule, ids: &[String]) -> io::Result<()> {
    let margin = &SPACES[..indent.min(SPACES.len())];
    out.write_all(margin.as_bytes())?;
    let mut level = |index: usize, level: u8| {
        writeln!(out, r#"<apply><eq/><ci>{}</ci><cn type="integer">{level}</cn></apply>"#, ids[index])
    };
    let (operator, operands) = match rule {
        Rule::Species(species) => return level(species.index(), 1),
        Rule::Not(inner) => match **inner {
            Rule::Species(species) => return level(species.index(), 0),
            _ => ("not", std::slice::from_ref(&**inner)),
        },
        Rule::And(parts) => ("and", &parts[..]),
        Rule::Or(parts) => ("or", &parts[..]),
        Rule::Constant(value) => return writeln!(out, "<{value}/>"),
        Rule::Random => unreachable!("refused before writing"),
    };
    writeln!(out, "<apply><{operator}/>")?;
    operands.iter().try_for_each(|operand| condition(out, indent + 2, operand, ids))?;
    writeln!(out, "{margin}</apply>")
}
