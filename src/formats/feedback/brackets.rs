//! The inside of one pair of brackets, as the parser collects it, and the rule that it comes to.

use std::mem::take;

use itertools::Itertools;

use crate::formats::{Error, limits};
use crate::model::feedback::Rule;

/// A finished part of a formula, with the measures that the limits apply to.
#[derive(Clone)]
pub(super) struct Part {
    pub rule: Rule,
    /// How many ANDs and ORs lie inside one another.
    depth: usize,
    terms: usize,
}

impl From<Rule> for Part {
    fn from(leaf: Rule) -> Self {
        Self { rule: leaf, depth: 0, terms: 1 }
    }
}

/// A function of BoolNet, over any number of formulas.
#[derive(Clone, Copy)]
pub(super) enum Function {
    All,
    Any,
    /// On if more than half of its arguments are.
    Majority,
}

impl Function {
    pub fn named(name: &str) -> Result<Self, Error> {
        match &*name.to_lowercase() {
            "all" => Ok(Self::All),
            "any" => Ok(Self::Any),
            "maj" => Ok(Self::Majority),
            _ => Err(Error::new(format_args!("the function `{name:.40}` is not read"))
                .remedy("write the rule with `&`, `|`, `!`, `all`, `any` and `maj`")),
        }
    }
}

/// An open bracket. Factors join by AND into a term, and terms by OR into an argument.
#[derive(Default)]
pub(super) struct Bracket {
    pub factors: Vec<Part>,
    terms: Vec<Part>,
    /// Only a function has more than one.
    arguments: Vec<Part>,
    pub function: Option<Function>,
    negated: bool,
}

impl Bracket {
    pub fn new(negated: bool, function: Option<Function>) -> Self {
        Self { negated, function, ..Self::default() }
    }

    /// `depth` is the number of brackets round this one.
    pub fn end_term(&mut self, depth: usize) -> Result<(), Error> {
        join(take(&mut self.factors), Operator::And, depth).map(|term| self.terms.push(term))
    }

    pub fn end_argument(&mut self, depth: usize) -> Result<(), Error> {
        join(take(&mut self.terms), Operator::Or, depth).map(|argument| self.arguments.push(argument))
    }

    /// The whole bracket. `expanded` counts the terms that majorities have made, which can be exponential.
    pub fn close(self, expanded: &mut usize) -> Result<Part, Error> {
        let part = match self.function {
            None | Some(Function::Any) => join(self.arguments, Operator::Or, 0)?,
            Some(Function::All) => join(self.arguments, Operator::And, 0)?,
            Some(Function::Majority) => {
                let majorities =
                    self.arguments.iter().combinations(self.arguments.len() / 2 + 1).map(|chosen| {
                        *expanded += chosen.iter().map(|part| part.terms).sum::<usize>();
                        limits::EXPANDED_TERMS.check(*expanded)?;
                        join(chosen.into_iter().cloned().collect(), Operator::And, 0)
                    });
                join(majorities.try_collect()?, Operator::Or, 0)?
            }
        };
        Ok(if self.negated { Part { rule: !part.rule, ..part } } else { part })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    And,
    Or,
}

/// Joins `parts`, which lie inside `brackets` brackets.
fn join(parts: Vec<Part>, operator: Operator, brackets: usize) -> Result<Part, Error> {
    let parts = match <[Part; 1]>::try_from(parts) {
        Ok([only]) => return Ok(only),
        Err(parts) => parts,
    };
    let (mut rules, mut depth, mut terms) = (Vec::with_capacity(parts.len()), 0, 0);
    for part in parts {
        terms += part.terms;
        match (part.rule, operator) {
            (Rule::And(mut chain), Operator::And) | (Rule::Or(mut chain), Operator::Or)
                if brackets >= Rule::KEPT_DEPTH =>
            {
                // The shorter list moves, or a long chain would take quadratic time.
                if chain.len() > rules.len() {
                    std::mem::swap(&mut chain, &mut rules);
                }
                rules.append(&mut chain);
                depth = depth.max(part.depth);
            }
            (rule, _) => {
                rules.push(rule);
                depth = depth.max(part.depth + 1);
            }
        }
    }
    limits::RULE_DEPTH.check(depth)?;
    Ok(Part {
        rule: if operator == Operator::And { Rule::And(rules) } else { Rule::Or(rules) },
        depth,
        terms,
    })
}
