//! The way in for any dynamics: a table of graded responses that the caller fills.

use super::table::{Builder, GRADED_LINES, Price};
use super::{Designs, Error, Options, check_behaviors, search};
use crate::bits::insert;
use crate::{Context, Outcome};

/// The responses of some behaviours to candidates of any type `C`.
///
/// ```
/// use boolsieve::Context;
/// use boolsieve::design::{Options, Responses};
///
/// // Three behaviours and one readout. An undecided response never counts as a difference.
/// let mut responses = Responses::new(&[1, 1, 1], 1, &Options::default())?;
/// responses.add("vague", [0, 0], |behavior, _| [Some(0), None, Some(4)][behavior]);
/// responses.add("clear", [1, 0], |behavior, _| [Some(0), Some(2), Some(4)][behavior]);
/// let designs = responses.design(&Context::default()).into_value();
/// assert!(designs.first().unwrap().candidates().eq([&"clear"]));
/// # Ok::<(), boolsieve::design::Error>(())
/// ```
#[derive(Debug)]
pub struct Responses<C> {
    builder: Builder<C>,
    options: Options,
}

impl<C: Clone> Responses<C> {
    /// An empty table for behaviours that stand for `weights` networks each. Its candidates cost
    /// nothing and have no inhibitors to count, so the options about those have no effect.
    pub fn new(weights: &[u128], readouts: usize, options: &Options) -> Result<Self, Error> {
        check_behaviors(weights.len())?;
        let first_line = |readout, behavior| GRADED_LINES * (readout * weights.len() + behavior);
        let lines = (0..readouts)
            .map(|readout| (0..weights.len()).map(|behavior| first_line(readout, behavior)).collect());
        let builder = Builder::new(weights, lines.collect(), GRADED_LINES, options);
        Ok(Self { builder, options: options.clone() })
    }

    /// Adds a candidate, which must differ from those before it. Ties go to the lower `counts`, as
    /// with stimuli and inhibitors. `level(behavior, readout)` is `None` where it is undecided.
    ///
    /// # Panics
    ///
    /// If a level is above 7.
    pub fn add(&mut self, candidate: C, mut counts: [u32; 2], level: impl Fn(usize, usize) -> Option<u8>) {
        if self.builder.is_full() {
            return self.cut_short();
        }
        let table = &self.builder.table;
        let mut bits = vec![0; (GRADED_LINES * table.lines.len() * table.behaviors()).div_ceil(64)];
        let mut differences = Vec::new();
        for (readout, lines) in table.lines.iter().enumerate() {
            let (mut seen, mut pairs) = ([0; 8], 0);
            for (behavior, first) in lines.iter().enumerate() {
                if let Some(level) = level(behavior, readout) {
                    pairs += seen.iter().sum::<u32>() - seen[usize::from(level)];
                    seen[usize::from(level)] += 1;
                    let set = (0..GRADED_LINES).filter(|line| (level | 8) >> line & 1 == 1);
                    set.for_each(|line| insert(&mut bits, first + line));
                }
            }
            differences.push(pairs);
        }
        if self.options.inhibitors_first {
            counts.reverse();
        }
        self.builder.add(candidate, Price { cost: 0, counts, drugs: 0 }, &bits, || differences);
    }

    /// Says that some candidates were never added, so that no result counts as proved.
    pub fn cut_short(&mut self) {
        self.builder.table.complete = false;
    }

    /// The best designs among the candidates. Of those that tie, the first has the candidates added first.
    pub fn design(self, context: &Context) -> Outcome<Designs<C>> {
        let (table, candidates) = self.builder.finish();
        let designs = search::solve(table, &candidates, &self.options, context);
        designs.map(|found| found.with_ties_ordered(|one| one.rank, |readout| readout))
    }
}
