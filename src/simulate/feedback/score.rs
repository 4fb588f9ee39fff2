//! The p-score: how far a network's levels are from the expected ones, on average.

use serde::Serialize;

use super::Error;
use super::compiled::CompiledRules;
use super::levels::Level;
use super::panel::Panel;
use super::sampler::{Effort, Sampler};
use super::scorer::{Reading, Scorer, Scoring};
use crate::model::feedback::{Conditions, Model};
use crate::model::{Names, Species};
use crate::{Context, Outcome, Stopped};

/// One expected value beside the model's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    /// The mean difference: 0 is a perfect match, and 1 the worst. `None` if no value was reached.
    pub p_score: Option<f64>,
    /// Every expected value, by condition and then by readout.
    pub comparisons: Vec<Comparison>,
    /// The rounds in a replicate.
    pub rounds: usize,
    /// The species of the model.
    pub species: Names,
    /// The conditions that it was scored on.
    pub conditions: Conditions,
}

/// The figures of a [`Score`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScoreSummary {
    /// The mean difference.
    pub p_score: Option<f64>,
    /// How many values were compared.
    pub values: usize,
    /// How many of them differ.
    pub mismatches: usize,
    /// How many lie too near the edge of a level to decide.
    pub undecided: usize,
    /// The rounds in a replicate.
    pub rounds: usize,
    /// Whether every expected value was compared.
    pub complete: bool,
}

impl Score {
    /// The values that surely differ from those expected.
    pub fn mismatches(&self) -> impl Iterator<Item = &Comparison> {
        self.comparisons.iter().filter(|one| one.difference() > 0.0)
    }

    /// Its figures.
    pub fn summary(&self) -> ScoreSummary {
        ScoreSummary {
            p_score: self.p_score,
            values: self.comparisons.len(),
            mismatches: self.mismatches().count(),
            undecided: self.comparisons.iter().filter(|one| !one.reading.levels.is_decided()).count(),
            rounds: self.rounds,
            complete: self.comparisons.len() == self.conditions.measurements(),
        }
    }
}

/// The p-score of a network that is off by `cost` levels in all.
pub(crate) fn p_score(cost: u32, measurements: usize) -> f64 {
    f64::from(cost) / (4 * measurements) as f64
}

/// Scores `model` against the expected values of `conditions`, whose species must be the model's.
///
/// If it is stopped, the result covers the conditions that were done.
pub fn score(
    model: &Model,
    conditions: &Conditions,
    scoring: &Scoring,
    context: &Context,
) -> Result<Outcome<Score>, Error> {
    if conditions.measurements() == 0 {
        return Err(Error::NothingMeasured);
    }
    let scorer = Scorer::new(CompiledRules::of(model), scoring)?;
    let (panels, choices) = (scorer.panels(conditions), vec![0; model.names().len()]);
    let rows = context.map(0..conditions.rows.len(), |condition| {
        context.check()?;
        let (panel, case) = (&panels[condition / 64], condition % 64);
        let mut row = vec![None; panel.readouts.len()];
        let wanted = |index: usize| panel.readouts[index].measured & 1 << case;
        Sampler::new(&scorer, context).read(
            panel,
            &choices,
            wanted,
            Effort::Report,
            |_, index, reading| {
                let (species, expected) = (conditions.readouts[index], panel.readouts[index].expected(case));
                row[index] = Some(Comparison { condition, species, expected, reading });
            },
        )?;
        Ok::<_, Stopped>(row)
    });
    let finished = rows.iter().all(Result::is_ok);
    let comparisons: Vec<_> = rows.into_iter().flatten().flatten().flatten().collect();
    let cost = comparisons.iter().map(|one| one.reading.levels.distance(one.expected)).sum();
    let p_score = (!comparisons.is_empty()).then(|| p_score(cost, comparisons.len()));
    let (species, conditions) = (model.names().clone(), conditions.clone());
    Ok(Outcome::new(Score { p_score, comparisons, rounds: scorer.rounds, species, conditions }, finished))
}

impl Sampler<'_> {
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
