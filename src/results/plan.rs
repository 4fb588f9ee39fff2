//! The ranked plan in a biologist's words, and its files.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::misses::amount;
use super::output::Output;
use super::words::Spelling;
use crate::ensemble::{Ensemble, NamedEdge};
use crate::formats::midas::Treatment;
use crate::formats::table::Writer;
use crate::model::{Cue, Perturbation};
use crate::plan::{Decision, End, Plate, Purpose, Ranked, Ranking, Well};
use crate::study::Study;
use crate::words::{list, percent};

/// The word for an edge whose probability is below each bound. Above the last it is confirmed.
const STANDINGS: [(f64, &str); 4] = [(0.1, "ruled out"), (0.35, "unlikely"), (0.65, "open"), (0.9, "likely")];

/// Its part of `run.json`.
#[derive(Serialize)]
pub(super) struct PlanSummary<'a> {
    candidates: usize,
    end: End,
    plate: Option<Plate>,
    experiments: Vec<ExperimentSummary<'a>>,
}

#[derive(Serialize)]
struct ExperimentSummary<'a> {
    cues: Vec<String>,
    time: f64,
    gain: f64,
    repeat: bool,
    untested: Vec<String>,
    readouts: Vec<&'a str>,
    decides: Vec<DecisionSummary<'a>>,
}

#[derive(Serialize)]
struct DecisionSummary<'a> {
    edge: String,
    missing: bool,
    probability: f64,
    readout: &'a str,
    with: f64,
    without: f64,
    if_with: f64,
    if_without: f64,
}

/// A ranking, and the ensemble that it came from.
#[derive(Clone, Copy)]
pub(super) struct PlanWords<'a> {
    pub ranking: &'a Ranking,
    pub ensemble: &'a Ensemble,
    pub spelling: Spelling,
}

impl<'a> PlanWords<'a> {
    /// Those of `study`, if its advice is a ranking.
    pub fn of(study: &'a Study, spelling: Spelling) -> Option<Self> {
        Some(Self { ranking: study.ranking.as_ref()?, ensemble: &study.fit()?.ensemble, spelling })
    }

    /// What the data call `cue`.
    fn cue(&self, cue: Cue) -> String {
        Treatment::parse(&self.ensemble.labels().cues[cue.index()]).name
    }

    /// What the data call the readout at `position`.
    pub fn readout(&self, position: usize) -> &'a str {
        &self.ensemble.labels().readouts[position]
    }

    fn chosen(&self, perturbation: &Perturbation) -> impl Iterator<Item = Cue> {
        perturbation.present().filter(|cue| !self.ranking.background.contains(cue))
    }

    /// The stimuli and the inhibitors of `perturbation`, without the background.
    pub fn cues(&self, perturbation: &Perturbation) -> [String; 2] {
        [true, false].map(|kind| {
            let cues =
                self.chosen(perturbation).filter(|&cue| self.ensemble.setup().is_stimulus(cue) == kind);
            let names = cues.map(|cue| self.cue(cue)).join(" + ");
            if names.is_empty() { "nothing".to_owned() } else { names }
        })
    }

    /// The clearer outcome first, and then the other. `name` spells the edge.
    pub fn decision(&self, decision: &Decision, name: fn(&NamedEdge) -> String) -> String {
        let &Decision { ref edge, readout, with, without, if_with, if_without, .. } = decision;
        let mut outcomes = [(without, with, if_without), (with, without, if_with)];
        outcomes.sort_by(|one, other| (other.2 - 0.5).abs().total_cmp(&(one.2 - 0.5).abs()));
        let [(value, standing), (other_value, other_standing)] =
            outcomes.map(|(value, other, probability)| {
                let word = STANDINGS
                    .iter()
                    .find(|(bound, _)| probability < *bound)
                    .map_or("confirmed", |(_, word)| word);
                // A sample cannot show that anything is certain.
                let probability = percent(probability.clamp(1e-3, 1.0 - 1e-3));
                (
                    format!(
                        "{} ({})",
                        if value < other { "low" } else { "high" },
                        amount(self.ensemble.scale(), value)
                    ),
                    format!("{word} ({probability})"),
                )
            });
        let edge = if decision.is_missing { format!("the new edge {}", name(edge)) } else { name(edge) };
        format!(
            "if {} is {value}, {edge} is {standing}; if {other_value}, {other_standing}",
            self.readout(readout)
        )
    }

    /// What `experiment` is for, if it decides no edge.
    pub fn other_purpose(&self, experiment: &Ranked) -> String {
        let Some((&readout, expected)) = experiment.readouts.first().zip(experiment.expected) else {
            return "explores, since no readout can be predicted yet".to_owned();
        };
        let [low, high] = [expected.low, expected.high].map(|value| amount(self.ensemble.scale(), value));
        format!(
            "no edge by itself; it pins down {}, expected between {low} and {high}",
            self.readout(readout)
        )
    }

    /// Each decision of `experiment` or, if it has none, what else it is for.
    fn purposes(&self, experiment: &Ranked) -> Vec<String> {
        match &experiment.decides[..] {
            [] => vec![self.other_purpose(experiment)],
            decisions => {
                decisions.iter().map(|decision| self.decision(decision, NamedEdge::to_string)).collect()
            }
        }
    }

    /// That it is a repeat, and which of its cues are new.
    pub fn notes(&self, experiment: &Ranked) -> Vec<String> {
        let untested = experiment.untested.iter().map(|&cue| match experiment.perturbation.has(cue) {
            true => format!("{} is untested", self.cue(cue)),
            false => format!("untested without {}", self.cue(cue)),
        });
        experiment.is_repeat.then(|| "repeat".to_owned()).into_iter().chain(untested).collect()
    }

    /// Why the list is no longer, and what else goes into the wells.
    pub fn ending(&self) -> String {
        let Ranking { experiments, end, background, rows, .. } = self.ranking;
        let reason = self.spelling.spell(match end {
            End::LittleGain => "Further experiments would add little; $nexp asks for more.",
            End::Count => "$nexp sets the length of the list.",
            End::Stopped => "The run was stopped before the list was complete.",
            End::Budget if experiments.is_empty() => "No experiment is within the budget.",
            End::Budget => "The budget pays for no more.",
            End::Plate => "The plate holds no more.",
            End::Candidates if experiments.is_empty() => {
                "No experiment is allowed; see $list, $done and $lab."
            }
            End::Candidates => "No other allowed experiment is of use.",
        });
        let used = background.iter().filter(|&&cue| rows.iter().any(|row| row.perturbation.has(cue)));
        match list(used.map(|&cue| self.cue(cue))) {
            names if names.is_empty() => reason,
            names => format!("{reason} The form also has {names}, as in the earlier samples."),
        }
    }

    pub fn summary(&self) -> PlanSummary<'a> {
        let &Ranking { candidates, end, plate, ref experiments, .. } = self.ranking;
        let decision = |own: &Decision| DecisionSummary {
            edge: own.edge.to_string(),
            missing: own.is_missing,
            probability: own.probability,
            readout: self.readout(own.readout),
            with: own.with,
            without: own.without,
            if_with: own.if_with,
            if_without: own.if_without,
        };
        let experiments = experiments.iter().map(|own| ExperimentSummary {
            cues: self.chosen(&own.perturbation).map(|cue| self.cue(cue)).collect(),
            time: own.time,
            gain: own.gain,
            repeat: own.is_repeat,
            untested: own.untested.iter().map(|&cue| self.cue(cue)).collect(),
            readouts: own.readouts.iter().map(|&readout| self.readout(readout)).collect(),
            decides: own.decides.iter().map(decision).collect(),
        });
        PlanSummary { candidates, end, plate, experiments: experiments.collect() }
    }

    /// Writes `plan.csv` and, for a plate, `plate-map.csv`, with `prefix` before each name.
    pub fn write(&self, output: &mut Output, prefix: &str) -> io::Result<()> {
        output.write(&format!("{prefix}plan.csv"), |out| self.write_list(out))?;
        let plate = self.ranking.plate.filter(|_| !self.ranking.rows.is_empty());
        plate.map_or(Ok(()), |plate| {
            output.write(&format!("{prefix}plate-map.csv"), |out| self.write_map(out, plate))
        })
    }

    fn write_list(&self, out: impl io::Write) -> io::Result<()> {
        let mut table = Writer::new(
            out,
            ["rank", "stimuli", "inhibitors", "time", "gain", "readouts", "notes", "decides"],
        )?;
        for (experiment, rank) in self.ranking.experiments.iter().zip(1..) {
            table.number(rank)?;
            self.cues(&experiment.perturbation).iter().try_for_each(|names| table.text(names))?;
            table.number(experiment.time)?;
            table.decimals([Some(experiment.gain)])?;
            table.text(&experiment.readouts.iter().map(|&readout| self.readout(readout)).join("; "))?;
            table.text(&self.notes(experiment).join("; "))?;
            table.text(&self.purposes(experiment).join(" | "))?;
            table.end_row()?;
        }
        table.finish()
    }

    /// A cell for each well, as the plate lies on the bench.
    fn write_map(&self, out: impl io::Write, plate: Plate) -> io::Result<()> {
        let columns = (1..=plate.columns()).map(|column| column.to_string());
        let mut table = Writer::new(out, ["row".to_owned()].into_iter().chain(columns))?;
        for row in 0..plate.rows() {
            table.text(&Well { row, column: 0 }.letter().to_string())?;
            for column in 0..plate.columns() {
                let sample =
                    self.ranking.rows.iter().find(|sample| sample.well == Some(Well { row, column }));
                let content = sample.map(|sample| {
                    let rank = self
                        .ranking
                        .experiments
                        .iter()
                        .position(|own| own.perturbation == sample.perturbation);
                    let label = match (sample.purpose, rank) {
                        (Purpose::Proposed | Purpose::Replicate, Some(rank)) => {
                            format!("experiment {}", rank + 1)
                        }
                        (purpose, _) => purpose.role().to_owned(),
                    };
                    let cues = sample.perturbation.present().map(|cue| self.cue(cue)).join(" + ");
                    format!("{label}: {} at {}", if cues.is_empty() { "nothing" } else { &cues }, sample.time)
                });
                table.text(&content.unwrap_or_default())?;
            }
            table.end_row()?;
        }
        table.finish()
    }
}
