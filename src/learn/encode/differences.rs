//! Why a species differs between two conditions: a cue of its own does, or a regulator does.
//!
//! In a large cyclic prior the solver's hardest task is to show that a difference cannot reach a
//! readout by any route. Said in terms of clauses and values, that argument must be repeated for
//! every rule along the way; said in terms of edges and differences, it is one about a graph.

use itertools::Itertools;

use super::Encoding;
use crate::learn::Instance;
use crate::model::{Cue, Sign};
use crate::sat::{Formula, Lit};

/// Each pair adds a variable for each edge and direction, and more pairs slow every call.
const MAX_PAIRS: usize = 20;

/// Pairs are chosen among so many conditions.
const MAX_CONDITIONS: usize = 256;

impl Encoding {
    /// Whether the prior has cycles so large that [`Self::add_differences`] adds anything.
    pub fn has_differences(Instance { usable, thresholds, .. }: &Instance) -> bool {
        usable.components.iter().any(|component| component.len() >= thresholds.least_component)
    }

    /// The clauses follow from the others. They make hard calls easier, and easy ones slower.
    pub fn add_differences(&self, instance: &Instance, formula: &mut Formula) {
        if !Self::has_differences(instance) {
            return;
        }
        let catalog = &instance.catalog;
        let regulators = catalog.names().species().map(|target| {
            instance.clauses_of(target).flat_map(|clause| &clause.regulators).unique().collect_vec()
        });
        let regulators = regulators.collect_vec();
        for [one, other] in telling_pairs(instance).take(MAX_PAIRS) {
            let conditions = instance.fit.conditions();
            let is_changed = |cue: Cue| conditions[one].has(cue) != conditions[other].has(cue);
            let differs = self.values.iter().map(|values| {
                [true, false]
                    .map(|falls| formula.and([values[one].equals(falls), values[other].equals(!falls)]))
            });
            let differs = differs.collect_vec();
            for (target, direction) in catalog.names().species().cartesian_product([0, 1]) {
                let (role, effect) = (instance.roles[target.index()], differs[target.index()][direction]);
                if effect == Lit::FALSE || role.stimulus.into_iter().chain(role.inhibitor).any(is_changed) {
                    continue;
                }
                let causes = regulators[target.index()].iter().map(|regulator| {
                    let cause = differs[regulator.species.index()]
                        [direction ^ usize::from(regulator.sign == Sign::Negative)];
                    formula.implying(&[self.arcs[&(regulator.species, target)], cause])
                });
                let causes = causes.collect_vec();
                formula.add(causes.into_iter().chain([!effect]));
            }
        }
    }
}

/// Pairs of conditions between which the data show a readout change, with the fewest changed cues
/// first. A pair is passed over if, for each such readout, a part of its changes has done the same.
fn telling_pairs(instance: &Instance) -> impl Iterator<Item = [usize; 2]> {
    let (conditions, cues) = (instance.fit.conditions(), instance.setup.cues());
    let changes = move |[on, off]: [usize; 2]| {
        let changed = cues.clone().filter(move |&cue| conditions[on].has(cue) != conditions[off].has(cue));
        changed.map(move |cue| (cue, conditions[on].has(cue)))
    };
    let pairs =
        (0..conditions.len().min(MAX_CONDITIONS)).flat_map(|one| (0..one).map(move |other| [one, other]));
    let mut explained = vec![Vec::<Vec<_>>::new(); instance.readouts.len()];
    pairs.sorted_by_cached_key(|&pair| changes(pair).count()).filter(move |&[one, other]| {
        let mut is_telling = false;
        for (readout, explained) in explained.iter_mut().enumerate() {
            let is_on = |condition: usize| instance.fit.cells(readout)[condition].favors_on();
            if is_on(one) != is_on(other) && !instance.usable.of(instance.readouts[readout]).is_empty() {
                let changes = changes(if is_on(one) { [one, other] } else { [other, one] }).collect_vec();
                if !explained.iter().any(|fewer| fewer.iter().all(|change| changes.contains(change))) {
                    explained.push(changes);
                    is_telling = true;
                }
            }
        }
        is_telling
    })
}
