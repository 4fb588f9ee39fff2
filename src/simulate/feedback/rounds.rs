//! Rounds of updates on a block of replicates, each lane in its own order.
//!
//! In a round, a rule sees a regulator's new value in the lanes where the regulator went first,
//! and its old value in the others. Within one lane those dependencies follow that lane's order, so
//! they have no cycle, and exactly one set of new values agrees with them all. Passing over the
//! rules until nothing changes finds that set in every lane at once. Without feedback, one pass does.

use multiversion::multiversion;

use super::cone::{Cone, Member};
use super::lanes::Lanes;
use super::panel::Panel;
use super::program::Logic;
use super::repertoire::Repertoire;
use super::spreading::Truth;

#[derive(Clone, Copy)]
struct Value {
    old: Lanes,
    new: Lanes,
}

/// The state of 512 replicates.
#[derive(Default)]
pub(super) struct Block {
    values: Vec<Value>,
    stack: Vec<Lanes>,
}

impl Block {
    /// Sets the start values of `case`, from the coins that were drawn for them.
    pub fn start(&mut self, repertoire: &Repertoire, panel: &Panel, case: usize, coins: &[Lanes]) {
        let held = |species: usize| panel.held[species].get(case);
        let steady = |lanes| Value { old: lanes, new: lanes };
        let count = repertoire.species();
        self.values.clear();
        self.values
            .extend((0..count).map(|species| steady(held(species).map_or(coins[species], Lanes::all))));
        for (targets, program) in &repertoire.starts {
            let value =
                program.run(&mut self.stack, |at| if at < count { self.values[at].old } else { coins[at] });
            for species in targets.iter().filter(|species| held(species.index()).is_none()) {
                self.values[species.index()] = steady(value);
            }
        }
        // The phantom is on exactly where it "went first", which makes its wires coins.
        self.values.push(Value { old: Lanes::OFF, new: Lanes::ON });
    }

    /// The lanes in which `species` is on.
    pub fn on(&self, species: usize) -> Lanes {
        self.values[species].old
    }

    /// Takes a forgetful `cone` straight to its final values, given what spreading decides.
    pub fn conclude(&mut self, repertoire: &Repertoire, cone: &Cone, truths: &[Truth], case: usize) {
        conclude(&cone.members, &repertoire.sources, (truths, case), &mut self.values, &mut self.stack);
    }

    /// Runs one round on `cone`. False means that no later round can change anything.
    pub fn advance(&mut self, repertoire: &Repertoire, cone: &Cone, firsts: &[Lanes]) -> bool {
        advance(&cone.members, &repertoire.sources, firsts, &mut self.values, &mut self.stack)
            || cone.is_random
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn conclude(members: &[Member], sources: &[usize], decided: (&[Truth], usize), values: &mut [Value], stack: &mut Vec<Lanes>) {
    let (truths, case) = decided;
    for member in members {
        values[member.species].old = member.program.run(
            stack,
            #[inline(always)]
            |wire| truths[sources[wire]].get(case).map_or(values[sources[wire]].old, Lanes::all),
        );
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn advance(
    members: &[Member],
    sources: &[usize],
    firsts: &[Lanes],
    values: &mut [Value],
    stack: &mut Vec<Lanes>,
) -> bool {
    let firsts = &firsts[..sources.len()];
    let mut from = 0;
    while let Some(pass) = members.get(from..) {
        from = usize::MAX;
        for member in pass {
            let next = member.program.run(
                stack,
                #[inline(always)]
                |wire| {
                    let regulator = &values[sources[wire]];
                    firsts[wire].select(regulator.new, regulator.old)
                },
            );
            let value = &mut values[member.species];
            if member.feeds_back_to < from && (value.new ^ next).any() {
                from = member.feeds_back_to;
            }
            value.new = next;
        }
    }
    let mut moved = Lanes::OFF;
    for member in members {
        let value = &mut values[member.species];
        moved = moved | (value.old ^ value.new);
        value.old = value.new;
    }
    moved.any()
}
