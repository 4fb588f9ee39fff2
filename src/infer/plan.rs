//! The [tree](super::tree) for one bound on the cost: its rules, its order, and how big it is.
//!
//! A plan is the same on every machine, so that shares of a search agree on its subtrees.

use std::collections::VecDeque;

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::instance::Instance;
use super::prune::{self, Alleles};
use super::symmetry::Symmetry;
use super::tree::{Brancher, Node, branching_order};
use crate::random::Random;
use crate::{Context, Stopped};

/// The tree is unfolded until it has this many subtrees, or has cost this much work.
const SUBTREES: usize = 4096;
const UNFOLDING_WORK: u64 = 1_000_000;

/// An estimate of the work does about this much at each depth.
const TRIAL_WORK: u64 = 100_000;

/// A node, and the share of the space that lies under it.
pub(super) type Subtree = (Node, f64);

pub(super) struct Plan {
    /// Only networks that cost at most this are looked for.
    pub bound: u32,
    /// For each species, the rules to try, each with the share of its rules that it stands for.
    pub branches: Vec<Vec<(u32, f64)>>,
    pub order: Vec<usize>,
    /// The root, unless it is plain that no network is within the bound.
    root: Option<Node>,
}

impl Plan {
    pub fn new(
        instance: &Instance,
        symmetry: &Symmetry,
        bound: u32,
        context: &Context,
    ) -> Result<Self, Stopped> {
        let (mut alleles, root): (Alleles, _) =
            (symmetry.searched(&instance.rules), prune::root(instance, bound, context)?);
        if let Some(root) = &root {
            alleles = prune::viable(instance, root, &alleles, bound, context)?;
        }
        let branches = alleles.iter().zip(&instance.rules).enumerate().map(|(species, (choices, rules))| {
            choices
                .iter()
                .map(|&choice| (choice, f64::from(symmetry.weight(species, choice)) / rules.len() as f64))
                .collect()
        });
        let root = root.filter(|_| alleles.iter().all(|choices| !choices.is_empty()));
        Ok(Self { bound, branches: branches.collect(), order: branching_order(instance, &alleles), root })
    }

    /// Adds the children of `parent` that are within the bound to `children`, and says whether it is a leaf.
    fn expand(
        &self,
        brancher: &mut Brancher,
        (parent, share): &Subtree,
        children: &mut impl Extend<Subtree>,
    ) -> Result<bool, Stopped> {
        let Some(species) = brancher.branch(parent, &self.order) else { return Ok(true) };
        let mut child = Node::default();
        for &(choice, fraction) in &self.branches[species] {
            if brancher.child(parent, species, choice, &mut child, self.bound)? {
                children.extend([(child.clone(), share * fraction)]);
            }
        }
        Ok(false)
    }

    /// Estimates the work of the whole search by following a random few of the nodes at each depth,
    /// and weighting them for the rest.
    pub fn estimate_work(&self, instance: &Instance, context: &Context) -> Result<f64, Stopped> {
        let mut random = Random::seed_from_u64(0);
        let (mut level, mut weight, mut work) = (self.top(), 1.0, 0.0);
        while !level.is_empty() {
            let (mut brancher, mut next, mut followed) = (Brancher::new(instance, context), Vec::new(), 0);
            level.shuffle(&mut random);
            while followed < level.len() && brancher.work() < TRIAL_WORK {
                self.expand(&mut brancher, &level[followed], &mut next)?;
                followed += 1;
            }
            weight *= level.len() as f64 / followed as f64;
            work += weight * brancher.work() as f64;
            level = next;
        }
        Ok(work)
    }

    fn top(&self) -> Vec<Subtree> {
        self.root.iter().map(|root| (root.clone(), 1.0)).collect()
    }

    /// The top of the tree, unfolded breadth first.
    pub fn subtrees(&self, brancher: &mut Brancher) -> Result<Vec<Subtree>, Stopped> {
        let (mut queue, mut leaves) = (VecDeque::from(self.top()), Vec::new());
        while queue.len() + leaves.len() < SUBTREES
            && brancher.work() < UNFOLDING_WORK
            && let Some(subtree) = queue.pop_front()
        {
            if self.expand(brancher, &subtree, &mut queue)? {
                leaves.push(subtree);
            }
        }
        leaves.extend(queue);
        // Neighbours are alike, so in their own order they would fall unevenly to the shares.
        leaves.shuffle(&mut Random::seed_from_u64(0));
        Ok(leaves)
    }
}
