//! The genetic search: a gene for each species, which holds one of its rules.
//!
//! Each generation is bred from the last by tournaments, uniform crossover and mutation. Fitness
//! is the score at a glance, and a network that may be as good as the best is then confirmed. No
//! network is scored twice, and a child that its run has already met is mutated again, so that a
//! population on a plateau spreads over it instead of collapsing.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use super::findings::Best;
use super::problem::Compiled;
use super::symmetry::Symmetry;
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
        compiled: &Compiled,
        symmetry: &Symmetry,
        seed: u64,
        share: Share,
        scouting: bool,
        context: &Context,
    ) -> Evolution {
        let alleles = symmetry.searched(&compiled.rules);
        let genes: Vec<usize> = (0..alleles.len()).filter(|&species| alleles[species].len() > 1).collect();
        let mut evolution =
            Evolution { best: Best::default(), scored: 0, finished: true, met: FxHashMap::default() };
        let streams = std::iter::successors(Some(Xoshiro256PlusPlus::seed_from_u64(seed)), |previous| {
            let mut next = previous.clone();
            next.jump();
            Some(next)
        });
        for (run, random) in share.of((0..self.runs).zip(streams)) {
            let mut breeder = Breeder { settings: self, alleles: &alleles, genes: &genes, random };
            let mut population = Vec::new();
            for generation in 1..=self.generations {
                let mut unscored = Vec::new();
                let children: Vec<_> = (0..self.population)
                    .map(|_| breeder.child(&population, run, &mut evolution, &mut unscored))
                    .collect();
                evolution.finished = evolution.score(&unscored, compiled, symmetry, context).is_ok();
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
    alleles: &'a [Vec<u32>],
    /// The species that have a choice.
    genes: &'a [usize],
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
            _ => (0..self.alleles.len()).map(|species| self.allele(species)).collect(),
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
        *self.alleles[species].choose(&mut self.random).expect("every species has a rule, or none")
    }

    fn mutate(&mut self, genome: &mut [u32]) {
        if let Some(&species) = self.genes.choose(&mut self.random) {
            genome[species] = self.allele(species);
        }
    }
}

impl Evolution {
    fn score(
        &mut self,
        networks: &[Box<[u32]>],
        compiled: &Compiled,
        symmetry: &Symmetry,
        context: &Context,
    ) -> Result<(), Stopped> {
        context.check()?;
        let bound = self.best.cost.unwrap_or(u32::MAX);
        let batch = networks.len().div_ceil(4 * context.threads()).max(1);
        let scores = context.map(networks.chunks(batch), |batch| {
            let (mut bench, mut bound) = (compiled.assay.bench(context), bound);
            batch
                .iter()
                .map_while(|network| appraise(&mut bench, compiled, network, &mut bound).ok())
                .collect::<Vec<_>>()
        });
        let before = self.scored;
        for (network, (fitness, cost)) in
            networks.chunks(batch).zip(scores).flat_map(|(batch, scores)| batch.iter().zip(scores))
        {
            self.scored += 1;
            self.met.get_mut(network).expect("it was recorded when it was bred").fitness = fitness;
            if let Some(cost) = cost {
                self.best.add(cost, network, &compiled.rules, symmetry, usize::MAX);
            }
        }
        if self.scored - before == networks.len() as u64 { Ok(()) } else { Err(Stopped) }
    }
}

/// The fitness of `network`, and its confirmed cost unless that is surely above `bound`.
fn appraise(
    bench: &mut Bench,
    compiled: &Compiled,
    network: &[u32],
    bound: &mut u32,
) -> Result<(u32, Option<u32>), Stopped> {
    let (mut least, mut sure) = (0, true);
    let fitness = bench.compare(&compiled.panels, network, Effort::Glance, |reading, expected| {
        least += reading.levels.distance(expected);
        sure &= reading.levels.is_decided();
        compiled.assay.bins.level(reading.value).index().abs_diff(expected.index()) as u32
    })?;
    if least > *bound {
        return Ok((fitness, None));
    }
    let cost = if sure { least } else { bench.cost(&compiled.panels, network)? };
    *bound = cost.min(*bound);
    Ok((fitness, Some(cost)))
}
