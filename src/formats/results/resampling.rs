//! `cross-validation.csv` and `permutations.csv`: a row for each draw.

use std::io;

use crate::formats::table::Writer;
use crate::validation::{Fold, Permutations};
use crate::words::rounded;

/// Writes a row for each fold.
pub fn write_folds(out: impl io::Write, folds: &[Fold]) -> io::Result<()> {
    let mut table = Writer::new(
        out,
        ["fold", "measurements", "networks", "learning_mse", "testing_mse", "baseline_mse"],
    )?;
    for (fold, number) in folds.iter().zip(1..) {
        [number, fold.measurements as u128, fold.networks]
            .iter()
            .try_for_each(|count| table.number(count))?;
        let errors = [fold.learning_mse, fold.testing_mse, fold.baseline_mse];
        errors.into_iter().try_for_each(|mse| table.number(rounded(mse)))?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes a row for each shuffle.
pub fn write_permutations(out: impl io::Write, permutations: &Permutations) -> io::Result<()> {
    let mut table = Writer::new(out, ["permutation", "rss"])?;
    for (rss, number) in permutations.least_rss.iter().zip(1_u64..) {
        table.number(number)?;
        table.number(rss)?;
        table.end_row()?;
    }
    table.finish()
}
