//! The only place that names varisat: formulas, the solver, counters and optimisation.

mod acyclic;
mod formula;
mod limit;
mod lower_bound;
mod minimizer;
mod objective;
mod pool;
mod solver;
mod totalizer;
mod wcnf;

pub(crate) use formula::{Formula, Lit};
pub(crate) use limit::Limit;
pub(crate) use lower_bound::CoreLowerBound;
pub(crate) use minimizer::{Minimizer, minimize};
pub(crate) use objective::Objective;
pub(crate) use pool::Pool;
pub(crate) use solver::Solver;
pub(crate) use totalizer::Totalizer;
