//! What a tolerance is a share of: the least RSS, much of which no network could avoid.

use itertools::Itertools;
use serde::Serialize;

use crate::learn::Problem;

/// The RSS that every network of a problem has, in two parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Floor {
    /// From the readouts that no stimulus reaches, including those that the prior lacks.
    pub unreachable: u64,
    /// From the other readouts, even if each condition were predicted as suits it best.
    pub boolean: u64,
}

impl Floor {
    /// The floor of `problem`.
    pub fn new(problem: &Problem) -> Self {
        let (unreachable, mut floor) =
            (problem.candidates().unreachable_readouts().collect_vec(), Self::default());
        for (readout, name) in problem.dataset().setup().readouts().iter().enumerate() {
            let costs = problem.fit().cells(readout).iter().map(|cell| cell.rss);
            if unreachable.contains(&name.as_str()) {
                floor.unreachable += costs.map(|[off, _]| off).sum::<u64>();
            } else {
                floor.boolean += costs.map(|[off, on]| off.min(on)).sum::<u64>();
            }
        }
        floor
    }

    /// Both parts together.
    pub fn total(&self) -> u64 {
        self.unreachable + self.boolean
    }
}
