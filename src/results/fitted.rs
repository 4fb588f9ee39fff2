//! The files and sentences of an ensemble: the verdict, the wiring and the stored model.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::output::Output;
use super::words::Spelling;
use crate::ensemble::{Accuracy, Fit, LEAST_CONDITIONS, MissingEdge, Scale, Verdict};
use crate::formats::results::fitted;
use crate::groups::group_by;
use crate::study::{Exact, Fitted};
use crate::words::{LISTED, counted, list_with, percent};

/// The name of the stored ensemble.
pub(super) const MODEL: &str = "model.json";
/// A species is said to lack an input from this probability on.
const LACKING: f64 = 0.5;
/// The most such species that a sentence names, and the most sources for each.
const NAMED_TARGETS: usize = 2;
const NAMED_SOURCES: usize = 3;
/// The characters in a line of a terminal. Sentences name no more than fit, so that all are on one screen.
const LINE: usize = 100;

/// Its part of `run.json` and `learn.json`.
#[derive(Serialize)]
pub(super) struct FittedSummary<'a> {
    verdict: Verdict,
    held_out_mse: Option<f64>,
    baseline_mse: Option<f64>,
    networks_mse: Option<f64>,
    scale: Scale,
    times: &'a [f64],
    ensemble: usize,
}

/// An ensemble, in a biologist's words.
#[derive(Clone, Copy)]
pub(super) struct FittedWords<'a> {
    pub fitted: &'a Fitted,
    pub spelling: Spelling,
}

/// Three significant digits.
pub(super) fn figure(number: f64) -> String {
    format!("{number:.2e}").parse::<f64>().map_or_else(|_| number.to_string(), |rounded| rounded.to_string())
}

/// The first of `wordings` that has at most `width` characters, or else the last.
fn first_within(width: usize, wordings: impl Iterator<Item = String>) -> Option<String> {
    wordings.take_while_inclusive(|wording| wording.chars().count() > width).last()
}

/// How a model's error compares with the mean's, if it saves the share `skill` of that.
pub(super) fn against_the_mean(skill: f64) -> String {
    format!("{} {}", percent(skill.abs()), if skill >= 0.0 { "less" } else { "more" })
}

/// Writes the model and its tables, with `prefix` before each name.
pub(super) fn write_fit(output: &mut Output, prefix: &str, fit: &Fit) -> io::Result<()> {
    output.write(&format!("{prefix}{MODEL}"), |out| fit.ensemble.write(out))?;
    output.write(&format!("{prefix}levels.csv"), |out| fitted::write_levels(out, &fit.ensemble))?;
    output.write(&format!("{prefix}accuracy.csv"), |out| fitted::write_accuracy(out, fit))?;
    output.write(&format!("{prefix}missing-edges.csv"), |out| fitted::write_missing_edges(out, fit))
}

impl<'a> FittedWords<'a> {
    pub fn write(&self, output: &mut Output) -> io::Result<()> {
        write_fit(output, "", &self.fitted.fit)
    }

    pub fn summary(&self) -> FittedSummary<'a> {
        let Fit { ensemble, validation, .. } = &self.fitted.fit;
        FittedSummary {
            verdict: validation.verdict(),
            held_out_mse: validation.overall.map(|overall| overall.held_out_mse),
            baseline_mse: validation.overall.map(|overall| overall.baseline_mse),
            networks_mse: validation.overall.map(|overall| overall.networks_mse),
            scale: ensemble.scale(),
            times: ensemble.times(),
            ensemble: ensemble.size(),
        }
    }

    /// The one sentence on whether the model can be trusted.
    pub fn verdict(&self) -> String {
        let validation = &self.fitted.fit.validation;
        if !self.fitted.fit.is_finished() {
            return "The run was stopped before the model was fitted and tested, so do not rely on it."
                .to_owned();
        }
        let Some(overall) = validation.overall else {
            return format!(
                "The model could not be tested: that takes a readout in {LEAST_CONDITIONS} conditions, and the data have {}.",
                counted(validation.conditions.len(), "condition")
            );
        };
        let comparison = format!(
            "{} error than each readout's mean (MSE {} against {})",
            against_the_mean(overall.skill()),
            figure(overall.held_out_mse),
            figure(overall.baseline_mse)
        );
        let networks = format!("the networks alone have {}", against_the_mean(overall.networks_skill()));
        match overall.verdict {
            Verdict::Predictive => {
                format!("The model predicts conditions that it has not seen, with {comparison}; {networks}.")
            }
            Verdict::Weak => {
                format!("The model predicts unseen conditions only weakly, with {comparison}; {networks}.")
            }
            Verdict::None => format!(
                "The model finds no signal that predicts unseen conditions: it has {comparison}, as chance could give, so do not rely on its wiring."
            ),
        }
    }

    /// The verdict on each readout, with the share of the mean's error that is saved. Without a signal, what would help.
    pub fn grounds(&self) -> Vec<String> {
        let Fit { ensemble, validation, .. } = &self.fitted.fit;
        let tested = ensemble
            .labels()
            .readouts
            .iter()
            .zip(&validation.readouts)
            .filter_map(|(name, accuracy)| Some((name, (*accuracy)?)));
        let ranked = tested.sorted_by(|a, b| b.1.skill().total_cmp(&a.1.skill())).collect_vec();
        let kinds = [
            (Verdict::Predictive, "Predicted well"),
            (Verdict::Weak, "Predicted weakly"),
            (Verdict::None, "Not predicted"),
        ];
        let lines = kinds.into_iter().filter_map(|(verdict, heading)| {
            let named = |(name, accuracy): &(&String, Accuracy)| match verdict {
                Verdict::None => name.to_string(),
                _ => format!("{name} ({})", percent(accuracy.skill())),
            };
            let names =
                ranked.iter().filter(|(_, accuracy)| accuracy.verdict == verdict).map(named).collect_vec();
            let counts = (1..=names.len().min(LISTED)).rev();
            first_within(LINE, counts.map(|most| format!("{heading}: {}.", list_with(", ", most, &names))))
        });
        let remedy =
            (validation.verdict() != Verdict::Predictive && !validation.is_stopped).then(|| self.remedy());
        lines.filter(|_| validation.verdict() != Verdict::None).chain(remedy).collect()
    }

    fn remedy(&self) -> String {
        let (measurements, conditions) = (&self.fitted.measurements, &self.fitted.fit.validation.conditions);
        let has_replicates = !measurements
            .samples
            .iter()
            .map(|sample| (&sample.perturbation, sample.time.to_bits()))
            .all_unique();
        let has_control = conditions
            .iter()
            .any(|condition| condition.present().all(|cue| measurements.vehicles.contains(&cue)));
        let remedies = [
            Some(if has_replicates { "more replicates" } else { "replicates, to tell noise from signal" }),
            (!has_control).then_some("an untreated control"),
            Some("stronger cues, and each in several combinations"),
        ];
        format!("What would help: {}.", remedies.into_iter().flatten().format("; "))
    }

    /// What was fitted, and on which scale.
    pub fn scope(&self) -> String {
        let Fit { ensemble, validation, .. } = &self.fitted.fit;
        let times = match ensemble.times() {
            [time] => format!("time {time}"),
            times => counted(times.len(), "time"),
        };
        let (conditions, scale) = (counted(validation.conditions.len(), "condition"), ensemble.scale());
        let other =
            self.fitted.options.scale.is_none().then(|| self.spelling.spell(" ($scale changes that)"));
        format!("It was fitted to {conditions} at {times}, as {scale}{}.", other.unwrap_or_default())
    }

    /// For each species that probably lacks an input, its missing edges, the likeliest first.
    pub fn lacking(&self) -> Vec<Vec<&'a MissingEdge>> {
        let likely =
            self.fitted.fit.missing_edges.iter().filter(|missing| missing.target_probability >= LACKING);
        group_by(likely, |missing| &missing.edge.target).into_values().collect()
    }

    /// The likeliest edges that the prior lacks, if the model has earned a say.
    pub fn missing_edges(&self) -> Option<String> {
        let lacking = self.lacking();
        if lacking.is_empty() || self.fitted.fit.validation.verdict() == Verdict::None {
            return None;
        }
        let wordings = (1..=NAMED_SOURCES).rev().map(|sources| {
            let targets = lacking.iter().map(|edges| {
                let named = edges
                    .iter()
                    .take(sources)
                    .map(|one| format!("{} {}", one.edge, percent(one.probability)));
                format!(
                    "into {} ({}: {})",
                    edges[0].edge.target,
                    percent(edges[0].target_probability),
                    named.format(", or ")
                )
            });
            format!("The prior seems to lack an edge {}.", list_with("; ", NAMED_TARGETS, targets))
        });
        first_within(2 * LINE, wordings)
    }

    /// What the exact search under these levels proved.
    pub fn exact(&self, exact: &Exact) -> String {
        let learned = &exact.findings.learned;
        if !learned.family.is_proved() {
            return self.spelling.spell(
                "The exact search under these levels did not finish in its share of the work, so networks.csv is not proved \
                 optimal; `learn $levels=fitted` has no such limit.",
            );
        }
        let (count, tolerance) = (learned.family.value().count(), self.spelling.tolerance(learned.tolerance));
        format!(
            "Under these levels, the exact search found {} within `{tolerance}` of the optimum, and proved that there is no other.",
            counted(count, "network")
        )
    }
}
