//! What can go wrong in a campaign.

use crate::design::CueLimits;
use crate::{Stopped, ensemble, learn};

/// Why a campaign or a comparison could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Learning failed.
    #[error(transparent)]
    Learn(#[from] learn::Error),
    /// No ensemble could be fitted.
    #[error(transparent)]
    Fit(#[from] ensemble::Error),
    /// A family was asked for, and the values are not on its scale.
    #[error("binary levels and the paper's designs need values from 0 to 1")]
    NotBinary,
    /// A replay would have nothing left to choose.
    #[error("{held_out} conditions are to be held out, but the start leaves only {others}")]
    TooFewToHoldOut {
        /// How many are to be held out.
        held_out: usize,
        /// How many conditions are not in the start.
        others: usize,
    },
    /// Designing failed.
    #[error(transparent)]
    Design(#[from] crate::design::Error),
    /// The limits on cues allow too many perturbations.
    #[error("the cues make more than the limit of {} perturbations", CueLimits::MAX_PERTURBATIONS)]
    TooManyCandidates,
    /// So do those of the start.
    #[error("the start has more than the limit of {} perturbations", CueLimits::MAX_PERTURBATIONS)]
    StartTooLarge,
    /// No network of the prior can respond to the setup.
    #[error("no stimulus reaches a readout in the prior; check that the setup names the prior's species")]
    NothingReached,
    /// No network of the kind asked for was found.
    #[error(
        "found no truth of the size asked for that regulates every readout and uses every stimulus; the nearest has size \
         {size} and {and_clauses} AND clauses"
    )]
    NoTruth {
        /// The size of the nearest network.
        size: usize,
        /// Its clauses with several regulators.
        and_clauses: usize,
    },
    /// A replay has nothing to start from.
    #[error(
        "no row of the start has a value for a readout of the full data and uses only its cues; give both files the same headings"
    )]
    EmptyStart,
    /// The start alone uses up the budget.
    #[error("the budget of {budget} experiments includes the {start} of the start")]
    BudgetSpent {
        /// The budget.
        budget: usize,
        /// The experiments of the start.
        start: usize,
    },
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Self {
        Self::Learn(stopped.into())
    }
}

/// Tells being stopped, which gives `None`, from failing.
pub(super) fn unless_stopped<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Learn(learn::Error::Stopped(_)) | Error::Fit(ensemble::Error::Stopped(_))) => Ok(None),
        result => result.map(Some),
    }
}
