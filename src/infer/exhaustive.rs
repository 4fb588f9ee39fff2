//! The exhaustive search: branch and bound over the [tree](super::tree) of partly chosen networks.
//!
//! A short genetic search first scouts for a good score, so that cuts bite from the start. The top
//! of the tree is then unfolded into a few thousand subtrees, which threads and shares divide among
//! themselves. The shape of the tree does not depend on the bound, only how much of it is cut, so
//! the cubes with the best score are the same in whatever order they are found.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::findings::{Best, Findings};
use super::problem::{Compiled, Problem, SMALL_SPACE};
use super::symmetry::Symmetry;
use super::tree::{Grower, Node, branching_order};
use super::{Genetic, Share};
use crate::{Context, Stopped};

/// The tree is unfolded until it has this many subtrees, or has cost this many nodes.
const SUBTREES: usize = 4096;
const UNFOLDED_NODES: u64 = 200_000;

/// An estimate of the work makes about this many nodes at each depth.
const TRIAL_NODES: usize = 2048;

/// A node costs about as much as this many rounds on a block of replicates.
const ROUNDS_PER_NODE: u64 = 4;

/// All that is settled before the search starts. It is the same in every share.
pub(super) struct Plan {
    symmetry: Symmetry,
    /// For each species, the rules to try.
    alleles: Vec<Vec<u32>>,
    order: Vec<usize>,
    scouted: Best,
    /// The root, unless planning was stopped.
    root: Result<Node, Stopped>,
}

/// A node, and the share of the space that lies under it.
type Subtree = (Node, f64);

impl Plan {
    pub fn new(problem: &Problem, compiled: &Compiled, symmetry: Symmetry, context: &Context) -> Self {
        let (population, generations) =
            if problem.relevant_size <= SMALL_SPACE { (40, 10) } else { (400, 100) };
        let scout = Genetic { population, generations, runs: 1, ..Genetic::default() };
        let scouted =
            scout.evolve(compiled, &symmetry, problem.options.scoring.seed, Share::ALL, true, context).best;
        let alleles = symmetry.searched(&compiled.rules);
        let order = branching_order(compiled, &alleles);
        let mut plan = Self { symmetry, alleles, order, scouted, root: Err(Stopped) };
        plan.root = context.check().and_then(|()| plan.sift(compiled, context));
        plan
    }

    fn bound(&self) -> u32 {
        self.scouted.cost.unwrap_or(u32::MAX)
    }

    /// Makes the root, and drops each rule that is too costly even on its own.
    fn sift(&mut self, compiled: &Compiled, context: &Context) -> Result<Node, Stopped> {
        let root = Grower::new(compiled, context)
            .root(&self.alleles, |species| compiled.rules[species].len() > 1)?;
        let sifted = context.map(self.order.iter().copied(), |species| {
            let mut kept = Vec::new();
            let mut grower = Grower::new(compiled, context);
            self.expand(&mut grower, &root, species, |_, choice| kept.push(choice)).map(|()| kept)
        });
        for (&species, kept) in self.order.iter().zip(sifted) {
            self.alleles[species] = kept?;
        }
        self.order = branching_order(compiled, &self.alleles);
        Ok(root)
    }

    /// Visits the children of `node` that are within the scouted bound.
    fn expand(
        &self,
        grower: &mut Grower,
        node: &Node,
        species: usize,
        mut visit: impl FnMut(&Node, u32),
    ) -> Result<(), Stopped> {
        let mut child = Node::default();
        for &choice in &self.alleles[species] {
            if grower.grow(node, (species, choice), &mut child, self.bound())? {
                visit(&child, choice);
            }
        }
        Ok(())
    }

    /// The part of a node's networks that lies under one child.
    fn fraction(&self, compiled: &Compiled, species: usize, choice: u32) -> f64 {
        f64::from(self.symmetry.weight(species, choice)) / compiled.rules[species].len() as f64
    }

    /// Estimates the work of the whole search, in rounds on a block, by following a random few of
    /// the nodes at each depth and weighting them for the rest (after Knuth 1975).
    pub fn estimate_work(&self, compiled: &Compiled, context: &Context) -> Result<f64, Stopped> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let (mut level, mut weight, mut work) = (vec![self.root.clone()?], 1.0, 0.0);
        while !level.is_empty() {
            let mut grower = Grower::new(compiled, context);
            let (mut next, mut followed) = (Vec::new(), 0.0);
            level.shuffle(&mut random);
            for node in &level {
                if grower.nodes >= TRIAL_NODES as u64 {
                    break;
                }
                followed += 1.0;
                if let Some(species) = grower.branch(node, &self.order) {
                    self.expand(&mut grower, node, species, |child, _| next.push(child.clone()))?;
                }
            }
            weight *= level.len() as f64 / followed;
            work += weight * (grower.nodes * ROUNDS_PER_NODE + grower.bench.rounds_run) as f64;
            level = next;
        }
        Ok(work)
    }

    /// The top of the tree, unfolded breadth first.
    fn subtrees(&self, compiled: &Compiled, grower: &mut Grower) -> Result<Vec<Subtree>, Stopped> {
        let (mut queue, mut leaves) = (VecDeque::from([(self.root.clone()?, 1.0)]), Vec::new());
        while queue.len() + leaves.len() < SUBTREES
            && grower.nodes < UNFOLDED_NODES
            && let Some((node, share)) = queue.pop_front()
        {
            match grower.branch(&node, &self.order) {
                None => leaves.push((node, share)),
                Some(species) => self.expand(grower, &node, species, |child, choice| {
                    queue.push_back((child.clone(), share * self.fraction(compiled, species, choice)));
                })?,
            }
        }
        leaves.extend(queue);
        // Neighbours are alike, so in their own order they would fall unevenly to the shares.
        leaves.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
        Ok(leaves)
    }

    /// Searches `share` of the tree, into `findings`.
    pub fn search(&self, compiled: &Compiled, share: Share, findings: &mut Findings, context: &Context) {
        findings.setting.mirrored = self.symmetry.species().collect();
        findings.scouted = self.scouted.clone();
        let mut grower = Grower::new(compiled, context);
        let Ok(subtrees) = self.subtrees(compiled, &mut grower) else { return };
        if share.is_first() {
            findings.covered = 1.0 - subtrees.iter().map(|(_, share)| share).sum::<f64>();
            findings.scored = grower.nodes;
        }
        findings.finished = true;

        let subtrees: Vec<Subtree> = share.of(subtrees).collect();
        let (total, room, bound) =
            (subtrees.len(), findings.setting.max_models, AtomicU32::new(self.bound()));
        let progress = Mutex::new((findings, 0));
        context.map(subtrees, |(node, share)| {
            let mut descent = Descent {
                plan: self,
                compiled,
                grower: Grower::new(compiled, context),
                bound: &bound,
                best: Best::default(),
                room,
            };
            let mut path = vec![Node::default(); self.order.len()];
            let result = context.check().map_err(|_| 1.0).and_then(|()| descent.descend(&node, &mut path));
            let (findings, done) = &mut *progress.lock().expect("no task panics");
            findings.best.absorb(descent.best, room);
            findings.scored += descent.grower.nodes;
            findings.covered += share * (1.0 - result.err().unwrap_or(0.0));
            findings.finished &= result.is_ok();
            *done += 1;
            let found = findings.best.networks();
            context.report("searching", format_args!("{done} of {total} parts done, {found} best networks"));
        });
    }
}

/// The search of one subtree, depth first.
struct Descent<'a> {
    plan: &'a Plan,
    compiled: &'a Compiled,
    grower: Grower<'a>,
    /// The lowest cost that any thread knows of.
    bound: &'a AtomicU32,
    best: Best,
    room: usize,
}

impl Descent<'_> {
    /// Searches under `node`, with `path` as room for its descendants. If it is stopped, the error
    /// is the part of the node's networks that is not accounted for.
    fn descend(&mut self, node: &Node, path: &mut [Node]) -> Result<(), f64> {
        let (plan, compiled) = (self.plan, self.compiled);
        let Some(species) = self.grower.branch(node, &plan.order) else {
            if node.cost <= self.bound.load(Ordering::Relaxed) {
                self.bound.fetch_min(node.cost, Ordering::Relaxed);
                self.best.add(node.cost, &node.choices, &compiled.rules, &plan.symmetry, self.room);
            }
            return Ok(());
        };
        let (child, path) = path.split_first_mut().expect("each species is chosen once");
        let mut choices = plan.alleles[species].iter();
        while let Some(&choice) = choices.next() {
            let bound = self.bound.load(Ordering::Relaxed);
            let grown = self.grower.grow(node, (species, choice), child, bound).map_err(|Stopped| 1.0);
            if let Err(left) =
                grown.and_then(|within| if within { self.descend(child, path) } else { Ok(()) })
            {
                let fraction = |&choice: &u32| plan.fraction(compiled, species, choice);
                return Err(left * fraction(&choice) + choices.map(fraction).sum::<f64>());
            }
        }
        Ok(())
    }
}
