//! What was seen of one species in one condition, in the five categories of Park et al. (2025).

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::model::Species;
use crate::model::feedback::{Condition, Conditions};
use crate::simulate::feedback::Bins;

/// How active a species was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Category {
    /// Off.
    #[serde(rename = "OFF")]
    Off,
    /// Off, or partly active.
    #[serde(rename = "OFF/Some")]
    OffOrPartial,
    /// Partly active: oscillating, or on in only some attractors.
    #[serde(rename = "Some")]
    Partial,
    /// Partly active, or on.
    #[serde(rename = "Some/ON")]
    PartialOrOn,
    /// On.
    #[serde(rename = "ON")]
    On,
}

impl Category {
    /// All five, from off to on.
    pub const ALL: [Self; 5] = [Self::Off, Self::OffOrPartial, Self::Partial, Self::PartialOrOn, Self::On];

    /// The one that describes `prediction` best. The middle three have a third of the range each.
    pub fn of(prediction: f64) -> Self {
        let passed = [prediction > 0.0, 3.0 * prediction >= 1.0, 3.0 * prediction > 2.0, prediction >= 1.0];
        Self::ALL[passed.into_iter().map(usize::from).sum::<usize>()]
    }

    /// How well a `prediction` agrees with it, from 0 to 1. One that is not known (NaN) gets 1.
    #[inline]
    pub fn agreement(self, prediction: f64) -> f64 {
        // The slopes at which it rises from a prediction of 0, and falls to one of 1.
        const STEEP: f64 = f64::INFINITY;
        let [rise, fall] =
            [[STEEP, 1.0], [STEEP, 2.0], [4.0, 4.0], [2.0, STEEP], [1.0, STEEP]][self as usize];
        // Infinity times 0 is NaN, which `min` passes over.
        1_f64.min(rise * prediction).min(fall * (1.0 - prediction))
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["OFF", "OFF/Some", "Some", "Some/ON", "ON"][*self as usize])
    }
}

/// One species in one condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// What it is called.
    pub id: String,
    /// The most that it adds to a score.
    pub weight: f64,
    /// The species that were held on or off, each at most once.
    pub held: Vec<(Species, bool)>,
    /// The species that was observed.
    pub species: Species,
    /// What was seen.
    pub category: Category,
}

/// What a model is scored on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observations {
    /// The observations.
    pub rows: Vec<Observation>,
    /// The values of inputs that count as no treatment. If there is none, 0 counts so for every input.
    pub defaults: Vec<(Species, bool)>,
}

impl Observations {
    /// The expected values of `conditions`, each with a weight of 1. Its level is its category.
    pub fn from_conditions(conditions: &Conditions, bins: &Bins) -> Self {
        let rows = conditions.rows.iter().flat_map(|Condition { name, held, expected }| {
            conditions.readouts.iter().zip(expected).filter_map(move |(&species, value)| {
                let category = Category::ALL[bins.level((*value)?).index()];
                Some(Observation { id: name.clone(), weight: 1.0, held: held.clone(), species, category })
            })
        });
        Self { rows: rows.collect(), defaults: Vec::new() }
    }

    /// The distinct conditions, each under the ID of its first observation, and the observed species.
    /// They have no expected values, since a category is no number.
    pub fn conditions(&self) -> Conditions {
        let readouts = self.rows.iter().map(|one| one.species).unique().collect_vec();
        let distinct = self.rows.iter().unique_by(|one| one.held.iter().copied().sorted().collect_vec());
        let rows = distinct.map(|one| Condition {
            name: one.id.clone(),
            held: one.held.clone(),
            expected: vec![None; readouts.len()],
        });
        Conditions { rows: rows.collect(), readouts }
    }
}
