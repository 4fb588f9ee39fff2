//! The learning problem as a formula, whose models are the admissible networks together with the
//! value of every species in every condition.

mod order;
mod structure;
mod values;

use itertools::Itertools;

use super::Problem;
use crate::model::{ClauseId, Network};
use crate::sat::{Formula, Lit, Objective, Solver, Totalizer};

/// What the variables of the formula mean.
#[derive(Clone, Debug)]
pub(super) struct Encoding {
    /// For each clause, whether the network has it.
    pub selected: Vec<Lit>,
    /// For each species, whether it is held or has a clause.
    pub used: Vec<Lit>,
    /// For each species and condition, whether it is on. Conditions that the species cannot
    /// tell apart share a literal.
    pub values: Vec<Vec<Lit>>,
    /// For each species, the count of its regulators over all its clauses.
    sizes: Vec<Totalizer>,
}

impl Encoding {
    pub fn new(problem: &Problem) -> (Self, Formula) {
        let mut formula = Formula::default();
        let mut encoding = Self::structure(problem, &mut formula);
        encoding.add_values(problem, &mut formula);
        encoding.add_order(problem, &mut formula);
        (encoding, formula)
    }

    pub fn rss(&self, problem: &Problem) -> Objective {
        let cells = problem.readouts.iter().enumerate().flat_map(|(readout, species)| {
            self.values[species.index()].iter().zip(problem.fit.cells(readout))
        });
        Objective::new(cells.flat_map(|(&on, cell)| [(!on, cell.rss[0]), (on, cell.rss[1])]))
    }

    /// Counting for each species in unary gives cores such as "this one needs two regulators, or
    /// that one is used", which say much more than cores over single clauses.
    pub fn size(&self, problem: &Problem) -> Objective {
        let regulated =
            problem.catalog.names().species().filter(|&species| !problem.candidates.of(species).is_empty());
        Objective::of_counts(
            regulated
                .map(|species| (self.used[species.index()], self.sizes[species.index()].clone()))
                .collect_vec(),
        )
    }

    /// The network of the solver's latest model.
    pub fn network(&self, solver: &Solver) -> Network {
        self.selected.iter().positions(|&lit| solver.value(lit)).map(ClauseId::new).collect()
    }
}
