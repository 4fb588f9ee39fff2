//! The only place that names varisat: formulas, the solver, counters and optimisation.

mod acyclic;
mod formula;
mod objective;
mod solver;
mod totalizer;

pub(crate) use formula::{Formula, Lit};
pub(crate) use objective::Objective;
pub(crate) use solver::Solver;
pub(crate) use totalizer::Totalizer;
