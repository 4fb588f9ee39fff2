//! A family for each of several data sets on one prior, such as patients who respond to a drug and
//! those who do not, and what sets the families apart.
//!
//! Compression depends on the setup, so the data sets must share one: only then does a clause
//! mean the same in every family.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::campaign::saved;
use crate::learn::{self, Error, Problem, Tolerance};
use crate::model::{Catalog, Dataset, Family, Member, Prior, Setup};
use crate::score::Assessment;
use crate::study::{EdgeAnalysis, Exact, Round, Shortfall, StudyOptions};
use crate::{Context, Share};

/// The family learned from one data set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cohort {
    /// The position of its data set.
    pub index: usize,
    /// How many experiments that has.
    pub experiments: usize,
    /// The RSS of the best network.
    pub rss: u64,
    /// Its MSE.
    pub mse: f64,
    /// Its size.
    pub size: usize,
    /// Whether it was proved to be the best.
    pub optimal: bool,
    /// Whether the family has every network within the tolerance.
    pub complete: bool,
    /// How many networks the family has.
    pub networks: u128,
    /// The share of them that have each clause that occurs, by its index in the catalog.
    pub frequencies: FxHashMap<usize, f64>,
    /// A representative of each behaviour.
    #[serde(with = "saved::members")]
    pub behaviors: Vec<Member>,
    /// The family's weighted MSE on each of the data sets, its own included.
    pub weighted_mse: Vec<Option<f64>>,
}

/// The families of some data sets, or those of one shard.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cohorts {
    /// The cues and readouts.
    #[serde(with = "saved::setup")]
    pub setup: Setup,
    /// The candidate clauses.
    #[serde(with = "saved::catalog")]
    pub catalog: Catalog,
    /// For each cue, whether every data set applies it.
    pub common_cues: Vec<bool>,
    /// For each readout, whether every data set measures it.
    pub common_readouts: Vec<bool>,
    /// The families, in the order of their data sets.
    pub cohorts: Vec<Cohort>,
}

/// Learning failed for one of the data sets.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    /// The position of the data set, unless the fault lies with the prior or the options.
    pub index: Option<usize>,
    /// What went wrong.
    pub cause: Error,
}

impl Cohorts {
    /// Learns, in parallel, the families of those `datasets` that fall to `share`. Each data set is
    /// first projected onto `setup`.
    ///
    /// If stopped, each family has the networks met so far, and says that it is not complete.
    pub fn learn(
        prior: &Prior,
        setup: &Setup,
        datasets: &[Dataset],
        options: &learn::Options,
        tolerance: Tolerance,
        share: Share,
        context: &Context,
    ) -> Result<Self, Failure> {
        // Only whole families can be compared, so a prior that is too large for that is refused.
        let blank = Problem::as_given(prior, &Dataset::new(setup.clone(), Vec::new()), options)
            .map_err(|cause| Failure { index: None, cause })?;
        let datasets = datasets.iter().map(|dataset| dataset.project(setup)).collect_vec();
        let own = share.of(0..datasets.len()).collect_vec();
        let (total, finished) = (own.len(), AtomicUsize::new(0));
        let inner = if total == 1 { context.clone() } else { context.clone().silent().single_threaded() };
        let cohorts = context.map(own, |index| {
            context
                .report("cohorts", format_args!("{} of {total} learned", finished.load(Ordering::Relaxed)));
            let cohort = Problem::new(prior, &datasets[index], options)
                .and_then(|problem| Cohort::learn(problem, tolerance, index, &datasets, options, &inner));
            finished.fetch_add(1, Ordering::Relaxed);
            cohort.map_err(|cause| Failure { index: Some(index), cause })
        });
        let applied =
            |cue| datasets.iter().all(|own| own.experiments().iter().any(|row| row.perturbation.has(cue)));
        let measured =
            |readout| datasets.iter().all(|own| own.measurements().any(|value| value.1 == readout));
        Ok(Self {
            setup: setup.clone(),
            catalog: blank.catalog().clone(),
            common_cues: setup.cues().map(applied).collect(),
            common_readouts: (0..setup.readouts().len()).map(measured).collect(),
            cohorts: cohorts.into_iter().try_collect()?,
        })
    }

    /// Adds the families of another shard of the same data sets.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.cohorts.extend(other.cohorts);
        self.cohorts.sort_by_key(|cohort| cohort.index);
        self
    }

    /// Whether every family is optimal and complete.
    pub fn is_complete(&self) -> bool {
        self.cohorts.iter().all(|cohort| cohort.complete)
    }

    /// The behaviours of `cohort`, as `design` and `predict` take them.
    pub fn behaviors(&self, cohort: &Cohort) -> Family {
        Family { catalog: self.catalog.clone(), members: cohort.behaviors.clone(), complete: cohort.complete }
    }
}

impl Cohort {
    fn learn(
        problem: Problem,
        tolerance: Tolerance,
        index: usize,
        datasets: &[Dataset],
        options: &learn::Options,
        context: &Context,
    ) -> Result<Self, Error> {
        let asked = StudyOptions {
            tolerance: Some(tolerance.into()),
            edges: EdgeAnalysis::Skip,
            plan: None,
            ..StudyOptions::default()
        };
        let Exact { findings, behaviors, .. } = Round::of(problem).study(&asked, context)?.exact;
        let (learned, problem) = (&findings.learned, &findings.learned.problem);
        let optimum = learned.anchor.searched().expect("no optimum was given");
        let (family, score) = (learned.family.value(), optimum.value().score);
        // A family too large to classify in the time left is stood in for by its best network.
        let classified = match behaviors {
            Err(Shortfall::Stopped) => None,
            behaviors => Some(behaviors.or(Err(Error::FamilyTooLarge))?),
        };
        let complete = learned.family.is_proved() && classified.is_some();
        let behaviors = classified.unwrap_or_else(|| Family {
            catalog: problem.catalog().clone(),
            members: vec![Member { network: optimum.value().network.clone(), weight: 1 }],
            complete,
        });
        let unhurried = Context::default().single_threaded();
        let weighted_mse = datasets.iter().map(|dataset| {
            let assessment = Assessment::new(&behaviors, dataset, options.discretization, &unhurried);
            assessment.expect("a learned network has no cycle").value().weighted_mse
        });
        Ok(Self {
            index,
            experiments: problem.dataset().experiments().len(),
            rss: score.rss,
            mse: score.mse,
            size: score.size,
            optimal: optimum.is_proved(),
            complete,
            networks: family.count(),
            frequencies: findings.frequencies.value().iter().map(|own| (own.item, own.share)).collect(),
            weighted_mse: weighted_mse.collect(),
            behaviors: behaviors.members,
        })
    }
}
