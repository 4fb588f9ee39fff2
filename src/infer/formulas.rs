//! The AND/OR/NOT formulas in which each regulator occurs once.
//!
//! With NOT pushed down to the regulators and no gate directly under one of its own kind, such a
//! formula is a tree whose gates alternate, and different trees are different functions. A gate
//! splits its regulators into two or more groups, so the trees are listed by listing partitions.

use itertools::Itertools;
use num_bigint::BigUint;

use crate::model::Species;
use crate::model::feedback::{Operator, Rule};

/// For 0 to `most` regulators, how many trees use exactly those, signs aside: 0, 1, 2, 8, 52, 472…
pub(super) fn count_shapes(most: usize) -> Vec<BigUint> {
    let mut counts = vec![BigUint::ZERO, BigUint::from(1u8)];
    for size in 2..=most {
        // The recurrence of labelled series-parallel networks, which these trees are.
        let (mut sum, mut binomial) = (counts[size - 1].clone(), BigUint::from(1u8));
        for part in 1..size {
            binomial = binomial * (size - part) / part;
            sum += &binomial * &counts[part] * &counts[size - part];
        }
        counts.push(sum);
    }
    counts
}

/// Every tree over the placeholder species `0..size`, with no NOT.
pub(super) fn shapes(size: usize) -> Vec<Rule> {
    let leaves: Vec<usize> = (0..size).collect();
    let gates = if size == 1 { &[Operator::And][..] } else { &[Operator::And, Operator::Or] };
    gates.iter().flat_map(|&top| trees(&leaves, top)).collect()
}

/// The trees over `leaves` with the operator `top` at the top. Parts keep the leaves' order.
fn trees(leaves: &[usize], top: Operator) -> Vec<Rule> {
    if let [only] = *leaves {
        return vec![Rule::Species(Species::new(only))];
    }
    let splits = partitions(leaves).into_iter().filter(|groups| groups.len() > 1);
    let parts = splits.flat_map(|groups| {
        groups.into_iter().map(|group| trees(&group, top.other())).multi_cartesian_product()
    });
    parts.map(|parts| Rule::join(parts, top)).collect()
}

fn partitions(leaves: &[usize]) -> Vec<Vec<Vec<usize>>> {
    let Some((&last, rest)) = leaves.split_last() else { return vec![Vec::new()] };
    let extended = partitions(rest).into_iter().flat_map(|groups| {
        (0..=groups.len()).rev().map(move |home| {
            let mut groups = groups.clone();
            match groups.get_mut(home) {
                Some(group) => group.push(last),
                None => groups.push(vec![last]),
            }
            groups
        })
    });
    extended.collect()
}
