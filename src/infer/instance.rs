//! A space and the conditions to fit, in the form on which either search works.

use super::error::Error;
use super::space::{Rules, Space};
use crate::model::Species;
use crate::model::feedback::{Conditions, Model};
use crate::simulate::feedback::{CompiledRules, Panel, Scorer, Scoring};

/// The rules of a space, listed and ready to run.
pub(super) struct Instance {
    pub rules: Rules,
    pub scorer: Scorer,
    pub panels: Vec<Panel>,
}

impl Instance {
    pub fn new(space: &Space, conditions: &Conditions, scoring: &Scoring) -> Result<Self, Error> {
        let rules = space.rules();
        let of = |species: Species| rules[species.index()].iter().map(Option::as_ref);
        let scorer = Scorer::new(CompiledRules::new(&Model::new(space.names()), of), scoring)?;
        Ok(Self { panels: scorer.panels(conditions), rules, scorer })
    }

    /// The species that are never held and never measured.
    pub fn hidden(&self) -> impl Iterator<Item = usize> {
        (0..self.rules.len()).filter(|&species| {
            self.panels.iter().all(|panel| {
                let mut readouts = panel.readouts.iter();
                panel.fixed[species].known() & panel.cases == 0
                    && readouts.all(|readout| readout.species != species || readout.measured == 0)
            })
        })
    }
}
