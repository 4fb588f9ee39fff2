//! The answer of a design, and its files.

use anyhow::Result;
use boolsieve::design::{self, Conflict, Designs, Done, NoDesign, Objective, Options, Suggestion};
use boolsieve::formats::experiments::{designs, suggestions};
use boolsieve::model::{Catalog, Cue, Family, Perturbation};
use boolsieve::{Context, Outcome};
use itertools::Itertools;
use serde_json::Value;

use super::plan::Plan;
use crate::output::Output;
use crate::session::{Session, Status};
use crate::summary::{joined, object};

/// How many unseparated pairs `design.json` names.
const LISTED_PAIRS: usize = 10_000;

/// The best designs under a [`Plan`], with what is needed to explain them.
pub struct Proposal<'a> {
    pub designs: Outcome<Designs>,
    pub(super) plan: &'a Plan,
    /// The pairs that the first design leaves unseparated.
    pub(super) unseparated: Vec<[usize; 2]>,
    /// What stands in the way of a design, or of one that separates every pair.
    pub(super) conflict: Option<Conflict>,
    pub(super) suggestions: Option<Outcome<Vec<Suggestion>>>,
    /// Whether they cover every network of the family.
    pub(super) suggestions_are_complete: Option<bool>,
    /// The experiments in the data.
    pub(super) data: Option<Done<'a>>,
    complete: bool,
}

impl Plan {
    /// Just the designs, without the further searches that explain them.
    pub fn design(&self, behaviors: &Family, context: &Context) -> Result<Outcome<Designs>> {
        Ok(design::design(behaviors, &self.setup, &self.candidates, &self.options, context)?)
    }

    pub fn propose(&self, behaviors: &Family, context: &Context) -> Result<Proposal<'_>> {
        let designs = self.design(behaviors, context)?;
        let unseparated = designs.value().first().map(|design| design.unseparated()).unwrap_or_default();
        let settled = is_settled(&designs);
        let blocked = match designs.value().reason() {
            Some(NoDesign::OneBehavior | NoDesign::Stopped) => None,
            Some(_) => Some(self.options.clone()),
            None if unseparated.is_empty() || self.options.objective == Objective::Relaxed => None,
            None => Some(Options { objective: Objective::Differences, ..self.options.clone() }),
        };
        let conflict = blocked.filter(|_| settled).map(|mut options| {
            if !designs.value().inseparable().is_empty() && options.objective == Objective::Differences {
                // Limits on the whole design cannot be to blame, which a short search might not show.
                (options.max_experiments, options.budget, options.max_distinct_inhibitors) =
                    (usize::MAX, None, None);
            }
            design::conflict(behaviors, &self.setup, &self.candidates, &options, &context.clone().silent())
        });
        Ok(Proposal {
            designs,
            plan: self,
            unseparated,
            conflict,
            suggestions: None,
            suggestions_are_complete: None,
            data: None,
            complete: behaviors.complete,
        })
    }
}

impl Proposal<'_> {
    /// Marks the proposed experiments that are among `done` as repeats.
    pub fn mark_repeats(&mut self, catalog: &Catalog, done: &[Perturbation]) {
        self.data = Some(Done::new(catalog, &self.plan.setup, done));
    }

    /// Ranks the species that would split `networks`, the whole family.
    pub fn suggest(&mut self, networks: &Family, session: &mut Session) -> Result<()> {
        let suggestions = design::suggest(networks, &self.plan.setup, &session.context)?;
        if !suggestions.is_proved() {
            session.warn("--suggest was stopped, so there is no suggestions.csv");
        }
        self.suggestions_are_complete = Some(networks.complete && suggestions.is_proved());
        self.suggestions = Some(suggestions);
        Ok(())
    }

    /// The experiments of the first design, the most telling first. Empty if there is no design.
    pub fn perturbations(&self) -> Vec<Perturbation> {
        self.designs.value().first().iter().flat_map(|design| design.candidates().cloned()).collect()
    }

    pub(super) fn is_repeat(&self, perturbation: &Perturbation) -> bool {
        self.data.as_ref().is_some_and(|data| data.contains(perturbation))
    }

    pub fn status(&self) -> Status {
        let suggested = self.suggestions.as_ref().is_none_or(Outcome::is_proved);
        Status::done_if(suggested && is_settled(&self.designs))
    }

    /// Writes `designs.csv`, and gives the results for `design.json`.
    pub fn write(&self, output: &mut Output) -> Result<Value> {
        let (designs, setup) = (self.designs.value(), &self.plan.setup);
        let listed =
            output.write("designs.csv", |out| designs::write(out, designs, setup, self.plan.max_designs))?;
        if let Some(Outcome::Proved(found)) = &self.suggestions {
            output.write("suggestions.csv", |out| suggestions::write(out, found))?;
        }

        let first = designs.first();
        let perturbations = self.perturbations();
        let (stimuli, inhibitors): (Vec<Cue>, Vec<Cue>) =
            perturbations.iter().flat_map(Perturbation::present).partition(|&cue| setup.is_stimulus(cue));
        let numbered = |pairs: &[[usize; 2]]| {
            pairs.iter().take(LISTED_PAIRS).map(|pair| pair.map(|index| index + 1)).collect_vec()
        };
        let objective = match self.plan.options.objective {
            Objective::Differences => "differences",
            Objective::Relaxed => "relax",
            Objective::Pairs => "pairs",
            Objective::Entropy => "entropy",
        };
        let results = object!({
"stimuli": stimuli.len(),
            "inhibitors": inhibitors.len(),

            "complete": self.complete,
            "suggestions_complete": self.suggestions_are_complete,
            "objective": objective,
            "cost": first.as_ref().map(|design| design.cost()).unwrap_or_default(),
            "information": first.as_ref().map_or(0.0, |design| design.information()),
            "distinct_inhibitors": inhibitors.iter().unique().count(),
            "readouts": first.iter().flat_map(|design| design.readouts()).map(|&readout| &setup.readouts()[readout]).collect_vec(),
            "repeats": perturbations.iter().positions(|perturbation| self.is_repeat(perturbation)).map(|index| index + 1).collect_vec(),
            "unseparated": numbered(&self.unseparated),
            "inseparable": numbered(designs.inseparable()),
            "reason": designs.reason().map(|reason| self.explain(reason)), });
        Ok(joined(shared_results(&self.designs, self.unseparated.len(), listed), results))
    }
}

/// Whether the search ran to its end, which for a heuristic is no proof.
pub fn is_settled<C>(designs: &Outcome<Designs<C>>) -> bool {
    designs.is_proved() || designs.value().is_heuristic()
}

/// The keys of `design.json` that do not depend on the dynamics.
pub fn shared_results<C>(outcome: &Outcome<Designs<C>>, unseparated: usize, listed: usize) -> Value {
    let (designs, first) = (outcome.value(), outcome.value().first());
    object!({
        "perturbations": first.as_ref().map_or(0, |design| design.experiments().len()),
        "differences": first.as_ref().map_or(0, |design| design.differences()),
        "designs": designs.count().to_string(),
        "designs_listed": listed,
        "pairs": designs.pairs(),
        "pairs_separated": first.as_ref().map_or(0, |_| designs.pairs() - unseparated),
        "optimal": outcome.is_proved(),
        "heuristic": designs.is_heuristic(),
    })
}
