//! A prior and a data set, made ready for searching.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::candidates::Candidates;
use super::expand::Expansion;
use super::knowledge::{Requirement, Statement};
use super::parts::Part;
use super::{Compression, Error};
use crate::model::{Catalog, ClauseId, Dataset, Network, Prior, Species};
use crate::score::{Discretization, Fit, Score};
use crate::simulate::{Role, Wiring};

// Each is far above what the solver could finish, and keeps the formula within a few gigabytes.
const MAX_SPECIES: usize = 2_000;
const MAX_COMPONENT: usize = 300;
const MAX_CLAUSE_VALUES: usize = 10_000_000;

/// Which networks are admissible, and how they are scored.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The most regulators in one clause; 0 means no limit.
    pub length: usize,
    /// How measured values become integers.
    pub discretization: Discretization,
    /// Edges and clauses that every network must have.
    pub required: Vec<Statement>,
    /// Edges and clauses that no network may have.
    pub forbidden: Vec<Statement>,
}

/// What is to be learned: the candidate clauses of a prior, and the data that they should fit.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(super) dataset: Dataset,
    pub(super) catalog: Catalog,
    pub(super) fit: Fit,
    pub(super) roles: Vec<Role>,
    pub(super) readouts: Vec<Species>,
    pub(super) candidates: Candidates,
    pub(super) requirements: Vec<Requirement>,
    pub(super) forbidden: Vec<Statement>,
    /// For each clause, the edges of the original prior that it stands for.
    pub(super) origins: Vec<Vec<usize>>,
    pub(super) compression: Compression,
    /// The independent parts, once a search has asked for them.
    pub(super) parts: OnceLock<Vec<Part>>,
}

impl Problem {
    /// Compresses and expands `prior` for the setup of `dataset`.
    pub fn new(prior: &Prior, dataset: &Dataset, options: &Options) -> Result<Self, Error> {
        let setup = dataset.setup();
        let forbidden_edges = options.forbidden.iter().map(|statement| statement.edges(prior));
        let forbidden_edges: FixedBitSet = forbidden_edges.flatten_ok().try_collect()?;
        let compression = Compression::avoiding(prior, setup, &forbidden_edges);
        let Expansion { mut catalog, mut origins } = compression.expand(options.length)?;
        let readouts = setup.readouts().iter().map(|name| catalog.add_species(name)).collect();
        for statement in &options.forbidden {
            statement.clause(&catalog)?.into_iter().for_each(|id| origins[id.index()].clear());
        }

        let wiring = Wiring::new(&catalog, setup);
        let candidates =
            Candidates::new(&wiring, origins.iter().positions(|edges| !edges.is_empty()).map(ClauseId::new));
        let requirements = options
            .required
            .iter()
            .map(|statement| Requirement::new(statement, prior, &catalog, &origins))
            .try_collect()?;
        let problem = Self {
            dataset: dataset.clone(),
            fit: Fit::new(dataset, options.discretization),
            roles: wiring.roles().to_vec(),
            catalog,
            readouts,
            candidates,
            requirements,
            forbidden: options.forbidden.clone(),
            origins,
            compression,
            parts: OnceLock::new(),
        };
        problem.check_size()?;
        problem.check_requirements(prior, options)?;
        Ok(problem)
    }

    fn check_size(&self) -> Result<(), Error> {
        let regulated = self.candidates.clauses.iter().filter(|clauses| !clauses.is_empty()).count();
        let cyclic = self.candidates.components.iter().map(Vec::len).max().unwrap_or(0);
        let values = self.usable_clauses() * self.fit.conditions().len();
        let limits = [
            ("species between its stimuli and readouts", regulated, MAX_SPECIES),
            ("species that all feed back on each other", cyclic, MAX_COMPONENT),
            ("pairs of a clause and a distinct condition", values, MAX_CLAUSE_VALUES),
        ];
        let exceeded = limits.into_iter().find(|(_, found, limit)| found > limit);
        exceeded.map_or(Ok(()), |(what, found, limit)| Err(Error::TooLarge { what, found, limit }))
    }

    /// The candidate clauses, including those that no admissible network can hold.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The data.
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    pub(crate) fn fit(&self) -> &Fit {
        &self.fit
    }

    /// What compression made of the prior.
    pub fn compression(&self) -> &Compression {
        &self.compression
    }

    /// How many of the candidate clauses lie on some path from stimuli to a readout.
    pub fn usable_clauses(&self) -> usize {
        self.candidates.all().count()
    }

    /// The readouts that no stimulus reaches, which every network predicts off.
    pub fn unreachable_readouts(&self) -> impl Iterator<Item = &str> {
        let unreached =
            self.readouts.iter().filter(|species| !self.candidates.reached.contains(species.index()));
        unreached.map(|&species| self.catalog.names().name(species))
    }

    /// The species that keep the stimuli from getting further: the inputs that no stimulus
    /// reaches, of gates that some stimulus does.
    pub fn blocking_species(&self) -> Vec<&str> {
        let is_reached = |species: Species| self.candidates.reached.contains(species.index());
        let stuck = self.catalog.iter().map(|(_, clause)| clause).filter(|clause| {
            !is_reached(clause.target)
                && clause.regulators.iter().any(|regulator| is_reached(regulator.species))
        });
        let inputs = stuck.flat_map(|clause| &clause.regulators).map(|regulator| regulator.species);
        inputs
            .filter(|&input| !is_reached(input))
            .map(|input| self.catalog.names().name(input))
            .sorted()
            .dedup()
            .collect()
    }

    pub(super) fn wiring(&self) -> Wiring<'_> {
        Wiring::new(&self.catalog, self.dataset.setup())
    }

    pub(super) fn score(&self, network: &Network) -> Score {
        self.fit.score(&self.wiring(), network).expect("an admissible network has no cycle")
    }
}
