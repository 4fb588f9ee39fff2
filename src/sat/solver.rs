//! An incremental varisat solver that can be stopped and whose cores can be trusted.
//!
//! **Cores.** When varisat 0.2.2 explains a failed assumption, it leaves a mark on each fixed
//! variable that it meets. It also hands the slots of fixed variables to new ones, which inherit
//! the mark and cut a later explanation short, so that `failed_core()` is no core. Before any new
//! variable arrives, we therefore mention all the old ones: the fixed ones take their slots back,
//! and a mark only ever sits on a variable that no explanation needs.
//!
//! **Stopping.** varisat has no interrupt, but it gives up when its proof cannot be written. We
//! have it write the proof to a sink that fails once the [`Context`] says to stop.

use std::cell::Cell;
use std::io;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use varisat::config::SolverConfigUpdate;
use varisat::{ExtendFormula, ProofFormat};

use super::{Formula, Lit};
use crate::{Context, Stopped};

/// A solver for the [`Formula`] that it dereferences to. Clauses can be added between calls.
pub(crate) struct Solver {
    formula: Formula,
    inner: varisat::Solver<'static>,
    loaded_clauses: usize,
    /// The variables that varisat has met.
    known: FixedBitSet,
    model: Vec<bool>,
    effort: Rc<Cell<u64>>,
    context: Context,
}

impl Solver {
    pub fn new(formula: Formula, context: &Context) -> Self {
        let mut inner = varisat::Solver::new();
        // Our calls are many and short, and each pays for every learned clause that is kept.
        let config = SolverConfigUpdate {
            reduce_locals_interval: Some(2000),
            reduce_mids_interval: Some(2000),
            ..SolverConfigUpdate::new()
        };
        inner.config(&config).expect("the intervals are positive");
        let effort = Rc::default();
        inner.write_proof(
            ProofSink { context: context.clone(), bytes: Rc::clone(&effort) },
            ProofFormat::Varisat,
        );
        if context.is_verifying() {
            inner.enable_self_checking();
        }
        Self {
            formula,
            inner,
            loaded_clauses: 0,
            known: FixedBitSet::new(),
            model: Vec::new(),
            effort,
            context: context.clone(),
        }
    }

    /// Whether the formula has a model in which all of `assumptions` hold.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<bool, Stopped> {
        // A stop is final, so a solver that was interrupted is never entered again.
        self.context.check()?;
        self.load(assumptions)?;
        self.inner.assume(&assumptions.iter().map(|&lit| native(lit)).collect::<Vec<_>>());
        let satisfiable = self.inner.solve().map_err(|_| Stopped)?;
        if let Some(model) = self.inner.model() {
            self.model.resize(self.formula.variables(), false);
            model.into_iter().for_each(|lit| self.model[lit.index()] = lit.is_positive());
        }
        Ok(satisfiable)
    }

    pub fn formula(&self) -> &Formula {
        &self.formula
    }

    fn load(&mut self, assumptions: &[Lit]) -> Result<(), Stopped> {
        // A variable that nothing mentions stays unknown to varisat, which would branch on it.
        let old = self.known.clone();
        self.known.grow(self.formula.variables());
        let mentioned = self.formula.clauses_from(self.loaded_clauses).flatten().chain(assumptions);
        self.known.extend(mentioned.map(|lit| lit.code() / 2));
        if self.known.difference(&old).next().is_some() {
            let variables = old.ones().chain(self.known.difference(&old));
            self.inner
                .assume(&variables.map(|index| varisat::Lit::from_index(index, true)).collect::<Vec<_>>());
        }
        let mut buffer = Vec::new();
        for (count, clause) in self.formula.clauses_from(self.loaded_clauses).enumerate() {
            if count % 65_536 == 65_535 {
                self.context.check()?;
            }
            buffer.clear();
            buffer.extend(clause.iter().map(|&lit| native(lit)));
            self.inner.add_clause(&buffer);
        }
        self.loaded_clauses = self.formula.len();
        Ok(())
    }

    /// The value of `lit` in the latest model found.
    pub fn value(&self, lit: Lit) -> bool {
        self.model[lit.code() / 2] == (lit.code() & 1 == 0)
    }

    /// After an unsatisfiable call, some of its assumptions that cannot hold together.
    pub fn core(&self) -> Vec<Lit> {
        let core = self.inner.failed_core().expect("the last call was unsatisfiable");
        core.iter().map(|lit| Lit::from_code(lit.code())).collect()
    }

    /// How much searching the solver has done: the length of its proof, which unlike the time
    /// is the same in every run.
    pub fn effort(&self) -> u64 {
        self.effort.get()
    }

    /// Shrinks `core`, trying to drop its last members first. It ends
    /// up minimal, unless that takes more than `allowance` of [`Self::effort`].
    pub fn shrink(&mut self, mut core: Vec<Lit>, allowance: u64) -> Result<Vec<Lit>, Stopped> {
        let (mut needed, start) = (Vec::new(), self.effort());
        while needed.len() + core.len() > 1
            && self.effort() - start < allowance
            && let Some(candidate) = core.pop()
        {
            if self.solve(&[needed.as_slice(), &core].concat())? {
                needed.push(candidate);
            } else {
                let smaller = self.core();
                core.retain(|lit| smaller.contains(lit));
            }
        }
        Ok([needed, core].concat())
    }
}

fn native(lit: Lit) -> varisat::Lit {
    varisat::Lit::from_code(lit.code())
}

impl Deref for Solver {
    type Target = Formula;

    fn deref(&self) -> &Formula {
        &self.formula
    }
}

impl DerefMut for Solver {
    fn deref_mut(&mut self) -> &mut Formula {
        &mut self.formula
    }
}

struct ProofSink {
    context: Context,
    bytes: Rc<Cell<u64>>,
}

impl io::Write for ProofSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.update(|written| written + bytes.len() as u64);
        self.context.check().map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use itertools::Itertools;

    use super::*;

    #[test]
    fn varisat_alone_returns_a_false_core() {
        let lits =
            |numbers: &[isize]| numbers.iter().map(|&number| varisat::Lit::from_dimacs(number)).collect_vec();
        let mut solver = varisat::Solver::new();
        solver.add_clause(&lits(&[-1]));
        solver.assume(&lits(&[1]));
        assert!(!solver.solve().unwrap());
        solver.add_clause(&lits(&[2]));
        solver.assume(&[]);
        assert!(solver.solve().unwrap());
        solver.add_clause(&lits(&[3, 4]));
        solver.add_clause(&lits(&[-5, -6]));
        solver.assume(&lits(&[5, 3, 4, 6]));
        assert!(!solver.solve().unwrap());
        let core = solver.failed_core().unwrap().to_vec();
        solver.assume(&core);
        assert!(solver.solve().unwrap(), "varisat is mended, so `load` need not mention old variables");
    }

    #[test]
    fn cores_survive_the_reuse_of_a_fixed_variable() {
        let mut solver = Solver::new(Formula::default(), &Context::default());
        let first = solver.fresh();
        solver.add([!first]);
        assert_eq!(solver.solve(&[first]), Ok(false));
        let second = solver.fresh();
        solver.add([second]);
        assert_eq!(solver.solve(&[]), Ok(true));
        let [a, b, c, d] = [(); 4].map(|()| solver.fresh());
        solver.add([a, b]);
        solver.add([!c, !d]);
        assert_eq!(solver.solve(&[c, a, b, d]), Ok(false));
        assert_eq!(solver.core().into_iter().sorted().collect_vec(), [c, d]);
    }

    #[test]
    fn a_hopeless_search_can_be_stopped() {
        let mut pigeons = Formula::default();
        let holes = 14;
        let sits = (0..=holes).map(|_| (0..holes).map(|_| pigeons.fresh()).collect_vec()).collect_vec();
        sits.iter().for_each(|pigeon| pigeons.add(pigeon.iter().copied()));
        for (index, one) in sits.iter().enumerate() {
            for other in &sits[..index] {
                one.iter().zip(other).for_each(|(&a, &b)| pigeons.add([!a, !b]));
            }
        }
        let mut solver = Solver::new(pigeons, &Context::default().with_time_limit(Duration::from_millis(50)));
        assert_eq!(solver.solve(&[]), Err(Stopped));
        assert_eq!(solver.solve(&[]), Err(Stopped));
    }
}
