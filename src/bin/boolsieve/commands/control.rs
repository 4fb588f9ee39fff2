//! `control`: the interventions that reach goals in every network.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use boolsieve::control::{ControlOptions, Setting, control};
use boolsieve::formats::experiments::{scenarios, strategies};
use boolsieve::model::Names;
use itertools::Itertools;

use crate::inputs::{read_networks, read_setup};
use crate::session::{Session, Status};

/// How many strategies are printed.
const SHOWN: usize = 10;

/// Find every minimal intervention that reaches the goals in all networks
#[derive(clap::Args, serde::Serialize)]
#[command(
    after_help = "Example:\n  boolsieve control out/networks.csv scenarios.csv --size 3 --druggable mek=-1,pi3k=-1,ras"
)]
pub struct Args {
    /// The networks, as `learn` writes them
    networks: PathBuf,
    /// A row for each scenario, with held values under SC:<species> and goals under SG:<species>
    scenarios: PathBuf,
    /// The most species in a strategy; 0 for no limit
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

/// The results in `control.json`.
#[derive(serde::Serialize)]
struct Summary {
    networks: String,
    scenarios: usize,
    strategies: usize,
    size: Option<usize>,
    complete: bool,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let family = read_networks(session, &args.networks)?;
    let names = family.catalog.names();
    let setup = args.setup.as_deref().map(|path| read_setup(session, path)).transpose()?;
    let scenarios = session.read(&args.scenarios, |bytes| scenarios::read(bytes, &family, setup.as_ref()))?;

    let mut interventions: Vec<_> = if args.druggable.is_empty() {
        names.species().flat_map(Setting::both).collect()
    } else {
        args.druggable.iter().map(|text| druggable(text.trim(), names)).flatten_ok().try_collect()?
    };
    for (allowed, species, flag) in [
        (args.allow_constraints, &scenarios.constrained, "--allow-constraints"),
        (args.allow_goals, &scenarios.goals, "--allow-goals"),
    ] {
        let barred = interventions.extract_if(.., |setting| !allowed && species.contains(&setting.species));
        let barred = barred.map(|setting| names.name(setting.species)).unique().join(", ");
        if !barred.is_empty() && !args.druggable.is_empty() {
            session.warn(format_args!("of the druggable species, these are used only with {flag}: {barred}"));
        }
    }
    let options = ControlOptions { interventions, max_size: (args.size > 0).then_some(args.size), setup };
    let outcome = control(&family, &scenarios.rows, &options, &session.context).map_err(|partial| {
        anyhow!(
            "{}: {partial}; give the whole family, as `learn` lists it in networks.csv",
            args.networks.display()
        )
    })?;
    let found = outcome.value();

    let mut output = session.output("control");
    output.write("strategies.csv", |out| strategies::write(out, names, found, &scenarios.goals))?;
    output.write("stats-strategies.csv", |out| strategies::write_statistics(out, names, found))?;
    let results = Summary {
        networks: family.networks().to_string(),
        scenarios: scenarios.rows.len(),
        strategies: found.len(),
        size: found.first().map(Vec::len),
        complete: outcome.is_proved(),
    };
    output.finish(session, args, results)?;

    match &found[..] {
        [] if outcome.is_proved() => {
            session.say(format_args!("No strategy reaches every goal in every network. {}", advice(args)))
        }
        [] => {}
        [only] if only.is_empty() => session.say("Every network reaches every goal with nothing held."),
        _ => print(found, names, session),
    }
    if !outcome.is_proved() {
        session.say("The search was stopped, so strategies may be missing.");
    }
    Ok(Status::done_if(outcome.is_proved()))
}

fn druggable(text: &str, names: &Names) -> Result<Vec<Setting>> {
    let (name, way) = match text.rsplit_once('=') {
        Some((name, way @ ("1" | "-1"))) if names.get(text).is_none() => (name, Some(way == "1")),
        _ => (text, None),
    };
    let species = names.resolve(name).map_err(|unknown| {
        anyhow!("--druggable: {unknown}; name species of the networks, as NAME, NAME=1 or NAME=-1")
    })?;
    Ok(Setting::both(species).into_iter().filter(|setting| way.is_none_or(|on| on == setting.on)).collect())
}

fn advice(args: &Args) -> String {
    let ways = [
        (args.size > 0, "a larger --size"),
        (!args.druggable.is_empty(), "more --druggable species"),
        (!args.allow_constraints, "--allow-constraints"),
        (!args.allow_goals, "--allow-goals"),
        (args.setup.is_none(), "--setup (so that a species without a clause is off)"),
        (true, "fewer scenarios or goals"),
    ];
    format!("Try {}.", ways.iter().filter(|way| way.0).map(|way| way.1).join(", or "))
}

fn print(found: &[Vec<Setting>], names: &Names, session: &Session) {
    session.say(format_args!("Minimal strategies that reach every goal in every network: {}", found.len()));
    let rows = found.iter().take(SHOWN).zip(1..).map(|(strategy, number)| {
        let held = |on| {
            strategy
                .iter()
                .filter(|setting| setting.on == on)
                .map(|setting| names.name(setting.species))
                .join(", ")
        };
        vec![number.to_string(), held(true), held(false)]
    });
    session.terminal.table(&["Strategy", "Hold on", "Hold off"], rows);
    if found.len() > SHOWN {
        session.say(format_args!("The other {} are in strategies.csv.", found.len() - SHOWN));
    }
}
