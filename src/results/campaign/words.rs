//! A campaign's report, and what is said of it.

use std::path::Path;

use itertools::Itertools;

use super::winner::verdict;
use crate::campaign::{Campaign, Estimate, Point, Summary};
use crate::report::{Page, figures};
use crate::results::words::Written;
use crate::words::grouped;

const LENGTHS: &[&str] = &["strategy", "experiments added", "rounds", "stops"];
/// The headings for binary levels, and for fitted ones.
const KNOWLEDGE: [&[&str]; 2] = [
    &["experiments", "strategy", "behaviours", "learning MSE", "testing MSE", "versus random"],
    &["experiments", "strategy", "wiring error", "learning MSE", "testing MSE", "versus random"],
];

pub fn tell(campaign: &Campaign, summary: &Summary, folder: &Path, written: &mut Written) {
    written.say_all(verdict(campaign, summary));
    if summary.strategies.is_empty() {
        return;
    }
    written.say("\nA run's length (mean ± standard deviation), and why runs stopped:");
    written.table(LENGTHS, lengths(summary));

    written.say("\nWhat is known after at most so many experiments (mean ± 95% margin):");
    written.table(KNOWLEDGE[usize::from(!has(summary, |point| point.behaviors))], knowledge(summary));
    if let Some(mse) = summary.optimal_mse {
        written.say(format_args!("\nThe testing MSE to aim for is {mse:.4}."));
    }
    written.say(format_args!("Every round is in {}.", folder.join("rounds.csv").display()));
}

/// Whether the campaign recorded `measure`.
fn has(summary: &Summary, measure: fn(&Point) -> Option<Estimate>) -> bool {
    summary.strategies.iter().flat_map(|curve| &curve.points).any(|point| measure(point).is_some())
}

/// How long runs were, and why they stopped.
fn lengths(summary: &Summary) -> Vec<Vec<String>> {
    let rows = summary.strategies.iter().map(|curve| {
        let spread = |estimate: Estimate| plus_minus(estimate.mean, estimate.deviation, 1);
        let stops = curve.stops.iter().map(|(stop, runs)| format!("{runs} {stop}")).join(", ");
        vec![curve.strategy.to_string(), spread(curve.added), spread(curve.rounds), stops]
    });
    rows.collect()
}

/// What is known at the start, at the end, and wherever there are random draws to compare with.
fn knowledge(summary: &Summary) -> Vec<Vec<String>> {
    let is_drawn =
        |point: &&Point| summary.random.iter().any(|random| random.experiments == point.experiments);
    let start = summary
        .strategies
        .first()
        .and_then(|curve| curve.points.first())
        .map(|point| ("(start)".to_owned(), point));
    let strategies = summary.strategies.iter().flat_map(|curve| {
        let points = curve.points.iter().filter(is_drawn).chain(curve.points.last()).dedup();
        points.map(|point| (curve.strategy.to_string(), point))
    });
    let random = summary.random.iter().map(|point| ("random".to_owned(), point));
    let points =
        start.into_iter().chain(strategies.chain(random).sorted_by_key(|(_, point)| point.experiments));
    let mse = |estimate: Estimate| plus_minus(estimate.mean, estimate.margin, 4);
    let rows = points.map(|(strategy, point)| {
        vec![
            point.experiments.to_string(),
            strategy,
            point
                .behaviors
                .map(|own| format!("{:.1}", own.mean))
                .or(point.wiring_error.map(mse))
                .unwrap_or_default(),
            format!("{:.4}", point.learning_mse.mean),
            mse(point.testing_mse),
            point.versus_random.map(mse).unwrap_or_default(),
        ]
    });
    rows.collect()
}

pub(super) fn plus_minus(mean: f64, spread: Option<f64>, decimals: usize) -> String {
    let spread = spread.map(|spread| format!(" ± {spread:.decimals$}"));
    format!("{mean:.decimals$}{}", spread.unwrap_or_default())
}

pub fn page(campaign: &Campaign, summary: &Summary) -> Page {
    let mut page = Page::new("Would this strategy work?");
    let sentences = verdict(campaign, summary);
    page.answer(&sentences[0]);
    sentences[1..].iter().for_each(|sentence| page.text(sentence));
    if summary.strategies.is_empty() {
        return page;
    }
    let mut facts =
        vec![("Runs", grouped(campaign.runs.len())), ("Experiments at the start", grouped(campaign.start))];
    facts.extend(summary.optimal_mse.map(|mse| ("Testing MSE to aim for", format!("{mse:.4}"))));
    page.facts(&facts);

    page.section("Against random");
    page.figure(
        &figures::trajectories(summary, "Testing MSE", |point| Some(point.testing_mse), summary.optimal_mse),
        "The error of the mean prediction on what is held out, or else on all that the study knows, after at most so many experiments. \
         Lines and dots are means over the runs; bands and whiskers are their 95% confidence intervals.",
    );
    page.table(KNOWLEDGE[usize::from(!has(summary, |point| point.behaviors))], knowledge(summary));
    page.text(
        "“Versus random” compares each run with its own random draws. Below 0, the strategy did better.",
    );

    page.section("Along the way");
    page.figure(
        &figures::trajectories(summary, "Learning MSE", |point| Some(point.learning_mse), None),
        "The same error on the experiments done so far, which is all that a lab would see.",
    );
    if has(summary, |point| point.behaviors) {
        page.figure(
            &figures::trajectories(summary, "Behaviours", |point| point.behaviors, None),
            "The behaviours of the optimal networks.",
        );
    } else if has(summary, |point| point.wiring_error) {
        page.figure(
            &figures::trajectories(summary, "Wiring error", |point| point.wiring_error, None),
            "The mean squared error of the probabilities of the prior's edges, against the true network.",
        );
    }

    page.section("Why runs stopped");
    page.table(LENGTHS, lengths(summary));
    page.text("Lengths are means ± standard deviations. Every round is in rounds.csv.");
    page
}
