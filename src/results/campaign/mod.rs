//! The files of `campaign`.

mod tables;
mod winner;
mod words;

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;

use super::folder::Folder;
use super::words::Written;
use crate::campaign::{Campaign, Estimate, Point, Stop, Strategy};
use crate::words::counted;

/// The results in `campaign.json`.
#[derive(Serialize)]
struct CampaignSummary<'a> {
    runs: usize,
    complete: bool,
    start: usize,
    optimal_mse: Option<f64>,
    strategies: Vec<StrategySummary<'a>>,
    random: &'a [Point],
}

#[derive(Serialize)]
struct StrategySummary<'a> {
    strategy: Strategy,
    added: Estimate,
    rounds: Estimate,
    stops: &'a BTreeMap<Stop, usize>,
    start: Option<&'a Point>,
    end: Option<&'a Point>,
}

impl Folder {
    /// Saves every round of `campaign`, their means, and a report.
    pub fn save_campaign(&mut self, campaign: &Campaign, options: &impl Serialize) -> io::Result<Written> {
        let (&Campaign { complete, start, .. }, summary) = (campaign, campaign.summarize());
        let runs = campaign.runs.iter().filter(|run| run.complete).count();
        if !complete {
            self.warn(format_args!(
                "the campaign was stopped with {} finished; the means include those that were interrupted",
                counted(runs, "run")
            ));
        }
        let (mut output, mut written) = (self.output("campaign"), Written::new(complete));
        output.write("rounds.csv", |out| tables::write(out, campaign))?;
        output.write("stats-rounds.csv", |out| tables::write_summary(out, &summary))?;
        output.write("added-experiments.csv", |out| tables::write_experiments(out, campaign))?;
        if campaign.runs.iter().any(|run| run.truth_mse.is_some()) {
            output.write("truths.csv", |out| tables::write_truths(out, campaign))?;
        }
        words::tell(campaign, &summary, &self.out, &mut written);
        written.say(format_args!(
            "The report is {}.",
            output.write_report(words::page(campaign, &summary), self)?.display()
        ));
        let strategies = summary.strategies.iter().map(|curve| {
            let (start, end) = (curve.points.first(), curve.points.last());
            StrategySummary {
                strategy: curve.strategy,
                added: curve.added,
                rounds: curve.rounds,
                stops: &curve.stops,
                start,
                end,
            }
        });
        let (optimal_mse, strategies, random) = (summary.optimal_mse, strategies.collect(), &summary.random);
        output.finish(
            self,
            options,
            CampaignSummary { runs, complete, start, optimal_mse, strategies, random },
        )?;
        Ok(written)
    }
}
