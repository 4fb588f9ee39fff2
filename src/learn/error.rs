//! Why learning could not start or finish.

use itertools::Itertools;

use super::{MAX_CLAUSES, Statement};
use crate::Stopped;
use crate::model::UnknownName;

/// Why there is no family to report.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The prior expands to too many clauses.
    #[error(
        "the prior expands to {}{clauses} clauses, past the limit of {MAX_CLAUSES}; cap the regulators of a clause with \
         `--length` (`--length 2` gives {with_pairs}), or use a smaller prior",
        if *.clauses == u64::MAX { "over " } else { "" }
    )]
    TooManyClauses {
        /// How many clauses it would give.
        clauses: u64,
        /// How many it would give with at most two regulators in each.
        with_pairs: u64,
    },
    /// The problem is past a limit on its size.
    #[error(
        "the problem has {found} {what}, past the limit of {limit}; cut the prior down with `--max-path`, or lower `--length`"
    )]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much there is.
        found: usize,
        /// How much there may be.
        limit: usize,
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
    #[error("`{0}` is no candidate clause; check its signs, and that `--length` allows it")]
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
    /// The family cannot be held even in its shared form.
    #[error("the family is too large or too varied to hold; lower `--fit` or `--size`")]
    FamilyTooLarge,
    /// The search was stopped before it had any admissible network.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}
