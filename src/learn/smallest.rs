use super::Problem;
use super::encoding::Encoding;
use crate::Stopped;
use crate::sat::{Objective, Solver};
pub(super) fn minimize(
    problem: &Problem,
    encoding: &Encoding,
    size: &mut Objective,
    solver: &mut Solver,
    observe: impl FnMut(Option<&Solver>, u64),
) -> Result<(), Stopped> {
    encoding.add_paths(problem, solver);
    size.minimize_observed(solver, &[], observe).map(drop)
}
