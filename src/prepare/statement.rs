//! Edges and clauses by name, as users say what is known to be present or absent.

use std::fmt;

use itertools::Itertools;

use crate::model::Sign;

/// An edge of the prior or a candidate clause, by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// An edge of the original prior. A network has it if one of its clauses uses a compressed
    /// edge that stands for a path through it.
    Edge {
        /// The regulator.
        source: String,
        /// Activation or inhibition.
        sign: Sign,
        /// The regulated species.
        target: String,
    },
    /// A clause over the compressed prior.
    Clause {
        /// The regulated species.
        target: String,
        /// The regulators, in any order.
        regulators: Vec<(String, Sign)>,
    },
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edge { source, sign: Sign::Positive, target } => write!(f, "{source}->{target}"),
            Self::Edge { source, sign: Sign::Negative, target } => write!(f, "{source}-|{target}"),
            Self::Clause { target, regulators } => {
                let signed = regulators.iter().map(|(name, sign)| format!("{}{name}", sign.prefix()));
                write!(f, "{target}<-{}", signed.format("+"))
            }
        }
    }
}
