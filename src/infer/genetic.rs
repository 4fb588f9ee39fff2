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

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use super::findings::Best;
use super::problem::Compiled;
use super::sieve::{self, Alleles};
use super::symmetry::Symmetry;
use super::tree::Grower;
use super::{Error, Share};
use crate::simulate::feedback::{Bench, Effort};
use crate::{Context, Stopped};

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
    met: FxHashMap<Box<[u32]>, Record>,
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
            Evolution { best: Best::default(), scored: 0, finished: true, met: FxHashMap::default() };
        let streams = std::iter::successors(Some(Xoshiro256PlusPlus::seed_from_u64(seed)), |previous| {
            let mut next = previous.clone();
            next.jump();
            Some(next)
        });
        for (run, random) in share.of((0..self.runs).zip(streams)) {
            let mut breeder = Breeder { settings: self, pool, random };
            let mut population = Vec::new();
            for generation in 1..=self.generations {
                let mut unscored = Vec::new();
                let children: Vec<_> = (0..self.population)
                    .map(|_| breeder.child(&population, run, &mut evolution, &mut unscored))
                    .collect();
                evolution.finished = evolution.score(&unscored, pool, context).is_ok();
                if !evolution.finished || scouting && evolution.best.cost == Some(0) {
                    return evolution;
                }
                population =
                    children.into_iter().map(|child| (evolution.met[&child].fitness, child)).collect();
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
    random: Xoshiro256PlusPlus,
}

impl Breeder<'_> {
    /// A child of `parents`, or a random network if there are none. A new one joins `unscored`.
    fn child(
        &mut self,
        parents: &[(u32, Box<[u32]>)],
        run: usize,
        evolution: &mut Evolution,
        unscored: &mut Vec<Box<[u32]>>,
    ) -> Box<[u32]> {
        let mut child: Box<[u32]> = match (self.select(parents), self.select(parents)) {
            (Some(mother), Some(father)) => mother
                .iter()
                .zip(father)
                .map(|(&hers, &his)| if self.random.random() { hers } else { his })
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
        let record = evolution.met.entry(child.clone()).or_insert_with(|| {
            unscored.push(child.clone());
            Record { run, fitness: 0 }
        });
        record.run = run;
        child
    }

    fn select<'a>(&mut self, parents: &'a [(u32, Box<[u32]>)]) -> Option<&'a [u32]> {
        let rivals = (0..self.settings.tournament).filter_map(|_| parents.choose(&mut self.random));
        rivals.min_by_key(|(fitness, _)| fitness).map(|(_, genome)| &**genome)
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

/// What a glance shows of a network's cost.
struct Glance {
    estimate: u32,
    least: u32,
    is_sure: bool,
}

impl Evolution {
    fn score(&mut self, networks: &[Box<[u32]>], pool: &Pool, context: &Context) -> Result<(), Stopped> {
        let Pool { compiled, symmetry, .. } = pool;
        context.check()?;
        let batches = networks.chunks(networks.len().div_ceil(4 * context.threads()).max(1));
        let glances = context.map(batches, |batch| {
            let mut bench = Bench::new(&compiled.assay, context);
            batch.iter().map(|network| glance(&mut bench, compiled, network)).collect::<Vec<_>>()
        });
        let mut hopeful = Vec::new();
        for (network, glance) in networks.iter().zip(glances.into_iter().flatten()) {
            let Glance { estimate, least, is_sure } = glance?;
            self.scored += 1;
            self.met.get_mut(network).expect("it was recorded when it was bred").fitness = estimate;
            if is_sure {
                self.best.add(least, network, &compiled.rules, symmetry, usize::MAX);
            } else {
                hopeful.push((estimate, least, network));
            }
        }

        // The fittest go first, so that most others are given up early.
        let bound = AtomicU32::new(self.best.cost.unwrap_or(u32::MAX));
        hopeful.retain(|&(_, least, _)| least <= bound.load(Ordering::Relaxed));
        hopeful.sort();
        let confirmed = context.map(hopeful, |(_, _, network)| {
            context.check()?;
            let node = Grower::new(compiled, context).plant(network.to_vec(), bound.load(Ordering::Relaxed))?;
            Ok(node.inspect(|node| _ = bound.fetch_min(node.cost, Ordering::Relaxed)))
        });
        for node in confirmed.iter().flatten().flatten() {
            self.best.add(node.cost, &node.choices, &compiled.rules, symmetry, usize::MAX);
        }
        confirmed.into_iter().try_for_each(|result| result.map(drop))
    }
}

fn glance(bench: &mut Bench, compiled: &Compiled, network: &[u32]) -> Result<Glance, Stopped> {
    let (mut least, mut is_sure) = (0, true);
    let estimate = bench.compare(&compiled.panels, network, Effort::Glance, |reading, expected| {
        least += reading.levels.distance(expected);
        is_sure &= reading.levels.is_decided();
        compiled.assay.bins.distance(reading.value, expected)
    })?;
    Ok(Glance { estimate, least, is_sure })
}
