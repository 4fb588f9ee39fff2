//! A good design without a proof: for the entropy objective, and for a search that is stopped.
//!
//! We add the most useful experiment until the design is full, and then try to do better without
//! each experiment, and without each readout, in turn. In a large table, a sample of the open pairs
//! draws up a shortlist, and only that is judged on all pairs.

use itertools::Itertools;

use super::pairs::OpenPairs;
use super::score::{Pattern, Score, Terms, Weight};
use super::table::Table;
use super::{Objective, Options};
use crate::Context;
use crate::bits::count;

/// How many comparisons of a pair under a class one step may make.
const EFFORT: usize = 1 << 20;
const SAMPLE: usize = 512;
/// How many bits of pairs by classes a step may look at once the context has said to stop.
const EFFORT_AFTER_STOP: usize = 1 << 24;

/// What makes an experiment the best to add.
#[derive(Clone, Copy)]
enum Merit {
    Gain,
    GainPerCost,
}

/// What a pair counts for while it has some of the measurements that the redundancy asks.
#[derive(Clone, Copy, PartialEq)]
enum Credit {
    None,
    Partial,
}

pub(super) struct Greedy<'a> {
    table: &'a Table,
    options: &'a Options,
    context: &'a Context,
    all: std::cell::OnceCell<OpenPairs>,
}

impl<'a> Greedy<'a> {
    pub fn new(table: &'a Table, options: &'a Options, context: &'a Context) -> Self {
        Self { table, options, context, all: std::cell::OnceCell::new() }
    }

    /// A design that measures the readouts `fixed`, and may measure `optional`.
    pub fn design(&self, fixed: &[usize], optional: &[usize]) -> Option<Pattern> {
        let mut panel = fixed.iter().chain(optional).copied().sorted_unstable().collect_vec();
        let mut best = self.for_panel(&panel);
        for readout in optional.iter().take_while(|_| self.context.check().is_ok()) {
            let smaller = panel.iter().filter(|other| *other != readout).copied().collect_vec();
            let trial = self.for_panel(&smaller);
            if trial.0 <= best.0 {
                (panel, best) = (smaller, trial);
            }
        }
        self.best_of([Pattern::of(panel.into(), best.1)])
    }

    /// A design of `pattern`, with further experiments for the pairs that it leaves.
    pub fn repair(&self, pattern: &Pattern) -> Pattern {
        let entries = self.complete(&self.terms(&pattern.panel), pattern.example(self.table), Merit::Gain);
        Pattern::of(pattern.panel.clone(), entries)
    }

    /// One design of the best of `patterns`, unless none is of any use.
    pub fn best_of(&self, patterns: impl IntoIterator<Item = Pattern>) -> Option<Pattern> {
        let judged = patterns.into_iter().filter_map(|pattern| {
            let entries = pattern.example(self.table);
            let score = self.judge(&self.terms(&pattern.panel), &entries)?;
            Some((score, Pattern::of(pattern.panel, entries)))
        });
        judged.min_by_key(|(score, _)| *score).map(|(_, pattern)| pattern)
    }

    /// How many pairs a design of `pattern` leaves unseparated.
    pub fn unseparated(&self, pattern: &Pattern) -> usize {
        self.open(&self.terms(&pattern.panel), &pattern.example(self.table)).0.len()
    }

    fn terms(&self, panel: &[usize]) -> Terms<'a> {
        Terms::new(self.table, self.options, panel, panel)
    }

    fn for_panel(&self, panel: &[usize]) -> (Score, Vec<usize>) {
        let terms = self.terms(panel);
        let judged = |entries: Vec<usize>| {
            (self.judge(&terms, &entries).unwrap_or(Score::worst_with(i64::MAX)), entries)
        };
        let mut best = judged(self.complete(&terms, Vec::new(), Merit::Gain));
        if self.options.budget.is_some() {
            best = best.min(judged(self.complete(&terms, Vec::new(), Merit::GainPerCost)));
        }
        let mut position = 0;
        while position < best.1.len() && self.context.check().is_ok() {
            self.context.report("design", format_args!("improving a design of {} experiments", best.1.len()));
            let mut others = best.1.clone();
            others.remove(position);
            let trial = judged(self.complete(&terms, others, Merit::Gain));
            (best, position) = if trial.0 < best.0 { (trial, 0) } else { (best, position + 1) };
        }
        best
    }

    fn open(&self, terms: &Terms, entries: &[usize]) -> OpenPairs {
        let classes = entries.iter().map(|&entry| self.table.entries[entry].class);
        self.all().after(self.table, classes, &terms.panel)
    }

    fn all(&self) -> &OpenPairs {
        self.all.get_or_init(|| OpenPairs::new(self.table.pairs(), self.options))
    }

    /// The weight, cost and inhibitors of a design.
    fn sums(&self, terms: &Terms, entries: &[usize]) -> (Weight, i64, u128) {
        entries.iter().map(|&entry| &self.table.entries[entry]).fold(
            Default::default(),
            |(weight, cost, drugs), entry| {
                (weight + terms.weight(entry), cost + terms.cost(entry), drugs | entry.price.drugs)
            },
        )
    }

    /// The true score of a design, unless it is of no use.
    fn judge(&self, terms: &Terms, entries: &[usize]) -> Option<Score> {
        let (weight, _, drugs) = self.sums(terms, entries);
        let open = self.open(terms, entries);
        let score = terms.score(self.missed(&open, Credit::None), drugs, entries.len(), weight);
        let useful = if self.options.is_relaxed() {
            entries.len() == self.options.max_experiments && score.shortfall < 0
        } else {
            open.0.len() < self.all().0.len()
        };
        useful.then_some(score)
    }

    /// What the objective misses.
    fn missed(&self, open: &OpenPairs, credit: Credit) -> i64 {
        let in_part = credit == Credit::Partial;
        if self.options.objective == Objective::Entropy {
            (open.uncertainty(&self.table.shares, in_part.then_some(self.options.redundancy.get())) * 1e12)
                .round() as i64
        } else {
            open.0.iter().map(|&(_, need)| if in_part { i64::from(need) } else { 1 }).sum()
        }
    }

    /// Adds to `entries` the most useful experiments.
    fn complete(&self, terms: &Terms, mut entries: Vec<usize>, merit: Merit) -> Vec<usize> {
        let relaxed = self.options.is_relaxed();
        let mut open = if relaxed { OpenPairs(Vec::new()) } else { self.open(terms, &entries) };
        while entries.len() < self.options.max_experiments && (relaxed || !open.0.is_empty()) {
            let (_, cost, drugs) = self.sums(terms, &entries);
            let before = self.missed(&open, Credit::Partial);
            let allowed = |&index: &usize| {
                let entry = &self.table.entries[index];
                self.options.allows(cost + terms.cost(entry), drugs | entry.price.drugs)
                    && entries.iter().filter(|&&taken| taken == index).count() < entry.candidates.len()
            };
            let trials = self.shortlist(terms, &open, allowed).into_iter().filter_map(|index| {
                let entry = &self.table.entries[index];
                self.context.spend(5 * (open.0.len() + terms.panel.len() * self.table.behaviors()));
                let left = open.after(self.table, [entry.class].into_iter(), &terms.panel);
                let gain = before - self.missed(&left, Credit::Partial);
                let merit = match merit {
                    Merit::Gain => gain,
                    Merit::GainPerCost => (gain as f64 * 1e3 / (terms.cost(entry) + 1) as f64) as i64,
                };
                let score = terms.score(-merit, drugs | entry.price.drugs, 1, terms.weight(entry));
                (relaxed || gain > 0).then_some((score, index, left))
            });
            let Some((_, index, left)) = trials.min_by_key(|trial| trial.0) else { break };
            entries.push(index);
            open = left;
        }
        entries
    }

    fn shortlist(&self, terms: &Terms, open: &OpenPairs, allowed: impl Fn(&usize) -> bool) -> Vec<usize> {
        let Table { entries, .. } = self.table;
        let mut classes = self.table.classes();
        if self.context.check().is_err() {
            classes = classes.min(EFFORT_AFTER_STOP / open.0.len().clamp(32, SAMPLE));
        }
        let allowed = (0..entries.len()).filter(|&index| entries[index].class < classes).filter(allowed);
        let room = (EFFORT / (open.0.len() + terms.panel.len() * self.table.behaviors()).max(1)).max(4);
        if entries.len() <= room {
            return allowed.collect();
        }
        let sample = open.pairs().step_by(open.0.len().div_ceil(SAMPLE).max(1)).collect_vec();
        let by_pair = self.table.separation(&sample, &terms.panel, 1, classes);
        let by_class = by_pair[0].transposed(&(0..sample.len()).collect_vec());
        let separated = |index: usize| count(by_class.line(entries[index].class).iter().copied());
        let useful = allowed.filter(|&index| sample.is_empty() || separated(index) > 0);
        let ranked =
            useful.map(|index| (std::cmp::Reverse(separated(index)), terms.weight(&entries[index]), index));
        ranked.k_smallest(room).map(|(.., index)| index).collect()
    }
}
