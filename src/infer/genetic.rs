//! The genetic search: a gene for each species, which holds one of its rules.
//!
//! Each generation is bred from the last by tournaments, uniform crossover and mutation. Fitness
//! is the score at a glance, and a network that may be as good as the best is then confirmed. No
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

use super::Error;
use super::findings::Best;
use super::problem::Compiled;
use super::sieve::{self, Alleles};
use super::symmetry::Symmetry;
use super::tree::Grower;
use crate::random::Random;
use crate::simulate::feedback::Bench;
use crate::{Context, Share, Stopped};

pub(super) const MAX_NETWORKS: usize = 50_000_000;

/// How often a child that was met before is mutated again.
const RETRIES: usize = 4;

/// The settings of the genetic search. The defaults are the paper's for 15 species.
#[derive(Clone, Debug, PartialEq)]
pub struct Genetic {
    /// The networks in a generation.
    pub population: usize,
    /// The generations in a run, the random first one included.
    pub generations: usize,
    /// The independent runs. These are what shares of a search divide.
    pub runs: usize,
    /// The probability that one gene of a child is drawn afresh.
    pub mutation: f64,
    /// Each parent is the fittest of this many.
    pub tournament: usize,
}

impl Default for Genetic {
    fn default() -> Self {
        Self { population: 400, generations: 100, runs: 3, mutation: 0.3, tournament: 4 }
    }
}

/// The rules from which genes are drawn.
pub(super) struct Pool<'a> {
    compiled: &'a Compiled,
    symmetry: &'a Symmetry,
    alleles: Alleles,
    /// Those that a perfect network could have, the simplest first.
    promising: Alleles,
    /// The species that have a choice.
    genes: Vec<usize>,
}

impl<'a> Pool<'a> {
    pub fn new(compiled: &'a Compiled, symmetry: &'a Symmetry, context: &Context) -> Result<Self, Stopped> {
        let alleles = symmetry.searched(&compiled.rules);
        let promising = match sieve::root(compiled, 0, context)? {
            Some(root) => sieve::sift(compiled, &root, &alleles, 0, context)?,
            None => alleles.clone(),
        };
        let genes = (0..alleles.len()).filter(|&species| alleles[species].len() > 1).collect();
        Ok(Self { compiled, symmetry, alleles, promising, genes })
    }
}

/// What is remembered of a network.
struct Record {
    /// The last run that met it.
    run: usize,
    /// Its cost at a glance, once it is scored.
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
    pub(super) fn check(&self) -> Result<(), Error> {
        let networks = self.population.saturating_mul(self.generations).saturating_mul(self.runs);
        let sound = (1..=MAX_NETWORKS).contains(&networks)
            && (0.0..=1.0).contains(&self.mutation)
            && (1..=self.population.max(Self::default().tournament)).contains(&self.tournament);
        if sound { Ok(()) } else { Err(Error::Genetic) }
    }

    /// Does the runs of `share`. A search that is only `scouting` ends at the first perfect score.
    pub(super) fn evolve(
        &self,
        pool: &Pool,
        seed: u64,
        share: Share,
        scouting: bool,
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
                if !evolution.finished || scouting && evolution.best.cost == Some(0) {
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
        let Pool { compiled, symmetry, .. } = pool;
        context.check()?;
        let (end, size) =
            (self.met.len(), (self.met.len() - first).div_ceil(4 * context.threads()).clamp(1, 1024));
        let glances = context.map((first..end).step_by(size), |start| {
            context.check()?;
            let mut bench = Bench::new(&compiled.assay, context);
            let glance = |position| bench.glance_at_all(&compiled.panels, self.genome(position));
            (start..end.min(start + size)).map(glance).collect::<Result<Vec<_>, Stopped>>()
        });
        let mut hopeful = Vec::new();
        let done = glances.iter().map_while(|batch| batch.as_ref().ok()).flatten();
        for (((network, record), glance), position) in self.met[first..].iter_mut().zip(done).zip(first..) {
            self.scored += 1;
            record.fitness = glance.estimated;
            if glance.is_doubtful {
                hopeful.push((glance.estimated, glance.proved, position));
            } else {
                self.best.add(glance.proved, (network, 0), &compiled.rules, symmetry, usize::MAX);
            }
        }
        glances.into_iter().try_for_each(|batch| batch.map(drop))?;

        // The fittest go first, so that most others are given up early.
        let bound = AtomicU32::new(self.best.cost.unwrap_or(u32::MAX));
        hopeful.retain(|&(_, least, _)| least <= bound.load(Ordering::Relaxed));
        hopeful.sort();
        let confirmed = context.map(hopeful, |(_, _, position)| {
            context.check()?;
            let node = Grower::new(compiled, context)
                .plant(self.genome(position).to_vec(), bound.load(Ordering::Relaxed))?;
            Ok(node.inspect(|node| _ = bound.fetch_min(node.cost, Ordering::Relaxed)))
        });
        for node in confirmed.iter().flatten().flatten() {
            self.best.add(node.cost, (&node.choices, node.undecided), &compiled.rules, symmetry, usize::MAX);
        }
        confirmed.into_iter().try_for_each(|result| result.map(drop))
    }
}
