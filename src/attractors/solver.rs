//! The minimal trap spaces of one condition, by SAT (Klarner et al. 2015).
//!
//! Two variables say that a species is fixed on, or off. One holds exactly if three-valued logic
//! gives the rule that value. A solution is a trap space, and is made smaller, by fixing more
//! species, until that is impossible.

use super::update::Update;
use crate::model::feedback::Rule;
use crate::sat::{Formula, Lit, Solver};
use crate::{Context, Stopped};

/// Gives one minimal trap space after another.
pub(super) struct Enumeration {
    solver: Solver,
    /// For each species, "fixed off" and "fixed on".
    fixed: Vec<[Lit; 2]>,
}

impl Enumeration {
    /// For rules under which the species `decided` have their values in every minimal trap space.
    pub fn new<'a>(
        update: &impl Fn(usize) -> &'a Update,
        decided: &[Option<bool>],
        context: &Context,
    ) -> Self {
        let mut formula = Formula::default();
        // The solver tries a variable false first, and so tries to fix each species.
        let mut variables = |decided: &Option<bool>| {
            [false, true]
                .map(|value| decided.map_or_else(|| !formula.fresh(), |own| Lit::constant(own == value)))
        };
        let fixed: Vec<_> = decided.iter().map(&mut variables).collect();
        for (species, &[off, on]) in fixed.iter().enumerate().filter(|&(at, _)| decided[at].is_none()) {
            formula.add([!off, !on]);
            for (value, own) in [(false, off), (true, on)] {
                let forced = forces(&update(species).rule, value, &fixed, &mut formula);
                formula.add([!own, forced]);
                formula.add([own, !forced]);
            }
        }
        Self { solver: Solver::new(formula, context), fixed }
    }

    /// The value of each species in the next one, or `None` where it is free.
    pub fn next(&mut self) -> Result<Option<Vec<Option<bool>>>, Stopped> {
        let (mut space, mut holding) = (None, Vec::new());
        while self.solver.solve(&holding)? {
            let value =
                |pair: &[Lit; 2]| pair.iter().position(|&lit| self.solver.value(lit)).map(|at| at == 1);
            let values: Vec<_> = self.fixed.iter().map(value).collect();
            let others: Vec<Lit>;
            (holding, others) = self.fixed.as_flattened().iter().partition(|&&lit| self.solver.value(lit));
            // This rules out the space, and every one that contains it.
            self.solver.add(others);
            if space.insert(values).iter().all(Option::is_some) {
                break;
            }
        }
        Ok(space)
    }
}

/// A literal that holds exactly if the fixed species give `rule` this value.
fn forces(rule: &Rule, value: bool, fixed: &[[Lit; 2]], formula: &mut Formula) -> Lit {
    match rule {
        Rule::Constant(own) => Lit::constant(*own == value),
        Rule::Random => Lit::FALSE,
        Rule::Species(species) => fixed[species.index()][usize::from(value)],
        Rule::Not(inner) => forces(inner, !value, fixed, formula),
        Rule::And(parts) | Rule::Or(parts) => {
            let parts: Vec<_> = parts.iter().map(|part| forces(part, value, fixed, formula)).collect();
            if matches!(rule, Rule::And(_)) == value { formula.and(parts) } else { formula.or(parts) }
        }
    }
}
