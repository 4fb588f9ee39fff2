//! From a table of responses to the optimal designs.
//!
//! **Pairs.** A thousand behaviours make half a million pairs, but few of them decide anything. We
//! solve for some pairs, and add those that an optimal design might leave unseparated, until there
//! is none. Fewer pairs never make the optimum worse, so the designs are then optimal for all.
//!
//! **Readouts.** Where they cost something, we branch on each. The bound is the best design that
//! gets the undecided readouts for nothing.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::designs::Solution;
use super::greedy::Greedy;
use super::kernel::{Goal, Kernel};
use super::pairs::{OpenPairs, Profile};
use super::score::{Best, Pattern, Score, Terms, Weight};
use super::table::{Pair, Table};
use super::{Designs, Method, NoDesign, Objective, Options, cover, relaxed, sat};
use crate::{Context, Outcome, Stopped};

/// The most bits in the matrix of pairs and classes.
const MAX_MATRIX_BITS: usize = 1 << 31;

/// The best designs for `table`, whose entries index `candidates`.
pub(super) fn solve<C: Clone>(
    table: Table,
    candidates: &[C],
    options: &Options,
    context: &Context,
) -> Outcome<Designs<C>> {
    let mut search = Search::new(&table, options, context);
    let (patterns, proved) = match search.run() {
        Ok(found) if table.complete => (found, search.exact),
        Ok(Ok(patterns)) => (Ok(patterns), false),
        Ok(Err(_)) | Err(Stopped) => {
            search.method = None;
            (search.guess().ok_or(NoDesign::Stopped), false)
        }
    };
    let Search { inseparable, method, heuristic, .. } = search;
    let solution = Solution { patterns, inseparable, method, heuristic };
    Outcome::new(Designs::new(table, candidates, options, solution), proved)
}

struct Search<'a> {
    table: &'a Table,
    options: &'a Options,
    context: &'a Context,
    greedy: Greedy<'a>,
    /// The readouts that are measured in any case, and those that may be.
    fixed: Vec<usize>,
    optional: Vec<usize>,
    /// The pairs that the search takes into account, and those that it does not yet.
    known: Vec<Pair>,
    unknown: OpenPairs,
    /// The sets of readouts on which some known pairs can differ, each with how many those are.
    readout_sets: Vec<(Vec<usize>, usize)>,
    /// No fewer experiments separate the known pairs, even with every readout.
    fewest: usize,
    best: Best,
    /// The best that the heuristic has made.
    guessed: Option<Pattern>,
    inseparable: Vec<[usize; 2]>,
    /// The method of the latest search.
    method: Option<Method>,
    exact: bool,
    heuristic: bool,
}

impl<'a> Search<'a> {
    fn new(table: &'a Table, options: &'a Options, context: &'a Context) -> Self {
        let (mut optional, fixed): (Vec<_>, Vec<_>) = (0..table.lines.len())
            .partition(|&readout| options.fewest_readouts || table.readout_costs[readout] > 0);
        optional.retain(|&readout| (0..table.classes()).any(|class| table.differences(class, readout) > 0));
        Self {
            table,
            options,
            context,
            greedy: Greedy::new(table, options, context),
            fixed,
            optional,
            known: Vec::new(),
            unknown: OpenPairs(Vec::new()),
            readout_sets: Vec::new(),
            fewest: 0,
            best: Best::new(Score::default()),
            guessed: None,
            inseparable: Vec::new(),
            method: None,
            exact: true,
            heuristic: false,
        }
    }

    fn run(&mut self) -> Result<Result<Vec<Pattern>, NoDesign>, Stopped> {
        let Self { table, options, .. } = *self;
        if table.behaviors() < 2 {
            return Ok(Err(NoDesign::OneBehavior));
        } else if table.entries.is_empty() {
            return Ok(Err(NoDesign::NoCandidates));
        }
        let needed = if options.is_relaxed() { 1 } else { options.redundancy.get().into() };
        let inseparable = table.inseparable(needed, self.context)?;
        if table.complete {
            self.inseparable = inseparable.iter().map(|pair| pair.map(usize::from)).collect();
        }
        let separable = table.pairs().filter(|pair| inseparable.binary_search(pair).is_err());
        self.unknown = OpenPairs::new(separable, options);
        let pairs = self.unknown.0.len();
        if pairs == 0 || (options.objective == Objective::Differences && !inseparable.is_empty()) {
            return Ok(Err(NoDesign::Inseparable(self.inseparable.clone())));
        }

        if options.is_relaxed() {
            self.unknown.0.clear();
            self.optimize(Score::worst_with(-1), Goal::BestCover)?;
        } else {
            if pairs.saturating_mul(table.entries.len()) > 1 << 26 {
                // A stop may well come, and will leave no time for a careful guess.
                self.guessed = self.greedy.design(&self.fixed, &self.optional);
            }
            let first = ((1 << 25) / self.bits_per_pair()).clamp(128, 8192);
            self.add_pairs(self.unknown.pairs().collect(), first);
            self.optimize(Score::worst_with(0), Goal::BestCover)?;
            if self.best.patterns.is_empty() && options.objective == Objective::Pairs {
                // Every pair counts now, so all are taken at once if that is affordable.
                self.add_pairs(self.unknown.pairs().collect(), MAX_MATRIX_BITS / 4 / self.bits_per_pair());
                let fresh = self.greedy.design(&self.fixed, &self.optional);
                self.guessed = self.greedy.best_of(self.guessed.take().into_iter().chain(fresh));
                let guessed =
                    self.guessed.as_ref().map(|guess| self.greedy.unseparated(guess) - inseparable.len());
                self.optimize(Score::worst_with(guessed.unwrap_or(pairs - 1) as i64), Goal::MostPairs)?;
            } else if self.best.patterns.is_empty() && options.objective == Objective::Entropy {
                let guess = self.greedy.design(&self.fixed, &self.optional);
                self.guessed.clone_from(&guess);
                self.context.check()?;
                (self.method, self.exact, self.heuristic) = (None, false, true);
                return Ok(guess.map(|guess| vec![guess]).ok_or(NoDesign::OverLimits));
            }
        }
        self.exact = self.best.has_all_ties();
        let patterns = std::mem::take(&mut self.best.patterns);
        Ok(if patterns.is_empty() { Err(NoDesign::OverLimits) } else { Ok(patterns) })
    }

    /// The best design to be had at once.
    fn guess(&mut self) -> Option<Vec<Pattern>> {
        let guessed = self.guessed.take().or_else(|| self.greedy.design(&self.fixed, &self.optional));
        let found = self.best.patterns.drain(..).take(1).chain(guessed);
        Some(vec![self.greedy.best_of(found)?])
    }

    /// Leaves in `best` the optimal designs, if they match `limit`.
    fn optimize(&mut self, limit: Score, goal: Goal) -> Result<(), Stopped> {
        loop {
            self.best = Best::new(limit);
            self.choose_readouts(&mut self.fixed.clone(), 0, goal)?;
            // The pairs added next shape the groups of ties, so the order of finding must not choose them.
            self.best.patterns.sort_by(|one, other| one.key().cmp(other.key()));
            let doubtful = self.doubtful_pairs()?;
            if doubtful.is_empty() {
                return Ok(());
            }
            if goal == Goal::BestCover {
                // The design lacks only a few pairs, so repaired it is a good one to have if stopped.
                let repaired = self.best.patterns.first().map(|pattern| self.greedy.repair(pattern));
                self.guessed = self.greedy.best_of(self.guessed.take().into_iter().chain(repaired));
            }
            let more = (self.known.len() / 2).max(128);
            if (self.known.len() + more) * self.bits_per_pair() > MAX_MATRIX_BITS {
                return Err(Stopped);
            }
            self.add_pairs(doubtful, more);
        }
    }

    fn bits_per_pair(&self) -> usize {
        self.table.classes() * usize::from(self.options.redundancy.get())
    }

    /// Takes up to `most` of `pairs` into account: those that differ on the fewest readouts, which
    /// tend to be the hardest to separate.
    fn add_pairs(&mut self, mut pairs: Vec<Pair>, most: usize) {
        if pairs.len() > most {
            let panel = (0..self.table.lines.len()).collect_vec();
            // The hash spreads the choice over the behaviours.
            let spread = |pair: &Pair| std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, pair);
            let keys =
                pairs.iter().map(|pair| (self.table.rival_lines(*pair, &panel).count(), spread(pair), *pair));
            pairs = keys.k_smallest(most).map(|(.., pair)| pair).collect();
            pairs.sort_unstable();
        }
        // Both lists are in order.
        let mut added = pairs.iter().peekable();
        self.unknown.0.retain(|(pair, _)| added.next_if_eq(&pair).is_none());
        if !self.optional.is_empty() {
            self.readout_sets.extend(pairs.iter().map(|&pair| self.table.differing_readouts(pair)).counts());
        }
        self.known.extend(pairs);
    }

    /// Unknown pairs that a design of the best patterns may leave unseparated, in order.
    fn doubtful_pairs(&self) -> Result<Vec<Pair>, Stopped> {
        let mut doubtful = FxHashSet::default();
        let class = |entry: usize| self.table.entries[entry].class;
        for (index, pattern) in self.best.patterns.iter().enumerate() {
            if self.unknown.0.is_empty() || (index >= 16 && !doubtful.is_empty()) {
                break;
            }
            self.context.spend(5 * self.unknown.0.len());
            // One design of the pattern is far quicker to try than all of them, and usually fails.
            let example = pattern.example(self.table).into_iter().map(class);
            let mut open = self.unknown.after(self.table, example, &pattern.panel);
            if open.0.is_empty() {
                open = self.unknown.clone();
                for (group, taken) in pattern.picks.iter().sorted_by_key(|(group, _)| group.len()) {
                    let mut least = vec![usize::MAX; open.0.len()];
                    for class in group.iter().copied().map(class).unique() {
                        self.context.spend(5 * open.0.len());
                        self.context.check()?;
                        let profile = Profile::new(self.table, class, &pattern.panel);
                        for (least, pair) in least.iter_mut().zip(open.pairs()) {
                            *least = profile.distance(pair).min(*least);
                        }
                    }
                    let mut least = least.into_iter();
                    open.0.retain_mut(|(_, need)| {
                        *need = usize::from(*need).saturating_sub(taken * least.next().unwrap_or(0)) as u8;
                        *need > 0
                    });
                }
            }
            doubtful.extend(open.pairs());
        }
        Ok(doubtful.into_iter().sorted_unstable().collect())
    }

    /// Searches the panels that have `paid` and, of the optional readouts, any from `next` on.
    fn choose_readouts(&mut self, paid: &mut Vec<usize>, next: usize, goal: Goal) -> Result<(), Stopped> {
        let panel = paid.iter().chain(&self.optional[next..]).copied().sorted_unstable().collect_vec();
        // Pairs that no readout of a panel can separate are missed, and so a readout can be vital.
        let missed_without = |dropped: Option<usize>| {
            let is_measured =
                |readout: &usize| Some(*readout) != dropped && panel.binary_search(readout).is_ok();
            let blind = self.readout_sets.iter().filter(|(readouts, _)| !readouts.iter().any(is_measured));
            blind.map(|(_, pairs)| *pairs as i64).sum::<i64>()
        };
        let relaxed = self.options.is_relaxed();
        let vital = self.optional[next..]
            .iter()
            .filter(|&&readout| !relaxed && missed_without(Some(readout)) > self.best.score.shortfall);
        let terms =
            Terms::new(self.table, self.options, &panel, &paid.iter().chain(vital).copied().collect_vec());
        if !relaxed && !self.best.wants(terms.score(missed_without(None), 0, 0, Weight::default())) {
            return Ok(());
        }
        let kernel = Kernel::new(&terms, &self.known, goal, self.context)?;
        let mut probe = Best { any_will_do: true, ..Best::new(self.best.score) };
        let best = if next == self.optional.len() { &mut self.best } else { &mut probe };
        let mut method = Method::BranchAndBound;
        if relaxed {
            relaxed::search(&kernel, &terms, best, self.context)?;
        } else if goal == Goal::MostPairs {
            cover::search(&kernel, &terms, 0, best, self.context)?;
        } else if self.optional.is_empty()
            && let Some(covers) = sat::best_covers(&kernel, self.options, self.context)?
        {
            method = Method::Sat;
            for cover in covers {
                let weight =
                    cover.iter().fold(Weight::default(), |sum, &one| sum + kernel.columns[one].weight);
                best.offer(terms.score(0, 0, cover.len(), weight), || kernel.pattern(&terms, &cover));
            }
        } else if let Some(fewest) = cover::least_size(&kernel, &terms, self.fewest, self.context)? {
            if next == 0 {
                self.fewest = fewest;
            }
            cover::search(&kernel, &terms, fewest, best, self.context)?;
        }
        self.method = Some(method);
        if !probe.patterns.is_empty() {
            self.choose_readouts(paid, next + 1, goal)?;
            paid.push(self.optional[next]);
            self.choose_readouts(paid, next + 1, goal)?;
            paid.pop();
        }
        Ok(())
    }
}
