//! An ensemble for each cohort, and the edges in which they differ.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Groups;
use super::conditions::{self, Test};
use super::panel::Panel;
use crate::ensemble::{self, EnsembleOptions, Fit, NamedEdge};
use crate::model::{Measurements, Prior};
use crate::{Context, Share, Stopped};

/// The chance of any false call, in each of the two tests.
pub const LEVEL: f64 = 0.05;
/// An edge is blamed for a difference between cohorts only if its probabilities lie this far apart.
pub const LEAST_GAP: f64 = 0.5;
/// The same for its means in the groups. Without it, 0.95 in every cohort of one would differ from 1 in another.
pub const LEAST_GROUP_GAP: f64 = 0.2;

/// What was measured in one cohort.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measured {
    /// What the results call it.
    pub name: String,
    /// The cell line that its table names.
    pub cell_line: Option<String>,
    /// Its samples, under the setup of all cohorts.
    pub measurements: Measurements,
}

/// The models of some cohorts, or those of one shard.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// The name of each cohort.
    pub names: Vec<String>,
    /// Their groups, if they have any.
    pub groups: Option<Groups>,
    /// The model of each that was finished, by its position.
    pub fits: BTreeMap<usize, Fit>,
    /// What those were fitted to.
    pub data: BTreeMap<usize, Measured>,
    /// False if it was stopped. Then models or tests are missing, and nothing can be compared.
    pub complete: bool,
    /// How many conditions were measured in more than one.
    pub shared_conditions: usize,
    /// The cues and readouts that some have and others lack.
    pub uncommon: Vec<String>,
    /// The scores are in the order of the cohorts' names.
    tests: BTreeMap<NamedEdge, Test>,
    /// The seed of the models and the permutations.
    pub seed: u64,
}

/// No model could be fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Unfitted {
    /// The position of the cohort, unless the fault lies with the prior or the options.
    pub index: Option<usize>,
    /// What went wrong.
    pub cause: ensemble::Error,
}

/// One edge in all cohorts.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The edge.
    pub edge: NamedEdge,
    /// Whether the prior has it.
    pub in_prior: bool,
    /// Its probability in each cohort.
    pub probabilities: Vec<f64>,
    /// The adjusted p-value for a difference between cohorts in the values that it governs; none if
    /// they share no such value.
    pub p_value: Option<f64>,
    /// Whether that is at most [`LEVEL`], and the models blame this edge: its probabilities are
    /// [`LEAST_GAP`] apart, in the direction of the values.
    pub differs: bool,
    /// The adjusted p-value for a difference in its mean probability between the groups, if there are any.
    pub group_p_value: Option<f64>,
    /// Whether that is at most [`LEVEL`], and those means are [`LEAST_GROUP_GAP`] apart.
    pub groups_differ: bool,
}

impl Difference {
    /// Whether the values that it governs differ between cohorts, whether or not it is to blame.
    pub fn values_differ(&self) -> bool {
        self.p_value.is_some_and(|p_value| p_value <= LEVEL)
    }
}

impl Comparison {
    /// Fits those of `cohorts` that fall to `share`, as `run` would. If stopped, it has the models that were finished.
    pub fn new(
        prior: &Prior,
        cohorts: &[Measured],
        groups: Option<Groups>,
        options: &EnsembleOptions,
        share: Share,
        context: &Context,
    ) -> Result<Self, Unfitted> {
        let blame = |index| {
            move |cause| {
                let is_general = matches!(cause, ensemble::Error::Prior(_));
                Unfitted { index: Option::filter(index, |_| !is_general), cause }
            }
        };
        let names = cohorts.iter().map(|cohort| cohort.name.clone()).collect_vec();
        let responses = by_name(&names).into_iter().map(|index| {
            ensemble::responses(&cohorts[index].measurements, options).map_err(blame(Some(index)))
        });
        let (responses, like): (Vec<_>, _) = (responses.try_collect()?, &cohorts[0].measurements);
        let (panel, silent) = (Panel::new(&like.setup, &responses), context.clone().silent());
        let shared_conditions = panel.rows.iter().map(|(perturbation, _)| perturbation).dedup().count();

        let mut fits = BTreeMap::new();
        for index in share.of(0..cohorts.len()) {
            context.report("cohorts", format_args!("fitting {} of {}", index + 1, cohorts.len()));
            let fit = unless_stopped(ensemble::fit(prior, &cohorts[index].measurements, options, &silent));
            // A model that was cut short may not have settled, and would seem to differ.
            let Some(fit) = fit.map_err(blame(Some(index)))?.filter(Fit::is_finished) else { break };
            fits.insert(index, fit);
        }
        // The test needs no cohort's model, so one shard can do it.
        let mut tests = Some(BTreeMap::new());
        if share.is_first() {
            context.report("cohorts", format_args!("testing the edges"));
            let tested = conditions::test(prior, (panel, cohorts.len()), like, options, &silent);
            tests = unless_stopped(tested).map_err(blame(None))?;
        }

        let is_uncommon =
            |has: &dyn Fn(&_) -> bool| !responses.iter().map(|samples| samples.iter().any(has)).all_equal();
        let cues = like.setup.cues().filter(|&cue| is_uncommon(&|sample| sample.perturbation.has(cue)));
        let readouts = like
            .labels
            .readouts
            .iter()
            .enumerate()
            .filter(|&(at, _)| is_uncommon(&|sample| sample.values[at].is_some()));
        Ok(Self {
            names,
            groups,
            data: fits.keys().map(|&index| (index, cohorts[index].clone())).collect(),
            complete: fits.len() == share.of(0..cohorts.len()).count() && tests.is_some(),
            fits,
            shared_conditions,
            uncommon: cues
                .map(|cue| &like.labels.cues[cue.index()])
                .chain(readouts.map(|own| own.1))
                .cloned()
                .collect(),
            tests: tests.unwrap_or_default(),
            seed: options.seed,
        })
    }

    /// Adds another shard of the same cohorts.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.fits.extend(other.fits);
        self.data.extend(other.data);
        self.tests.extend(other.tests);
        self.complete &= other.complete;
        self
    }

    /// Each edge of the prior, and each that some cohort proposes: those that differ first, then those
    /// whose values do, each by the gap in its probabilities. It must be [`Self::complete`], with every shard merged.
    pub fn differences(&self, context: &Context) -> Result<Vec<Difference>, Stopped> {
        let mut edges = IndexMap::<_, (bool, Vec<f64>)>::new();
        for (&index, fit) in &self.fits {
            let known = fit.ensemble.edges().into_iter().map(|own| (own.edge, true, own.probability));
            let missing = fit.missing_edges.iter().map(|own| (own.edge.clone(), false, own.probability));
            for (edge, in_prior, probability) in known.chain(missing) {
                edges.entry(edge).or_insert_with(|| (in_prior, vec![0.0; self.names.len()])).1[index] =
                    probability;
            }
        }
        let (order, all) = (by_name(&self.names), edges.values().map(|own| own.1.as_slice()).collect_vec());
        let between_groups =
            self.groups.as_ref().map(|groups| groups.test(&all, &order, self.seed, context)).transpose()?;
        let differences =
            edges.into_iter().enumerate().map(|(position, (edge, (in_prior, probabilities)))| {
                let test = self.tests.get(&edge);
                let differs = test.is_some_and(|Test { p_value, scores }| {
                    let tested = order
                        .iter()
                        .zip(scores)
                        .filter_map(|(&index, score)| Some((probabilities[index], (*score)?)));
                    let ends = tested.minmax_by(|one, other| one.0.total_cmp(&other.0)).into_option();
                    *p_value <= LEVEL
                        && ends.is_some_and(|(least, most)| most.0 - least.0 >= LEAST_GAP && most.1 > least.1)
                });
                let (p_value, group_p_value) =
                    (test.map(|test| test.p_value), between_groups.as_ref().map(|all| all[position]));
                let groups_differ =
                    self.groups.as_ref().zip(group_p_value).is_some_and(|(groups, p_value)| {
                        p_value <= LEVEL && gap(&groups.means(&probabilities)) >= LEAST_GROUP_GAP
                    });
                Difference { edge, in_prior, probabilities, p_value, differs, group_p_value, groups_differ }
            });
        let ranked = differences.sorted_by(|one, other| {
            let calls = |own: &Difference| (own.groups_differ, own.differs, own.values_differ());
            calls(other)
                .cmp(&calls(one))
                .then(gap(&other.probabilities).total_cmp(&gap(&one.probabilities)))
                .then_with(|| one.edge.cmp(&other.edge))
        });
        Ok(ranked.collect())
    }
}

/// Tells being stopped, which gives `None`, from failing.
fn unless_stopped<T>(result: Result<T, ensemble::Error>) -> Result<Option<T>, ensemble::Error> {
    match result {
        Err(ensemble::Error::Stopped(_)) => Ok(None),
        result => result.map(Some),
    }
}

/// The positions of `names` in their order, so that the order of the files changes no result.
fn by_name(names: &[String]) -> Vec<usize> {
    (0..names.len()).sorted_by_key(|&index| &names[index]).collect()
}

/// The highest of `probabilities` less the lowest.
fn gap(probabilities: &[f64]) -> f64 {
    probabilities.iter().minmax().into_option().map_or(0.0, |(least, most)| most - least)
}
