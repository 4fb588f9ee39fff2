//! `campaign`: the loop of learning, designing and measuring, without a bench.

mod args;
mod report;
mod words;

use anyhow::{Context as _, Result};
use boolsieve::Share;
use boolsieve::campaign::{self, Campaign, Study};
use boolsieve::formats::campaign::rounds;
use boolsieve::formats::midas::Against;
use boolsieve::words::counted;
use itertools::Itertools;
use serde::Serialize;

pub use args::Args;
use args::{LoopArgs, Mode};

use crate::inputs::{read_measurements, read_setup};
use crate::session::{InFile, Session, Status};
use crate::shard::{Shard, Shards};
use crate::summary::object;

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    match &args.mode {
        Mode::Insilico(own) => {
            let prior = own.relations.read(session, &own.prior)?;
            let setup = read_setup(session, &own.setup)?;
            let names = setup.stimuli().iter().chain(setup.inhibitors()).chain(setup.readouts());
            for unknown in names.unique().filter_map(|name| prior.names().resolve(name).err()) {
                session.warn(format_args!("{}: in the prior, {unknown}", own.setup.display()));
            }
            let options = own.common.options();
            let study = Study::in_silico(&prior, &setup, own.simulation(), &options)?;
            conduct(&study, &own.common, args, session)
        }
        Mode::Replay(own) => {
            let full = own.reading.read(session, [&own.prior, &own.full], &[], own.time, &[])?;
            let setup = own.reading.setup.read(session)?;
            let reading = own.reading.data.options(session, setup.as_ref())?;
            let start = read_measurements(session, &own.start, &reading, Against::Prior(&full.prior))?;
            let start = start.at(Some(full.time)).in_file(&own.start)?;
            let options = own.common.options();
            let study = Study::replay(&full.prior, &start, &full.dataset, &options)?;
            conduct(&study, &own.common, args, session)
        }
    }
}

fn conduct(study: &Study<'_>, common: &LoopArgs, args: &Args, session: &mut Session) -> Result<Status> {
    let shard = common.shard.resolve()?;
    super::learn::warn_of_obstacles(session, study.problem());
    session.say(format_args!(
        "Each run starts from {} experiments, and chooses among {}.",
        study.start().len(),
        study.candidates().len()
    ));
    let share = shard.map_or(Share::ALL, Shard::share);
    let campaign = campaign::run(study, &common.settings(), share, &session.context)?;
    match shard {
        Some(shard) => shard.save(session, "campaign", args, &campaign, campaign.complete)?,
        None => write(&campaign, args, session)?,
    }
    Ok(Status::done_if(campaign.complete))
}

/// Joins the shards of a campaign.
pub fn merge(shards: &Shards, session: &mut Session) -> Result<Status> {
    let campaign = shards.pieces().process_results(|pieces| pieces.reduce(Campaign::merge))?;
    let campaign = campaign.context("there is no shard")?;
    write(&campaign, shards.options(), session)?;
    Ok(Status::done_if(campaign.complete))
}

fn write(campaign: &Campaign, options: &impl Serialize, session: &mut Session) -> Result<()> {
    let finished = campaign.runs.iter().filter(|run| run.complete).count();
    if !campaign.complete {
        session.warn(format_args!(
            "the campaign was stopped with {} finished; the means include those that were interrupted",
            counted(finished, "run")
        ));
    }
    let summary = campaign.summarize();
    let mut output = session.output("campaign");
    output.write("rounds.csv", |out| rounds::write(out, campaign))?;
    output.write("stats-rounds.csv", |out| rounds::write_summary(out, &summary))?;
    output.write("added-experiments.csv", |out| rounds::write_experiments(out, campaign))?;
    if campaign.runs.iter().any(|run| run.truth_mse.is_some()) {
        output.write("truths.csv", |out| rounds::write_truths(out, campaign))?;
    }
    let report = crate::report::write(report::page(campaign, &summary), session, &mut output)?;
    let strategies = summary.strategies.iter().map(|curve| {
        object!({
            "strategy": curve.strategy, "added": curve.added, "rounds": curve.rounds, "stops": curve.stops,
            "start": curve.points.first(), "end": curve.points.last(),
        })
    });
    let results = object!({
        "runs": finished, "complete": campaign.complete, "start": campaign.start, "optimal_mse": summary.optimal_mse,
        "strategies": strategies.collect_vec(), "random": summary.random,
    });
    output.finish(session, options, results)?;
    words::describe(&summary, session);
    session.say(format_args!("The report is {}.", report.display()));
    Ok(())
}
