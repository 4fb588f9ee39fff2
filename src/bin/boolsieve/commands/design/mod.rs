//! `design`: the experiments that tell behaviours apart, for either dynamics.

mod flags;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use boolsieve::design::{Error, Objective, Plan};
use boolsieve::model::Family;
use itertools::Itertools;

pub use flags::DesignArgs;

use super::feedback::{self, DynamicsArgs, HoldArgs};
use crate::inputs::{DataArgs, read_networks, read_with_setup};
use crate::session::{InFile, Session, Status};

/// Find the fewest experiments that tell behaviours apart
#[derive(clap::Args, serde::Serialize)]
#[command(
    after_help = "Example:\n  boolsieve design out/behaviors.csv out/setup.json --stimuli 3 --inhibitors 2"
)]
// Only the conditions of measurements are read here, never their doses or values.
#[command(mut_arg("clip", |flag| flag.hide(true)), mut_arg("any_dose", |flag| flag.hide(true)))]
pub struct Args {
    /// A network for each behaviour, as `classify` writes them; with --dynamics async, models
    behaviors: PathBuf,
    /// The stimuli, inhibitors and readouts (setup.json); with --dynamics async, a table of conditions
    setup: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    design: DesignArgs,
    /// The whole family, as `learn` writes it, which --suggest tries to split
    #[arg(long, value_name = "CSV", requires = "suggest", required_if_eq("suggest", "true"), help_heading = flags::HEADING)]
    networks: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    data: DataArgs,
    #[command(flatten)]
    #[serde(flatten)]
    dynamics: DynamicsArgs,
    #[command(flatten)]
    #[serde(flatten)]
    hold: HoldArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let (plan, files) = (args.design.plan(Objective::Differences), [&*args.behaviors, &args.setup]);
    let (proposal, classified) = if args.dynamics.has_feedback() {
        if let Some(flag) = args.design.about_cues() {
            bail!(
                "{flag} does not apply to networks with feedback; choose the candidates with --hold and --holdable"
            );
        }
        let behaviors = feedback::group(session, files, &args.dynamics, &args.hold)?;
        let proposal = behaviors.value().propose(&plan, &session.context).map_err(|error| match error {
            Error::TooManyBehaviors(count) => anyhow!(
                "{count} behaviours are too many to design for; list fewer models with `infer --max-models 1000`, \
                 which spreads them over all that fit, or lower --hold"
            ),
            other => other.into(),
        })?;
        (proposal, Some(behaviors))
    } else {
        let (behaviors, setup) = read_with_setup(session, files)?;
        let networks =
            args.networks.as_deref().map(|path| read_family(session, path, &behaviors)).transpose()?;
        let candidates = args.design.candidates(session, &behaviors.catalog, &setup, &args.data)?;
        let mut proposal = Plan { candidates, ..plan }
            .propose(&behaviors, &setup, &session.context)
            .in_file(&args.behaviors)?;
        if let (Some(networks), Some(path)) = (networks, &args.networks) {
            proposal.suggest(&networks, &session.context).in_file(path)?;
        }
        (proposal, None)
    };
    session.conclude(|folder| folder.save_proposal(&proposal, classified.as_ref(), args))
}

/// Reads the family that `behaviors` came from, and refuses any other list.
fn read_family(session: &mut Session, path: &Path, behaviors: &Family) -> Result<Family> {
    let family = read_networks(session, path)?;
    let is_whole = family.members.iter().all(|member| member.weight == 1);
    // A capped list may lack a representative, but no list of the family lacks the columns for it.
    let columns = family.catalog.iter().map(|(id, _)| family.catalog.name(id)).collect_vec();
    let first = behaviors.members.iter().take(1).flat_map(|member| member.network.clauses());
    let mut clauses = first.map(|&id| behaviors.catalog.name(id));
    ensure!(
        is_whole && !family.members.is_empty() && clauses.all(|name| columns.contains(&name)),
        "{} is not the family of these behaviours; give --networks the networks.csv that they were classified from",
        path.display()
    );
    Ok(family)
}
