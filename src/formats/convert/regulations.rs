//! The signed edges that rules or networks have, as a prior.

use crate::formats::table::watched;
use crate::model::feedback::{Model, Rule};
use crate::model::{Family, Names, Prior, Regulator, Species};
use crate::words::list;
use crate::{Context, Stopped};

/// Which signs the regulators of a rule have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signs {
    /// Those that they are written with, as suits a rule that was made of edges or clauses.
    AsWritten,
    /// Those that they act by, as suits a model that another program may have spelled.
    OfFunction,
}

impl Signs {
    /// The regulators of the rule of `target`, or `None` if those as written must serve.
    pub fn of(self, target: Species, rule: &Rule) -> Option<Vec<Regulator>> {
        (self == Self::OfFunction).then(|| rule.influences(target)).flatten()
    }
}

impl Model {
    /// The species, with an edge for each of the [`Rule::influences`] of each rule.
    pub fn to_prior(&self) -> Prior {
        of_rules(self.names(), self.rules(), Signs::OfFunction, &Context::default(), &mut Vec::new())
            .expect("the default context never stops")
    }
}

pub(super) fn of_rules<'a>(
    names: &Names,
    rules: impl Iterator<Item = (Species, &'a Rule)>,
    signs: Signs,
    context: &Context,
    warnings: &mut Vec<String>,
) -> Result<Prior, Stopped> {
    let (mut prior, mut intricate) = (Prior::default(), Vec::new());
    names.iter().for_each(|name| _ = prior.add_species(name));
    for rule in watched(context, rules) {
        let (target, rule) = rule?;
        let regulators = signs.of(target, rule);
        if regulators.is_none() && signs == Signs::OfFunction {
            // Giving up takes long enough to look at the clock each time.
            context.check()?;
            intricate.push(names.name(target));
        }
        for regulator in regulators.unwrap_or_else(|| rule.regulators()) {
            prior.add_edge(names.name(regulator.species), regulator.sign, names.name(target));
        }
    }
    if !intricate.is_empty() {
        warnings.push(format!(
            "rules too intricate to analyse, whose regulators keep every sign that they are written with: {}",
            list(intricate)
        ));
    }
    Ok(prior)
}

pub(super) fn of_family(family: &Family) -> Prior {
    let (mut prior, names) = (Prior::default(), family.catalog.names());
    for clause in family.clauses_in_use().into_iter().map(|id| &family.catalog[id]) {
        for regulator in &clause.regulators {
            prior.add_edge(names.name(regulator.species), regulator.sign, names.name(clause.target));
        }
    }
    prior
}
