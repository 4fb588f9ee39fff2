//! Fitted levels: an ensemble of Boolean networks that describes real measurements.
//!
//! Each member is a network over the prior, in which a species may also be on without a cause, or
//! take an edge that the prior lacks. A readout's value is its resting level, plus a step where the
//! network has it on, plus graded effects of the cues, plus noise. Members are drawn by how well
//! they fit and how simple they are, so their agreement is a probability.
//!
//! [`fit`] draws the ensemble and cross-validates it. Nothing here is proved: it is a sample.

pub(crate) mod draft;
mod draws;
mod edges;
mod intervention;
mod layout;
mod levels;
mod member;
mod observations;
mod patterns;
mod predict;
mod sample;
mod scale;
mod score;
mod signals;
mod stored;
mod term;
mod validation;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub(crate) use draws::EdgeDraws;
pub use edges::{EdgeBelief, MissingEdge, NamedEdge};
pub use levels::Levels;
pub(crate) use patterns::{Pattern, Patterns, responses};
pub use predict::{Estimate, Prediction};
pub use scale::Scale;
pub use score::{Errors, Scored};
pub use stored::StoredError;
pub use validation::{Accuracy, HeldOut, LEAST_CONDITIONS, Validation, Verdict};

use crate::model::{Cue, Dataset, Labels, Measurements, Names, Perturbation, Prior, Setup};
use crate::prepare::{self, ClauseOptions};
use crate::{Context, Stopped};
use levels::TwoLevels;
use member::{Frame, Member, Moments};
pub(crate) use observations::Observations;
use sample::{Effort, Space, Training};
use scale::Transform;
pub(crate) use validation::deal;

const EFFORT: Effort = Effort { chains: 10, burn_in: 96, thinning: 7, members: 32 };
/// The half-width of a 90% interval for normal errors, in standard deviations.
const NORMAL_HALF_WIDTH: f64 = 1.645;

/// What an ensemble is fitted to, and which networks it may hold.
#[derive(Clone, Debug, Default)]
pub struct EnsembleOptions {
    /// The scale of the values; by default, the one that they seem to be on.
    pub scale: Option<Scale>,
    /// The one time to fit, beside the resting state; by default, all.
    pub time: Option<f64>,
    /// The longest clause, and what is required and forbidden. An edge that the prior lacks may be forbidden too.
    pub clauses: ClauseOptions,
    /// The only edges that may be added to the prior; by default, any from a cue or a readout.
    pub extra_edges: Option<Prior>,
    /// The seed of the sampler and of the folds.
    pub seed: u64,
}

/// Why no ensemble was fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The prior, or what is known of it, is at fault.
    #[error(transparent)]
    Prior(#[from] prepare::Error),
    /// Nothing was measured at the time that was asked for.
    #[error("nothing was measured at time {time}; the data have the times {}", .times.iter().format(", "))]
    UnknownTime {
        /// The time that was asked for.
        time: f64,
        /// Those of the data.
        times: Vec<f64>,
    },
    /// The data are past a limit on their size.
    #[error("the data have {found} {what}, past the limit of {limit} for fitted levels")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: usize,
        /// How many there may be.
        limit: usize,
    },
    /// There is nothing to fit.
    #[error("the data have no value")]
    NoValues,
    /// [`Scale::Unit`] was asked for other values.
    #[error("the scale is to be from 0 to 1, but there are values outside of that")]
    NotUnit,
    /// [`Scale::Log`] was asked for signed values.
    #[error("the values are to be fitted as logarithms, but many of them are negative")]
    NotPositive,
    /// The context said to stop.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// Networks with their levels and graded effects, drawn by how well they fit. It needs neither the
/// prior nor the data in order to predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    setup: Setup,
    labels: Labels,
    vehicles: Vec<Cue>,
    /// The cues of each perturbation that was measured.
    conditions: Vec<Vec<Cue>>,
    /// The cues that every sample had or that none had, and which of the two.
    constant: Vec<(Cue, bool)>,
    transform: Transform,
    times: Vec<f64>,
    levels: Vec<Vec<Levels>>,
    /// Of a 90% interval, in standard deviations.
    half_width: f64,
    /// The share of its departure from the mean that a prediction for a new condition keeps.
    trust: f64,
    prior: Vec<NamedEdge>,
    names: Names,
    complete: bool,
    members: Vec<Member>,
}

/// An ensemble, and how far it can be trusted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    /// The model.
    pub ensemble: Ensemble,
    /// How well it predicts conditions that it has not seen.
    pub validation: Validation,
    /// The edges that the prior lacks and the data call for, the likeliest first.
    pub missing_edges: Vec<MissingEdge>,
}

/// Fits an ensemble to `measurements`, and cross-validates it.
pub fn fit(
    prior: &Prior,
    measurements: &Measurements,
    options: &EnsembleOptions,
    context: &Context,
) -> Result<Fit, Error> {
    let (space, observations) = prepare(prior, measurements, options)?;
    // The ensemble comes first, so that a time limit costs the test before the model.
    let mut ensemble = Ensemble::draw(prior, measurements, &space, &observations, options.seed, context)?;
    let (validation, folds) = Validation::new(&space, &observations, options.seed, context)?;

    ensemble.trust = validation.trust();
    ensemble.half_width = validation.half_width().unwrap_or(NORMAL_HALF_WIDTH);
    Ok(Fit { missing_edges: ensemble.missing_edges(&observations, &folds), ensemble, validation })
}

fn prepare(
    prior: &Prior,
    measurements: &Measurements,
    options: &EnsembleOptions,
) -> Result<(Space, Observations), Error> {
    Ok((
        Space::new(prior, measurements, options)?,
        Observations::new(measurements, options.scale, options.time)?,
    ))
}

impl Fit {
    /// Whether no stop cut it short.
    pub fn is_finished(&self) -> bool {
        self.ensemble.complete && !self.validation.is_stopped
    }
}

impl Ensemble {
    /// The ensemble of [`fit`] in half the time. It is not cross-validated, so it trusts itself fully, and takes errors to be normal.
    pub fn new(
        prior: &Prior,
        measurements: &Measurements,
        options: &EnsembleOptions,
        context: &Context,
    ) -> Result<Self, Error> {
        let (space, observations) = prepare(prior, measurements, options)?;
        Self::draw(prior, measurements, &space, &observations, options.seed, context)
    }

    fn draw(
        prior: &Prior,
        measurements: &Measurements,
        space: &Space,
        observations: &Observations,
        seed: u64,
        context: &Context,
    ) -> Result<Self, Error> {
        let Observations { setup, transform, times, layout, samples, .. } = observations;
        context.report("Fitting", format_args!("{} samples", samples.len()));
        let training = Training::new(space, observations, layout.batch.all());
        let members = training.sample(EFFORT, seed, context)?;
        let (complete, members) = (members.is_proved(), members.into_value());
        let moments = Moments::new(&members, &space.frame, layout, transform.scale);
        let responses = samples.iter().enumerate().filter(|&(row, _)| observations.is_response(row));
        let presence =
            |cue| responses.clone().map(|(_, sample)| sample.perturbation.has(cue)).all_equal_value();
        Ok(Self {
            setup: setup.clone(),
            labels: measurements.labels.clone(),
            vehicles: measurements.vehicles.clone(),
            conditions: responses
                .clone()
                .map(|(_, sample)| sample.perturbation.present().collect_vec())
                .dedup()
                .collect(),
            constant: setup.cues().filter_map(|cue| Some((cue, presence(cue).ok()?))).collect(),
            transform: *transform,
            times: times.clone(),
            levels: TwoLevels::new(&members, &moments, &space.frame, layout, &training.series).levels,
            half_width: NORMAL_HALF_WIDTH,
            trust: 1.0,
            prior: prior.edges().map(|edge| NamedEdge::new(edge, prior.names())).collect(),
            names: space.names.clone(),
            complete,
            members,
        })
    }

    fn frame(&self) -> Frame {
        Frame::new(&self.names, &self.setup)
    }

    /// The cues and readouts.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// What the data call them.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The perturbations that were measured.
    pub fn conditions(&self) -> impl Iterator<Item = Perturbation> {
        self.conditions.iter().map(|cues| self.setup.perturbation(cues.iter().copied()))
    }

    /// The prior, with the cues and readouts that it lacked.
    pub fn prior(&self) -> Prior {
        let mut prior = Prior::default();
        self.prior.iter().for_each(|edge| prior.add_edge(&edge.source, edge.sign, &edge.target));
        self.setup.species().for_each(|name| _ = prior.add_species(name));
        prior
    }

    /// The scale on which the values were fitted.
    pub fn scale(&self) -> Scale {
        self.transform.scale
    }

    /// A value in the file's units, on the fitted scale.
    pub fn to_fitted_scale(&self, value: f64) -> f64 {
        self.transform.apply(value)
    }

    /// The times that were fitted, in order.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// For each readout, its levels at each of the [`Ensemble::times`]; none if it was never measured.
    pub fn levels(&self) -> &[Vec<Levels>] {
        &self.levels
    }

    /// False if a stop cut the sampling short, so that the members may not have settled.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// How many networks there are.
    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// The data for the exact search under these levels. `measurements` are those that were fitted.
    pub fn evidence(&self, measurements: &Measurements, options: &EnsembleOptions) -> Result<Dataset, Error> {
        Ok(levels::evidence(
            &Observations::new(measurements, Some(self.scale()), options.time)?,
            &self.levels,
        ))
    }
}
