//! Every best cover of the reduced problem, by incremental calls to one SAT solver.
//!
//! Each column is a variable and each row a clause. The criteria are settled in their order: the
//! number of experiments, then differences, stimuli and inhibitors. For each, unsatisfiable cores
//! tighten a bound, kept by cardinality constraints, until some cover meets it, and that bound then
//! stays. The covers that are left are the best ones, and a blocking clause for each leads to the next.

use itertools::Itertools;

use super::kernel::Kernel;
use super::{Method, Options};
use crate::bits::{count, ones};
use crate::sat::{Formula, Lit, Objective, Solver, minimize};
use crate::{Context, Stopped};

/// Up to this many literals in the clauses, the solver takes about a millisecond at worst. Its time
/// then grows far faster than that of branch and bound, whose bounds can add up fractions.
const MAX_LITERALS: usize = 256;
/// Each blocking clause slows the later calls, so more ties than this are left to branch and bound.
const MAX_COVERS: usize = 256;

/// Whether the covers of `kernel` are a job for the solver.
pub(super) fn suits(kernel: &Kernel, options: &Options) -> bool {
    let literals = || count((0..kernel.rows.len()).flat_map(|row| kernel.layers[0].line(row)).copied());
    options.method.map_or_else(|| literals() <= MAX_LITERALS, |method| method == Method::Sat)
}

/// The fewest columns that give each row one measurement, or `None` if some row has no column.
pub(super) fn least_size(kernel: &Kernel, context: &Context) -> Result<Option<usize>, Stopped> {
    Ok(Covers::new(kernel, context).keep_least(|_| 1)?.map(|size| size as usize))
}

/// The columns of each best cover, or `None` if branch and bound is to find them.
pub(super) fn best_covers(
    kernel: &Kernel,
    options: &Options,
    context: &Context,
) -> Result<Option<Vec<Vec<usize>>>, Stopped> {
    let is_free = kernel.columns.iter().all(|column| column.price.cost == 0);
    if !is_free || options.tracks_drugs() || options.redundancy.get() > 1 || !suits(kernel, options) {
        return Ok(None);
    }
    let mut covers = Covers::new(kernel, context);
    if covers.keep_least(|_| 1)?.is_none_or(|size| size as usize > options.max_experiments) {
        return Ok(Some(Vec::new()));
    }
    // Part 0 of a weight is the cost.
    for part in 1..4 {
        // The covers now have one size, so a shift of all weights to 0 and above keeps their order.
        let weight = |column: usize| kernel.columns[column].weight.0[part];
        let least = (0..kernel.columns.len()).map(weight).min().unwrap_or(0);
        covers.keep_least(|column| weight(column).abs_diff(least))?;
    }
    let most = if options.method.is_some() { super::score::MAX_PATTERNS } else { MAX_COVERS };
    let found: Vec<_> = std::iter::from_fn(|| covers.take().transpose()).take(most).try_collect()?;
    Ok((found.len() < most || options.method.is_some()).then_some(found))
}

/// The covers that are still in the running.
struct Covers {
    solver: Solver,
    /// Whether each column is in the cover.
    taken: Vec<Lit>,
}

impl Covers {
    fn new(kernel: &Kernel, context: &Context) -> Self {
        let mut formula = Formula::default();
        let taken = kernel.columns.iter().map(|_| formula.fresh()).collect_vec();
        for row in 0..kernel.rows.len() {
            formula.add(ones(kernel.layers[0].line(row).iter().copied()).map(|column| taken[column]));
        }
        Self { solver: Solver::new(formula, context), taken }
    }

    /// Keeps the covers whose columns have the least total `weight`, and gives that, if there is any cover.
    fn keep_least(&mut self, weight: impl Fn(usize) -> u64) -> Result<Option<u64>, Stopped> {
        let total = Objective::new(self.taken.iter().enumerate().map(|(column, &lit)| (lit, weight(column))));
        Ok(minimize(total, u64::MAX, &mut self.solver)?.map(|total| {
            let least = total.lower_bound();
            // With no slack, the limit is exact and needs no enforcing.
            total.at_most(&mut self.solver, least);
            least
        }))
    }

    /// Removes a cover, and gives its columns.
    fn take(&mut self) -> Result<Option<Vec<usize>>, Stopped> {
        if !self.solver.solve(&[])? {
            return Ok(None);
        }
        let columns = self.taken.iter().positions(|&lit| self.solver.value(lit)).collect_vec();
        self.solver.add(columns.iter().map(|&column| !self.taken[column]));
        Ok(Some(columns))
    }
}
