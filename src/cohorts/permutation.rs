//! P-values for many tests at once, by Westfall and Young's step-down method.
//!
//! Each statistic is compared with the largest that a permutation gives, among itself and those that
//! were smaller in the data. That bounds the chance of any false call. Edges on one route have the
//! same statistic, and so cost no more than one test.

use itertools::Itertools;

use crate::random::{Random, stream};
use crate::{Context, Stopped};

/// How many permutations are drawn.
pub const PERMUTATIONS: usize = 4_999;
/// They are drawn in this many tasks.
const TASKS: usize = 16;
/// Statistics that differ only by the order of a sum are equal.
const TIE: f64 = 1.0 - 1e-9;

/// The adjusted p-value of each of the `observed` statistics, none of which is negative. `permuted`
/// gives them all under a random permutation.
pub(super) fn adjusted(
    observed: &[f64],
    permuted: impl Fn(&mut Random) -> Vec<f64> + Send + Sync,
    seed: u64,
    context: &Context,
) -> Result<Vec<f64>, Stopped> {
    let rising =
        (0..observed.len()).sorted_by(|&one, &other| observed[one].total_cmp(&observed[other])).collect_vec();
    let counts = context.map(0..TASKS, |task| {
        let (mut counts, mut random) = (vec![0_usize; observed.len()], stream(seed, [task]));
        for _ in (task..PERMUTATIONS).step_by(TASKS) {
            context.check()?;
            let (statistics, mut largest) = (permuted(&mut random), 0.0_f64);
            for &test in &rising {
                largest = largest.max(statistics[test]);
                counts[test] += usize::from(largest >= TIE * observed[test]);
            }
        }
        Ok(counts)
    });
    let counts: Vec<_> = counts.into_iter().collect::<Result<_, Stopped>>()?;
    // The data are one of the permutations, and no p-value is below that of a larger statistic.
    let (mut values, mut most) = (vec![0.0; observed.len()], 0);
    for &test in rising.iter().rev() {
        most = most.max(counts.iter().map(|counts| counts[test]).sum());
        values[test] = (most + 1) as f64 / (PERMUTATIONS + 1) as f64;
    }
    Ok(values)
}
