//! The quick bounds of a node: on its experiments, its weight and the pairs that it will miss.
//!
//! Each is a greedy solution of the dual of a linear relaxation, so it also says how much worse the
//! bound becomes if a given column is taken. Columns that would break it are removed, which makes
//! rows harder and the next bounds stronger.

use itertools::Itertools;

use super::{Node, Open, Search};
use crate::bits::{common, count, extend, insert, meet, ones, remove};
use crate::design::score::Weight;

/// How many open rows a node works with.
const AWAKE: usize = 128;

impl Search<'_> {
    /// Removes what the bounds rule out, and says whether anything is left to branch on.
    pub(super) fn narrow(&mut self, node: &mut Node) -> bool {
        let mut last_priced = usize::MAX;
        loop {
            let before = count(node.live.iter().copied());
            if self.survey(node).and_then(|()| self.bound(node)).is_none() {
                return false;
            }
            // The costly bound comes last, and again only if much has changed.
            if count(node.live.iter().copied()) == before && before < last_priced / 4 * 3 {
                last_priced = before;
                self.price_out(node);
            }
            if count(node.live.iter().copied()) == before {
                return true;
            }
        }
    }

    /// Gives up the rows that can no longer be covered, and puts the hardest of the others first.
    fn survey(&self, node: &mut Node) -> Option<()> {
        let Node { live, open, asleep, missed, .. } = node;
        let mut useful = vec![0; live.len()];
        loop {
            let woken = self.sleeping(*asleep).take(AWAKE - open.len());
            open.extend(woken.inspect(|woken| *asleep = woken.row + 1));
            if open.len() < AWAKE {
                *asleep = self.kernel.rows.len();
            }
            open.retain_mut(|open| {
                let columns = common(self.line(open.row), live);
                open.columns = count(columns.clone());
                open.units = if open.need == 1 { 1 } else { self.units(open, live) };
                let possible = open.columns > 0 && open.units <= self.slots();
                if possible {
                    extend(&mut useful, columns);
                } else {
                    *missed += self.kernel.rows[open.row];
                }
                possible
            });
            if *asleep == self.kernel.rows.len() {
                *live = useful;
                break;
            } else if !open.is_empty() || *missed > self.best.score.shortfall {
                break;
            }
        }
        let slack = self.best.score.shortfall - *missed;
        // Columns for each pair at stake. A vital row has everything at stake, whatever its weight.
        let hardness = |open: &Open| {
            (((open.columns as i64) << 20) / self.kernel.rows[open.row].min(slack + 1), open.row)
        };
        // With nothing left to cover, the design is one of a smaller size.
        (slack >= 0 && !open.is_empty()).then(|| open.sort_by_cached_key(hardness))
    }

    /// The fewest live candidates that give a row what it needs.
    fn units(&self, open: &Open, live: &[u64]) -> usize {
        let (mut need, mut units, mut stronger) = (open.need, 0, 0);
        for supply in (1..=open.need).rev() {
            let columns = ones(common(self.kernel.layers[supply - 1].line(open.row), live));
            let candidates: usize = columns.take(open.need).map(|column| self.left[column]).sum();
            let used = candidates.saturating_sub(stronger).min(need.div_ceil(supply));
            (need, units, stronger) = (need.saturating_sub(used * supply), units + used, candidates);
            if need == 0 {
                return units;
            }
        }
        usize::MAX
    }

    fn bound(&mut self, node: &mut Node) -> Option<()> {
        let slack = self.best.score.shortfall - node.missed;
        let vital = node.open.iter().filter(|open| self.kernel.rows[open.row] > slack).copied().collect_vec();
        self.pack(&vital, &mut node.live)?;
        let mut missed = node.missed;
        if vital.len() < node.open.len() {
            missed += self.least_missed(node, slack)?;
        }
        let weight = node.weight + self.least_weight(&vital, &node.live)?;
        let (columns, options) = (&self.kernel.columns, self.terms.options);
        if options.tracks_drugs() {
            for open in &vital {
                let drugs =
                    ones(common(self.line(open.row), &node.live)).map(|column| columns[column].price.drugs);
                node.drugs |= drugs.reduce(|shared, drugs| shared & drugs)?;
            }
        }
        for column in ones(node.live.clone().into_iter()) {
            let (weight, drugs) = (weight + self.excess[column], node.drugs | columns[column].price.drugs);
            if !options.allows(weight.0[0], drugs)
                || !self.best.wants(self.terms.score(missed, drugs, self.size, weight))
            {
                remove(&mut node.live, column);
            }
        }
        Some(())
    }

    /// Vital rows that share no column each take experiments of their own.
    fn pack(&self, vital: &[Open], live: &mut [u64]) -> Option<()> {
        let mut spare = self.slots();
        let mut claimed = vec![0; live.len()];
        for open in vital {
            let line = self.line(open.row);
            if !meet(line, &claimed) {
                spare = spare.checked_sub(open.units)?;
                extend(&mut claimed, common(line, live));
            }
        }
        if spare == 0 {
            live.copy_from_slice(&claimed);
        }
        Some(())
    }

    /// Every further experiment weighs as much as the best live column. Beyond that, each vital row
    /// charges its columns as much as the lightest of them has left.
    fn least_weight(&mut self, vital: &[Open], live: &[u64]) -> Option<Weight> {
        let columns = &self.kernel.columns;
        let lightest = ones(live.iter().copied()).next()?;
        ones(live.iter().copied())
            .for_each(|column| self.excess[column] = columns[column].weight - columns[lightest].weight);
        let mut total = columns[lightest].weight * self.slots();
        let mut spent = vec![0; live.len()];
        insert(&mut spent, lightest);
        for open in vital {
            let line = self.line(open.row);
            if !meet(line, &spent) {
                let cheapest = ones(common(line, live)).min_by_key(|&column| self.excess[column])?;
                let charge = self.excess[cheapest];
                ones(common(line, live))
                    .for_each(|column| self.excess[column] = self.excess[column] - charge);
                insert(&mut spent, cheapest);
                total = total + charge * open.units;
            }
        }
        Some(total)
    }

    /// Stakes pairs on the open rows so that no column can win more than a cap. What the best
    /// columns cannot win back is missed. The cap doubles for as long as the bound grows.
    fn least_missed(&mut self, node: &mut Node, slack: i64) -> Option<i64> {
        let (mut cap, mut bound) = (1, i64::MIN);
        loop {
            let live = &node.live;
            ones(live.iter().copied()).for_each(|column| self.loads[column] = 0);
            let mut full = vec![0; live.len()];
            let mut staked = 0;
            for open in &node.open {
                let line = self.line(open.row);
                if !meet(line, &full) {
                    let highest =
                        ones(common(line, live)).map(|column| self.loads[column]).max().unwrap_or(0);
                    let stake = self.kernel.rows[open.row].min(cap - highest);
                    staked += stake;
                    for column in ones(common(line, live)) {
                        self.loads[column] += stake;
                        if self.loads[column] == cap {
                            insert(&mut full, column);
                        }
                    }
                }
            }
            let loads = ones(live.iter().copied()).map(|column| self.loads[column]);
            let top = loads.k_largest(self.slots()).collect_vec();
            let missed = staked - top.iter().sum::<i64>();
            if missed > slack {
                return None;
            }
            let last = top.get(self.slots() - 1).copied().unwrap_or(0);
            for column in ones(live.clone().into_iter()) {
                if missed + last - self.loads[column] > slack {
                    remove(&mut node.live, column);
                }
            }
            if missed < bound || full.iter().all(|&word| word == 0) {
                return Some(bound.max(missed).max(0));
            }
            (cap, bound) = (2 * cap, missed);
        }
    }
}
