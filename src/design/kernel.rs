//! Shrinking the problem without losing any optimal design.
//!
//! A design is a cover: its *columns* are candidates and its *rows* are pairs of behaviours.
//! Columns that agree in everything merge, and remember their members, which multiply back out as
//! ties. A column goes if enough others do all that it does at a strictly better weight. Equal rows
//! merge, and if every row must be covered, a row goes when covering another covers it too. Each
//! step opens the way for the other, so they alternate until nothing changes.

use std::rc::Rc;

use itertools::Itertools;

use super::Options;
use super::matrix::Matrix;
use super::score::{Pattern, Terms, Weight};
use super::table::{Pair, Price};
use crate::bits::count;
use crate::{Context, Stopped};

/// A line is compared with no more than this many others, which keeps a pass linear.
const MAX_RIVALS: usize = 2048;

/// Interchangeable candidates.
#[derive(Clone, Debug)]
pub(super) struct Column {
    pub weight: Weight,
    /// With the cost of the readouts.
    pub price: Price,
    /// How many candidates there are.
    pub size: usize,
    entries: Vec<usize>,
    /// Where the column is in the matrices that are being reduced.
    line: usize,
}

/// What a reduction must keep.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    AnyCover,
    BestCover,
    MostPairs,
}

/// The reduced problem.
pub(super) struct Kernel {
    /// From the best weight to the worst.
    pub columns: Vec<Column>,
    /// How many pairs each row stands for. Rows go from the hardest to cover to the easiest.
    pub rows: Vec<i64>,
    /// Layer `j` has a line for each row, with the columns that give it more than `j` measurements.
    pub layers: Vec<Matrix>,
    /// A line for each column, with the rows that it covers by itself.
    pub covered: Matrix,
    groups: Vec<Rc<[usize]>>,
}

impl Kernel {
    /// Reduces the problem of separating `pairs`.
    pub fn new(terms: &Terms, pairs: &[Pair], goal: Goal, context: &Context) -> Result<Self, Stopped> {
        let Terms { table, options, .. } = terms;
        let column = |(index, entry)| Column {
            weight: terms.weight(entry),
            price: Price { cost: terms.cost(entry), ..entry.price },
            size: entry.candidates.len(),
            entries: vec![index],
            line: entry.class,
        };
        let mut columns = table.entries.iter().enumerate().map(column).collect_vec();
        columns.retain(|column| options.allows(column.price.cost, column.price.drugs));
        context.check()?;
        columns.sort_by_cached_key(|column| column.weight);
        context.check()?;

        let depth = options.redundancy.get().into();
        // Reducing the matrix takes a few passes over its bits.
        context.spend(columns.len() * (100 + depth * pairs.len()));
        let layers = table.separation(pairs, &terms.panel, depth, table.classes());
        Self::reduce(columns, layers, goal, options, context)
    }

    /// The kernel of asking only how small a cover can be. It is far smaller, since a column no
    /// longer stays for being cheap or for its differences.
    pub fn unpriced(&self, options: &Options, context: &Context) -> Result<Self, Stopped> {
        let free = Price { cost: 0, counts: [0; 2], drugs: 0 };
        let columns = self.columns.iter().map(|column| Column { price: free, ..column.clone() }).collect();
        Self::reduce(columns, self.layers.clone(), Goal::AnyCover, options, context)
    }

    fn reduce(
        mut columns: Vec<Column>,
        mut layers: Vec<Matrix>,
        goal: Goal,
        options: &Options,
        context: &Context,
    ) -> Result<Self, Stopped> {
        let mut rows = (0..layers[0].lines()).map(|line| (line, 1)).collect_vec();
        loop {
            context.check()?;
            let by_column = transposed(&layers, rows.iter().map(|row| row.0));
            if !options.is_relaxed() {
                columns.retain(|column| by_column[0].line(column.line).iter().any(|&word| word != 0));
            }
            if goal == Goal::AnyCover {
                // With this weight, a column outdoes all whose rows are a part of its own.
                for column in &mut columns {
                    column.weight = Weight([0, -size(&by_column, column.line), 0, 0]);
                }
                columns.sort_by_cached_key(|column| column.weight);
            }
            columns = reduce_columns(columns, &by_column, options.betters_needed(), context)?;
            layers = transposed(&by_column, columns.iter().map(|column| column.line));
            columns.iter_mut().enumerate().for_each(|(line, column)| column.line = line);

            let weights = rows.iter().map(|row| row.1).collect_vec();
            rows = reduce_rows(&weights, &layers, goal, context)?;
            if goal == Goal::MostPairs || rows.len() == weights.len() {
                break;
            }
        }
        context.check()?;
        let mut by_column = transposed(&layers, rows.iter().map(|row| row.0));
        let layers = transposed(&by_column, 0..columns.len());
        let covered = by_column.pop().expect("there is a layer");
        let groups = columns.iter_mut().map(|column| std::mem::take(&mut column.entries).into()).collect();
        Ok(Self { columns, rows: rows.into_iter().map(|row| row.1).collect(), layers, covered, groups })
    }

    /// The designs that take a candidate of each of `columns`, which may repeat.
    pub fn pattern(&self, terms: &Terms, columns: &[usize]) -> Pattern {
        let counted = columns.iter().copied().sorted_unstable().dedup_with_count();
        let picks = counted.map(|(taken, column)| (self.groups[column].clone(), taken)).collect();
        Pattern { panel: terms.panel.clone(), picks }
    }
}

fn transposed(layers: &[Matrix], lines: impl Iterator<Item = usize>) -> Vec<Matrix> {
    let lines = lines.collect_vec();
    layers.iter().map(|layer| layer.transposed(&lines)).collect()
}

fn size(layers: &[Matrix], line: usize) -> i64 {
    layers.iter().map(|layer| count(layer.line(line).iter().copied()) as i64).sum()
}

fn is_within(layers: &[Matrix], inner: usize, outer: usize) -> bool {
    layers.iter().all(|layer| {
        layer.line(inner).iter().zip(layer.line(outer)).all(|(inner, outer)| inner & !outer == 0)
    })
}

/// The words of a line in every layer, as a key.
fn content(layers: &[Matrix], line: usize) -> Vec<&[u64]> {
    layers.iter().map(|layer| layer.line(line)).collect()
}

fn reduce_columns(
    columns: Vec<Column>,
    layers: &[Matrix],
    betters_needed: usize,
    context: &Context,
) -> Result<Vec<Column>, Stopped> {
    let mut kept: Vec<Column> = Vec::new();
    // The kept columns of the current weight, and how many have a better one.
    let mut equals = rustc_hash::FxHashMap::default();
    let mut better = 0;
    for (index, column) in columns.into_iter().enumerate() {
        context.watch(index)?;
        if kept.get(better).is_some_and(|first| first.weight != column.weight) {
            better = kept.len();
            equals = Default::default();
        }
        let mut betters = 0;
        let outdone = kept[..better.min(MAX_RIVALS)].iter().any(|other| {
            if other.price.fits_within(&column.price) && is_within(layers, column.line, other.line) {
                betters += other.size;
            }
            betters >= betters_needed
        });
        if !outdone {
            let place =
                *equals.entry((content(layers, column.line), column.price.drugs)).or_insert(kept.len());
            if let Some(equal) = kept.get_mut(place) {
                equal.size += column.size;
                equal.entries.extend(column.entries);
            } else {
                kept.push(column);
            }
        }
    }
    Ok(kept)
}

/// The line and weight of each row that stays, those with the fewest columns for a pair first.
fn reduce_rows(
    weights: &[i64],
    layers: &[Matrix],
    goal: Goal,
    context: &Context,
) -> Result<Vec<(usize, i64)>, Stopped> {
    let mut kept: Vec<(usize, i64)> = Vec::new();
    let mut equals = rustc_hash::FxHashMap::default();
    for (index, line) in (0..layers[0].lines()).sorted_by_cached_key(|&line| size(layers, line)).enumerate() {
        context.watch(index)?;
        if goal == Goal::MostPairs
            || !kept.iter().take(MAX_RIVALS).any(|&(other, _)| is_within(layers, other, line))
        {
            let place = *equals.entry(content(layers, line)).or_insert(kept.len());
            match kept.get_mut(place) {
                Some(equal) => equal.1 += weights[line],
                None => kept.push((line, weights[line])),
            }
        }
    }
    kept.sort_by_cached_key(|(line, pairs)| (size(layers, *line) << 20) / pairs);
    Ok(kept)
}
