//! Judging a few experiments on all pairs of behaviours, where the table's own lines serve to judge
//! all experiments on a few pairs.

use itertools::Itertools;

use super::Options;
use super::table::{Pair, Table, differ};
use crate::bits::count;

/// The responses of every behaviour to one class of candidates, a bit for each readout.
pub(super) struct Profile {
    depth: usize,
    stride: usize,
    words: Vec<u64>,
}

impl Profile {
    /// What each behaviour shows on `panel` under `class`.
    pub fn new(table: &Table, class: usize, panel: &[usize]) -> Self {
        let depth = table.depth;
        let stride = depth * panel.len().div_ceil(64).max(1);
        let mut words = vec![0; stride * table.behaviors()];
        for (position, &readout) in panel.iter().enumerate() {
            for (response, &first) in words.chunks_exact_mut(stride).zip(&table.lines[readout]) {
                for line in 0..depth {
                    response[depth * (position / 64) + line] |=
                        u64::from(table.bit(first + line, class)) << (position % 64);
                }
            }
        }
        Self { depth, stride, words }
    }

    /// On how many readouts the pair differs.
    #[inline(always)]
    pub fn distance(&self, pair: Pair) -> usize {
        let (one, other) = (usize::from(pair[0]), usize::from(pair[1]));
        if self.stride == 1 {
            return (self.words[one] ^ self.words[other]).count_ones() as usize;
        }
        self.between(self.response(one), self.response(other))
    }

    fn response(&self, behavior: usize) -> &[u64] {
        &self.words[behavior * self.stride..][..self.stride]
    }

    fn between(&self, one: &[u64], other: &[u64]) -> usize {
        let starts = (0..self.stride).step_by(self.depth);
        let differing =
            starts.map(|start| differ(self.depth, |line| one[start + line], |line| other[start + line]));
        count(differing)
    }

    /// How many pairs differ on some readout.
    pub fn pairs(&self) -> u64 {
        let kinds = self.words.chunks_exact(self.stride).sorted().dedup_with_count().collect_vec();
        let kinds = &kinds;
        let earlier = |index: usize| {
            kinds[..index].iter().filter(move |(_, other)| self.between(kinds[index].1, other) > 0)
        };
        (0..kinds.len())
            .map(|index| (kinds[index].0 * earlier(index).map(|kind| kind.0).sum::<usize>()) as u64)
            .sum()
    }
}

/// The pairs that some experiments leave unseparated, each with the measurements that it lacks.
#[derive(Clone, Debug)]
pub(super) struct OpenPairs(pub Vec<(Pair, u8)>);

impl OpenPairs {
    pub fn new(pairs: impl Iterator<Item = Pair>, options: &Options) -> Self {
        Self(pairs.map(|pair| (pair, options.redundancy.get())).collect())
    }

    /// What is left after an experiment of each of `classes`.
    pub fn after(&self, table: &Table, classes: impl Iterator<Item = usize>, panel: &[usize]) -> Self {
        let profiles = classes.map(|class| Profile::new(table, class, panel)).collect_vec();
        let mut left = Vec::new();
        for &(pair, need) in &self.0 {
            let mut need = usize::from(need);
            for profile in &profiles {
                need = need.saturating_sub(profile.distance(pair));
                if need == 0 {
                    break;
                }
            }
            if need > 0 {
                left.push((pair, need as u8));
            }
        }
        Self(left)
    }

    pub fn pairs(&self) -> impl ExactSizeIterator<Item = Pair> {
        self.0.iter().map(|(pair, _)| *pair)
    }

    /// The bits that it would still take to name the true behaviour, on average. A pair that has
    /// some of its measurements counts in proportion, if `redundancy` is given.
    pub fn uncertainty(&self, shares: &[f64], redundancy: Option<u8>) -> f64 {
        let mut confused = shares.to_vec();
        for &(pair, need) in &self.0 {
            let [one, other] = pair.map(usize::from);
            let part = redundancy.map_or(1.0, |all| f64::from(need) / f64::from(all));
            confused[one] += part * shares[other];
            confused[other] += part * shares[one];
        }
        let likely = shares.iter().zip(confused).filter(|(share, _)| **share > 0.0);
        likely.map(|(share, confused)| share * (confused / share).log2()).sum()
    }
}
