//! From one format of models to another.
//!
//! Everything goes through rules. A prior becomes the model in which each species is the OR of its
//! edges and a gate is the AND of its own, and a model becomes clauses, or edges with gates, by
//! multiplying its rules out. What a format cannot hold is named in [`Written`].

mod clauses;
mod gates;

use std::io::{self, Write};

pub use clauses::network_model;
pub use gates::prior_model;

use super::feedback::{Models, booleannet, boolnet, read_models};
use super::table::{decode, is_workbook};
use super::{Error, midas, networks, sbml, sif};
use crate::formats::Renamed;
use crate::formats::table::statements;
use crate::model::feedback::Model;
use crate::model::{Prior, Species};

/// A format that holds a prior, a model or networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Signed edges, with gates for AND.
    Sif,
    /// BoolNet's rules, in a `.bnet` file.
    BoolNet,
    /// BooleanNet's rules and start values.
    BooleanNet,
    /// SBML-qual.
    Sbml,
    /// A table of networks, such as `networks.csv`.
    Networks,
}

/// What a file holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// Edges.
    Prior(Prior),
    /// Rules, or networks of clauses.
    Models(Models),
}

/// Reads a file of any [`Format`], or a table of rules. Its content shows which it is.
pub fn read(bytes: &[u8], options: &sif::Options) -> Result<Content, Error> {
    Ok(match guess(bytes) {
        Some(Format::Sif) => Content::Prior(sif::read(bytes, options)?),
        Some(Format::Networks) => Content::Models(Models::Clauses(networks::read(bytes)?)),
        Some(Format::Sbml) => Content::Models(Models::One(sbml::read(bytes)?)),
        _ => Content::Models(read_models(bytes)?),
    })
}

/// Like [`read`], but of models or networks it takes every signed regulation that they have.
pub fn read_prior(bytes: &[u8], options: &sif::Options) -> Result<Prior, Error> {
    if sbml::is_sbml(bytes) {
        return sbml::read_prior(bytes);
    }
    let content = read(bytes, options);
    if matches!(content, Err(_) | Ok(Content::Models(Models::Rules(_)))) && midas::Sheet::read(bytes).is_ok()
    {
        return Err(Error::new("these are measurements, not a prior")
            .remedy("give the prior first, and then the data"));
    }
    Ok(match content? {
        Content::Prior(prior) => prior,
        Content::Models(Models::Clauses(family)) => clauses::union(&family),
        Content::Models(models) => {
            let mut union = Prior::default();
            for prior in (0..models.count()).filter_map(|index| Some(models.get(index)?.to_prior())) {
                prior.names().iter().for_each(|name| _ = union.add_species(name));
                let name = |species| prior.names().name(species);
                prior
                    .edges()
                    .for_each(|edge| union.add_edge(name(edge.source), edge.sign, name(edge.target)));
            }
            union
        }
    })
}

/// The format that the first lines show, or `None` for what [`read_models`] tells apart.
///
/// SIF has no mark of its own, so it is what has edges or lacks the marks of the others. A row of
/// networks such as `0,1,0` looks like an edge too, but comes after its header.
fn guess(bytes: &[u8]) -> Option<Format> {
    let Ok(text) = decode(bytes) else { return (!is_workbook(bytes)).then_some(Format::Sif) };
    if sbml::is_sbml(bytes) {
        return Some(Format::Sbml);
    }
    let mut has_rules = false;
    for line in statements(&text).take(20).map(|(_, line)| line.trim()) {
        let statement = line.split_once(" # ").map_or(line, |(statement, _)| statement);
        if sif::is_sif(line) {
            return Some(Format::Sif);
        } else if statement.contains("<-") {
            return Some(Format::Networks);
        } else if line.contains("<-") || statement.contains("p_score") || statement.starts_with("targets,") {
            return None;
        }
        has_rules |= statement.contains(['=', ',']) && !statement.contains('\t');
    }
    (!has_rules).then_some(Format::Sif)
}

/// How a file differs from the model that was written to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    /// The names that the format cannot hold.
    pub renamed: Vec<Renamed>,
    /// The species that are always on, which the format cannot say.
    pub always_on: Vec<String>,
    /// Whether some start values or ranks were left out.
    pub lost_starts: bool,
}

/// Writes `model` in `format`. A rule that the format cannot hold is refused as
/// [`io::ErrorKind::InvalidInput`].
pub fn write(mut out: impl Write, model: &Model, format: Format) -> io::Result<Written> {
    let starts = model.constant_starts();
    let keeps_start = |species: &Species| match (format, starts[species.index()]) {
        (Format::BooleanNet, _) | (Format::Sbml, Some(_)) => true,
        (_, start) => start.is_some() && model.rule(*species).is_none(),
    };
    let ranked = model.rules().any(|(species, _)| model.rank(species) != 1);
    let lost_starts = ranked && format != Format::BooleanNet
        || !model.starts().iter().flat_map(|start| &start.species).all(keeps_start);

    let mut written = Written { lost_starts, ..Written::default() };
    match format {
        Format::BoolNet => written.renamed = boolnet::write(out, model)?,
        Format::BooleanNet => written.renamed = booleannet::write(out, model)?,
        Format::Sbml => written.renamed = sbml::write(out, model)?,
        Format::Sif | Format::Networks => {
            let expanded =
                clauses::expand(model).map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
            let catalog = &expanded.catalog;
            if format == Format::Sif {
                let prior;
                (prior, written.renamed) = gates::with_gates(catalog);
                sif::write(out, &prior)?;
            } else {
                let all: crate::model::Network = catalog.iter().map(|(id, _)| id).collect();
                let mut writer = networks::Writer::new(&mut out, catalog, &["size"], true)?;
                writer.row(all.clauses(), &[&catalog.size(&all)])?;
                writer.finish()?;
            }
            written.always_on = expanded.always_on;
        }
    }
    Ok(written)
}
