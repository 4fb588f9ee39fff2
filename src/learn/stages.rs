//! One instance taken through all the stages, from its formula to its diagram.

use itertools::Itertools;

use super::enumerate::{Domain, Enumerator};
use super::optimize::{Goal, Optimizer};
use super::{Bounds, Diagram, Error};
use crate::sat::Solver;
use crate::{Context, Outcome};

/// Every admissible network within `bounds`. If stopped, those met so far.
pub(super) fn family(
    optimizer: &mut Optimizer,
    bounds: &Bounds,
    context: &Context,
) -> Result<Outcome<Diagram>, Error> {
    let solver = optimizer.limit_rss(|_| bounds.rss, Goal::Formula, context);
    family_from(optimizer, solver, bounds, context)
}

/// The same, from what `optimizer` gave when asked for the limit on RSS in `bounds`.
pub(super) fn family_from(
    optimizer: &Optimizer,
    solver: Result<Solver, Error>,
    bounds: &Bounds,
    context: &Context,
) -> Result<Outcome<Diagram>, Error> {
    let (instance, mut domain) = (&optimizer.instance, Domain::new(&optimizer.instance));
    let known = optimizer.incumbents.front.iter().filter(|(_, score)| bounds.admit(score));
    let known = known.map(|(network, _)| network);
    let compiled = solver.and_then(|solver| {
        let formula = optimizer.formula(bounds.rss).expect("the solver is for it");
        let mut enumerator = Enumerator::new(instance, formula, solver, bounds, &mut domain);
        let domain = enumerator.complete(known.clone().next())?.clone();
        Diagram::compile(instance, &domain, bounds, formula.size.core_bound(), &mut enumerator, context)
    });
    match compiled {
        Ok(diagram) => Ok(diagram.checked(bounds, known, context)),
        Err(Error::Stopped(_)) => {
            let met = domain.witnesses.iter().map(|witness| &witness.network).chain(known).unique();
            Ok(Outcome::BestFound(Diagram::of_networks(instance, met)))
        }
        Err(error) => Err(error),
    }
}
