//! Species, and the table that turns their names into indices.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

/// A species, as an index into the [`Names`] that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Species(u32);

impl Species {
    /// The species at `index` of its table.
    pub fn new(index: usize) -> Self {
        Self(u32::try_from(index).expect("fewer than 2^32 species"))
    }

    /// The position in its table.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of a set of species, in the order in which they were first met.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Names(IndexSet<String, FxBuildHasher>);

impl From<Vec<String>> for Names {
    fn from(names: Vec<String>) -> Self {
        Self(names.into_iter().collect())
    }
}

impl From<Names> for Vec<String> {
    fn from(names: Names) -> Self {
        names.0.into_iter().collect()
    }
}

impl Names {
    /// The species called `name`, added if it is new.
    pub fn intern(&mut self, name: &str) -> Species {
        self.get(name).unwrap_or_else(|| Species::new(self.0.insert_full(name.to_owned()).0))
    }

    /// The species called `name`, if there is one.
    pub fn get(&self, name: &str) -> Option<Species> {
        self.0.get_index_of(name).map(Species::new)
    }

    /// The species called `name`, or an error with the nearest names.
    pub fn resolve(&self, name: &str) -> Result<Species, UnknownName> {
        self.get(name).ok_or_else(|| UnknownName::new(name, &self.0))
    }

    /// The name of `species`.
    pub fn name(&self, species: Species) -> &str {
        &self.0[species.index()]
    }

    /// How many species there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no species.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every species, in order.
    pub fn species(&self) -> impl DoubleEndedIterator<Item = Species> + ExactSizeIterator + Clone + use<> {
        (0..self.len()).map(Species::new)
    }

    /// Every name, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.iter().map(String::as_str)
    }
}

/// A name that matches nothing, with the known names that are most like it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is not known{}", self.suggestion())]
pub struct UnknownName {
    /// The name as it was given.
    pub name: String,
    /// Up to three known names, nearest first.
    pub nearest: Vec<String>,
}

impl UnknownName {
    /// Looks among `known` for the names nearest to `name`.
    pub(crate) fn new(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        // Comparing is quadratic in length, and no real name needs more than its start.
        let folded = |text: &str| text.chars().take(64).flat_map(char::to_lowercase).collect::<String>();
        let wanted = folded(name);
        let nearest = known
            .into_iter()
            .map(|other| (strsim::jaro_winkler(&wanted, &folded(other.as_ref())), other))
            .filter(|(likeness, _)| *likeness >= 0.7)
            .sorted_by(|a, b| b.0.total_cmp(&a.0))
            .map(|(_, other)| other.as_ref().to_owned())
            .unique()
            .take(3)
            .collect();
        Self { name: name.to_owned(), nearest }
    }

    /// ` (nearest: a, b)`, or nothing when no name is near.
    pub fn suggestion(&self) -> String {
        if self.nearest.is_empty() {
            String::new()
        } else {
            format!(" (nearest: {})", self.nearest.join(", "))
        }
    }
}
