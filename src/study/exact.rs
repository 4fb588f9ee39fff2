//! The exact half of a study: every network within a tolerance, their behaviours, and the best design.
//!
//! The family is never listed to be classified, so its size does not matter. One that is too much for
//! a later step is kept, beside the reason why that step was not done.

use std::time::Duration;

use super::findings::{EdgeAnalysis, Findings};
use super::ladder::Ladder;
use super::previous::{Comparison, Previous};
use super::widening::{Classified, Shortfall};
use crate::Context;
use crate::design::{self, Plan, Proposal};
use crate::learn::{Cutoff, Error, Problem, Search, Tolerance};
use crate::model::{Family, Perturbation};
use crate::plan::{self, Plate};
use crate::score::Score;

const LADDER_TIME: Duration = Duration::from_secs(3);

/// What is asked of a round. The default is what the program's `run` does.
#[derive(Clone, Debug)]
pub struct StudyOptions {
    /// The tolerance. Without one, the family is widened until it has several behaviours.
    pub tolerance: Option<Cutoff>,
    /// The fit and size from which to measure it, in place of the optimum's.
    pub anchor: Option<Score>,
    /// What to find out about the prior's edges.
    pub edges: EdgeAnalysis,
    /// What is asked of the design. Without it, no experiment is proposed.
    pub plan: Option<Plan>,
    /// Also ranks the species that would split the family, looking at up to this many networks.
    pub suggest: Option<usize>,
    /// How many experiments the ensemble ranks. By default, until they add little.
    pub experiments: Option<usize>,
    /// The plate that the ranked experiments and their controls are to fill.
    pub plate: Option<Plate>,
    /// The time for trying other tolerances. By default 3 s, or none if a tolerance is given.
    pub ladder: Option<Duration>,
    /// An earlier round to compare with.
    pub previous: Option<Previous>,
}

impl Default for StudyOptions {
    fn default() -> Self {
        let (edges, plan) = (EdgeAnalysis::Count, Some(Plan::default()));
        Self {
            tolerance: None,
            anchor: None,
            edges,
            plan,
            suggest: None,
            experiments: None,
            plate: None,
            ladder: None,
            previous: None,
        }
    }
}

impl StudyOptions {
    /// What is asked of an ensemble's ranking. Whoever sets a tolerance or an aim has asked for an exact design instead.
    pub fn ranking(&self) -> Option<plan::Options> {
        let Plan { candidates, options, .. } = self.plan.as_ref().filter(|_| self.tolerance.is_none())?;
        let &design::Options { max_experiments, budget, max_distinct_inhibitors, .. } = options;
        let plain =
            design::Options { max_experiments, budget, max_distinct_inhibitors, ..Plan::default().options };
        let (candidates, count, plate) = (candidates.clone(), self.experiments, self.plate);
        (*options == plain).then_some(plan::Options {
            candidates,
            count,
            budget,
            max_distinct_inhibitors,
            plate,
            seed: 0,
        })
    }
}

/// How the tolerance was chosen.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// The options gave it.
    Given,
    /// It is the first of [`Tolerance::widening`] with several behaviours, or the first of all if none has.
    Widened,
    /// Widening could not go on, so the family is the optimal networks.
    CutShort(Shortfall),
}

/// What the exact search found.
#[derive(Clone, Debug)]
pub struct Exact {
    /// The optimum and the family, with the frequencies of clauses and edges.
    pub findings: Findings,
    /// How its tolerance was chosen.
    pub choice: Choice,
    /// A network for each behaviour.
    pub behaviors: Result<Family, Shortfall>,
    /// The best designs for telling those apart.
    pub proposal: Result<Proposal, Shortfall>,
    /// What became of the behaviours of [`StudyOptions::previous`].
    pub comparison: Option<Comparison>,
    /// What other tolerances would give.
    pub ladder: Option<Ladder>,
}

impl Exact {
    /// Learns, classifies and designs.
    pub fn search(problem: &Problem, options: &StudyOptions, context: &Context) -> Result<Self, Error> {
        let search = &mut options.anchor.into_iter().fold(Search::new(problem), Search::around);
        let first = Classified::new(search, options.tolerance.unwrap_or_default(), context)?;
        let wider =
            options.tolerance.is_none().then(|| first.widen(search, Tolerance::widening().skip(1), context));
        let (family, choice) = match wider {
            None => (first, Choice::Given),
            Some(Ok(wider)) => (wider.unwrap_or(first), Choice::Widened),
            Some(Err(error)) => (first, Choice::CutShort(error.into())),
        };
        let findings = Findings::new(family.learned.clone(), options.edges, context);
        let hopeful = if options.plan.is_some() { family.check_variety(search, context) } else { Ok(()) };
        let behaviors = hopeful.and_then(|()| Ok(family.behaviors(context)?.clone()));
        let proposal = propose(&findings, &behaviors, options, context);
        let comparison = options.previous.as_ref().map(|previous| {
            if previous.tolerance == family.learned.tolerance {
                return previous.compare(behaviors.as_ref().ok(), context);
            }
            let today = Classified::whole(search, previous.tolerance, context).ok();
            previous.compare(today.as_ref().and_then(|today| today.behaviors(context).ok()), context)
        });
        let time =
            options.ladder.unwrap_or(if choice == Choice::Given { Duration::ZERO } else { LADDER_TIME });
        let ladder =
            proposal.as_ref().ok().and_then(|own| Ladder::climb(&family, own, search, time, context));
        context.checks_passed()?;
        Ok(Self { findings, choice, behaviors, proposal, comparison, ladder })
    }

    /// The experiments of the first design, the most telling first.
    pub fn proposed(&self) -> Vec<Perturbation> {
        self.proposal.as_ref().map(Proposal::perturbations).unwrap_or_default()
    }

    /// Whether no limit cut anything short.
    pub fn is_finished(&self) -> bool {
        let designed = match &self.proposal {
            Ok(proposal) => proposal.is_finished(),
            Err(shortfall) => matches!(shortfall, Shortfall::NoNetwork | Shortfall::NotAsked),
        };
        designed
            && self.findings.is_finished()
            && !matches!(self.choice, Choice::CutShort(_))
            && self.comparison.as_ref().is_none_or(|comparison| comparison.gone.is_some())
            && self.ladder.as_ref().is_none_or(|ladder| !ladder.interrupted)
    }
}

fn propose(
    findings: &Findings,
    behaviors: &Result<Family, Shortfall>,
    options: &StudyOptions,
    context: &Context,
) -> Result<Proposal, Shortfall> {
    let (behaviors, learned) = (behaviors.as_ref().map_err(Shortfall::clone)?, &findings.learned);
    let plan = options.plan.as_ref().ok_or(Shortfall::NotAsked)?;
    if !behaviors.complete && behaviors.members.len() < 2 {
        return Err(Shortfall::Stopped);
    } else if behaviors.members.is_empty() {
        return Err(Shortfall::NoNetwork);
    }
    // After a stop, the behaviours that were met are still worth telling apart.
    let context = &context.with_grace();
    let mut proposal = plan.propose(behaviors, learned.problem.dataset().setup(), context)?;
    proposal.mark_repeats(learned.problem.catalog(), learned.problem.dataset());
    if let Some(most) = options.suggest {
        proposal.suggest(&learned.family.value().list(most), context).map_err(design::Error::from)?;
    }
    Ok(proposal)
}
