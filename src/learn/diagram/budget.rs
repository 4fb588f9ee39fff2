//! The misfit and size that the rest of a network may still use, and remembering results by them.
//!
//! Two budgets of misfit are seldom equal, but a whole interval of them leaves the same networks.

use super::{Choice, END};
use crate::Context;
use crate::learn::tolerance::{Bounds, MSE_PRECISION};
use crate::learn::{Error, Instance};

/// The two things that a network may use only so much of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cost {
    pub misfit: i64,
    pub size: i64,
}

impl Cost {
    pub fn less(self, spent: Self) -> Self {
        Self { misfit: self.misfit - spent.misfit, size: self.size - spent.size }
    }
}

/// A limit on the MSE is met in fixed point, with this many units to the whole.
const MSE_UNITS: f64 = (1_u64 << 52) as f64;

impl Bounds {
    pub(super) fn budget(&self) -> Cost {
        let most = |limit: u64| limit.min(1 << 61) as i64;
        let mse = self.mse.map(|mse| ((mse + MSE_PRECISION) * MSE_UNITS) as u64);
        Cost { misfit: most(mse.unwrap_or(self.rss)), size: most(self.size as u64) }
    }

    pub(super) fn cost(&self, instance: &Instance, choice: &Choice) -> Cost {
        let misfit = self
            .mse
            .map_or(choice.rss as i64, |_| (instance.fit.mean(choice.squared_error) * MSE_UNITS) as i64);
        Cost { misfit, size: choice.size as i64 }
    }
}

pub(super) const UNBOUNDED: i64 = 1 << 62;

/// Building gives up at this many remembered results, which take a few gigabytes.
const MAX_RESULTS: usize = 20_000_000;

/// The node (if there is any network) for every budget of misfit in `from..=to`.
#[derive(Clone, Copy)]
pub(super) struct BudgetInterval {
    pub node: Option<u32>,
    pub from: i64,
    pub to: i64,
}

impl BudgetInterval {
    pub const END: Self = Self { node: Some(END), from: 0, to: UNBOUNDED };
    /// No network, whatever the budget.
    pub const NONE: Self = Self { node: None, from: -UNBOUNDED, to: UNBOUNDED };

    /// The interval of a `budget` that is below the `least` cost, if it is.
    pub fn short_of(least: Cost, budget: Cost) -> Option<Self> {
        if budget.size < least.size {
            return Some(Self::NONE);
        }
        (budget.misfit < least.misfit).then(|| Self { to: least.misfit - 1, ..Self::NONE })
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
