//! `visualize`: draw the files of other commands.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use boolsieve::formats;
use boolsieve::model::{ClauseId, Dataset, Family, Setup};
use boolsieve::prepare::Compression;
use boolsieve::report::{Figure, Graph, figures, saved};
use boolsieve::results::Output;
use boolsieve::score::{Assessment, Discretization};
use boolsieve::words::{counted, list};
use itertools::Itertools;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::inputs::{DataArgs, PriorArgs, read_networks, read_setup};
use crate::session::{InFile, Session, Status};
use crate::values::{from_minus_one, positive};

/// The most networks that are drawn one by one.
const MAX_SAMPLE: usize = 10_000;

/// Draw a prior, networks and the files of other commands, as SVG and DOT
#[derive(clap::Args, serde::Serialize)]
#[command(
    group = clap::ArgGroup::new("drawn").required(true).multiple(true),
    group = clap::ArgGroup::new("scored").args(["networks", "behaviors"]).multiple(true),
    after_help = "Example:\n  boolsieve visualize --pkn prior.sif --setup out/setup.json --networks out/networks.csv"
)]
pub struct Args {
    /// A prior network (SIF); with --setup, it is also drawn compressed
    #[arg(long, value_name = "SIF", group = "drawn", visible_alias = "prior")]
    pkn: Option<PathBuf>,
    /// The stimuli, inhibitors and readouts (setup.json), to mark them
    #[arg(long, value_name = "JSON")]
    setup: Option<PathBuf>,
    /// Networks, as `learn` writes them
    #[arg(long, value_name = "CSV", group = "drawn")]
    networks: Option<PathBuf>,
    /// Also draw how the networks or behaviours fit these measurements
    #[arg(long, num_args = 2, value_names = ["DATA", "TIME"], action = clap::ArgAction::Set, requires = "scored")]
    midas: Option<Vec<String>>,
    /// Also draw this many of the networks one by one: 0 for all, -1 for none
    #[arg(long, value_name = "R", default_value_t = -1, allow_negative_numbers = true)]
    #[arg(value_parser = from_minus_one)]
    sample: i64,
    /// The seed from which that sample is drawn
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The frequencies of clauses (stats-networks.csv)
    #[arg(long, value_name = "CSV", group = "drawn")]
    stats_networks: Option<PathBuf>,
    /// Behaviours, as `classify` writes them
    #[arg(long, value_name = "CSV", group = "drawn")]
    behaviors: Option<PathBuf>,
    /// Designs, as `design` writes them
    #[arg(long, value_name = "CSV", group = "drawn")]
    designs: Option<PathBuf>,
    /// The most designs to draw
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = positive)]
    max_designs: usize,
    /// Predictions, as `predict` writes them
    #[arg(long, value_name = "CSV", group = "drawn")]
    predictions: Option<PathBuf>,
    /// Strategies, as `control` writes them
    #[arg(long, value_name = "CSV", group = "drawn")]
    strategies: Option<PathBuf>,
    /// The frequencies of interventions (stats-strategies.csv)
    #[arg(long, value_name = "CSV", group = "drawn")]
    stats_strategies: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    data: DataArgs,
    #[command(flatten)]
    #[serde(flatten)]
    relations: PriorArgs,
}

/// The results in `visualize.json`.
#[derive(serde::Serialize)]
struct Summary {
    files: usize,
    complete: bool,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    ensure!(args.sample < 0 || args.networks.is_some(), "--sample draws from --networks; give that too");
    let given = args.setup.as_deref().map(|path| read_setup(session, path)).transpose()?;
    let setup = given.clone().unwrap_or_default();
    let mut pictures = Pictures { output: session.output("visualize"), session, complete: true };

    if let Some(path) = &args.pkn {
        let prior = args.relations.read(pictures.session, path)?;
        pictures.graph("pkn", &Graph::of_prior(&prior, &setup, None))?;
        if given.is_some() {
            let compression = Compression::new(&prior, &setup);
            pictures.graph("pkn-zip", &Graph::of_prior(compression.prior(), &setup, None))?;
        }
    }
    for (name, path) in [("networks", &args.networks), ("behaviors", &args.behaviors)] {
        let Some(path) = path else { continue };
        let family = read_networks(pictures.session, path)?;
        let dataset =
            args.data.read_pair(pictures.session, args.midas.as_deref(), &family.catalog, given.as_ref())?;
        let setup = dataset.as_ref().map_or(&setup, Dataset::setup);
        let shares = family.clause_shares();
        pictures.figure(&format!("{name}-heatmap"), &figures::clause_table(&family, &shares))?;
        if name == "networks" {
            pictures.networks(&family, &shares, setup, args)?;
        } else {
            pictures.figure("behaviors-distribution", &figures::behavior_sizes(&family))?;
        }
        if let Some(dataset) = &dataset {
            pictures.fit(name, &family, dataset).in_file(path)?;
        }
    }
    if let Some(path) = &args.designs {
        let designs = pictures.session.read(path, |bytes| saved::designs(bytes, &setup, args.max_designs))?;
        if designs.is_empty() {
            pictures.session.warn(format_args!("{}: there is no design to draw", path.display()));
        }
        designs.iter().try_for_each(|(id, figure)| pictures.figure(&format!("design-{id}"), figure))?;
    }
    type Draw<'a> = &'a dyn Fn(&[u8]) -> Result<Figure, formats::Error>;
    let tables: [(_, _, Draw<'_>); 4] = [
        ("mappings-frequency", &args.stats_networks, &|bytes| {
            saved::frequencies(bytes, "mapping", "networks")
        }),
        ("predictions-heatmap", &args.predictions, &|bytes| saved::predictions(bytes, &setup)),
        ("strategies-heatmap", &args.strategies, &saved::strategies),
        ("interventions-frequency", &args.stats_strategies, &|bytes| {
            saved::frequencies(bytes, "intervention", "strategies")
        }),
    ];
    for (name, path, draw) in tables {
        let Some(path) = path else { continue };
        let figure = pictures.session.read(path, draw)?;
        pictures.figure(name, &figure)?;
    }

    let Pictures { output, complete, .. } = pictures;
    let files = output.records().into_iter().map(|record| record.path).collect_vec();
    output.finish(session, args, Summary { files: files.len(), complete })?;
    let names = list(&files);
    session.say(format_args!("Wrote {} to {}: {names}", counted(files.len(), "file"), session.out.display()));
    Ok(Status::done_if(complete))
}

/// The pictures so far.
struct Pictures<'a> {
    session: &'a mut Session,
    output: Output,
    /// False once a limit has cost a picture.
    complete: bool,
}

impl Pictures<'_> {
    fn figure(&mut self, name: &str, figure: &Figure) -> Result<()> {
        Ok(self.output.write(&format!("{name}.svg"), |out| writeln!(out, "{figure}"))?)
    }

    fn graph(&mut self, name: &str, graph: &Graph) -> Result<()> {
        self.output.write(&format!("{name}.dot"), |out| graph.write_dot(out))?;
        match graph.draw(&self.session.context) {
            Ok(figure) => self.figure(name, &figure)?,
            Err(error) => {
                self.complete = false;
                self.session.warn(format_args!(
                    "there is no {name}.svg, since {error}; Graphviz can draw {name}.dot"
                ));
            }
        }
        Ok(())
    }

    fn networks(
        &mut self,
        family: &Family,
        shares: &[(ClauseId, f64)],
        setup: &Setup,
        args: &Args,
    ) -> Result<()> {
        let Family { catalog, members, .. } = family;
        let size = match usize::try_from(args.sample) {
            Ok(0) => members.len(),
            size => size.unwrap_or(0).min(members.len()),
        };
        ensure!(
            size <= MAX_SAMPLE,
            "{size} networks are past the limit of {MAX_SAMPLE} pictures; lower --sample"
        );
        let union = shares.iter().map(|&(id, share)| (id, Some(share)));
        self.graph("networks-union", &Graph::of_clauses(catalog, setup, union))?;
        let sizes = members.iter().map(|member| (catalog.size(&member.network) as f64, member.weight));
        self.figure("networks-distribution", &figures::distribution("size", sizes))?;

        let mut random = Xoshiro256PlusPlus::seed_from_u64(args.seed);
        for row in rand::seq::index::sample(&mut random, members.len(), size).into_iter().sorted() {
            if self.session.context.check().is_err() {
                self.complete = false;
                self.session.warn("stopped before every network of the sample was drawn");
                break;
            }
            let clauses = members[row].network.clauses().iter().map(|&id| (id, None));
            self.graph(&format!("network-{row}"), &Graph::of_clauses(catalog, setup, clauses))?;
        }
        Ok(())
    }

    fn fit(&mut self, name: &str, family: &Family, dataset: &Dataset) -> Result<()> {
        let assessment = Assessment::new(family, dataset, Discretization::default(), &self.session.context)?;
        let Ok(assessment) = assessment.proved() else {
            self.complete = false;
            self.session.warn(format_args!("stopped before the {name} were scored"));
            return Ok(());
        };
        let fits =
            assessment.scores.iter().zip(&family.members).map(|(score, member)| (score.mse, member.weight));
        self.figure(&format!("{name}-mse"), &figures::distribution("MSE", fits))?;
        self.figure(&format!("{name}-fit"), &figures::fit(dataset, &assessment.residuals))
    }
}
