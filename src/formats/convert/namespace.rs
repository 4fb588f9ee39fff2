//! New names that clash with no other.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::feedback::Renamed;
use crate::model::Names;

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

    /// Each of `names` as `spell` has it, kept distinct, and those that changed.
    pub fn respell(&mut self, names: &Names, spell: impl Fn(&str) -> String) -> (Vec<String>, Vec<Renamed>) {
        let (mut spelled, mut renamed) = (Vec::new(), Vec::new());
        for name in names.iter() {
            let mut written = spell(name);
            if written != name {
                written = self.fresh(&written);
                renamed.push(Renamed { original: name.to_owned(), written: written.clone() });
            }
            spelled.push(written);
        }
        (spelled, renamed)
    }
}
