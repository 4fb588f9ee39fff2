//! The only place that names varisat: formulas, the solver, counters and optimisation.

mod acyclic;
mod formula;
mod limit;
mod objective;
mod solver;
mod tally;
mod totalizer;
mod wcnf;

pub(crate) use formula::{Formula, Lit};
pub(crate) use limit::Limit;
pub(crate) use objective::Objective;
pub(crate) use solver::Solver;
pub(crate) use tally::Tally;
pub(crate) use totalizer::Totalizer;
