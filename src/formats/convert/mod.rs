//! Priors and models in any format, and from one format to another.
//!
//! Everything goes through rules. A prior becomes the model in which each species is the OR of its
//! edges and a gate is the AND of its own, and a model becomes clauses, or edges with gates, by
//! multiplying its rules out. What a format cannot hold is named in [`Written`].

mod clauses;
mod gates;
mod read;
mod regulations;
mod write;

use std::num::NonZeroUsize;

pub use clauses::network_model;
use itertools::Itertools;
pub use read::{Content, Models, Parsed, read, read_model, read_models, read_prior};
use regulations::Signs;
pub use write::{Format, Written};

use super::{Error, Setting, sif};
use crate::Context;
use crate::model::feedback::Model;
use crate::model::{Prior, Setup};
use crate::words::{counted, list};

/// What to take from a file.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The row, from 1, of a table of several models or networks.
    pub row: Option<NonZeroUsize>,
    /// Only the signed edges, as a prior: of all rows, unless one is chosen.
    pub edges: bool,
    /// Its stimuli become the only inputs of a learned network.
    pub setup: Option<Setup>,
    /// With a setup, only the edges on paths of at most so many from a cue to a readout.
    pub max_path: Option<NonZeroUsize>,
}

/// A model that is ready to be written in any [`Format`].
#[derive(Clone, Debug)]
pub struct Conversion {
    /// The model.
    pub model: Model,
    /// The [`Prior::size`] before and after [`Selection::max_path`].
    pub cut: Option<[(usize, usize); 2]>,
    signs: Signs,
}

impl From<Model> for Conversion {
    fn from(model: Model) -> Self {
        Self { model, cut: None, signs: Signs::OfFunction }
    }
}

impl Conversion {
    /// Reads a file of any format, and takes `selection` from it.
    pub fn read(
        bytes: &[u8],
        options: &sif::Options,
        selection: &Selection,
        context: &Context,
    ) -> Result<Parsed<Self>, Error> {
        let Selection { row, edges, ref setup, max_path } = *selection;
        let only_edges = edges || max_path.is_some();
        let (content, mut warnings) = match row {
            None if only_edges => read_prior(bytes, options, context)
                .map(|prior| (Content::Prior(prior.content), prior.warnings))?,
            _ => read(bytes, options, context).map(|parsed| (parsed.content, parsed.warnings))?,
        };
        let mut conversion = Self { model: Model::default(), cut: None, signs: Signs::AsWritten };
        match content {
            Content::Prior(prior) => conversion.set_prior(prior, selection, context, &mut warnings)?,
            Content::Models(models) => {
                conversion.choose(models, row, setup.as_ref())?;
                if only_edges {
                    let prior = conversion.regulations(context, &mut warnings)?;
                    conversion.set_prior(prior, selection, context, &mut warnings)?;
                }
            }
        }
        if conversion.model.names().is_empty() {
            return Err(Error::new("the network is empty, so there is nothing to write"));
        }
        Ok(Parsed { content: conversion, warnings })
    }

    fn choose(
        &mut self,
        models: Models,
        row: Option<NonZeroUsize>,
        setup: Option<&Setup>,
    ) -> Result<(), Error> {
        let count = models.count();
        let index = row.map(|row| row.get() - 1).or((count == 1).then_some(0)).filter(|&index| index < count);
        let index = index.ok_or_else(|| {
            Error::new(format_args!("the file has {}", counted(count, "row")))
                .remedy("choose one, or take the edges of all")
                .settled_by(&[Setting::Row, Setting::Edges])
        })?;
        (self.model, self.signs) = match models {
            Models::One(model) => (model, Signs::OfFunction),
            Models::Rules(ensemble) => (ensemble.model(index), Signs::OfFunction),
            Models::Clauses(family) => {
                (network_model(&family.catalog, &family.members[index].network, setup), Signs::AsWritten)
            }
        };
        Ok(())
    }

    fn regulations(&self, context: &Context, warnings: &mut Vec<String>) -> Result<Prior, Error> {
        Ok(regulations::of_rules(self.model.names(), self.model.rules(), self.signs, context, warnings)?)
    }

    fn set_prior(
        &mut self,
        mut prior: Prior,
        selection: &Selection,
        context: &Context,
        warnings: &mut Vec<String>,
    ) -> Result<(), Error> {
        if let Some((setup, length)) = selection.setup.as_ref().zip(selection.max_path) {
            let lacking =
                setup.species().unique().filter(|name| prior.names().get(name).is_none()).collect_vec();
            if !lacking.is_empty() {
                warnings.push(format!("species of the setup that are not in the prior: {}", list(lacking)));
            }
            let cut = prior.cut(setup, length.get());
            if cut.edges().len() == 0 {
                return Err(Error::new("no path from a cue to a readout is that short")
                    .remedy("allow longer paths")
                    .settled_by(&[Setting::MaxPath]));
            }
            self.cut = Some([prior.size(), cut.size()]);
            prior = cut;
        }
        (self.model, self.signs) = (gates::prior_model(&prior, context)?, Signs::AsWritten);
        if selection.edges && prior.names().species().any(|species| prior.is_gate(species)) {
            self.model = gates::prior_model(&self.regulations(context, warnings)?, context)?;
        }
        Ok(())
    }
}
