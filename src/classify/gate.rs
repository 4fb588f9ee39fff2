//! Boolean functions of the cues, each stored as a gate over earlier functions.

use crate::model::{Cue, Sign};
use crate::simulate::or_of_ands;

/// A function, as an index into its `Functions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Function(pub(super) u32);

impl Function {
    /// Always off: it is the first of any `Functions`.
    pub const OFF: Self = Self(0);

    pub fn number(self) -> u32 {
        self.0
    }
}

/// A function that is needed on (`Positive`) or off.
pub(super) type Input = (Function, Sign);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    Cue(Cue),
    /// An OR of ANDs, over functions that are older than the gate.
    Terms(Vec<Vec<Input>>),
}

/// Fills `output` with the OR of ANDs `terms`, a perturbation to a bit.
pub(super) fn evaluate<'a>(terms: &[Vec<Input>], row: impl Fn(Function) -> &'a [u64], output: &mut [u64]) {
    let rows = terms.iter().map(|term| term.iter().map(|&(input, sign)| (row(input), sign)));
    or_of_ands(rows, &mut vec![0; output.len()], output);
}
