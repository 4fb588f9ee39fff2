//! All that one `run` found, as data, as `run.json`, and in words.

use boolsieve::Outcome;
use boolsieve::design::{self, Designs};
use boolsieve::learn::Tolerance;
use boolsieve::model::{Family, Perturbation};
use serde_json::Value;

use super::bench::Written;
use super::choice::Widening;
use super::ladder::Ladder;
use super::previous::Comparison;
use crate::commands::classify;
use crate::commands::learn::{Findings, as_flags};
use crate::inputs::Study;
use crate::session::Session;
use crate::summary::object;

/// One round of learning and design. Its warnings are in the [`Session`].
pub struct Round<'a> {
    pub study: &'a Study,
    /// The problem, the optimum, the family, and the frequencies of clauses and edges.
    pub findings: Findings<'a>,
    pub behaviors: Result<Family, Shortfall>,
    /// How the tolerance was chosen, if none was given.
    pub widening: Option<Widening>,
    pub designs: Result<&'a Outcome<Designs>, Shortfall>,
    /// Experiments beyond the design, for better predictions.
    pub committee: Vec<Perturbation>,
    pub form: Option<Written<'a>>,
    pub previous: Option<Comparison>,
    pub ladder: Option<Ladder>,
}

/// Why a step after learning was not done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Shortfall {
    #[error("the run stopped at a limit first. Allow more time, or lower --fit, --size or --length")]
    Stopped,
    #[error("the family has no network")]
    NoNetwork,
    #[error(
        "the family has too many behaviours to tell apart. Lower --fit or --size; what was learned is kept"
    )]
    TooVaried,
    #[error(
        "`{}` gives at least {behaviors} behaviours, far too many to tell apart. Narrow the family with a lower --fit, --size or --length, or with more data; what was learned is kept",
        as_flags(*.width)
    )]
    PartTooVaried { behaviors: usize, width: Tolerance },
    #[error(
        "{0} behaviours are too many to design for. Lower --fit or --size; the family and its behaviours are kept"
    )]
    TooManyBehaviors(usize),
    #[error("{0}. The family and its behaviours are kept")]
    Design(design::Error),
}

impl From<design::Error> for Shortfall {
    fn from(error: design::Error) -> Self {
        match error {
            design::Error::TooManyBehaviors(behaviors) => Self::TooManyBehaviors(behaviors),
            error => Self::Design(error),
        }
    }
}

impl Shortfall {
    pub fn classify_results(&self, findings: &Findings<'_>) -> Value {
        let networks = findings.learned.family.value().count().to_string();
        object!({ "networks": networks, "behaviors": Value::Null, "complete": false, "reason": self.to_string() })
    }

    pub fn design_results(&self) -> Value {
        object!({
            "perturbations": 0, "differences": 0, "stimuli": 0, "inhibitors": 0, "designs": "0", "pairs": Value::Null,
            "pairs_separated": 0, "optimal": false, "reason": self.to_string(),
        })
    }
}

impl Round<'_> {
    /// The experiments of the first design, the most telling first.
    pub fn proposed(&self) -> Vec<Perturbation> {
        let design = self.designs.as_ref().ok().and_then(|designs| designs.value().first());
        design.iter().flat_map(|design| design.candidates().cloned()).collect()
    }

    /// Whether no limit cut anything short, apart from the search for designs, which has its own status.
    pub fn is_finished(&self) -> bool {
        self.findings.is_finished()
            && matches!(self.designs, Ok(_) | Err(Shortfall::NoNetwork))
            && self.widening.as_ref().is_none_or(|widening| widening.shortfall.is_none())
            && self.previous.as_ref().is_none_or(|previous| previous.gone.is_some())
            && self.ladder.as_ref().is_none_or(|ladder| !ladder.interrupted)
    }

    pub fn results(&self, finished: bool) -> Value {
        let learned = &self.findings.learned;
        let (score, floor) = (learned.anchor.score(), self.findings.floor.total());
        object!({
            "rss": score.rss,
            "mse": score.mse,
            "size": score.size,
            "networks": learned.family.value().count().to_string(),
            "behaviors": self.behaviors.as_ref().ok().map(|behaviors| behaviors.members.len()),
            "perturbations": self.proposed().len(),
            "complete": finished,
            "time": self.study.time,
            "tolerance": learned.tolerance,
            "bounds": learned.bounds,
            "unchangeable_share": floor as f64 / score.rss.max(1) as f64,
            "suggested_fit": self.findings.suggested_fit(),
            "ladder": self.ladder.as_ref().map(|ladder| &ladder.rungs),
            "next_experiments": self.form.as_ref().map(Written::results),
            "previous": self.previous,
        })
    }

    /// The last thing printed is what to do next: the proposal, and its form.
    pub fn print(&self, session: &Session, print_proposal: impl FnOnce()) {
        self.findings.print(session);
        self.behaviors.iter().for_each(|behaviors| session.say(classify::describe(behaviors)));
        self.widening
            .iter()
            .filter_map(|widening| widening.describe(self))
            .for_each(|line| session.say(line));
        self.previous.iter().for_each(|previous| session.say(format_args!("\n{previous}")));
        self.findings.tolerance_advice().into_iter().for_each(|line| session.say(line));
        self.ladder.iter().for_each(|ladder| ladder.print(session, self.findings.learned.tolerance));
        session.say("");
        match &self.designs {
            Ok(_) => print_proposal(),
            Err(Shortfall::NoNetwork) => session.say("No design: the family has no network."),
            Err(shortfall) => session.terminal.warn(format_args!("no design: {shortfall}.")),
        }
        super::committee::print(self, session);
        self.form.iter().for_each(|form| session.say(format_args!("\n{}", form.describe(session))));
    }
}
