//! How often items, such as clauses or interventions, occur in a collection of sets.

use itertools::Itertools;

/// How often one item occurs, and which others are tied to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Frequency {
    /// The item's index.
    pub item: usize,
    /// The share of the sets that have it.
    pub share: f64,
    /// The items that occur in exactly the same sets, unless that is all of them.
    pub inclusive: Vec<usize>,
    /// The items that occur in exactly the other sets, unless that is all or none of them.
    pub exclusive: Vec<usize>,
}

impl Frequency {
    /// The frequencies of the items that occur in the listed `sets` of indices below `items`.
    pub(crate) fn in_sets<S: AsRef<[usize]>>(items: usize, sets: &[S]) -> Vec<Self> {
        let count = |without: Option<usize>| {
            let mut counts = vec![0; items];
            let sets =
                sets.iter().map(AsRef::as_ref).filter(|set| without.is_none_or(|item| !set.contains(&item)));
            sets.flatten().for_each(|&item| counts[item] += 1);
            counts
        };
        Self::from_counts(sets.len() as u128, &count(None), |item| Some(count(Some(item))))
    }

    /// The same for `total` sets that need not be listed: `counts` says how many have each item,
    /// and `without(item)` says that of the sets that lack `item`. Where it gives `None`, no
    /// partner is named.
    pub(crate) fn from_counts(
        total: u128,
        counts: &[u128],
        without: impl Fn(usize) -> Option<Vec<u128>>,
    ) -> Vec<Self> {
        let by_count = (0..counts.len())
            .filter(|&item| (1..total).contains(&counts[item]))
            .into_group_map_by(|&item| counts[item]);
        let occurring = counts.iter().copied().enumerate().filter(|&(_, count)| count > 0);
        let frequencies = occurring.map(|(item, count)| {
            let others = |count| {
                let items = by_count.get(&count).into_iter().flatten().copied();
                items.filter(|&other| other != item).collect_vec()
            };
            let (mut inclusive, mut exclusive) = (others(count), others(total - count));
            if !inclusive.is_empty() || !exclusive.is_empty() {
                let apart = without(item);
                inclusive.retain(|&other| apart.as_ref().is_some_and(|apart| apart[other] == 0));
                exclusive.retain(|&other| apart.as_ref().is_some_and(|apart| apart[other] == counts[other]));
            }
            Self { item, share: count as f64 / total as f64, inclusive, exclusive }
        });
        frequencies.collect()
    }
}
