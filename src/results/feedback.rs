//! The files of `simulate`, `score`, `sensitivity` and `classify` for networks with feedback.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::folder::Folder;
use super::words::Written;
use crate::Outcome;
use crate::formats::feedback::{models, results, rule_text};
use crate::infer::{Behaviors, Effect, Sensitivity, SensitivitySummary};
use crate::model::Names;
use crate::model::feedback::Rule;
use crate::simulate::feedback::{Comparison, Score, ScoreSummary, Simulation, SimulationSummary};
use crate::words::{counted, list};

/// The most mismatches that are printed.
const SHOWN: usize = 20;

/// A rule as a printed table shows it.
pub(super) fn shown(rule: Option<&Rule>, names: &Names) -> String {
    rule.map_or("(no rule)".into(), |rule| rule_text(rule, names))
}

impl Folder {
    /// Saves what a model did in each condition.
    pub fn save_simulation(&mut self, found: &Simulation, options: &impl Serialize) -> io::Result<Written> {
        let SimulationSummary { species, conditions, replicates, rounds, ref unsettled, complete, .. } =
            found.summary;
        let replicates = counted(replicates, "replicate");
        if !complete {
            let all = counted(found.conditions.rows.len(), "condition");
            self.warn(format_args!(
                "stopped with {conditions} of {all}, and {replicates} in the one that has the fewest"
            ));
        }
        if !unsettled.is_empty() {
            self.warn(format!(
                "not settled after {rounds} rounds: {} (in {}); they oscillate, or need more {}",
                list(unsettled.iter().flat_map(|one| &one.species).unique()),
                list(unsettled.iter().map(|one| &one.condition)),
                self.spelling.spell("$rounds")
            ));
        }
        let (mut output, mut written) = (self.output("simulate"), Written::new(complete));
        output.write("simulation.csv", |out| results::write_simulation(out, found))?;
        if found.courses.iter().any(|course| !course.trajectory.is_empty()) {
            output.write("trajectory.csv", |out| results::write_trajectory(out, found))?;
        }
        output.finish(self, options, &found.summary)?;
        written.say(format_args!(
            "Simulated {species} species in {}: {replicates} of {}. The values are in {}.",
            counted(conditions, "condition"),
            counted(rounds, "round"),
            self.out.join("simulation.csv").display()
        ));
        Ok(written)
    }

    /// Saves a p-score, with every value that went into it.
    pub fn save_p_score(&mut self, score: &Score, options: &impl Serialize) -> io::Result<Written> {
        let summary @ ScoreSummary { values, mismatches, undecided, complete, .. } = score.summary();
        if !complete {
            let all = score.conditions.measurements();
            self.warn(format_args!("stopped after {values} of {all} values; the score holds only for those"));
        }
        if undecided > 0 {
            self.warn(self.spelling.spell(format_args!(
                "values too near the edge of a level to decide, which count as the level nearer to what is \
                 expected: {undecided}; a higher $max_replicates may decide them"
            )));
        }
        let (mut output, mut written) = (self.output("score"), Written::new(complete));
        output.write("values.csv", |out| results::write_comparisons(out, &score.comparisons, score))?;
        output.write("mismatches.csv", |out| results::write_comparisons(out, score.mismatches(), score))?;
        output.finish(self, options, summary)?;

        let verdict =
            |p: f64| format!("p-score {p:.4}: {mismatches} of {values} values differ from those expected.");
        written.say_all(score.p_score.map(verdict));
        let rows =
            score.mismatches().take(SHOWN).map(|Comparison { condition, species, expected, reading }| {
                let (condition, species) =
                    (score.conditions.rows[*condition].name.clone(), score.species.name(*species).into());
                let (value, level) = (format!("{:.3}", reading.value), reading.levels.to_string());
                vec![condition, species, expected.value().to_string(), value, level]
            });
        if mismatches > 0 {
            written.table(&["condition", "species", "expected", "value", "level"], rows);
        }
        Ok(written)
    }

    /// Saves the effect of each single change to a model.
    pub fn save_sensitivity(&mut self, found: &Sensitivity, options: &impl Serialize) -> io::Result<Written> {
        let summary @ SensitivitySummary { changes, harmless, .. } = found.summary();
        if !found.complete {
            self.warn("stopped before every change was tried; responses are relative to those that were");
        }
        let (mut output, mut written) = (self.output("sensitivity"), Written::new(found.complete));
        output.write("sensitivity.csv", |out| results::write_sensitivity(out, found))?;
        output.finish(self, options, summary)?;

        written.say_all(
            found
                .p_score
                .map(|p| format!("p-score {p:.4}. Of {changes} changes, {harmless} leave it no worse.")),
        );
        let kinds = found.harmful().chunk_by(|effect| effect.change.kind());
        let worst = kinds
            .into_iter()
            .flat_map(|(_, kind)| kind.sorted_by(|a, b| b.p_score.total_cmp(&a.p_score)).take(3));
        let rows = worst.map(|Effect { change, species, rule, p_score, .. }| {
            let (species, rule) = (found.species.name(*species), shown(rule.as_ref(), &found.species));
            vec![change.kind().into(), species.into(), rule, format!("{p_score:.4}")]
        });
        if harmless < changes {
            written.say("The most harmful of each kind:");
            written.table(&["change", "species", "becomes", "p-score"], rows);
        }
        Ok(written)
    }

    /// Saves a model for each behaviour, and the behaviour of each model.
    pub fn save_model_behaviors(
        &mut self,
        found: &Outcome<Behaviors>,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        let (mut output, behaviors) = (self.output("classify"), found.value());
        output.write("behaviors.csv", |out| models::write_weighted(out, &behaviors.representatives))?;
        output.write("membership.csv", |out| results::write_membership(out, behaviors))?;
        output.finish(self, options, behaviors.summary())?;
        Ok(Written::new(found.is_proved()))
    }
}
