//! MathML conditions as rules.
//!
//! A condition compares levels, as in `A ≥ 1` or `A < theta`. A Boolean species has only two, so
//! trying both turns any comparison into the species, its opposite, or a constant.

use rustc_hash::FxHashMap;

use super::xml::Element;
use crate::formats::{Error, limits};
use crate::model::Species;
use crate::model::feedback::Rule;

/// Reads the conditions of one model.
pub(super) struct Math<'a> {
    pub species: FxHashMap<&'a str, Species>,
    /// The threshold for which the `id` of an input stands.
    pub thresholds: FxHashMap<&'a str, f64>,
    /// How many terms have been made, since XOR doubles its operands.
    pub terms: usize,
}

#[derive(Clone, Copy)]
enum Level {
    Of(Species),
    Fixed(f64),
}

impl Math<'_> {
    pub fn rule(&mut self, element: &Element, depth: usize) -> Result<Rule, Error> {
        limits::RULE_DEPTH.check(depth).map_err(|error| element.locate(error))?;
        self.spend(1, element)?;
        let unsupported = |name: &str| {
            element
                .error(format_args!("<{name}> cannot be read here"))
                .remedy("a condition compares species with levels, joined by and, or, not, xor and implies")
        };
        let (operator, operands) = match (&*element.name, &element.children[..]) {
            ("true", _) => return Ok(Rule::Constant(true)),
            ("false", _) => return Ok(Rule::Constant(false)),
            ("ci" | "cn", _) => return Ok(compare(self.level(element)?, Level::Fixed(0.0), f64::gt)),
            // CellNOptR wraps a lone regulator in an `apply` with no operator.
            ("apply", [inner]) if inner.name == "apply" => return self.rule(inner, depth + 1),
            ("apply", [operator, operands @ ..]) => (&*operator.name, operands),
            (name, _) => return Err(unsupported(name)),
        };
        let holds = match (operator, operands) {
            ("and" | "or", _) => return self.chain(operator, operands, depth),
            ("not", [operand]) => return Ok(!self.rule(operand, depth + 1)?),
            ("implies", [premise, conclusion]) => {
                return Ok(Rule::any([!self.rule(premise, depth + 2)?, self.rule(conclusion, depth + 1)?]));
            }
            ("xor", [_, ..]) => return self.parity(operands, depth),
            ("eq", [_, _]) => f64::eq,
            ("neq", [_, _]) => f64::ne,
            ("geq", [_, _]) => f64::ge,
            ("gt", [_, _]) => f64::gt,
            ("leq", [_, _]) => f64::le,
            ("lt", [_, _]) => f64::lt,
            _ => return Err(unsupported(operator)),
        };
        Ok(compare(self.level(&operands[0])?, self.level(&operands[1])?, holds))
    }

    /// The AND or the OR of `operands`. A deep chain of that operator is one list, not a nesting.
    fn chain(&mut self, operator: &str, operands: &[Element], depth: usize) -> Result<Rule, Error> {
        let (mut pending, mut parts) = (Vec::from_iter(operands.iter().rev()), Vec::new());
        while let Some(operand) = pending.pop() {
            match &operand.children[..] {
                [inner, more @ ..]
                    if depth >= Rule::KEPT_DEPTH && operand.name == "apply" && inner.name == operator =>
                {
                    pending.extend(more.iter().rev())
                }
                _ => parts.push(self.rule(operand, depth + 1)?),
            }
        }
        Ok(if operator == "and" { Rule::all(parts) } else { Rule::any(parts) })
    }

    /// The XOR of `operands`, by halves.
    fn parity(&mut self, operands: &[Element], depth: usize) -> Result<Rule, Error> {
        if let [only] = operands {
            return self.rule(only, depth);
        }
        let ((left, right), before) = (operands.split_at(operands.len() / 2), self.terms);
        let (left, right) = (self.parity(left, depth + 3)?, self.parity(right, depth + 3)?);
        self.spend(self.terms - before, &operands[0])?;
        Ok(Rule::any([Rule::all([left.clone(), !right.clone()]), Rule::all([!left, right])]))
    }

    fn spend(&mut self, terms: usize, element: &Element) -> Result<(), Error> {
        self.terms += terms;
        limits::EXPANDED_TERMS.check(self.terms).map_err(|error| element.locate(error))
    }

    fn level(&self, element: &Element) -> Result<Level, Error> {
        let text = &*element.text;
        let level = match &*element.name {
            "cn" => text.parse().ok().map(Level::Fixed),
            "ci" => (self.species.get(text).copied().map(Level::Of))
                .or_else(|| self.thresholds.get(text).copied().map(Level::Fixed)),
            _ => None,
        };
        level.ok_or_else(|| {
            element
                .error(format_args!("<{}> `{text}` is no species, threshold or number", element.name))
                .remedy("declare it, or correct its spelling")
        })
    }
}

fn compare(left: Level, right: Level, holds: fn(&f64, &f64) -> bool) -> Rule {
    let (species, [off, on]) = match (left, right) {
        (Level::Fixed(left), Level::Fixed(right)) => return Rule::Constant(holds(&left, &right)),
        (Level::Of(species), _) => {
            (species, [0.0, 1.0].map(|level| compare(Level::Fixed(level), right, holds)))
        }
        (_, Level::Of(species)) => {
            (species, [0.0, 1.0].map(|level| compare(left, Level::Fixed(level), holds)))
        }
    };
    if off == on {
        return on;
    }
    let cases = [(!Rule::Species(species), off), (Rule::Species(species), on)];
    Rule::any(cases.into_iter().filter_map(|(case, then)| match then {
        Rule::Constant(holds) => holds.then_some(case),
        then => Some(Rule::all([case, then])),
    }))
}
