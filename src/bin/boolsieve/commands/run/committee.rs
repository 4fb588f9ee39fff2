//! Further experiments, chosen to improve the predictions and not to separate the family.

use boolsieve::campaign::{CueLimits, committee};
use boolsieve::design::{Candidates, Done, Lab, Objective, Options};
use boolsieve::model::Perturbation;
use boolsieve::{Context, Stopped};

use super::round::Round;
use crate::commands::design::{Plan, cue_cells};
use crate::session::Session;

/// As many as in a round of the campaigns in which the committee was tested, with their limits on cues.
const USUAL_COUNT: usize = 5;
const USUAL_LIMITS: CueLimits = CueLimits { stimuli: 3, inhibitors: 2 };

/// How many experiments the committee adds unless a flag says. A user who has set a tolerance, an
/// objective or a cost has asked for one exact design, and gets only that.
pub fn usual_count(round: &Round<'_>, plan: &Plan) -> usize {
    let plain = Options { objective: Objective::Pairs, ..Options::default() };
    let is_plain = plan.options == plain && plan.candidates.lab == Lab::default();
    if round.widening.is_some() && is_plain { USUAL_COUNT } else { 0 }
}

/// Up to `count` allowed experiments that are neither in the data nor in the design.
pub fn choose(
    round: &Round<'_>,
    plan: &Plan,
    count: usize,
    context: &Context,
) -> Result<Vec<Perturbation>, Stopped> {
    let learned = &round.findings.learned;
    let Some(optimum) = learned.anchor.searched().filter(|_| count > 0) else { return Ok(Vec::new()) };
    let (setup, Candidates { max_stimuli, max_inhibitors, list, done, lab }) =
        (&plan.setup, &plan.candidates);
    let limits = CueLimits {
        stimuli: max_stimuli.unwrap_or(usize::MAX).min(USUAL_LIMITS.stimuli),
        inhibitors: max_inhibitors.unwrap_or(usize::MAX).min(USUAL_LIMITS.inhibitors),
    };
    let singly = CueLimits { stimuli: limits.stimuli.min(1), inhibitors: limits.inhibitors.min(1) };
    let all = || limits.list(setup, setup.cues()).or_else(|| singly.list(setup, setup.cues()));
    let mut candidates = list.clone().or_else(all).unwrap_or_default();
    let done = Done::new(learned.problem.catalog(), setup, done);
    candidates.retain(|candidate| lab.allows(candidate) && !done.contains(candidate));
    committee::choose(
        &learned.problem,
        &optimum.value().network,
        &candidates,
        &round.proposed(),
        count,
        0,
        context,
    )
}

pub const HEADER: [&str; 2] = ["Add", "Inhibit"];

pub const PURPOSE: &str = "To improve the predictions, also measure where larger networks that fit nearly as well \
                           disagree (a heuristic; `--committee 0` leaves these out):";

pub fn rows(round: &Round<'_>) -> Vec<Vec<String>> {
    round
        .committee
        .iter()
        .map(|perturbation| cue_cells(round.study.dataset.setup(), perturbation).into())
        .collect()
}

pub fn print(round: &Round<'_>, session: &Session) {
    if !round.committee.is_empty() {
        session.say(format_args!("\n{PURPOSE}"));
        session.terminal.table(&HEADER, rows(round));
    }
}
