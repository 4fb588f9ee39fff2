//! A campaign's tables: its rounds, their experiments, their means, and the truths.

use std::io;

use itertools::Itertools;

use crate::campaign::{Campaign, Estimate, RoundRecord, Stop, Summary};
use crate::formats::midas::Treatment;
use crate::formats::networks;
use crate::formats::table::Writer;
use crate::model::ClauseId;

const RANDOM: &str = "random";

/// A round or a random draw, with the cells that identify it.
struct Row<'a> {
    key: [String; 3],
    round: &'a RoundRecord,
    stop: Option<Stop>,
}

fn rows(campaign: &Campaign) -> impl Iterator<Item = Row<'_>> {
    campaign.runs.iter().flat_map(|run| {
        let strategies =
            run.trajectories.iter().map(|own| (own.strategy.to_string(), &own.rounds, Some(own.stop)));
        strategies.chain([(RANDOM.to_owned(), &run.draws, None)]).flat_map(|(strategy, rounds, stop)| {
            let run = run.number.to_string();
            rounds.iter().zip(1..).map(move |(round, number)| Row {
                key: [run.clone(), strategy.clone(), number.to_string()],
                round,
                stop: stop.filter(|_| number == rounds.len()),
            })
        })
    })
}

/// Writes `rounds.csv`: a row for each round of each strategy, and for each random draw.
pub fn write(out: impl io::Write, campaign: &Campaign) -> io::Result<()> {
    let header =
        "run,strategy,round,experiments,networks,behaviors,learning_mse,testing_mse,stop,wiring_error";
    let mut table = Writer::new(out, header.split(','))?;
    for Row { key, round, stop } in rows(campaign) {
        key.iter().try_for_each(|cell| table.text(cell))?;
        table.number(round.experiments)?;
        table.optional(round.family.map(|family| family.networks))?;
        table.optional(round.family.map(|family| family.behaviors))?;
        table.decimals([round.learning_mse, round.testing_mse].map(Some))?;
        table.text(&stop.iter().join(""))?;
        table.decimals([round.wiring_error])?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes `added-experiments.csv`: a row for each experiment, under the first round that has its result.
pub fn write_experiments(out: impl io::Write, campaign: &Campaign) -> io::Result<()> {
    let setup = &campaign.setup;
    let treatments = setup.cues().map(|cue| Treatment::of(setup, cue).to_string());
    let mut table =
        Writer::new(out, ["run", "strategy", "round"].map(str::to_owned).into_iter().chain(treatments))?;
    for Row { key, round, .. } in rows(campaign) {
        for present in &round.added {
            key.iter().try_for_each(|cell| table.text(cell))?;
            setup.cues().try_for_each(|cue| table.flag(present.contains(&cue.index())))?;
            table.end_row()?;
        }
    }
    table.finish()
}

/// Writes `stats-rounds.csv`: the means and their 95% margins, by strategy and number of experiments.
pub fn write_summary(out: impl io::Write, summary: &Summary) -> io::Result<()> {
    let measures = ["behaviors", "learning_mse", "testing_mse", "versus_random", "wiring_error"];
    let measures = measures.into_iter().flat_map(|name| [name.to_owned(), format!("{name}_margin")]);
    let header = ["strategy", "experiments", "runs"].map(str::to_owned).into_iter().chain(measures);
    let mut table = Writer::new(out, header)?;
    let curves = summary.strategies.iter().map(|curve| (curve.strategy.to_string(), &curve.points));
    let cells = |estimate: Option<Estimate>| estimate.map_or([None; 2], |own| [Some(own.mean), own.margin]);
    for (strategy, points) in curves.chain([(RANDOM.to_owned(), &summary.random)]) {
        for point in points {
            table.text(&strategy)?;
            table.number(point.experiments)?;
            table.number(point.runs)?;
            let estimates = [point.behaviors, Some(point.learning_mse), Some(point.testing_mse)];
            table.decimals(
                estimates.into_iter().chain([point.versus_random, point.wiring_error]).flat_map(cells),
            )?;
            table.end_row()?;
        }
    }
    table.finish()
}

/// Writes `truths.csv`: a file of networks, with the true one of each simulated run.
pub fn write_truths(out: impl io::Write, campaign: &Campaign) -> io::Result<()> {
    let mut table = networks::Writer::new(
        out,
        &campaign.catalog,
        &["run", "mse", "size"],
        networks::Completeness::Complete,
    )?;
    for (run, mse) in campaign.runs.iter().filter_map(|run| Some((run, run.truth_mse?))) {
        let clauses = run.truth.iter().copied().map(ClauseId::new).collect_vec();
        table
            .row(&clauses, &[&run.number, &format_args!("{mse:.6}"), &campaign.catalog.size_of(&clauses)])?;
    }
    table.finish()
}
