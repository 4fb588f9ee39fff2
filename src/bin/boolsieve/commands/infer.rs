//! `infer`: the networks with feedback that fit some conditions best.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use boolsieve::Share;
use boolsieve::formats::feedback::{Vocabulary, constraints};
use boolsieve::infer::{Findings, Genetic, Search, SearchOptions, Signs, Space, search};
use boolsieve::model::Names;
use boolsieve::model::feedback::Conditions;
use boolsieve::words::brief;
use num_bigint::BigUint;
use serde::Serialize;

use super::feedback::{ConditionArgs, ScoringArgs};
use crate::inputs::PriorArgs;
use crate::session::{InFile, Session, Status};
use crate::shard::{Shard, ShardArgs, Shards};
use crate::values::positive;

/// Infer the rules of a network with feedback
///
/// Searches every AND/OR/NOT rule over each species' candidate regulators, and writes the networks
/// with the best p-score to models.csv, and how often each rule occurs among them to rules.csv.
#[derive(clap::Args, Serialize)]
#[command(
    allow_missing_positional = true,
    after_help = "Example:\n  boolsieve infer nine-prior.sif three-readouts.csv"
)]
pub struct Args {
    /// The candidate regulators, as SIF [default: each species in CONDITIONS may regulate every other]
    #[serde(skip)]
    prior: Option<PathBuf>,
    /// A table of conditions with expected values, or a MIDAS file
    #[serde(skip)]
    conditions: PathBuf,
    /// How to search [default: exhaustive, if that is affordable]
    #[arg(long, value_enum)]
    search: Option<Method>,
    /// The most networks to list; counts and frequencies cover all that are found
    #[arg(long, value_name = "N", default_value_t = SearchOptions::default().max_models, value_parser = positive)]
    max_models: usize,
    /// Refuse an exhaustive search of more networks than this
    #[arg(long, value_name = "N", default_value = "1e18")]
    max_space: f64,
    #[command(flatten)]
    #[serde(skip)]
    shard: ShardArgs,
    #[command(flatten)]
    #[serde(flatten)]
    space: SpaceArgs,
    #[command(flatten)]
    #[serde(flatten)]
    genetic: GeneticArgs,
    #[command(flatten)]
    #[serde(flatten)]
    scoring: ScoringArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: ConditionArgs,
    #[command(flatten)]
    #[serde(flatten)]
    relations: PriorArgs,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    /// Account for every network
    Exhaustive,
    /// Evolve populations of networks
    Genetic,
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "The space of rules")]
struct SpaceArgs {
    /// Allow each regulator only the signs that it has in the prior
    #[arg(long, requires = "prior")]
    signs: bool,
    /// Forbid "no rule" for every species that has a candidate regulator
    #[arg(long)]
    require_rules: bool,
    /// The most regulators in one rule
    #[arg(long, value_name = "K", value_parser = positive)]
    max_regulators: Option<usize>,
    /// A table `species,constraint,value,sign` that fixes rules, and allows, forbids or requires regulators
    #[arg(long, value_name = "CSV")]
    #[serde(skip)]
    constraints: Option<PathBuf>,
}

#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "The genetic search")]
struct GeneticArgs {
    /// Networks in a generation
    #[arg(long, value_name = "N", default_value_t = Genetic::default().population, value_parser = positive)]
    population: usize,
    /// Generations in a run
    #[arg(long, value_name = "N", default_value_t = Genetic::default().generations, value_parser = positive)]
    generations: usize,
    /// Independent runs, which shards divide among themselves
    #[arg(long, value_name = "N", default_value_t = Genetic::default().runs, value_parser = positive)]
    runs: usize,
    /// Probability that one gene of a child is drawn afresh
    #[arg(long, value_name = "RATE", default_value_t = Genetic::default().mutation)]
    mutation: f64,
    /// Each parent is the fittest of this many
    #[arg(long, value_name = "N", default_value_t = Genetic::default().tournament, value_parser = positive)]
    tournament: usize,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let shard = args.shard.resolve()?;
    let (space, conditions) = read(args, session)?;
    let counts = space.rule_counts();
    let (networks, rules): (BigUint, BigUint) = (counts.iter().product(), counts.iter().sum());
    session.say(format_args!(
        "The space has {} networks: {} rules for {} species.",
        brief(&networks),
        brief(&rules),
        counts.len()
    ));

    let GeneticArgs { population, generations, runs, mutation, tournament } = args.genetic;
    let options = SearchOptions {
        search: args.search.map(|method| match method {
            Method::Exhaustive => Search::Exhaustive,
            Method::Genetic => Search::Genetic,
        }),
        scoring: args.scoring.scoring(),
        genetic: Genetic { population, generations, runs, mutation, tournament },
        max_models: args.max_models,
        max_space: args.max_space,
    };
    let findings =
        search(&space, &conditions, &options, shard.map_or(Share::ALL, Shard::share), &session.context)?;
    let Some(shard) = shard else { return write(&findings, args, session) };
    if findings.search() == Search::Genetic && shard.count > runs {
        session
            .warn(format_args!("{runs} runs leave some of the {0} shards idle; use --runs {0}", shard.count));
    }
    shard.save(session, "infer", args, &findings, Status::done_if(findings.is_finished()))
}

/// Joins the shards of a search.
pub fn merge(shards: &Shards, session: &mut Session) -> Result<Status> {
    let mut pieces = shards.pieces::<Findings>();
    let mut findings = pieces.next().context("there is no shard")??;
    for piece in pieces {
        findings.merge(piece?)?;
    }
    write(&findings, shards.options(), session)
}

fn read(args: &Args, session: &mut Session) -> Result<(Space, Conditions)> {
    let (mut space, conditions) = if let Some(path) = &args.prior {
        let prior = args.relations.read(session, path)?;
        let signs = if args.space.signs { Signs::Enforced } else { Signs::Preferred };
        let space = Space::from_prior(&prior, signs).in_file(path)?;
        let conditions =
            args.reading.read(session, &args.conditions, Vocabulary::Prior(&prior, &space.names()))?;
        (space, conditions)
    } else {
        let mut names = Names::default();
        let conditions = args.reading.read(session, &args.conditions, Vocabulary::Open(&mut names))?;
        (Space::unrestricted(&names)?, conditions)
    };
    if let Some(path) = &args.space.constraints {
        session.read(path, |bytes| constraints::apply(bytes, &mut space))?;
    }
    if args.space.require_rules {
        space.require_rules();
    }
    args.space.max_regulators.into_iter().for_each(|most| space.limit_regulators(most));
    Ok((space, conditions))
}

fn write(findings: &Findings, options: &impl Serialize, session: &mut Session) -> Result<Status> {
    let found = findings.summarize()?;
    session.conclude(|folder| folder.save_inference(found.value(), options))
}
