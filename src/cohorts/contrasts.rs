//! What the families have in common, and where their predictions part.
//!
//! Two families can use different clauses to the same effect, so clauses alone prove no difference.
//! A [`Contrast`] does: it is an experiment whose result the families predict differently.

use itertools::Itertools;
use serde::Serialize;

use super::Cohorts;
use crate::campaign::Error;
use crate::design::CueLimits;
use crate::model::{ClauseId, Perturbation};
use crate::predict::predict;
use crate::words::rounded;
use crate::{Context, Outcome};

/// Predictions are held for about this many pairs of a cohort and a perturbation at a time.
const CHUNK: usize = 1 << 16;

/// Which of the families have a clause in at least one network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sharing {
    /// All of them.
    Shared,
    /// Several, but not all.
    Partial,
    /// One.
    Specific,
}

impl std::fmt::Display for Sharing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// A perturbation under which the families differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Contrast {
    /// The perturbation.
    pub perturbation: Perturbation,
    /// The distance between two families' mean predictions, summed over the readouts that every data
    /// set measures, and averaged over the pairs of families.
    pub difference: f64,
    /// Each readout's part in that.
    pub differences: Vec<f64>,
    /// The mean prediction, by family and then by readout.
    pub predictions: Vec<Vec<f64>>,
}

impl Cohorts {
    /// The clauses that occur in some family: the shared ones first, and the specific ones last.
    pub fn clauses(&self) -> Vec<(ClauseId, Sharing)> {
        let holders = self.cohorts.iter().flat_map(|cohort| cohort.frequencies.keys()).counts();
        let sharing = |holders| match holders {
            _ if holders == self.cohorts.len() => Sharing::Shared,
            1 => Sharing::Specific,
            _ => Sharing::Partial,
        };
        let clauses = holders.into_iter().map(|(&clause, holders)| (ClauseId::new(clause), sharing(holders)));
        clauses.sorted_by_cached_key(|&(id, sharing)| (sharing, self.catalog.name(id))).collect()
    }

    /// The `most` perturbations within `limits` under which the families differ most.
    ///
    /// They draw only on cues that every data set applies. Of those that give the same predictions,
    /// one with the fewest cues stands for all. If stopped, only the simplest have been looked at.
    pub fn contrasts(
        &self,
        limits: CueLimits,
        most: usize,
        context: &Context,
    ) -> Result<Outcome<Vec<Contrast>>, Error> {
        let families = self.cohorts.iter().map(|cohort| self.behaviors(cohort)).collect_vec();
        let cues = families.iter().flat_map(|family| family.cues_in_use(&self.setup)).sorted().dedup();
        let perturbations = limits.list(&self.setup, cues.filter(|cue| self.common_cues[cue.index()]));
        let perturbations = perturbations.ok_or(Error::TooManyCandidates)?;
        let (mut best, inner) = (Vec::<Contrast>::new(), context.clone().silent());
        for chunk in perturbations.chunks(CHUNK.div_ceil(families.len().max(1))) {
            let tables = context.map(&families, |family| {
                predict(family, &self.setup, chunk, &inner).expect("a learned network has no cycle").proved()
            });
            let Ok(tables) = tables.into_iter().collect::<Result<Vec<_>, _>>() else {
                return Ok(Outcome::BestFound(best));
            };
            best.extend(chunk.iter().enumerate().map(|(row, perturbation)| {
                let means = tables.iter().map(|table| table[row].iter().map(|cell| cell.mean).collect());
                self.contrast(perturbation, means.collect())
            }));
            // The sort is stable, so ties stay in order of their number of cues.
            best.sort_by(|a, b| b.difference.total_cmp(&a.difference));
            let bits =
                |own: &Contrast| own.predictions.iter().flatten().map(|mean| mean.to_bits()).collect_vec();
            best =
                best.into_iter().take_while(|own| own.difference > 0.0).unique_by(bits).take(most).collect();
        }
        Ok(Outcome::Proved(best))
    }

    fn contrast(&self, perturbation: &Perturbation, predictions: Vec<Vec<f64>>) -> Contrast {
        let count = predictions.len();
        let pairs = (count * count.saturating_sub(1) / 2).max(1) as f64;
        let differences = self.common_readouts.iter().enumerate().map(|(readout, &is_common)| {
            // With the means in order, each gap lies between every pair of one below and one above it.
            let means =
                predictions.iter().filter(|_| is_common).map(|own| own[readout]).sorted_by(f64::total_cmp);
            let gaps = means
                .tuple_windows()
                .zip(1..)
                .map(|((low, high), below)| (high - low) * (below * (count - below)) as f64);
            gaps.fold(0.0, |sum, gap| sum + gap) / pairs
        });
        let differences = differences.collect_vec();
        let difference = rounded(differences.iter().sum());
        Contrast { perturbation: perturbation.clone(), difference, differences, predictions }
    }
}
