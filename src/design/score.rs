//! How designs are compared, and the best ones so far.

use std::ops::{Add, Mul, Sub};
use std::rc::Rc;

use itertools::Itertools;

use super::Options;
use super::table::{Entry, Table};

/// Past this many patterns, further ties are not looked for.
pub(super) const MAX_PATTERNS: usize = 250_000;

/// The criteria that add up over a design's experiments, in order of priority; less is better.
///
/// They are the cost, the negated differences and the two counts. A relaxed design has the first
/// two the other way round. Sums keep the order, so a bound can treat a weight as one number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Weight(pub [i64; 4]);

impl Add for Weight {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + other.0[index]))
    }
}

impl Sub for Weight {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] - other.0[index]))
    }
}

impl Mul<usize> for Weight {
    type Output = Self;

    fn mul(self, times: usize) -> Self {
        Self(self.0.map(|part| part * times as i64))
    }
}

/// All the criteria, in order of priority; less is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    /// The objective: pairs or information missed, or the negated differences if relaxed.
    pub shortfall: i64,
    drugs: u32,
    readouts: usize,
    cost: i64,
    experiments: usize,
    rest: [i64; 3],
}

impl Score {
    /// The most that part 0 or 1 of a cover's weight may be if it is to match this score, given
    /// that it scores no better than `bound` on the criteria before. `None` if those leave it room.
    pub fn limit(self, bound: Self, part: usize) -> Option<i64> {
        let before = |score: Self| {
            let price = (part == 1).then_some((score.cost, score.experiments));
            (score.shortfall, score.drugs, score.readouts, price)
        };
        (before(self) <= before(bound)).then_some([self.cost, self.rest[0]][part])
    }

    /// A score that every design with at most this shortfall beats.
    pub fn worst_with(shortfall: i64) -> Self {
        Self { shortfall, drugs: u32::MAX, ..Self::default() }
    }
}

/// The terms on which designs are judged: the options, and the readouts measured and paid for.
#[derive(Clone, Debug)]
pub(super) struct Terms<'a> {
    pub table: &'a Table,
    pub options: &'a Options,
    pub panel: Rc<[usize]>,
    panel_cost: i64,
    panel_size: usize,
}

impl<'a> Terms<'a> {
    /// Terms that measure `panel` but pay only for `paid`. They are real if the two are equal, and
    /// otherwise at least as good as those of any panel in between.
    pub fn new(table: &'a Table, options: &'a Options, panel: &[usize], paid: &[usize]) -> Self {
        let panel_cost = paid.iter().map(|&readout| table.readout_costs[readout]).sum();
        Self { table, options, panel: panel.into(), panel_cost, panel_size: paid.len() }
    }

    pub fn cost(&self, entry: &Entry) -> i64 {
        entry.price.cost + self.panel_cost
    }

    pub fn weight(&self, entry: &Entry) -> Weight {
        let differences =
            self.panel.iter().map(|&readout| i64::from(self.table.differences(entry.class, readout)));
        let (cost, gain) = (self.cost(entry), -differences.sum::<i64>());
        let [first, second] = entry.price.counts.map(i64::from);
        let [head, next] = if self.options.is_relaxed() { [gain, cost] } else { [cost, gain] };
        Weight([head, next, first, second])
    }

    pub fn score(&self, missed: i64, drugs: u128, experiments: usize, weight: Weight) -> Score {
        let [head, next, first, second] = weight.0;
        let (shortfall, cost, gain) =
            if self.options.is_relaxed() { (head, next, 0) } else { (missed, head, next) };
        Score {
            shortfall,
            drugs: if self.options.fewest_distinct_inhibitors { drugs.count_ones() } else { 0 },
            readouts: if self.options.fewest_readouts { self.panel_size } else { 0 },
            cost,
            experiments,
            rest: [gain, first, second],
        }
    }
}

/// Designs that differ only in which candidates they take from each of some groups of entries.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub panel: Rc<[usize]>,
    /// Each group, and how many of its candidates are taken.
    pub picks: Vec<(Rc<[usize]>, usize)>,
}

impl Pattern {
    /// The designs that take a candidate of each of `entries`, which may repeat.
    pub fn of(panel: Rc<[usize]>, entries: Vec<usize>) -> Self {
        let counted = entries.into_iter().sorted_unstable().dedup_with_count();
        Self { panel, picks: counted.map(|(taken, entry)| ([entry].into(), taken)).collect() }
    }

    /// Tells apart the patterns of one kernel.
    pub fn key(&self) -> impl Iterator<Item = (usize, usize)> {
        self.picks.iter().map(|(group, taken)| (group[0], *taken))
    }

    /// The entry of each experiment of one of the designs.
    pub fn example(&self, table: &Table) -> Vec<usize> {
        let repeated = |&entry: &usize| std::iter::repeat_n(entry, table.entries[entry].candidates.len());
        self.picks.iter().flat_map(|(group, taken)| group.iter().flat_map(repeated).take(*taken)).collect()
    }
}

/// The score to match, and the patterns that do.
#[derive(Debug)]
pub(super) struct Best {
    pub score: Score,
    pub patterns: Vec<Pattern>,
    /// Whether one pattern that matches the score ends the search.
    pub any_will_do: bool,
}

impl Best {
    pub fn new(score: Score) -> Self {
        Self { score, patterns: Vec::new(), any_will_do: false }
    }

    pub fn has_all_ties(&self) -> bool {
        self.patterns.len() < MAX_PATTERNS
    }

    /// Whether a design with this score is still of interest.
    pub fn wants(&self, score: Score) -> bool {
        let wanted = if self.has_all_ties() { score <= self.score } else { score < self.score };
        wanted && (!self.any_will_do || self.patterns.is_empty())
    }

    pub fn offer(&mut self, score: Score, pattern: impl FnOnce() -> Pattern) {
        if self.wants(score) {
            if score < self.score {
                self.score = score;
                self.patterns.clear();
            }
            self.patterns.push(pattern());
        }
    }
}
