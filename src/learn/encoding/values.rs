//! The value of each species in each condition, as a function of the chosen clauses.
//!
//! Few values need a variable of their own. Some are the same in every admissible network, and a
//! part of the prior that gets the same inputs in two conditions has the same values in both.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Encoding;
use crate::learn::Problem;
use crate::model::{Clause, ClauseId, Regulator, Sign, Species};
use crate::sat::{Formula, Lit};

impl Encoding {
    pub(super) fn add_values(&mut self, problem: &Problem, formula: &mut Formula) {
        let conditions = problem.fit.conditions();
        self.values = vec![vec![Lit::FALSE; conditions.len()]; self.used.len()];
        for component in &problem.candidates.components {
            let role = problem.roles[component[0].index()];
            let clauses = component.iter().flat_map(|&species| problem.candidates.of(species));
            let sources =
                clauses.flat_map(|&id| &problem.catalog[id].regulators).map(|regulator| regulator.species);
            let inputs = sources.unique().filter(|source| !component.contains(source)).collect_vec();
            let mut first_with = FxHashMap::default();
            let mut terms = FxHashMap::default();
            for (condition, perturbation) in conditions.iter().enumerate() {
                let is_inhibited = |species: Species| {
                    problem.roles[species.index()].inhibitor.is_some_and(|cue| perturbation.has(cue))
                };
                let free = component.iter().copied().filter(|&species| !is_inhibited(species)).collect_vec();
                if role.is_held() {
                    let on = !free.is_empty() && role.stimulus.is_none_or(|cue| perturbation.has(cue));
                    self.values[component[0].index()][condition] = Lit::constant(on);
                    continue;
                }
                let setting = inputs.iter().map(|input| self.values[input.index()][condition]).collect_vec();
                let first = *first_with.entry((setting, free.clone())).or_insert(condition);
                if first == condition {
                    self.define(problem, &free, condition, &mut terms, formula);
                } else {
                    for species in component {
                        self.values[species.index()][condition] = self.values[species.index()][first];
                    }
                }
            }
        }
    }

    /// Defines the values of `free`, the uninhibited species of one component, in `condition`.
    fn define(
        &mut self,
        problem: &Problem,
        free: &[Species],
        condition: usize,
        terms: &mut FxHashMap<Vec<Lit>, Lit>,
        formula: &mut Formula,
    ) {
        let possible = self.possible_values(problem, free, condition);
        for (species, [can_be_off, can_be_on]) in free.iter().zip(&possible) {
            self.values[species.index()][condition] = match (can_be_off, can_be_on) {
                (_, false) => Lit::FALSE,
                (false, true) => self.used[species.index()],
                (true, true) => formula.fresh(),
            };
        }
        for (&species, _) in free.iter().zip(possible).filter(|(_, possible)| *possible == [true; 2]) {
            let on = self.values[species.index()][condition];
            let mut reasons = vec![!on];
            for &id in problem.candidates.of(species) {
                let inputs =
                    problem.catalog[id].regulators.iter().map(|&regulator| self.holds(regulator, condition));
                let mut term = inputs.filter(|&lit| lit != Lit::TRUE).collect_vec();
                if term.contains(&Lit::FALSE) {
                    continue;
                }
                term.push(self.selected[id.index()]);
                formula.add(term.iter().map(|&lit| !lit).chain([on]));
                reasons.push(*terms.entry(term).or_insert_with_key(|term| implying(term, formula)));
            }
            formula.add(reasons);
            formula.add([!on, self.used[species.index()]]);
        }
    }

    /// For each of `free`, whether it can be off and whether it can be on while it has a clause.
    /// Networks have no cycle, so a value cannot justify itself: this is a least fixed point.
    fn possible_values(&self, problem: &Problem, free: &[Species], condition: usize) -> Vec<[bool; 2]> {
        let mut possible = vec![[false; 2]; free.len()];
        loop {
            let before = possible.clone();
            for (place, &species) in free.iter().enumerate() {
                let can = |regulator: &Regulator, hold: bool| match free.binary_search(&regulator.species) {
                    Ok(other) => possible[other][usize::from(hold == (regulator.sign == Sign::Positive))],
                    Err(_) => self.holds(*regulator, condition) != Lit::constant(!hold),
                };
                let mut clauses =
                    problem.candidates.of(species).iter().map(|&id: &ClauseId| &problem.catalog[id]);
                let can_fail =
                    |clause: &Clause| clause.regulators.iter().any(|regulator| can(regulator, false));
                let can_hold =
                    |clause: &Clause| clause.regulators.iter().all(|regulator| can(regulator, true));
                possible[place] = [clauses.clone().any(can_fail), clauses.any(can_hold)];
            }
            if possible == before || free.len() == 1 {
                return possible;
            }
        }
    }

    /// Whether `regulator` holds in `condition`, given that it is used.
    fn holds(&self, regulator: Regulator, condition: usize) -> Lit {
        let species = regulator.species.index();
        let on = self.values[species][condition];
        let on = if on == self.used[species] { Lit::TRUE } else { on };
        on.equals(regulator.sign == Sign::Positive)
    }
}

/// A literal that implies all of `term`.
fn implying(term: &[Lit], formula: &mut Formula) -> Lit {
    if let [only] = term {
        return *only;
    }
    let reason = formula.fresh();
    term.iter().for_each(|&lit| formula.add([!reason, lit]));
    reason
}
