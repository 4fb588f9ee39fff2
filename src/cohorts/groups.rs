//! The test between groups of cohorts.
//!
//! The wells of one cohort are no evidence about its group, since cohorts differ anyway. So whole
//! cohorts are exchanged between the groups. Each was fitted without regard to its group, so nothing
//! needs fitting again, and the test is exact.

use itertools::Itertools;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::permutation::adjusted;
use crate::random::Random;
use crate::{Context, Stopped};

/// The group of each cohort.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Groups {
    names: Vec<String>,
    of_cohorts: Vec<Option<usize>>,
}

impl Groups {
    /// From the group of each cohort, unless there are fewer than two. A cohort need not be in any.
    pub fn new(groups: &[Option<&str>]) -> Option<Self> {
        let names = groups.iter().flatten().sorted().dedup().map(|&name| name.to_owned()).collect_vec();
        let of_cohorts =
            groups.iter().map(|&group| names.iter().position(|name| Some(name.as_str()) == group)).collect();
        (names.len() > 1).then_some(Self { names, of_cohorts })
    }

    /// The groups, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The group of the cohort at `position`.
    pub fn of(&self, position: usize) -> Option<&str> {
        self.of_cohorts[position].map(|group| self.names[group].as_str())
    }

    fn sizes(&self) -> Vec<usize> {
        (0..self.names.len())
            .map(|group| self.of_cohorts.iter().filter(|&&own| own == Some(group)).count())
            .collect()
    }

    /// The least p-value that groups of these sizes can give: the chance of drawing them again.
    pub fn least_p_value(&self) -> f64 {
        let (sizes, log_factorial) = (self.sizes(), |n: usize| (1..=n).map(|k| (k as f64).ln()).sum::<f64>());
        let alike = sizes.iter().sorted().dedup_with_count().map(|(count, _)| count);
        let orders: f64 = sizes.iter().copied().chain(alike).map(log_factorial).sum();
        (orders - log_factorial(sizes.iter().sum())).exp()
    }

    /// The mean in each group of `values`, which has one for each cohort.
    pub fn means(&self, values: &[f64]) -> Vec<f64> {
        let (sizes, mut means) = (self.sizes(), vec![0.0; self.names.len()]);
        for (group, value) in self.of_cohorts.iter().zip(values) {
            group.iter().for_each(|&group| means[group] += value / sizes[group] as f64);
        }
        means
    }

    /// For each of `edges`, given its probability in each cohort, the adjusted p-value of the sum of
    /// squares between the groups. The cohorts are drawn in the `order` given.
    pub(super) fn test(
        &self,
        edges: &[&[f64]],
        order: &[usize],
        seed: u64,
        context: &Context,
    ) -> Result<Vec<f64>, Stopped> {
        let (cohorts, groups): (Vec<_>, Vec<_>) =
            order.iter().filter_map(|&cohort| Some((cohort, self.of_cohorts[cohort]?))).unzip();
        let centred = edges.iter().map(|all| {
            let mean = cohorts.iter().map(|&cohort| all[cohort]).sum::<f64>() / cohorts.len() as f64;
            cohorts.iter().map(|&cohort| all[cohort] - mean).collect_vec()
        });
        let (centred, sizes) = (centred.collect_vec(), self.sizes());
        let statistics = |groups: &[usize]| {
            let mut sums = vec![0.0; sizes.len()];
            let squares = centred.iter().map(|values| {
                sums.fill(0.0);
                groups.iter().zip(values).for_each(|(&group, value)| sums[group] += value);
                sums.iter().zip(&sizes).map(|(sum, &size)| sum * sum / size as f64).sum::<f64>()
            });
            squares.map(crate::words::rounded).collect_vec()
        };
        let permuted = |random: &mut Random| {
            let mut groups = groups.clone();
            groups.shuffle(random);
            statistics(&groups)
        };
        adjusted(&statistics(&groups), permuted, seed, context)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups(letters: &str) -> Groups {
        Groups::new(&letters.split(' ').map(|name| Some(name).filter(|&name| name != "-")).collect_vec())
            .unwrap()
    }

    #[test]
    fn p_values_are_those_of_all_relabellings() {
        let groups = groups("a a a a b b b b -");
        let edges: [&[f64]; 4] = [
            &[1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0],
            &[0.9, 0.8, 0.3, 0.7, 0.1, 0.4, 0.2, 0.0, 0.0],
            &[1.0, 0.0, 1.0, 0.5, 1.0, 0.0, 1.0, 0.0, 0.5],
            &[0.3; 9],
        ];
        let found = groups.test(&edges, &(0..9).collect_vec(), 0, &Context::default()).unwrap();
        let gap = |edge: &[f64], first: &[usize]| {
            (2.0 * first.iter().map(|&at| edge[at]).sum::<f64>() - edge[..8].iter().sum::<f64>()).abs()
        };
        let mut expected = 0.0_f64;
        // The edges are in order of their statistics.
        for (rank, found) in found.into_iter().enumerate() {
            let own = gap(edges[rank], &[0, 1, 2, 3]) - 1e-9;
            let as_large = (0..8)
                .combinations(4)
                .filter(|first| edges[rank..].iter().any(|edge| gap(edge, first) >= own));
            expected = expected.max(as_large.count() as f64 / 70.0);
            assert!(
                (found - expected).abs() <= 4.0 * (expected * (1.0 - expected) / 5000.0).sqrt(),
                "{found} {expected}"
            );
        }
    }

    #[test]
    fn the_least_p_value_counts_the_distinct_splits() {
        for (letters, splits) in [("a a a b b b", 10.0), ("a a a a b b b -", 35.0), ("a a b b c c", 15.0)] {
            assert!((groups(letters).least_p_value() * splits - 1.0).abs() < 1e-9);
        }
    }
}
