//! The only place that names varisat: formulas, the solver, counters and optimisation.

mod acyclic;
mod formula;
mod limit;
mod objective;
mod solver;
mod totalizer;

pub(crate) use formula::{Formula, Lit};
pub(crate) use limit::Limit;
pub(crate) use objective::Objective;
pub(crate) use solver::Solver;
pub(crate) use totalizer::Totalizer;
pub(crate) fn knob(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
pub(crate) fn cpu() -> f64 {
    std::fs::read_to_string("/proc/thread-self/schedstat")
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 1e9
}
mod tally;
pub(crate) use tally::Tally;
