//! The flags that say what is to be learned, which `learn`, `run` and `score` share.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use boolsieve::ensemble::{self, EnsembleOptions};
use boolsieve::formats::networks::parse_clause;
use boolsieve::learn::{self, Cutoff, Problem, Tolerance};
use boolsieve::model::{Catalog, Sign};
use boolsieve::prepare::{ClauseOptions, CompressionOrder, Statement};
use boolsieve::score::{Assessment, Discretization, MAX_FACTOR, Rounding, Score};
use boolsieve::study::{self, EdgeAnalysis, Round};
use itertools::Itertools;
use serde::Serialize;

use super::LevelsArgs;
use crate::inputs::{StudyArgs, read_networks};
use crate::session::{InFile, Session};
use crate::values::{Choices, non_negative, one_of};

pub const HEADING: &str = "Learning";

fn statement(text: &str) -> Result<Statement> {
    if text.contains("<-") {
        let mut catalog = Catalog::default();
        let clause = parse_clause(text, &mut catalog)?;
        let name = |species| catalog.names().name(species).to_owned();
        let regulators = clause.regulators.iter().map(|regulator| (name(regulator.species), regulator.sign));
        return Ok(Statement::Clause { target: name(clause.target), regulators: regulators.collect() });
    }
    for (arrow, sign) in [("->", Sign::Positive), ("-|", Sign::Negative)] {
        if let Some((source, target)) = text.split_once(arrow) {
            return Ok(Statement::Edge { source: source.trim().into(), sign, target: target.trim().into() });
        }
    }
    bail!("write an edge as 'a->b' or 'a-|b', or a clause as 'd<-a+!c', in quotes")
}

fn checked_statement(text: &str) -> Result<String> {
    statement(text).map(|_| text.to_owned())
}

const ROUNDINGS: Choices<Rounding> = &[
    ("round", Rounding::Round, "To the nearest integer, with ties to even"),
    ("floor", Rounding::Floor, "Down"),
    ("ceil", Rounding::Ceil, "Up"),
];

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Order {
    /// By their place in the graph, so that names do not matter
    Graph,
    /// Once each, by name, as caspo does
    Caspo,
}

/// Which networks are admissible, and how they are scored.
#[derive(clap::Args, Serialize)]
pub struct ProblemArgs {
    /// The most regulators in one clause; 0 means no limit
    #[arg(long, value_name = "L", default_value_t = 0, help_heading = HEADING)]
    length: usize,
    /// The order in which species that are neither cued nor measured are removed
    #[arg(long, value_enum, default_value_t = Order::Graph, value_name = "ORDER", help_heading = HEADING)]
    compression: Order,
    /// The integer that stands for a value of 1 in the RSS
    #[arg(long, value_name = "D", default_value_t = Discretization::default().factor, help_heading = HEADING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_FACTOR)))]
    factor: u32,
    /// How a scaled value becomes an integer
    #[arg(long, value_parser = one_of(ROUNDINGS), default_value = "round", value_name = "HOW", help_heading = HEADING)]
    discretization: Rounding,
    /// An edge ('a->b', 'a-|b') or clause ('d<-a+!c') that every network must have; can be repeated
    #[arg(long, value_name = "EDGE|CLAUSE", value_parser = checked_statement, help_heading = HEADING)]
    require: Vec<String>,
    /// An edge or clause that no network may have; can be repeated
    #[arg(long, value_name = "EDGE|CLAUSE", value_parser = checked_statement, help_heading = HEADING)]
    forbid: Vec<String>,
    /// Species that are on in every experiment unless inhibited, such as mutants
    #[arg(long, value_name = "SPECIES", value_delimiter = ',', help_heading = HEADING)]
    pub always_on: Vec<String>,
}

impl ProblemArgs {
    pub fn discretization(&self) -> Discretization {
        Discretization { factor: self.factor, rounding: self.discretization }
    }

    pub fn options(&self) -> Result<learn::Options> {
        let clauses = ClauseOptions {
            length: self.length,
            compression: match self.compression {
                Order::Graph => CompressionOrder::Graph,
                Order::Caspo => CompressionOrder::Caspo,
            },
            required: self.require.iter().map(|text| statement(text)).try_collect()?,
            forbidden: self.forbid.iter().map(|text| statement(text)).try_collect()?,
        };
        Ok(learn::Options { clauses, discretization: self.discretization(), ..learn::Options::default() })
    }

    /// Reads a prior and tables of measurements, and makes them ready for a search.
    pub fn round(
        &self,
        session: &mut Session,
        reading: &StudyArgs,
        prior: &Path,
        tables: &[&Path],
        time: Option<f64>,
    ) -> Result<Round> {
        session.abandonable(|session| {
            let inputs = reading.inputs(session, prior, tables, &self.always_on)?;
            match Round::new(&inputs, time, &self.options()?) {
                Ok(round) => Ok(round),
                Err(study::Error::Input(error)) => Err(error.into()),
                Err(error) => Err(error).in_file(prior),
            }
        })
    }

    /// The same with fitted levels.
    pub fn fitted_round(
        &self,
        session: &mut Session,
        reading: &StudyArgs,
        prior: &Path,
        tables: &[&Path],
        options: &EnsembleOptions,
    ) -> Result<Round> {
        let inputs = reading.inputs(session, prior, tables, &self.always_on)?;
        match Round::fitted(&inputs, options, self.discretization(), &session.context) {
            Err(error @ (study::Error::Learn(_) | study::Error::Fit(ensemble::Error::Prior(_)))) => {
                Err(error).in_file(prior)
            }
            Err(study::Error::Input(error)) => Err(error.into()),
            round => Ok(round?),
        }
    }
}

/// How far from the optimum a network may be.
#[derive(clap::Args, Serialize)]
pub struct ToleranceArgs {
    /// The share by which a network's RSS may exceed the least: 0.02 is 2%
    #[arg(long, value_name = "F", value_parser = non_negative, allow_negative_numbers = true, help_heading = HEADING)]
    fit: Option<f64>,
    /// The regulators by which a network may be larger than the optimum
    #[arg(long, value_name = "S", allow_negative_numbers = true, help_heading = HEADING)]
    size: Option<u32>,
}

impl ToleranceArgs {
    /// `None` if neither flag is given.
    pub fn given(&self) -> Option<Tolerance> {
        let tolerance = Tolerance::new(self.fit.unwrap_or(0.0), self.size.unwrap_or(0) as usize);
        (self.fit.is_some() || self.size.is_some()).then_some(tolerance)
    }
}

/// The flags of `learn` that `run` has too.
#[derive(clap::Args, Serialize)]
pub struct LearnArgs {
    #[command(flatten)]
    #[serde(flatten)]
    pub levels: LevelsArgs,
    #[command(flatten)]
    #[serde(flatten)]
    pub tolerance: ToleranceArgs,
    /// The largest MSE of a network, in place of --fit
    #[arg(long, value_name = "MSE", value_parser = non_negative, allow_negative_numbers = true)]
    #[arg(conflicts_with = "fit", help_heading = HEADING)]
    pub max_mse: Option<f64>,
    /// Take the least RSS and size from the best of these networks, instead of searching
    #[arg(long, value_name = "CSV", help_heading = HEADING)]
    pub optimum: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub problem: ProblemArgs,
    /// Say in edges.csv why each unused edge is unused, which takes a search for each
    #[arg(long, help_heading = HEADING)]
    pub explain_edges: bool,
}

impl LearnArgs {
    /// `None` if no flag gives a tolerance.
    pub fn tolerance(&self) -> Option<Cutoff> {
        let tolerance = self.tolerance.given().or(self.max_mse.map(|_| Tolerance::default()))?;
        Some(Cutoff { max_mse: self.max_mse, ..tolerance.into() })
    }

    /// Whether a flag asks about the exact family.
    pub fn is_exact(&self) -> bool {
        self.tolerance().is_some() || self.optimum.is_some() || self.explain_edges
    }

    /// The options of an ensemble, at one `time` or all.
    pub fn ensemble(
        &self,
        session: &mut Session,
        reading: &StudyArgs,
        time: Option<f64>,
        seed: u64,
    ) -> Result<EnsembleOptions> {
        ensure!(self.max_mse.is_none(), "--max-mse is for binary levels; with fitted ones, use --fit");
        Ok(EnsembleOptions {
            time,
            seed,
            ..self.levels.options(session, &reading.prior, self.problem.options()?.clauses)?
        })
    }

    pub fn edges(&self) -> EdgeAnalysis {
        if self.explain_edges { EdgeAnalysis::Explain } else { EdgeAnalysis::Count }
    }

    /// The score of the best network of `--optimum`.
    pub fn anchor(&self, session: &mut Session, problem: &Problem) -> Result<Option<Score>> {
        let Some(path) = &self.optimum else { return Ok(None) };
        let networks = read_networks(session, path)?;
        let scored =
            Assessment::new(&networks, problem.dataset(), self.problem.discretization(), &session.context);
        let scored = scored.in_file(path)?.proved().in_file(path)?;
        let best = scored.best().context("there is no network; leave --optimum out to search for one");
        Ok(Some(scored.scores[best.in_file(path)?]))
    }
}
