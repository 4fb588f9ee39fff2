//! What no network of a prior can show, whatever the data. Each is a hint that the prior or the
//! setup lacks something.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::gates::Flow;
use super::{CandidateClauses, Statement};
use crate::model::{ClauseId, Cue, Perturbation, Regulator, Sign, Species};
use crate::simulate::Wiring;

/// A requirement that lies on a feedback loop, the rest of which no network can then have whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CutLoop {
    /// The required edge or clause.
    pub required: Statement,
    /// The edges on a shortest way back from its target to its regulator.
    pub cut: Vec<Statement>,
}

impl CandidateClauses {
    fn is_reached(&self, name: &str) -> bool {
        self.catalog.names().get(name).is_some_and(|species| self.usable.reached.contains(species.index()))
    }

    /// The readouts that no stimulus reaches, which every network predicts off.
    pub fn unreachable_readouts(&self) -> impl Iterator<Item = &str> {
        self.setup.readouts().iter().map(String::as_str).filter(|name| !self.is_reached(name))
    }

    /// The inputs for which gates wait in vain. With all of them always on, the stimuli reach every
    /// readout to which the prior gives them a path.
    pub fn blocking_species(&self) -> Vec<&str> {
        let names = self.compression.prior().names();
        let readouts = self.unreachable_readouts().filter_map(|name| names.get(name)).collect_vec();
        let blocking = Flow::new(&self.compression, &self.setup).blocking(&readouts);
        blocking.ones().map(|index| names.name(Species::new(index))).collect()
    }

    /// The cues that act on a species of the prior, and yet change no readout of any network.
    pub fn idle_cues(&self) -> Vec<Cue> {
        let usable = self.usable().collect_vec();
        let regulators: FixedBitSet = self.catalog.sources(&usable).map(Species::index).collect();
        let is_idle = |name: &str| {
            let is_read = self.is_reached(name) && self.setup.readouts().iter().any(|own| own == name);
            let species = self.compression.prior().names().get(name);
            !is_read && species.is_some_and(|species| !regulators.contains(species.index()))
        };
        self.setup.cues().filter(|&cue| is_idle(self.setup.cue_name(cue))).collect()
    }

    /// For each readout, whether nothing could turn it on under `perturbation`, though it is not inhibited.
    pub(crate) fn lacks_a_cause(&self, perturbation: &Perturbation) -> Vec<bool> {
        let wiring = Wiring::new(&self.catalog, &self.setup);
        let is_present = |cue: Option<Cue>| cue.is_some_and(|cue| perturbation.has(cue));
        let is_inhibited = |species: Species| is_present(wiring.roles()[species.index()].inhibitor);
        // For each species, whether it can be off and whether it can be on: a least fixed point.
        let given = wiring.roles().iter().map(|role| {
            let on = (role.always_on || is_present(role.stimulus)) && !is_present(role.inhibitor);
            [!on && (role.is_held() || is_present(role.inhibitor)), on]
        });
        let (mut possible, mut before) = (given.collect_vec(), Vec::new());
        while possible != before {
            before.clone_from(&possible);
            let species = self.usable.components.iter().flatten().filter(|&&species| !is_inhibited(species));
            for clause in species.flat_map(|&species| self.usable.of(species)).map(|&id| &self.catalog[id]) {
                let can = |regulator: &Regulator, hold: bool| {
                    possible[regulator.species.index()]
                        [usize::from(hold == (regulator.sign == Sign::Positive))]
                };
                let can_fail = clause.regulators.iter().any(|regulator| can(regulator, false));
                let can_hold = clause.regulators.iter().all(|regulator| can(regulator, true));
                let [off, on] = &mut possible[clause.target.index()];
                (*off, *on) = (*off || can_fail, *on || can_hold);
            }
        }
        let lacks = |&species: &Species| !possible[species.index()][1] && !is_inhibited(species);
        wiring.readouts().iter().map(lacks).collect()
    }

    /// What the required edges and clauses rule out by closing a loop.
    pub fn cut_loops(&self) -> Vec<CutLoop> {
        let loops = self.requirements.iter().filter_map(|requirement| {
            let clauses = requirement.clauses.iter().filter(|&&id| self.is_usable(id));
            // If some clause meets the requirement without a loop, nothing need be cut.
            let ways: Option<Vec<_>> = clauses.map(|&id| self.way_back(id, self.usable())).collect();
            let edges = ways?.into_iter().next()?.into_iter().flat_map(|id| self.origins(id)).unique();
            let cut = edges.map(|&edge| Statement::of_edge(&self.prior, edge)).collect();
            Some(CutLoop { required: requirement.statement.clone(), cut })
        });
        loops.collect()
    }

    /// The fewest of `clauses` that lead from the target of the clause `closing` to one of its regulators.
    pub(crate) fn way_back(
        &self,
        closing: ClauseId,
        clauses: impl Iterator<Item = ClauseId>,
    ) -> Option<Vec<ClauseId>> {
        let starts = self.catalog.sources([&closing]).map(|source| (source, Vec::new())).collect_vec();
        let (mut pending, mut rules) = (VecDeque::from(starts), FxHashMap::<_, Vec<_>>::default());
        clauses.for_each(|id| rules.entry(self.catalog[id].target).or_default().push(id));
        while let Some((species, way)) = pending.pop_front() {
            if species == self.catalog[closing].target {
                return Some(way);
            }
            for id in rules.remove(&species).unwrap_or_default() {
                pending
                    .extend(self.catalog.sources([&id]).map(|source| (source, [&[id], &way[..]].concat())));
            }
        }
        None
    }
}
