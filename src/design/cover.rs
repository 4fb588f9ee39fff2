//! Every best cover of the reduced problem, by branch and bound for one size after another.
//!
//! A node takes the open row with the fewest live columns, and branches on which of them is the
//! first in the design; its last branch gives the row up. So each design is met once. A row is
//! *vital* when giving it up would miss more pairs than the best design so far, as any row would
//! when all must be covered. Three bounds cut the search, each a solution of the dual of the linear
//! relaxation, and each also removes the columns that would break it.
//!
//! Most rows are easy, and say little about a node. They stay *asleep* until the harder ones are
//! covered, and those that the design has covered by then are skipped 64 at a time.

use itertools::Itertools;

use super::kernel::Kernel;
use super::matrix::{common, count, has, insert, meet, ones, remove};
use super::score::{Best, Terms, Weight};
use crate::{Context, Stopped};

/// How many open rows a node works with.
const AWAKE: usize = 128;

/// Offers `best` every cover of `kernel` that it wants, of `fewest` columns or more.
pub(super) fn search(
    kernel: &Kernel,
    terms: &Terms,
    fewest: usize,
    best: &mut Best,
    context: &Context,
) -> Result<(), Stopped> {
    let need = kernel.layers.len();
    if std::env::var_os("DBG").is_some() {
        eprintln!("kernel {} x {} limit {}", kernel.columns.len(), kernel.rows.len(), best.score.shortfall);
    } // DBG
    let mut live = vec![0; kernel.columns.len().div_ceil(64)];
    (0..kernel.columns.len()).for_each(|column| insert(&mut live, column));
    let root = Node { live, open: Vec::new(), asleep: 0, missed: 0, weight: Weight::default(), drugs: 0 };

    let left = kernel.columns.iter().map(|column| column.size).collect_vec();
    let most = terms.options.max_experiments.min(left.iter().sum()).min(need * kernel.rows.len());
    let (excess, loads) = (vec![Weight::default(); left.len()], vec![0; left.len()]);
    let mut search = Search { kernel, terms, best, context, size: 0, taken: Vec::new(), left, excess, loads };
    for size in fewest..=most {
        context.report("design", format_args!("designs of {size} experiments"));
        search.size = size;
        match size {
            0 => search.offer(kernel.rows.iter().sum(), 0, Weight::default()),
            1 => search.finish(&root, None),
            _ => search.explore(root.clone())?,
        }
    }
    Ok(())
}

/// A row that still lacks measurements.
#[derive(Clone, Copy)]
struct Open {
    row: usize,
    need: usize,
    /// How many live columns serve it.
    columns: usize,
    /// How many more experiments it takes, at least.
    units: usize,
}

#[derive(Clone)]
struct Node {
    /// The columns that may still be taken.
    live: Vec<u64>,
    open: Vec<Open>,
    /// The first row that is asleep.
    asleep: usize,
    /// The pairs given up.
    missed: i64,
    weight: Weight,
    drugs: u128,
}

struct Search<'a> {
    kernel: &'a Kernel,
    terms: &'a Terms<'a>,
    best: &'a mut Best,
    context: &'a Context,
    size: usize,
    taken: Vec<usize>,
    /// How many candidates of each column are not taken.
    left: Vec<usize>,
    /// For each column, what taking it adds to the latest bound on the weight.
    excess: Vec<Weight>,
    /// For each column, the pairs that the latest bound on those missed lets it save.
    loads: Vec<i64>,
}

impl<'a> Search<'a> {
    fn line(&self, row: usize) -> &'a [u64] {
        self.kernel.layers[0].line(row)
    }

    fn supply(&self, row: usize, column: usize) -> usize {
        self.kernel.layers.iter().take_while(|layer| has(layer.line(row), column)).count()
    }

    fn slots(&self) -> usize {
        self.size - self.taken.len()
    }

    /// The rows from `first` on that the columns taken leave open.
    fn sleeping(&self, first: usize) -> impl Iterator<Item = Open> {
        let Kernel { rows, layers, covered, .. } = self.kernel;
        let words = (first / 64..rows.len().div_ceil(64))
            .map(|word| self.taken.iter().fold(u64::MAX, |open, &column| open & !covered.line(column)[word]));
        let uncovered = ones(words).map(move |bit| first / 64 * 64 + bit).filter(move |row| (first..rows.len()).contains(row));
        uncovered.filter_map(|row| {
            let supplied = if layers.len() == 1 { 0 } else { self.taken.iter().map(|&column| self.supply(row, column)).sum() };
            (supplied < layers.len()).then(|| Open { row, need: layers.len() - supplied, columns: 0, units: 1 })
        })
    }

    fn offer(&mut self, missed: i64, drugs: u128, weight: Weight) {
        if self.terms.options.allows(weight.0[0], drugs) {
            let score = self.terms.score(missed, drugs, self.size, weight);
            self.best.offer(score, || self.kernel.pattern(self.terms, &self.taken));
        }
    }

    fn explore(&mut self, mut node: Node) -> Result<(), Stopped> {
        while self.narrow(&mut node) {
            for column in self.branches(&node) {
                self.context.check()?;
                self.taken.push(column);
                self.left[column] -= 1;
                if self.left[column] == 0 {
                    remove(&mut node.live, column);
                }
                if self.slots() == 1 {
                    self.finish(&node, Some(column));
                } else {
                    self.explore(self.child(&node, column))?;
                }
                self.left[column] += 1;
                self.taken.pop();
                remove(&mut node.live, column);
            }
        }
        Ok(())
    }

    /// The live columns of the hardest row, and of the next ones until they hold a good part of the
    /// pairs that may be missed.
    fn branches(&self, node: &Node) -> Vec<usize> {
        let mut columns = vec![0; node.live.len()];
        let mut pairs = 0;
        for open in &node.open {
            columns
                .iter_mut()
                .zip(common(self.line(open.row), &node.live))
                .for_each(|(word, more)| *word |= more);
            pairs += self.kernel.rows[open.row];
            if pairs > (self.best.score.shortfall - node.missed) / 8 {
                break;
            }
        }
        ones(columns.into_iter()).collect()
    }

    /// Tries every live column in the last slot, after `previous`, all at once. Row by row, a
    /// column is out as soon as it has missed too many pairs.
    fn finish(&mut self, node: &Node, previous: Option<usize>) {
        let Kernel { columns, rows, layers, .. } = self.kernel;
        let slack = self.best.score.shortfall - node.missed;
        let mut live = node.live.clone();
        let mut missed = std::mem::take(&mut self.loads);
        ones(live.iter().copied()).for_each(|column| missed[column] = 0);
        let awake = node.open.iter().map(|&open| {
            let supplied = previous.map_or(0, |column| self.supply(open.row, column));
            Open { need: open.need.saturating_sub(supplied), ..open }
        });
        for open in awake.chain(self.sleeping(node.asleep)) {
            let Some(layer) = open.need.checked_sub(1) else { continue };
            let pairs = rows[open.row];
            for (index, (word, enough)) in live.iter_mut().zip(layers[layer].line(open.row)).enumerate() {
                if pairs > slack {
                    *word &= enough;
                }
                for bit in ones([*word & !enough].into_iter()) {
                    missed[64 * index + bit] += pairs;
                    *word ^= u64::from(missed[64 * index + bit] > slack) << bit;
                }
            }
            if live.iter().all(|&word| word == 0) {
                break;
            }
        }
        for last in ones(live.into_iter()) {
            let both = previous.into_iter().chain([last]).map(|column| &columns[column]);
            let (drugs, weight) = both.fold((node.drugs, node.weight), |(drugs, weight), column| {
                (drugs | column.price.drugs, weight + column.weight)
            });
            self.taken.push(last);
            self.offer(node.missed + missed[last], drugs, weight);
            self.taken.pop();
        }
        self.loads = missed;
    }

    fn child(&self, node: &Node, column: usize) -> Node {
        let mut open = node.open.clone();
        open.retain_mut(|open| {
            open.need = open.need.saturating_sub(self.supply(open.row, column));
            open.need > 0
        });
        let taken = &self.kernel.columns[column];
        let (weight, drugs) = (node.weight + taken.weight, node.drugs | taken.price.drugs);
        Node { live: node.live.clone(), open, weight, drugs, ..*node }
    }

    /// Removes what the bounds rule out, and says whether anything is left to branch on.
    fn narrow(&mut self, node: &mut Node) -> bool {
        loop {
            let before = count(node.live.iter().copied());
            if self.survey(node).and_then(|()| self.bound(node)).is_none() {
                return false;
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
            open.extend(self.sleeping(*asleep).take(AWAKE - open.len()).inspect(|woken| *asleep = woken.row + 1));
            if open.len() < AWAKE {
                *asleep = self.kernel.rows.len();
            }
            open.retain_mut(|open| {
                let columns = common(self.line(open.row), live);
                open.columns = count(columns.clone());
                open.units = if open.need == 1 { 1 } else { self.units(open, live) };
                let possible = open.columns > 0 && open.units <= self.slots();
                if possible {
                    useful.iter_mut().zip(columns).for_each(|(word, columns)| *word |= columns);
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
        (*missed <= self.best.score.shortfall && !open.is_empty())
            .then(|| open.sort_by_cached_key(|open| hardness(open)))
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
                claimed.iter_mut().zip(common(line, live)).for_each(|(word, columns)| *word |= columns);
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
            let top = ones(live.iter().copied())
                .map(|column| self.loads[column])
                .k_largest(self.slots())
                .collect_vec();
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
