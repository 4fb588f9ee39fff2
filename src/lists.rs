//! Sorting, grouping and dropping repeats, in little machine code.
//!
//! The standard sort is compiled afresh for each comparison, at about 5 kB a time, which over a
//! hundred uses is a tenth of the program. These sort positions, so all share one copy. Only a few
//! inner loops on plain integers call the standard sort directly.

use std::cmp::Ordering;
use std::hash::Hash;
use std::vec::IntoIter;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

/// Stable sorts of a slice.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Each key is computed once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = sorting_swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        apply(self, swaps);
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        apply(self, swaps_by(self.iter().map(key).collect()));
    }
}

#[inline(never)]
fn swaps_by<K: Ord>(keys: Vec<K>) -> Vec<usize> {
    sorting_swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b]))
}

/// For each position in turn, the one to swap it with so that `len` items end up in order.
#[inline(never)]
fn sorting_swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut swaps: Vec<usize> = (0..len).collect();
    swaps.sort_by(|&a, &b| compare(a, b));
    for position in 0..len {
        // An item that started earlier has been swapped away since, perhaps several times.
        while swaps[position] < position {
            swaps[position] = swaps[swaps[position]];
        }
    }
    swaps
}

#[inline(never)]
fn apply<T>(items: &mut [T], swaps: Vec<usize>) {
    swaps.into_iter().enumerate().for_each(|(position, other)| items.swap(position, other));
}

/// The same for an iterator, and grouping that keeps the order in which things are first met.
pub trait Lists: Iterator + Sized {
    fn ordered(self) -> IntoIter<Self::Item>
    where
        Self::Item: Ord,
    {
        rearranged(self, <[_]>::order)
    }

    fn ordered_by(self, compare: impl Fn(&Self::Item, &Self::Item) -> Ordering) -> IntoIter<Self::Item> {
        rearranged(self, |items| items.order_by(compare))
    }

    fn ordered_by_key<K: Ord>(self, key: impl FnMut(&Self::Item) -> K) -> IntoIter<Self::Item> {
        rearranged(self, |items| items.order_by_key(key))
    }

    fn distinct(self) -> indexmap::set::IntoIter<Self::Item>
    where
        Self::Item: Hash + Eq,
    {
        let mut met = IndexSet::<_, FxBuildHasher>::default();
        self.for_each(|item| _ = met.insert(item));
        met.into_iter()
    }

    fn grouped_by<K: Hash + Eq>(
        self,
        key: impl Fn(&Self::Item) -> K,
    ) -> IndexMap<K, Vec<Self::Item>, FxBuildHasher> {
        let mut groups = IndexMap::<K, Vec<_>, _>::default();
        self.for_each(|item| groups.entry(key(&item)).or_default().push(item));
        groups
    }
}

impl<I: Iterator> Lists for I {}

fn rearranged<T>(items: impl Iterator<Item = T>, arrange: impl FnOnce(&mut [T])) -> IntoIter<T> {
    let mut items: Vec<T> = items.collect();
    arrange(&mut items);
    items.into_iter()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn every_short_list_ends_as_the_standard_sort_leaves_it() {
        for keys in (0..=6).flat_map(|len| std::iter::repeat_n(0..4, len).multi_cartesian_product()) {
            let items = || keys.iter().enumerate();
            let expected = items().sorted_by_key(|item| item.1).collect_vec();
            assert_eq!(items().ordered_by_key(|item| item.1).collect_vec(), expected);
            assert_eq!(items().ordered_by(|a, b| a.1.cmp(b.1)).collect_vec(), expected);
        }
    }
}
