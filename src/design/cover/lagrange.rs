//! A Lagrangian bound on the first criterion in which the live columns differ.
//!
//! Instead of demanding that a vital row be covered, we charge a fee for it, and pay that as a
//! *reward* to every column taken that covers it. No cover loses by this, and the best choice is
//! now simply the columns with the least weight after rewards. So any rewards give a lower bound,
//! and subgradient steps improve them: up for a row that the choice misses, and down for one that it
//! covers more than it must.

use itertools::Itertools;

use super::{Node, Search};
use crate::bits::{common, has, ones, remove};

/// Steps at the root, and at other nodes, which start from their parent's rewards.
const STEPS: [usize; 2] = [60, 12];
/// With fewer ways than this to fill its slots, a node is searched sooner than it is bounded.
const LEAST_CHOICES: f64 = 3e4;

impl Search<'_> {
    /// Removes the columns that no wanted design has, which may be all of them.
    pub(super) fn price_out(&mut self, node: &mut Node) {
        let (columns, slots) = (&self.kernel.columns, self.slots());
        let mut live = ones(node.live.iter().copied()).collect_vec();
        let slack = self.best.score.shortfall - node.missed;
        let mut vital = node.open.iter_mut().filter(|open| self.kernel.rows[open.row] > slack).collect_vec();
        if slots < 3 || vital.is_empty() || (live.len() as f64).powf(slots as f64) < LEAST_CHOICES {
            return;
        }

        // Columns are sorted by cost first, so its two ends tell whether it varies.
        let cost = |column: &usize| columns[*column].price.cost;
        let part = usize::from(live.first().map(cost) == live.last().map(cost));
        let weight = |column: usize| columns[column].weight.0[part];
        let [least, most] = [live[0], live[live.len() - 1]].map(|column| weight(column) * slots as i64);
        let lightest = node.weight + columns[live[0]].weight * slots;
        let score = self.terms.score(node.missed, node.drugs, self.size, lightest);
        let budget = self.terms.options.budget.filter(|_| part == 0).map(|budget| budget.0);
        let limits = self.best.score.limit(score, part).into_iter().chain(budget);
        let limit = limits.map(|limit| limit - node.weight.0[part]).fold(most, i64::min) as f64;
        let aim = limit + 1.0 + 0.05 * (most - least) as f64;

        let mut pace = 1.5;
        let mut best = f64::MIN;
        let mut chosen = Vec::new();
        for _ in 0..STEPS[usize::from(!self.taken.is_empty())] {
            live.iter().for_each(|&column| self.reduced[column] = weight(column) as f64);
            let mut fees = 0.0;
            for open in vital.iter().filter(|open| open.reward > 0.0) {
                fees += open.reward * open.units as f64;
                ones(common(self.line(open.row), &node.live))
                    .for_each(|column| self.reduced[column] -= open.reward);
            }
            let copies = |&column: &usize| {
                std::iter::repeat_n(column, self.left[column].min(self.kernel.layers.len()))
            };
            chosen.clear();
            chosen.extend(live.iter().flat_map(copies));
            if chosen.len() < slots {
                return node.live.fill(0);
            }
            let (_, &mut last, _) = chosen
                .select_nth_unstable_by(slots - 1, |&a, &b| self.reduced[a].total_cmp(&self.reduced[b]));
            chosen.truncate(slots);
            let bound = fees + chosen.iter().map(|&column| self.reduced[column]).sum::<f64>();

            // The margin is far above any error of rounding, so no tie is lost.
            let room = limit - bound + 1e-9 * (fees * slots as f64 + least.abs().max(most.abs()) as f64);
            if room < 0.0 {
                return node.live.fill(0);
            }
            let dearest = self.reduced[last] + room;
            live.extract_if(.., |column| self.reduced[*column] > dearest)
                .for_each(|column| remove(&mut node.live, column));

            let slopes = vital.iter().map(|open| {
                let covering = chosen.iter().filter(|&&column| has(self.line(open.row), column)).count();
                let slope = open.units as f64 - covering as f64;
                if open.reward > 0.0 { slope } else { slope.max(0.0) }
            });
            let slopes = slopes.collect_vec();
            let steepness: f64 = slopes.iter().map(|slope| slope * slope).sum();
            if steepness == 0.0 {
                return;
            }
            pace *= if bound > best { 1.0 } else { 0.85 };
            best = best.max(bound);
            for (open, slope) in vital.iter_mut().zip(slopes) {
                open.reward = (open.reward + pace * (aim - bound) * slope / steepness).max(0.0);
            }
        }
    }
}
