//! Other rules that give a species the same signal in a network, and so the same fit.
//!
//! The data often cannot tell thousands of rules apart, and each would cost a call to the solver.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::Context;
use crate::learn::{Instance, Rule};
use crate::model::{ClauseId, Species};
use crate::simulate::{Circuit, States};

/// How many sets of clauses are tried for one species. The solver finds whatever this misses.
const MAX_TRIALS: usize = 20_000;

/// Rules that could each replace one of `circuit`, adding at most `spare` to its size.
pub(super) fn alternatives(
    instance: &Instance,
    circuit: &Circuit<'_>,
    states: &States,
    spare: usize,
    context: &Context,
) -> Vec<(Species, Rule)> {
    let Instance { catalog, roles, .. } = instance;
    let batch = instance.fit.batch();
    // For each species that is in the network, those on which it depends, itself among them.
    let mut upstream = roles.iter().map(|role| role.is_held().then(FixedBitSet::new)).collect_vec();
    for (species, rule) in circuit.rules() {
        let mut own = FixedBitSet::with_capacity(roles.len());
        own.insert(species.index());
        for source in catalog.sources(rule) {
            own.union_with(upstream[source.index()].as_ref().expect("regulators come first"));
        }
        upstream[species.index()] = Some(own);
    }

    let mut found = Vec::new();
    let mut scratch = vec![0; batch.words()];
    for (species, rule) in circuit.rules() {
        let wanted = states.row(species);
        let can_regulate = |source: Species| {
            upstream[source.index()].as_ref().is_some_and(|own| !own.contains(species.index()))
        };
        let fitting = instance.usable.of(species).iter().filter_map(|&id| {
            catalog[id].regulators.iter().all(|regulator| can_regulate(regulator.species)).then_some(())?;
            let mut on = vec![0; batch.words()];
            let row = |source| states.row(source);
            roles[species.index()].evaluate(catalog, &[id], row, batch, &mut scratch, &mut on);
            on.iter().zip(wanted).all(|(on, wanted)| on & !wanted == 0).then_some((id, on))
        });
        let mut covers = Covers { instance, chosen: Vec::new(), trials: 0, found: Vec::new() };
        covers.extend(&fitting.collect_vec(), wanted, catalog.size_of(rule).saturating_add(spare));
        context.spend(100 * covers.trials);
        found.extend(covers.found.into_iter().map(|rule| (species, rule)));
    }
    found
}

struct Covers<'a> {
    instance: &'a Instance,
    chosen: Vec<ClauseId>,
    trials: usize,
    found: Vec<Rule>,
}

impl Covers<'_> {
    /// Adds clauses of `options`, of at most `room` regulators, to turn on the conditions `missing`.
    fn extend(&mut self, options: &[(ClauseId, Vec<u64>)], missing: &[u64], room: usize) {
        let catalog = &self.instance.catalog;
        for (at, (id, on)) in options.iter().enumerate() {
            let nests = |other: &ClauseId| {
                catalog[*id].contains(&catalog[*other]) || catalog[*other].contains(&catalog[*id])
            };
            let Some(room) = room.checked_sub(catalog[*id].regulators.len()) else { continue };
            if self.trials == MAX_TRIALS || self.chosen.iter().any(nests) {
                continue;
            }
            self.trials += 1;
            self.chosen.push(*id);
            let missing = missing.iter().zip(on).map(|(missing, on)| missing & !on).collect_vec();
            if missing.iter().all(|&word| word == 0) {
                self.found.push(self.chosen.as_slice().into());
            }
            self.extend(&options[at + 1..], &missing, room);
            self.chosen.pop();
        }
    }
}
