//! Edges and clauses that are known to be present or absent.

use std::fmt;

use itertools::Itertools;

use super::encoding::Encoding;
use super::{Error, Options, Problem};
use crate::model::{Catalog, Clause, ClauseId, Prior, Regulator, Sign};
use crate::sat::{Formula, Solver};
use crate::{Context, Stopped};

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
    /// The position in `prior` of the edge, if this is one.
    pub(super) fn edges(&self, prior: &Prior) -> Result<Option<usize>, Error> {
        let Self::Edge { source, sign, target } = self else { return Ok(None) };
        let wanted = (prior.names().resolve(source)?, *sign, prior.names().resolve(target)?);
        let position = prior.edges().position(|edge| (edge.source, edge.sign, edge.target) == wanted);
        position.map(Some).ok_or_else(|| Error::UnknownEdge(self.clone()))
    }

    /// The clause of `catalog`, if this is one.
    pub(super) fn clause(&self, catalog: &Catalog) -> Result<Option<ClauseId>, Error> {
        let Self::Clause { target, regulators } = self else { return Ok(None) };
        let resolve =
            |name| catalog.names().resolve(name).map_err(|name| Error::UnknownInClause(self.clone(), name));
        let regulators = regulators
            .iter()
            .map(|(name, sign)| resolve(name).map(|species| Regulator { species, sign: *sign }));
        let clause = Clause { target: resolve(target)?, regulators: regulators.try_collect()? };
        catalog.find(clause).map(Some).ok_or_else(|| Error::UnknownClause(self.clone()))
    }
}

/// A required edge or clause, as the clauses of which a network needs one.
#[derive(Clone, Debug)]
pub(super) struct Requirement {
    pub statement: Statement,
    pub clauses: Vec<ClauseId>,
}

impl Requirement {
    pub fn new(
        statement: &Statement,
        prior: &Prior,
        catalog: &Catalog,
        origins: &[Vec<usize>],
    ) -> Result<Self, Error> {
        let clauses = match statement.edges(prior)? {
            Some(edge) => {
                origins.iter().positions(|edges| edges.contains(&edge)).map(ClauseId::new).collect()
            }
            None => Vec::from_iter(statement.clause(catalog)?),
        };
        Ok(Self { statement: statement.clone(), clauses })
    }
}

impl Problem {
    /// Names requirements that cannot be met together, given that all of them cannot.
    pub(super) fn contradiction(&self, context: &Context) -> Error {
        let mut formula = Formula::default();
        let Ok(encoding) = Encoding::structure(self, &mut formula, context) else { return Stopped.into() };
        let met = self
            .requirements
            .iter()
            .map(|requirement| encoding.any_of(&requirement.clauses, &mut formula))
            .collect_vec();
        match Solver::new(formula, context).shrink(met.iter().copied().unique().collect(), u64::MAX) {
            Ok(core) => {
                let involved = self.requirements.iter().zip(met).filter(|(_, lit)| core.contains(lit));
                let required = involved.map(|(requirement, _)| requirement.statement.clone()).collect();
                Error::Contradiction { required, forbidden: self.forbidden.clone() }
            }
            Err(stopped) => stopped.into(),
        }
    }

    /// Fails if a requirement has no usable clause, and names what is to blame.
    pub(super) fn check_requirements(&self, prior: &Prior, options: &Options) -> Result<(), Error> {
        let is_usable = |id: &ClauseId| self.candidates.of(self.catalog[*id].target).contains(id);
        let Some(unmet) =
            self.requirements.iter().find(|requirement| !requirement.clauses.iter().any(is_usable))
        else {
            return Ok(());
        };
        let mut culprits = Options { required: Vec::new(), ..options.clone() };
        for index in (0..options.forbidden.len()).rev() {
            let statement = culprits.forbidden.remove(index);
            let relaxed = Self::new(prior, &self.dataset, &culprits)?;
            let clauses =
                Requirement::new(&unmet.statement, prior, &relaxed.catalog, &relaxed.origins)?.clauses;
            if relaxed.candidates.all().any(|id| clauses.contains(&id)) {
                culprits.forbidden.insert(index, statement);
            }
        }
        Err(Error::Contradiction { required: vec![unmet.statement.clone()], forbidden: culprits.forbidden })
    }
}
