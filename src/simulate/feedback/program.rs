//! Rules as flat programs for a machine with one accumulator.
//!
//! NOT is pushed down to the species, so a step joins one operand to the accumulator by AND or OR.
//! Only a formula with two bracketed parts touches the stack. The same program runs on any kind
//! of value: three-valued truths, or hundreds of replicates at once.

use std::ops::{BitAnd, BitOr, Not};

use crate::model::Species;
use crate::model::feedback::Rule;

/// Values that a program can run on.
pub(crate) trait Logic:
    Copy + Not<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self>
{
    const ON: Self;
}

impl Logic for bool {
    const ON: Self = true;
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Load(u32),
    LoadNot(u32),
    And(u32),
    AndNot(u32),
    Or(u32),
    OrNot(u32),
    Constant(bool),
    Save,
    AndSaved,
    OrSaved,
}

/// A compiled [`Rule`].
#[derive(Clone, Debug)]
pub(crate) struct Program(Box<[Step]>);

impl Program {
    /// Compiles `rule`. `operand` numbers each species, and each coin (`None`), as it is met.
    pub fn new(rule: &Rule, mut operand: impl FnMut(Option<Species>) -> usize) -> Self {
        let mut steps = Vec::new();
        compile(rule, false, &mut |leaf| operand(leaf) as u32, &mut steps);
        Self(steps.into())
    }

    /// The operands, with repeats.
    pub fn operands(&self) -> impl Iterator<Item = usize> {
        use Step::*;
        self.0.iter().filter_map(|step| match *step {
            Load(at) | LoadNot(at) | And(at) | AndNot(at) | Or(at) | OrNot(at) => Some(at as usize),
            Constant(_) | Save | AndSaved | OrSaved => None,
        })
    }

    /// The rule's value. `stack` is scratch space, and is left as it was.
    #[inline(always)]
    pub fn run<L: Logic>(&self, stack: &mut Vec<L>, operand: impl Fn(usize) -> L) -> L {
        self.run_in_registers(L::ON, stack, operand)
    }

    /// The same for values that have no constant `on`, and are stored in another form.
    // Inlined so that it takes on the vector instructions of its caller.
    #[inline(always)]
    pub fn run_in_registers<L, Stored>(
        &self,
        on: L,
        stack: &mut Vec<Stored>,
        operand: impl Fn(usize) -> L,
    ) -> L
    where
        L: Copy + Not<Output = L> + BitAnd<Output = L> + BitOr<Output = L>,
        L: Into<Stored> + BitAnd<Stored, Output = L> + BitOr<Stored, Output = L>,
    {
        let mut value = on;
        for step in &self.0 {
            match *step {
                Step::Load(at) => value = operand(at as usize),
                Step::LoadNot(at) => value = !operand(at as usize),
                Step::And(at) => value = value & operand(at as usize),
                Step::AndNot(at) => value = value & !operand(at as usize),
                Step::Or(at) => value = value | operand(at as usize),
                Step::OrNot(at) => value = value | !operand(at as usize),
                Step::Constant(constant) => value = if constant { on } else { !on },
                Step::Save => stack.push(value.into()),
                Step::AndSaved => value = value & stack.pop().expect("a saved value"),
                Step::OrSaved => value = value | stack.pop().expect("a saved value"),
            }
        }
        value
    }
}

fn compile(
    rule: &Rule,
    negated: bool,
    operand: &mut impl FnMut(Option<Species>) -> u32,
    steps: &mut Vec<Step>,
) {
    let load = if negated { Step::LoadNot } else { Step::Load };
    match rule {
        Rule::Constant(value) => steps.push(Step::Constant(*value != negated)),
        Rule::Random => steps.push(load(operand(None))),
        Rule::Species(species) => steps.push(load(operand(Some(*species)))),
        Rule::Not(inner) => compile(inner, !negated, operand, steps),
        Rule::And(parts) | Rule::Or(parts) => {
            let and = matches!(rule, Rule::And(_)) != negated;
            // A bracketed part that goes first needs no saving.
            let bracketed = |part: &&Rule| matches!(part, Rule::And(_) | Rule::Or(_));
            let mut parts =
                parts.iter().filter(bracketed).chain(parts.iter().filter(|part| !bracketed(part)));
            compile(parts.next().unwrap_or(&Rule::Constant(and != negated)), negated, operand, steps);
            for part in parts {
                let mark = steps.len();
                steps.push(Step::Save);
                compile(part, negated, operand, steps);
                let joined = match steps[mark + 1..] {
                    [Step::Load(at)] => Some(if and { Step::And(at) } else { Step::Or(at) }),
                    [Step::LoadNot(at)] => Some(if and { Step::AndNot(at) } else { Step::OrNot(at) }),
                    _ => None,
                };
                if joined.is_some() {
                    steps.truncate(mark);
                }
                steps.push(joined.unwrap_or(if and { Step::AndSaved } else { Step::OrSaved }));
            }
        }
    }
}
