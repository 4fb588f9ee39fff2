//! The files of `design`, for either dynamics.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::design_words::ProposalWords;
use super::folder::Folder;
use super::output::Output;
use super::words::Written;
use crate::Outcome;
use crate::design::{Cost, CueKind, Method, Objective, Proposal};
use crate::formats::experiments::{designs, suggestions};
use crate::infer::{BehaviorSummary, Behaviors};
use crate::model::{Cue, Perturbation};

/// How many unseparated pairs `design.json` names.
const LISTED_PAIRS: usize = 10_000;

/// The results in `design.json`, which are those of the first design. Numbers count from 1.
#[derive(Default, Serialize)]
pub(super) struct DesignSummary {
    #[serde(flatten)]
    classified: Option<BehaviorSummary>,
    perturbations: usize,
    differences: u64,
    designs: String,
    designs_listed: usize,
    pairs: Option<usize>,
    pairs_separated: usize,
    optimal: bool,
    heuristic: bool,
    method: Option<Method>,
    stimuli: usize,
    inhibitors: usize,
    complete: bool,
    suggestions_complete: Option<bool>,
    objective: Option<Objective>,
    cost: Cost,
    information: f64,
    distinct_inhibitors: usize,
    readouts: Vec<String>,
    repeats: Vec<usize>,
    unseparated: Vec<[usize; 2]>,
    inseparable: Vec<[usize; 2]>,
    reason: Option<String>,
}

impl DesignSummary {
    pub fn not_attempted(reason: String) -> Self {
        Self { designs: "0".to_owned(), reason: Some(reason), ..Self::default() }
    }
}

impl Folder {
    /// Saves `proposal`. For networks with feedback, `classified` says how they were grouped.
    pub fn save_proposal(
        &mut self,
        proposal: &Proposal,
        classified: Option<&Outcome<Behaviors>>,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        let mut output = self.output("design");
        let mut written = Written::new(proposal.is_finished() && classified.is_none_or(Outcome::is_proved));
        let classified = classified.map(|behaviors| behaviors.value().summary());
        let summary = DesignSummary { classified, ..self.write_proposal(&mut output, proposal)? };
        output.finish(self, options, summary)?;
        ProposalWords { proposal, spelling: self.spelling }.tell(&mut written);
        Ok(written)
    }

    pub(super) fn write_proposal(
        &mut self,
        output: &mut Output,
        proposal: &Proposal,
    ) -> io::Result<DesignSummary> {
        let (Proposal { setup, plan, .. }, found) = (proposal, proposal.designs.value());
        let designs_listed = output.write("designs.csv", |out| match proposal.kind {
            CueKind::Treatments => designs::write(out, found, setup, plan.max_designs),
            CueKind::Holds => {
                let headings = setup.stimuli().iter().map(|name| format!("SET:{name}")).collect_vec();
                let value = |held: &Perturbation, column: usize| {
                    let [on, off] = [column, headings.len() + column].map(|cue| held.has(Cue::new(cue)));
                    (on || off).then_some(on)
                };
                designs::write_with(out, found, &headings, setup.readouts(), plan.max_designs, value)
            }
        })?;
        match &proposal.suggestions {
            Some((Outcome::Proved(found), _)) => {
                output.write("suggestions.csv", |out| suggestions::write(out, found))?
            }
            Some(_) => self.warn(self.spelling.spell("$suggest was stopped, so there is no suggestions.csv")),
            None => {}
        }

        let (first, perturbations) = (found.first(), proposal.perturbations());
        let (stimuli, inhibitors): (Vec<Cue>, Vec<Cue>) =
            perturbations.iter().flat_map(Perturbation::present).partition(|&cue| setup.is_stimulus(cue));
        let numbered = |pairs: &[[usize; 2]]| {
            pairs.iter().take(LISTED_PAIRS).map(|pair| pair.map(|index| index + 1)).collect()
        };
        let readouts = first.iter().flat_map(|design| design.readouts());
        Ok(DesignSummary {
            classified: None,
            perturbations: perturbations.len(),
            differences: first.as_ref().map_or(0, |design| design.differences()),
            designs: found.count().to_string(),
            designs_listed,
            pairs: Some(found.pairs()),
            pairs_separated: first.as_ref().map_or(0, |_| found.pairs() - proposal.unseparated.len()),
            optimal: proposal.designs.is_proved(),
            heuristic: found.is_heuristic(),
            method: found.method(),
            stimuli: stimuli.len(),
            inhibitors: inhibitors.len(),
            complete: proposal.complete,
            suggestions_complete: proposal.suggestions.as_ref().map(|(_, complete)| *complete),
            objective: Some(plan.options.objective),
            cost: first.as_ref().map(|design| design.cost()).unwrap_or_default(),
            information: first.as_ref().map_or(0.0, |design| design.information()),
            distinct_inhibitors: inhibitors.iter().unique().count(),
            readouts: readouts.map(|&readout| setup.readouts()[readout].clone()).collect(),
            repeats: proposal.repeats.iter().map(|index| index + 1).collect(),
            unseparated: numbered(&proposal.unseparated),
            inseparable: numbered(found.inseparable()),
            reason: found
                .reason()
                .map(|reason| ProposalWords { proposal, spelling: self.spelling }.explain(reason)),
        })
    }
}
