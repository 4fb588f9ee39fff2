//! What is remembered while a diagram is built under a budget.
//!
//! Two budgets of misfit are seldom equal, but a whole range of them leaves the same networks.

use super::END;
use super::plan::Cost;
use crate::Context;
use crate::learn::Error;

pub(super) const UNBOUNDED: i64 = 1 << 62;

/// Building gives up at this many remembered results, which take a few gigabytes.
const MAX_RESULTS: usize = 20_000_000;

/// The node (if there is any network) for every budget of misfit in `from..=to`.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub node: Option<u32>,
    pub from: i64,
    pub to: i64,
}

impl Span {
    pub const END: Self = Self { node: Some(END), from: 0, to: UNBOUNDED };

    pub fn impossible(to: i64) -> Self {
        Self { node: None, from: -UNBOUNDED, to }
    }

    /// The span of a `budget` that is below the `least` cost, if it is.
    pub fn short_of(least: Cost, budget: Cost) -> Option<Self> {
        if budget.size < least.size {
            return Some(Self::impossible(UNBOUNDED));
        }
        (budget.misfit < least.misfit).then(|| Self::impossible(least.misfit - 1))
    }

    /// Narrows this to the budgets that leave the same `rest` after `cost`, and gives the rest's node.
    pub fn follow(&mut self, rest: Self, cost: Cost) -> Option<u32> {
        self.to = self.to.min(rest.to + cost.misfit);
        rest.node.inspect(|_| self.from = self.from.max(rest.from + cost.misfit))
    }
}

/// Fails if building must end, now that it has so many `results` and `nodes`.
pub(super) fn count_result(results: usize, nodes: usize, context: &Context) -> Result<(), Error> {
    if results.is_multiple_of(256) {
        context.check()?;
        context.report("assembling the family", format_args!("{nodes} nodes"));
    }
    if results > MAX_RESULTS { Err(Error::FamilyTooLarge) } else { Ok(()) }
}
