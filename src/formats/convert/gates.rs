//! Between rules and edges. A list of edges says AND through a gate, such as `and1`, as in CellNOpt.

use crate::formats::spelling::Spelling;
use crate::formats::table::watched;
use crate::formats::{Error, Renamed, limits};
use crate::model::feedback::{Model, Rule};
use crate::model::{Catalog, Prior, Regulator, Sign};
use crate::{Context, Stopped};

/// The model in which each species of `prior` is the OR of its edges. One with no edge is an input.
pub(super) fn prior_model(prior: &Prior, context: &Context) -> Result<Model, Error> {
    let (mut model, names) = (Model::default(), prior.names());
    let species = names
        .species()
        .map(|species| (!prior.is_gate(species)).then(|| model.add_species(names.name(species))));
    let species = watched(context, species).collect::<Result<Vec<_>, _>>()?;
    let faulty_gate = |gate, fault| {
        Error::new(format_args!("the gate `{}` {fault}", names.name(gate)))
            .remedy("give each gate species as its inputs")
    };

    let mut terms = vec![Vec::new(); names.len()];
    for edge in prior.edges().filter(|edge| prior.is_gate(edge.target)) {
        let source =
            species[edge.source.index()].ok_or_else(|| faulty_gate(edge.target, "is fed by a gate"))?;
        terms[edge.target.index()].push(Rule::from(Regulator { species: source, sign: edge.sign }));
    }
    let mut size = 0;
    for edge in watched(context, prior.edges().filter(|edge| !prior.is_gate(edge.target))) {
        let edge = edge?;
        let inputs = &terms[edge.source.index()];
        let source = match species[edge.source.index()] {
            Some(source) => Rule::Species(source),
            None if inputs.is_empty() => return Err(faulty_gate(edge.source, "has no input")),
            None => {
                size += inputs.len();
                limits::EXPANDED_TERMS.check(size)?;
                Rule::all(inputs.iter().cloned())
            }
        };
        terms[edge.target.index()].push(if edge.sign == Sign::Positive { source } else { !source });
    }
    for (species, terms) in species.into_iter().zip(terms) {
        if let Some(species) = species.filter(|_| !terms.is_empty()) {
            model.set_rule(species, Some(Rule::any(terms)));
        }
    }
    Ok(model)
}

/// The clauses of `catalog` as edges, with a gate for each that has several regulators.
pub(super) fn with_gates(catalog: &Catalog, context: &Context) -> Result<(Prior, Vec<Renamed>), Stopped> {
    let Spelling { written: names, renamed } =
        Spelling::new(catalog.names(), |name| Prior::names_gate(name).then(|| format!("{name}_")));
    let (mut prior, mut gates) = (Prior::default(), 0);
    for name in &names {
        prior.add_species(name);
    }
    for clause in watched(context, catalog.iter()) {
        let (_, clause) = clause?;
        let target = &names[clause.target.index()];
        let gate = (clause.regulators.len() > 1).then(|| {
            gates += 1;
            format!("and{gates}")
        });
        for regulator in &clause.regulators {
            let source = &names[regulator.species.index()];
            prior.add_edge(source, regulator.sign, gate.as_ref().unwrap_or(target));
        }
        if let Some(gate) = gate {
            prior.add_edge(&gate, Sign::Positive, target);
        }
    }
    Ok((prior, renamed))
}
