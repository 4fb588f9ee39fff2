//! `next-experiments.csv`: a MIDAS file with empty values, for the lab to fill in.
//!
//! New measurements can be scaled like the old only if their batch has its own references, so the
//! proposed experiments come with controls.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use crate::design::name_order;
use crate::formats::midas::Sheet;
use crate::model::{Dataset, Experiment, Perturbation, Setup};
use crate::words::rounded;

/// Why a row is on the form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// It is in the design.
    Proposed,
    /// The committee chose it, to improve the predictions.
    Committee,
    /// It has no treatment.
    Untreated,
    /// It has one of the proposed inhibitors and nothing else.
    InhibitorAlone,
    /// It repeats an earlier experiment, to show whether the batches can be compared.
    Bridge,
    /// It has no treatment, and is measured at the start.
    TimeZero,
}

/// The experiments of the next batch.
#[derive(Clone, Debug)]
pub struct Form<'a> {
    setup: &'a Setup,
    time: f64,
    rows: Vec<(Purpose, Perturbation)>,
}

impl<'a> Form<'a> {
    /// The experiments of the `design` and of the `committee`, and their controls, to follow
    /// `earlier`, which was measured at `time`. A control that is proposed anyway is not repeated.
    pub fn new(design: &[Perturbation], committee: &[Perturbation], earlier: &'a Dataset, time: f64) -> Self {
        let setup = earlier.setup();
        let inhibitors = design
            .iter()
            .chain(committee)
            .flat_map(Perturbation::present)
            .filter(|&cue| !setup.is_stimulus(cue));
        let mut rows = (design.iter().map(|perturbation| (Purpose::Proposed, perturbation.clone())))
            .chain(committee.iter().map(|perturbation| (Purpose::Committee, perturbation.clone())))
            .chain([(Purpose::Untreated, setup.perturbation([]))])
            .chain(
                inhibitors
                    .sorted_by_key(|&cue| setup.cue_name(cue))
                    .map(|cue| (Purpose::InhibitorAlone, setup.perturbation([cue]))),
            )
            .unique_by(|(_, perturbation)| perturbation.clone())
            .collect_vec();

        // The controls show a batch's floor, so the bridge is the experiment that responded most.
        let response = |experiment: &Experiment| rounded(experiment.values.iter().flatten().sum());
        let name = |experiment: &Experiment| name_order(setup, &experiment.perturbation);
        let others =
            earlier.experiments().iter().filter(|done| rows.iter().all(|row| row.1 != done.perturbation));
        let bridge =
            others.min_by(|a, b| response(b).total_cmp(&response(a)).then_with(|| name(a).cmp(&name(b))));
        rows.extend(bridge.map(|done| (Purpose::Bridge, done.perturbation.clone())));
        rows.extend((time != 0.0).then(|| (Purpose::TimeZero, setup.perturbation([]))));
        Self { setup, time, rows }
    }

    /// The rows, in order.
    pub fn rows(&self) -> &[(Purpose, Perturbation)] {
        &self.rows
    }

    /// Writes the form, with columns for the `readouts` at these indices of the setup.
    pub fn write(&self, out: impl io::Write, readouts: &[usize], cell_line: Option<&str>) -> io::Result<()> {
        let rows = self.rows.iter().map(|(purpose, perturbation)| {
            let time = if *purpose == Purpose::TimeZero { 0.0 } else { self.time };
            (perturbation, time, vec![None; readouts.len()])
        });
        let names = readouts.iter().map(|&readout| self.setup.readouts()[readout].clone()).collect();
        Sheet::of(self.setup, names, cell_line, rows).write(out)
    }
}
