//! An incremental varisat solver that can be stopped and whose cores can be trusted.
//!
//! **Cores.** When varisat 0.2.2 explains a failed assumption, it leaves a mark on each fixed
//! variable that it meets. It also frees the slots of fixed variables, and of those that are in no
//! clause. A variable that then gets a marked slot cuts a later explanation short, so that
//! `failed_core()` is no core. We keep the marks on fixed variables, which no explanation needs:
//!
//! - Before any new variable arrives, we mention all the old ones, so the fixed ones take their slots back.
//! - Each new variable comes in a clause that is already satisfied, so it keeps its slot until it is fixed.
//!
//! Even so, no core is taken on trust: the solver must refute it once more, on its own.
//!
//! **Stopping.** varisat has no interrupt, but it gives up when its proof cannot be written. We
//! have it write the proof to a sink that fails once the [`Context`] says to stop.

use std::cell::Cell;
use std::io;
use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use varisat::config::SolverConfigUpdate;
use varisat::{ExtendFormula, ProofFormat};

use super::{Formula, Lit};
use crate::{Context, Stopped};

// The work of loading a literal, of the search behind a byte of proof, and of a call for each variable.
const TICKS_PER_LITERAL: usize = 250;
const TICKS_PER_BYTE: usize = 100;
const TICKS_PER_VARIABLE: usize = 20;

/// A solver for the [`Formula`] that it dereferences to. Clauses can be added between calls.
pub(crate) struct Solver {
    formula: Formula,
    inner: varisat::Solver<'static>,
    loaded_clauses: usize,
    /// The variables that varisat has met.
    known: FixedBitSet,
    model: Vec<bool>,
    effort: Rc<Effort>,
    /// The ticks that are not in `effort`.
    overhead: usize,
    context: Context,
}

impl Solver {
    pub fn new(formula: Formula, context: &Context) -> Self {
        let mut inner = varisat::Solver::new();
        // Our calls are many and short, and each pays for every learned clause that is kept. Few would ever
        // reach the usual time for a restart.
        let config = SolverConfigUpdate {
            reduce_locals_interval: Some(2000),
            reduce_mids_interval: Some(2000),
            luby_restart_interval_scale: Some(16),
            ..SolverConfigUpdate::new()
        };
        inner.config(&config).expect("the intervals are positive");
        let effort = Rc::new(Effort { spent: Cell::new(0), most: Cell::new(u64::MAX) });
        let sink = ProofSink { context: context.clone(), effort: Rc::clone(&effort) };
        inner.write_proof(sink, ProofFormat::Varisat);
        if context.is_verifying() {
            inner.enable_self_checking();
        }
        inner.add_clause(&[native(Lit::TRUE)]);
        Self {
            formula,
            inner,
            loaded_clauses: 0,
            known: FixedBitSet::from_iter([0]),
            model: Vec::new(),
            effort,
            overhead: 0,
            context: context.clone(),
        }
    }

    /// Whether the formula has a model in which all of `assumptions` hold.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<bool, Stopped> {
        // A stop is final, so a solver that was interrupted is never entered again.
        self.context.check()?;
        // varisat panics when its proof checker objects, and might again if it were dropped.
        catch_unwind(AssertUnwindSafe(|| self.search(assumptions))).unwrap_or_else(|_| {
            std::mem::forget(std::mem::take(&mut self.inner));
            Err(self.context.fail("the solver's answer does not follow from its proof"))
        })
    }

    fn search(&mut self, assumptions: &[Lit]) -> Result<bool, Stopped> {
        self.load(assumptions)?;
        let ticks = TICKS_PER_VARIABLE * self.formula.variables();
        self.overhead += ticks;
        self.context.spend(ticks);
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

    pub fn context(&self) -> &Context {
        &self.context
    }

    fn load(&mut self, assumptions: &[Lit]) -> Result<(), Stopped> {
        // A variable that nothing mentions stays unknown to varisat, which would branch on it.
        let old = self.known.clone();
        self.known.grow(self.formula.variables());
        let mentioned = self.formula.clauses_from(self.loaded_clauses).flatten().chain(assumptions);
        self.known.extend(mentioned.map(|lit| lit.code() / 2));
        if self.known.difference(&old).next().is_some() {
            let variable = |index| varisat::Lit::from_index(index, true);
            self.inner.assume(&old.ones().map(variable).collect::<Vec<_>>());
            for new in self.known.difference(&old) {
                self.inner.add_clause(&[native(Lit::TRUE), variable(new)]);
            }
        }
        let mut buffer = Vec::new();
        for (count, clause) in self.formula.clauses_from(self.loaded_clauses).enumerate() {
            if count % 65_536 == 65_535 {
                self.context.check()?;
            }
            buffer.clear();
            buffer.extend(clause.iter().map(|&lit| native(lit)));
            self.inner.add_clause(&buffer);
            self.context.spend(TICKS_PER_LITERAL * clause.len());
        }
        self.loaded_clauses = self.formula.len();
        Ok(())
    }

    /// The value of `lit` in the latest model found.
    pub fn value(&self, lit: Lit) -> bool {
        self.model[lit.code() / 2] == (lit.code() & 1 == 0)
    }

    /// After an unsatisfiable call, some of its assumptions that varisat says cannot hold together.
    /// They are a core once [`Self::shrink`] has confirmed it.
    pub fn suspects(&self) -> Vec<Lit> {
        let core = self.inner.failed_core().expect("the last call was unsatisfiable");
        core.iter().map(|lit| Lit::from_code(lit.code())).collect()
    }

    /// How much searching the solver has done: the length of its proof, which unlike the time
    /// is the same in every run.
    pub fn effort(&self) -> u64 {
        self.effort.spent.get()
    }

    /// Gives up, as if stopped, after so much more [`Self::effort`]. Like a stop, that is final.
    pub fn allow(&mut self, effort: u64) {
        self.effort.most.set(self.effort().saturating_add(effort));
    }

    /// Whether the solver has passed what it was last allowed.
    pub fn has_given_up(&self) -> bool {
        self.effort() > self.effort.most.get()
    }

    /// The same in the ticks of [`Context::spend`], with what each call costs besides.
    pub fn ticks(&self) -> usize {
        self.overhead + TICKS_PER_BYTE * self.effort() as usize
    }

    /// Shrinks `core`, trying to drop its last members first, and confirms that the rest cannot hold
    /// together. It ends up minimal, unless that takes more than `allowance` of [`Self::effort`].
    pub fn shrink(&mut self, mut core: Vec<Lit>, allowance: u64) -> Result<Vec<Lit>, Stopped> {
        let (mut needed, start) = (Vec::new(), self.effort());
        while needed.len() + core.len() > 1
            && self.effort() - start < allowance
            && let Some(candidate) = core.pop()
        {
            if self.solve(&[needed.as_slice(), &core].concat())? {
                needed.push(candidate);
            } else {
                let smaller = self.suspects();
                core.retain(|lit| smaller.contains(lit));
            }
        }
        needed.extend(core);
        let is_core = !self.solve(&needed)?;
        self.context.ensure(is_core, "the solver blamed assumptions that can hold together")?;
        Ok(needed)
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

/// In bytes of proof.
struct Effort {
    spent: Cell<u64>,
    most: Cell<u64>,
}

struct ProofSink {
    context: Context,
    effort: Rc<Effort>,
}

impl io::Write for ProofSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Effort { spent, most } = &*self.effort;
        spent.update(|spent| spent + bytes.len() as u64);
        self.context.spend(TICKS_PER_BYTE * bytes.len());
        let may_go_on = self.context.check().is_ok() && spent.get() <= most.get();
        if may_go_on { Ok(bytes.len()) } else { Err(io::Error::other(Stopped)) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use itertools::Itertools;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Clauses to add, and then assumptions to solve under.
    const FALSE_CORE: [(&[&[isize]], &[isize]); 3] =
        [(&[&[-2]], &[2]), (&[&[3]], &[]), (&[&[4, 5], &[-6, -7]], &[6, 4, 5, 7])];

    fn dimacs(numbers: &[isize]) -> Vec<varisat::Lit> {
        numbers.iter().map(|&number| varisat::Lit::from_dimacs(number)).collect()
    }

    #[test]
    fn varisat_alone_returns_a_false_core() {
        let mut solver = varisat::Solver::new();
        for (clauses, assumptions) in FALSE_CORE {
            clauses.iter().for_each(|clause| solver.add_clause(&dimacs(clause)));
            solver.assume(&dimacs(assumptions));
            assert_eq!(solver.solve().unwrap(), assumptions.is_empty());
        }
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
        assert_eq!(solver.suspects().into_iter().sorted().collect_vec(), [c, d]);
    }

    #[test]
    fn a_false_core_is_a_failed_check() {
        let context = Context::default();
        let mut solver = Solver::new(Formula::default(), &context);
        let innocent = vec![solver.fresh(), solver.fresh()];
        assert_eq!(solver.shrink(innocent, 0), Err(Stopped));
        assert!(context.checks_passed().is_err());
        assert_eq!(solver.solve(&[]), Err(Stopped));
    }

    #[test]
    fn a_broken_proof_is_a_failed_check() {
        let context = Context::default().verifying();
        let mut solver = Solver::new(Formula::default(), &context);
        (0..6).for_each(|_| _ = solver.fresh());
        solver.known = (0..7).collect();
        // Behind the wrapper's back, lead varisat to its false core.
        for (clauses, assumptions) in FALSE_CORE {
            clauses.iter().for_each(|clause| solver.inner.add_clause(&dimacs(clause)));
            let assumptions = dimacs(assumptions).iter().map(|lit| Lit::from_code(lit.code())).collect_vec();
            _ = solver.solve(&assumptions);
        }
        assert!(context.checks_passed().is_err());
    }

    /// Random sequences of new variables, units, tautologies, clauses and calls. A formula's models are
    /// kept as a list, of which each is a bit for each variable.
    #[test]
    fn answers_and_cores_agree_with_brute_force() {
        let holds = |model: u32, lit: &Lit| (model >> (lit.code() / 2) & 1 == 1) == (lit.code() & 1 == 0);
        let mut cores = 0;
        for seed in 0..4000 {
            let mut random = crate::random::Random::seed_from_u64(seed);
            let mut solver = Solver::new(Formula::default(), &Context::default());
            let (mut variables, mut models) = (vec![Lit::TRUE], vec![1_u32]);
            for _ in 0..60 {
                let (action, count) = (random.random_range(0..12), random.random_range(1..=4));
                let mut draw = || variables.choose(&mut random).unwrap().equals(random.random());
                let lits = (0..count).map(|_| draw()).collect_vec();
                let clause = match action {
                    0..3 if variables.len() < 10 => {
                        models =
                            models.iter().flat_map(|model| [*model, model | 1 << variables.len()]).collect();
                        variables.push(solver.fresh());
                        continue;
                    }
                    3 => vec![lits[0]],
                    4 => vec![lits[0], !lits[0]],
                    5 => lits,
                    _ => {
                        let can_hold = |lits: &[Lit]| {
                            models.iter().any(|&model| lits.iter().all(|lit| holds(model, lit)))
                        };
                        assert_eq!(solver.solve(&lits), Ok(can_hold(&lits)), "seed {seed}");
                        if can_hold(&lits) {
                            let model =
                                variables.iter().positions(|&lit| solver.value(lit)).map(|at| 1 << at).sum();
                            assert!(models.contains(&model) && lits.iter().all(|lit| holds(model, lit)));
                        } else {
                            let core = solver.suspects();
                            assert!(
                                !can_hold(&core) && core.iter().all(|lit| lits.contains(lit)),
                                "seed {seed}"
                            );
                            cores += usize::from(core.len() > 1);
                        }
                        continue;
                    }
                };
                // A formula with no model left would make the rest of the sequence idle.
                let meets = |model: &u32| clause.iter().any(|lit| holds(*model, lit));
                if models.iter().any(meets) {
                    models.retain(meets);
                    solver.add(clause);
                }
            }
        }
        assert!(cores > 1000, "{cores}");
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
