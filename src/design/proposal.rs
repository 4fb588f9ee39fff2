//! The answer to a request for experiments: the best designs, with what is needed to explain them.

use itertools::Itertools;

use super::{
    Candidates, Conflict, Designs, Done, Error, NoDesign, Objective, Options, Suggestion, conflict, design,
    suggest,
};
use crate::model::{Catalog, Dataset, Family, Perturbation, Setup};
use crate::simulate::Cycle;
use crate::{Context, Outcome};

/// What is asked of a design. By default, to separate as many pairs as ten experiments can.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The experiments to choose among.
    pub candidates: Candidates,
    /// The objective and the constraints.
    pub options: Options,
    /// The most tied designs to list.
    pub max_designs: usize,
}

impl Default for Plan {
    fn default() -> Self {
        let options = Options { objective: Objective::Pairs, ..Options::default() };
        Self { candidates: Candidates::default(), options, max_designs: 10_000 }
    }
}

/// What the cues of a proposal do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CueKind {
    /// They are added to the medium.
    Treatments,
    /// They hold a species of a network with feedback: a stimulus on, and an inhibitor off.
    Holds,
}

/// The best designs under a [`Plan`], whichever dynamics gave the responses.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// The designs that tie.
    pub designs: Outcome<Designs>,
    /// Their cues and readouts.
    pub setup: Setup,
    /// What the cues do.
    pub kind: CueKind,
    /// What was asked.
    pub plan: Plan,
    /// False if the behaviours came from an incomplete family.
    pub complete: bool,
    /// The pairs of behaviours that the first design leaves unseparated.
    pub unseparated: Vec<[usize; 2]>,
    /// The experiments of the first design that are in the data, by position.
    pub repeats: Vec<usize>,
    /// What stands in the way of a design, or of one that separates every pair.
    pub conflict: Option<Conflict>,
    /// The species that would split the family, if asked for, and whether every network was looked at.
    pub suggestions: Option<(Outcome<Vec<Suggestion>>, bool)>,
}

impl Plan {
    /// The best designs for `behaviors`, and if they leave pairs unseparated, the constraints to blame.
    pub fn propose(&self, behaviors: &Family, setup: &Setup, context: &Context) -> Result<Proposal, Error> {
        let designs = design(behaviors, setup, &self.candidates, &self.options, context)?;
        let mut proposal = Proposal::new(designs, setup.clone(), CueKind::Treatments, self);
        let Proposal { designs, unseparated, .. } = &proposal;
        let blocked = match designs.value().reason() {
            Some(NoDesign::OneBehavior | NoDesign::Stopped) => None,
            Some(_) => Some(self.options.clone()),
            None if unseparated.is_empty() || self.options.is_relaxed() => None,
            None => Some(Options { objective: Objective::Differences, ..self.options.clone() }),
        };
        proposal.conflict = blocked.filter(|_| designs.is_settled()).map(|mut options| {
            if !designs.value().inseparable().is_empty() && options.objective == Objective::Differences {
                // Limits on the whole design cannot be to blame, which a short search might not show.
                (options.max_experiments, options.budget, options.max_distinct_inhibitors) =
                    (usize::MAX, None, None);
            }
            conflict(behaviors, setup, &self.candidates, &options, &context.clone().silent())
        });
        Ok(Proposal { complete: behaviors.complete, ..proposal })
    }
}

impl Proposal {
    pub(crate) fn new(designs: Outcome<Designs>, setup: Setup, kind: CueKind, plan: &Plan) -> Self {
        let unseparated = designs.value().first().map(|design| design.unseparated()).unwrap_or_default();
        let (plan, repeats) = (plan.clone(), Vec::new());
        Self {
            designs,
            setup,
            kind,
            plan,
            complete: true,
            unseparated,
            repeats,
            conflict: None,
            suggestions: None,
        }
    }

    pub(crate) fn mark_repeats(&mut self, catalog: &Catalog, data: &Dataset) {
        let done = data.experiments().iter().map(|done| done.perturbation.clone()).collect_vec();
        let done = Done::new(catalog, &self.setup, &done);
        self.repeats = self.perturbations().iter().positions(|proposed| done.contains(proposed)).collect();
    }

    /// Ranks the species that would split `networks`, the family that the behaviours came from.
    pub fn suggest(&mut self, networks: &Family, context: &Context) -> Result<(), Cycle> {
        let suggestions = suggest(networks, &self.setup, context)?;
        let complete = networks.complete && suggestions.is_proved();
        self.suggestions = Some((suggestions, complete));
        Ok(())
    }

    /// The experiments of the first design, the most telling first. Empty if there is no design.
    pub fn perturbations(&self) -> Vec<Perturbation> {
        self.designs.value().first().iter().flat_map(|design| design.candidates().cloned()).collect()
    }

    /// Whether no search was stopped.
    pub fn is_finished(&self) -> bool {
        self.designs.is_settled() && self.suggestions.as_ref().is_none_or(|(found, _)| found.is_proved())
    }
}

impl<C> Outcome<Designs<C>> {
    /// Whether the search ran to its end, which for a heuristic is no proof.
    pub fn is_settled(&self) -> bool {
        self.is_proved() || self.value().is_heuristic()
    }
}
