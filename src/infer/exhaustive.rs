//! The exhaustive search: branch and bound over the [tree](super::tree) of partly chosen networks.
//!
//! It makes up to two passes. The first looks only for perfect networks, which allows the deepest
//! cuts. If there is none, a short genetic search finds a good score, and the second pass
//! looks for whatever is at least as good.
//!
//! Threads and shares divide the subtrees of a pass among themselves. The shape of the tree does
//! not depend on the best score so far, only how much of it is cut, so the cubes with the best score
//! are the same in whatever order they are found.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use super::findings::{Best, Coverage, Findings};
use super::genetic::{Pool, Until};
use super::instance::Instance;
use super::options::Genetic;
use super::plan::Plan;
use super::space::Space;
use super::symmetry::Symmetry;
use super::tree::{Brancher, Node};
use crate::{Context, Share, Stopped};

/// A space of at most this many networks is searched exhaustively without further thought.
pub(super) const SMALL_SPACE: f64 = 1e7;

/// The search is advised up to this much estimated work: a few minutes on one core.
const AFFORDABLE_WORK: f64 = 3e9;

pub(super) struct Exhaustive<'a> {
    instance: &'a Instance,
    context: &'a Context,
    pub symmetry: Symmetry,
    /// The short genetic search that gives the second pass its bound, and what it found.
    heuristic: Genetic,
    pub incumbent: Best,
    seed: u64,
    /// The plans of the two passes, once they are made.
    perfect: Option<Arc<Plan>>,
    imperfect: Option<Arc<Plan>>,
}

/// What a pass found.
#[derive(Default)]
struct Pass {
    best: Best,
    coverage: Coverage,
    nodes: u64,
}

impl<'a> Exhaustive<'a> {
    pub fn new(
        instance: &'a Instance,
        space: &Space,
        networks: f64,
        seed: u64,
        context: &'a Context,
    ) -> Self {
        let (population, generations) = if networks <= SMALL_SPACE { (40, 10) } else { (400, 100) };
        let heuristic = Genetic { population, generations, runs: 1, ..Genetic::default() };
        let symmetry = Symmetry::new(&instance.rules, &space.regulators(), instance.hidden());
        let (incumbent, perfect, imperfect) = Default::default();
        Self { instance, context, symmetry, heuristic, incumbent, seed, perfect, imperfect }
    }

    fn plan(&self, bound: u32) -> Result<Arc<Plan>, Stopped> {
        Plan::new(self.instance, &self.symmetry, bound, self.context).map(Arc::new)
    }

    fn perfect(&mut self) -> Result<Arc<Plan>, Stopped> {
        let plan = self.perfect.take().map_or_else(|| self.plan(0), Ok)?;
        Ok(self.perfect.insert(plan).clone())
    }

    fn imperfect(&mut self) -> Result<Arc<Plan>, Stopped> {
        if let Some(plan) = &self.imperfect {
            return Ok(plan.clone());
        }
        let pool = Pool::new(self.instance, &self.symmetry, self.context)?;
        self.incumbent =
            self.heuristic.evolve(&pool, self.seed, Share::ALL, Until::Perfect, self.context).best;
        Ok(self.imperfect.insert(self.plan(self.incumbent.cost.ok_or(Stopped)?)?).clone())
    }

    fn work(&self, plan: &Plan) -> Result<f64, Stopped> {
        plan.estimate_work(self.instance, self.context)
    }

    /// Whether a trial shows that the search would take minutes at most.
    pub fn is_affordable(&mut self) -> Result<bool, Stopped> {
        let perfect = self.perfect()?;
        if self.work(&perfect)? > AFFORDABLE_WORK {
            return Ok(false);
        }
        let second = self.imperfect()?;
        if second.bound == 0 || self.work(&second)? <= AFFORDABLE_WORK {
            return Ok(true);
        }
        // Only the first pass is affordable, so all depends on whether it finds a network.
        let trial = self.pass(&perfect, Share::ALL, Until::Perfect, 1);
        self.context.check().map(|()| trial.best.cost == Some(0))
    }

    /// Searches `share` of the tree, into `findings`.
    pub fn search(&mut self, share: Share, findings: &mut Findings) -> Result<(), Stopped> {
        let room = findings.setting.max_models;
        let perfect = self.perfect()?;
        if self.work(&perfect)? > AFFORDABLE_WORK / 100.0 {
            // A long pass may be stopped before it finds anything.
            self.imperfect()?;
        }
        let first = self.pass(&perfect, share, Until::End, room);
        (findings.best, findings.perfect, findings.scored) = (first.best, first.coverage, first.nodes);
        if findings.best.cost.is_some() || !first.coverage.finished {
            return Ok(());
        }
        // From here on, a perfect network can only be one that another share finds in its first pass.
        let plan = self.imperfect()?;
        let second =
            if plan.bound == 0 { Pass::default() } else { self.pass(&plan, share, Until::Perfect, room) };
        findings.scored += second.nodes;
        if plan.bound == 0 || second.best.cost == Some(0) {
            findings.overall.finished = true;
        } else {
            (findings.best, findings.overall) = (second.best, second.coverage);
        }
        Ok(())
    }

    fn pass(&self, plan: &Plan, share: Share, until: Until, room: usize) -> Pass {
        let Self { instance, context, .. } = *self;
        let (mut brancher, mut pass) = (Brancher::new(instance, context), Pass::default());
        let Ok(subtrees) = plan.subtrees(&mut brancher) else { return pass };
        if share.is_first() {
            pass.coverage.share = 1.0 - subtrees.iter().map(|(_, share)| share).sum::<f64>();
            pass.nodes = brancher.nodes;
        }
        pass.coverage.finished = true;

        let subtrees: Vec<_> = share.of(subtrees).collect();
        let (total, lowest, progress) = (subtrees.len(), AtomicU32::new(u32::MAX), Mutex::new((pass, 0)));
        context.map(subtrees, |(node, share)| {
            let (brancher, best) = (Brancher::new(instance, context), Best::default());
            let mut descent = Descent {
                instance,
                symmetry: &self.symmetry,
                plan,
                until,
                room,
                lowest: &lowest,
                brancher,
                best,
            };
            let mut path = vec![Node::default(); plan.order.len()];
            let result =
                context.check().map_err(|Stopped| 1.0).and_then(|()| descent.descend(&node, &mut path));
            let (pass, done) = &mut *progress.lock().expect("no task panics");
            pass.best.absorb(descent.best, room);
            pass.nodes += descent.brancher.nodes;
            pass.coverage.add(Coverage {
                share: share * (1.0 - result.err().unwrap_or(0.0)),
                finished: result.is_ok(),
            });
            *done += 1;
            context.report(
                "searching",
                format_args!("{done} of {total} parts done, {} best networks", pass.best.networks()),
            );
        });
        progress.into_inner().expect("no task panics").0
    }
}

/// The search of one subtree, depth first.
struct Descent<'a> {
    instance: &'a Instance,
    symmetry: &'a Symmetry,
    plan: &'a Plan,
    until: Until,
    room: usize,
    /// The lowest cost that any thread has found.
    lowest: &'a AtomicU32,
    brancher: Brancher<'a>,
    best: Best,
}

impl Descent<'_> {
    /// Searches under `node`, with `path` as room for its descendants. If it ends early, the error
    /// is the part of the node's networks that is not accounted for.
    fn descend(&mut self, node: &Node, path: &mut [Node]) -> Result<(), f64> {
        let Some(species) = self.brancher.branch(node, &self.plan.order) else {
            if node.cost <= self.lowest.fetch_min(node.cost, Ordering::Relaxed) {
                self.best.add(
                    node.cost,
                    &node.choices,
                    node.undecided,
                    self.instance,
                    self.symmetry,
                    self.room,
                );
            }
            return Ok(());
        };
        let (child, path) = path.split_first_mut().expect("each species is chosen once");
        let mut branches = self.plan.branches[species].iter();
        while let Some(&(choice, fraction)) = branches.next() {
            let grown = match self.lowest.load(Ordering::Relaxed) {
                0 if self.until == Until::Perfect => Err(Stopped),
                lowest => self.brancher.child(node, species, choice, child, lowest.min(self.plan.bound)),
            };
            let searched = grown
                .map_err(|Stopped| 1.0)
                .and_then(|within| if within { self.descend(child, path) } else { Ok(()) });
            if let Err(left) = searched {
                return Err(left * fraction + branches.map(|(_, fraction)| fraction).sum::<f64>());
            }
        }
        Ok(())
    }
}
