//! Dynamics with feedback (Wynn et al. 2018).
//!
//! A round applies every rule once, in a fresh random order. A species' value is the share of
//! replicates in which it is on after the last round. [`simulate`] samples those values, and
//! [`score`] compares them with expected ones, in five levels.
//!
//! A value is found as cheaply as it can be. `spreading` proves most values to be 0 or 1. For the
//! others, `cone` finds the species that matter, and `sampler` runs `rounds` on them, 512 replicates
//! at a time, or hands a small cone to `exact`.

mod compiled;
mod cone;
mod draws;
mod estimate;
mod exact;
pub(crate) mod lanes;
mod levels;
mod panel;
mod program;
mod rounds;
mod sampler;
mod score;
mod scorer;
mod simulation;
mod spreading;

pub(crate) use compiled::{CompiledRules, UNCHOSEN};
pub use draws::Updates;
pub(crate) use estimate::CostEstimate;
pub use levels::{Bins, Level, Levels};
pub(crate) use panel::{Deductions, NetworkView, Panel};
pub(crate) use program::Program;
pub(crate) use sampler::{Effort, Sampler};
pub(crate) use score::p_score;
pub use score::{Comparison, Score, ScoreSummary, score};
pub(crate) use scorer::Scorer;
pub use scorer::{Evidence, Reading, Scoring};
pub use simulation::{Course, Sampling, Simulation, SimulationSummary, Unsettled, simulate};
pub(crate) use spreading::{Spreading, Truth};

/// The most rounds that may be asked for.
pub(crate) const MAX_ROUNDS: usize = 1_000_000;

/// The most replicates that may be asked for.
pub(crate) const MAX_REPLICATES: usize = 1_000_000_000;

/// The rounds used for a model of so many species, unless others are asked for.
///
/// A signal needs at most one round for each species to cross a network. Twice that, and 20 more,
/// leaves time for races and loops to settle.
pub fn default_rounds(species: usize) -> usize {
    20 + 2 * species
}

/// Why a model was not simulated or scored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is 0, or above its limit.
    #[error("the number of {setting} must be from 1 to {limit}")]
    OutOfRange {
        /// What is counted.
        setting: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
    /// The edges of bins are not four rising numbers between 0 and 1.
    #[error("bins need four rising edges between 0 and 1, as in 0.2,0.4,0.6,0.8")]
    Bins,
    /// A trajectory would have too many values.
    #[error("the trajectories would hold more than {0} values; ask for fewer rounds or conditions")]
    LongTrajectory(usize),
    /// There is nothing to score against.
    #[error("the conditions have no expected value; add a `DV:<species>` column with values from 0 to 1")]
    NothingMeasured,
}

fn within(setting: &'static str, value: usize, limit: usize) -> Result<usize, Error> {
    if (1..=limit).contains(&value) { Ok(value) } else { Err(Error::OutOfRange { setting, limit }) }
}
