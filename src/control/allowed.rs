//! Which species a strategy may hold.

use itertools::Itertools;

use super::{Scenarios, Setting};
use crate::model::{Names, UnknownName};

/// What a user allows a strategy.
#[derive(Clone, Debug, Default)]
pub struct Allowed {
    /// The only species that it may hold, unless there is none: `NAME` either way, `NAME=-1` only
    /// off, and `NAME=1` only on.
    pub druggable: Vec<String>,
    /// Whether it may hold the species that scenarios hold.
    pub constraints: bool,
    /// Whether it may hold those that are goals.
    pub goals: bool,
    /// The most species that it may hold.
    pub max_size: Option<usize>,
}

impl Allowed {
    /// The settings that are druggable, among the species `names`.
    pub fn druggable(&self, names: &Names) -> Result<Vec<Setting>, UnknownName> {
        if self.druggable.is_empty() {
            return Ok(names.species().flat_map(Setting::both).collect());
        }
        let settings = self.druggable.iter().map(|text| text.trim()).map(|text| {
            let (name, way) = match text.rsplit_once('=') {
                Some((name, way @ ("1" | "-1"))) if names.get(text).is_none() => (name, Some(way == "1")),
                _ => (text, None),
            };
            let both = Setting::both(names.resolve(name)?);
            Ok(both.into_iter().filter(move |setting| way.is_none_or(|on| on == setting.on)))
        });
        settings.flatten_ok().collect()
    }

    /// Takes out of `settings` those that are barred as constraints of `scenarios`, and as their goals.
    pub fn bar(&self, settings: &mut Vec<Setting>, scenarios: &Scenarios) -> [Vec<Setting>; 2] {
        [(self.constraints, &scenarios.constrained), (self.goals, &scenarios.goals)].map(
            |(is_allowed, species)| {
                settings.extract_if(.., |setting| !is_allowed && species.contains(&setting.species)).collect()
            },
        )
    }
}
