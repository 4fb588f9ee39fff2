//! What each behaviour predicts for the experiments of a design, and so what each outcome would mean.
//!
//! Behaviours that predict the same readouts for an experiment stand or fall together. Those groups
//! are its possible outcomes: whichever is seen, its group is what remains.

use std::cmp::Reverse;

use itertools::Itertools;
use maud::{Markup, html};

use super::Page;
use super::canvas::{BLUE, Figure, GREY, omission};
use super::grid::{Block, Cell, grid};
use crate::groups::group_by;
use crate::model::{Family, Perturbation, Setup};
use crate::score::Score;
use crate::simulate::{Batch, Cycle, States, Wiring};
use crate::words::{list, percent};

/// The most experiments whose outcomes are spelled out.
const MAX_EXPERIMENTS: usize = 24;
/// The most outcomes of one experiment that get a row each.
const MAX_OUTCOMES: usize = 8;
/// The most readouts that get a column each; more are named in words.
const MAX_READOUT_COLUMNS: usize = 6;
/// The most behaviours that an outcome names.
const MAX_NAMED: usize = 4;
/// The most behaviours, and the most measurements, in the figure.
const MAX_BEHAVIORS: usize = 40;
const MAX_MEASUREMENTS: usize = 56;

/// The readouts of every behaviour under a few perturbations.
pub struct Responses<'a> {
    behaviors: &'a Family,
    setup: &'a Setup,
    perturbations: &'a [Perturbation],
    readouts: &'a [usize],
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
        Ok(Self { behaviors, setup, perturbations, readouts, states: states.try_collect()?, wiring })
    }

    fn is_on(&self, behavior: usize, experiment: usize, readout: usize) -> bool {
        self.states[behavior].is_on(self.wiring.readouts()[readout], experiment)
    }

    /// The measured readouts on which behaviours differ, and those on which they agree.
    fn split_readouts(&self, experiment: usize) -> (Vec<usize>, Vec<usize>) {
        self.readouts.iter().partition(|&&readout| {
            !(0..self.states.len()).map(|behavior| self.is_on(behavior, experiment, readout)).all_equal()
        })
    }

    fn networks(&self, behaviors: &[usize]) -> u128 {
        behaviors.iter().map(|&behavior| self.behaviors.members[behavior].weight).sum()
    }

    /// Adds to `page` a card for each experiment, with its outcomes from the likeliest down.
    pub fn explain(&self, page: &mut Page) {
        let shown = if self.states.is_empty() { 0 } else { self.perturbations.len().min(MAX_EXPERIMENTS) };
        page.push(html! { div.cards { @for experiment in 0..shown { (self.card(experiment)) } } });
        omission(shown, self.perturbations.len(), "experiments").into_iter().for_each(|note| page.text(note));
    }

    fn card(&self, experiment: usize) -> Markup {
        let (differing, agreed) = self.split_readouts(experiment);
        let name = |&readout: &usize| &self.setup.readouts()[readout];
        let values = |&behavior: &usize| {
            differing.iter().map(|&readout| self.is_on(behavior, experiment, readout)).collect_vec()
        };
        let outcomes = group_by(0..self.states.len(), values).into_iter();
        let outcomes =
            outcomes.sorted_by_cached_key(|(_, left)| (Reverse(self.networks(left)), left[0])).collect_vec();
        let (likely, rare) = outcomes.split_at(outcomes.len().min(MAX_OUTCOMES));
        let rare_behaviors = rare.iter().flat_map(|(_, left)| left).copied().sorted().collect_vec();
        let in_columns = (1..=MAX_READOUT_COLUMNS).contains(&differing.len());
        let remaining = |left: &[usize]| {
            html! {
                td {
                    (left.len())
                    @if left.len() <= MAX_NAMED { " (" (left.iter().map(|row| format!("#{}", row + 1)).join(", ")) ")" }
                }
                td { (percent(self.networks(left) as f64 / self.behaviors.networks().max(1) as f64)) }
            }
        };
        let (agreed_on, agreed_off): (Vec<usize>, _) =
            agreed.iter().partition(|&&readout| self.is_on(0, experiment, readout));
        html! {
            div.card {
                h4 { (experiment + 1) ". " (self.treatment(experiment)) }
                table {
                    thead { tr {
                        @if in_columns { @for readout in &differing { th { (name(readout)) } } }
                        @else { th { "Which are on, of " (differing.iter().map(name).join(", ")) } }
                        th { "Behaviours left" } th { "Networks left" }
                    } }
                    tbody {
                        @for (values, left) in likely { tr {
                            @if in_columns {
                                @for &on in values { @if on { td.on { "on" } } @else { td.off { "off" } } }
                            } @else if values.contains(&true) {
                                td.on { (values.iter().positions(|&on| on).map(|at| name(&differing[at])).join(", ")) }
                            } @else { td.off { "none" } }
                            (remaining(left))
                        } }
                        @if !rare.is_empty() { tr {
                            td.off colspan=(if in_columns { differing.len() } else { 1 }) {
                                (rare.len()) " more, together"
                            }
                            (remaining(&rare_behaviors))
                        } }
                    }
                }
                @for (value, readouts) in [("on", agreed_on), ("off", agreed_off)] {
                    @if !readouts.is_empty() { p { "Expected " (value) " in any case: " (list(readouts.iter().map(name))) } }
                }
            }
        }
    }

    fn treatment(&self, experiment: usize) -> String {
        let [added, inhibited] = self.setup.describe(&self.perturbations[experiment], ", ");
        match (added.as_str(), inhibited.as_str()) {
            ("", "") => "No treatment".to_owned(),
            (added, "") => format!("Add {added}"),
            ("", inhibited) => format!("Inhibit {inhibited}"),
            (added, inhibited) => format!("Add {added}; inhibit {inhibited}"),
        }
    }

    /// The largest behaviours, with their `scores` and their prediction for each telling measurement.
    pub fn figure(&self, scores: &[Score]) -> Figure {
        let members = &self.behaviors.members;
        let rows =
            (0..members.len()).sorted_by_cached_key(|&row| Reverse(members[row].weight)).take(MAX_BEHAVIORS);
        let rows = rows.collect_vec();
        let total = self.behaviors.networks().max(1) as f64;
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
