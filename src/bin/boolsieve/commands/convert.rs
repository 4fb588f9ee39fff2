//! `convert`: a prior, a model or a learned network in other formats.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use boolsieve::formats::Renamed;
use boolsieve::formats::convert::{Conversion, Format, Selection, Written};
use boolsieve::words::list;
use itertools::Itertools;
use serde::Serialize;

use crate::inputs::{self, PriorArgs};
use crate::session::{InFile, Session, Status};

/// Convert a prior, a model or a learned network to another format
///
/// Writes converted.sif, .bnet, .booleannet, .sbml or .csv. A prior becomes the model in which each
/// species is the OR of its edges. In SIF, an AND goes through a gate such as `and1`.
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  boolsieve convert out/networks.csv --row 1 --to sbml,boolnet")]
pub struct Args {
    /// SIF or a table of edges, BoolNet, BooleanNet, Cell Collective, SBML-qual, a file of networks or a models.csv
    file: PathBuf,
    /// The formats to write
    #[arg(long, value_enum, value_name = "FORMATS", value_delimiter = ',', required = true)]
    to: Vec<Target>,
    /// The row to take, from 1, if FILE is a table of several
    #[arg(long, value_name = "N")]
    row: Option<NonZeroUsize>,
    /// Keep only the signed edges, as a prior: of all rows, unless one is chosen
    #[arg(long)]
    edges: bool,
    /// Keep only the edges on paths of at most N edges from a cue to a readout
    #[arg(long, value_name = "N", requires = "setup")]
    max_path: Option<NonZeroUsize>,
    /// A setup.json: makes its stimuli the only inputs of a learned network, and serves --max-path
    #[arg(long, value_name = "JSON")]
    setup: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    prior: PriorArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Target {
    Sif,
    #[value(alias = "bnet")]
    Boolnet,
    Booleannet,
    #[value(alias = "sbml-qual")]
    Sbml,
    #[value(alias = "csv")]
    Networks,
}

impl Target {
    fn file(self) -> (Format, &'static str) {
        match self {
            Self::Sif => (Format::Sif, "converted.sif"),
            Self::Boolnet => (Format::BoolNet, "converted.bnet"),
            Self::Booleannet => (Format::BooleanNet, "converted.booleannet"),
            Self::Sbml => (Format::Sbml, "converted.sbml"),
            Self::Networks => (Format::Networks, "converted.csv"),
        }
    }
}

/// The keys of `convert.json`.
#[derive(Serialize)]
struct Summary {
    species: usize,
    rules: usize,
    renamed: Vec<RenamedIn>,
}

#[derive(Serialize)]
struct RenamedIn {
    file: &'static str,
    #[serde(flatten)]
    name: Renamed,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let setup = args.setup.as_deref().map(|path| inputs::read_setup(session, path)).transpose()?;
    let selection = Selection { row: args.row, edges: args.edges, setup, max_path: args.max_path };
    let options = args.prior.options()?;
    let conversion = inputs::parse(session, &args.file, |bytes, context| {
        Conversion::read(bytes, &options, &selection, context)
    })?;
    if let Some((length, sizes)) = args.max_path.zip(conversion.cut) {
        inputs::say_what_is_kept(session, length, sizes);
    }

    let (mut output, mut renamed) = (session.output("convert"), Vec::new());
    let files = args.to.iter().unique().map(|target| target.file()).collect_vec();
    for &(format, file) in &files {
        let written = output
            .write(file, |out| Ok(conversion.write(out, format, &session.context)))?
            .in_file(&session.out.join(file))?;
        warn_of_changes(session, file, &written);
        renamed.extend(written.renamed.into_iter().map(|name| RenamedIn { file, name }));
    }
    let (species, rules) = (conversion.model.names().len(), conversion.model.rules().count());
    output.finish(session, args, Summary { species, rules, renamed })?;
    let paths = files.iter().map(|(_, name)| session.out.join(name).display().to_string()).join(", ");
    session.say(format_args!("Wrote {species} species, {rules} of them with a rule, to {paths}"));
    Ok(Status::Done)
}

fn warn_of_changes(session: &mut Session, file: &str, written: &Written) {
    if !written.renamed.is_empty() {
        let changes =
            list(written.renamed.iter().map(|name| format!("`{}` as {}", name.original, name.written)));
        session.warn(format_args!("{file} spells {changes}; convert.json lists every such name"));
    }
    if !written.always_on.is_empty() {
        let names = list(&written.always_on);
        session.warn(format_args!(
            "{file} cannot say that these are always on, so list them under `always_on` in the setup: {names}"
        ));
    }
    if written.lost_starts {
        session.warn(format_args!("{file} leaves out start values or ranks that its format cannot hold"));
    }
}
