//! All the designs that tie, held as a sum of products.
//!
//! A *pattern* takes some candidates from each of a few groups, and any choice will do. So the
//! designs are counted by multiplying binomials, and the `i`-th is found by reading `i` as a number
//! with one digit for each group, without listing those before it.

use std::cmp::Reverse;
use std::rc::Rc;

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rand::{Rng, SeedableRng};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairs::{OpenPairs, Profile};
use super::score::{Pattern, Terms};
use super::table::Table;
use super::{Cost, Method, Options};
use crate::model::Perturbation;
use crate::random::Random;

/// Why there is no design.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoDesign {
    /// There is nothing to tell apart.
    OneBehavior,
    /// No experiment is allowed.
    NoCandidates,
    /// All allowed experiments together do not separate these pairs of behaviours, given by index.
    /// Unless the objective is to separate every pair, they are all the pairs that there are.
    Inseparable(Vec<[usize; 2]>),
    /// The number of experiments, the budget or the cap on inhibitors allows no design.
    OverLimits,
    /// The search was stopped before it found one.
    Stopped,
}

/// A candidate that some design has, and what it shows.
#[derive(Clone, Debug)]
pub struct Experiment<C = Perturbation> {
    /// What is done.
    pub candidate: C,
    /// For each readout, how many pairs of behaviours differ on it; 0 if it is not measured.
    pub differences: Vec<u32>,
    /// How many pairs differ on some measured readout.
    pub pairs: u64,
    /// Its cost, with that of the readouts.
    pub cost: Cost,
    /// Its place among experiments that separate equally many pairs.
    pub(super) rank: usize,
    class: usize,
    group: usize,
}

impl<C> Experiment<C> {
    /// Sorts the most telling first.
    fn order(&self) -> (Reverse<u64>, usize) {
        (Reverse(self.pairs), self.rank)
    }
}

/// What a search ends with.
pub(super) struct Solution {
    pub patterns: Result<Vec<Pattern>, NoDesign>,
    pub inseparable: Vec<[usize; 2]>,
    pub method: Option<Method>,
    pub heuristic: bool,
}

/// The best designs. They tie on every criterion.
#[derive(Clone, Debug)]
pub struct Designs<C = Perturbation> {
    table: Table,
    options: Options,
    groups: Vec<Vec<Experiment<C>>>,
    products: Vec<Product>,
    count: BigUint,
    reason: Option<NoDesign>,
    inseparable: Vec<[usize; 2]>,
    method: Option<Method>,
    heuristic: bool,
}

/// A pattern, and how many designs come before its own.
#[derive(Clone, Debug)]
struct Product {
    start: BigUint,
    panel: Vec<usize>,
    picks: Vec<(usize, usize)>,
}

fn binomial(size: usize, taken: usize) -> BigUint {
    let Some(left_out) = size.checked_sub(taken) else { return BigUint::ZERO };
    (0..taken.min(left_out)).fold(BigUint::from(1_u8), |ways, step| ways * (size - step) / (step + 1))
}

impl<C: Clone> Designs<C> {
    /// The designs of `solution`. They are counted by [`Designs::with_ties_ordered`].
    pub(super) fn new(table: Table, candidates: &[C], options: &Options, solution: Solution) -> Self {
        let Solution { patterns, inseparable, method, heuristic } = solution;
        let (mut groups, mut products) = (Vec::new(), Vec::new());
        let mut places = FxHashMap::default();
        for Pattern { panel, picks } in patterns.iter().flatten() {
            let terms = Terms::new(&table, options, panel, panel);
            let picks = picks.iter().map(|(entries, taken)| {
                let place = *places.entry(Rc::as_ptr(entries)).or_insert_with(|| {
                    groups.push(describe(&terms, entries, candidates, groups.len()));
                    groups.len() - 1
                });
                (place, *taken)
            });
            products.push(Product { start: BigUint::ZERO, panel: panel.to_vec(), picks: picks.collect() });
        }
        Self {
            table,
            options: options.clone(),
            groups,
            products,
            count: BigUint::ZERO,
            reason: patterns.err(),
            inseparable,
            method,
            heuristic,
        }
    }
}

fn describe<C: Clone>(
    terms: &Terms,
    entries: &[usize],
    candidates: &[C],
    group: usize,
) -> Vec<Experiment<C>> {
    let Terms { table, panel, .. } = terms;
    let mut experiments = Vec::new();
    for entry in entries.iter().map(|&entry| &table.entries[entry]) {
        let class = entry.class;
        let mut differences = vec![0; table.lines.len()];
        panel.iter().for_each(|&readout| differences[readout] = table.differences(class, readout));
        let (pairs, cost) = (Profile::new(table, class, panel).pairs(), Cost(terms.cost(entry)));
        experiments.extend(entry.candidates.iter().map(|&index| {
            let candidate = candidates[index].clone();
            Experiment { candidate, differences: differences.clone(), pairs, cost, rank: index, class, group }
        }));
    }
    experiments
}

impl<C> Designs<C> {
    /// Numbers the designs, so that the first is the least by these keys of experiments and of readouts.
    /// The order in which the search met them then plays no part.
    pub(super) fn with_ties_ordered<K: Ord, R: Ord>(
        mut self,
        experiment_key: impl Fn(&Experiment<C>) -> K,
        readout_key: impl Fn(usize) -> R,
    ) -> Self {
        let keyed =
            self.groups.iter_mut().flatten().map(|experiment| (experiment_key(experiment), experiment));
        let mut keyed = keyed.collect_vec();
        keyed.sort_by(|a, b| a.0.cmp(&b.0));
        for (rank, copies) in keyed.chunk_by_mut(|a, b| a.0 == b.0).enumerate() {
            copies.iter_mut().for_each(|(_, experiment)| experiment.rank = rank);
        }
        self.groups.iter_mut().for_each(|group| group.sort_by_key(Experiment::order));

        let groups = &self.groups;
        self.products.sort_by_cached_key(|product| {
            let first = product.picks.iter().flat_map(|&(group, taken)| groups[group].iter().take(taken));
            let readouts = product.panel.iter().map(|&readout| readout_key(readout));
            (first.map(Experiment::order).sorted().collect_vec(), readouts.sorted().collect_vec())
        });

        for product in &mut self.products {
            product.start = self.count.clone();
            let ways = product.picks.iter().map(|&(group, taken)| binomial(groups[group].len(), taken));
            self.count += ways.product::<BigUint>();
        }
        self
    }

    /// The same designs, with each candidate replaced.
    pub(crate) fn map<D>(self, replace: impl Fn(C) -> D) -> Designs<D> {
        let Self { table, options, groups, products, count, reason, inseparable, method, heuristic } = self;
        let experiment = |Experiment { candidate, differences, pairs, cost, rank, class, group }| {
            Experiment { candidate: replace(candidate), differences, pairs, cost, rank, class, group }
        };
        let groups = groups.into_iter().map(|group| group.into_iter().map(experiment).collect()).collect();
        Designs { table, options, groups, products, count, reason, inseparable, method, heuristic }
    }

    /// How many designs there are.
    pub fn count(&self) -> &BigUint {
        &self.count
    }

    /// Why there is no design, if there is none.
    pub fn reason(&self) -> Option<&NoDesign> {
        self.reason.as_ref()
    }

    /// The pairs of behaviours, by index, that all allowed experiments together do not separate.
    pub fn inseparable(&self) -> &[[usize; 2]] {
        &self.inseparable
    }

    /// Whether the result lacks a proof because its method has none, rather than for want of time.
    pub fn is_heuristic(&self) -> bool {
        self.heuristic
    }

    /// The method that gave the answer. `None` if it took no search, or is a heuristic's or a stopped search's.
    pub fn method(&self) -> Option<Method> {
        self.method
    }

    /// How many pairs of behaviours there are.
    pub fn pairs(&self) -> usize {
        self.table.behaviors() * self.table.behaviors().saturating_sub(1) / 2
    }

    /// Every experiment that some design has. One can come more than once.
    pub fn experiments(&self) -> impl Iterator<Item = &Experiment<C>> {
        self.groups.iter().flatten()
    }

    /// The first design.
    pub fn first(&self) -> Option<Design<'_, C>> {
        self.get(&BigUint::ZERO)
    }

    /// The design at `index`, in a fixed order.
    pub fn get(&self, index: &BigUint) -> Option<Design<'_, C>> {
        if *index >= self.count {
            return None;
        }
        let product = &self.products[self.products.partition_point(|product| product.start <= *index) - 1];
        let mut number = index - &product.start;
        let mut experiments = Vec::new();
        for &(group, taken) in &product.picks {
            let group = &self.groups[group];
            if let Some(small) = number.to_usize().filter(|_| taken == 1) {
                experiments.push(&group[small % group.len()]);
                number /= group.len();
                continue;
            }
            let ways = binomial(group.len(), taken);
            let mut digit = &number % &ways;
            number /= ways;
            // The combinatorial number system: the digit is a sum of binomials, one for each member.
            for rank in (1..=taken).rev() {
                // Early designs have early members, whose binomials are cheap, so the search starts low.
                let (mut member, mut end) = (rank - 1, rank);
                while binomial(end, rank) <= digit {
                    (member, end) = (end, 2 * end - rank + 1);
                }
                while member + 1 < end {
                    let middle = member.midpoint(end);
                    *(if binomial(middle, rank) <= digit { &mut member } else { &mut end }) = middle;
                }
                digit -= binomial(member, rank);
                experiments.push(&group[member]);
            }
        }
        experiments.sort_by_key(|experiment| experiment.order());
        Some(Design { designs: self, product, experiments })
    }

    /// The designs, made one at a time.
    pub fn iter(&self) -> impl Iterator<Item = Design<'_, C>> {
        (0_u64..).map_while(|index| self.get(&index.into()))
    }

    /// The designs in a uniformly random order that depends only on `seed`, made one at a time.
    pub fn shuffled(&self, seed: u64) -> impl Iterator<Item = Design<'_, C>> {
        let mut random = Random::seed_from_u64(seed);
        let mut left = self.count.clone();
        // A Fisher-Yates shuffle that stores only the places that it has disturbed.
        let mut moved = FxHashMap::<BigUint, BigUint>::default();
        std::iter::from_fn(move || {
            if left == BigUint::ZERO {
                return None;
            }
            // With 128 bits to spare, the remainder has no bias that could ever be seen.
            let place = BigUint::new((0..left.bits() / 32 + 5).map(|_| random.next_u32()).collect()) % &left;
            left -= 1_u8;
            let last = moved.get(&left).unwrap_or(&left).clone();
            self.get(&moved.insert(place.clone(), last).unwrap_or(place))
        })
    }
}

/// One of the best designs.
#[derive(Clone, Debug)]
pub struct Design<'a, C = Perturbation> {
    designs: &'a Designs<C>,
    product: &'a Product,
    experiments: Vec<&'a Experiment<C>>,
}

impl<'a, C> Design<'a, C> {
    /// The experiments, from the one that separates the most pairs to the one that separates the fewest.
    pub fn experiments(&self) -> &[&'a Experiment<C>] {
        &self.experiments
    }

    /// What is done in each experiment.
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = &'a C> {
        self.experiments.iter().map(|experiment| &experiment.candidate)
    }

    /// The readouts to measure, by index: all of them, unless they have a cost or the fewest are asked for.
    pub fn readouts(&self) -> &'a [usize] {
        &self.product.panel
    }

    /// The Hamming distance between the readouts, summed over experiments and pairs.
    pub fn differences(&self) -> u64 {
        self.experiments.iter().flat_map(|one| &one.differences).map(|&pairs| u64::from(pairs)).sum()
    }

    /// The cost of all the experiments.
    pub fn cost(&self) -> Cost {
        Cost(self.experiments.iter().map(|experiment| experiment.cost.0).sum())
    }

    /// Experiments outside the design that can take the place of `experiment` at no loss. Such
    /// exchanges can be combined freely, as long as the experiments stay distinct.
    pub fn alternatives(&self, experiment: &Experiment<C>) -> impl Iterator<Item = &'a Experiment<C>> {
        let own: FxHashSet<_> = self.experiments.iter().map(|&own| std::ptr::from_ref(own)).collect();
        let group = &self.designs.groups[experiment.group];
        group.iter().filter(move |&other| !own.contains(&std::ptr::from_ref(other)))
    }

    fn open(&self, experiments: usize) -> OpenPairs {
        let Designs { table, options, .. } = self.designs;
        let classes = self.experiments[..experiments].iter().map(|experiment| experiment.class);
        OpenPairs::new(table.pairs(), options).after(table, classes, self.readouts())
    }

    /// The pairs of behaviours, by index, that differ in fewer measurements than the redundancy asks.
    pub fn unseparated(&self) -> Vec<[usize; 2]> {
        self.open(self.experiments.len()).pairs().map(|pair| pair.map(usize::from)).collect_vec()
    }

    /// The information that the design is expected to give, in bits, with behaviours weighted by their networks.
    pub fn information(&self) -> f64 {
        let [before, after] = [0, self.experiments.len()]
            .map(|done| self.open(done).uncertainty(&self.designs.table.shares, None));
        before - after
    }
}
