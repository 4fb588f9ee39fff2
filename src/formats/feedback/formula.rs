//! Reading formulas, in the words of BooleanNet or the signs of BoolNet.
//!
//! Either spelling is read anywhere. NOT binds tightest, then AND, then OR. A name that would not
//! read as one word goes in double quotes, as a JSON string.

use std::borrow::Cow;

use super::brackets::{Bracket, Function, Part};
use crate::formats::table::Row;
use crate::formats::{Error, limits};
use crate::model::Species;
use crate::model::feedback::Rule;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(Cow<'a, str>),
    Constant(bool),
    Random,
    Not,
    And,
    Or,
    Sign(char),
    End,
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || "_+-./'".contains(character)
}

fn word(text: &str) -> Token<'_> {
    match text {
        "True" | "TRUE" | "true" | "1" => Token::Constant(true),
        "False" | "FALSE" | "false" | "0" => Token::Constant(false),
        "Random" => Token::Random,
        "not" | "NOT" => Token::Not,
        "and" | "AND" => Token::And,
        "or" | "OR" => Token::Or,
        name => Token::Name(name.into()),
    }
}

/// Whether `name` is read as a name without quotes.
pub(super) fn is_bare(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_word_character) && matches!(word(name), Token::Name(_))
}

/// Reads one line from left to right. Its errors have a column, and the caller adds the line.
#[derive(Clone)]
pub(super) struct Parser<'a> {
    line: &'a str,
    rest: &'a str,
    /// Where BoolNet's functions are allowed: how many terms they have been expanded to so far.
    pub expanded: Option<usize>,
}

impl<'a> Parser<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { line, rest: line.trim_start(), expanded: None }
    }

    /// An error that points at the next token.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.locate(Error::new(cause))
    }

    fn locate(&self, error: Error) -> Error {
        error.column(self.line[..self.line.len() - self.rest.len()].chars().count() + 1)
    }

    pub fn expected(&self, wanted: &str) -> Error {
        match self.peek() {
            (Token::End, _) => self.error(format_args!("expected {wanted}, but the line ends")),
            (_, length) => {
                self.error(format_args!("expected {wanted}, found `{:.40}`", &self.rest[..length]))
            }
        }
    }

    /// The next token and its length.
    fn peek(&self) -> (Token<'a>, usize) {
        let rest = self.rest;
        let doubled = |pair| if rest.starts_with(pair) { 2 } else { 1 };
        match rest.chars().next() {
            None | Some('#') => (Token::End, 0),
            Some('!') => (Token::Not, 1),
            Some('&') => (Token::And, doubled("&&")),
            Some('|') => (Token::Or, doubled("||")),
            Some('"') => {
                let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
                match strings.next() {
                    Some(Ok(name)) if !name.is_empty() => (Token::Name(name.into()), strings.byte_offset()),
                    _ => (Token::Sign('"'), 1),
                }
            }
            Some(first) if is_word_character(first) => {
                let length = rest.find(|character| !is_word_character(character)).unwrap_or(rest.len());
                (word(&rest[..length]), length)
            }
            Some(other) => (Token::Sign(other), other.len_utf8()),
        }
    }

    fn advance(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_start();
    }

    /// Passes over `token` if it is next.
    pub fn accept(&mut self, token: &Token) -> bool {
        let (next, length) = self.peek();
        if next == *token {
            self.advance(length);
        }
        next == *token
    }

    /// Passes over a number and a colon, if they are next.
    pub fn rank(&mut self) -> Option<u32> {
        let (digits, _) = self.rest.split_once(':')?;
        let rank = digits.trim().parse().ok()?;
        self.advance(digits.len() + 1);
        Some(rank)
    }

    pub fn name(&mut self) -> Result<Cow<'a, str>, Error> {
        let (Token::Name(name), length) = self.peek() else { return Err(self.expected("a species")) };
        self.advance(length);
        Ok(name)
    }

    /// Passes over a number, if one is next.
    pub fn number(&mut self) -> Option<f64> {
        let (_, length) = self.peek();
        let number = self.rest[..length].parse().ok()?;
        self.advance(length);
        Some(number)
    }

    pub fn end(&mut self) -> Result<(), Error> {
        if self.accept(&Token::End) {
            Ok(())
        } else {
            Err(self.expected("an operator or the end of the rule"))
        }
    }

    /// Reads the rest of the line as a formula. `resolve` gives a name's species, or says why not.
    pub fn formula(&mut self, resolve: &mut Resolve<'_>) -> Result<Rule, Error> {
        let rule = self.expression(resolve)?;
        self.end().map(|()| rule)
    }

    /// Reads a formula as far as it goes. Open brackets wait on a stack, since there may be thousands.
    pub fn expression(&mut self, resolve: &mut Resolve<'_>) -> Result<Rule, Error> {
        let (mut current, mut outer) = (Bracket::default(), Vec::new());
        loop {
            let mut operand = loop {
                match self.operand(resolve)? {
                    Operand::Whole(rule) => break Part::from(rule),
                    Operand::Open(bracket) => outer.push(std::mem::replace(&mut current, bracket)),
                }
                limits::BRACKETS.check(outer.len()).map_err(|error| self.locate(error))?;
            };
            // Each turn closes one bracket, until an operator calls for another operand.
            loop {
                current.factors.push(operand);
                if self.accept(&Token::And) {
                    break;
                }
                current.end_term(outer.len()).map_err(|error| self.locate(error))?;
                if self.accept(&Token::Or) {
                    break;
                }
                current.end_argument(outer.len()).map_err(|error| self.locate(error))?;
                if current.function.is_some() && self.accept(&Token::Sign(',')) {
                    break;
                }
                let closed = current.close(self.expanded.as_mut().unwrap_or(&mut 0));
                operand = closed.map_err(|error| self.locate(error))?;
                let Some(parent) = outer.pop() else { return Ok(operand.rule) };
                current = parent;
                if !self.accept(&Token::Sign(')')) {
                    return Err(self.expected("an operator or `)`"));
                }
            }
        }
    }

    fn operand(&mut self, resolve: &mut Resolve<'_>) -> Result<Operand, Error> {
        let mut negated = false;
        while self.accept(&Token::Not) {
            negated = !negated;
        }
        let (token, length) = self.peek();
        let rule = match token {
            Token::Constant(value) => Rule::Constant(value),
            Token::Random => Rule::Random,
            Token::Name(name)
                if self.expanded.is_some() && self.rest[length..].trim_start().starts_with('(') =>
            {
                let function = Function::named(&name).map_err(|error| self.locate(error))?;
                self.advance(length);
                self.advance(1);
                return Ok(Operand::Open(Bracket::new(negated, Some(function))));
            }
            Token::Name(name) => Rule::Species(resolve(&name).map_err(|error| self.locate(error))?),
            Token::Sign('(') => {
                self.advance(length);
                return Ok(Operand::Open(Bracket::new(negated, None)));
            }
            _ => return Err(self.expected("a species or `(`")),
        };
        self.advance(length);
        Ok(Operand::Whole(if negated { !rule } else { rule }))
    }
}

/// Gives the species of a name.
type Resolve<'a> = dyn FnMut(&str) -> Result<Species, Error> + 'a;

enum Operand {
    Whole(Rule),
    Open(Bracket),
}

/// Reads the rule in a cell of a table, where an empty cell is no rule.
pub(super) fn read_cell(
    row: Row<'_>,
    column: usize,
    resolve: &mut Resolve<'_>,
) -> Result<Option<Rule>, Error> {
    let text = row.text(column);
    let rule = (!text.is_empty()).then(|| Parser::new(text).formula(resolve)).transpose();
    rule.map_err(|error| {
        let cause = format!("{}, at character {} of the rule", error.cause, error.column.unwrap_or(1));
        Error { remedy: error.remedy, ..row.error(column, cause) }
    })
}
