//! A prior and a data set, made ready for searching.

use std::io;
use std::sync::Arc;

use super::obstacle::{Obstacle, obstacles};
use super::{Error, Instance, Thresholds};
use super::{encode, optimize};
use crate::model::{Catalog, Dataset, Prior};
use crate::prepare::{self, CandidateClauses, ClauseOptions};
use crate::score::{Discretization, Fit, Score};
use crate::simulate::Wiring;
use crate::{Context, Stopped};

// Each is far above what the solver could finish, and keeps the formula within a few gigabytes.
const MAX_SPECIES: usize = 2_000;
const MAX_COMPONENT: usize = 300;
const MAX_CLAUSE_VALUES: usize = 10_000_000;

/// Where clauses of any length are too many, the first of these lengths that fits is the limit.
const SHORTER_LENGTHS: [usize; 2] = [2, 1];
/// The work after which the search of such a prior ends, unless it has a limit already: about ten seconds.
const CAPPED_WORK: u64 = 10_000_000_000;

/// Which networks are admissible, and how they are scored.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The clauses that networks may and must have.
    pub clauses: ClauseOptions,
    /// How measured values become integers.
    pub discretization: Discretization,
    #[doc(hidden)]
    pub thresholds: Thresholds,
}

impl Options {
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
    length_cap: Option<usize>,
    pub(super) instance: Arc<Instance>,
}

impl Problem {
    /// Compresses and expands `prior` for the setup of `dataset`.
    ///
    /// If the length of clauses has no limit and they are too many, it gets one: see [`Self::length_cap`].
    pub fn new(prior: &Prior, dataset: &Dataset, options: &Options) -> Result<Self, Error> {
        // The cap follows from the prior and the setup alone, so other data for them get the same clauses.
        Self::capping(prior, dataset, options, |error| {
            matches!(error, Error::Prior(prepare::Error::TooManyClauses { .. }))
        })
    }

    /// The same, with a cap on any error that `calls_for_cap`.
    pub(crate) fn capping(
        prior: &Prior,
        dataset: &Dataset,
        options: &Options,
        calls_for_cap: fn(&Error) -> bool,
    ) -> Result<Self, Error> {
        let mut problem = Self::as_given(prior, dataset, options);
        for length in SHORTER_LENGTHS.into_iter().filter(|_| options.clauses.length == 0) {
            if problem.as_ref().is_err_and(calls_for_cap) {
                let options =
                    Options { clauses: ClauseOptions { length, ..options.clauses.clone() }, ..*options };
                problem = Self::as_given(prior, dataset, &options)
                    .map(|own| Self { length_cap: Some(length), ..own });
            }
        }
        problem
    }

    /// The same, with no cap.
    pub(crate) fn as_given(prior: &Prior, dataset: &Dataset, options: &Options) -> Result<Self, Error> {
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
        let wiring = Wiring::new(candidates.catalog(), dataset.setup());
        let instance = Instance {
            catalog: candidates.catalog().clone(),
            setup: dataset.setup().clone(),
            fit,
            roles: wiring.roles().to_vec(),
            readouts: wiring.readouts().to_vec(),
            usable,
            requirements: candidates.requirements.clone(),
            forbidden: options.clauses.forbidden.clone(),
            thresholds: options.thresholds,
        };
        Ok(Self {
            candidates: candidates.into(),
            dataset: dataset.clone().into(),
            length_cap: None,
            instance: instance.into(),
        })
    }

    /// The most regulators in a clause, if that was limited only because the prior is so large. Whatever is
    /// proved then holds among such networks.
    pub fn length_cap(&self) -> Option<usize> {
        self.length_cap
    }

    /// `context`, with a limit of about ten seconds' work if it has none and the length was capped. The search
    /// of such a prior has a good network at once, but may take days to prove anything.
    pub fn limit(&self, context: &Context) -> Context {
        let needs_limit = self.length_cap.is_some() && !context.has_limit();
        if needs_limit { context.clone().with_work_limit(CAPPED_WORK) } else { context.clone() }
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

    /// What keeps every network from fitting. Species that the prior lacks are in no obstacle.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        obstacles(&self.candidates, &self.instance)
    }

    /// Writes the search for the optimum as weighted MaxSAT, in the WCNF format.
    ///
    /// One unit of RSS outweighs any size. Comments at the top say how a cost turns back into
    /// an RSS and a size, and which variable selects each clause.
    pub fn write_wcnf(&self, out: impl io::Write) -> io::Result<()> {
        encode::write_wcnf(&self.instance, out)
    }

    /// The score of a network with the least RSS, whatever its size. `None` if no network is admissible.
    pub(crate) fn best_fit(&self, context: &Context) -> Result<Option<Score>, Stopped> {
        optimize::best_fit(&self.instance, context)
    }
}
