//! Which constraints are to blame when there is no design.
//!
//! We lift one constraint after another, and put back each whose lifting allows a design. Those put
//! back allow none even by themselves.

use std::num::NonZeroU8;
use std::time::Duration;

use super::{Candidates, Lab, Objective, Options, design};
use crate::Context;
use crate::model::{Family, Setup};

/// A constraint is put back if this long a search cannot show that it is harmless.
const PATIENCE: Duration = Duration::from_millis(500);
/// The same under a limit on work, where the clock must decide nothing.
const PATIENCE_TICKS: u64 = 100_000_000;

/// Something in the [`Options`] or the [`Candidates`] that can rule designs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// [`Options::max_experiments`].
    Experiments,
    /// [`Options::budget`].
    Budget,
    /// [`Options::max_distinct_inhibitors`].
    DistinctInhibitors,
    /// [`Options::redundancy`].
    Redundancy,
    /// [`Candidates::done`].
    Done,
    /// [`Lab::incompatible`].
    Incompatible,
    /// [`Lab::unavailable`].
    Unavailable,
    /// [`Candidates::max_inhibitors`].
    Inhibitors,
    /// [`Candidates::max_stimuli`].
    Stimuli,
    /// [`Candidates::list`].
    List,
}

impl Constraint {
    fn lift(self, candidates: &mut Candidates, options: &mut Options) {
        match self {
            Self::Experiments => options.max_experiments = if options.is_relaxed() { 1 } else { usize::MAX },
            Self::Budget => options.budget = None,
            Self::DistinctInhibitors => options.max_distinct_inhibitors = None,
            Self::Redundancy => options.redundancy = NonZeroU8::MIN,
            Self::Done => candidates.done.clear(),
            Self::Incompatible => candidates.lab.incompatible.clear(),
            Self::Unavailable => candidates.lab.unavailable.clear(),
            Self::Inhibitors => candidates.max_inhibitors = None,
            Self::Stimuli => candidates.max_stimuli = None,
            Self::List => candidates.list = None,
        }
    }
}

/// Constraints that together allow no design.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conflict {
    /// The constraints. There is none if nothing at all tells some behaviours apart.
    pub constraints: Vec<Constraint>,
    /// A number of experiments that allows a design under all the other constraints, if one was found.
    pub enough_experiments: Option<usize>,
}

/// The constraints to blame, for arguments with which [`design`] has proved that there is none.
pub fn conflict(
    behaviors: &Family,
    setup: &Setup,
    candidates: &Candidates,
    options: &Options,
    context: &Context,
) -> Conflict {
    use Constraint::*;
    let mut candidates = candidates.clone();
    let mut options =
        Options { fewest_distinct_inhibitors: false, fewest_readouts: false, ..options.clone() };
    if options.objective == Objective::Entropy {
        options.objective = Objective::Pairs;
    }
    if options.budget.is_none() {
        let Lab { unavailable, incompatible, .. } = candidates.lab;
        candidates.lab = Lab { unavailable, incompatible, ..Lab::default() };
    }
    if candidates.list.is_some() {
        (candidates.max_stimuli, candidates.max_inhibitors) = (None, None);
    }

    let whole_design = [Experiments, Budget, DistinctInhibitors, Redundancy];
    let each_experiment = [Done, Incompatible, Unavailable, Inhibitors, Stimuli, List];
    let mut conflict = Conflict::default();
    let mut kept = (candidates, options);
    for constraint in whole_design.into_iter().chain(each_experiment) {
        let mut lifted = kept.clone();
        constraint.lift(&mut lifted.0, &mut lifted.1);
        if lifted == kept {
            continue;
        }
        let brief = match context.work_left() {
            Some(_) => context.clone().with_work_limit(PATIENCE_TICKS),
            None => context.clone().with_time_limit(PATIENCE),
        };
        let trial = design(behaviors, setup, &lifted.0, &lifted.1, &brief).ok();
        let found = trial.as_ref().and_then(|trial| trial.value().first());
        if constraint == Experiments {
            let whole = found.as_ref().filter(|design| design.unseparated().is_empty());
            conflict.enough_experiments = whole.map(|design| design.experiments().len());
        }
        if found.is_none() && trial.as_ref().is_some_and(|trial| trial.is_proved()) {
            kept = lifted;
        } else {
            conflict.constraints.push(constraint);
        }
    }
    conflict
}
