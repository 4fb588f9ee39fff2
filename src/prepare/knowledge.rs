//! Edges and clauses that are known to be present or absent.

use std::fmt;

use itertools::Itertools;

use super::Error;
use crate::model::{Catalog, Clause, ClauseId, Names, Prior, Regulator, Sign};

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

impl Statement {
    /// The edge at `position` of `prior`.
    pub(super) fn of_edge(prior: &Prior, position: usize) -> Self {
        let edge = prior.edges().nth(position).expect("the position is the prior's");
        let [source, target] = [edge.source, edge.target].map(|end| prior.names().name(end).to_owned());
        Self::Edge { source, sign: edge.sign, target }
    }

    /// The position in `prior` of the edge, if this is one.
    pub(crate) fn edge(&self, prior: &Prior) -> Result<Option<usize>, Error> {
        let Self::Edge { source, sign, target } = self else { return Ok(None) };
        let wanted = (prior.names().resolve(source)?, *sign, prior.names().resolve(target)?);
        let position = prior.edges().position(|edge| (edge.source, edge.sign, edge.target) == wanted);
        position.map(Some).ok_or_else(|| Error::UnknownEdge(self.clone()))
    }

    /// The clause over the species `names`, if this is one.
    pub(crate) fn resolve_clause(&self, names: &Names) -> Result<Option<Clause>, Error> {
        let Self::Clause { target, regulators } = self else { return Ok(None) };
        let resolve = |name| names.resolve(name).map_err(|name| Error::UnknownInClause(self.clone(), name));
        let regulators = regulators
            .iter()
            .map(|(name, sign)| resolve(name).map(|species| Regulator { species, sign: *sign }));
        Ok(Some(Clause { target: resolve(target)?, regulators: regulators.try_collect()? }))
    }

    /// The clause of `catalog`, if this is one.
    pub(super) fn clause(&self, catalog: &Catalog) -> Result<Option<ClauseId>, Error> {
        let Some(clause) = self.resolve_clause(catalog.names())? else { return Ok(None) };
        catalog.find(clause).map(Some).ok_or_else(|| Error::UnknownClause(self.clone()))
    }
}

/// A required edge or clause, as the clauses of which a network needs one.
#[derive(Clone, Debug)]
pub(crate) struct Requirement {
    pub statement: Statement,
    pub clauses: Vec<ClauseId>,
}

impl Requirement {
    pub(super) fn new(
        statement: &Statement,
        prior: &Prior,
        catalog: &Catalog,
        origins: &[Vec<usize>],
    ) -> Result<Self, Error> {
        let clauses = match statement.edge(prior)? {
            Some(edge) => {
                origins.iter().positions(|edges| edges.contains(&edge)).map(ClauseId::new).collect()
            }
            None => Vec::from_iter(statement.clause(catalog)?),
        };
        Ok(Self { statement: statement.clone(), clauses })
    }
}
