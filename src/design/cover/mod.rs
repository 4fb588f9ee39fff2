//! Every best cover of the reduced problem, by branch and bound for one size after another.
//!
//! A node takes the open row with the fewest live columns, and branches on which of them is the
//! first in the design; its last branch gives the row up. So each design is met once. A row is
//! *vital* when giving it up would miss more pairs than the best design so far, as any row would
//! when all must be covered.
//!
//! Most rows are easy, and say little about a node. They stay *asleep* until the harder ones are
//! covered, and those that the design has covered by then are skipped 64 at a time.

mod bounds;
mod lagrange;

use itertools::Itertools;

use super::kernel::Kernel;
use super::sat;
use super::score::{Best, Score, Terms, Weight};
use crate::bits::{common, count, extend, has, insert, ones, ones_in, remove};
use crate::{Context, Stopped};

/// Offers `best` every cover of `kernel` that it wants, of `fewest` columns or more.
pub(super) fn search(
    kernel: &Kernel,
    terms: &Terms,
    fewest: usize,
    best: &mut Best,
    context: &Context,
) -> Result<(), Stopped> {
    let need = kernel.layers.len();
    let mut live = vec![0; kernel.columns.len().div_ceil(64)];
    (0..kernel.columns.len()).for_each(|column| insert(&mut live, column));
    let root = Node { live, open: Vec::new(), asleep: 0, missed: 0, weight: Weight::default(), drugs: 0 };

    let left = kernel.columns.iter().map(|column| column.size).collect_vec();
    let most = terms.options.max_experiments.min(left.iter().sum()).min(need * kernel.rows.len());
    let (excess, loads) = (vec![Weight::default(); left.len()], vec![0; left.len()]);
    let reduced = vec![0.0; left.len()];
    let mut search =
        Search { kernel, terms, best, context, size: 0, taken: Vec::new(), left, excess, loads, reduced };
    for size in fewest..=most {
        search.size = size;
        match size {
            0 => search.offer(kernel.rows.iter().sum(), 0, Weight::default()),
            1 => search.finish(&root, None),
            _ => search.explore(root.clone())?,
        }
    }
    Ok(())
}

/// The fewest experiments that cover every row, whatever they cost, given that it is at least
/// `fewest`. `None` if the allowed number is not enough.
pub(super) fn least_size(
    kernel: &Kernel,
    terms: &Terms,
    mut fewest: usize,
    context: &Context,
) -> Result<Option<usize>, Stopped> {
    let kernel = kernel.unpriced(terms.options, context)?;
    if sat::suits(&kernel, terms.options) {
        let Some(size) = sat::least_size(&kernel, context)? else { return Ok(None) };
        fewest = fewest.max(size);
        // The solver knows nothing of redundancy, for which its answer is only a start.
        if kernel.layers.len() == 1 {
            return Ok((fewest <= terms.options.max_experiments).then_some(fewest));
        }
    }
    let mut first = Best { any_will_do: true, ..Best::new(Score::worst_with(0)) };
    search(&kernel, terms, fewest, &mut first, context)?;
    Ok(first.patterns.first().map(|pattern| pattern.picks.iter().map(|(_, taken)| taken).sum()))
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
    /// Its multiplier in the latest Lagrangian bound, from which the next one starts.
    reward: f64,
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
    /// For each column, its weight less its rewards in the latest Lagrangian bound.
    reduced: Vec<f64>,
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
        let uncovered = ones(words)
            .map(move |bit| first / 64 * 64 + bit)
            .filter(move |row| (first..rows.len()).contains(row));
        uncovered.filter_map(|row| {
            let supplies = self.taken.iter().map(|&column| self.supply(row, column));
            let need = if layers.len() == 1 { 1 } else { layers.len().saturating_sub(supplies.sum()) };
            (need > 0).then_some(Open { row, need, columns: 0, units: 1, reward: 0.0 })
        })
    }

    fn offer(&mut self, missed: i64, drugs: u128, weight: Weight) {
        if self.terms.options.allows(weight.0[0], drugs) {
            let score = self.terms.score(missed, drugs, self.size, weight);
            self.best.offer(score, || self.kernel.pattern(self.terms, &self.taken));
        }
    }

    fn explore(&mut self, mut node: Node) -> Result<(), Stopped> {
        // The bounds go through the live columns of each open row, of which about half serve it.
        let ticks =
            |node: &Node| 200 + node.open.len() * (node.live.len() + count(node.live.iter().copied()));
        self.context.spend(ticks(&node));
        while self.narrow(&mut node) {
            self.context.spend(ticks(&node));
            for column in self.branches(&node) {
                self.context.spend(50 + node.open.len() * node.live.len() + self.kernel.rows.len() / 8);
                self.context.check()?;
                if self.taken.len() < 2 {
                    let (size, missed) = (self.size, self.best.score.shortfall);
                    self.context.report(
                        "design",
                        format_args!("trying {size} experiments, to leave no more than {missed} pairs"),
                    );
                }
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
    /// pairs that may be missed. The most promising come first.
    fn branches(&self, node: &Node) -> Vec<usize> {
        let mut columns = vec![0; node.live.len()];
        let mut pairs = 0;
        for open in &node.open {
            extend(&mut columns, common(self.line(open.row), &node.live));
            pairs += self.kernel.rows[open.row];
            if pairs > (self.best.score.shortfall - node.missed) / 8 {
                break;
            }
        }
        ones(columns.into_iter()).sorted_by(|&a, &b| self.reduced[a].total_cmp(&self.reduced[b])).collect()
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
                for bit in ones_in(*word & !enough) {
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
}
