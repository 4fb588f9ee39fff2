//! Checking each network of a diagram on its own, by simulation.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::Diagram;
use crate::learn::Bounds;
use crate::model::{Network, Species};
use crate::{Context, Outcome, Stopped};

impl Diagram<'_> {
    /// A complete family as an outcome. It is verified first, if the context asks for that.
    pub(in crate::learn) fn checked(self, bounds: &Bounds, context: &Context) -> Outcome<Self> {
        let proved = !context.is_verifying() || self.verify(bounds, context).is_ok();
        Outcome::new(self, proved)
    }

    /// Panics unless each network is admissible, has the score that the diagram gives it, and is
    /// within `bounds`.
    fn verify(&self, bounds: &Bounds, context: &Context) -> Result<(), Stopped> {
        let (problem, wiring, mut checked) = (self.problem, self.problem.wiring(), 0_u128);
        let walk = self.for_each(|clauses, stated| {
            let network: Network = clauses.iter().copied().collect();
            let score = problem.fit.score(&wiring, &network).expect("verification: a network has no cycle");
            assert!(
                (score.rss, score.size) == (stated.rss, stated.size) && bounds.admit(&score),
                "verification: a wrong score"
            );
            assert!(self.is_admissible(&network), "verification: an inadmissible network");
            checked += 1;
            context.report("verifying", format_args!("{checked} of {} networks", self.count()));
            context.check().map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        walk.break_value().map_or(Ok(()), Err)
    }

    fn is_admissible(&self, network: &Network) -> bool {
        let problem = self.problem;
        let clauses = network.clauses().iter().map(|&id| &problem.catalog[id]).collect_vec();
        let regulators = clauses
            .iter()
            .flat_map(|clause| &clause.regulators)
            .map(|regulator| regulator.species)
            .collect_vec();
        let is_held = |species: Species| problem.roles[species.index()].is_held();
        let is_regulated = |species: Species| clauses.iter().any(|clause| clause.target == species);
        regulators.iter().all(|&regulator| is_held(regulator) || is_regulated(regulator))
            && problem
                .requirements
                .iter()
                .all(|requirement| requirement.clauses.iter().any(|&id| network.contains(id)))
            && clauses.iter().all(|clause| {
                !is_held(clause.target)
                    && (problem.readouts.contains(&clause.target) || regulators.contains(&clause.target))
                    && clauses
                        .iter()
                        .filter(|other| other.target == clause.target && clause.contains(other))
                        .count()
                        == 1
            })
    }
}
