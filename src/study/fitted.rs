//! A round with fitted levels: the ensemble comes first, and the exact search works under its levels.

use itertools::Itertools;

use super::round::{Error, Round, treatment};
use crate::Context;
use crate::ensemble::{self, EnsembleOptions, Fit};
use crate::inputs::Inputs;
use crate::learn::{self, Problem};
use crate::model::{Measurements, Prior};
use crate::prepare;
use crate::score::Discretization;
use crate::words::list;

/// Where clauses of any length are too many for the exact search, it takes the first of these that is not.
const SHORTER_LENGTHS: [usize; 2] = [2, 1];
/// Two measurements of one experiment disagree if they lie this many times the noise apart.
const DISAGREEMENT: f64 = 4.0;

/// An ensemble, with what it was fitted to.
#[derive(Clone, Debug)]
pub struct Fitted {
    /// The ensemble, its verdict and the edges that it proposes.
    pub fit: Fit,
    /// The samples of all tables, as they were measured.
    pub measurements: Measurements,
    /// How it was fitted.
    pub options: EnsembleOptions,
}

impl Round {
    /// Fits an ensemble to all the tables of `inputs`, in their own units.
    pub fn fitted(
        inputs: &Inputs,
        options: &EnsembleOptions,
        discretization: Discretization,
        context: &Context,
    ) -> Result<Self, Error> {
        let mut round =
            Self::fitted_to(&inputs.prior, inputs.measurements()?, options, discretization, context)?;
        let first = inputs.files[0].1.measurements().samples.len();
        round.warnings.extend(round.fitted.as_ref().and_then(|fitted| fitted.failed_bridges(first)));
        Ok(Self { cell_line: inputs.cell_line().map(str::to_owned), tables: inputs.files.len(), ..round })
    }

    /// The same for `measurements` that come from no table.
    pub fn fitted_to(
        prior: &Prior,
        measurements: Measurements,
        options: &EnsembleOptions,
        discretization: Discretization,
        context: &Context,
    ) -> Result<Self, Error> {
        let fit = ensemble::fit(prior, &measurements, options, context)?;
        let evidence = fit.ensemble.evidence(&measurements, options)?;
        let mut exact = learn::Options {
            clauses: options.clauses.within(prior),
            discretization,
            ..learn::Options::default()
        };
        let (mut shorter, mut warnings) =
            (SHORTER_LENGTHS.into_iter().filter(|_| options.clauses.length == 0), Vec::new());
        let problem = loop {
            match (Problem::new(prior, &evidence, &exact), shorter.next()) {
                (Err(learn::Error::Prior(prepare::Error::TooManyClauses { .. })), Some(length)) => {
                    exact.clauses.length = length
                }
                (problem, _) => break problem?,
            }
        };
        if exact.clauses.length != options.clauses.length {
            warnings.push(format!(
                "the prior has so many edges into one species that the exact search covers only clauses of length {}",
                exact.clauses.length
            ));
        }
        let time = *fit.ensemble.times().last().expect("an ensemble has a time");
        let fitted = Some(Fitted { fit, measurements, options: options.clone() });
        Ok(Self { time, warnings, fitted, ..Self::of(problem) })
    }
}

impl Fitted {
    /// Names the values after the `first` samples that lie far from every earlier one of their experiment.
    fn failed_bridges(&self, first: usize) -> Option<String> {
        let (ensemble, Measurements { setup, samples, .. }) = (&self.fit.ensemble, &self.measurements);
        let (earlier, added) = samples.split_at(first);
        let earlier =
            earlier.iter().into_group_map_by(|sample| (&sample.perturbation, sample.time.to_bits()));
        let values = added.iter().cartesian_product(ensemble.levels().iter().enumerate());
        let disagreements = list(values.filter_map(|(sample, (readout, levels))| {
            let noise = levels.get(ensemble.times().iter().position(|&time| time == sample.time)?)?.noise;
            let (new, same) =
                (sample.values[readout]?, earlier.get(&(&sample.perturbation, sample.time.to_bits()))?);
            let gap = |old: &f64| (ensemble.to_fitted_scale(*old) - ensemble.to_fitted_scale(new)).abs();
            let old =
                same.iter().filter_map(|old| old.values[readout]).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            let name = &setup.readouts()[readout];
            (gap(&old) > DISAGREEMENT * noise)
                .then(|| format!("{name} with {} ({old} and {new})", treatment(setup, &sample.perturbation)))
        }));
        super::round::bridge_warning(&disagreements)
    }
}
