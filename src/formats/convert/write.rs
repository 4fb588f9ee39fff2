//! Writing a model in any format, with what that format could not hold.

use std::io::{self, Write};

use super::{Conversion, clauses, gates};
use crate::Context;
use crate::formats::feedback::{booleannet, boolnet};
use crate::formats::{Error, Renamed, networks, sbml, sif};
use crate::model::{Network, Species};

/// A format that can be written.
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

impl Conversion {
    /// Writes the model in `format`, unless that cannot hold one of its rules.
    pub fn write(&self, out: impl Write, format: Format, context: &Context) -> Result<Written, Error> {
        let (model, out) = (&self.model, Stoppable { out, context, writes: 0 });
        let mut written = Written { lost_starts: self.loses_starts(format), ..Written::default() };
        let renamed = match format {
            Format::BoolNet => boolnet::write(out, model),
            Format::BooleanNet => booleannet::write(out, model),
            Format::Sbml => sbml::write(out, model),
            Format::Sif | Format::Networks => {
                let catalog;
                (catalog, written.always_on) = clauses::expand(model, self.signs, context)?;
                if format == Format::Sif {
                    let (prior, renamed) = gates::with_gates(&catalog, context)?;
                    sif::write(out, &prior).map(|more| [renamed, more].concat())
                } else {
                    let all: Network = catalog.ids().collect();
                    networks::Writer::new(out, &catalog, &["size"], networks::Completeness::Complete)
                        .and_then(|mut writer| {
                            writer.row(all.clauses(), &[&catalog.size(&all)])?;
                            writer.finish().map(|()| Vec::new())
                        })
                }
            }
        };
        written.renamed =
            renamed.map_err(|error| context.check().map_or_else(Error::from, |()| Error::new(error)))?;
        Ok(written)
    }

    fn loses_starts(&self, format: Format) -> bool {
        let (model, starts) = (&self.model, self.model.constant_starts());
        let keeps_start = |species: &Species| {
            starts[species.index()].is_some() && (format == Format::Sbml || model.rule(*species).is_none())
        };
        let ranked = model.rules().any(|(species, _)| model.rank(species) != 1);
        format != Format::BooleanNet
            && (ranked || !model.starts().iter().flat_map(|start| &start.species).all(keeps_start))
    }
}

/// Fails once its context says to stop, which so ends the writer of any format.
struct Stoppable<'a, W> {
    out: W,
    context: &'a Context,
    writes: usize,
}

impl<W: Write> Write for Stoppable<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.writes.is_multiple_of(1024) {
            self.context.check().map_err(io::Error::other)?;
        }
        self.writes += 1;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
