//! `campaign`: the loop of learning, designing and measuring, without a bench.

mod args;

use anyhow::{Context as _, Result};
use boolsieve::Share;
use boolsieve::campaign::{self, Campaign, Split, Testbed};
use boolsieve::formats::midas::Against;
use itertools::Itertools;

pub use args::Args;
use args::{LoopArgs, Mode};

use crate::inputs::{read_measurements, read_setup};
use crate::session::{InFile, Session, Status};
use crate::shard::{Shard, Shards};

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
            let testbed = Testbed::in_silico(&prior, &setup, own.simulation(), &options)?;
            conduct(&testbed, &own.common, args, session)
        }
        Mode::Replay(own) => {
            let inputs = own.reading.inputs(session, &own.prior, &[&own.full], &[])?;
            let setup = own.reading.setup.read(session)?;
            let reading = own.reading.data.options(session, setup.as_ref())?;
            let start = read_measurements(session, &own.start, &reading, Against::Prior(&inputs.prior))?;
            let mut time = own.time;
            if own.common.settings().needs_family() {
                let full = inputs.at(time)?;
                full.warnings.iter().for_each(|warning| session.warn(warning));
                start.at(Some(full.time)).in_file(&own.start)?;
                time = Some(full.time);
            } else if time.is_some() {
                inputs.files[0].1.time(time).in_file(&own.full)?;
            }
            let [start, full] = [start.measurements().clone(), inputs.measurements()?].map(|mut all| {
                all.samples
                    .retain(|sample| time.is_none_or(|time| sample.time == time || sample.time == 0.0));
                all
            });
            let (options, split) =
                (own.common.options(), Split { start: own.start_size, held_out: own.hold_out });
            let testbed = Testbed::replay(&inputs.prior, &start, &full, split, &options)?;
            conduct(&testbed, &own.common, args, session)
        }
    }
}

fn conduct(testbed: &Testbed<'_>, common: &LoopArgs, args: &Args, session: &mut Session) -> Result<Status> {
    let shard = common.shard.resolve()?;
    let settings = common.settings();
    if settings.needs_family() {
        session.warn_of_obstacles(testbed.problem());
    }
    session.say(format_args!(
        "Each run starts from {} experiments, and chooses among {}.",
        testbed.start_size(),
        testbed.candidates().len()
    ));
    let share = shard.map_or(Share::ALL, Shard::share);
    let campaign = campaign::run(testbed, &settings, share, &session.context)?;
    match shard {
        Some(shard) => shard.save(session, "campaign", args, &campaign, Status::done_if(campaign.complete)),
        None => session.conclude(|folder| folder.save_campaign(&campaign, args)),
    }
}

/// Joins the shards of a campaign.
pub fn merge(shards: &Shards, session: &mut Session) -> Result<Status> {
    let campaign = shards.pieces().process_results(|pieces| pieces.reduce(Campaign::merge))?;
    let campaign = campaign.context("there is no shard")?;
    session.conclude(|folder| folder.save_campaign(&campaign, shards.options()))
}
