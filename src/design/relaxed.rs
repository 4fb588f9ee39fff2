//! The best designs of an exact size, when no pair has to be separated.
//!
//! Without constraints these are simply the first columns. A budget or a cap on inhibitors makes
//! it a knapsack, which we search in the same order, bounded by the first columns that still fit.

use super::kernel::Kernel;
use super::score::{Best, Terms, Weight};
use crate::{Context, Stopped};

/// Offers `best` every design of exactly the allowed size that it wants.
pub(super) fn search(
    kernel: &Kernel,
    terms: &Terms,
    best: &mut Best,
    context: &Context,
) -> Result<(), Stopped> {
    let (columns, options) = (&kernel.columns, terms.options);
    let size = options.max_experiments;
    let mut cheapest_from = vec![i64::MAX; columns.len() + 1];
    for (index, column) in columns.iter().enumerate().rev() {
        cheapest_from[index] = cheapest_from[index + 1].min(column.price.cost);
    }

    // The columns taken, and the sums before and after each of them.
    let mut taken: Vec<usize> = Vec::new();
    let mut sums = vec![(Weight::default(), 0, 0)];
    let mut next = 0;
    loop {
        context.spend(100 + 10 * size);
        context.check()?;
        let (weight, cost, drugs) = sums[taken.len()];
        let slots = size - taken.len();
        let left = |index: usize| {
            columns[index].size - taken.iter().rev().take_while(|&&last| last == index).count()
        };
        let fits = |&index: &usize| {
            let others = cheapest_from[next].saturating_mul(slots as i64 - 1);
            let price = columns[index].price;
            left(index) > 0 && options.allows(others.saturating_add(cost + price.cost), drugs | price.drugs)
        };
        let fitting = (next..columns.len()).filter(fits);
        let rest: Vec<_> =
            fitting.flat_map(|index| std::iter::repeat_n(index, left(index))).take(slots).collect();
        let bound = rest.iter().fold(weight, |sum, &index| sum + columns[index].weight);
        let score = terms.score(0, drugs, size, bound);
        if rest.len() == slots && best.wants(score) {
            if let Some(&first) = rest.first() {
                let column = &columns[first];
                sums.push((weight + column.weight, cost + column.price.cost, drugs | column.price.drugs));
                taken.push(first);
                next = first;
                continue;
            }
            best.offer(score, || kernel.pattern(terms, &taken));
        }
        let Some(last) = taken.pop() else { return Ok(()) };
        sums.pop();
        next = last + 1;
    }
}
