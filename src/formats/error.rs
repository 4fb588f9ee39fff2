//! Why a file was refused.

use std::{fmt, io};

use crate::model::feedback::Model;

/// A fault in a file: where it is, its cause, and the way out. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The column, counted from 1.
    pub column: Option<usize>,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: Option<String>,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { line: None, column: None, cause: cause.to_string(), remedy: None }
    }

    pub(crate) fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn column(self, column: usize) -> Self {
        Self { column: Some(column), ..self }
    }

    pub(crate) fn remedy(self, remedy: impl fmt::Display) -> Self {
        Self { remedy: Some(remedy.to_string()), ..self }
    }

    /// Adds `remedy` unless there is a more particular one.
    pub(crate) fn or_remedy(self, remedy: impl fmt::Display) -> Self {
        if self.remedy.is_some() { self } else { self.remedy(remedy) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.column) {
            (Some(line), Some(column)) => write!(f, "line {line}, column {column}: ")?,
            (Some(line), None) => write!(f, "line {line}: ")?,
            (None, Some(column)) => write!(f, "column {column}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "; {remedy}"))
    }
}

/// Fails if a rule of `model` tosses a coin, which `format` has no way to say.
pub(super) fn refuse_coins(model: &Model, format: &str) -> io::Result<()> {
    let Some((species, _)) = model.rules().find(|(_, rule)| rule.is_random()) else { return Ok(()) };
    let name = model.names().name(species);
    let cause = format!("the rule of `{name}` uses `Random`, which {format} lacks; write BooleanNet instead");
    Err(io::Error::new(io::ErrorKind::InvalidInput, cause))
}
