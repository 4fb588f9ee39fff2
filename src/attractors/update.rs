//! Rules in a form on which three-valued logic is exact.

use itertools::Itertools;

use super::error::Error;
use super::primes::Primes;
use crate::model::Species;
use crate::model::feedback::{Model, Rule};
use crate::simulate::feedback::Program;

/// A rule that three-valued logic decides whenever the known regulators do.
#[derive(Clone, Debug)]
pub(crate) struct Update {
    pub rule: Rule,
    pub(super) program: Program,
}

impl Update {
    /// For a rule in which each regulator has one sign, or which is made of its prime implicants.
    pub fn new(rule: Rule) -> Self {
        Self { program: Program::new(&rule, |leaf| leaf.expect("no coin").index()), rule }
    }

    /// One for each species of `model`. A species with no rule keeps its value, so it is a
    /// constant if its start is one, and otherwise its own regulator.
    pub fn all(model: &Model) -> Result<Vec<Self>, Error> {
        let update = |(species, start): (Species, Option<bool>)| {
            let (kept, name) =
                (start.map_or(Rule::Species(species), Rule::Constant), model.names().name(species));
            let rule = model.rule(species).unwrap_or(&kept);
            let regulators = rule.regulators().into_iter().unique().map(|one| one.species).collect_vec();
            if rule.is_random() {
                return Err(Error::Random(name.to_owned()));
            } else if regulators.iter().all_unique() {
                return Ok(Self::new(rule.clone()));
            }
            // `A and B or not A and B` would stay undecided where B is on.
            let regulators = regulators.into_iter().unique().collect_vec();
            let primes = Primes::of(rule, &regulators).ok_or_else(|| Error::Intricate(name.to_owned()))?;
            Ok(Self::new(primes.formula(&regulators)))
        };
        model.names().species().zip(model.constant_starts()).map(update).collect()
    }

    pub fn regulators(&self) -> Vec<usize> {
        self.program.operands().unique().collect()
    }
}
