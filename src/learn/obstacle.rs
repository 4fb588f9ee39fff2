//! What keeps every network of a problem from showing something, whatever the search finds.

use std::fmt;

use itertools::{Either, Itertools};

use super::Instance;
use crate::prepare::{CandidateClauses, CutLoop};
use crate::words::list;

/// A reason why a fit may be poor that lies in the prior and the setup. Its text is a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// Gates wait for these inputs, which no stimulus reaches.
    BlockedGates(Vec<String>),
    /// No stimulus reaches these readouts of the prior.
    UnreachableReadouts(Vec<String>),
    /// These stimuli reach no readout.
    IdleStimuli(Vec<String>),
    /// These inhibited species lie on no path from a stimulus to a readout.
    IdleInhibitors(Vec<String>),
    /// These readouts are measured on without any stimulus, where every network has them off.
    BasalReadouts(Vec<String>),
    /// A requirement closes a loop.
    CutLoop(CutLoop),
}

impl Obstacle {
    /// Whether [species that are always on](crate::model::Setup::with_always_on) can remove it.
    pub fn calls_for_always_on(&self) -> bool {
        matches!(self, Self::BlockedGates(_) | Self::IdleInhibitors(_) | Self::BasalReadouts(_))
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // The list is whole, so that it can be pasted.
            Self::BlockedGates(names) => write!(
                f,
                "a gate passes only if all its activating inputs are reached, and these are not: {}",
                names.join(",")
            ),
            Self::UnreachableReadouts(names) => {
                write!(f, "readouts that no stimulus reaches, so they are predicted as 0: {}", list(names))
            }
            Self::IdleStimuli(names) => {
                write!(f, "stimuli that can affect nothing, as they reach no readout: {}", list(names))
            }
            Self::IdleInhibitors(names) => write!(
                f,
                "inhibitors that can affect nothing, as their species lie on no path from a stimulus to a readout: {}",
                list(names)
            ),
            Self::BasalReadouts(names) => {
                write!(
                    f,
                    "readouts that are on without a stimulus, where every network has them off: {}",
                    list(names)
                )
            }
            Self::CutLoop(CutLoop { required, cut }) => write!(
                f,
                "the required `{required}` closes a loop, and a network has none, so it cuts the way back: `{}`",
                cut.iter().format("`, `")
            ),
        }
    }
}

pub(super) fn obstacles(candidates: &CandidateClauses, instance: &Instance) -> Vec<Obstacle> {
    let blocking = candidates.blocking_species();
    // Behind a gate that is shut, cues are idle for a reason that has been given.
    let idle = if blocking.is_empty() { candidates.idle_cues() } else { Vec::new() };
    let (stimuli, inhibitors) = idle.into_iter().partition_map(|cue| {
        let name = instance.setup.cue_name(cue);
        if instance.setup.is_stimulus(cue) { Either::Left(name) } else { Either::Right(name) }
    });
    let about = |names: Vec<&str>, obstacle: fn(Vec<String>) -> Obstacle| {
        let known = names.into_iter().filter(|name| candidates.prior().names().get(name).is_some());
        Some(known.map(str::to_owned).collect_vec()).filter(|names| !names.is_empty()).map(obstacle)
    };
    let obstacles = [
        about(blocking, Obstacle::BlockedGates),
        about(candidates.unreachable_readouts().collect(), Obstacle::UnreachableReadouts),
        about(stimuli, Obstacle::IdleStimuli),
        about(inhibitors, Obstacle::IdleInhibitors),
        about(basal_readouts(candidates, instance), Obstacle::BasalReadouts),
    ];
    obstacles.into_iter().flatten().chain(candidates.cut_loops().into_iter().map(Obstacle::CutLoop)).collect()
}

/// Goes by the condition with no stimulus and the fewest inhibitors.
fn basal_readouts<'a>(
    candidates: &CandidateClauses,
    Instance { setup, fit, .. }: &'a Instance,
) -> Vec<&'a str> {
    let unstimulated = fit.conditions().iter().enumerate();
    let unstimulated = unstimulated.filter(|(_, own)| !own.present().any(|cue| setup.is_stimulus(cue)));
    let Some((control, cues)) = unstimulated.min_by_key(|(_, own)| own.present().count()) else {
        return Vec::new();
    };
    let is_on = |readout: usize| fit.cells(readout)[control].favors_on();
    let uncaused = candidates.lacks_a_cause(cues).into_iter().positions(|lacks| lacks);
    uncaused.filter(|&readout| is_on(readout)).map(|readout| setup.readouts()[readout].as_str()).collect()
}
