//! Learning networks that may keep their loops, from a prior and measurements.
//!
//! The search is that of a refinement, and starts with every edge of the prior. Networks are weighed
//! by their likelihood under fitted levels and by their price, so the runs end with a sample of
//! probable ones. The scale and the folds are those of [`crate::ensemble`], so the two held-out
//! errors can be compared.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::levels::{Misfit, Value};
use super::refinement::ensemble;
use super::runs::{RefineOptions, Runs, Variant};
use super::scaffold::{Scaffold, between, distances};
use super::space::{Origin, Space};
use super::walk::Objective;
use crate::ensemble::{Accuracy, HeldOut, Observations, Scale, deal};
use crate::model::feedback::{Ensemble, Model, Rule};
use crate::model::{Edge, Measurements, Prior, Regulator, Setup, Sign, Species};
use crate::{Context, Share, attractors};

/// What networks are learned from.
#[derive(Clone, Copy, Debug)]
pub struct Evidence<'a> {
    /// The edges that they may use.
    pub prior: &'a Prior,
    /// The values that they are fitted to.
    pub measurements: &'a Measurements,
    /// The scale of the values; by default, the one that they seem to be on.
    pub scale: Option<Scale>,
    /// The one time to fit; by default, all.
    pub time: Option<f64>,
}

/// An edge of the prior, and how the networks use it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EdgeUse {
    /// The edge.
    #[serde(flatten)]
    pub edge: Edge,
    /// Whether it closes a loop of the prior, by leading back towards the stimuli. The other edges form none.
    pub is_feedback: bool,
    /// The share of the sampled networks that have it on a path from a cue to a readout.
    pub frequency: f64,
    /// The share in which it is also part of a loop.
    pub in_loop: f64,
}

/// Networks with feedback that fit measurements.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Learned {
    /// The most probable network that was found.
    pub model: Model,
    /// That network, and the others of the sample.
    pub models: Ensemble,
    /// The edges of the prior that lie between a cue and a readout.
    pub edges: Vec<EdgeUse>,
    /// The cues and readouts.
    #[serde(skip)]
    pub setup: Setup,
    /// Its figures.
    pub summary: LearnedSummary,
}

/// The figures of [`Learned`]. Errors are on the fitted scale.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LearnedSummary {
    /// The scale on which the values were fitted.
    pub scale: Scale,
    /// The mean squared error of the most probable network, on the values that it was fitted to.
    pub mse: f64,
    /// How well held-out conditions were predicted, unless that was not tried or was stopped.
    #[serde(flatten)]
    pub accuracy: Option<Accuracy>,
    /// How many distinct networks the sample has.
    pub models: usize,
    /// How many networks were tried.
    pub tried: u64,
    /// Whether the search ran to its end.
    pub finished: bool,
}

/// The networks that the search finds for `evidence`. Nothing about them is proved.
pub fn learn(evidence: Evidence, options: &RefineOptions, context: &Context) -> Result<Learned, Error> {
    sample(evidence, options, Share::ALL, context)?.summarize()
}

/// One `share` of [`learn`], for a job that is split over processes.
pub fn sample(
    evidence: Evidence,
    options: &RefineOptions,
    share: Share,
    context: &Context,
) -> Result<Sample, Error> {
    let observations = Observations::new(evidence.measurements, evidence.scale, evidence.time)?;
    let (scaffold, (perturbations, folds)) =
        (Scaffold::new(evidence.prior, &observations.setup), deal(&observations, options.seed));
    let conditions = perturbations.keys().map(|one| scaffold.held(&observations.setup, one)).collect_vec();
    let mut values = Vec::new();
    for (condition, rows) in perturbations.values().enumerate() {
        let fold = folds.iter().position(|own| own.contains(&condition)).filter(|_| options.cross_validate);
        for sample in rows.iter().map(|&row| &observations.samples[row]) {
            let value = |&readout: &usize| {
                Some(Value { condition, readout, time: sample.time, value: sample.values[readout]?, fold })
            };
            values.extend(observations.readouts.iter().filter_map(value));
        }
    }
    if values.is_empty() {
        return Err(crate::ensemble::Error::NoValues.into());
    }
    let (scale, folds) = (observations.scale(), if options.cross_validate { folds.len() } else { 0 });
    let setting = Setting {
        scaffold,
        setup: observations.setup.clone(),
        conditions,
        values,
        folds,
        scale,
        options: options.clone(),
    };
    let space = Space::new(&setting.scaffold.model, &setting.scaffold.constraints, Origin::Prior)?;
    let folds = (0..folds).map(|fold| setting.misfit(Some(fold))).collect_vec();
    let runs = Runs::new(&space, &setting.misfit(None), &folds, options, share, context)?;
    Ok(Sample { setting, runs })
}

/// What all shares of one search have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Setting {
    scaffold: Scaffold,
    setup: Setup,
    conditions: Vec<Vec<(Species, bool)>>,
    values: Vec<Value>,
    folds: usize,
    scale: Scale,
    options: RefineOptions,
}

impl Setting {
    /// The misfit of all values but those of `fold`.
    fn misfit(&self, fold: Option<usize>) -> Misfit {
        Misfit::new(
            &self.scaffold,
            &self.conditions,
            self.values.iter().filter(|one| fold.is_none() || one.fold != fold),
        )
    }

    /// What `variants` expect on average of the values of `fold`, when fitted to the others; or else of all.
    fn predict(&self, fold: Option<usize>, variants: &[Variant]) -> Result<Vec<HeldOut>, Error> {
        let misfit = self.misfit(fold);
        // The search has scored each already, so even one that was stopped can wait for them.
        let predict = |one: &Variant| {
            attractors::predict(
                &one.applied_to(&self.scaffold.model),
                misfit.questions(),
                &Context::default(),
            )
        };
        let predictions: Vec<_> = variants.iter().map(predict).try_collect()?;
        let values = self.values.iter().filter(|one| fold.is_none() || one.fold == fold);
        let held_out = values.filter_map(|one @ &Value { condition, readout, time, value, .. }| {
            let expected: Vec<_> =
                predictions.iter().map(|own| misfit.expect(own, one)).collect::<Option<_>>()?;
            let predicted =
                self.scale.clamp(expected.iter().map(|own| own[0]).sum::<f64>() / expected.len() as f64);
            Some(HeldOut {
                condition,
                time,
                readout,
                value,
                predicted,
                networks: predicted,
                baseline: expected[0][1],
                ..HeldOut::default()
            })
        });
        Ok(held_out.collect())
    }
}

/// What a search for networks, or one share of it, found. It can be saved, merged and summarised.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sample {
    setting: Setting,
    runs: Runs,
}

impl Sample {
    /// Whether the search ran to its end, and was not stopped.
    pub fn is_finished(&self) -> bool {
        self.runs.finished
    }

    /// Adds the findings of another share of the same search. No share may be added twice.
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        (self.setting == other.setting).then(|| self.runs.merge(other.runs)).ok_or(Error::DifferentSearches)
    }

    /// Counts the edges, and predicts the folds. Merge all the shares of a search first.
    pub fn summarize(&self) -> Result<Learned, Error> {
        let Self { setting: setting @ Setting { scaffold, .. }, runs } = self;
        let best = runs.best()[0];
        let sampled = [best].into_iter().chain(runs.on_whole().flat_map(|run| &run.variants[1..]));
        let models =
            sampled.map(|one| scaffold.without_sites(&one.applied_to(&scaffold.model))).collect_vec();
        let held_out = runs.of_folds(setting.folds).into_iter().flatten().enumerate();
        let held_out: Vec<_> = held_out
            .map(|(fold, variants)| setting.predict(Some(fold), variants))
            .flatten_ok()
            .try_collect()?;
        let fitted = setting.predict(None, std::slice::from_ref(best))?;
        let distinct = ensemble(models.iter().unique_by(|&model| model.rules().collect_vec()));
        let summary = LearnedSummary {
            scale: setting.scale,
            mse: fitted.iter().map(|one| (one.predicted - one.value).powi(2)).sum::<f64>()
                / fitted.len() as f64,
            accuracy: Accuracy::new(held_out.iter()),
            models: distinct.len(),
            tried: runs.tried(),
            finished: runs.finished,
        };
        let (edges, setup) = (uses(scaffold, &models), setting.setup.clone());
        Ok(Learned { model: models[0].clone(), models: distinct, edges, setup, summary })
    }
}

/// How `models` use each edge of `scaffold`.
fn uses(scaffold: &Scaffold, models: &[Model]) -> Vec<EdgeUse> {
    let count = models[0].names().len();
    let from = |starts: &[Species], edges: &[Edge]| {
        distances(count, starts, edges.iter().map(|edge| [edge.source, edge.target]))
    };
    let is_in_loop = |edge: &Edge, edges: &[Edge]| from(&[edge.target], edges)[edge.source.index()].is_some();
    let used = models.iter().map(|model| {
        let into = |(target, rule): (Species, &Rule)| {
            rule.regulators().into_iter().map(move |Regulator { species, sign }| Edge {
                source: species,
                target,
                sign,
            })
        };
        between(count, &model.rules().flat_map(into).collect_vec(), &scaffold.cues, &scaffold.readouts)
    });
    let (used, depths) = (used.collect_vec(), from(&scaffold.stimuli, &scaffold.edges));

    // A loop is blamed on the edge that comes last. Those that lead away from the stimuli are first, and
    // form none. A shortcut makes other forward edges look like feedback, which more often inhibits.
    let order = scaffold.edges.iter().sorted_by_key(|edge| {
        let [source, target] =
            [edge.source, edge.target].map(|end| depths[end.index()].unwrap_or(0) as isize);
        (source >= target, edge.sign == Sign::Negative, source - target)
    });
    let mut forward = Vec::new();
    for edge in order {
        forward.extend((!is_in_loop(edge, &forward)).then_some(*edge));
    }
    let uses = scaffold.edges.iter().map(|edge| {
        let having = used.iter().filter(|edges| edges.contains(edge));
        let can_loop = is_in_loop(edge, &scaffold.edges);
        let looping = having.clone().filter(|edges| can_loop && is_in_loop(edge, edges)).count();
        let [frequency, in_loop] = [having.count(), looping].map(|count| count as f64 / models.len() as f64);
        EdgeUse { edge: *edge, is_feedback: !forward.contains(edge), frequency, in_loop }
    });
    uses.collect()
}
