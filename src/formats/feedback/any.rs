//! Reading models in whichever format a file's content shows.

use super::{booleannet, boolnet, models};
use crate::formats::table::{decode, statements};
use crate::formats::{Error, networks, sbml};
use crate::model::Family;
use crate::model::feedback::{Ensemble, Model};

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

/// Reads BooleanNet or BoolNet text, SBML-qual, a table of rules, or a file of networks.
pub fn read_models(bytes: &[u8]) -> Result<Models, Error> {
    if sbml::is_sbml(bytes) {
        return sbml::read(bytes).map(Models::One);
    }
    // What is not text can only be a spreadsheet.
    let Ok(text) = decode(bytes) else {
        return match networks::read(bytes) {
            Ok(family) if !family.catalog.is_empty() => Ok(Models::Clauses(family)),
            _ => models::read(bytes).map(Models::Rules),
        };
    };
    // A table may have a title above its header.
    let head: Vec<&str> = statements(&text).take(5).map(|(_, line)| line).collect();
    let mentions = |word| head.iter().any(|line| line.contains(word));
    let first = head.first().and_then(|line| line.split('#').next()).unwrap_or("");
    if boolnet::is_header(first) {
        return boolnet::read(bytes).map(Models::One);
    }
    let assigns = first.split(['"', ',', ';']).next().is_some_and(|start| start.contains('='));
    match first.matches(',').count() {
        _ if !assigns && mentions("<-") => networks::read(bytes).map(Models::Clauses),
        commas if !assigns && (commas > 1 || mentions("p_score") || first.ends_with("networks")) => {
            models::read(bytes).map(Models::Rules)
        }
        1 if !assigns => boolnet::read(bytes).map(Models::One),
        _ => booleannet::read(bytes).map(Models::One),
    }
}

/// Like [`read_models`], for a file that must hold exactly one.
pub fn read_model(bytes: &[u8]) -> Result<Model, Error> {
    let models = read_models(bytes)?;
    models.get(0).filter(|_| models.count() == 1).ok_or_else(|| {
        Error::new(format_args!("the file has {} models", models.count()))
            .remedy("keep the header and one row")
    })
}
