//! Listing the minimal trap spaces of a model in each condition.

use serde::Serialize;

use super::error::Error;
use super::solver::Enumeration;
use super::update::Update;
use crate::model::Names;
use crate::model::feedback::{Condition, Conditions, Model};
use crate::simulate::feedback::{Spreading, Truth};
use crate::{Context, Outcome};

/// The minimal trap spaces of one condition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TrapSpaces {
    /// The name of the condition.
    pub condition: String,
    /// In each, the value of every species, or `None` where it is free.
    pub spaces: Vec<Vec<Option<bool>>>,
    /// Whether there is no other.
    pub complete: bool,
}

/// The minimal trap spaces of a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Attractors {
    /// The species of the model.
    pub species: Names,
    /// Those of each condition.
    pub by_condition: Vec<TrapSpaces>,
}

/// The figures of [`Attractors`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AttractorSummary {
    /// How many species there are.
    pub species: usize,
    /// How many conditions there are.
    pub conditions: usize,
    /// How many minimal trap spaces are listed, over all conditions.
    pub attractors: usize,
    /// How many of them have no free species.
    pub fixed_points: usize,
    /// Whether none is missing.
    pub complete: bool,
}

impl Attractors {
    /// Its figures.
    pub fn summary(&self) -> AttractorSummary {
        let spaces = || self.by_condition.iter().flat_map(|one| &one.spaces);
        AttractorSummary {
            species: self.species.len(),
            conditions: self.by_condition.len(),
            attractors: spaces().count(),
            fixed_points: spaces().filter(|space| !space.contains(&None)).count(),
            complete: self.by_condition.iter().all(|one| one.complete),
        }
    }
}

/// Up to `most` minimal trap spaces of `model` in each of `conditions`, whose species must be the
/// model's. The result is proved if that is all of them.
pub fn list(
    model: &Model,
    conditions: &Conditions,
    most: usize,
    context: &Context,
) -> Result<Outcome<Attractors>, Error> {
    let (updates, spreading) = (Update::all(model)?, Spreading::new(model));
    let by_condition = context.map(&conditions.rows, |Condition { name, held, .. }| {
        let mut found = TrapSpaces { condition: name.clone(), spaces: Vec::new(), complete: false };
        if context.check().is_err() {
            return found;
        }
        let mut truths = vec![Truth::UNKNOWN; updates.len()];
        held.iter().for_each(|&(species, value)| truths[species.index()] = Truth::held(value, 1));
        spreading.spread(&mut truths);
        let decided: Vec<_> = truths.iter().map(|truth| truth.get(0)).collect();
        let mut enumeration = Enumeration::new(&|species| &updates[species], &decided, context);
        while let Ok(next) = enumeration.next() {
            found.complete = next.is_none();
            let Some(space) = next.filter(|_| found.spaces.len() < most) else { break };
            found.spaces.push(space);
        }
        found.spaces.sort();
        found
    });
    let complete = by_condition.iter().all(|one| one.complete);
    Ok(Outcome::new(Attractors { species: model.names().clone(), by_condition }, complete))
}
