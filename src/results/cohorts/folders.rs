//! The results folder of each cohort: its model, its next experiments and its report, as `run` gives them.

use std::io;

use crate::Context;
use crate::cohorts::Comparison;
use crate::ensemble::{EnsembleOptions, Verdict};
use crate::formats::results::edges;
use crate::formats::results::form::Form;
use crate::formats::setup;
use crate::plan::{self, End};
use crate::report::Page;
use crate::results::advice::Advice;
use crate::results::fitted::{FittedWords, write_fit};
use crate::results::plan::PlanWords;
use crate::results::{Folder, Output};
use crate::study::Fitted;

const INSTRUCTIONS: &str = "Fill in next-experiments.csv on the scale of the data, and add it to this cohort's data in `boolsieve run`.";

impl Folder {
    /// Writes the folders, and says whether every plan was finished.
    pub(super) fn write_cohort_folders(
        &self,
        output: &mut Output,
        Comparison { fits, data, seed, .. }: &Comparison,
        context: &Context,
    ) -> io::Result<bool> {
        let (asked, silent) =
            (plan::Options { seed: *seed, ..plan::Options::default() }, context.clone().silent());
        let mut is_finished = true;
        for ((index, fit), cohort) in fits.iter().zip(data.values()) {
            let (folder, ensemble) = (format!("cohort-{}/", index + 1), &fit.ensemble);
            let ranking = &plan::rank(fit, &cohort.measurements, &asked, &silent);
            let plan = PlanWords { ranking, ensemble, spelling: self.spelling };
            is_finished &= ranking.end != End::Stopped;

            write_fit(output, &folder, fit)?;
            output.write(&format!("{folder}edges.csv"), |out| {
                edges::write(out, &ensemble.prior(), &[], &ensemble.edges())
            })?;
            output.write(&format!("{folder}setup.json"), |out| setup::write(out, ensemble.setup()))?;
            plan.write(output, &folder)?;
            if !ranking.experiments.is_empty() {
                output.write(&format!("{folder}next-experiments.csv"), |out| {
                    Form::of_ranking(ranking, ensemble).write(out, cohort.cell_line.as_deref())
                })?;
            }

            let fitted = &Fitted {
                fit: fit.clone(),
                measurements: cohort.measurements.clone(),
                options: EnsembleOptions::default(),
            };
            let (words, verdict) =
                (FittedWords { fitted, spelling: self.spelling }, fit.validation.verdict());
            let mut page = Page::new(&format!("What to measure next in {}", cohort.name));
            page.verdict(verdict, &words.verdict(), &words.grounds());
            page.warn(&self.warnings);
            // The remarks on the list are about settings of `run`.
            let advice = Advice { remarks: Vec::new(), ..Advice::of_ranking(plan, verdict != Verdict::None) };
            advice.show(&mut page, ensemble.setup(), Some(INSTRUCTIONS));
            words.explain(&mut page);
            output.write(&format!("{folder}report.html"), |out| write!(out, "{page}"))?;
        }
        Ok(is_finished)
    }
}
