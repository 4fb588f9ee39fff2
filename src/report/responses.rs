//! What each member of a family predicts for the experiments of a design.

use std::cmp::Reverse;

use itertools::Itertools;

use super::canvas::{BLUE, Figure, GREY, omission};
use super::grid::{Block, Cell, grid};
use crate::model::{Family, Perturbation, Setup};
use crate::score::Score;
use crate::simulate::{Batch, Cycle, States, Wiring};
use crate::words::percent;

/// The most behaviours, and the most measurements, in the figure.
const MAX_BEHAVIORS: usize = 40;
const MAX_MEASUREMENTS: usize = 56;

/// The readouts of every behaviour under a few perturbations.
pub struct Responses<'a> {
    pub(super) family: &'a Family,
    pub(super) setup: &'a Setup,
    pub(super) perturbations: &'a [Perturbation],
    pub(super) readouts: &'a [usize],
    wiring: Wiring<'a>,
    states: Vec<States>,
}

impl<'a> Responses<'a> {
    /// Simulates `behaviors` under `perturbations`, of which `readouts` are to be measured.
    pub fn new(
        behaviors: &'a Family,
        setup: &'a Setup,
        perturbations: &'a [Perturbation],
        readouts: &'a [usize],
    ) -> Result<Self, Cycle> {
        let (wiring, batch) =
            (Wiring::new(&behaviors.catalog, setup), Batch::new(setup, perturbations.iter()));
        let states =
            behaviors.members.iter().map(|member| Ok(wiring.circuit(&member.network)?.evaluate(&batch)));
        Ok(Self { family: behaviors, setup, perturbations, readouts, states: states.try_collect()?, wiring })
    }

    pub(super) fn is_on(&self, behavior: usize, experiment: usize, readout: usize) -> bool {
        self.states[behavior].is_on(self.wiring.readouts()[readout], experiment)
    }

    /// The measured readouts on which behaviours differ, and those on which they agree.
    pub(super) fn split_readouts(&self, experiment: usize) -> (Vec<usize>, Vec<usize>) {
        self.readouts.iter().partition(|&&readout| {
            !(0..self.states.len()).map(|behavior| self.is_on(behavior, experiment, readout)).all_equal()
        })
    }

    /// The largest behaviours, with their `scores` and their prediction for each telling measurement.
    pub fn figure(&self, scores: &[Score]) -> Figure {
        let members = &self.family.members;
        let rows =
            (0..members.len()).sorted_by_cached_key(|&row| Reverse(members[row].weight)).take(MAX_BEHAVIORS);
        let rows = rows.collect_vec();
        let total = self.family.networks().max(1) as f64;
        let shares = rows
            .iter()
            .map(|&row| members[row].weight as f64 / total)
            .map(|share| Cell::Number(percent(share), share));
        let fits = rows
            .iter()
            .filter_map(|&row| scores.get(row))
            .map(|score| Cell::Number(format!("{:.5}", score.mse), 0.0));
        let mut blocks =
            vec![Block::new("Networks", GREY, [("", shares)]), Block::new("MSE", GREY, [("", fits)])];

        let mut columns = 0;
        let telling =
            (0..self.perturbations.len()).map(|experiment| (experiment, self.split_readouts(experiment).0));
        let fitting = telling.take_while(|(experiment, readouts)| {
            columns += readouts.len() + 1;
            *experiment == 0 || columns <= MAX_MEASUREMENTS
        });
        blocks.extend(fitting.map(|(experiment, readouts)| {
            let cells = |readout| {
                rows.iter().map(move |&row| Cell::Level(self.is_on(row, experiment, readout).into()))
            };
            Block::new(
                experiment + 1,
                BLUE,
                readouts.iter().map(|&readout| (&self.setup.readouts()[readout], cells(readout))),
            )
        }));
        let notes = [
            omission(rows.len(), members.len(), "behaviours, those with the most networks"),
            omission(blocks.len() - 2, self.perturbations.len(), "experiments"),
        ];
        let key = [Cell::Level(1.0).means("predicted on"), Cell::Level(0.0).means("predicted off")];
        grid("The behaviours", rows.iter().map(|row| format!("#{}", row + 1)), blocks)
            .with_key(key.into_iter().filter(|_| !self.perturbations.is_empty()))
            .with_notes(notes.into_iter().flatten())
    }
}
