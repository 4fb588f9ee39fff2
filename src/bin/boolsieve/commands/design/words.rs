//! A proposal in a biologist's words.

use boolsieve::Outcome;
use boolsieve::design::{Addition, Constraint, Cost, Design, NoDesign, Objective};
use boolsieve::model::{Perturbation, Setup};
use boolsieve::words::{counted, grouped, list_with};
use itertools::Itertools;

use super::proposal::Proposal;
use crate::session::Session;

/// How many items a sentence or a cell lists.
const LISTED: usize = 8;

fn name_pairs(pairs: &[[usize; 2]]) -> String {
    let named = pairs.iter().map(|[one, other]| format!("{} and {}", one + 1, other + 1));
    format!("behaviours {} (numbered by their rows, from 1)", list_with("; ", LISTED, named))
}

/// The names of the stimuli and of the inhibitors, if there are any.
fn cue_names(setup: &Setup, perturbation: &Perturbation) -> [Option<String>; 2] {
    setup.describe(perturbation, ", ").map(|names| (!names.is_empty()).then_some(names))
}

/// What a design of `size` experiments achieves.
pub fn separation(size: usize, separated: usize, pairs: usize) -> String {
    let share = match pairs - separated {
        0 if pairs == 1 => "the two behaviours".to_owned(),
        0 => format!("all {} of behaviours", counted(pairs, "pair")),
        _ => format!("{} of the {} of behaviours", grouped(separated), counted(pairs, "pair")),
    };
    format!("{} {} {share}", counted(size, "experiment"), if size == 1 { "separates" } else { "separate" })
}

/// What to add and what to inhibit, as the cells of a table.
pub fn cue_cells(setup: &Setup, perturbation: &Perturbation) -> [String; 2] {
    cue_names(setup, perturbation).map(|names| names.unwrap_or_else(|| "nothing".to_owned()))
}

impl Proposal<'_> {
    pub const EXPERIMENTS: [&'static str; 5] =
        ["Experiment", "Add", "Inhibit", "Readouts that will differ", "Pairs"];

    /// What the first design achieves, or why there is none.
    pub fn answer(&self) -> String {
        let designs = self.designs.value();
        let refusal = || designs.reason().map(|reason| format!("No design: {}", self.explain(reason)));
        designs.first().map(|design| self.headline(&design)).or_else(refusal).unwrap_or_default()
    }

    pub fn print(&self, session: &Session) {
        session.say(self.answer());
        if let Some(design) = self.designs.value().first() {
            session.terminal.table(&Self::EXPERIMENTS, self.experiments(&design));
            self.remarks(&design).into_iter().for_each(|remark| session.say(remark));
        }
        if let Some(Outcome::Proved(suggestions)) = &self.suggestions {
            if suggestions.is_empty() {
                let networks =
                    if self.suggestions_are_complete == Some(true) { "family" } else { "networks listed" };
                session.say(format_args!("No further readout or inhibitor would split the {networks}."));
            } else {
                session.say("What would split the family further (all are in suggestions.csv):");
                let rows = suggestions.iter().take(LISTED).map(|suggestion| {
                    let verb = if suggestion.addition == Addition::Readout { "measure" } else { "inhibit" };
                    let change = format!("{verb} {}", suggestion.species);
                    vec![change, suggestion.behaviors.to_string(), format!("{:.2}", suggestion.information)]
                });
                session.terminal.table(&["Also", "Behaviours", "Bits gained"], rows);
            }
        }
    }

    fn headline(&self, design: &Design<'_>) -> String {
        let (pairs, size) = (self.designs.value().pairs(), design.experiments().len());
        let mut line = separation(size, pairs - self.unseparated.len(), pairs);
        if self.plan.options.redundancy.get() > 1 {
            line += &format!(", each in at least {} measurements", self.plan.options.redundancy);
        }
        line += &format!(", with {}", counted(design.differences(), "difference"));
        if design.cost() > Cost::default() {
            line += &format!(", at a cost of {}", design.cost());
        }
        line + ":"
    }

    pub fn experiments(&self, design: &Design<'_>) -> Vec<Vec<String>> {
        let rows = design.experiments().iter().zip(1..).map(|(experiment, number)| {
            let [add, inhibit] = cue_cells(&self.plan.setup, &experiment.candidate);
            let readouts = self.plan.setup.readouts().iter().zip(&experiment.differences);
            let differing = readouts.filter(|(_, pairs)| **pairs > 0).map(|(name, _)| name).join(", ");
            let mark = if self.is_repeat(&experiment.candidate) { " (repeat)" } else { "" };
            vec![format!("{number}{mark}"), add, inhibit, differing, experiment.pairs.to_string()]
        });
        rows.collect()
    }

    pub fn remarks(&self, design: &Design<'_>) -> Vec<String> {
        let (designs, setup) = (self.designs.value(), &self.plan.setup);
        let mut remarks = Vec::new();
        if design.readouts().len() < setup.readouts().len() {
            let names = design.readouts().iter().map(|&readout| &setup.readouts()[readout]).join(", ");
            remarks.push(format!("Measure only {names}."));
        }
        if !setup.always_on().is_empty() {
            remarks.push(format!("Always on: {}.", setup.always_on().join(", ")));
        }
        if design.candidates().any(|perturbation| self.is_repeat(perturbation)) {
            remarks.push(
                "A repeat is in the data already; `--done DATA` leaves such experiments out.".to_owned(),
            );
        }
        if *designs.count() > 1_u8.into() {
            let listed = match self.plan.max_designs {
                most if *designs.count() > most.into() => format!("the first {most}; see --max-designs"),
                _ => "them all".to_owned(),
            };
            remarks.push(format!("{} designs tie (designs.csv has {listed}).", designs.count()));
            remarks.extend(self.alternatives(design));
        }
        if !self.unseparated.is_empty() {
            remarks.push(format!("Left unseparated: {}.", name_pairs(&self.unseparated)));
            let cause = match designs.inseparable() {
                [] => "No design separates every pair.".to_owned(),
                pairs if pairs == self.unseparated => "No allowed design separates these.".to_owned(),
                pairs => format!("No allowed design separates {}.", name_pairs(pairs)),
            };
            remarks.extend(self.conflict.is_some().then(|| format!("{cause} {}", self.blame())));
        }
        if self.plan.options.objective == Objective::Entropy {
            remarks.push(format!("The design is expected to give {:.3} bits.", design.information()));
        }
        if designs.is_heuristic() {
            remarks.push("It comes from a heuristic, and is not proved to give the most.".to_owned());
        } else if !self.designs.is_proved() {
            remarks.push(
                "The search stopped at a limit: this is the best design found, and there may be better ones or more ties."
                    .to_owned(),
            );
        }
        remarks
    }

    /// A line for each set of experiments that others could replace.
    fn alternatives(&self, design: &Design<'_>) -> Vec<String> {
        let others = |index: usize| design.alternatives(design.experiments()[index]);
        let replaceable = (0..design.experiments().len()).filter(|&index| others(index).next().is_some());
        let sets = replaceable
            .into_group_map_by(|&index| others(index).next().map(std::ptr::from_ref))
            .into_values()
            .sorted();
        let lines = sets.map(|set| {
            let choices =
                set.iter().map(|&index| design.experiments()[index]).chain(others(set[0])).collect_vec();
            let described =
                choices.iter().map(|choice| match cue_names(&self.plan.setup, &choice.candidate) {
                    [None, None] => "no treatment".to_owned(),
                    [add, inhibit] => {
                        let steps = [
                            add.map(|names| format!("add {names}")),
                            inhibit.map(|names| format!("inhibit {names}")),
                        ];
                        steps.into_iter().flatten().join(" and ")
                    }
                });
            let numbers = set.iter().map(|index| index + 1).join(", ");
            let (plural, taken) =
                if set.len() == 1 { ("", String::new()) } else { ("s", format!("{} ", set.len())) };
            format!(
                "  Experiment{plural} {numbers}: any {taken}of these {}: {}",
                choices.len(),
                list_with(" | ", LISTED, described)
            )
        });
        lines.collect()
    }

    /// Why there is no design, and what to try.
    pub(super) fn explain(&self, reason: &NoDesign) -> String {
        let options = &self.plan.options;
        let relaxed = options.objective == Objective::Relaxed;
        let cause = match reason {
            NoDesign::OneBehavior => {
                let other = if self.plan.suggest {
                    ""
                } else {
                    ", or ask with --suggest what else to measure or inhibit"
                };
                return format!(
                    "there is only one behaviour, so there is nothing to tell apart. Learn a wider family with --fit or --size{other}."
                );
            }
            NoDesign::Stopped => {
                return "the search stopped at a limit before it found one. Allow more time, or fewer cues with \
                        --stimuli and --inhibitors."
                    .to_owned();
            }
            NoDesign::NoCandidates => "no experiment is allowed".to_owned(),
            NoDesign::Inseparable(pairs) if options.redundancy.get() > 1 && !relaxed => format!(
                "all allowed experiments together give fewer than {} differences between {}",
                options.redundancy,
                name_pairs(pairs)
            ),
            NoDesign::Inseparable(pairs) => format!("no allowed experiment separates {}", name_pairs(pairs)),
            NoDesign::OverLimits if relaxed => {
                format!(
                    "no allowed set of exactly {} shows a difference",
                    counted(options.max_experiments, "experiment")
                )
            }
            NoDesign::OverLimits if options.objective == Objective::Differences => {
                "no allowed set of experiments separates every pair of behaviours".to_owned()
            }
            NoDesign::OverLimits => {
                "no allowed set of experiments separates any pair of behaviours".to_owned()
            }
        };
        let hopeless =
            matches!(reason, NoDesign::Inseparable(pairs) if pairs.len() == self.designs.value().pairs());
        let settle =
            options.objective == Objective::Differences && !hopeless && *reason != NoDesign::NoCandidates;
        let fallback = if settle { " `--objective pairs` separates as many as can be." } else { "" };
        format!("{cause}. {}{fallback}", self.blame())
    }

    fn blame(&self) -> String {
        let Some(conflict) = &self.conflict else { return String::new() };
        let (candidates, options) = (&self.plan.candidates, &self.plan.options);
        let flag = |constraint: &Constraint| match constraint {
            Constraint::Experiments => format!("--nexp {}", options.max_experiments),
            Constraint::Budget => format!("--budget {}", options.budget.unwrap_or_default()),
            Constraint::DistinctInhibitors => {
                format!("--distinct-inhibitors {}", options.max_distinct_inhibitors.unwrap_or(0))
            }
            Constraint::Redundancy => format!("--redundancy {}", options.redundancy),
            Constraint::Done => "--done".to_owned(),
            Constraint::Incompatible => "the incompatible cues of --lab".to_owned(),
            Constraint::Unavailable => "the unavailable cues of --lab".to_owned(),
            Constraint::Inhibitors => format!("--inhibitors {}", candidates.max_inhibitors.unwrap_or(0)),
            Constraint::Stimuli => format!("--stimuli {}", candidates.max_stimuli.unwrap_or(0)),
            Constraint::List => "--list".to_owned(),
        };
        let enough =
            conflict.enough_experiments.map_or(String::new(), |size| format!(" `--nexp {size}` is enough."));
        match &conflict.constraints[..] {
            [] => "No flag is to blame: with this setup they are one behaviour, so run `classify` on them."
                .to_owned(),
            [only] => format!("It is ruled out by {} alone; loosen that first.{enough}", flag(only)),
            several => {
                format!(
                    "These conflict: {}; loosen at least one.{enough}",
                    several.iter().map(flag).join(", ")
                )
            }
        }
    }
}
