//! Writing formulas and names as BooleanNet and BoolNet spell them, and what their readers share.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::is_bare;
use crate::formats::Error;
use crate::model::feedback::Rule;
use crate::model::{Names, Species};

/// The words with which a format spells formulas.
pub(super) struct Dialect {
    pub not: &'static str,
    pub and: &'static str,
    pub or: &'static str,
    /// Off, then on.
    pub constants: [&'static str; 2],
}

pub(super) const WORDS: Dialect =
    Dialect { not: "not ", and: " and ", or: " or ", constants: ["False", "True"] };

impl Dialect {
    /// `rule` as text, with brackets round every compound part.
    pub fn text(&self, rule: &Rule, name: &dyn Fn(Species) -> String) -> String {
        let part = |part: &Rule| match part {
            Rule::And(_) | Rule::Or(_) => format!("({})", self.text(part, name)),
            _ => self.text(part, name),
        };
        match rule {
            Rule::Constant(value) => self.constants[usize::from(*value)].to_owned(),
            Rule::Random => "Random".to_owned(),
            Rule::Species(species) => name(*species),
            Rule::Not(inner) => format!("{}{}", self.not, part(inner)),
            Rule::And(parts) => parts.iter().map(part).join(self.and),
            Rule::Or(parts) => parts.iter().map(part).join(self.or),
        }
    }
}

/// `rule` as BooleanNet text, such as `EGFR and not (AKT or ERK)`. An unusual name is quoted.
pub fn rule_text(rule: &Rule, names: &Names) -> String {
    WORDS.text(rule, &|species| quoted(names.name(species)))
}

/// `name`, in quotes if it would not read as one word.
pub(super) fn quoted(name: &str) -> String {
    if is_bare(name) { name.to_owned() } else { serde_json::Value::from(name).to_string() }
}

/// A stem for `name`, unless it starts with a letter, holds only letters, digits, `_` and `extra`,
/// and is neither an operator nor `reserved` in any letter case.
pub(super) fn respelled(name: &str, extra: &str, reserved: &[&str]) -> Option<String> {
    let stem =
        name.replace(|character: char| !character.is_ascii_alphanumeric() && !extra.contains(character), "_");
    let stem =
        if stem.starts_with(|first: char| first.is_ascii_alphabetic()) { stem } else { format!("x{stem}") };
    let fits = stem == name && is_bare(name) && !reserved.iter().any(|word| word.eq_ignore_ascii_case(name));
    (!fits).then_some(stem)
}

/// Refuses a species that is only mentioned, if one of those `defined` has its name in another
/// letter case. It would silently become an input.
pub(super) fn check_letter_case(names: &Names, defined: &FxHashSet<Species>) -> Result<(), Error> {
    let mentioned = names.species().filter(|species| !defined.contains(species));
    let mentioned: FxHashMap<_, _> =
        mentioned.map(|species| (names.name(species).to_lowercase(), species)).collect();
    for own in names
        .species()
        .filter(|species| !mentioned.is_empty() && defined.contains(species))
        .map(|species| names.name(species))
    {
        if let Some(&other) = mentioned.get(&own.to_lowercase()) {
            return Err(Error::new(format_args!(
                "`{}` is never defined, though `{own}` is",
                names.name(other)
            ))
            .remedy("spell them alike, or give each a line of its own"));
        }
    }
    Ok(())
}
