//! The list of what to do next, in a biologist's words: each experiment and control, and why it is there.

use itertools::Itertools;

use super::design_words::ProposalWords;
use super::exact::ExactWords;
use super::plan::PlanWords;
use crate::ensemble::Verdict;
use crate::model::Perturbation;
use crate::plan::{Purpose, Ranked, Ranking, Row};
use crate::report::Graph;
use crate::study::Study;
use crate::words::{counted, list};

/// One row of the list.
pub(super) struct Step {
    /// The stimuli and the inhibitors, each empty if there is none.
    pub cues: [String; 2],
    pub time: f64,
    /// The readouts that tell most.
    pub watch: Vec<String>,
    /// For the terminal: the edge at stake, or the kind of control.
    pub brief: String,
    /// Why it is on the list, for the report.
    pub why: Vec<String>,
}

/// The one list of a study.
#[derive(Default)]
pub(super) struct Advice {
    /// What the list achieves, or why there is none.
    pub headline: String,
    pub experiments: Vec<Step>,
    pub controls: Vec<Step>,
    /// What to measure in each.
    pub readouts: Vec<String>,
    pub remarks: Vec<String>,
    /// For each well, by row and column, its position among the experiments and then the controls.
    pub plate: Vec<Vec<Option<usize>>>,
}

impl Step {
    fn new(cues: [String; 2], time: f64, why: &str) -> Self {
        Self { cues, time, watch: Vec::new(), brief: String::new(), why: vec![why.to_owned()] }
    }
}

impl Advice {
    /// The label of the step at `index` among the experiments and then the controls.
    pub fn label(&self, index: usize) -> String {
        match index.checked_sub(self.experiments.len()) {
            None => (index + 1).to_string(),
            Some(control) => format!("C{}", control + 1),
        }
    }

    /// The exact design, with its `controls`.
    fn of_design(exact: &ExactWords<'_>, time: f64, controls: Vec<Step>) -> Self {
        let words = match &exact.exact.proposal {
            Ok(proposal) => ProposalWords { proposal, spelling: exact.spelling },
            Err(shortfall) => {
                return Self {
                    headline: format!("No design: {}.", exact.shortfall(shortfall)),
                    ..Self::default()
                };
            }
        };
        let (setup, designs) = (&words.proposal.setup, words.proposal.designs.value());
        let name = |&readout: &usize| setup.readouts()[readout].clone();
        let Some(design) = designs.first() else {
            return Self { headline: words.answer(), ..Self::default() };
        };
        let experiments = design.experiments().iter().enumerate().map(|(index, experiment)| {
            let is_repeat = words.proposal.repeats.contains(&index);
            let why = format!(
                "Tells apart {} of behaviours.{}",
                counted(experiment.pairs, "pair"),
                if is_repeat { " A repeat of an earlier experiment." } else { "" }
            );
            let watch =
                design.readouts().iter().filter(|&&readout| experiment.differences[readout] > 0).map(name);
            let brief = if is_repeat { "(repeat)" } else { "" }.to_owned();
            Step {
                watch: watch.collect(),
                brief,
                ..Step::new(setup.describe(&experiment.candidate, " + "), time, &why)
            }
        });
        Self {
            headline: words.headline(&design),
            experiments: experiments.collect(),
            controls,
            readouts: design.readouts().iter().map(name).collect(),
            remarks: words.cautions(&design),
            plate: Vec::new(),
        }
    }

    /// The ranking of `study` or, without one, its exact design.
    pub fn new(study: &Study, exact: &ExactWords<'_>) -> Self {
        if let Some((plan, fit)) = PlanWords::of(study, exact.spelling).zip(study.fit()) {
            return Self::of_ranking(plan, fit.validation.verdict() != Verdict::None);
        }
        let (setup, form) = (study.round.problem.dataset().setup(), study.form());
        let rows = form.as_ref().map_or(&[][..], |form| form.rows());
        let controls =
            controls(rows).map(|row| Step::control(row, setup.describe(&row.perturbation, " + "), &[]));
        Self::of_design(exact, study.round.time, controls.collect())
    }

    /// A model that has no signal has not earned a say on what an outcome would mean.
    pub fn of_ranking(plan: PlanWords<'_>, has_signal: bool) -> Self {
        let Ranking { experiments, rows, plate, readouts, .. } = plan.ranking;
        if experiments.is_empty() {
            return Self { headline: plan.ending(), ..Self::default() };
        }
        let cues = |perturbation: &Perturbation| {
            plan.cues(perturbation).map(|names| if names == "nothing" { String::new() } else { names })
        };
        let name = |&readout: &usize| plan.readout(readout).to_owned();
        let steps = experiments.iter().map(|own| {
            let (decision, notes) = (own.decides.first().filter(|_| has_signal), plan.notes(own));
            let aim = match decision {
                Some(decision) => plan.decision(decision, Graph::edge_name),
                None if has_signal => plan.other_purpose(own),
                None => "looks for a signal".to_owned(),
            };
            let why = [aim].into_iter().chain((!notes.is_empty()).then(|| notes.join("; ")));
            let edge = decision.into_iter().map(|decision| decision.edge.to_string());
            Step {
                cues: cues(&own.perturbation),
                time: own.time,
                watch: own.readouts.iter().map(name).collect(),
                brief: edge.chain(own.is_repeat.then(|| "(repeat)".to_owned())).join(" "),
                // Each starts with a word of ours, which is ASCII.
                why: why.map(|line| format!("{}{}.", line[..1].to_uppercase(), &line[1..])).collect(),
            }
        });

        let listed = experiments.iter().map(|own| (&own.perturbation, own.time));
        let listed = listed.chain(controls(rows).map(|row| (&row.perturbation, row.time))).collect_vec();
        let mut wells = plate.map_or(Vec::new(), |plate| vec![vec![None; plate.columns()]; plate.rows()]);
        for (row, well) in rows.iter().filter_map(|row| Some((row, row.well?))) {
            wells[well.row][well.column] =
                listed.iter().position(|&one| one == (&row.perturbation, row.time));
        }
        let undecided = (has_signal && experiments.iter().all(|own| own.decides.is_empty()))
            .then(|| "None of them decides an edge by itself; they improve the predictions.".to_owned());
        Self {
            headline: format!(
                "{} to do next, the most informative first:",
                counted(experiments.len(), "experiment")
            ),
            experiments: steps.collect(),
            controls: controls(rows)
                .map(|row| Step::control(row, cues(&row.perturbation), experiments))
                .collect(),
            readouts: readouts.iter().map(name).collect(),
            remarks: undecided.into_iter().chain([plan.ending()]).collect(),
            plate: wells,
        }
    }
}

/// The controls among `rows`, each once.
fn controls(rows: &[Row]) -> impl Iterator<Item = &Row> {
    let controls = rows.iter().filter(|row| !matches!(row.purpose, Purpose::Proposed | Purpose::Replicate));
    controls.unique_by(|row| (&row.perturbation, row.time.to_bits()))
}

impl Step {
    /// A matched control names the `experiments` that it is for.
    fn control(
        Row { purpose, perturbation, time, .. }: &Row,
        cues: [String; 2],
        experiments: &[Ranked],
    ) -> Self {
        let matched = experiments
            .iter()
            .positions(|own| own.control.as_ref() == Some(perturbation) && own.time == *time);
        let (brief, why) = match purpose {
            Purpose::Untreated => ("untreated", "Untreated control."),
            Purpose::InhibitorAlone => ("each inhibitor alone", "The inhibitor alone."),
            Purpose::Bridge => ("a bridge", "Bridge: a repeat that shows whether the batches agree."),
            Purpose::TimeZero => ("time 0", "The resting state."),
            _ => (
                "the same without inhibitors",
                &format!("No. {} without inhibitors.", list(matched.map(|index| index + 1)))[..],
            ),
        };
        Self { brief: brief.to_owned(), ..Self::new(cues, *time, why) }
    }
}
