//! Reading a prior or models from a file of any format.

use super::regulations::{Signs, of_family, of_rules};
use crate::Context;
use crate::formats::detect::{Kind, detect};
use crate::formats::feedback::{booleannet, boolnet, models};
use crate::formats::{Error, midas, networks, sbml, sif};
use crate::model::feedback::{Ensemble, Model};
use crate::model::{Family, Prior};

/// What was read from a file, and what its reader should be told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed<T> {
    /// What the file holds.
    pub content: T,
    /// What was left out or renamed, and what looks like a mistake.
    pub warnings: Vec<String>,
}

/// What a file holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// Edges.
    Prior(Prior),
    /// Rules, or networks of clauses.
    Models(Models),
}

/// What a file of models holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Models {
    /// One model.
    One(Model),
    /// A table with a column of rules for each species.
    Rules(Ensemble),
    /// A table with a column for each clause.
    Clauses(Family),
}

impl Models {
    /// How many models there are.
    pub fn count(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Rules(ensemble) => ensemble.len(),
            Self::Clauses(family) => family.members.len(),
        }
    }

    /// The model at `index`, from 0. In a network of clauses, a species with none is off unless held.
    pub fn get(&self, index: usize) -> Option<Model> {
        (index < self.count()).then(|| match self {
            Self::One(model) => model.clone(),
            Self::Rules(ensemble) => ensemble.model(index),
            Self::Clauses(family) => {
                Model::from_network(&family.catalog, &family.members[index].network, |_| false)
            }
        })
    }
}

/// Reads edges, a model, or a table of models or networks. The content shows which it is.
pub fn read(bytes: &[u8], options: &sif::Options, context: &Context) -> Result<Parsed<Content>, Error> {
    read_as(detect(bytes, options, context)?, bytes, options, context)
}

fn read_as(
    kind: Kind,
    bytes: &[u8],
    options: &sif::Options,
    context: &Context,
) -> Result<Parsed<Content>, Error> {
    let (mut warnings, one) = (Vec::new(), |model| Content::Models(Models::One(model)));
    let content = match kind {
        Kind::Edges => sif::parse(bytes, options, context, &mut warnings).map(Content::Prior),
        Kind::BoolNet => boolnet::parse(bytes, ',', context).map(one),
        Kind::CellCollective => boolnet::parse(bytes, '=', context).map(one),
        Kind::BooleanNet => booleannet::parse(bytes, context).map(one),
        Kind::Sbml => {
            sbml::parse(bytes, context, &mut warnings).and_then(sbml::Document::into_model).map(one)
        }
        Kind::Networks => {
            networks::parse(bytes, context).map(|family| Content::Models(Models::Clauses(family)))
        }
        Kind::Rules => models::parse(bytes, context).map(|ensemble| Content::Models(Models::Rules(ensemble))),
    };
    // Any table of names and numbers would pass for one of rules.
    if content.is_err() || kind == Kind::Rules {
        refuse_measurements(bytes, context)?;
    }
    Ok(Parsed { content: content?, warnings })
}

fn refuse_measurements(bytes: &[u8], context: &Context) -> Result<(), Error> {
    match midas::Sheet::read_with(bytes, None, context) {
        Ok(_) => Err(Error::new("these are measurements, not a prior or a model")
            .remedy("give the prior first, and then the data")),
        Err(error) if error.is_stopped() => Err(error),
        Err(_) => Ok(()),
    }
}

/// Like [`read`], but of models or networks it takes every signed regulation that they have.
pub fn read_prior(bytes: &[u8], options: &sif::Options, context: &Context) -> Result<Parsed<Prior>, Error> {
    let kind = detect(bytes, options, context)?;
    if kind == Kind::Sbml {
        let mut warnings = Vec::new();
        let sbml::Document { model, edges, .. } = sbml::parse(bytes, context, &mut warnings)?;
        let (names, rules) = (model.names(), model.rules());
        let mut prior = of_rules(names, rules, Signs::OfFunction, context, &mut warnings)?;
        edges
            .iter()
            .for_each(|edge| prior.add_edge(names.name(edge.source), edge.sign, names.name(edge.target)));
        return Ok(Parsed { content: prior, warnings });
    }
    let Parsed { content, mut warnings } = read_as(kind, bytes, options, context)?;
    let prior = match content {
        Content::Prior(prior) => prior,
        Content::Models(Models::One(model)) => {
            of_rules(model.names(), model.rules(), Signs::OfFunction, context, &mut warnings)?
        }
        Content::Models(Models::Rules(ensemble)) => {
            let own = |target| ensemble.rules(target).flatten().map(move |rule| (target, rule));
            let rules = ensemble.names().species().flat_map(own);
            of_rules(ensemble.names(), rules, Signs::OfFunction, context, &mut warnings)?
        }
        Content::Models(Models::Clauses(family)) => of_family(&family),
    };
    Ok(Parsed { content: prior, warnings })
}

/// Like [`read`], for a file that must hold rules or networks.
pub fn read_models(bytes: &[u8], context: &Context) -> Result<Parsed<Models>, Error> {
    let (options, remedy) = (sif::Options::default(), "write one to a line, as in `A* = B and not C`");
    let kind = detect(bytes, &options, context)?;
    match (kind != Kind::Edges).then(|| read_as(kind, bytes, &options, context)).transpose()? {
        Some(Parsed { content: Content::Models(content), warnings }) => Ok(Parsed { content, warnings }),
        _ => {
            refuse_measurements(bytes, context)?;
            Err(Error::new("there is no rule")
                .remedy(format_args!("{remedy}, or convert a prior to a model first")))
        }
    }
}

/// Like [`read_models`], for a file that must hold exactly one. It gives no warnings.
pub fn read_model(bytes: &[u8]) -> Result<Model, Error> {
    let models = read_models(bytes, &Context::default())?.content;
    models.get(0).filter(|_| models.count() == 1).ok_or_else(|| {
        Error::new(format_args!("the file has {} models", models.count()))
            .remedy("keep the header and one row")
    })
}
