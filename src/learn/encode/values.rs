//! The value of each species in each condition, as a function of the chosen clauses.
//!
//! Few values need a variable of their own. Some are the same in every admissible network, and a
//! part of the prior that gets the same inputs in two conditions has the same values in both.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Encoding;
use crate::learn::Instance;
use crate::model::{Clause, Regulator, Sign, Species};
use crate::sat::{Formula, Lit};
use crate::{Context, Stopped};

/// The value of a species in a condition, if it is already known to be constant.
pub(super) type Known<'a> = dyn Fn(Species, usize) -> Option<bool> + 'a;

/// Gates that many values share, by their inputs.
#[derive(Default)]
struct Gates {
    max_table_inputs: usize,
    any: FxHashMap<Vec<Lit>, Lit>,
    all: FxHashMap<Vec<Lit>, Lit>,
}

impl Encoding {
    pub(super) fn add_values(
        &mut self,
        instance: &Instance,
        known: &Known<'_>,
        formula: &mut Formula,
        context: &Context,
    ) -> Result<(), Stopped> {
        let conditions = instance.fit.conditions();
        self.values = vec![vec![Lit::FALSE; conditions.len()]; self.used.len()];
        for component in &instance.usable.components {
            let role = instance.roles[component[0].index()];
            let clauses = component.iter().flat_map(|&species| instance.usable.of(species));
            let sources = instance.catalog.sources(clauses);
            let inputs = sources.unique().filter(|source| !component.contains(source)).collect_vec();
            let mut first_with = FxHashMap::default();
            let mut gates =
                Gates { max_table_inputs: instance.thresholds.max_table_inputs, ..Gates::default() };
            for (condition, perturbation) in conditions.iter().enumerate() {
                let is_inhibited = |species: Species| {
                    instance.roles[species.index()].inhibitor.is_some_and(|cue| perturbation.has(cue))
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
                    context.check()?;
                    let before = formula.len();
                    self.define(instance, &free, condition, known, &mut gates, formula);
                    context.spend(300 * (formula.len() - before));
                } else {
                    for species in component {
                        self.values[species.index()][condition] = self.values[species.index()][first];
                    }
                }
            }
        }
        Ok(())
    }

    /// Defines the values of `free`, the uninhibited species of one component, in `condition`.
    fn define(
        &mut self,
        instance: &Instance,
        free: &[Species],
        condition: usize,
        known: &Known<'_>,
        gates: &mut Gates,
        formula: &mut Formula,
    ) {
        let possible = self.possible_values(instance, free, condition);
        for (&species, &[can_be_off, can_be_on]) in free.iter().zip(&possible) {
            let used = self.used[species.index()];
            self.values[species.index()][condition] = match known(species, condition) {
                _ if !can_be_on => Lit::FALSE,
                Some(value) => Lit::constant(value),
                None if !can_be_off => used,
                None => formula.fresh(),
            };
        }
        for (&species, [can_be_off, _]) in free.iter().zip(possible).filter(|(_, [_, can_be_on])| *can_be_on)
        {
            let (on, used) = (self.values[species.index()][condition], self.used[species.index()]);
            formula.add([!on, used]);
            if !can_be_off {
                formula.add([on, !used]);
                continue;
            }
            let mut open = Vec::new();
            for &id in instance.usable.of(species) {
                let inputs =
                    instance.catalog[id].regulators.iter().map(|&regulator| self.holds(regulator, condition));
                let inputs = inputs.filter(|&lit| lit != Lit::TRUE).sorted_unstable().dedup().collect_vec();
                if !inputs.contains(&Lit::FALSE) {
                    formula.add(inputs.iter().map(|&lit| !lit).chain([!self.selected[id.index()], on]));
                    open.push((self.selected[id.index()], inputs));
                }
            }
            if on != Lit::FALSE {
                gates.require_reason(on, open, formula);
            }
        }
    }

    /// For each of `free`, whether it can be off and whether it can be on while it has a clause.
    /// Networks have no cycle, so a value cannot justify itself: this is a least fixed point.
    fn possible_values(&self, instance: &Instance, free: &[Species], condition: usize) -> Vec<[bool; 2]> {
        let mut possible = vec![[false; 2]; free.len()];
        loop {
            let before = possible.clone();
            for (place, &species) in free.iter().enumerate() {
                let can = |regulator: &Regulator, hold: bool| match free.binary_search(&regulator.species) {
                    Ok(other) => possible[other][usize::from(hold == (regulator.sign == Sign::Positive))],
                    Err(_) => self.holds(*regulator, condition) != Lit::constant(!hold),
                };
                let mut clauses = instance.clauses_of(species);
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

impl Gates {
    /// Requires that if `on` holds, one of the `open` clauses is selected and has all its inputs.
    fn require_reason(&mut self, on: Lit, open: Vec<(Lit, Vec<Lit>)>, formula: &mut Formula) {
        let inputs = open.iter().flat_map(|(_, inputs)| inputs).copied().unique().collect_vec();
        if inputs.len() > self.max_table_inputs {
            let reasons = open.into_iter().map(|(selected, inputs)| {
                let term = [inputs, vec![selected]].concat();
                *self.all.entry(term).or_insert_with_key(|term| formula.implying(term))
            });
            let reasons = reasons.collect_vec();
            return formula.add(reasons.into_iter().chain([!on]));
        }
        // "The rule fires when just these inputs hold" is one literal for all conditions. That
        // takes more clauses than a gate for each term would, but far fewer variables, and what
        // the solver learns from it holds for every rule with the same truth table.
        let mask =
            |own: &[Lit]| inputs.iter().positions(|lit| own.contains(lit)).map(|at| 1_u32 << at).sum::<u32>();
        let masks = open.iter().map(|(selected, own)| (*selected, mask(own))).collect_vec();
        for holding in 0..1_u32 << inputs.len() {
            let fired = masks.iter().filter(|(_, mask)| mask & !holding == 0).map(|(selected, _)| *selected);
            let fires = self.any.entry(fired.collect());
            let fires = *fires.or_insert_with_key(|fired| formula.or(fired.iter().copied()));
            let others =
                inputs.iter().enumerate().filter(|(at, _)| holding >> at & 1 == 0).map(|(_, &lit)| lit);
            formula.add(others.chain([!on, fires]));
        }
    }
}
