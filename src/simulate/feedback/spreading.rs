//! Three-valued spreading: what held values decide, whatever the other species start as.
//!
//! Every species is on, off or unknown. An AND is off once one part is off, and on once all are;
//! an OR is the mirror image. Rules are applied until nothing more becomes known. Knowledge only
//! grows, so the result does not depend on the order, cycles are harmless, and a held value needs
//! no guarding: it is just known from the start. Sixty-four cases go through at once, one to a bit.

use std::ops::{BitAnd, BitOr, Not};

use super::program::{Logic, Program};
use crate::model::feedback::{Model, Rule};
use crate::model::{Catalog, Network, Species};
use crate::simulate::order::upstream_first;

/// What is known of one species in each of many cases, one to a bit of `W`. Spreading never sets a
/// bit in both words; the search for attractors does, for a species that can take either value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Truth<W = u64> {
    /// The cases in which it is on.
    pub on: W,
    /// The cases in which it is off.
    pub off: W,
}

impl Truth {
    /// Unknown in every case.
    pub const UNKNOWN: Self = Self { on: 0, off: 0 };

    /// `value` in `cases`, and unknown in the others.
    #[inline]
    pub fn held(value: bool, cases: u64) -> Self {
        if value { Self { on: cases, off: 0 } } else { Self { on: 0, off: cases } }
    }

    /// The cases in which it is on or off.
    #[inline]
    pub fn known(self) -> u64 {
        self.on | self.off
    }

    /// Its value in one case, if that is known.
    #[inline]
    pub fn get(self, case: usize) -> Option<bool> {
        (self.known() >> case & 1 == 1).then_some(self.on >> case & 1 == 1)
    }

    /// This where it is known, and `other` elsewhere.
    #[must_use]
    #[inline]
    pub fn or_else(self, other: Self) -> Self {
        Self { on: self.on | other.on & !self.off, off: self.off | other.off & !self.on }
    }
}

impl<W> Not for Truth<W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self { on: self.off, off: self.on }
    }
}

impl<V, W: BitAnd<V, Output = W> + BitOr<V, Output = W>> BitAnd<Truth<V>> for Truth<W> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Truth<V>) -> Self {
        Self { on: self.on & other.on, off: self.off | other.off }
    }
}

impl<V, W: BitAnd<V, Output = W> + BitOr<V, Output = W>> BitOr<Truth<V>> for Truth<W> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Truth<V>) -> Self {
        !(!self & !other)
    }
}

impl Logic for Truth {
    const ON: Self = Self { on: u64::MAX, off: 0 };
}

/// A network, compiled once for spreading many times.
#[derive(Clone, Debug)]
pub(crate) struct Spreading {
    /// Regulators come before their targets, as far as cycles allow.
    rules: Vec<(usize, Program)>,
    cyclic: bool,
}

impl Spreading {
    /// The rules of `model`. A species with no rule stays unknown unless it is held.
    pub fn new(model: &Model) -> Self {
        let operand = |leaf: Option<Species>| leaf.map_or(u32::MAX as usize, Species::index);
        let compile = |rule: &Rule| Program::new(rule, operand);
        let mut programs: Vec<_> =
            model.names().species().map(|species| model.rule(species).map(compile)).collect();
        let count = programs.len();
        let order = upstream_first(count, 0..count, |species| {
            programs[species].iter().flat_map(Program::operands).filter(move |&operand| operand < count)
        });
        let rules = order
            .species
            .into_iter()
            .filter_map(|species| Some((species, programs[species].take()?)))
            .collect();
        Self { rules, cyclic: order.cycle.is_some() }
    }

    /// The clauses of `network`. A species with no clause stays unknown unless it is held.
    pub fn of_network(catalog: &Catalog, network: &Network) -> Self {
        Self::new(&Model::from_network(catalog, network, |_| true))
    }

    /// Adds to `values`, which has a place for each species, all that follows from what it holds.
    /// A value that is known at the start is held: its rule cannot change it.
    pub fn spread(&self, values: &mut [Truth]) {
        let mut stack = Vec::new();
        let mut apply = |values: &[Truth], program: &Program| {
            program.run(&mut stack, |operand| values.get(operand).copied().unwrap_or(Truth::UNKNOWN))
        };
        let rules = self.rules.iter().map(|(species, program)| (*species, program));
        while sweep(values, rules.clone(), &mut apply) && self.cyclic {}
    }
}

/// Applies each of `rules` once, and says whether anything became known.
#[inline]
pub(crate) fn sweep<R>(
    values: &mut [Truth],
    rules: impl Iterator<Item = (usize, R)>,
    mut apply: impl FnMut(&[Truth], R) -> Truth,
) -> bool {
    let mut learned = 0;
    for (species, rule) in rules {
        let before = values[species];
        if before.known() != u64::MAX {
            values[species] = before.or_else(apply(values, rule));
            learned |= values[species].known() ^ before.known();
        }
    }
    learned != 0
}
