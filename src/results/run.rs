//! Saving a study, with its report and the form for the bench, and opening it for the next round.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::advice::Advice;
use super::exact::ExactSummary;
use super::fitted::{FittedSummary, MODEL};
use super::folder::{Folder, cannot};
use super::output::{Manifest, Output};
use super::plan::{PlanSummary, PlanWords};
use super::run_page::Briefing;
use super::words::Written;
use crate::ensemble::{Ensemble, Errors};
use crate::formats::results::form::Purpose;
use crate::formats::{networks, setup};
use crate::learn::Cutoff;
use crate::model::Family;
use crate::simulate::Wiring;
use crate::study::{Previous, Round, Study};

/// The results in `run.json`.
#[derive(Serialize)]
struct RunSummary<'a> {
    complete: bool,
    time: f64,
    #[serde(flatten)]
    fitted: Option<FittedSummary<'a>>,
    foresight: Option<Errors>,
    #[serde(flatten)]
    exact: ExactSummary<'a>,
    plan: Option<PlanSummary<'a>>,
    next_experiments: Option<FormSummary>,
}

#[derive(Serialize)]
struct FormSummary {
    file: String,
    rows: Vec<Purpose>,
    #[serde(skip)]
    instructions: String,
}

impl Folder {
    /// Saves the files of `learn`, `classify`, `design` and `run`, listing at most `max_networks`.
    pub fn save_study(
        &mut self,
        study: &Study,
        max_networks: usize,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        let (exact, mut steps) = self.write_exact(&study.exact, study.round.fitted.as_ref(), max_networks)?;
        let (mut run, mut written) = (
            self.output("run"),
            Written::new(study.is_finished() && (study.is_exact_limited || exact.family.is_finished())),
        );
        let form = self.write_form(&mut run, study)?;
        // A blank form that was added gave no data, so filling it in outdates nothing.
        let forms = run.records();
        self.inputs.retain(|input| forms.iter().all(|form| form.sha256 != input.sha256));

        let plan = PlanWords::of(study, self.spelling);
        plan.iter().try_for_each(|plan| plan.write(&mut run, ""))?;
        let briefing = Briefing {
            study,
            exact: &exact,
            advice: Advice::new(study, &exact),
            instructions: form.as_ref().map(|form| &form.instructions[..]),
            is_finished: written.finished,
        };
        briefing.tell(&mut written);
        written.say_all(super::loops::untested_feedback(&study.round.problem));
        written.say(format_args!("The report is {}.", run.write_report(briefing.page(), self)?.display()));

        let (complete, time) = (written.finished, study.round.time);
        steps.push((
            run,
            serde_json::to_value(RunSummary {
                complete,
                time,
                fitted: exact.family.fitted.map(|fitted| fitted.summary()),
                foresight: study.foresight,
                exact: exact.summary(),
                plan: plan.map(|plan| plan.summary()),
                next_experiments: form,
            })?,
        ));
        // Each step records the files of the earlier ones as inputs, so that whoever replaces one is told
        // what no longer matches. Going backwards spares this run that warning about its own results.
        self.inputs.extend(steps.iter().flat_map(|(output, _)| output.records()));
        for (output, results) in steps.into_iter().rev() {
            self.inputs.truncate(self.inputs.len() - output.records().len());
            output.finish(self, options, results)?;
        }
        Ok(written)
    }

    /// Writes the form for the next experiments, under the first name that holds nothing of the user's.
    fn write_form(&mut self, output: &mut Output, study: &Study) -> io::Result<Option<FormSummary>> {
        let Round { cell_line, tables, .. } = &study.round;
        let (Some(form), mut text) = (study.form(), Vec::new()) else { return Ok(None) };
        form.write(&mut text, cell_line.as_deref())?;

        let first = "next-experiments.csv";
        let mut names = std::iter::once(first.to_owned())
            .chain((2..).map(|number| format!("next-experiments-{number}.csv")));
        let file = names.find(|name| output.can_replace(name, &text)).expect("a folder is finite");
        let add = self.spelling.spell("$add");
        if file != first && *tables < 2 {
            let path = self.out.join(first);
            self.warn(format_args!(
                "{} has been edited and stays as it is; its values count only with {add}",
                path.display()
            ));
        }
        output.write(&file, |out| out.write_all(&text))?;

        let instructions = format!(
            "Fill in {0} on the scale of the data, and run again with `{add}{1}{0}`.",
            self.out.join(&file).display(),
            self.spelling.equals
        );
        Ok(Some(FormSummary {
            file,
            rows: form.rows().iter().map(|row| row.purpose).collect(),
            instructions,
        }))
    }

    /// Opens the study that was saved in `folder`, which may be this one, for a later round to compare with.
    pub fn open_previous(&self, folder: &Path) -> io::Result<Previous> {
        #[derive(Deserialize)]
        struct Learned {
            tolerance: Cutoff,
            #[serde(flatten)]
            files: Manifest,
        }
        // The files are recorded apart, since the next study may replace them and would then seem out of date.
        let mut saved = Self::new(folder, &self.context);
        let learned: Learned =
            saved.open(&folder.join("learn.json"), |bytes| serde_json::from_slice(bytes))?;
        let classified: Manifest =
            saved.open(&folder.join("classify.json"), |bytes| serde_json::from_slice(bytes))?;
        let written = |name| learned.files.outputs.iter().find(|file| file.path == name);
        if !written("networks.csv")
            .is_some_and(|list| classified.inputs.iter().any(|input| input.sha256 == list.sha256))
        {
            let cause =
                format!("the behaviours in {} are not those of the family learned there", folder.display());
            return Err(io::Error::other(cause));
        }
        let setup = saved.open(
            &folder.join(written("setup-learned.json").map_or("setup.json", |file| &file.path)),
            setup::read,
        )?;
        let ensemble = written(MODEL).map(|_| saved.open(&folder.join(MODEL), Ensemble::read)).transpose()?;
        // Beside an ensemble, the exact search may not have got as far as behaviours.
        let path = folder.join("behaviors.csv");
        let behaviors = if ensemble.is_some() && !path.exists() {
            Family::default()
        } else {
            saved.open(&path, networks::read)?
        };
        let wiring = Wiring::new(&behaviors.catalog, &setup);
        let acyclic =
            behaviors.members.iter().try_for_each(|member| wiring.circuit(&member.network).map(drop));
        acyclic.map_err(io::Error::other).map_err(cannot("use", &folder.join("behaviors.csv")))?;
        Ok(Previous {
            folder: folder.to_owned(),
            files: saved.inputs,
            tolerance: learned.tolerance,
            behaviors,
            setup,
            ensemble,
        })
    }
}
