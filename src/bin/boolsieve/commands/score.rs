//! `score`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use boolsieve::Outcome;
use boolsieve::formats::results::scores;
use boolsieve::learn::edges::{self, Unexplained};
use boolsieve::model::{Dataset, Family, Setup};
use boolsieve::score::{Assessment, Fit};
use boolsieve::simulate::Wiring;
use boolsieve::validation::Gap;
use boolsieve::words::{counted, grouped, list};
use itertools::Itertools;

use super::feedback::{self, DynamicsArgs, Source};
use super::learn::ProblemArgs;
use crate::inputs::{StudyArgs, check_always_on, read_networks};
use crate::session::{InFile, Session, Status};
use crate::summary::object;
use crate::values::{non_negative, positive};

/// The most readouts in a printed table.
const SHOWN: usize = 5;

/// Score networks on data, and show where they and the prior fail
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Example:\n  boolsieve score out/networks.csv data.csv 30 --prior prior.sif")]
#[command(mut_args(|flag| match flag.get_id().as_str() {
    "length" | "require" | "forbid" | "max_path" => flag.requires("prior"),
    _ => flag,
}))]
pub struct Args {
    /// Networks or behaviours; with --dynamics async, a model
    networks: PathBuf,
    /// The measurements (MIDAS); with --dynamics async, also a table of conditions
    data: PathBuf,
    /// The time point to score [default: the only one after 0]
    #[arg(value_parser = non_negative)]
    time: Option<f64>,
    /// Also list the measurements that no network of this prior can explain
    #[arg(long, value_name = "SIF")]
    prior: Option<PathBuf>,
    /// With --dynamics async, the row to score, from 1, of a table of several models
    #[arg(long, value_name = "N", value_parser = positive)]
    row: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: StudyArgs,
    #[command(flatten)]
    #[serde(flatten)]
    dynamics: DynamicsArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    if args.dynamics.is_async() {
        ensure!(
            args.prior.is_none() && args.problem.always_on.is_empty(),
            "--prior and --always-on are for acyclic networks; leave them out with --dynamics async"
        );
        let StudyArgs { data, setup, .. } = &args.reading;
        let source = Source { path: &args.data, time: args.time, data, setup };
        return feedback::score(session, (&args.networks, args.row), &source, &args.dynamics, args);
    }
    ensure!(args.row.is_none(), "--row is for --dynamics async; without that, every row is scored");
    let family = read_networks(session, &args.networks)?;
    let (dataset, problem) = match &args.prior {
        Some(prior) => {
            let (study, problem) =
                args.problem.read(session, &args.reading, [prior, &args.data], &[], args.time)?;
            (study.dataset, Some(problem))
        }
        None => (read_data(args, session, &family)?, None),
    };
    warn_of_idle_regulators(session, &family, dataset.setup());

    let discretization = args.problem.discretization();
    let outcome =
        Assessment::new(&family, &dataset, discretization, &session.context).in_file(&args.networks)?;
    let (assessment, floor) = (outcome.value(), Fit::new(&dataset, discretization).best_boolean_mse());
    let unexplained = problem.map(|problem| edges::unexplained(&problem, &session.context)).transpose()?;
    let finished = outcome.is_proved() && unexplained.iter().all(Outcome::is_proved);

    let mut output = session.output("score");
    output.write("scores.csv", |out| scores::write(out, &family, &assessment.scores))?;
    output.write("residuals.csv", |out| scores::write_residuals(out, &dataset, &assessment.residuals))?;
    output.write("residuals-by-readout.csv", |out| {
        scores::write_by_readout(out, &dataset, &assessment.by_readout())
    })?;
    output.write("residuals-by-experiment.csv", |out| {
        scores::write_by_experiment(out, &dataset, &assessment.by_experiment())
    })?;
    if let Some(found) = &unexplained {
        output.write("unexplained.csv", |out| scores::write_unexplained(out, &dataset, found.value()))?;
    }
    let best = assessment.best().map(|index| assessment.scores[index]);
    let networks: u128 = family.members[..assessment.scores.len()].iter().map(|member| member.weight).sum();
    let results = object!({
        "weighted_mse": assessment.weighted_mse,
        "networks": networks.to_string(),
        "rss": best.map(|best| best.rss),
        "mse": best.map(|best| best.mse),
        "size": best.map(|best| best.size),
        "best_boolean_mse": floor,
        "measurements": dataset.measurements().count(),
        "unexplained": unexplained.as_ref().map(|found| found.value().len()),
        "complete": family.complete && finished,
    });
    output.finish(session, args, results)?;

    print(session, assessment, networks, floor, &dataset);
    unexplained.iter().for_each(|found| print_unexplained(session, found, &dataset));
    if !finished {
        session.say("Stopped early: the results cover only what was reached.");
    }
    Ok(Status::done_if(finished))
}

/// Reads the data in the words of the networks.
fn read_data(args: &Args, session: &mut Session, family: &Family) -> Result<Dataset> {
    check_always_on(&args.problem.always_on, family.catalog.names(), &args.networks)?;
    let setup = args.reading.setup.read(session)?;
    let dataset =
        args.reading.data.read_for(session, &args.data, args.time, &family.catalog, setup.as_ref())?;
    Ok(dataset.project(&dataset.setup().clone().with_always_on(args.problem.always_on.clone())))
}

/// Learned networks have none, so they suggest that the setup is not the one used for learning.
fn warn_of_idle_regulators(session: &mut Session, family: &Family, setup: &Setup) {
    let (catalog, wiring) = (&family.catalog, Wiring::new(&family.catalog, setup));
    let used = family.clauses_in_use().into_iter().map(|id| &catalog[id]).collect_vec();
    let mut is_driven = wiring.roles().iter().map(|role| role.is_held()).collect_vec();
    used.iter().for_each(|clause| is_driven[clause.target.index()] = true);
    let regulators = used.iter().flat_map(|clause| &clause.regulators).map(|regulator| regulator.species);
    let idle =
        regulators.filter(|species| !is_driven[species.index()]).map(|species| catalog.names().name(species));
    let idle = idle.sorted().dedup().collect_vec();
    if !idle.is_empty() {
        session.warn(format_args!(
            "regulators that have no clause and are no stimuli, so they are off throughout: {}; name any that are \
             on with --always-on",
            list(idle)
        ));
    }
}

fn print(session: &Session, assessment: &Assessment, networks: u128, floor: f64, dataset: &Dataset) {
    let Some((row, weighted)) = assessment.best().zip(assessment.weighted_mse) else {
        return session.say("The file has no network to score; learn a family with a wider tolerance.");
    };
    let best = assessment.scores[row];
    session.say(format_args!(
        "Scored {} on {}. Their mean prediction has MSE {weighted:.6}.\n\
         The best is network {}, with MSE {:.6} (RSS {}) at size {}. No Boolean model at all can get below {floor:.6}.\n\
         The readouts that fit worst:",
        counted(networks, "network"),
        counted(assessment.residuals.len(), "measurement"),
        row + 1,
        best.mse,
        grouped(best.rss),
        best.size
    ));
    let worst = assessment.by_readout().into_iter().sorted_by(|a, b| b.mse.total_cmp(&a.mse)).take(SHOWN);
    let rows = worst.map(|misfit| {
        let name = dataset.setup().readouts()[misfit.index].clone();
        vec![name, format!("{:.4}", misfit.mse), format!("{:+.3}", misfit.mean_residual)]
    });
    session.terminal.table(&["Readout", "MSE", "Measured less predicted"], rows);
}

fn print_unexplained(session: &Session, found: &Outcome<Vec<Unexplained>>, dataset: &Dataset) {
    let gaps = found.value().iter().into_group_map_by(|one| Gap::of(one, dataset));
    for (gap, measurements) in gaps.into_iter().sorted_by_key(|(gap, _)| *gap) {
        let names = measurements.iter().map(|one| &dataset.setup().readouts()[one.readout]);
        let counts = names.sorted().dedup_with_count().sorted_by(|a, b| b.0.cmp(&a.0));
        let names = list(counts.map(|(count, name)| format!("{name} ({count})")));
        let count = counted(measurements.len(), "measurement");
        session.say(match gap {
            Gap::Edge => format!(
                "No network of the prior explains {count} (unexplained.csv), so edges may be missing upstream of: {names}."
            ),
            Gap::OwnInhibitor => format!(
                "No edge can explain {count} of a readout that is high under its own inhibitor: {names}. A drug can block \
                 a kinase and leave it phosphorylated. If so, leave those values blank, or put a species for its activity \
                 after it in the prior and point the inhibitor at that with --aliases."
            ),
            Gap::OwnStimulus => format!(
                "No edge can explain {count} of a readout that is itself a stimulus or always on: {names}. To let it be \
                 regulated too, put a species for the treatment before it in the prior, and make that the stimulus."
            ),
        });
    }
    if found.value().is_empty() && found.is_proved() {
        session.say("Each measurement, taken alone, is explained by some network of the prior.");
    }
}
