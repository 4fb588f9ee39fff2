//! Checks on a finished diagram: always that it has the best network known, and on request each of
//! its networks, by simulation.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::{Branch, Diagram};
use crate::learn::Bounds;
use crate::model::{Network, Species};
use crate::prepare::Requirement;
use crate::{Context, Outcome, Stopped};

impl Diagram {
    /// The whole family within `bounds`, which is proved if it passes its checks. It must have the `known` members.
    pub(in crate::learn) fn checked<'n>(
        self,
        bounds: &Bounds,
        mut known: impl Iterator<Item = &'n Network>,
        context: &Context,
    ) -> Outcome<Self> {
        let has_them = known.all(|network| self.contains(network));
        let proved = context.ensure(has_them, "a family lacks a network within its bounds").is_ok()
            && (!context.is_verifying() || self.verify(bounds, context).is_ok());
        self.into_outcome(proved)
    }

    fn contains(&self, network: &Network) -> bool {
        let is_within = self.choices.iter().map(|choice| choice.rule.iter().all(|&id| network.contains(id)));
        let is_within = is_within.collect_vec();
        // For each node, the most clauses on a path from it that has only clauses of the network.
        let mut most = vec![Some(0)];
        for branches in &self.nodes[1..] {
            let count = |branch: &Branch| {
                Some(most[branch.next as usize]? + self.choices[branch.choice as usize].rule.len())
            };
            let within = branches.iter().filter(|branch| is_within[branch.choice as usize]);
            most.push(within.filter_map(count).max());
        }
        most[self.root()] == Some(network.clauses().len())
    }

    /// Fails unless each network is admissible, has the score that the diagram gives it, and is
    /// within `bounds`.
    fn verify(&self, bounds: &Bounds, context: &Context) -> Result<(), Stopped> {
        let (wiring, mut checked) = (self.instance.wiring(), 0_u128);
        let walk = self.for_each(|clauses, stated| {
            let network: Network = clauses.iter().copied().collect();
            let is_right = self.instance.fit.score(&wiring, &network).is_ok_and(|score| {
                (score.rss, score.size) == (stated.rss, stated.size) && bounds.admit(&score)
            });
            checked += 1;
            context.report("verifying", format_args!("{checked} of {} networks", self.count()));
            let passed =
                context.ensure(is_right && self.is_admissible(&network), "a family has a wrong network");
            passed.and(context.check()).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        walk.break_value().map_or(Ok(()), Err)
    }

    fn is_admissible(&self, network: &Network) -> bool {
        let instance = &self.instance;
        let clauses = network.clauses().iter().map(|&id| &instance.catalog[id]).collect_vec();
        let regulators = instance.catalog.sources(network.clauses()).collect_vec();
        let rule = |species: Species| clauses.iter().filter(move |clause| clause.target == species);
        let is_met = |required: &Requirement| required.clauses.iter().any(|&id| network.contains(id));
        regulators.iter().all(|&regulator| instance.is_held(regulator) || rule(regulator).next().is_some())
            && instance.requirements.iter().all(is_met)
            && clauses.iter().all(|clause| {
                !instance.is_held(clause.target)
                    && (instance.readouts.contains(&clause.target) || regulators.contains(&clause.target))
                    && rule(clause.target).filter(|other| clause.contains(other)).count() == 1
            })
    }
}
