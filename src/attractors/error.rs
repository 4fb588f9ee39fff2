//! Why attractors were not found, and the limits past which they are not.

/// The most minimal trap spaces of one condition that a prediction averages over.
pub(super) const MAX_SPACES: usize = 20_000;
/// The most pairs of observations in which one depends on the other.
pub(super) const MAX_DEPENDENCIES: usize = 20_000_000;

/// Why attractors were not found or scored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A rule tosses a coin.
    #[error("the rule of `{0}` uses `Random`, so it has no trap spaces; use an input in its place")]
    Random(String),
    /// A rule has regulators with both signs, and is too large to analyse.
    #[error(
        "the rule of `{0}` has regulators with both signs, and too many prime implicants; give a part of it a species of its own"
    )]
    Intricate(String),
    /// A condition has too many attractors to average over.
    #[error(
        "a condition has more than {MAX_SPACES} minimal trap spaces; hold more of the model's inputs in each"
    )]
    TooManySpaces,
    /// There is nothing to score against.
    #[error("there is no observation with a weight above 0")]
    NothingObserved,
    /// Too many observations depend on each other.
    #[error(
        "more than {MAX_DEPENDENCIES} pairs of observations depend on each other; join repeats into one with a weight"
    )]
    TooManyDependencies,
    /// It was stopped before it had anything to give.
    #[error(transparent)]
    Stopped(#[from] crate::Stopped),
}
