//! Why a file was refused.

use std::{fmt, io};

use crate::Stopped;
use crate::model::feedback::Model;

/// A fault in a file: where it is, its cause, and the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The name of the file, from a call that was given several.
    pub file: Option<Box<str>>,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The column, counted from 1.
    pub column: Option<usize>,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: Option<String>,
    /// The settings of which the remedy speaks, for the caller to name as its users know them.
    pub settings: &'static [Setting],
    #[source]
    pub(crate) stopped: Option<Stopped>,
}

/// A choice of the caller's that settles what a file leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The worksheet of a workbook.
    Worksheet,
    /// The cell line to read.
    CellLine,
    /// The time point to fit.
    Time,
    /// The species for which columns stand.
    Aliases,
    /// The treatments that have no effect.
    Inert,
    /// The roles of species.
    Setup,
    /// The species that are on unless inhibited.
    AlwaysOn,
    /// Counting every dose as present.
    AnyDose,
    /// Fitted levels in place of binary ones.
    FittedLevels,
    /// Moving values into [0, 1].
    Clip,
    /// Normalising the values first.
    Normalize,
    /// Normalising against time 0.
    TimeZeroReference,
    /// Normalising against unstimulated controls.
    ControlReference,
    /// Normalising values that are log₂ fold changes.
    Log2Ratios,
    /// The curve of normalisation.
    Curve,
    /// The range in which intensities are trusted.
    DetectionRange,
    /// The meaning of a relation in a prior.
    Relation,
    /// Converting only the edges of a model.
    Edges,
    /// The row to take of a table of models.
    Row,
    /// The longest path to which a prior is cut.
    MaxPath,
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Self {
        Self { stopped: Some(stopped), ..Self::new("not read to its end") }
    }
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        Self { file: None, line: None, column: None, cause, remedy: None, settings: &[], stopped: None }
    }

    /// Whether the reader was told to stop, so that nothing is known to be wrong with the file.
    pub fn is_stopped(&self) -> bool {
        self.stopped.is_some()
    }

    pub(crate) fn in_file(self, name: &str) -> Self {
        Self { file: Some(name.into()), ..self }
    }

    pub(crate) fn settled_by(self, settings: &'static [Setting]) -> Self {
        Self { settings, ..self }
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
        if self.remedy.is_some() || self.is_stopped() { self } else { self.remedy(remedy) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.iter().try_for_each(|file| write!(f, "{file}: "))?;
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
