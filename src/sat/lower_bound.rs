//! A lower bound on the cost of a partly chosen model, from the cores that proved the minimum.
//!
//! When every weight is 1, each literal is in at most one core, so the cores form a forest. One
//! true member of each core is paid for by the minimum already; a second sets off the core's own
//! output, and so on upwards. Whatever reaches a root is cost above the minimum.

/// Counts that only need to be raised as choices are made, and lowered as they are taken back.
#[derive(Clone, Debug)]
pub(crate) struct CoreLowerBound {
    /// For each counter, where each of its steps leads.
    steps: Vec<Vec<Step>>,
    counts: Vec<usize>,
    bound: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// The minimum includes it.
    Paid,
    /// It is a member of the core with this counter.
    Into(usize),
    Extra,
}

impl CoreLowerBound {
    pub(super) fn new(minimum: u64, steps: Vec<Vec<Step>>) -> Self {
        Self { counts: vec![0; steps.len()], steps, bound: minimum }
    }

    /// No model with at least the present counts costs less.
    pub fn lower_bound(&self) -> u64 {
        self.bound
    }

    /// Sets the count of one of the totalizers that the objective was made from.
    pub fn set(&mut self, counter: usize, count: usize) {
        while self.counts[counter] != count {
            let rising = self.counts[counter] < count;
            let mut at = counter;
            loop {
                let step = self.counts[at] - usize::from(!rising);
                self.counts[at] = step + usize::from(rising);
                match self.steps[at].get(step).unwrap_or(&Step::Extra) {
                    Step::Into(core) => at = *core,
                    Step::Paid => break,
                    Step::Extra => break self.bound = if rising { self.bound + 1 } else { self.bound - 1 },
                }
            }
        }
    }
}
