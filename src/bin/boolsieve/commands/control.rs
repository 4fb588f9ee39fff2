//! `control`: the interventions that reach a goal.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use boolsieve::control::{Aim, Allowed, Scenarios};
use boolsieve::ensemble::Ensemble;
use boolsieve::formats::experiments::scenarios;

use crate::inputs::{read_networks, read_setup};
use crate::session::{Session, Status};

/// Find the interventions that reach a goal
///
/// From a results folder of `run` or `cohorts`, they are ranked by their probability of reaching it.
/// From a family of networks, they are all the minimal ones that reach it in every network.
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Examples:\n  boolsieve control out scenarios.csv\n  \
                        boolsieve control out/cohort-1 --like out/cohort-2\n  \
                        boolsieve control out/networks.csv scenarios.csv --size 3 --druggable mek=-1,pi3k=-1,ras")]
pub struct Args {
    /// A results folder, or the networks as `learn` writes them
    #[arg(value_name = "DIR|NETWORKS")]
    networks: PathBuf,
    /// A row for each scenario, with held values under SC:<species> and goals under SG:<species>
    #[arg(required_unless_present = "like")]
    scenarios: Option<PathBuf>,
    /// In place of scenarios, aim to behave like the model in this results folder
    #[arg(long, value_name = "DIR", conflicts_with = "scenarios")]
    like: Option<PathBuf>,
    /// The most species in a strategy; 0 means no limit for a family, and 3 for fitted levels
    #[arg(long, value_name = "M", default_value_t = 0)]
    size: usize,
    /// Let strategies hold species that have an SC: column
    #[arg(long)]
    allow_constraints: bool,
    /// Let strategies hold species that have an SG: column
    #[arg(long)]
    allow_goals: bool,
    /// Hold only these species: NAME either way, NAME=-1 only off, NAME=1 only on
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    druggable: Vec<String>,
    /// With a setup.json, a species that has no clause and is no stimulus is off, not unknown
    #[arg(long, value_name = "JSON")]
    setup: Option<PathBuf>,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let allowed = Allowed {
        druggable: args.druggable.clone(),
        constraints: args.allow_constraints,
        goals: args.allow_goals,
        max_size: (args.size > 0).then_some(args.size),
    };
    let is_folder = args.networks.is_dir();
    ensure!(!is_folder || args.setup.is_none(), "a results folder has its own setup; leave --setup out");
    if let Some(ensemble) = session.open_ensemble(&args.networks)? {
        return rank(args, session, &ensemble, &allowed);
    }
    let path = args.scenarios.as_ref().with_context(|| needs_fitted_levels(&args.networks))?;
    let (source, setup) = if is_folder {
        (args.networks.join("networks.csv"), Some(session.open_setup(&args.networks)?))
    } else {
        (args.networks.clone(), args.setup.as_deref().map(|path| read_setup(session, path)).transpose()?)
    };
    let family = read_networks(session, &source)?;
    let scenarios = session.read(path, |bytes| scenarios::read(bytes, &family, setup.as_ref()))?;
    session.conclude(|folder| folder.save_strategies(&source, &family, setup, &scenarios, &allowed, args))
}

fn rank(args: &Args, session: &mut Session, ensemble: &Ensemble, allowed: &Allowed) -> Result<Status> {
    let (scenarios, aim) = if let Some(folder) = &args.like {
        let other = session.open_ensemble(folder)?.with_context(|| needs_fitted_levels(folder))?;
        (Scenarios::like(ensemble, &other), Aim::Halve)
    } else {
        let path = args.scenarios.as_ref().context("give SCENARIOS or --like")?;
        (session.read(path, |bytes| scenarios::read_for(bytes, ensemble))?, Aim::Every)
    };
    session.warn_of_unpredicted(&args.networks, ensemble, &scenarios)?;
    session.conclude(|folder| folder.save_ranking(ensemble, &scenarios, aim, allowed, args))
}

fn needs_fitted_levels(path: &Path) -> String {
    format!("--like needs two results folders with fitted levels, and {} is none", path.display())
}
