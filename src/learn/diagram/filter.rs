//! Asking the solver which signals occur together, where most combinations lead nowhere.
//!
//! Several species can each have many signals in a family, but only a few ways of having them at
//! once. Trying every combination may then cost far more than having the solver list the real
//! ones. Neither cost is known beforehand, so the two get allowances that grow in turn.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::plan::Step;
use crate::Stopped;
use crate::learn::Thresholds;
use crate::learn::enumerate::{Combination, Domain, Enumerator};
use crate::model::Species;

/// From here on the allowance grows slowly. The solver keeps what it found in earlier turns, so a
/// longer wait would only pile up dead ends.
const LONG_ALLOWANCE: usize = 96_000;

/// A call to the solver costs about as much as this many dead ends.
const DEAD_ENDS_PER_CALL: usize = 256;

/// Even the first question gets this many calls, since an answer saves most when it comes early.
const LEAST_CALLS: usize = 256;

pub(super) struct Filters {
    /// For each step, lists of species decided by its end, with the signals that they have together.
    by_step: Vec<Vec<(Vec<Species>, FxHashSet<Combination>)>>,
    /// The dead ends at each step since the solver was last asked.
    dead_ends: Vec<usize>,
    allowance: usize,
    left: usize,
    harmless_variety: usize,
}

impl Filters {
    pub fn new(steps: usize, thresholds: &Thresholds) -> Self {
        Self {
            by_step: vec![Vec::new(); steps],
            dead_ends: vec![0; steps],
            allowance: thresholds.first_dead_ends,
            left: thresholds.first_dead_ends,
            harmless_variety: thresholds.harmless_variety,
        }
    }

    /// Whether the signals decided by the end of step `at` can occur together.
    pub fn admit(&self, at: usize, signal: impl Fn(Species) -> Option<u32>) -> bool {
        self.by_step[at]
            .iter()
            .all(|(cluster, seen)| seen.contains(&cluster.iter().copied().map(&signal).collect_vec()))
    }

    /// Notes a dead end at step `at`, and adds a filter if there have been too many.
    pub fn note(
        &mut self,
        at: usize,
        steps: &[Step],
        domain: &Domain,
        enumerator: &mut Enumerator<'_>,
    ) -> Result<(), Stopped> {
        self.dead_ends[at] += 1;
        self.left -= 1;
        if self.left > 0 {
            return Ok(());
        }
        // The worst step has at most the states of the one before it, times that one's rules.
        let worst = self.dead_ends.iter().position_max().unwrap_or(0);
        let cluster_at = |at: usize| cluster(&steps[..at], &steps[at], domain, self.harmless_variety);
        let mut clusters = [worst.saturating_sub(1), worst].into_iter().map(cluster_at);
        let is_known = |cluster: &[Species]| {
            let mut filters = self.by_step.iter().flatten();
            filters.any(|(known, _)| cluster.iter().all(|species| known.contains(species)))
        };
        if let Some(cluster) = clusters.find(|cluster| cluster.len() > 1 && !is_known(cluster))
            && let Some(combinations) =
                enumerator.combinations(&cluster, LEAST_CALLS + self.allowance / DEAD_ENDS_PER_CALL)?
        {
            for (last, species) in cluster.iter().enumerate().skip(1) {
                let at = steps.iter().position(|step| step.species == *species);
                let at = at.expect("it was taken from the steps");
                let starts = combinations.iter().map(|combination| combination[..=last].to_vec());
                self.by_step[at].push((cluster[..=last].to_vec(), starts.collect()));
            }
        }
        self.dead_ends.fill(0);
        self.allowance = (self.allowance * 8).min(LONG_ALLOWANCE).max(self.allowance + self.allowance / 4);
        self.left = self.allowance;
        Ok(())
    }
}

/// The species that make the frontier of `step` so varied, in the order of the `earlier` steps.
fn cluster(earlier: &[Step], step: &Step, domain: &Domain, harmless_variety: usize) -> Vec<Species> {
    let variety = |species: Species| domain.species[species.index()].signals.len();
    let decided = earlier.iter().map(|step| step.species);
    let mut cluster = decided.filter(|species| step.frontier.contains(species)).collect_vec();
    let mut combinations = 1;
    while let Some(at) = cluster.iter().map(|&species| variety(species)).position_min()
        && combinations * variety(cluster[at]) <= harmless_variety
    {
        combinations *= variety(cluster.remove(at));
    }
    cluster
}
