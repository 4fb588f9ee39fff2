//! The next batch: the experiments with their controls.
//!
//! New measurements can be compared with the old only if their batch has its own references.

use itertools::Itertools;
use serde::Serialize;

use super::bench::Bench;
use super::{Experiment, Well};
use crate::design::{Lab, name_order};
use crate::ensemble::{Ensemble, Scale};
use crate::model::{Dataset, Measurements, Perturbation};
use crate::words::rounded;

/// Why a row is in the batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// It is one of the proposed experiments.
    Proposed,
    /// It is a further well of one.
    Replicate,
    /// It has the stimuli of one, without the inhibitors.
    Control,
    /// It has no treatment.
    Untreated,
    /// It has one of the proposed inhibitors and nothing else.
    InhibitorAlone,
    /// It repeats an earlier experiment, to show whether the batches can be compared.
    Bridge,
    /// It has no treatment, and is measured at the start.
    TimeZero,
}

impl Purpose {
    /// Its word in the form's column `ID:role`.
    pub fn role(self) -> &'static str {
        match self {
            Self::Proposed => "experiment",
            Self::Replicate => "replicate",
            Self::Control => "control",
            Self::Untreated => "untreated",
            Self::InhibitorAlone => "inhibitor_alone",
            Self::Bridge => "bridge",
            Self::TimeZero => "time_zero",
        }
    }
}

/// One sample of the batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Why it is there.
    pub purpose: Purpose,
    /// Its cues.
    pub perturbation: Perturbation,
    /// When it is measured.
    pub time: f64,
    /// Its place, if there is a plate.
    pub well: Option<Well>,
}

/// Which controls go with a list of experiments.
pub(crate) struct Controls<'a> {
    bench: &'a Bench<'a>,
    /// The earlier experiments, the best bridge first.
    bridges: Vec<Experiment>,
    has_matched: bool,
    has_inhibitors_alone: bool,
}

/// The other controls show a batch's floor, so the best bridge is the experiment whose values sum to most.
fn best_bridges<'a>(
    bench: &Bench<'_>,
    sums: impl Iterator<Item = (&'a Perturbation, f64, f64)>,
) -> Vec<Experiment> {
    let by_name = sums.sorted_by_cached_key(|(perturbation, time, _)| {
        (name_order(bench.setup, perturbation), time.to_bits())
    });
    let by_sum = by_name.sorted_by(|one, other| rounded(other.2).total_cmp(&rounded(one.2)));
    by_sum.map(|(perturbation, time, _)| (perturbation.clone(), time)).collect()
}

impl<'a> Controls<'a> {
    /// The rows for an exact `design`, to follow `earlier`, which was measured at `time`.
    pub fn rows_of_design(design: Vec<Perturbation>, earlier: &Dataset, time: f64) -> Vec<Row> {
        let bench = &Bench::plain(earlier.setup());
        let sums = earlier
            .experiments()
            .iter()
            .map(|done| (&done.perturbation, time, done.values.iter().flatten().sum()));
        let controls = Controls {
            bench,
            bridges: best_bridges(bench, sums),
            has_matched: false,
            has_inhibitors_alone: true,
        };
        controls.rows(&design.into_iter().map(|perturbation| (perturbation, time)).collect_vec())
    }

    pub(super) fn for_ranking(
        bench: &'a Bench<'a>,
        ensemble: &Ensemble,
        measurements: &Measurements,
        lab: &Lab,
    ) -> Self {
        let times = ensemble.response_times();
        let possible = measurements
            .samples
            .iter()
            .filter(|done| times.contains(&done.time) && lab.allows(&done.perturbation));
        let sums = possible.map(|done| {
            (
                &done.perturbation,
                done.time,
                done.values.iter().flatten().map(|&value| ensemble.to_fitted_scale(value)).sum(),
            )
        });
        // An inhibitor alone is a reference for normalising, which raw intensities do without.
        // That of a time course is its start.
        let has_inhibitors_alone = ensemble.scale() != Scale::Log && times.len() == 1;
        Self { bench, bridges: best_bridges(bench, sums), has_matched: true, has_inhibitors_alone }
    }

    /// The `experiments` in order, and then their controls. A control that is there anyway is not repeated.
    pub(super) fn rows(&self, experiments: &[Experiment]) -> Vec<Row> {
        let (bench, setup) = (self.bench, self.bench.setup);
        let untreated = bench.apply([]);
        let matched =
            experiments.iter().filter_map(|(perturbation, time)| Some((bench.control(perturbation)?, *time)));
        let matched = matched.filter(|(control, _)| self.has_matched && *control != untreated);
        let times = experiments.iter().map(|&(_, time)| time).sorted_by(f64::total_cmp);
        let inhibitors =
            experiments.iter().filter(|_| self.has_inhibitors_alone).flat_map(|(perturbation, time)| {
                bench.chosen(perturbation).filter(|&cue| !setup.is_stimulus(cue)).map(|cue| (cue, *time))
            });
        let inhibitors = inhibitors.sorted_by_key(|&(cue, _)| setup.cue_name(cue));
        let all = (experiments.iter().map(|experiment| (Purpose::Proposed, experiment.clone())))
            .chain(matched.map(|control| (Purpose::Control, control)))
            .chain(times.map(|time| (Purpose::Untreated, (untreated.clone(), time))))
            .chain(inhibitors.map(|(cue, time)| (Purpose::InhibitorAlone, (bench.apply([cue]), time))));
        let mut all =
            all.unique_by(|(_, (perturbation, time))| (perturbation.clone(), time.to_bits())).collect_vec();

        // A bridge at a time of the batch needs no harvest of its own.
        let is_harvested = |time: f64| experiments.iter().any(|experiment| experiment.1 == time);
        let bridge =
            self.bridges.iter().find(|&done| is_harvested(done.1) && all.iter().all(|(_, row)| row != done));
        all.extend(bridge.map(|done| (Purpose::Bridge, done.clone())));
        all.extend(
            experiments.iter().any(|&(_, time)| time != 0.0).then_some((Purpose::TimeZero, (untreated, 0.0))),
        );
        all.into_iter()
            .map(|(purpose, (perturbation, time))| Row { purpose, perturbation, time, well: None })
            .collect()
    }
}
