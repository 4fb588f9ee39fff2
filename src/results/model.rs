//! The model in a results folder, and the files of `predict` and `score` that are made with it.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;

use super::fitted::{MODEL, against_the_mean, figure};
use super::folder::Folder;
use super::words::Written;
use crate::ensemble::{Ensemble, Errors, Prediction, Scored};
use crate::formats::midas::Treatment;
use crate::formats::results::fitted::{self, Predicted};
use crate::formats::{networks, setup};
use crate::model::{Family, Labels, Measurements, Perturbation, Setup};
use crate::words::{counted, list, percent};

/// What a results folder predicts with.
#[derive(Clone, Debug)]
pub enum Model {
    /// The ensemble of fitted levels.
    Fitted(Box<Ensemble>),
    /// The family of binary levels, by its behaviours if the folder has them.
    Binary(Box<Family>, Setup),
}

impl Model {
    /// The cues and readouts.
    pub fn setup(&self) -> &Setup {
        match self {
            Self::Fitted(ensemble) => ensemble.setup(),
            Self::Binary(_, setup) => setup,
        }
    }

    /// What tables call them.
    pub fn labels(&self) -> Labels {
        match self {
            Self::Fitted(ensemble) => ensemble.labels().clone(),
            Self::Binary(_, setup) => Labels {
                cues: setup
                    .cues()
                    .map(|cue| Treatment::of(setup, cue).to_string().split_off("TR:".len()))
                    .collect(),
                readouts: setup.readouts().to_vec(),
            },
        }
    }
}

/// The results in the `predict.json` of a results folder.
#[derive(Serialize)]
struct PredictSummary {
    perturbations: usize,
    untested: usize,
    complete: bool,
}

/// The results in the `score.json` of an ensemble.
#[derive(Serialize)]
struct ScoreSummary {
    #[serde(flatten)]
    all: Errors,
    unseen: Option<Errors>,
    complete: bool,
}

/// The first of the files `names` that `folder` has.
fn first_of(folder: &Path, names: [&str; 2]) -> io::Result<PathBuf> {
    let found = names.into_iter().map(|name| folder.join(name)).find(|path| path.is_file());
    found.ok_or_else(|| {
        io::Error::other(format!("{} is no results folder of `run` or `learn`", folder.display()))
    })
}

impl Folder {
    /// Opens the model that `run` or `learn` saved in `folder`, and records its files as inputs.
    pub fn open_model(&mut self, folder: &Path) -> io::Result<Model> {
        if let Some(ensemble) = self.open_ensemble(folder)? {
            return Ok(Model::Fitted(Box::new(ensemble)));
        }
        let family = self.open(&first_of(folder, ["behaviors.csv", "networks.csv"])?, networks::read)?;
        if !family.complete {
            self.warn(format_args!(
                "the family in {} is marked as incomplete: the results hold only for the networks listed",
                folder.display()
            ));
        }
        Ok(Model::Binary(Box::new(family), self.open_setup(folder)?))
    }

    /// Opens the ensemble in `folder`; none if its levels are binary.
    pub fn open_ensemble(&mut self, folder: &Path) -> io::Result<Option<Ensemble>> {
        let path = folder.join(MODEL);
        let ensemble = path.is_file().then(|| self.open(&path, Ensemble::read)).transpose()?;
        if ensemble.as_ref().is_some_and(|ensemble| !ensemble.is_complete()) {
            self.warn(format_args!("the model in {} is from a run that was stopped early", folder.display()));
        }
        Ok(ensemble)
    }

    /// Opens the setup with which the family in `folder` was learned.
    pub fn open_setup(&mut self, folder: &Path) -> io::Result<Setup> {
        self.open(&first_of(folder, ["setup-learned.json", "setup.json"])?, setup::read)
    }

    /// Predicts `experiments` with `model`, each at its time, and saves that. A family gives its mean, with no interval.
    pub fn save_predictions(
        &mut self,
        model: &Model,
        experiments: &[(Perturbation, Option<f64>)],
        options: &impl Serialize,
    ) -> io::Result<Written> {
        let setup = model.setup();
        let rows = match model {
            Model::Fitted(ensemble) => {
                let predictions = ensemble.predict(experiments, &self.context).map_err(io::Error::other)?;
                let moved = experiments
                    .iter()
                    .zip(&predictions)
                    .filter_map(|((_, asked), own)| asked.filter(|&asked| asked != own.time));
                let moved = list(moved.sorted_by(f64::total_cmp).dedup());
                if !moved.is_empty() {
                    self.warn(format_args!("the model has no measurements at time {moved}; DA:ALL gives the nearest time that it has"));
                }
                let rows = experiments.iter().zip(predictions).map(
                    |((perturbation, _), Prediction { time, estimates, untested })| {
                        let column = |at: usize| {
                            estimates
                                .iter()
                                .map(|one| one.map(|one| [one.mean, one.low, one.high][at]))
                                .collect()
                        };
                        Predicted {
                            perturbation,
                            time: Some(time),
                            values: std::array::from_fn(column),
                            untested: setup.perturbation(untested),
                        }
                    },
                );
                rows.collect_vec()
            }
            Model::Binary(family, _) => {
                let perturbations =
                    experiments.iter().map(|(perturbation, _)| perturbation.clone()).collect_vec();
                let shares = crate::predict::predict(family, setup, &perturbations, &self.context)
                    .map_err(io::Error::other)?;
                let rows = experiments.iter().zip(shares.value()).map(|((perturbation, time), shares)| {
                    let (means, none) =
                        (shares.iter().map(|share| Some(share.mean)).collect(), vec![None; shares.len()]);
                    Predicted {
                        perturbation,
                        time: *time,
                        values: [means, none.clone(), none],
                        untested: setup.perturbation([]),
                    }
                });
                rows.collect_vec()
            }
        };
        let untested = rows.iter().filter(|row| row.untested.present().next().is_some()).count();
        let summary =
            PredictSummary { perturbations: rows.len(), untested, complete: rows.len() == experiments.len() };
        let (mut output, mut written) = (self.output("predict"), Written::new(summary.complete));
        written.say(format_args!(
            "{} has {}.",
            self.out.join("predictions.csv").display(),
            counted(rows.len(), "experiment")
        ));
        written.say_all((untested > 0).then(|| {
            format!("In {untested} of them, a cue is used as it never was in the data (ID:untested), so only the prior speaks for it.")
        }));
        output.write("predictions.csv", |out| {
            fitted::write_predictions(out, setup, &model.labels(), rows.into_iter())
        })?;
        output.finish(self, options, summary).map(|()| written)
    }

    /// Scores `ensemble` on `measurements`, and saves that.
    pub fn save_ensemble_scores(
        &mut self,
        ensemble: &Ensemble,
        measurements: &Measurements,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        let from = &measurements.setup;
        let is_used = |cue: &_| measurements.samples.iter().any(|sample| sample.perturbation.has(*cue));
        let unknown =
            from.cues().filter(|&cue| ensemble.setup().same_cue(from, cue).is_none()).filter(is_used);
        let unknown = list(unknown.map(|cue| &measurements.labels.cues[cue.index()]));
        if !unknown.is_empty() {
            self.warn(format_args!("left out the samples with cues that the model does not know: {unknown}"));
        }
        let scored = ensemble.score(measurements, &self.context).map_err(io::Error::other)?;
        let all = Errors::new(scored.iter())
            .ok_or_else(|| io::Error::other("the data have no value that the model predicts"))?;
        let (mut output, mut written) = (self.output("score"), Written::new(true));
        output.write("residuals.csv", |out| fitted::write_residuals(out, ensemble.labels(), &scored))?;
        output
            .write("residuals-by-readout.csv", |out| fitted::write_errors(out, ensemble.labels(), &scored))?;
        let of =
            |is_unseen| Errors::new(scored.iter().filter(move |one: &&Scored| one.is_unseen == is_unseen));
        written.say_all(of(true).map(|errors| {
            format!("On conditions that it has not seen, the model has {}.", describe(errors))
        }));
        written.say_all(of(false).map(|errors| {
            format!("On conditions that it was fitted to, which is no test, it has {}.", describe(errors))
        }));
        output.finish(self, options, ScoreSummary { all, unseen: of(true), complete: true }).map(|()| written)
    }
}

/// `errors`, as what a model has.
pub(super) fn describe(Errors { measurements, mse, baseline_mse, covered }: Errors) -> String {
    format!(
        "{} error than each readout's mean (MSE {} against {}), and {} of {} within their 90% intervals",
        against_the_mean(1.0 - mse / baseline_mse),
        figure(mse),
        figure(baseline_mse),
        percent(covered),
        counted(measurements, "value")
    )
}
