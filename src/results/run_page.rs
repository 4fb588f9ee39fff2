//! What a study says, in its report and in the terminal alike: the verdict, what to do next, and the grounds.
//!
//! The terminal gets one screen of it, and the report the rest.

use itertools::Itertools;

use super::advice::{Advice, Step};
use super::exact::ExactWords;
use super::words::Written;
use crate::report::Page;
use crate::study::Study;
use crate::words::LISTED;

const COLUMNS: &[&str] = &["No.", "Add", "Inhibit", "Time", "Watch", "Why"];
const TERMINAL_COLUMNS: &[&str] = &["No.", "Add", "Inhibit", "Time", "Watch", "Decides"];
/// The most experiments in the terminal.
const TERMINAL_EXPERIMENTS: usize = 10;
/// The room under “Watch”, in characters: in the report, and in the terminal.
const WATCH_WIDTH: usize = 60;
const TERMINAL_WATCH_WIDTH: usize = 26;

/// A study whose files have been written.
pub(super) struct Briefing<'a> {
    pub study: &'a Study,
    pub exact: &'a ExactWords<'a>,
    pub advice: Advice,
    /// What to do with the form, if there is one.
    pub instructions: Option<&'a str>,
    pub is_finished: bool,
}

impl Briefing<'_> {
    /// What stands right under the verdict.
    fn grounds(&self) -> Vec<String> {
        let Some(fitted) = self.exact.family.fitted else {
            return self
                .exact
                .poor_readouts()
                .into_iter()
                .chain(self.exact.family.reason())
                .chain(self.exact.comparison())
                .collect();
        };
        let foresight = self.study.foresight.map(|errors| {
            format!(
                "On the new conditions, the model of the earlier round had {}.",
                super::model::describe(errors)
            )
        });
        fitted.grounds().into_iter().chain([fitted.scope()]).chain(foresight).collect()
    }

    fn caution(&self) -> Option<String> {
        (!self.is_finished).then(|| "The run stopped at a limit, so these results are partial.".to_owned())
    }

    /// The cells of the step at `index`. It names the readouts that fit in `width`, and at least one.
    fn row(&self, index: usize, step: &Step, width: usize, last: String) -> Vec<String> {
        let watch = (1..=step.watch.len().min(width)).map(|count| step.watch[..count].join(", "));
        let watch = watch.reduce(|fewer, more| if more.chars().count() <= width { more } else { fewer });
        let [add, inhibit] =
            step.cues.clone().map(|names| if names.is_empty() { "–".to_owned() } else { names });
        vec![self.advice.label(index), add, inhibit, step.time.to_string(), watch.unwrap_or_default(), last]
    }

    pub fn tell(&self, written: &mut Written) {
        let Advice { headline, experiments, controls, remarks, .. } = &self.advice;
        written.say(self.exact.verdict().1);
        written.say_all(self.caution().into_iter().chain(self.grounds()));
        match self.exact.family.fitted {
            Some(fitted) => written.say_all(fitted.missing_edges()),
            None => self.exact.tell(written),
        }
        written.say(format_args!("\n{headline}"));
        if !experiments.is_empty() {
            let columns =
                TERMINAL_COLUMNS.len() - usize::from(experiments.iter().all(|step| step.brief.is_empty()));
            let rows = experiments.iter().take(TERMINAL_EXPERIMENTS).zip(0..).map(|(step, index)| {
                self.row(index, step, TERMINAL_WATCH_WIDTH, step.brief.clone())[..columns].to_vec()
            });
            written.table(&TERMINAL_COLUMNS[..columns], rows);
            if experiments.len() > TERMINAL_EXPERIMENTS {
                written.say(format_args!(
                    "The report has the other {}.",
                    experiments.len() - TERMINAL_EXPERIMENTS
                ));
            }
            let named = controls.iter().map(|step| &step.brief).unique().join("; ");
            written.say_all((!named.is_empty()).then(|| format!("Controls: {named}.")));
        }
        written.say_all(remarks.iter().cloned().chain(self.instructions.map(str::to_owned)));
        self.exact.suggest(written);
    }

    pub fn page(&self) -> Page {
        let (mut page, (verdict, sentence)) = (Page::new("What to measure next"), self.exact.verdict());
        page.verdict(verdict, &sentence, &self.grounds());
        page.warn(self.caution().as_slice());
        self.list(&mut page);
        match self.exact.family.fitted {
            None => self.exact.explain(&mut page, &self.study.round),
            Some(fitted) => {
                fitted.explain(&mut page);
                page.section("The exact search");
                page.text(fitted.exact(&self.study.exact));
            }
        }
        page
    }

    fn list(&self, page: &mut Page) {
        let Advice { headline, experiments, controls, readouts, remarks, plate } = &self.advice;
        page.section("The experiments");
        page.answer(headline);
        if experiments.is_empty() {
            return;
        }
        let is_all = readouts.len() == self.study.round.problem.dataset().setup().readouts().len();
        let which = if is_all && readouts.len() > LISTED {
            format!("all {} readouts", readouts.len())
        } else {
            readouts.join(", ")
        };
        page.text(format_args!(
            "In each sample, measure {which}. Those under “Watch” tell most. Rows marked C are controls."
        ));
        let steps = experiments.iter().chain(controls).zip(0..);
        let mut rows =
            steps.map(|(step, index)| self.row(index, step, WATCH_WIDTH, step.why.join("\n"))).collect_vec();
        let controls = rows.split_off(experiments.len());
        page.experiments(COLUMNS, rows, controls);
        remarks.iter().map(String::as_str).chain(self.instructions).for_each(|sentence| page.text(sentence));
        if !plate.is_empty() {
            page.subsection("The plate");
            page.text("Each well has the number of its row in the list.");
            let label = |step: &Option<usize>| step.map(|index| self.advice.label(index)).unwrap_or_default();
            page.plate(&plate.iter().map(|row| row.iter().map(label).collect()).collect_vec());
        }
    }
}
