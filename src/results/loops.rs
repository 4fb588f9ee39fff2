//! The files and the report of `refine` on a prior and measurements.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::folder::Folder;
use super::words::Written;
use crate::ensemble::{Accuracy, Verdict};
use crate::formats::feedback::attractors::write_edge_uses;
use crate::formats::feedback::{boolnet, models, rule_text};
use crate::learn::Problem;
use crate::model::{Prior, Sign};
use crate::refine::Learned;
use crate::report::{Graph, Page};
use crate::words::{counted, list_with, percent};

const FEEDBACK: &[&str] = &["Feedback edge", "Networks with it", "Networks in which it closes a loop"];

/// The most feedback edges that are printed.
const SHOWN: usize = 12;

impl Folder {
    /// Saves networks with feedback that were learned from measurements.
    pub fn save_loops(&mut self, found: &Learned, options: &impl Serialize) -> io::Result<Written> {
        let names = found.model.names();
        if !found.summary.finished {
            self.warn("the search was stopped; the networks are the best that it had found");
        }
        let feedback = found
            .edges
            .iter()
            .filter(|one| one.is_feedback)
            .sorted_by(|a, b| b.in_loop.total_cmp(&a.in_loop));
        let feedback = feedback.map(|one| {
            let arrow = if one.edge.sign == Sign::Positive { "->" } else { "-|" };
            let edge = format!("{}{arrow}{}", names.name(one.edge.source), names.name(one.edge.target));
            vec![edge, percent(one.frequency), percent(one.in_loop)]
        });
        let (feedback, verdict) = (feedback.collect_vec(), verdict(found));
        let (mut output, mut written) = (self.output("refine"), Written::new(found.summary.finished));
        output.write("refined.bnet", |out| boolnet::write_as_named(out, &found.model))?;
        output.write("models.csv", |out| models::write_weighted(out, &found.models))?;
        output.write("edges.csv", |out| write_edge_uses(out, found))?;
        let report = output.write_report(page(found, &verdict, &feedback), self)?;
        output.finish(self, options, &found.summary)?;

        written.say(verdict);
        if feedback.is_empty() {
            written.say("The prior has no loop between a cue and a readout.");
        } else {
            written.table(FEEDBACK, feedback.into_iter().take(SHOWN));
        }
        let model = self.out.join("refined.bnet");
        written.say(format_args!(
            "The most probable network is {}, and the report is {}.",
            model.display(),
            report.display()
        ));
        Ok(written)
    }
}

/// Where to turn, if the prior of `problem` has loops between its cues and readouts.
pub(super) fn untested_feedback(problem: &Problem) -> Option<String> {
    let prior = problem.candidates().prior().cut(problem.dataset().setup(), usize::MAX);
    let looped = prior.feedback_groups().concat();
    (!looped.is_empty()).then(|| {
        let through = list_with(", ", 1, looped);
        format!("The prior has feedback through {through}, which only `boolsieve refine` can test.")
    })
}

fn verdict(found: &Learned) -> String {
    let (scale, mse) = (found.summary.scale, found.summary.mse);
    let Some(Accuracy { verdict, held_out_mse, baseline_mse, .. }) = found.summary.accuracy else {
        return format!(
            "The best network fits with MSE {mse:.4} ({scale}). It was not cross-validated, so it may predict far worse."
        );
    };
    let verdict = match verdict {
        Verdict::Predictive => "The networks predict conditions that they have not seen",
        Verdict::Weak => "The networks predict a little of conditions that they have not seen",
        Verdict::None => {
            "The networks predict new conditions no better than the mean, so their edges are no evidence"
        }
    };
    format!(
        "{verdict}: held-out MSE {held_out_mse:.4}, against {baseline_mse:.4} for each readout's mean ({scale})."
    )
}

fn page(found: &Learned, verdict: &str, feedback: &[Vec<String>]) -> Page {
    let (mut page, names) = (Page::new("Networks with feedback"), found.model.names());
    page.answer(verdict);
    page.text(
        "`boolsieve run` with the same seed holds out the same conditions. Its `networks_mse` is the error to compare: \
         that of networks with no loop, and without the graded effects that it also fits.",
    );
    if !feedback.is_empty() {
        page.section("Feedback");
        page.text(
            "Each edge that leads back towards the stimuli, in a sample of probable networks. A loop that switches its \
             own cause off oscillates, and is read as half active.",
        );
        page.table(FEEDBACK, feedback.to_vec());
    }
    page.section("The wiring");
    let mut prior = Prior::default();
    found.edges.iter().for_each(|one| {
        prior.add_edge(names.name(one.edge.source), one.edge.sign, names.name(one.edge.target))
    });
    let shares = found.edges.iter().map(|one| one.frequency).collect_vec();
    let caption = format!(
        "A thicker edge is in more of the sample, which has {}.",
        counted(found.models.len(), "distinct network")
    );
    page.graph(Graph::of_prior(&prior, &found.setup, Some(&shares)), &caption);
    let rules = found
        .model
        .rules()
        .map(|(species, rule)| vec![names.name(species).to_owned(), rule_text(rule, names)]);
    page.table(&["Species", "Rule in the most probable network"], rules);
    page
}
