//! The exhaustive search: branch and bound over the [tree](super::tree) of partly chosen networks.
//!
//! It makes up to two passes. The first looks only for perfect networks, which allows the deepest
//! cuts. If there is none, a short genetic search scouts for a good score, and the second pass
//! looks for whatever is at least as good.
//!
//! Threads and shares divide the subtrees of a pass among themselves. The shape of the tree does
//! not depend on the best score so far, only how much of it is cut, so the cubes with the best score
//! are the same in whatever order they are found.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};

use super::Genetic;
use super::findings::{Best, Coverage, Findings};
use super::genetic::Pool;
use super::plan::Plan;
use super::problem::{Compiled, SMALL_SPACE};
use super::symmetry::Symmetry;
use super::tree::{Grower, Node};
use crate::{Context, Share, Stopped};

/// The search is advised up to this much estimated work: a few minutes on one core.
const AFFORDABLE_WORK: f64 = 3e9;

pub(super) struct Exhaustive {
    pub symmetry: Symmetry,
    scout: Genetic,
    seed: u64,
    /// The plan of the first pass.
    perfect: OnceLock<Plan>,
    /// What the scout found, even if it was stopped.
    scouted: Mutex<Best>,
    /// The plan of the second pass.
    imperfect: OnceLock<Plan>,
}

/// What a pass is for.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    /// All the best networks.
    All,
    /// The same, unless one is perfect: then the pass ends.
    UntilPerfect,
}

/// What a pass found.
#[derive(Default)]
struct Pass {
    best: Best,
    coverage: Coverage,
    nodes: u64,
}

/// `cell`, filled by `make` unless that is stopped.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T, Stopped>) -> Result<&T, Stopped> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

impl Exhaustive {
    pub fn new(symmetry: Symmetry, networks: f64, seed: u64) -> Self {
        let (population, generations) = if networks <= SMALL_SPACE { (40, 10) } else { (400, 100) };
        let scout = Genetic { population, generations, runs: 1, ..Genetic::default() };
        Self {
            symmetry,
            scout,
            seed,
            perfect: OnceLock::new(),
            scouted: Mutex::default(),
            imperfect: OnceLock::new(),
        }
    }

    fn perfect(&self, compiled: &Compiled, context: &Context) -> Result<&Plan, Stopped> {
        once(&self.perfect, || Plan::new(compiled, &self.symmetry, 0, context))
    }

    /// Scouts, and plans the second pass.
    fn imperfect(&self, compiled: &Compiled, context: &Context) -> Result<&Plan, Stopped> {
        once(&self.imperfect, || {
            let pool = Pool::new(compiled, &self.symmetry, context)?;
            let best = self.scout.evolve(&pool, self.seed, Share::ALL, true, context).best;
            let bound = best.cost.ok_or(Stopped)?;
            *self.scouted.lock().expect("no task panics") = best;
            Plan::new(compiled, &self.symmetry, bound, context)
        })
    }

    /// The best networks that the scout found, if it ran.
    pub fn scouted(&self) -> Best {
        self.scouted.lock().expect("no task panics").clone()
    }

    /// Whether a trial shows that the search would take minutes at most.
    pub fn is_affordable(&self, compiled: &Compiled, context: &Context) -> Result<bool, Stopped> {
        let perfect = self.perfect(compiled, context)?;
        if perfect.estimate_work(compiled, context)? > AFFORDABLE_WORK {
            return Ok(false);
        }
        let second = self.imperfect(compiled, context)?;
        if second.bound == 0 || second.estimate_work(compiled, context)? <= AFFORDABLE_WORK {
            return Ok(true);
        }
        // Only the first pass is affordable, so all depends on whether it finds a network.
        let trial = self.pass(compiled, perfect, (Share::ALL, Aim::UntilPerfect), 1, context);
        context.check().map(|()| trial.best.cost == Some(0))
    }

    /// Searches `share` of the tree, into `findings`.
    pub fn search(
        &self,
        compiled: &Compiled,
        share: Share,
        findings: &mut Findings,
        context: &Context,
    ) -> Result<(), Stopped> {
        let room = findings.setting.max_models;
        let perfect = self.perfect(compiled, context)?;
        if perfect.estimate_work(compiled, context)? > AFFORDABLE_WORK / 100.0 {
            // A long pass may be stopped before it finds anything.
            self.imperfect(compiled, context)?;
        }
        let first = self.pass(compiled, perfect, (share, Aim::All), room, context);
        (findings.best, findings.perfect, findings.scored) = (first.best, first.coverage, first.nodes);
        if findings.best.cost.is_some() || !first.coverage.finished {
            return Ok(());
        }
        // From here on, a perfect network can only be one that another share finds in its first pass.
        let plan = self.imperfect(compiled, context)?;
        let second = if plan.bound == 0 {
            Pass::default()
        } else {
            self.pass(compiled, plan, (share, Aim::UntilPerfect), room, context)
        };
        findings.scored += second.nodes;
        if plan.bound == 0 || second.best.cost == Some(0) {
            findings.overall.finished = true;
        } else {
            (findings.best, findings.overall) = (second.best, second.coverage);
        }
        Ok(())
    }

    fn pass(
        &self,
        compiled: &Compiled,
        plan: &Plan,
        (share, aim): (Share, Aim),
        room: usize,
        context: &Context,
    ) -> Pass {
        let (mut grower, mut pass) = (Grower::new(compiled, context), Pass::default());
        let Ok(subtrees) = plan.subtrees(&mut grower) else { return pass };
        if share.is_first() {
            pass.coverage.share = 1.0 - subtrees.iter().map(|(_, share)| share).sum::<f64>();
            pass.nodes = grower.nodes;
        }
        pass.coverage.finished = true;

        let subtrees: Vec<_> = share.of(subtrees).collect();
        let (total, lowest, progress) = (subtrees.len(), AtomicU32::new(u32::MAX), Mutex::new((pass, 0)));
        context.map(subtrees, |(node, share)| {
            let (grower, best) = (Grower::new(compiled, context), Best::default());
            let mut descent = Descent {
                compiled,
                symmetry: &self.symmetry,
                plan,
                aim,
                room,
                lowest: &lowest,
                grower,
                best,
            };
            let mut path = vec![Node::default(); plan.order.len()];
            let result =
                context.check().map_err(|Stopped| 1.0).and_then(|()| descent.descend(&node, &mut path));
            let (pass, done) = &mut *progress.lock().expect("no task panics");
            pass.best.absorb(descent.best, room);
            pass.nodes += descent.grower.nodes;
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
    compiled: &'a Compiled,
    symmetry: &'a Symmetry,
    plan: &'a Plan,
    aim: Aim,
    room: usize,
    /// The lowest cost that any thread has found.
    lowest: &'a AtomicU32,
    grower: Grower<'a>,
    best: Best,
}

impl Descent<'_> {
    /// Searches under `node`, with `path` as room for its descendants. If it ends early, the error
    /// is the part of the node's networks that is not accounted for.
    fn descend(&mut self, node: &Node, path: &mut [Node]) -> Result<(), f64> {
        let Some(species) = self.grower.branch(node, &self.plan.order) else {
            if node.cost <= self.lowest.fetch_min(node.cost, Ordering::Relaxed) {
                self.best.add(
                    node.cost,
                    (&node.choices, node.undecided),
                    &self.compiled.rules,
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
                0 if self.aim == Aim::UntilPerfect => Err(Stopped),
                lowest => self.grower.grow(node, (species, choice), child, lowest.min(self.plan.bound)),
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
