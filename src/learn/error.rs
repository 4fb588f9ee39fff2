//! Why learning could not start or finish.

use crate::{FailedCheck, Stopped, prepare};

/// Why there is no family to report.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The prior gives no candidate clauses, or what is said to be known of it contradicts itself.
    #[error(transparent)]
    Prior(#[from] prepare::Error),
    /// The problem is past a limit on its size.
    #[error("the problem has {found} {what}, past the limit of {limit}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much there is.
        found: usize,
        /// How much there may be.
        limit: usize,
    },
    /// The family cannot be held even in its shared form.
    #[error("the family is too large or too varied to hold")]
    FamilyTooLarge,
    /// The search caught itself in a mistake.
    #[error(transparent)]
    FailedCheck(#[from] FailedCheck),
    /// The search was stopped before it had any admissible network.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Error {
    /// Whether the problem is past a limit on its size.
    pub fn is_too_large(&self) -> bool {
        matches!(self, Self::TooLarge { .. } | Self::Prior(prepare::Error::TooManyClauses { .. }))
    }
}
