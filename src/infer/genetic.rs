//! The genetic search: a gene for each species, which holds one of its rules.
//!
//! Each generation is bred from the last by tournaments, uniform crossover and mutation. Fitness
//! is the estimated score, and the fittest of those that may be as good as the best are then
//! confirmed. A run scores no network twice, and a child that it has already met is mutated again, so that a
//! population on a plateau spreads over it instead of collapsing.
//!
//! Most rules of a long list are large, and many are refuted by the data on their own. So half of
//! all genes are drawn from the rules that a perfect network could have, favouring those that are simple
//! and keep the signs of the prior.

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
use crate::simulate::feedback::{Sampler, UNCHOSEN};
use crate::{Context, Share, Stopped};

/// How often a child that was met before is mutated again.
const RETRIES: usize = 4;

/// A generation confirms its fittest networks for as many rounds as it took to estimate them all,
/// and for this many more. On noisy data nearly all might be the best, and confirming
/// one can take as long as estimating hundreds.
const CONFIRMING: u64 = 1_000_000;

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
    /// Those that a perfect network could have, by rank.
    promising: Alleles,
    /// The species that have a choice.
    genes: Vec<usize>,
}

impl<'a> Pool<'a> {
    pub fn new(instance: &'a Instance, symmetry: &'a Symmetry, context: &Context) -> Result<Self, Stopped> {
        let mut alleles = symmetry.searched(&instance.rules);
        let mut promising = match prune::root(instance, 0, context)? {
            Some(root) => prune::viable(instance, &root, &alleles, 0, context)?,
            None => alleles.clone(),
        };
        for (species, ranks) in instance.ranks.iter().enumerate() {
            promising[species].sort_by_key(|&choice| ranks[choice as usize]);
            if !instance.relevant[species] {
                (alleles[species], promising[species]) = (vec![UNCHOSEN], Vec::new());
            }
        }
        let genes = (0..alleles.len()).filter(|&species| alleles[species].len() > 1).collect();
        Ok(Self { instance, symmetry, alleles, promising, genes })
    }
}

/// What the runs of a genetic search found.
pub(super) struct Evolution {
    pub best: Best,
    pub scored: u64,
    pub finished: bool,
}

/// The state of one run.
#[derive(Default)]
struct Run {
    best: Best,
    scored: u64,
    /// Every network so far, with its estimated cost. A population is a list of positions in it.
    met: IndexMap<Box<[u32]>, u32, FxBuildHasher>,
}

impl Genetic {
    /// Does the runs of `share`. No run knows of another, so each is the same in any share.
    pub(super) fn evolve(
        &self,
        pool: &Pool,
        seed: u64,
        share: Share,
        until: Until,
        context: &Context,
    ) -> Evolution {
        let mut evolution = Evolution { best: Best::default(), scored: 0, finished: true };
        let streams = std::iter::successors(Some(Random::seed_from_u64(seed)), |previous| {
            let mut next = previous.clone();
            next.jump();
            Some(next)
        });
        for (number, random) in share.of((1..=self.runs).zip(streams)) {
            let (mut breeder, mut run, mut population) =
                (Breeder { settings: self, pool, random }, Run::default(), Vec::new());
            for generation in 1..=self.generations {
                let known = run.met.len();
                population = (0..self.population).map(|_| breeder.child(&population, &mut run)).collect();
                evolution.finished = run.score(known, pool, context).is_ok();
                if !evolution.finished || until == Until::Perfect && run.best.cost == Some(0) {
                    break;
                }
                let best = run.best.kept.len();
                context.report(
                    "evolving",
                    format_args!("run {number}, generation {generation}, {best} best networks"),
                );
            }
            evolution.scored += run.scored;
            evolution.best.unite(run.best, &pool.instance.rules, pool.symmetry);
            if !evolution.finished {
                break;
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
    fn child(&mut self, parents: &[usize], run: &mut Run) -> usize {
        let mut child: Box<[u32]> = match (self.select(parents, run), self.select(parents, run)) {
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
        for _ in 0..RETRIES {
            if !run.met.contains_key(&child) {
                break;
            }
            self.mutate(&mut child);
        }
        let entry = run.met.entry(child);
        let position = entry.index();
        entry.or_default();
        position
    }

    fn select<'a>(&mut self, parents: &[usize], run: &'a Run) -> Option<&'a [u32]> {
        let rivals = (0..self.settings.tournament).filter_map(|_| parents.choose(&mut self.random));
        rivals.min_by_key(|&&rival| run.met[rival]).map(|&winner| run.genome(winner))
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

impl Run {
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
            let estimates =
                (start..end.min(start + size)).map(estimate).collect::<Result<Vec<_>, Stopped>>()?;
            Ok((estimates, sampler.rounds_run))
        });
        let (mut hopeful, mut allowance) = (Vec::new(), CONFIRMING);
        let done = estimates.iter().map_while(|batch| batch.as_ref().ok());
        let done = done.inspect(|(_, rounds)| allowance += rounds).flat_map(|(estimates, _)| estimates);
        for (((network, fitness), estimate), position) in self.met[first..].iter_mut().zip(done).zip(first..)
        {
            self.scored += 1;
            *fitness = estimate.estimated;
            if estimate.is_doubtful {
                hopeful.push((estimate.estimated, estimate.proved, position));
            } else {
                self.best.add(estimate.proved, network, 0, instance, symmetry, usize::MAX);
            }
        }
        estimates.into_iter().try_for_each(|batch| batch.map(drop))?;

        // The fittest go first, so that most others are given up early. Batches keep the work the
        // same on any number of threads.
        hopeful.sort();
        let (mut hopeful, mut size) = (hopeful.into_iter(), 2);
        while allowance > 0 && hopeful.len() > 0 {
            let bound = self.best.cost.unwrap_or(u32::MAX);
            let batch = hopeful.by_ref().filter(|&(_, least, _)| least <= bound).take(size);
            let confirmed = context.map(batch, |(_, _, position)| {
                context.check()?;
                let mut brancher = Brancher::new(instance, context);
                Ok((brancher.root(self.genome(position).to_vec(), bound)?, brancher.work()))
            });
            for (node, work) in confirmed.iter().flatten() {
                allowance = allowance.saturating_sub(*work);
                node.iter().for_each(|node| {
                    self.best.add(node.cost, &node.choices, node.undecided, instance, symmetry, usize::MAX)
                });
            }
            confirmed.into_iter().try_for_each(|result: Result<_, Stopped>| result.map(drop))?;
            size *= 2;
        }
        Ok(())
    }
}
