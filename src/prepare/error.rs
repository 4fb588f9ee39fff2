//! Why a prior gives no candidate clauses.

use itertools::Itertools;

use super::Statement;
use crate::model::UnknownName;

/// No prior is expanded to more clauses than this.
pub(super) const MAX_CLAUSES: u64 = 20_000;

/// What is wrong with a prior, or with what is said to be known of it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The prior expands to too many clauses.
    #[error(
        "the prior expands to {}{clauses} clauses, past the limit of {MAX_CLAUSES}",
        if *.clauses == u64::MAX { "over " } else { "" }
    )]
    TooManyClauses {
        /// How many clauses it would give.
        clauses: u64,
        /// How many it would give with at most two regulators in each.
        with_pairs: u64,
    },
    /// A gate has a negative output.
    #[error(
        "the gate `{gate}` inhibits `{target}`, but a gate can only activate; negate its inputs and join them by OR"
    )]
    InhibitingGate {
        /// The gate.
        gate: String,
        /// Its target.
        target: String,
    },
    /// A gate feeds another.
    #[error("the gate `{gate}` feeds the gate `{target}`; give `{target}` the inputs of `{gate}` instead")]
    NestedGate {
        /// The inner gate.
        gate: String,
        /// The outer gate.
        target: String,
    },
    /// A required or forbidden edge names a species that the prior lacks.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// A required or forbidden edge is not in the prior.
    #[error("the prior has no edge `{0}`; check its direction and sign")]
    UnknownEdge(Statement),
    /// A required or forbidden clause names a species that the compressed prior lacks.
    #[error(
        "in the clause `{0}`, {1} or was removed by compression; an edge can name any species of the prior"
    )]
    UnknownInClause(Statement, UnknownName),
    /// A required or forbidden clause is no candidate.
    #[error("`{0}` is no candidate clause; check its signs, and that it is not too long")]
    UnknownClause(Statement),
    /// No admissible network has these and lacks those.
    #[error(
        "no network can have `{}`{}: a network has no cycle, no clause inside another, and nothing off the paths from \
         stimuli to readouts; drop one of these",
        .required.iter().format("` and `"),
        .forbidden.iter().format_with("", |statement, write| write(&format_args!(" without `{statement}`")))
    )]
    Contradiction {
        /// The requirements involved.
        required: Vec<Statement>,
        /// The prohibitions involved.
        forbidden: Vec<Statement>,
    },
}
