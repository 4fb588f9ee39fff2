//! The list of what to do next as a table: in a terminal, and in a report.

use itertools::Itertools;

use super::advice::{Advice, Step};
use super::words::Written;
use crate::model::Setup;
use crate::report::Page;
use crate::words::LISTED;

const COLUMNS: &[&str] = &["No.", "Add", "Inhibit", "Time", "Watch", "Why"];
const TERMINAL_COLUMNS: &[&str] = &["No.", "Add", "Inhibit", "Time", "Watch", "Decides"];
/// The most experiments in the terminal.
const TERMINAL_EXPERIMENTS: usize = 10;
/// The room under “Watch”, in characters: in the report, and in the terminal.
const WATCH_WIDTH: usize = 60;
const TERMINAL_WATCH_WIDTH: usize = 26;

impl Advice {
    /// The cells of the step at `index`. It names the readouts that fit in `width`, and at least one.
    fn row(&self, index: usize, step: &Step, width: usize, last: String) -> Vec<String> {
        let watch = (1..=step.watch.len().min(width)).map(|count| step.watch[..count].join(", "));
        let watch = watch.reduce(|fewer, more| if more.chars().count() <= width { more } else { fewer });
        let [add, inhibit] =
            step.cues.clone().map(|names| if names.is_empty() { "–".to_owned() } else { names });
        vec![self.label(index), add, inhibit, step.time.to_string(), watch.unwrap_or_default(), last]
    }

    /// The list for a terminal, and the `instructions` for its form.
    pub fn tell(&self, written: &mut Written, instructions: Option<&str>) {
        let Self { headline, experiments, controls, remarks, .. } = self;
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
        written.say_all(remarks.iter().cloned().chain(instructions.map(str::to_owned)));
    }

    /// The same as a section of a report.
    pub fn show(&self, page: &mut Page, setup: &Setup, instructions: Option<&str>) {
        let Self { headline, experiments, controls, readouts, remarks, plate } = self;
        page.section("The experiments");
        page.answer(headline);
        if experiments.is_empty() {
            return;
        }
        let is_all = readouts.len() == setup.readouts().len();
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
        remarks.iter().map(String::as_str).chain(instructions).for_each(|sentence| page.text(sentence));
        if !plate.is_empty() {
            page.subsection("The plate");
            page.text("Each well has the number of its row in the list.");
            let label = |step: &Option<usize>| step.map(|index| self.label(index)).unwrap_or_default();
            page.plate(&plate.iter().map(|row| row.iter().map(label).collect()).collect_vec());
        }
    }
}
