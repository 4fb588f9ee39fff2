//! The table of responses, which is all that the search knows of the behaviours.
//!
//! Candidates with the same responses form a *class*, which is stored once. Within a class, those
//! with the same price form an *entry*, and those that others outdo are never stored. The table
//! has a line of bits for each readout of each behaviour and a bit for each class, so the classes
//! that separate a pair come from a few XORs of whole lines.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Options;
use super::matrix::Matrix;
use crate::bits::{has, ones};
use crate::{Context, Stopped};

/// A graded response takes four lines: three for its level, and one that says it is decided.
pub(super) const GRADED_LINES: usize = 4;

/// The table stops growing at this many bytes.
const MAX_BYTES: usize = 600 << 20;

/// Two behaviours, the lower index first.
pub(super) type Pair = [u16; 2];

/// What a candidate asks of the lab.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Price {
    pub cost: i64,
    /// The two tie-breaks, in the order in which they apply.
    pub counts: [u32; 2],
    /// The inhibitors, a bit for each, if the options look at distinct inhibitors.
    pub drugs: u128,
}

impl Price {
    /// Whether a design that keeps to its constraints still does with `self` in place of `other`.
    pub fn fits_within(&self, other: &Self) -> bool {
        self.cost <= other.cost && self.drugs & !other.drugs == 0
    }
}

/// Candidates that agree in responses and price.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub class: usize,
    pub price: Price,
    pub candidates: Vec<usize>,
    /// The entry of the same class that was made after this one.
    next: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Table {
    /// The share of the networks that each behaviour has.
    pub shares: Vec<f64>,
    /// The first line of each behaviour, for each readout. Behaviours known to agree share lines.
    pub lines: Vec<Vec<usize>>,
    pub readout_costs: Vec<i64>,
    pub entries: Vec<Entry>,
    /// False if some candidates were never entered.
    pub complete: bool,
    /// How many lines a response takes: 1, or [`GRADED_LINES`].
    pub depth: usize,
    bits: Matrix,
    /// For each class and readout, the pairs that differ.
    differences: Vec<u32>,
}

/// A table that is being filled, with the candidates that it has kept.
#[derive(Debug)]
pub(super) struct Builder<C> {
    pub table: Table,
    candidates: Vec<C>,
    classes: IndexSet<Box<[u64]>, FxBuildHasher>,
    first_entries: Vec<usize>,
    line_count: usize,
    betters_needed: usize,
}

impl<C> Builder<C> {
    pub fn new(weights: &[u128], lines: Vec<Vec<usize>>, depth: usize, options: &Options) -> Self {
        let total: f64 = weights.iter().map(|&weight| weight as f64).sum();
        let line_count = lines.iter().flatten().max().map_or(0, |last| last + depth);
        let table = Table {
            shares: weights.iter().map(|&weight| weight as f64 / total.max(1.0)).collect(),
            readout_costs: vec![0; lines.len()],
            lines,
            entries: Vec::new(),
            complete: true,
            depth,
            bits: Matrix::new(0, 0),
            differences: Vec::new(),
        };
        Self {
            table,
            candidates: Vec::new(),
            classes: IndexSet::default(),
            first_entries: Vec::new(),
            line_count,
            betters_needed: options.betters_needed(),
        }
    }

    pub fn is_full(&self) -> bool {
        let class_bytes = self.line_count / 4 + 4 * self.table.lines.len() + 64;
        self.classes.len() * class_bytes + 128 * self.table.entries.len() + 64 * self.candidates.len()
            > MAX_BYTES
    }

    /// Enters a candidate whose bit on each line is in `responses`. If its class is new,
    /// `differences` is asked how many pairs differ on each readout.
    pub fn add(
        &mut self,
        candidate: C,
        price: Price,
        responses: &[u64],
        differences: impl FnOnce() -> Vec<u32>,
    ) {
        let entries = &mut self.table.entries;
        let class = self.classes.get_index_of(responses).unwrap_or_else(|| {
            self.table.differences.extend(differences());
            self.classes.insert_full(responses.into()).0
        });
        let (mut betters, mut last) = (0, None);
        let mut cursor = self.first_entries.get(class).copied();
        while let Some(index) = cursor {
            let entry = &mut entries[index];
            if entry.price == price {
                entry.candidates.push(self.candidates.len());
                return self.candidates.push(candidate);
            }
            if entry.price.fits_within(&price)
                && (entry.price.cost, entry.price.counts) < (price.cost, price.counts)
            {
                betters += entry.candidates.len();
                if betters >= self.betters_needed {
                    return;
                }
            }
            (last, cursor) = (cursor, entry.next);
        }
        match last {
            Some(last) => entries[last].next = Some(entries.len()),
            None => self.first_entries.push(entries.len()),
        }
        entries.push(Entry { class, price, candidates: vec![self.candidates.len()], next: None });
        self.candidates.push(candidate);
    }

    pub fn finish(mut self) -> (Table, Vec<C>) {
        self.table.bits =
            Matrix::from_columns(self.line_count, self.classes.len(), |class| &self.classes[class]);
        (self.table, self.candidates)
    }
}

/// Where two responses differ, given a word of each of their lines.
#[inline]
pub(super) fn differ(depth: usize, one: impl Fn(usize) -> u64, other: impl Fn(usize) -> u64) -> u64 {
    let unequal = |line| one(line) ^ other(line);
    if depth > 1 { (unequal(0) | unequal(1) | unequal(2)) & one(3) & other(3) } else { unequal(0) }
}

impl Table {
    pub fn behaviors(&self) -> usize {
        self.shares.len()
    }

    pub fn classes(&self) -> usize {
        self.differences.len() / self.lines.len().max(1)
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> + use<> {
        let behaviors = self.behaviors() as u16;
        (0..behaviors).flat_map(move |one| (one + 1..behaviors).map(move |other| [one, other]))
    }

    /// How many pairs differ on `readout` under `class`.
    pub fn differences(&self, class: usize, readout: usize) -> u32 {
        self.differences[class * self.lines.len() + readout]
    }

    /// The lines of the two behaviours, for each readout of `panel` on which they may differ.
    pub fn rival_lines(&self, pair: Pair, panel: &[usize]) -> impl Iterator<Item = [usize; 2]> {
        let lines = panel.iter().map(move |&readout| {
            let lines = &self.lines[readout];
            [lines[usize::from(pair[0])], lines[usize::from(pair[1])]]
        });
        lines.filter(|[one, other]| one != other)
    }

    fn differing(&self, [one, other]: [usize; 2], word: usize) -> u64 {
        differ(self.depth, |line| self.bits.line(one + line)[word], |line| self.bits.line(other + line)[word])
    }

    /// The readouts on which the pair differs under some class.
    pub fn differing_readouts(&self, pair: Pair) -> Vec<usize> {
        let differs = |lines| (0..self.classes().div_ceil(64)).any(|word| self.differing(lines, word) != 0);
        (0..self.lines.len()).filter(|&readout| self.rival_lines(pair, &[readout]).any(differs)).collect()
    }

    /// A line for each of `pairs` over the first `classes`. In layer `j`, a bit says that the pair
    /// differs on more than `j` readouts of `panel`.
    pub fn separation(&self, pairs: &[Pair], panel: &[usize], layers: usize, classes: usize) -> Vec<Matrix> {
        let mut layers = vec![Matrix::new(pairs.len(), classes); layers];
        let mut carries = vec![0; classes.div_ceil(64)];
        for (row, &pair) in pairs.iter().enumerate() {
            for lines in self.rival_lines(pair, panel) {
                carries.iter_mut().enumerate().for_each(|(word, carry)| *carry = self.differing(lines, word));
                for layer in &mut layers {
                    for (word, carry) in layer.line_mut(row).iter_mut().zip(&mut carries) {
                        (*word, *carry) = (*word | *carry, *word & *carry);
                    }
                }
            }
        }
        layers
    }

    /// The pairs that differ in fewer than `redundancy` measurements of all candidates together.
    pub fn inseparable(&self, redundancy: usize, context: &Context) -> Result<Vec<Pair>, Stopped> {
        let mut sizes = vec![0; self.classes()];
        self.entries.iter().for_each(|entry| sizes[entry.class] += entry.candidates.len());
        let panel = (0..self.lines.len()).collect_vec();
        let mut found = Vec::new();
        for (index, pair) in self.pairs().enumerate() {
            if index % 256 == 0 {
                context.spend(256 * (20 + panel.len()));
                context.check()?;
            }
            let mut measurements = 0;
            let enough = (0..sizes.len().div_ceil(64)).any(|word| {
                let differing = self.rival_lines(pair, &panel).map(|lines| self.differing(lines, word));
                ones(differing).any(|bit| {
                    measurements += sizes[64 * word + bit % 64];
                    measurements >= redundancy
                })
            });
            if !enough {
                found.push(pair);
            }
        }
        Ok(found)
    }

    #[inline]
    pub fn bit(&self, line: usize, class: usize) -> bool {
        has(self.bits.line(line), class)
    }
}
