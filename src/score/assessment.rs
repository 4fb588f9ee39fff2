//! How well a list of networks fits data: each on its own, and all together.
//!
//! Together they predict the share of networks in which a readout is on. A share can lie between
//! 0 and 1, as measurements do, so a family can fit better than its best member.

use itertools::Itertools;

use super::{Discretization, Fit, Score, Scorer};
use crate::model::{Dataset, Family, Member, Network};
use crate::simulate::{Cycle, Signals, States, Wiring};
use crate::{Context, Outcome};

/// The networks that one task scores.
const CHUNK: usize = 4096;

/// The fit of a list of networks to one data set.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The score of each member, in order.
    pub scores: Vec<Score>,
    /// The MSE of the mean prediction, or `None` if there is no network.
    pub weighted_mse: Option<f64>,
    /// Each measurement beside the mean prediction. Empty if there is no network.
    pub residuals: Vec<Residual>,
}

/// A measurement, and what was predicted of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Residual {
    /// The index of the experiment in its data set.
    pub experiment: usize,
    /// The index of the readout in its setup.
    pub readout: usize,
    /// The value measured.
    pub measured: f64,
    /// The share of the networks in which the readout is on.
    pub predicted: f64,
}

impl Residual {
    /// What was measured, less what was predicted.
    pub fn error(&self) -> f64 {
        self.measured - self.predicted
    }
}

/// The residuals of one readout, or of one experiment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Misfit {
    /// The index of the readout or experiment.
    pub index: usize,
    /// How many values it has.
    pub measurements: usize,
    /// Their mean residual, which is above 0 if the networks predict too little.
    pub mean_residual: f64,
    /// Their mean squared residual.
    pub mse: f64,
}

impl Assessment {
    /// Scores `family` on `dataset`. If stopped, the result covers only the first members.
    pub fn new(
        family: &Family,
        dataset: &Dataset,
        discretization: Discretization,
        context: &Context,
    ) -> Result<Outcome<Self>, Cycle> {
        let (fit, wiring) =
            (Fit::new(dataset, discretization), Wiring::new(&family.catalog, dataset.setup()));
        let parts = context.map(family.members.chunks(CHUNK).enumerate(), |(index, members)| {
            context.report("scoring", format_args!("{} of {} networks", index * CHUNK, family.members.len()));
            (index == 0 || context.check().is_ok()).then(|| {
                let (mut scores, mut scorer) = (Vec::new(), Scorer::new(&fit));
                let score = |network: &_, states: &_| scores.push(scorer.score(&wiring, network, states));
                fit.signals(&wiring, members, score).map(|signals| (scores, signals))
            })
        });
        let parts: Vec<_> = parts.into_iter().map_while(|part| part).try_collect()?;
        let (scores, signals): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let scores = scores.concat();
        let shares =
            signals.into_iter().reduce(Signals::merge).and_then(|all| all.shares(fit.conditions().len()));
        let residuals = shares.iter().flat_map(|shares| {
            dataset.measurements().map(|(experiment, readout, measured)| {
                let predicted = shares[readout][fit.condition_of(experiment)];
                Residual { experiment, readout, measured, predicted }
            })
        });
        let finished = scores.len() == family.members.len();
        let weighted_mse = shares.as_ref().map(|shares| fit.mse_of(shares));
        Ok(Outcome::new(Self { scores, weighted_mse, residuals: residuals.collect() }, finished))
    }

    /// The misfit of each readout that has a value.
    pub fn by_readout(&self) -> Vec<Misfit> {
        self.misfits(|residual| residual.readout)
    }

    /// The misfit of each experiment that has a value.
    pub fn by_experiment(&self) -> Vec<Misfit> {
        self.misfits(|residual| residual.experiment)
    }

    fn misfits(&self, index: fn(&Residual) -> usize) -> Vec<Misfit> {
        let groups = self.residuals.iter().into_group_map_by(|residual| index(residual));
        let misfits = groups.into_iter().map(|(index, own)| {
            let mean = |power| own.iter().map(|one| one.error().powi(power)).sum::<f64>() / own.len() as f64;
            Misfit { index, measurements: own.len(), mean_residual: mean(1), mse: mean(2) }
        });
        misfits.sorted_by_key(|misfit| misfit.index).collect()
    }

    /// The index of the first member with the least RSS, and among those the least size.
    pub fn best(&self) -> Option<usize> {
        self.scores.iter().position_min_by_key(|score| (score.rss, score.size))
    }
}

impl Fit {
    /// The MSE of the mean prediction of `members`, or `None` if there are none.
    pub(crate) fn weighted_mse(&self, wiring: &Wiring<'_>, members: &[Member]) -> Result<Option<f64>, Cycle> {
        let signals = self.signals(wiring, members, |_, _| ())?;
        Ok(signals.shares(self.conditions().len()).map(|shares| self.mse_of(&shares)))
    }

    /// Runs each of `members` in the data's conditions, and shows it to `visit`.
    fn signals(
        &self,
        wiring: &Wiring<'_>,
        members: &[Member],
        mut visit: impl FnMut(&Network, &States),
    ) -> Result<Signals, Cycle> {
        let mut signals = Signals::new(wiring.readouts().len());
        for member in members {
            let states = wiring.circuit(&member.network)?.evaluate(self.batch());
            visit(&member.network, &states);
            signals.add_network(wiring, &states, member.weight);
        }
        Ok(signals)
    }
}
