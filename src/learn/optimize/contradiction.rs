//! Which requirements are to blame when no network meets them all.

use itertools::Itertools;

use crate::learn::encode::Encoding;
use crate::learn::{Error, Instance};
use crate::sat::{Formula, Solver};
use crate::{Context, Stopped, prepare};

/// Names a minimal set of requirements that cannot be met together, given that all of them cannot.
pub(in crate::learn) fn contradiction(instance: &Instance, context: &Context) -> Error {
    let mut formula = Formula::default();
    let Ok(encoding) = Encoding::structure(instance, &mut formula, context) else { return Stopped.into() };
    let requirements = instance.requirements.iter();
    let met = requirements.clone().map(|own| encoding.any_of(&own.clauses, &mut formula)).collect_vec();
    match Solver::new(formula, context).shrink(met.iter().copied().unique().collect(), u64::MAX) {
        Ok(core) => {
            let involved = requirements.zip(met).filter(|(_, lit)| core.contains(lit));
            let required = involved.map(|(requirement, _)| requirement.statement.clone()).collect();
            prepare::Error::Contradiction { required, forbidden: instance.forbidden.clone() }.into()
        }
        Err(stopped) => stopped.into(),
    }
}
