//! A round with fitted levels: the ensemble comes first, and the exact search works under its levels.

use itertools::Itertools;

use super::round::{Error, Fitted, Round, treatment};
use crate::Context;
use crate::ensemble::{self, EnsembleOptions};
use crate::inputs::Inputs;
use crate::learn::{self, Problem};
use crate::model::{Dataset, Experiment, Measurements, Prior};
use crate::score::Discretization;
use crate::words::list;

/// Two measurements of one experiment disagree if they lie this many times the noise apart.
const DISAGREEMENT: f64 = 4.0;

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
        let exact = learn::Options {
            clauses: options.clauses.within(prior),
            discretization,
            ..learn::Options::default()
        };
        // What the exact search cannot take is best known before the fit.
        let problem_for = |data: &Dataset| Problem::capping(prior, data, &exact, learn::Error::is_too_large);
        problem_for(&outline(&measurements))?;
        let mut warnings = Vec::new();
        let fit = ensemble::fit(prior, &measurements, options, context)?;
        let evidence = fit.ensemble.evidence(&measurements, options)?;
        let problem = problem_for(&evidence)?;
        if let Some(extra) = &options.extra_edges {
            let known = fit.ensemble.prior();
            let is_known = |species| known.names().get(extra.names().name(species)).is_some();
            if !extra.edges().any(|edge| is_known(edge.source) && is_known(edge.target)) {
                warnings.push("none of the extra edges joins two species of the prior; check that they are spelled alike".into());
            }
        }
        let time = *fit.ensemble.times().last().expect("an ensemble has a time");
        let fitted = Some(Fitted { fit, measurements, options: options.clone() });
        Ok(Self { time, warnings, fitted, ..Self::of(problem) })
    }
}

/// The conditions of `measurements`, which decide the size of the exact search, with no real values.
fn outline(Measurements { setup, samples, .. }: &Measurements) -> Dataset {
    let values = vec![Some(0.5); setup.readouts().len()];
    let conditions = samples.iter().map(|sample| &sample.perturbation).unique();
    let experiments = conditions.map(|own| Experiment { perturbation: own.clone(), values: values.clone() });
    Dataset::new(setup.clone(), experiments.collect())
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
