//! What a family predicts: for each readout, the share of its networks in which it is on.
//!
//! A share near 0 or 1 is a prediction that the data support whichever network is true. One near a
//! half marks a measurement that would be worth making.

use itertools::Itertools;

use crate::model::{Cue, Family, Perturbation, Setup};
use crate::simulate::{Batch, Circuit, Cycle, Signals, Wiring};
use crate::{Context, Outcome, Stopped};

/// All perturbations are listed for at most this many cues.
const MAX_CUES: usize = 20;
const CHUNK: usize = 1024;

/// The cues in use make too many perturbations to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the networks use {0} cues, whose perturbations are more than the limit of {limit} rows",
    limit = 1 << MAX_CUES
)]
pub struct TooManyRows(pub usize);

/// The cues that some network has as a regulator, and every perturbation of them, fewest cues first.
pub fn every_perturbation(
    family: &Family,
    setup: &Setup,
) -> Result<(Vec<Cue>, Vec<Perturbation>), TooManyRows> {
    let cues = family.cues_in_use(setup);
    if cues.len() > MAX_CUES {
        return Err(TooManyRows(cues.len()));
    }
    let perturbations = cues.iter().copied().powerset().map(|present| setup.perturbation(present)).collect();
    Ok((cues, perturbations))
}

/// What the networks say of one readout under one perturbation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The mean of their values.
    pub mean: f64,
}

impl Prediction {
    /// The population variance of their values, which are all 0 or 1.
    pub fn variance(self) -> f64 {
        self.mean * (1.0 - self.mean)
    }
}

/// For each of `perturbations`, a prediction for each readout, with members weighted by their networks.
///
/// If stopped, the result covers only the first perturbations.
pub fn predict(
    family: &Family,
    setup: &Setup,
    perturbations: &[Perturbation],
    context: &Context,
) -> Result<Outcome<Vec<Vec<Prediction>>>, Cycle> {
    let wiring = Wiring::new(&family.catalog, setup);
    let circuits: Vec<_> =
        family.members.iter().map(|member| wiring.circuit(&member.network)).try_collect()?;
    let chunks = context.map(perturbations.chunks(CHUNK).enumerate(), |(index, chunk)| {
        context
            .report("predicting", format_args!("perturbation {} of {}", index * CHUNK, perturbations.len()));
        means(family, &wiring, &circuits, &Batch::new(setup, chunk.iter()), context)
    });
    let rows = chunks.into_iter().map_while(Result::ok).flatten().collect_vec();
    let finished = rows.len() == perturbations.len();
    Ok(Outcome::new(rows, finished))
}

fn means(
    family: &Family,
    wiring: &Wiring<'_>,
    circuits: &[Circuit<'_>],
    batch: &Batch,
    context: &Context,
) -> Result<Vec<Vec<Prediction>>, Stopped> {
    let mut signals = Signals::new(wiring.readouts().len());
    for (circuit, member) in circuits.iter().zip(&family.members) {
        context.check()?;
        signals.add_network(wiring, &circuit.evaluate(batch), member.weight);
    }
    let shares = signals.shares(batch.len());
    let predict = |index: usize, readout: usize| Prediction {
        mean: shares.as_ref().map_or(0.0, |shares| shares[readout][index]),
    };
    Ok((0..batch.len())
        .map(|index| (0..wiring.readouts().len()).map(|readout| predict(index, readout)).collect())
        .collect())
}
