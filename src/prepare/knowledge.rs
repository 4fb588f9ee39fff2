//! Finding the edges and clauses that [`Statement`]s speak of.

use itertools::Itertools;

use super::{Error, Statement};
use crate::model::{Catalog, Clause, ClauseId, Names, Prior, Regulator};

impl Statement {
    /// The edge at `position` of `prior`.
    pub(super) fn of_edge(prior: &Prior, position: usize) -> Self {
        let edge = prior.edge(position);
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
