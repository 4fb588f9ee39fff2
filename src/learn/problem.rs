//! A prior and a data set, made ready for searching.

use std::sync::{Arc, OnceLock};

use super::parts::Part;
use super::{Error, Instance, Thresholds};
use crate::model::{Catalog, Dataset, Prior};
use crate::prepare::{self, CandidateClauses, ClauseOptions};
use crate::score::{Discretization, Fit};

// Each is far above what the solver could finish, and keeps the formula within a few gigabytes.
const MAX_SPECIES: usize = 2_000;
const MAX_COMPONENT: usize = 300;
const MAX_CLAUSE_VALUES: usize = 10_000_000;

/// Which networks are admissible, and how they are scored.
#[derive(Clone, Debug, Default)]
pub struct ProblemOptions {
    /// The clauses that networks may and must have.
    pub clauses: ClauseOptions,
    /// How measured values become integers.
    pub discretization: Discretization,
    #[doc(hidden)]
    pub thresholds: Thresholds,
}

impl ProblemOptions {
    /// The defaults, with at most `length` regulators in a clause; 0 means no limit.
    pub fn with_length(length: usize) -> Self {
        Self { clauses: ClauseOptions { length, ..ClauseOptions::default() }, ..Self::default() }
    }
}

/// What is to be learned: the candidate clauses of a prior, and the data that they should fit.
/// Clones share their content.
#[derive(Clone, Debug)]
pub struct Problem {
    candidates: Arc<CandidateClauses>,
    dataset: Arc<Dataset>,
    instance: Arc<Instance>,
    parts: Arc<OnceLock<Vec<Part>>>,
}

impl Problem {
    /// Compresses and expands `prior` for the setup of `dataset`.
    pub fn new(prior: &Prior, dataset: &Dataset, options: &ProblemOptions) -> Result<Self, Error> {
        let candidates = CandidateClauses::new(prior, dataset.setup(), &options.clauses)?;
        let (usable, fit) = (candidates.usable.clone(), Fit::new(dataset, options.discretization));
        let regulated = usable.clauses.iter().filter(|clauses| !clauses.is_empty()).count();
        let cyclic = usable.components.iter().map(Vec::len).max().unwrap_or(0);
        let values = usable.all().count() * fit.conditions().len();
        let limits = [
            ("species between its stimuli and readouts", regulated, MAX_SPECIES),
            ("species that all feed back on each other", cyclic, MAX_COMPONENT),
            ("pairs of a clause and a distinct condition", values, MAX_CLAUSE_VALUES),
        ];
        if let Some((what, found, limit)) = limits.into_iter().find(|(_, found, limit)| found > limit) {
            return Err(Error::TooLarge { what, found, limit });
        }
        let (catalog, requirements) = (candidates.catalog().clone(), candidates.requirements.clone());
        let instance =
            Instance::new(catalog, dataset.setup().clone(), fit, usable, requirements, options.thresholds);
        let (candidates, dataset) = (candidates.into(), dataset.clone().into());
        Ok(Self { candidates, dataset, instance: instance.into(), parts: Arc::default() })
    }

    /// What was made of the prior.
    pub fn candidates(&self) -> &CandidateClauses {
        &self.candidates
    }

    /// The candidate clauses, including those that no admissible network can hold.
    pub fn catalog(&self) -> &Catalog {
        self.candidates.catalog()
    }

    /// How many of the candidate clauses lie on some path from stimuli to a readout.
    pub fn usable_clauses(&self) -> usize {
        self.candidates.usable().count()
    }

    /// The data.
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    pub(crate) fn fit(&self) -> &Fit {
        &self.instance.fit
    }

    pub(super) fn instance(&self) -> &Arc<Instance> {
        &self.instance
    }

    /// The independent parts, or none if the problem is better solved whole.
    pub(super) fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| self.instance.split())
    }

    /// Adds the prohibitions to a contradiction that the solver found, since it does not see them.
    pub(super) fn with_prohibitions(&self, mut error: Error) -> Error {
        if let Error::Prior(prepare::Error::Contradiction { forbidden, .. }) = &mut error {
            forbidden.clone_from(&self.candidates.forbidden);
        }
        error
    }
}
