//! Between rules and clauses.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::regulations::Signs;
use crate::Context;
use crate::formats::{Error, Setting, limits};
use crate::model::feedback::{Model, Rule, Start};
use crate::model::{Catalog, Clause, Names, Network, Regulator, Setup, Sign};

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

    let mut model = Model::from_network(&used, &used.ids().collect(), |_| true);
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

/// The rules of `model`, each as an OR of ANDs, and the species that are on whatever the others
/// are, which no clause can say.
pub(super) fn expand(
    model: &Model,
    signs: Signs,
    context: &Context,
) -> Result<(Catalog, Vec<String>), Error> {
    let (mut catalog, mut always_on, mut size) = (Catalog::new(model.names().clone()), Vec::new(), 0);
    for (target, start) in model.names().species().zip(model.constant_starts()) {
        context.check()?;
        let (name, kept) = (model.names().name(target), Rule::Constant(start == Some(true)));
        let rule = model.rule(target).unwrap_or(&kept);
        let mut clauses = multiply_out(rule, Sign::Positive, &mut size).map_err(|error| {
            Error::new(format_args!("the rule of `{name}` cannot be written as clauses: {}", error.cause))
                .remedy("write BooleanNet, or only the edges")
                .settled_by(&[Setting::Edges])
        })?;
        // A clause stays sufficient without a regulator that never acts by that sign.
        if let Some(acting) = signs.of(target, rule).map(FxHashSet::from_iter) {
            clauses.iter_mut().for_each(|clause| clause.retain(|regulator| acting.contains(regulator)));
        }
        if clauses.iter().any(Vec::is_empty) {
            always_on.push(name.to_owned());
            continue;
        }
        for regulators in clauses {
            catalog.add(Clause { target, regulators });
        }
    }
    Ok((catalog, always_on))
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
