//! A *panel* is up to 64 conditions, one to a bit of a word, so that one pass over the rules serves
//! them all. This file has panels, and what can be deduced of a network under one without sampling.

use std::ops::{BitAnd, BitOr, Not};

use super::compiled::CompiledRules;
use super::levels::{Bins, Level};
use super::program::Logic;
use super::spreading::{Truth, sweep};
use crate::model::feedback::Conditions;

/// One readout, and the levels expected of it.
pub(crate) struct Readout {
    pub species: usize,
    /// The cases that have an expected value.
    pub measured: u64,
    /// For each of the four edges, the cases whose expected value is above it.
    above: [u64; 4],
}

impl Readout {
    #[inline]
    pub fn expected(&self, case: usize) -> Level {
        Level::new(self.above.iter().filter(|&above| above >> case & 1 == 1).count())
    }

    /// Where it is expected at level 4, and at level 0.
    fn extremes(&self) -> Truth {
        Truth { on: self.above[3], off: self.measured & !self.above[0] }
    }

    /// By how many levels in all `truth` misses what is expected, in the measured `cases`.
    #[inline]
    pub fn cost(&self, truth: Truth, cases: u64) -> u32 {
        self.above.iter().map(|above| ((truth.on & !above | truth.off & above) & cases).count_ones()).sum()
    }
}

/// Conditions, one to a bit. Each is a *case* of the panel.
pub(crate) struct Panel {
    /// The row of case 0 among all the conditions.
    pub first: usize,
    /// The bits in use.
    pub cases: u64,
    pub readouts: Vec<Readout>,
    /// What the conditions hold.
    pub(super) held: Vec<Truth>,
    /// What never changes: held species, and those with a constant start and no rule. The last
    /// place is the phantom's.
    pub fixed: Vec<Truth>,
    /// Whether there are enough rounds for all that spreading decides to come true.
    pub(super) spreads: bool,
}

impl Panel {
    pub fn all(compiled: &CompiledRules, conditions: &Conditions, bins: &Bins, rounds: usize) -> Vec<Self> {
        let panels = conditions.rows.chunks(64).enumerate().map(|(number, rows)| {
            let cases = u64::MAX >> (64 - rows.len());
            let mut held = vec![Truth::UNKNOWN; compiled.species()];
            let readout = |species: &crate::model::Species| Readout {
                species: species.index(),
                measured: 0,
                above: [0; 4],
            };
            let mut readouts: Vec<_> = conditions.readouts.iter().map(readout).collect();
            for (case, row) in rows.iter().enumerate() {
                for &(species, value) in &row.held {
                    held[species.index()] = held[species.index()].or_else(Truth::held(value, 1 << case));
                }
                for (readout, expected) in readouts.iter_mut().zip(&row.expected) {
                    let Some(level) = expected.map(|value| bins.level(value)) else { continue };
                    readout.measured |= 1 << case;
                    readout.above[..level.index()].iter_mut().for_each(|above| *above |= 1 << case);
                }
            }
            let fixed =
                held.iter().enumerate().map(|(species, held)| match compiled.constant_starts[species] {
                    Some(value) if !compiled.can_change(species) => {
                        held.or_else(Truth::held(value, u64::MAX))
                    }
                    // Spare bits count as known, so that a species can be known in full and skipped.
                    _ => held.or_else(Truth::held(false, !cases)),
                });
            let fixed = fixed.chain([Truth::UNKNOWN]).collect();
            // Each round makes at least one more of the decided species right, for good.
            Self {
                first: 64 * number,
                cases,
                readouts,
                held,
                fixed,
                spreads: rounds >= compiled.regulated.len(),
            }
        });
        panels.collect()
    }

    /// Whether, in some case, one regulator at its expected extreme would force this rule of
    /// `target` to the opposite of its own expected extreme.
    ///
    /// The regulator goes first in half of the last rounds, so if it ends on in over 80% of the
    /// replicates, the target is forced in over 30%, and cannot be below 20%. Whatever the other
    /// rules are, one of the two values is missed. Two regulators both go first too seldom to say that.
    pub fn refutes(&self, compiled: &CompiledRules, target: usize, choice: u32) -> bool {
        let extremes = |species| {
            self.readouts.iter().find(|one| one.species == species).map_or(Truth::UNKNOWN, Readout::extremes)
        };
        let Some(program) = compiled.program(target, choice) else { return false };
        let (expected, mut stack) = (extremes(target), Vec::new());
        program.operands().map(|wire| compiled.sources[wire]).filter(|&source| source != target).any(
            |regulator| {
                let assumed = self.fixed[regulator].or_else(extremes(regulator));
                let forced = program.run(&mut stack, |wire| match compiled.sources[wire] {
                    source if source == regulator => assumed,
                    source => self.fixed[source],
                });
                (forced.on & expected.off | forced.off & expected.on) & !self.fixed[target].known() != 0
            },
        )
    }
}

/// A network under a panel of conditions.
#[derive(Clone, Copy)]
pub(crate) struct NetworkView<'a> {
    pub panel: &'a Panel,
    pub choices: &'a [u32],
    pub deduced: &'a Deductions,
}

/// What is known of a network, which may be only partly chosen, under one panel.
#[derive(Clone, Default)]
pub(crate) struct Deductions {
    /// What spreading decides of each species.
    pub truths: Vec<Truth>,
    /// For each wire, the cases in which it can sway its target. Only fixed values silence a wire:
    /// a regulator that is decided later can still tip a switch on its way there.
    pub live: Vec<u64>,
    truth_stack: Vec<Truth>,
    influence_stack: Vec<Influence>,
}

impl Deductions {
    /// Forgets all rules.
    pub fn reset(&mut self, compiled: &CompiledRules, panel: &Panel) {
        self.truths.clone_from(&panel.fixed);
        self.live.clear();
        self.live.resize(compiled.sources.len(), 0);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.truths.clone_from(&other.truths);
        self.live.clone_from(&other.live);
    }

    /// Applies the chosen rules of `species` once, and says whether anything became known.
    pub fn apply(
        &mut self,
        compiled: &CompiledRules,
        panel: &Panel,
        choices: &[u32],
        species: &[usize],
    ) -> bool {
        let rules = species
            .iter()
            .filter_map(|&species| Some((species, compiled.program(species, choices[species])?)));
        panel.spreads
            && sweep(&mut self.truths, rules, |truths, program| {
                program.run(&mut self.truth_stack, |wire| truths[compiled.sources[wire]])
            })
    }

    /// Applies all the chosen rules until nothing more becomes known.
    pub fn spread(&mut self, compiled: &CompiledRules, panel: &Panel, choices: &[u32]) {
        while self.apply(compiled, panel, choices, &compiled.regulated) {}
    }

    /// Learns all about the whole network `choices`, and gives the cases in which spreading leaves
    /// open a readout that is `wanted`.
    pub fn deduce_all(
        &mut self,
        compiled: &CompiledRules,
        panel: &Panel,
        choices: &[u32],
        wanted: impl Fn(usize) -> u64,
    ) -> u64 {
        self.reset(compiled, panel);
        self.spread(compiled, panel, choices);
        let open =
            (0..panel.readouts.len()).fold(0, |open, index| open | wanted(index) & self.open(panel, index));
        for &species in compiled.regulated.iter().filter(|_| open != 0) {
            self.connect(compiled, panel, species, choices[species]);
        }
        open
    }

    /// The cases in which spreading does not decide the readout at `index`.
    #[inline]
    pub fn open(&self, panel: &Panel, index: usize) -> u64 {
        !self.truths[panel.readouts[index].species].known()
    }

    /// Finds where the wires of a newly chosen rule are live.
    pub fn connect(&mut self, compiled: &CompiledRules, panel: &Panel, species: usize, choice: u32) {
        let Some(program) = compiled.program(species, choice) else { return };
        let fixed = |wire: usize| panel.fixed[compiled.sources[wire]];
        let free = !panel.fixed[species].known();
        let any_fixed = program.operands().any(|wire| fixed(wire).known() & free != 0);
        for wire in program.operands() {
            let sway = |other| Influence {
                truth: fixed(other),
                swayed: if other == wire { !fixed(wire).known() } else { 0 },
            };
            self.live[wire] =
                if any_fixed { free & program.run(&mut self.influence_stack, sway).swayed } else { free };
        }
    }
}

/// A truth, and the cases in which one chosen wire has a say in it.
#[derive(Clone, Copy)]
struct Influence {
    truth: Truth,
    swayed: u64,
}

impl Not for Influence {
    type Output = Self;

    fn not(self) -> Self {
        Self { truth: !self.truth, ..self }
    }
}

impl BitAnd for Influence {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        let truth = self.truth & other.truth;
        Self { truth, swayed: (self.swayed | other.swayed) & !truth.known() }
    }
}

impl BitOr for Influence {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl Logic for Influence {
    const ON: Self = Self { truth: Truth::ON, swayed: 0 };
}
