//! Saving a comparison of ensembles, with its report.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::tables;
use crate::cohorts::{Comparison, Difference, LEVEL, PERMUTATIONS};
use crate::ensemble::{Fit, Scale, Verdict};
use crate::report::{Page, cohort_edges};
use crate::results::fitted::against_the_mean;
use crate::results::{Folder, Written};
use crate::words::{counted, list, p_value};

/// How many edges are printed.
const SHOWN: usize = 10;
/// With fewer shared conditions than this, two cohorts have too few permutations to show anything.
const FEW_CONDITIONS: usize = 8;
const COHORTS: &[&str] = &["Cohort", "Verdict", "Error against the mean", "Folder"];
const EDGES: &[&str] = &["Edge", "Likely in", "Unlikely in", "p"];

const CAPTION: &str = "The probability that each edge carries a signal to a readout, in an ensemble fitted to each cohort \
                       alone. The edges that differ beyond chance come first, then those with a small p. This figure is cohort-edges.svg.";
const BETWEEN_COHORTS: &str = "Between cohorts, p is for the measurements that an edge governs, with each readout centred and \
                               scaled in each cohort. Each permutation reverses, in random conditions, how the cohorts depart from their mean. The edges \
                               of one route govern the same measurements, so which of them is to blame rests on their \
                               probabilities. A batch that changes how one cohort responds counts as a difference.";
const BETWEEN_GROUPS: &str =
    "Between groups, p is for an edge's mean probability, and whole cohorts were permuted among the groups.";

/// The results in `cohorts.json`.
#[derive(Serialize)]
struct Summary<'a> {
    levels: &'static str,
    cohorts: &'a [String],
    verdicts: Vec<Option<Verdict>>,
    shared_conditions: usize,
    permutations: usize,
    differing: Option<usize>,
    groups: Option<&'a [String]>,
    differing_between_groups: Option<usize>,
    complete: bool,
}

impl Folder {
    /// Saves `comparison`: its tables, figure and report, and a results folder for each cohort. One that
    /// was stopped has only the folders that were finished.
    pub fn save_comparison(
        &mut self,
        comparison: &Comparison,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        let Comparison { names, groups, fits, shared_conditions, complete, .. } = comparison;
        let grace = self.context.with_grace();
        let differences = complete.then(|| comparison.differences(&grace).ok()).flatten();
        cautions(comparison).for_each(|caution| self.warn(caution));
        let mut output = self.output("cohorts");
        output.write("cohorts.csv", |out| tables::write_verdicts(out, comparison))?;
        let are_plans_finished = self.write_cohort_folders(&mut output, comparison, &grace)?;

        let (mut page, mut written) =
            (Page::new("How the cohorts differ"), Written::new(differences.is_some() && are_plans_finished));
        let (mut findings, mut doubts) = ([None, None], None);
        if let Some(differences) = &differences {
            let figure = cohort_edges(differences, names, groups.as_ref());
            output
                .write("cohort-edges.csv", |out| tables::write_differences(out, comparison, differences))?;
            output.write("cohort-edges.svg", |out| writeln!(out, "{figure}"))?;
            findings =
                [Some(between_cohorts(comparison, differences)), between_groups(comparison, differences)];
            doubts = unsettled(differences);
            findings.iter().flatten().for_each(|finding| page.answer(&finding.sentence));
            doubts.iter().for_each(|sentence| page.text(sentence));
            page.figure(&figure, CAPTION);
        } else {
            let stopped = format!(
                "The comparison was stopped with {} of {} cohorts fitted, so no edge was tested.",
                fits.len(),
                names.len()
            );
            page.answer(&stopped);
            written.say(stopped);
        }
        page.section("The cohorts");
        page.text("A verdict says how well a cohort's model predicts conditions that it has not seen. Each folder has its own report.html, with the experiments to do next, and can be given to `boolsieve predict` and `boolsieve control`.");
        page.table(COHORTS, verdicts(comparison));
        written.table(COHORTS, verdicts(comparison));
        for Finding { heading, method, sentence, rows } in findings.iter().flatten() {
            page.section(heading);
            page.text(method);
            written.say(format_args!("\n{sentence}"));
            if !rows.is_empty() {
                page.table(EDGES, rows.clone());
                written.table(EDGES, rows.iter().take(SHOWN).cloned());
            }
        }
        written.say_all(doubts.map(|sentence| format!("\n{sentence}")));
        let report = output.write_report(page, self)?;
        written
            .say(format_args!("\nThe report is {}, and each cohort's folder has its own.", report.display()));

        let [differing, between_groups] = findings.map(|finding| finding.map(|finding| finding.rows.len()));
        let summary = Summary {
            levels: "fitted",
            cohorts: names,
            verdicts: (0..names.len())
                .map(|index| fits.get(&index).map(|fit| fit.validation.verdict()))
                .collect(),
            shared_conditions: *shared_conditions,
            permutations: PERMUTATIONS,
            differing,
            groups: groups.as_ref().map(|groups| groups.names()),
            differing_between_groups: between_groups,
            complete: written.finished,
        };
        output.finish(self, options, summary).map(|()| written)
    }
}

/// What weakens the comparison.
fn cautions(
    Comparison { names, fits, shared_conditions, uncommon, .. }: &Comparison,
) -> impl Iterator<Item = String> {
    let named = |test: fn(&Fit) -> bool| {
        fits.iter().filter(|(_, fit)| test(fit)).map(|(&index, _)| &names[index]).collect_vec()
    };
    let (blind, raw) = (
        named(|fit| fit.validation.verdict() == Verdict::None),
        named(|fit| fit.ensemble.scale() == Scale::Log),
    );
    let cautions = [
        (!blind.is_empty()).then(|| format!("no model was shown to predict these cohorts, so do not rely on their wiring: {}", list(blind))),
        (1..names.len()).contains(&raw.len()).then(|| format!("only these cohorts were taken for raw intensities, and fitted as logarithms: {}", list(raw))),
        (1..FEW_CONDITIONS).contains(shared_conditions).then(|| {
            format!("the cohorts share only {}, so even a large difference may not stand out from chance", counted(shared_conditions, "condition"))
        }),
        (!uncommon.is_empty()).then(|| {
            format!("not applied or measured in every cohort, which can by itself set an edge's probabilities apart: {}", list(uncommon))
        }),
    ];
    cautions.into_iter().flatten()
}

fn verdicts(Comparison { names, groups, fits, .. }: &Comparison) -> impl Iterator<Item = Vec<String>> {
    fits.iter().map(move |(&index, Fit { validation, .. })| {
        vec![
            groups
                .as_ref()
                .and_then(|groups| groups.of(index))
                .map_or(names[index].clone(), |group| format!("{} ({group})", names[index])),
            validation.verdict().to_string(),
            validation.overall.map_or("not tested".to_owned(), |overall| against_the_mean(overall.skill())),
            format!("cohort-{}", index + 1),
        ]
    })
}

/// What one of the two tests found.
struct Finding {
    heading: &'static str,
    method: &'static str,
    sentence: String,
    /// For each edge that differs.
    rows: Vec<Vec<String>>,
}

/// An edge, with the `names` of those whose `probabilities` are nearer the highest, and of the others.
fn row(own: &Difference, names: &[String], probabilities: &[f64], p: Option<f64>) -> Vec<String> {
    let middle =
        probabilities.iter().minmax().into_option().map_or(0.5, |(least, most)| least.midpoint(*most));
    let [likely, unlikely] = [true, false].map(|is_likely| {
        list(
            names
                .iter()
                .zip(probabilities)
                .filter(|(_, own)| (**own > middle) == is_likely)
                .map(|(name, _)| name),
        )
    });
    let edge = format!("{}{}", own.edge, if own.in_prior { "" } else { " (not in the prior)" });
    vec![edge, likely, unlikely, p.map(p_value).unwrap_or_default()]
}

fn differ(edges: usize, between: &str) -> String {
    let subject = match edges {
        0 => "No edge differs".to_owned(),
        1 => "1 edge differs".to_owned(),
        _ => format!("{edges} edges differ"),
    };
    format!("{subject} between {between} beyond chance.")
}

fn between_cohorts(
    Comparison { names, shared_conditions, .. }: &Comparison,
    differences: &[Difference],
) -> Finding {
    let rows = differences
        .iter()
        .filter(|own| own.differs)
        .map(|own| row(own, names, &own.probabilities, own.p_value))
        .collect_vec();
    let sentence = match shared_conditions {
        0 => "No two cohorts were measured in the same condition at the same time, so they cannot be tested against each other.".to_owned(),
        _ => differ(rows.len(), &format!("the {} cohorts", names.len())),
    };
    Finding { heading: "Between cohorts", method: BETWEEN_COHORTS, sentence, rows }
}

/// The edges whose values differ between cohorts, though the models do not blame them.
fn unsettled(differences: &[Difference]) -> Option<String> {
    let edges =
        list(differences.iter().filter(|own| own.values_differ() && !own.differs).map(|own| &own.edge));
    (!edges.is_empty()).then(|| {
        format!(
            "The values downstream of these edges seem to differ, but their probabilities do not settle it, so the \
             cause may be their strength or a nearby edge: {edges}."
        )
    })
}

fn between_groups(comparison: &Comparison, differences: &[Difference]) -> Option<Finding> {
    let groups = comparison.groups.as_ref()?;
    let rows = differences.iter().filter(|own| own.groups_differ);
    let rows = rows
        .map(|own| row(own, groups.names(), &groups.means(&own.probabilities), own.group_p_value))
        .collect_vec();
    let sentence = if rows.is_empty() && groups.least_p_value() > LEVEL {
        format!(
            "The groups are too small to show a difference: no data could give them a p below {}. Two groups need at least 3 and 4 cohorts.",
            p_value(groups.least_p_value())
        )
    } else {
        differ(rows.len(), &format!("the groups ({})", list(groups.names())))
    };
    Some(Finding { heading: "Between groups", method: BETWEEN_GROUPS, sentence, rows })
}
