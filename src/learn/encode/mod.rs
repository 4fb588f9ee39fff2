//! The learning problem as a formula, whose models are the admissible networks together with the
//! value of every species in every condition.

mod differences;
mod order;
mod structure;
mod values;
mod wcnf;

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use wcnf::write_wcnf;

use super::Instance;
use crate::model::{ClauseId, Network, Species};
use crate::sat::{Formula, Lit, Objective, Solver, Totalizer};
use crate::{Context, Stopped};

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
    /// The clauses that define the values. They are the last of the encoding.
    pub value_clauses: Range<usize>,
    /// For each source and target, whether some clause of the network joins them.
    arcs: FxHashMap<(Species, Species), Lit>,
    /// For each species, the count of its regulators over all its clauses.
    sizes: Vec<Totalizer>,
}

impl Encoding {
    pub fn new(instance: &Instance, context: &Context) -> Result<(Self, Formula), Stopped> {
        let (clauses, conditions) = (instance.usable.all().count(), instance.fit.conditions().len());
        context.report("encoding", format_args!("{clauses} clauses in {conditions} conditions"));
        let mut formula = Formula::default();
        let mut encoding = Self::structure(instance, &mut formula, context)?;
        for requirement in &instance.requirements {
            let met = encoding.any_of(&requirement.clauses, &mut formula);
            formula.add([met]);
        }
        encoding.define_values(instance, &|_, _| None, &mut formula, context)?;
        Ok((encoding, formula))
    }

    /// Encodes the values again, given that the literals of `backbone` hold in every model that matters.
    pub fn specialize(
        &mut self,
        instance: &Instance,
        backbone: &FxHashSet<Lit>,
        formula: &mut Formula,
        context: &Context,
    ) -> Result<(), Stopped> {
        let old = std::mem::take(&mut self.values);
        formula.remove(self.value_clauses.clone());
        let known = |species: Species, condition: usize| {
            let on = old[species.index()][condition];
            [false, true].into_iter().find(|&value| backbone.contains(&on.equals(value)))
        };
        self.define_values(instance, &known, formula, context)?;
        self.add_differences(instance, formula);
        // Whatever limits the RSS still speaks of the old literals.
        let readouts = instance.readouts.iter().map(|species| species.index());
        let pairs = readouts.flat_map(|species| old[species].iter().zip(&self.values[species]));
        for (&old, &new) in pairs.unique() {
            formula.add([!old, new]);
            formula.add([old, !new]);
        }
        Ok(())
    }

    fn define_values(
        &mut self,
        instance: &Instance,
        known: &values::Known<'_>,
        formula: &mut Formula,
        context: &Context,
    ) -> Result<(), Stopped> {
        let start = formula.len();
        self.add_values(instance, known, formula, context)?;
        self.add_order(instance, formula, context)?;
        self.value_clauses = start..formula.len();
        Ok(())
    }

    /// Leaves `formula` with no clauses but those of the encoding and its differences.
    pub fn reset(&self, instance: &Instance, formula: &mut Formula) {
        formula.remove(self.value_clauses.end..formula.len());
        self.add_differences(instance, formula);
    }

    /// The distinct literals for the values of the readouts.
    pub fn fit(&self, instance: &Instance) -> impl Iterator<Item = Lit> {
        instance.readouts.iter().flat_map(|species| &self.values[species.index()]).copied().unique()
    }

    /// A literal that holds when the network has one of `clauses`.
    pub fn any_of(&self, clauses: &[ClauseId], formula: &mut Formula) -> Lit {
        formula.or(clauses.iter().map(|id| self.selected[id.index()]))
    }

    pub fn rss(&self, instance: &Instance) -> Objective {
        let cells = instance.readouts.iter().enumerate().flat_map(|(readout, species)| {
            self.values[species.index()].iter().zip(instance.fit.cells(readout))
        });
        Objective::new(cells.flat_map(|(&on, cell)| [(!on, cell.rss[0]), (on, cell.rss[1])]))
    }

    /// Counting for each species in unary gives cores such as "this one needs two regulators, or
    /// that one is used", which say much more than cores over single clauses.
    pub fn size(&self, instance: &Instance) -> Objective {
        let species = self.used.iter().zip(&instance.roles);
        let any = species.map(|(&used, role)| if role.is_held() { Lit::FALSE } else { used });
        Objective::of_counts(any.zip(self.sizes.clone()).collect())
    }

    /// The network of the solver's latest model.
    pub fn network(&self, solver: &Solver) -> Network {
        self.selected.iter().positions(|&lit| solver.value(lit)).map(ClauseId::new).collect()
    }
}
