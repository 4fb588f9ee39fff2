//! The experiments that tell behaviours apart (Videla and others, 2015).
//!
//! A design is a set of candidates, and it *separates* two behaviours if some readout differs under
//! one of them. Finding the best is a covering problem, solved exactly in three steps:
//!
//! 1. The responses go into a table. [`design`] fills it from acyclic networks; any other dynamics
//!    can fill [`Responses`]. Nothing after this step knows what a network is.
//! 2. Candidates and pairs that cannot matter are dropped, which leaves a small kernel.
//! 3. The kernel is searched for all the best covers, by either [`Method`], and the ties multiply
//!    back out in [`Designs`].

mod acyclic;
mod candidates;
mod conflict;
mod cover;
mod designs;
mod greedy;
mod kernel;
mod matrix;
mod options;
mod pairs;
mod proposal;
mod relaxed;
mod responses;
mod sat;
mod score;
mod search;
mod suggest;
mod table;

pub use acyclic::separated_pairs;
pub(crate) use candidates::name_order;
pub use candidates::{CueLimits, Done};
pub use conflict::{Conflict, Constraint, conflict};
pub use designs::{Design, Designs, Experiment, NoDesign};
pub use options::{Candidates, Cost, InvalidCost, Lab, Method, Objective, Options};
pub use proposal::{CueKind, Plan, Proposal};
pub use responses::Responses;
pub use suggest::{Addition, Suggestion, suggest};

use crate::model::{Family, Setup};
use crate::simulate::Cycle;
use crate::{Context, Outcome};

const MAX_BEHAVIORS: usize = 5_000;
const MAX_CANDIDATES: usize = 100_000_000;
const MAX_TRACKED_INHIBITORS: usize = u128::BITS as usize;

/// Why a design was not attempted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A network has feedback.
    #[error(transparent)]
    Cycle(#[from] Cycle),
    /// There are too many behaviours.
    #[error("{0} behaviours are more than the limit of {MAX_BEHAVIORS}")]
    TooManyBehaviors(usize),
    /// There are too many candidates.
    #[error(
        "the {stimuli} stimuli and {inhibitors} inhibitors that matter make more than the limit of {MAX_CANDIDATES} candidates"
    )]
    TooManyCandidates {
        /// How many stimuli act where the behaviours differ.
        stimuli: usize,
        /// How many inhibitors do.
        inhibitors: usize,
    },
    /// There are too many inhibitors to count the distinct ones.
    #[error(
        "distinct inhibitors can be counted among at most {MAX_TRACKED_INHIBITORS}, and the setup has {0}; leave some out of the setup"
    )]
    TooManyInhibitors(usize),
}

fn check_behaviors(behaviors: usize) -> Result<(), Error> {
    if behaviors > MAX_BEHAVIORS { Err(Error::TooManyBehaviors(behaviors)) } else { Ok(()) }
}

/// All the best designs for telling `behaviors` apart, which has a member for each.
///
/// The first is chosen by the names of its cues, whatever their order in the setup.
/// A search that is stopped gives the best design that it has, which may leave pairs unseparated.
pub fn design(
    behaviors: &Family,
    setup: &Setup,
    candidates: &Candidates,
    options: &Options,
    context: &Context,
) -> Result<Outcome<Designs>, Error> {
    check_behaviors(behaviors.members.len())?;
    let (table, perturbations) = acyclic::tabulate(behaviors, setup, candidates, options, context)?;
    let designs = search::solve(table, &perturbations, options, context);
    let by_cues = |one: &Experiment| name_order(setup, &one.candidate);
    Ok(designs.map(|found| found.with_ties_ordered(by_cues, |readout| &setup.readouts()[readout])))
}
