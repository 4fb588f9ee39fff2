//! Implications between the values of one species in different conditions.
//!
//! If a cue reaches a species only along paths of one sign, adding it can move the species only
//! one way, whatever the network. The formula implies this already, but the solver would have to
//! find it out again for every choice of clauses.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::Encoding;
use crate::learn::Instance;
use crate::model::{Cue, Sign};
use crate::sat::{Formula, Lit};
use crate::{Context, Stopped};

/// Comparing values is quadratic, so only so many of one species are compared.
const MAX_COMPARED: usize = 4096;

impl Encoding {
    pub(super) fn add_order(
        &self,
        instance: &Instance,
        formula: &mut Formula,
        context: &Context,
    ) -> Result<(), Stopped> {
        let cues = instance.setup.cues().len();
        for ((values, used), [raising, lowering]) in self.values.iter().zip(&self.used).zip(effects(instance))
        {
            context.check()?;
            let distinct = values.iter().zip(instance.fit.conditions()).unique_by(|(lit, _)| **lit);
            let distinct = distinct.filter(|(lit, _)| ![Lit::TRUE, Lit::FALSE, *used].contains(lit));
            // The ways in which a condition pushes the species up: raising cues present, and
            // lowering cues absent. A condition with more of them cannot give a lower value.
            let mut pushes = distinct
                .take(MAX_COMPARED)
                .map(|(&lit, perturbation)| {
                    let mut pushes = FixedBitSet::with_capacity(2 * cues);
                    pushes.extend(lowering.ones().map(|cue| cues + cue));
                    for cue in perturbation.present().map(|cue| cue.index()) {
                        pushes.set(cue, raising.contains(cue));
                        pushes.remove(cues + cue);
                    }
                    (lit, pushes)
                })
                .collect_vec();
            pushes.sort_by_cached_key(|(_, pushes)| pushes.count_ones(..));

            context.spend(5 * pushes.len().pow(2));
            let mut below: Vec<FixedBitSet> = Vec::new();
            for (index, (higher, more)) in pushes.iter().enumerate() {
                let mut implied = FixedBitSet::with_capacity(index);
                for (other, (lower, fewer)) in pushes[..index].iter().enumerate().rev() {
                    if !implied.contains(other) && fewer.is_subset(more) {
                        formula.add([!*lower, *higher]);
                        implied.union_with(&below[other]);
                        implied.insert(other);
                    }
                }
                below.push(implied);
            }
        }
        Ok(())
    }
}

/// For each species, the cues that can turn it on, and those that can turn it off.
fn effects(instance: &Instance) -> Vec<[FixedBitSet; 2]> {
    let cues = instance.setup.cues().len();
    let only = |cue: Option<Cue>| {
        let mut set = FixedBitSet::with_capacity(cues);
        set.extend(cue.map(|cue| cue.index()));
        set
    };
    let mut effects =
        instance.roles.iter().map(|role| [only(role.stimulus), only(role.inhibitor)]).collect_vec();
    for component in &instance.usable.components {
        let clauses = component.iter().flat_map(|&species| instance.clauses_of(species));
        let edges =
            clauses.flat_map(|clause| clause.regulators.iter().map(|&regulator| (regulator, clause.target)));
        let edges = edges.unique().collect_vec();
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for ((regulator, target), direction) in edges.iter().cartesian_product([0, 1]) {
                let before = direction ^ usize::from(regulator.sign == Sign::Negative);
                let arriving = effects[regulator.species.index()][before].clone();
                let own = &mut effects[target.index()][direction];
                grew |= !arriving.is_subset(own);
                own.union_with(&arriving);
            }
        }
    }
    effects
}
