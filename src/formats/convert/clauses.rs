//! Between rules and clauses.

use itertools::Itertools;

use crate::formats::{Error, limits};
use crate::model::feedback::{Model, Rule, Start};
use crate::model::{Catalog, Clause, Family, Names, Network, Prior, Regulator, Setup, Sign};

/// One network as a model, over the species that it or `setup` names.
///
/// With a setup, a species without a clause is an input if it is a stimulus, and otherwise constant.
/// Without one, every such species is an input.
pub fn network_model(catalog: &Catalog, network: &Network, setup: Option<&Setup>) -> Model {
    let mut used = Catalog::new(Names::default());
    network.clauses().iter().for_each(|&id| _ = used.adopt(catalog, id));
    for name in
        setup.iter().flat_map(|setup| [setup.stimuli(), setup.readouts(), setup.always_on()]).flatten()
    {
        used.add_species(name);
    }

    let mut model = Model::from_network(&used, &used.iter().map(|(id, _)| id).collect(), |_| true);
    let Some(setup) = setup else { return model };
    for (species, name) in used.names().species().zip(used.names().iter()) {
        let on = setup.always_on().iter().any(|other| other == name);
        if setup.stimulus(name).is_some() {
            model.set_rule(species, None);
        } else if on || model.rule(species).is_none() {
            model.set_rule(species, Some(Rule::Constant(on)));
            model.add_start(Start { species: vec![species], value: Rule::Constant(on) });
        }
    }
    model
}

/// The signed edges that some network of `family` uses.
pub(super) fn union(family: &Family) -> Prior {
    let (mut prior, names) = (Prior::default(), family.catalog.names());
    for clause in family.clauses_in_use().into_iter().map(|id| &family.catalog[id]) {
        for regulator in &clause.regulators {
            prior.add_edge(names.name(regulator.species), regulator.sign, names.name(clause.target));
        }
    }
    prior
}

/// The rules of a model, each as an OR of ANDs.
pub(super) struct Expanded {
    pub catalog: Catalog,
    /// The species that are on whatever the others are, which no clause can say.
    pub always_on: Vec<String>,
}

pub(super) fn expand(model: &Model) -> Result<Expanded, Error> {
    let mut expanded = Expanded { catalog: Catalog::new(model.names().clone()), always_on: Vec::new() };
    let mut size = 0;
    for (target, start) in model.names().species().zip(model.constant_starts()) {
        let (name, kept) = (model.names().name(target), Rule::Constant(start == Some(true)));
        let clauses = multiply_out(model.rule(target).unwrap_or(&kept), Sign::Positive, &mut size).map_err(
            |error| {
                Error::new(format_args!("the rule of `{name}` cannot be written as clauses: {}", error.cause))
                    .remedy("write BooleanNet, or only the edges with --edges")
            },
        )?;
        if clauses.iter().any(Vec::is_empty) {
            expanded.always_on.push(name.to_owned());
            continue;
        }
        for regulators in clauses {
            expanded.catalog.add(Clause { target, regulators });
        }
    }
    Ok(expanded)
}

/// The clauses of `rule`, or of its opposite. `size` counts the work, which can be exponential.
fn multiply_out(rule: &Rule, sign: Sign, size: &mut usize) -> Result<Vec<Vec<Regulator>>, Error> {
    let is_positive = sign == Sign::Positive;
    let (parts, is_product) = match rule {
        Rule::Random => return Err(Error::new("it uses `Random`")),
        Rule::Constant(value) => {
            return Ok(if *value == is_positive { vec![Vec::new()] } else { Vec::new() });
        }
        Rule::Species(species) => return Ok(vec![vec![Regulator { species: *species, sign }]]),
        Rule::Not(inner) => return multiply_out(inner, sign * Sign::Negative, size),
        Rule::And(parts) => (parts, is_positive),
        Rule::Or(parts) => (parts, !is_positive),
    };
    let mut clauses = if is_product { vec![Vec::new()] } else { Vec::new() };
    for part in parts {
        let factor = multiply_out(part, sign, size)?;
        if !is_product {
            clauses.extend(factor);
            continue;
        }
        let mut product = Vec::new();
        for (left, right) in clauses.iter().cartesian_product(&factor) {
            *size += 1 + left.len() + right.len();
            limits::EXPANDED_TERMS.check(*size)?;
            let clause = left.iter().merge(right).dedup().copied().collect_vec();
            let contradicts_itself = clause.windows(2).any(|pair| pair[0].species == pair[1].species);
            product.extend((!contradicts_itself).then_some(clause));
        }
        clauses = product.into_iter().unique().collect();
    }
    Ok(clauses)
}
