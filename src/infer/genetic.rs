//! The genetic search: a gene for each species, which holds one of its rules.
//!
//! Each generation is bred from the last by tournaments, uniform crossover and mutation. Fitness
//! is the estimated score, and a network that may be as good as the best is then confirmed. No
//! network is scored twice, and a child that its run has already met is mutated again, so that a
//! population on a plateau spreads over it instead of collapsing.
//!
//! Most rules of a long list are large, and many are refuted by the data on their own. So half of
//! all genes are drawn from the rules that a perfect network could have, favouring the simple ones.

use std::sync::atomic::{AtomicU32, Ordering};

use indexmap::IndexMap;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use rustc_hash::FxBuildHasher;

use super::findings::Best;
use super::instance::Instance;
use super::options::Genetic;
use super::prune::{self, Alleles};
use super::symmetry::Symmetry;
use super::tree::Brancher;
use crate::random::Random;
use crate::simulate::feedback::Sampler;
use crate::{Context, Share, Stopped};

/// How often a child that was met before is mutated again.
const RETRIES: usize = 4;

/// When a search ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Until {
    End,
    /// At its end, or at the first perfect network.
    Perfect,
}

/// The rules from which genes are drawn.
pub(super) struct Pool<'a> {
    instance: &'a Instance,
    symmetry: &'a Symmetry,
    alleles: Alleles,
    /// Those that a perfect network could have, the simplest first.
    promising: Alleles,
    /// The species that have a choice.
    genes: Vec<usize>,
}

impl<'a> Pool<'a> {
    pub fn new(instance: &'a Instance, symmetry: &'a Symmetry, context: &Context) -> Result<Self, Stopped> {
        let alleles = symmetry.searched(&instance.rules);
        let promising = match prune::root(instance, 0, context)? {
            Some(root) => prune::viable(instance, &root, &alleles, 0, context)?,
            None => alleles.clone(),
        };
        let genes = (0..alleles.len()).filter(|&species| alleles[species].len() > 1).collect();
        Ok(Self { instance, symmetry, alleles, promising, genes })
    }
}

/// What is remembered of a network.
struct Record {
    /// The last run that met it.
    run: usize,
    /// Its estimated cost, once it is scored.
    fitness: u32,
}

/// The state of a genetic search, and in the end its result.
pub(super) struct Evolution {
    pub best: Best,
    pub scored: u64,
    pub finished: bool,
    /// Every network so far. A population is a list of positions in it.
    met: IndexMap<Box<[u32]>, Record, FxBuildHasher>,
}

impl Genetic {
    /// Does the runs of `share`.
    pub(super) fn evolve(
        &self,
        pool: &Pool,
        seed: u64,
        share: Share,
        until: Until,
        context: &Context,
    ) -> Evolution {
        let mut evolution =
            Evolution { best: Best::default(), scored: 0, finished: true, met: IndexMap::default() };
        let streams = std::iter::successors(Some(Random::seed_from_u64(seed)), |previous| {
            let mut next = previous.clone();
            next.jump();
            Some(next)
        });
        for (run, random) in share.of((0..self.runs).zip(streams)) {
            let mut breeder = Breeder { settings: self, pool, random };
            let mut population = Vec::new();
            for generation in 1..=self.generations {
                let known = evolution.met.len();
                population =
                    (0..self.population).map(|_| breeder.child(&population, run, &mut evolution)).collect();
                evolution.finished = evolution.score(known, pool, context).is_ok();
                if !evolution.finished || until == Until::Perfect && evolution.best.cost == Some(0) {
                    return evolution;
                }
                let best = evolution.best.kept.len();
                context.report(
                    "evolving",
                    format_args!("run {}, generation {generation}, {best} best networks", run + 1),
                );
            }
        }
        evolution
    }
}

struct Breeder<'a> {
    settings: &'a Genetic,
    pool: &'a Pool<'a>,
    random: Random,
}

impl Breeder<'_> {
    /// A child of `parents`, or a random network if there are none.
    fn child(&mut self, parents: &[usize], run: usize, evolution: &mut Evolution) -> usize {
        let mut child: Box<[u32]> = match (self.select(parents, evolution), self.select(parents, evolution)) {
            (Some(mother), Some(father)) => mother
                .iter()
                .zip(father)
                .map(|(&hers, &his)| [hers, his][usize::from(self.random.random::<bool>())])
                .collect(),
            _ => (0..self.pool.alleles.len()).map(|species| self.allele(species)).collect(),
        };
        if self.random.random_bool(self.settings.mutation) {
            self.mutate(&mut child);
        }
        // Only the run's own past steers it, so that it is the same in any share of the search.
        for _ in 0..RETRIES {
            if evolution.met.get(&child).is_none_or(|record| record.run != run) {
                break;
            }
            self.mutate(&mut child);
        }
        let entry = evolution.met.entry(child);
        let position = entry.index();
        entry.or_insert(Record { run, fitness: 0 }).run = run;
        position
    }

    fn select<'a>(&mut self, parents: &[usize], evolution: &'a Evolution) -> Option<&'a [u32]> {
        let rivals = (0..self.settings.tournament).filter_map(|_| parents.choose(&mut self.random));
        rivals.min_by_key(|&&rival| evolution.met[rival].fitness).map(|&winner| evolution.genome(winner))
    }

    fn allele(&mut self, species: usize) -> u32 {
        let promising = &self.pool.promising[species];
        if !promising.is_empty() && self.random.random() {
            // Each doubling of the list's length is about as likely.
            let longest = 2 << self.random.random_range(0..=promising.len().ilog2());
            return promising[self.random.random_range(0..promising.len().min(longest))];
        }
        *self.pool.alleles[species].choose(&mut self.random).expect("every species has a rule, or none")
    }

    fn mutate(&mut self, genome: &mut [u32]) {
        if let Some(&species) = self.pool.genes.choose(&mut self.random) {
            genome[species] = self.allele(species);
        }
    }
}

impl Evolution {
    fn genome(&self, position: usize) -> &[u32] {
        self.met.get_index(position).expect("a network that was met").0
    }

    /// Scores the networks from position `first` on.
    fn score(&mut self, first: usize, pool: &Pool, context: &Context) -> Result<(), Stopped> {
        let Pool { instance, symmetry, .. } = pool;
        context.check()?;
        let (end, size) =
            (self.met.len(), (self.met.len() - first).div_ceil(4 * context.threads()).clamp(1, 1024));
        let estimates = context.map((first..end).step_by(size), |start| {
            context.check()?;
            let mut sampler = Sampler::new(&instance.scorer, context);
            let estimate = |position| sampler.estimate_all(&instance.panels, self.genome(position));
            (start..end.min(start + size)).map(estimate).collect::<Result<Vec<_>, Stopped>>()
        });
        let mut hopeful = Vec::new();
        let done = estimates.iter().map_while(|batch| batch.as_ref().ok()).flatten();
        for (((network, record), estimate), position) in self.met[first..].iter_mut().zip(done).zip(first..) {
            self.scored += 1;
            record.fitness = estimate.estimated;
            if estimate.is_doubtful {
                hopeful.push((estimate.estimated, estimate.proved, position));
            } else {
                self.best.add(estimate.proved, network, 0, &instance.rules, symmetry, usize::MAX);
            }
        }
        estimates.into_iter().try_for_each(|batch| batch.map(drop))?;

        // The fittest go first, so that most others are given up early.
        let bound = AtomicU32::new(self.best.cost.unwrap_or(u32::MAX));
        hopeful.retain(|&(_, least, _)| least <= bound.load(Ordering::Relaxed));
        hopeful.sort();
        let confirmed = context.map(hopeful, |(_, _, position)| {
            context.check()?;
            let node = Brancher::new(instance, context)
                .root(self.genome(position).to_vec(), bound.load(Ordering::Relaxed))?;
            Ok(node.inspect(|node| _ = bound.fetch_min(node.cost, Ordering::Relaxed)))
        });
        for node in confirmed.iter().flatten().flatten() {
            self.best.add(node.cost, &node.choices, node.undecided, &instance.rules, symmetry, usize::MAX);
        }
        confirmed.into_iter().try_for_each(|result| result.map(drop))
    }
}
