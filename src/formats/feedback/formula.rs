//! Formulas as text, in the words of BooleanNet or the signs of BoolNet.
//!
//! Either spelling is read anywhere. NOT binds tightest, then AND, then OR. A name that would not
//! read as one word goes in double quotes, as a JSON string.

use std::borrow::Cow;

use itertools::Itertools;

use crate::formats::Error;
use crate::formats::table::Row;
use crate::model::feedback::Rule;
use crate::model::{Names, Species};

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

fn is_word_character(character: char) -> bool {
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
}

impl<'a> Parser<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { line, rest: line.trim_start() }
    }

    /// An error that points at the next token.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).column(self.line[..self.line.len() - self.rest.len()].chars().count() + 1)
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

    /// Reads the rest of the line as a formula. `resolve` gives a name's species, or says why not.
    pub fn formula(
        &mut self,
        resolve: &mut dyn FnMut(&str) -> Result<Species, Error>,
    ) -> Result<Rule, Error> {
        let rule = self.sum(0, resolve)?;
        if self.accept(&Token::End) {
            Ok(rule)
        } else {
            Err(self.expected("an operator or the end of the rule"))
        }
    }

    fn sum(
        &mut self,
        depth: usize,
        resolve: &mut dyn FnMut(&str) -> Result<Species, Error>,
    ) -> Result<Rule, Error> {
        if depth > Rule::MAX_DEPTH {
            let cause = format_args!("brackets nest more than {} deep", Rule::MAX_DEPTH);
            return Err(self.error(cause).remedy("give a part of the formula a species of its own"));
        }
        let mut terms = Vec::new();
        while terms.is_empty() || self.accept(&Token::Or) {
            let mut factors = Vec::new();
            while factors.is_empty() || self.accept(&Token::And) {
                factors.push(self.factor(depth, resolve)?);
            }
            terms.push(Rule::all(factors));
        }
        Ok(Rule::any(terms))
    }

    fn factor(
        &mut self,
        depth: usize,
        resolve: &mut dyn FnMut(&str) -> Result<Species, Error>,
    ) -> Result<Rule, Error> {
        let mut negated = false;
        while self.accept(&Token::Not) {
            negated = !negated;
        }
        let (token, mut length) = self.peek();
        let rule = match token {
            Token::Constant(value) => Rule::Constant(value),
            Token::Random => Rule::Random,
            Token::Name(name) => Rule::Species(
                resolve(&name).map_err(|error| Error { column: self.error("").column, ..error })?,
            ),
            Token::Sign('(') => {
                self.advance(length);
                let inner = self.sum(depth + 1, resolve)?;
                let (Token::Sign(')'), closing) = self.peek() else {
                    return Err(self.expected("an operator or `)`"));
                };
                length = closing;
                inner
            }
            _ => return Err(self.expected("a species or `(`")),
        };
        self.advance(length);
        Ok(if negated { !rule } else { rule })
    }
}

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
    WORDS.text(rule, &|species| match names.name(species) {
        name if is_bare(name) => name.to_owned(),
        name => serde_json::Value::from(name).to_string(),
    })
}

/// Reads the rule in a cell of a table, where an empty cell is no rule.
pub(super) fn read_cell(
    row: Row<'_>,
    column: usize,
    resolve: &mut dyn FnMut(&str) -> Result<Species, Error>,
) -> Result<Option<Rule>, Error> {
    let text = row.text(column);
    let rule = (!text.is_empty()).then(|| Parser::new(text).formula(resolve)).transpose();
    rule.map_err(|error| {
        let cause = format!("{}, at character {} of the rule", error.cause, error.column.unwrap_or(1));
        Error { remedy: error.remedy, ..row.error(column, cause) }
    })
}
