//! `convert`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use boolsieve::formats::convert::{self, Content, Format, Written};
use boolsieve::formats::feedback::Models;
use boolsieve::model::Setup;
use boolsieve::model::feedback::Model;
use boolsieve::words::{counted, list};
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
    /// SIF, BoolNet, BooleanNet, SBML-qual, a file of networks or a models.csv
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

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let setup = args.setup.as_deref().map(|path| inputs::read_setup(session, path)).transpose()?;
    let model = read(args, session, setup.as_ref())?;
    ensure!(
        !model.names().is_empty(),
        "{}: the network is empty, so there is nothing to write",
        args.file.display()
    );

    let (mut output, mut renamed) = (session.output("convert"), Vec::new());
    let files = args.to.iter().unique().map(|target| target.file()).collect_vec();
    for &(format, name) in &files {
        let written = output.write(name, |out| convert::write(out, &model, format))?;
        warn_of_changes(session, name, &written);
        renamed.extend(written.renamed.iter().map(
            |new| serde_json::json!({ "file": name, "original": new.original, "written": new.written }),
        ));
    }
    let (species, rules) = (model.names().len(), model.rules().count());
    output.finish(
        session,
        args,
        serde_json::json!({ "species": species, "rules": rules, "renamed": renamed }),
    )?;
    let paths = files.iter().map(|(_, name)| session.out.join(name).display().to_string()).join(", ");
    session.say(format_args!("Wrote {species} species, {rules} of them with a rule, to {paths}"));
    Ok(Status::Done)
}

/// The model to write.
fn read(args: &Args, session: &mut Session, setup: Option<&Setup>) -> Result<Model> {
    let (options, only_edges) = (args.prior.options()?, args.edges || args.max_path.is_some());
    let content = session.read(&args.file, |bytes| match args.row {
        None if only_edges => convert::read_prior(bytes, &options).map(Content::Prior),
        _ => convert::read(bytes, &options),
    })?;
    let mut prior = match content {
        Content::Prior(prior) => prior,
        Content::Models(models) if only_edges => {
            choose(&models, args.row, setup).in_file(&args.file)?.to_prior()
        }
        Content::Models(models) => return choose(&models, args.row, setup).in_file(&args.file),
    };
    if let Some((setup, length)) = setup.zip(args.max_path) {
        let lacking = setup.species().unique().filter(|name| prior.names().get(name).is_none()).collect_vec();
        if !lacking.is_empty() {
            session.warn(format_args!("species of the setup that are not in the prior: {}", list(lacking)));
        }
        prior = inputs::cut(session, &prior, setup, length);
        ensure!(prior.edges().len() > 0, "no path from a cue to a readout is that short; raise --max-path");
    }
    let model = convert::prior_model(&prior).in_file(&args.file)?;
    if args.edges {
        return Ok(convert::prior_model(&model.to_prior())?);
    }
    Ok(model)
}

fn choose(models: &Models, row: Option<NonZeroUsize>, setup: Option<&Setup>) -> Result<Model> {
    let count = models.count();
    let index = row.map(|row| row.get() - 1).or((count == 1).then_some(0));
    let model = index.and_then(|index| match models {
        Models::Clauses(family) => {
            Some(convert::network_model(&family.catalog, &family.members.get(index)?.network, setup))
        }
        _ => models.get(index),
    });
    model.ok_or_else(|| {
        anyhow!(
            "the file has {}; choose one with --row, or take the edges of all with --edges",
            counted(count, "row")
        )
    })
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
