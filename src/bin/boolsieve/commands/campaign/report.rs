//! The report of `campaign`.

use boolsieve::campaign::{Campaign, Summary};
use boolsieve::report::{Page, figures};
use boolsieve::words::grouped;

use super::words;

pub fn page(campaign: &Campaign, summary: &Summary) -> Page {
    let mut page = Page::new("Would this strategy work?");
    let ends = summary
        .strategies
        .iter()
        .filter_map(|curve| Some((curve, curve.points.first()?, curve.points.last()?)));
    let Some((best, start, end)) = ends.min_by(|a, b| a.2.testing_mse.mean.total_cmp(&b.2.testing_mse.mean))
    else {
        page.answer("No round was finished.");
        return page;
    };
    page.answer(format_args!(
        "With the strategy “{}”, the mean testing MSE goes from {:.4} to {:.4}, as a run adds {:.1} experiments.",
        best.strategy, start.testing_mse.mean, end.testing_mse.mean, best.added.mean
    ));
    if summary.strategies.len() > 1 {
        page.text("No other strategy ends lower, though the margins may overlap.");
    }
    if !campaign.complete {
        page.text("The campaign was stopped, so these means include runs that were interrupted.");
    }
    let mut facts =
        vec![("Runs", grouped(campaign.runs.len())), ("Experiments at the start", grouped(campaign.start))];
    facts.extend(summary.optimal_mse.map(|mse| ("Testing MSE to aim for", format!("{mse:.4}"))));
    page.facts(&facts);

    page.section("Against random");
    page.figure(
        &figures::trajectories(summary, "Testing MSE", |point| point.testing_mse, summary.optimal_mse),
        "The error of the family's mean prediction on all that the study knows, after at most so many experiments. \
         Lines and dots are means over the runs; bands and whiskers are their 95% confidence intervals.",
    );
    page.table(&words::KNOWLEDGE, words::knowledge(summary));
    page.text(
        "“Versus random” compares each run with its own random draws. Below 0, the strategy did better.",
    );

    page.section("Along the way");
    page.figure(
        &figures::trajectories(summary, "Learning MSE", |point| point.learning_mse, None),
        "The same error on the experiments done so far, which is all that a lab would see.",
    );
    page.figure(
        &figures::trajectories(summary, "Behaviours", |point| point.behaviors, None),
        "The behaviours of the optimal networks.",
    );

    page.section("Why runs stopped");
    page.table(&words::LENGTHS, words::lengths(summary));
    page.text("Lengths are means ± standard deviations. Every round is in rounds.csv.");
    page
}
