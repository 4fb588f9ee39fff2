//! Why a model is not refined.

use crate::attractors::{self, Primes};

/// Why a model was not refined.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model cannot be scored.
    #[error(transparent)]
    Scoring(#[from] attractors::Error),
    /// The measurements cannot be fitted.
    #[error(transparent)]
    Fit(#[from] crate::ensemble::Error),
    /// A species has too many candidate regulators.
    #[error("`{0}` has more than {limit} candidate regulators; fix its rule, or allow it fewer", limit = Primes::MAX_REGULATORS)]
    TooManyRegulators(String),
    /// A constraint names a regulator that its species cannot have.
    #[error(
        "a constraint on `{species}` names `{regulator}`, which cannot regulate it; add that edge to the pool"
    )]
    NoCandidate {
        /// The constrained species.
        species: String,
        /// The regulator.
        regulator: String,
    },
    /// No rule was found that keeps the constraints.
    #[error("the rule of `{0}` breaks its constraints, and no other was found that keeps them")]
    NoRule(String),
    /// Findings that were to be merged come from different searches.
    #[error("the parts come from different searches")]
    DifferentSearches,
}

impl From<crate::Stopped> for Error {
    fn from(stopped: crate::Stopped) -> Self {
        Self::Scoring(stopped.into())
    }
}
