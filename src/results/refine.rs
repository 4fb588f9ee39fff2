//! The files and the report of `refine`.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::attractors::{MISMATCH_HEADER, mismatch_rows};
use super::folder::Folder;
use super::words::Written;
use crate::formats::feedback::attractors::{write_changes, write_findings};
use crate::formats::feedback::{boolnet, models, rule_text};
use crate::refine::{Refinement, RefinementSummary, RuleChange};
use crate::report::{Page, figures};
use crate::words::{counted, grouped, list, list_with, percent};

/// The most changes that are printed, and the most missed observations in the report.
const SHOWN: usize = 8;
const REPORTED: usize = 200;

impl Folder {
    /// Saves a refined model, with what changed and what is still missed.
    pub fn save_refinement(&mut self, found: &Refinement, options: &impl Serialize) -> io::Result<Written> {
        let (names, summary) = (found.model.names(), found.summary());
        if !found.kept.is_empty() {
            let kept = list(found.kept.iter().map(|&species| names.name(species)));
            self.warn(format_args!(
                "rules that stay as they are, since they are not monotone or are too large: {kept}"
            ));
        }
        if !found.finished {
            self.warn("the search was stopped; the model is the best that it had found");
        }
        let (mut output, mut written) = (self.output("refine"), Written::new(found.finished));
        output.write("refined.bnet", |out| boolnet::write_as_named(out, &found.model))?;
        output.write("changes.csv", |out| write_changes(out, found))?;
        output.write("values.csv", |out| write_findings(out, &found.after.findings, names))?;
        output.write("mismatches.csv", |out| write_findings(out, found.after.mismatches(), names))?;
        output.write("models.csv", |out| models::write_weighted(out, &found.models))?;
        let report = output.write_report(page(found, &summary), self)?;
        output.finish(self, options, &summary)?;

        written.say(answer(&summary));
        written.say(trust(&summary));
        let rows = found.changes.iter().take(SHOWN).map(|change| {
            let (species, new) = (names.name(change.species).into(), rule_text(&change.new, names));
            vec![species, new, worth(change), sureness(change.same), sureness(change.runs)]
        });
        if !found.changes.is_empty() {
            written.table(&["Species", "New rule", "Worth", "In equal models", "In runs"], rows);
        }
        let model = self.out.join("refined.bnet");
        written.say(format_args!(
            "The model is {}, and the report is {}.",
            model.display(),
            report.display()
        ));
        Ok(written)
    }
}

fn answer(
    &RefinementSummary { score, base_score, most, changes, optimal, .. }: &RefinementSummary,
) -> String {
    let standing = if optimal { "It agrees with every observation." } else { "A better model may exist." };
    match changes {
        0 => format!("No change was found that raises the score, which is {score:.3} of {most}. {standing}"),
        _ => format!(
            "With {} changed, the score goes from {base_score:.3} to {score:.3}, of {most}. {standing}",
            counted(changes, "rule")
        ),
    }
}

fn trust(summary: &RefinementSummary) -> String {
    let Some(held_out) = summary.cross_validated_score else {
        return "It was not cross-validated, so the score may overstate how well it predicts.".into();
    };
    let verdict = if held_out > summary.base_score + 1e-9 {
        "Expect that of new experiments, and not the fitted score"
    } else {
        "That is no better than the model as it was, so no change is shown to help on new experiments"
    };
    format!(
        "Refined without a fifth of the conditions at a time, it scores {held_out:.3} on those left out. {verdict}."
    )
}

fn worth(change: &RuleChange) -> String {
    change.worth.map_or("not known".into(), |worth| format!("{worth:.2}"))
}

fn sureness(share: Option<f64>) -> String {
    share.map_or("not known".into(), percent)
}

fn page(found: &Refinement, summary: &RefinementSummary) -> Page {
    let (mut page, names) = (Page::new("The refined model"), found.model.names());
    page.answer(answer(summary));
    page.text(trust(summary));
    let share = |score: f64| format!("{score:.1} ({})", percent(score / summary.most));
    let mut facts = vec![("Score before", share(summary.base_score)), ("Score after", share(summary.score))];
    facts.extend(summary.cross_validated_score.map(|score| ("Cross-validated", share(score))));
    facts.push(("Observations missed", format!("{} of {}", summary.mismatches, found.after.findings.len())));
    page.facts(&facts);

    if !found.changes.is_empty() {
        page.section("What changed");
        page.text(
            "A change is worth what the score loses when it alone is undone, and it gains and loses the observations \
             with these IDs. One that is worth nothing only makes the rule simpler, or more like those of published models.",
        );
        let ids = |rows: &[usize]| {
            list_with(", ", 6, rows.iter().map(|&row| &found.after.findings[row].observation.id))
        };
        let rows = found.changes.iter().map(|change| {
            let old = change.old.as_ref().map_or("no rule".into(), |rule| rule_text(rule, names));
            let (species, new) = (names.name(change.species).into(), rule_text(&change.new, names));
            vec![species, worth(change), old, new, ids(&change.gained), ids(&change.lost)]
        });
        page.table(&["Species", "Worth", "Old rule", "New rule", "Gains", "Loses"], rows);
    }
    if found.changes.iter().any(|change| change.same.is_some()) {
        page.section("How sure each change is");
        let shares = found
            .changes
            .iter()
            .filter_map(|change| Some((names.name(change.species).to_owned(), change.same?)));
        page.figure(
            &figures::frequencies(shares, "equally good models"),
            format_args!(
                "How many of {} with the same score have each new rule. They are a sample, and are in models.csv; \
                 `boolsieve design --dynamics attractors` finds the experiments that tell them apart.",
                counted(summary.models, "model")
            ),
        );
        page.text("Models from one run are alike. A rule that independent runs agree on is surer.");
        let rows = found.changes.iter().map(|change| {
            let shares = [change.same, change.changed, change.runs].map(sureness);
            [names.name(change.species).to_owned()].into_iter().chain(shares).collect()
        });
        page.table(
            &["Species", "Models with this rule", "Models with any new rule", "Runs with this rule"],
            rows,
        );
    }
    if summary.mismatches > 0 {
        page.section("What is still missed");
        page.text("A prediction is the mean over the attractors: 0 is off, 1 is on, and 0.5 may be an oscillation. mismatches.csv has every row.");
        page.table(MISMATCH_HEADER, mismatch_rows(&found.after).into_iter().take(REPORTED));
    }
    page.section("The search");
    let scores =
        summary.run_scores.iter().sorted_by(|a, b| b.total_cmp(a)).map(|score| format!("{score:.3}"));
    page.text(format_args!(
        "It tried {} models. Its independent runs scored {}.",
        grouped(summary.tried),
        list(scores)
    ));
    page
}
