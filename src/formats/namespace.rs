//! New names that clash with no other.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::Names;

/// A name that was changed to suit a format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Renamed {
    /// The name in the model.
    pub original: String,
    /// The name in the file.
    pub written: String,
}

/// The names that are taken in one file.
pub(crate) struct Namespace {
    taken: FxHashSet<String>,
    /// The last number tried after each stem, so that many clashes take no longer than few.
    numbers: FxHashMap<String, usize>,
}

impl Namespace {
    pub fn new(names: &Names) -> Self {
        Self { taken: names.iter().map(str::to_owned).collect(), numbers: FxHashMap::default() }
    }

    /// Takes `stem`, with a number after it if need be.
    pub fn fresh(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while !self.taken.insert(name.clone()) {
            let number = self.numbers.entry(stem.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }

    /// Each of `names`, changed where `respelled` gives a new stem and kept distinct, and the changes.
    pub fn respell(
        &mut self,
        names: &Names,
        respelled: impl Fn(&str) -> Option<String>,
    ) -> (Vec<String>, Vec<Renamed>) {
        let (mut spelled, mut renamed) = (Vec::new(), Vec::new());
        for name in names.iter() {
            let written = respelled(name).map(|stem| self.fresh(&stem));
            renamed.extend(written.clone().map(|written| Renamed { original: name.to_owned(), written }));
            spelled.push(written.unwrap_or_else(|| name.to_owned()));
        }
        (spelled, renamed)
    }
}
