//! From a prior to the candidate clauses of its networks. It takes a setup, but no data and no solver.
//!
//! 1. [`Compression`] removes species that are neither cued nor measured.
//! 2. Expansion makes a clause of each set of edges into a species, and of each gate.
//! 3. Forbidden [`Statement`]s strike clauses out, and so does lying on no path from a stimulus to
//!    a readout. The rest are *usable*.

mod compress;
mod error;
mod expand;
mod gates;
mod knowledge;
mod obstacles;
mod statement;
mod usable;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

pub use compress::{Compression, CompressionOrder};
pub use error::Error;
pub(crate) use knowledge::Requirement;
pub use obstacles::CutLoop;
pub use statement::Statement;
pub(crate) use usable::{UsableClauses, components};

use crate::model::{Catalog, ClauseId, Prior, Setup};
use crate::simulate::Wiring;
use expand::Expansion;

/// Which clauses a prior gives, and what is known of them.
#[derive(Clone, Debug, Default)]
pub struct ClauseOptions {
    /// The most regulators in one clause; 0 means no limit.
    pub length: usize,
    /// The order in which species are compressed away.
    pub compression: CompressionOrder,
    /// Edges and clauses that every network must have.
    pub required: Vec<Statement>,
    /// Edges and clauses that no network may have.
    pub forbidden: Vec<Statement>,
}

impl ClauseOptions {
    /// The same without the forbidden edges that `prior` lacks, which can only bind proposed edges.
    #[must_use]
    pub(crate) fn within(&self, prior: &Prior) -> Self {
        let forbidden = self.forbidden.iter().filter(|statement| statement.edge(prior).is_ok());
        Self { forbidden: forbidden.cloned().collect(), ..self.clone() }
    }
}

/// The clauses from which the networks of a prior are made, for one setup.
#[derive(Clone, Debug)]
pub struct CandidateClauses {
    prior: Prior,
    setup: Setup,
    compression: Compression,
    catalog: Catalog,
    /// For each clause, the edges of `prior` that it stands for; none if it is forbidden.
    origins: Vec<Vec<usize>>,
    pub(crate) usable: UsableClauses,
    pub(crate) requirements: Vec<Requirement>,
    /// The positions in `prior` of the forbidden edges.
    pub(crate) forbidden_edges: FixedBitSet,
}

impl CandidateClauses {
    /// Compresses and expands `prior` for `setup`.
    pub fn new(prior: &Prior, setup: &Setup, options: &ClauseOptions) -> Result<Self, Error> {
        let candidates = Self::unchecked(prior, setup, options)?;
        let Some(unmet) = candidates.unmet_requirement() else { return Ok(candidates) };

        // The prohibitions to blame are those without which the requirement could be met.
        let required = vec![unmet.statement.clone()];
        let mut culprits = ClauseOptions { required, ..options.clone() };
        for index in (0..culprits.forbidden.len()).rev() {
            let statement = culprits.forbidden.remove(index);
            let relaxed = Self::unchecked(prior, setup, &culprits);
            if !relaxed.is_ok_and(|relaxed| relaxed.unmet_requirement().is_some()) {
                culprits.forbidden.insert(index, statement);
            }
        }
        Err(Error::Contradiction { required: culprits.required, forbidden: culprits.forbidden })
    }

    fn unchecked(prior: &Prior, setup: &Setup, options: &ClauseOptions) -> Result<Self, Error> {
        let forbidden_edges = options.forbidden.iter().map(|statement| statement.edge(prior));
        let forbidden_edges: FixedBitSet = forbidden_edges.flatten_ok().try_collect()?;
        let compression = Compression::avoiding(prior, setup, options.compression, &forbidden_edges);
        let Expansion { mut catalog, mut origins } = Expansion::new(&compression, setup, options.length)?;
        setup.readouts().iter().for_each(|name| _ = catalog.add_species(name));
        for statement in &options.forbidden {
            statement.clause(&catalog)?.into_iter().for_each(|id| origins[id.index()].clear());
        }
        let allowed = origins.iter().positions(|edges| !edges.is_empty()).map(ClauseId::new);
        let requirements =
            options.required.iter().map(|statement| Requirement::new(statement, prior, &catalog, &origins));
        Ok(Self {
            usable: UsableClauses::new(&Wiring::new(&catalog, setup), allowed),
            requirements: requirements.try_collect()?,
            prior: prior.clone(),
            setup: setup.clone(),
            forbidden_edges,
            compression,
            catalog,
            origins,
        })
    }

    fn unmet_requirement(&self) -> Option<&Requirement> {
        self.requirements.iter().find(|required| !required.clauses.iter().any(|&id| self.is_usable(id)))
    }

    /// The prior, as it was given.
    pub fn prior(&self) -> &Prior {
        &self.prior
    }

    /// What compression made of the prior.
    pub fn compression(&self) -> &Compression {
        &self.compression
    }

    /// All the clauses, usable or not. Its species include every readout.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The clauses that are not forbidden, and can lie on a path without a cycle from stimuli to a readout.
    pub fn usable(&self) -> impl Iterator<Item = ClauseId> + Clone {
        self.usable.all()
    }

    fn is_usable(&self, id: ClauseId) -> bool {
        self.usable.of(self.catalog[id].target).contains(&id)
    }

    /// The edges that a clause stands for, by their positions in the prior; none if it is forbidden.
    pub fn origins(&self, id: ClauseId) -> &[usize] {
        &self.origins[id.index()]
    }
}
