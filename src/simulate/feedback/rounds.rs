//! Rounds of updates on a block of replicates, each lane in its own order.
//!
//! In a round, a rule sees a regulator's new value in the lanes where the regulator went first,
//! and its old value in the others. Within one lane those dependencies follow that lane's order, so
//! they have no cycle, and exactly one set of new values agrees with them all. Passing over the
//! rules until nothing changes finds that set in every lane at once. Without feedback, one pass does.

use multiversion::multiversion;

use super::cone::{Cone, Member};
use super::lanes::{Lanes, Layout};
use super::program::Logic;
use super::repertoire::Repertoire;
use super::spreading::Truth;

#[derive(Clone, Copy)]
struct Value {
    old: Lanes,
    new: Lanes,
    /// The lanes in which it is not held.
    free: Lanes,
}

/// The state of 512 replicates.
#[derive(Default)]
pub(super) struct Block {
    values: Vec<Value>,
    stack: Vec<Lanes>,
}

impl Block {
    /// Sets the start values from the coins that were drawn for them. What is `held` then stays.
    pub fn start(&mut self, repertoire: &Repertoire, held: &[Truth], layout: Layout, coins: &[Lanes]) {
        let count = repertoire.species();
        // The phantom is on exactly where it "went first", which makes its wires coins.
        self.values.resize(count + 1, Value { old: Lanes::OFF, new: Lanes::ON, free: Lanes::OFF });
        toss_or_hold(&mut self.values[..count], held, &layout, coins);
        for (targets, program) in &repertoire.starts {
            let start =
                program.run(&mut self.stack, |at| if at < count { self.values[at].old } else { coins[at] });
            for species in targets {
                let value = &mut self.values[species.index()];
                value.old = value.free.select(start, value.old);
                value.new = value.old;
            }
        }
    }

    /// The lanes in which `species` is on.
    pub fn on(&self, species: usize) -> &Lanes {
        &self.values[species].old
    }

    /// Takes a forgetful `cone`, started with all that is decided held, straight to its final values.
    pub fn conclude(&mut self, repertoire: &Repertoire, cone: &Cone) {
        conclude(&cone.members, &repertoire.sources, &mut self.values, &mut self.stack);
    }

    /// Runs one round on `cone`. False means that no later round can change anything.
    pub fn advance(&mut self, repertoire: &Repertoire, cone: &Cone, firsts: &[Lanes]) -> bool {
        advance(&cone.members, &repertoire.sources, firsts, &mut self.values, &mut self.stack)
            || cone.is_random
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn toss_or_hold(values: &mut [Value], held: &[Truth], layout: &Layout, coins: &[Lanes]) {
    for ((value, held), &coin) in values.iter_mut().zip(held).zip(coins) {
        let free = layout.lanes(!(held.on | held.off));
        let start = free & coin | layout.lanes(held.on);
        *value = Value { old: start, new: start, free };
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn conclude(members: &[Member], sources: &[usize], values: &mut [Value], stack: &mut Vec<Lanes>) {
    for member in members {
        let last = member.program.run(
            stack,
            #[inline(always)]
            |wire| values[sources[wire]].old,
        );
        let value = &mut values[member.species];
        value.old = value.free.select(last, value.old);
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
            let next = value.free.select(next, value.old);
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
