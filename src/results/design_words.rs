//! A proposal in a biologist's words.

use itertools::Itertools;

use super::words::{Spelling, Written};
use crate::Outcome;
use crate::design::{Addition, Constraint, Cost, CueKind, Design, NoDesign, Objective, Proposal};
use crate::model::{Perturbation, Setup};
use crate::words::{counted, grouped, list_with};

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

/// What to add and what to inhibit, as the cells of a table.
fn cue_cells(setup: &Setup, perturbation: &Perturbation) -> [String; 2] {
    cue_names(setup, perturbation).map(|names| names.unwrap_or_else(|| "nothing".to_owned()))
}

pub(super) struct ProposalWords<'a> {
    pub proposal: &'a Proposal,
    pub spelling: Spelling,
}

impl ProposalWords<'_> {
    fn header(&self) -> &'static [&'static str] {
        match self.proposal.kind {
            CueKind::Treatments => &["Experiment", "Add", "Inhibit", "Readouts that will differ", "Pairs"],
            CueKind::Holds => &["Experiment", "Hold on", "Hold off", "Readouts that will differ", "Pairs"],
        }
    }

    /// What the first design achieves, or why there is none.
    pub fn answer(&self) -> String {
        let designs = self.proposal.designs.value();
        let refusal = || designs.reason().map(|reason| format!("No design: {}", self.explain(reason)));
        designs.first().map(|design| self.headline(&design)).or_else(refusal).unwrap_or_default()
    }

    pub fn tell(&self, written: &mut Written) {
        written.say(self.answer());
        if let Some(design) = self.proposal.designs.value().first() {
            written.table(self.header(), self.experiments(&design));
            written.say_all(self.cautions(&design).into_iter().chain(self.remarks(&design)));
        }
        self.suggest(written);
    }

    /// What else to measure or inhibit, if that was asked.
    pub fn suggest(&self, written: &mut Written) {
        if let Some((Outcome::Proved(suggestions), complete)) = &self.proposal.suggestions {
            if suggestions.is_empty() {
                let networks = if *complete { "family" } else { "networks listed" };
                written.say(format_args!("No further readout or inhibitor would split the {networks}."));
            } else {
                written.say("What would split the family further (all are in suggestions.csv):");
                let rows = suggestions.iter().take(LISTED).map(|suggestion| {
                    let verb = if suggestion.addition == Addition::Readout { "measure" } else { "inhibit" };
                    let change = format!("{verb} {}", suggestion.species);
                    vec![change, suggestion.behaviors.to_string(), format!("{:.2}", suggestion.information)]
                });
                written.table(&["Also", "Behaviours", "Bits gained"], rows);
            }
        }
    }

    pub fn headline(&self, design: &Design<'_>) -> String {
        let (pairs, size) = (self.proposal.designs.value().pairs(), design.experiments().len());
        let share = match self.proposal.unseparated.len() {
            0 if pairs == 1 => "the two behaviours".to_owned(),
            0 => format!("all {} of behaviours", counted(pairs, "pair")),
            left => format!("{} of the {} of behaviours", grouped(pairs - left), counted(pairs, "pair")),
        };
        let mut line = format!(
            "{} {} {share}",
            counted(size, "experiment"),
            if size == 1 { "separates" } else { "separate" }
        );
        if self.proposal.plan.options.redundancy.get() > 1 {
            line += &format!(", each in at least {} measurements", self.proposal.plan.options.redundancy);
        }
        if design.cost() > Cost::default() {
            line += &format!(", at a cost of {}", design.cost());
        }
        line + ":"
    }

    fn experiments(&self, design: &Design<'_>) -> Vec<Vec<String>> {
        let rows = design.experiments().iter().enumerate().map(|(index, experiment)| {
            let [add, inhibit] = cue_cells(&self.proposal.setup, &experiment.candidate);
            let readouts = self.proposal.setup.readouts().iter().zip(&experiment.differences);
            let differing = readouts.filter(|(_, pairs)| **pairs > 0).map(|(name, _)| name).join(", ");
            let mark = if self.proposal.repeats.contains(&index) { " (repeat)" } else { "" };
            vec![format!("{}{mark}", index + 1), add, inhibit, differing, experiment.pairs.to_string()]
        });
        rows.collect()
    }

    /// What must be known before the design is carried out.
    pub fn cautions(&self, design: &Design<'_>) -> Vec<String> {
        let (designs, setup) = (self.proposal.designs.value(), &self.proposal.setup);
        let mut remarks = Vec::new();
        if design.readouts().len() < setup.readouts().len() {
            let names = design.readouts().iter().map(|&readout| &setup.readouts()[readout]).join(", ");
            remarks.push(format!("Measure only {names}."));
        }
        if !setup.always_on().is_empty() {
            remarks.push(format!("Always on: {}.", setup.always_on().join(", ")));
        }
        if !self.proposal.repeats.is_empty() {
            remarks.push(
                self.spelling
                    .spell("A repeat is in the data already; `$done=DATA` leaves such experiments out."),
            );
        }
        if !self.proposal.unseparated.is_empty() {
            remarks.push(format!("Left unseparated: {}.", name_pairs(&self.proposal.unseparated)));
            let cause = match designs.inseparable() {
                [] => "No design separates every pair.".to_owned(),
                pairs if pairs == self.proposal.unseparated => {
                    "No allowed design separates these.".to_owned()
                }
                pairs => format!("No allowed design separates {}.", name_pairs(pairs)),
            };
            remarks.extend(
                self.proposal
                    .conflict
                    .is_some()
                    .then(|| format!("{cause} {}", self.spelling.spell(self.blame()))),
            );
        }
        if !self.proposal.complete {
            remarks
                .push("It is for the behaviours of an incomplete family, which may have others.".to_owned());
        }
        if designs.is_heuristic() {
            remarks.push("It comes from a heuristic, and is not proved to give the most.".to_owned());
        } else if !self.proposal.designs.is_proved() {
            remarks.push(
                "The search stopped at a limit: this is the best design found, and there may be better ones or more ties."
                    .to_owned(),
            );
        }
        remarks
    }

    /// The information that it gives, and the designs that are as good.
    pub fn remarks(&self, design: &Design<'_>) -> Vec<String> {
        let (designs, mut remarks) = (self.proposal.designs.value(), Vec::new());
        if self.proposal.plan.options.objective == Objective::Entropy {
            remarks.push(format!("The design is expected to give {:.3} bits.", design.information()));
        }
        if *designs.count() > 1_u8.into() {
            let listed = match self.proposal.plan.max_designs {
                most if *designs.count() > most.into() => {
                    self.spelling.spell(format_args!("the first {most}; see $max_designs"))
                }
                _ => "them all".to_owned(),
            };
            remarks.push(format!("{} designs tie (designs.csv has {listed}).", designs.count()));
            remarks.extend(self.alternatives(design));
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
                choices.iter().map(|choice| match cue_names(&self.proposal.setup, &choice.candidate) {
                    [None, None] => "no treatment".to_owned(),
                    [add, inhibit] => {
                        let steps = [
                            add.map(|names| format!("{} {names}", self.header()[1].to_lowercase())),
                            inhibit.map(|names| format!("{} {names}", self.header()[2].to_lowercase())),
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
    pub fn explain(&self, reason: &NoDesign) -> String {
        self.spelling.spell(match self.proposal.kind {
            CueKind::Treatments => self.explain_treatments(reason),
            CueKind::Holds => explain_holds(reason).to_owned(),
        })
    }

    fn explain_treatments(&self, reason: &NoDesign) -> String {
        let options = &self.proposal.plan.options;
        let relaxed = options.objective == Objective::Relaxed;
        let cause = match reason {
            NoDesign::OneBehavior => {
                let other = if self.proposal.suggestions.is_some() {
                    ""
                } else {
                    ", or ask with $suggest what else to measure or inhibit"
                };
                return format!(
                    "there is only one behaviour, so there is nothing to tell apart. Learn a wider family with $fit or $size{other}."
                );
            }
            NoDesign::Stopped => {
                return "the search stopped at a limit before it found one. Allow more time, or fewer cues with \
                        $stimuli and $inhibitors."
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
        let hopeless = matches!(reason, NoDesign::Inseparable(pairs) if pairs.len() == self.proposal.designs.value().pairs());
        let settle =
            options.objective == Objective::Differences && !hopeless && *reason != NoDesign::NoCandidates;
        let fallback = if settle { " `$objective=pairs` separates as many as can be." } else { "" };
        format!("{cause}. {}{fallback}", self.blame())
    }

    fn blame(&self) -> String {
        let Some(conflict) = &self.proposal.conflict else { return String::new() };
        let (candidates, options) = (&self.proposal.plan.candidates, &self.proposal.plan.options);
        let setting = |constraint: &Constraint| match constraint {
            Constraint::Experiments => format!("$nexp={}", options.max_experiments),
            Constraint::Budget => format!("$budget={}", options.budget.unwrap_or_default()),
            Constraint::DistinctInhibitors => {
                format!("$distinct_inhibitors={}", options.max_distinct_inhibitors.unwrap_or(0))
            }
            Constraint::Redundancy => format!("$redundancy={}", options.redundancy),
            Constraint::Done => "$done".to_owned(),
            Constraint::Incompatible => "the incompatible cues of $lab".to_owned(),
            Constraint::Unavailable => "the unavailable cues of $lab".to_owned(),
            Constraint::Inhibitors => format!("$inhibitors={}", candidates.max_inhibitors.unwrap_or(0)),
            Constraint::Stimuli => format!("$stimuli={}", candidates.max_stimuli.unwrap_or(0)),
            Constraint::List => "$list".to_owned(),
        };
        let enough =
            conflict.enough_experiments.map_or(String::new(), |size| format!(" `$nexp={size}` is enough."));
        match &conflict.constraints[..] {
            [] => {
                "No setting is to blame: with this setup they are one behaviour, so run `classify` on them."
                    .to_owned()
            }
            [only] => format!("It is ruled out by {} alone; loosen that first.{enough}", setting(only)),
            several => {
                format!(
                    "These conflict: {}; loosen at least one.{enough}",
                    several.iter().map(setting).join(", ")
                )
            }
        }
    }
}

fn explain_holds(reason: &NoDesign) -> &'static str {
    match reason {
        NoDesign::OneBehavior => {
            "there is only one behaviour, so there is nothing to tell apart. Raise $hold, or measure more species."
        }
        NoDesign::NoCandidates => "no experiment is allowed.",
        NoDesign::Inseparable(_) => {
            "some behaviours differ in too few decided values. `$objective=pairs` separates the others; \
             a higher $hold or $max_replicates may separate these."
        }
        NoDesign::OverLimits => {
            "no set of $nexp experiments will do. Allow more, or separate the most with `$objective=pairs`."
        }
        NoDesign::Stopped => {
            "the search stopped at a limit before it found one. Allow more time, or lower $hold."
        }
    }
}
