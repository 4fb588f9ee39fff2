//! Grouping that keeps the order in which keys are first met, so that no result depends on a hash.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// The items under each key.
pub(crate) fn group_by<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> IndexMap<K, Vec<T>, FxBuildHasher> {
    let mut groups = IndexMap::<K, Vec<T>, _>::default();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}
