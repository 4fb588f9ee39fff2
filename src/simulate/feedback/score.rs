//! The p-score: how far a network's levels are from the expected ones, on average.

use super::Error;
use super::assay::{Assay, Reading, Scoring};
use super::bench::{Bench, Effort};
use super::levels::Level;
use super::panel::Panel;
use super::repertoire::Repertoire;
use crate::model::Species;
use crate::model::feedback::{Conditions, Model};
use crate::{Context, Stopped};

/// One expected value beside the model's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// The row of the condition.
    pub condition: usize,
    /// The readout.
    pub species: Species,
    /// The level of the expected value.
    pub expected: Level,
    /// The model's value.
    pub reading: Reading,
}

impl Comparison {
    /// How far apart the two levels surely are, from 0 to 1.
    pub fn difference(&self) -> f64 {
        p_score(self.reading.levels.distance(self.expected), 1)
    }
}

/// How well a model fits.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The mean difference: 0 is a perfect match, and 1 the worst.
    pub p_score: f64,
    /// Every expected value, by condition and then by readout.
    pub comparisons: Vec<Comparison>,
    /// The rounds in a replicate.
    pub rounds: usize,
}

/// The p-score of a network that is off by `cost` levels in all.
pub(crate) fn p_score(cost: u32, measurements: usize) -> f64 {
    f64::from(cost) / (4 * measurements) as f64
}

/// Scores `model` against the expected values of `conditions`, whose species must be the model's.
pub fn score(
    model: &Model,
    conditions: &Conditions,
    scoring: &Scoring,
    context: &Context,
) -> Result<Score, Error> {
    if conditions.measurements() == 0 {
        return Err(Error::NothingMeasured);
    }
    let assay = Assay::new(Repertoire::of(model), scoring)?;
    let (panels, choices) = (assay.panels(conditions), vec![0; model.names().len()]);
    let rows = context.map(0..conditions.rows.len(), |condition| {
        context.check()?;
        let (panel, case) = (&panels[condition / 64], condition % 64);
        let mut row = vec![None; panel.readouts.len()];
        let wanted = |index: usize| panel.readouts[index].measured & 1 << case;
        Bench::new(&assay, context).read(panel, &choices, wanted, Effort::Report, |_, index, reading| {
            let (species, expected) = (conditions.readouts[index], panel.readouts[index].expected(case));
            row[index] = Some(Comparison { condition, species, expected, reading });
        })?;
        Ok(row)
    });
    let rows = rows.into_iter().collect::<Result<Vec<_>, Stopped>>()?;
    let comparisons: Vec<_> = rows.into_iter().flatten().flatten().collect();
    let cost = comparisons.iter().map(|one| one.reading.levels.distance(one.expected)).sum();
    Ok(Score { p_score: p_score(cost, comparisons.len()), comparisons, rounds: assay.rounds })
}

impl Bench<'_> {
    /// By how many levels in all the network `choices` misses the expected values.
    pub(crate) fn cost(&mut self, panels: &[Panel], choices: &[u32]) -> Result<u32, Stopped> {
        let mut cost = 0;
        for panel in panels {
            self.read(
                panel,
                choices,
                |index| panel.readouts[index].measured,
                Effort::Confirm,
                |case, index, reading| {
                    cost += reading.levels.distance(panel.readouts[index].expected(case));
                },
            )?;
        }
        Ok(cost)
    }
}
