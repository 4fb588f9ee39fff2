//! Rounds of updates on a block of replicates, each lane in its own order.
//!
//! In a round, a rule sees a regulator's new value in the lanes where the regulator went first,
//! and its old value in the others. Within one lane those dependencies follow that lane's order, so
//! they have no cycle, and exactly one set of new values agrees with them all. Passing over the
//! rules until nothing changes finds that set in every lane at once. Without feedback, one pass does.

use fearless_simd::{Level, Simd, dispatch};

use super::cone::{Cone, Member};
use super::lanes::{Lanes, Layout, Wide, any, select};

use super::compiled::CompiledRules;
use super::spreading::Truth;

#[derive(Clone, Copy)]
struct Value {
    old: Lanes,
    new: Lanes,
    /// The lanes in which it is not held.
    free: Lanes,
}

impl Value {
    /// `next` in the lanes in which it is free, and its old value in the others.
    #[inline(always)]
    fn unless_held<S: Simd>(&self, next: Wide<S>) -> Wide<S> {
        select(self.free.load(next.simd), next, self.old.load(next.simd))
    }
}

/// The state of 512 replicates.
#[derive(Default)]
pub(super) struct Block {
    values: Vec<Value>,
    stack: Vec<Lanes>,
}

impl Block {
    /// Sets the start values from the coins that were drawn for them. What is `held` then stays.
    pub fn start(&mut self, compiled: &CompiledRules, held: &[Truth], layout: Layout, coins: &[Lanes]) {
        let count = compiled.species();
        // The phantom is on exactly where it "went first", which makes its wires coins.
        self.values.resize(count + 1, Value { old: Lanes::OFF, new: Lanes::ON, free: Lanes::OFF });
        dispatch!(Level::new(), simd => start(simd, compiled, (held, &layout), coins, self));
    }

    /// The lanes in which `species` is on.
    pub fn on(&self, species: usize) -> &Lanes {
        &self.values[species].old
    }

    /// Takes a forgetful `cone`, started with all that is decided held, straight to its final values.
    pub fn conclude(&mut self, compiled: &CompiledRules, cone: &Cone) {
        let Self { values, stack } = self;
        dispatch!(Level::new(), simd => conclude(simd, &cone.members, &compiled.sources, values, stack));
    }

    /// Runs one round on `cone`. False means that no later round can change anything.
    pub fn advance(&mut self, compiled: &CompiledRules, cone: &Cone, firsts: &[Lanes]) -> bool {
        let Self { values, stack } = self;
        dispatch!(Level::new(), simd => advance(simd, &cone.members, &compiled.sources, firsts, values, stack))
            || cone.is_random
    }
}

#[inline(always)]
fn start<S: Simd>(
    simd: S,
    compiled: &CompiledRules,
    (held, layout): (&[Truth], &Layout),
    coins: &[Lanes],
    block: &mut Block,
) {
    let (Block { values, stack }, count) = (block, compiled.species());
    for ((value, held), &coin) in values[..count].iter_mut().zip(held).zip(coins) {
        let free = layout.lanes(simd, !held.known());
        let start = (free & coin | layout.lanes(simd, held.on)).into();
        *value = Value { old: start, new: start, free: free.into() };
    }
    for (targets, program) in &compiled.starts {
        let start = program.run_in_registers(
            Lanes::ON.load(simd),
            stack,
            #[inline(always)]
            |at| if at < count { &values[at].old } else { &coins[at] }.load(simd),
        );
        for species in targets {
            let value = &mut values[species.index()];
            value.old = value.unless_held(start).into();
            value.new = value.old;
        }
    }
}

#[inline(always)]
fn conclude<S: Simd>(
    simd: S,
    members: &[Member],
    sources: &[usize],
    values: &mut [Value],
    stack: &mut Vec<Lanes>,
) {
    for member in members {
        let last = member.program.run_in_registers(
            Lanes::ON.load(simd),
            stack,
            #[inline(always)]
            |wire| values[sources[wire]].old.load(simd),
        );
        let value = &mut values[member.species];
        value.old = value.unless_held(last).into();
    }
}

#[inline(always)]
fn advance<S: Simd>(
    simd: S,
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
            let next = member.program.run_in_registers(
                Lanes::ON.load(simd),
                stack,
                #[inline(always)]
                |wire| {
                    let regulator = &values[sources[wire]];
                    select(firsts[wire].load(simd), regulator.new.load(simd), regulator.old.load(simd))
                },
            );
            let value = &mut values[member.species];
            let next = value.unless_held(next);
            if member.feeds_back_to < from && any(next ^ value.new) {
                from = member.feeds_back_to;
            }
            value.new = next.into();
        }
    }
    let mut moved = Lanes::OFF.load(simd);
    for member in members {
        let value = &mut values[member.species];
        moved |= value.old.load(simd) ^ value.new;
        value.old = value.new;
    }
    any(moved)
}
