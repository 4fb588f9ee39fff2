//! Why a search is refused, and the limits past which it is.

use num_bigint::BigUint;

use crate::simulate::feedback;
use crate::words::brief;

pub(super) const MAX_REGULATORS: usize = 200;
pub(super) const MAX_RULES: usize = 2_000_000;
pub(super) const MAX_EVOLVED: usize = 50_000_000;
pub(super) const MAX_EXPERIMENTS: usize = 1_000_000;
pub(super) const MAX_RESPONSES: usize = 2_000_000_000;

/// Why a search was not made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings of the scoring, or the conditions, are at fault.
    #[error(transparent)]
    Scoring(#[from] feedback::Error),
    /// The attractors of a network cannot be found.
    #[error(transparent)]
    Attractors(#[from] crate::attractors::Error),
    /// A species has too many candidate regulators.
    #[error("`{0}` has more than {MAX_REGULATORS} candidate regulators; give a prior with fewer")]
    TooManyRegulators(String),
    /// A constraint names a regulator that its species cannot have.
    #[error("`{regulator}` is no candidate regulator of `{species}`")]
    NoCandidate {
        /// The constrained species.
        species: String,
        /// The regulator.
        regulator: String,
    },
    /// No rule is left for a species.
    #[error("the constraints leave `{0}` with no possible rule")]
    NoRule(String),
    /// The candidate rules are too many to list, for either search.
    #[error(
        "the space of {} networks has {} candidate rules, and either search can hold {MAX_RULES}; `{species}` has the most",
        brief(.networks), brief(.rules)
    )]
    TooManyRules {
        /// The size of the space.
        networks: BigUint,
        /// The rules of all species.
        rules: BigUint,
        /// The species with the most.
        species: String,
    },
    /// The space is too large for the exhaustive search.
    #[error("the space of {} networks is too large for the exhaustive search, whose limit is {limit:e}", brief(.networks))]
    TooManyNetworks {
        /// The size of the space.
        networks: BigUint,
        /// The most that was allowed.
        limit: f64,
    },
    /// The settings of the genetic search are out of range.
    #[error(
        "the genetic search needs a mutation rate from 0 to 1, a tournament no larger than the population, and \
         population × generations × runs from 1 to {MAX_EVOLVED}"
    )]
    Genetic,
    /// There are too many candidate experiments.
    #[error(
        "the candidate experiments are too many: the limits are {MAX_EXPERIMENTS}, and {MAX_RESPONSES} responses \
         over all models and readouts"
    )]
    TooManyCandidates,
    /// Findings that were to be merged come from different searches.
    #[error("the parts come from different searches")]
    DifferentSearches,
    /// It was stopped before it had anything to give.
    #[error(transparent)]
    Stopped(#[from] crate::Stopped),
}
