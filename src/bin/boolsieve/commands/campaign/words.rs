//! What `campaign` prints.

use boolsieve::campaign::{Estimate, Point, Summary};
use itertools::Itertools;

use crate::session::Session;

pub const LENGTHS: [&str; 4] = ["strategy", "experiments added", "rounds", "stops"];
pub const KNOWLEDGE: [&str; 6] =
    ["experiments", "strategy", "behaviours", "learning MSE", "testing MSE", "versus random"];

pub fn describe(summary: &Summary, session: &Session) {
    if summary.strategies.is_empty() {
        return session.say("No round was finished.");
    }
    session.say("\nA run's length (mean ± standard deviation), and why runs stopped:");
    session.terminal.table(&LENGTHS, lengths(summary));

    session.say("\nWhat is known after at most so many experiments (mean ± 95% margin):");
    session.terminal.table(&KNOWLEDGE, knowledge(summary));
    if let Some(mse) = summary.optimal_mse {
        session.say(format_args!("\nThe testing MSE to aim for is {mse:.4}."));
    }
    session.say(format_args!("Every round is in {}.", session.out.join("rounds.csv").display()));
}

/// How long runs were, and why they stopped.
pub fn lengths(summary: &Summary) -> Vec<Vec<String>> {
    let rows = summary.strategies.iter().map(|curve| {
        let spread = |estimate: Estimate| plus_minus(estimate.mean, estimate.deviation, 1);
        let stops = curve.stops.iter().map(|(stop, runs)| format!("{runs} {stop}")).join(", ");
        vec![curve.strategy.to_string(), spread(curve.added), spread(curve.rounds), stops]
    });
    rows.collect()
}

/// What is known at the start, at the end, and wherever there are random draws to compare with.
pub fn knowledge(summary: &Summary) -> Vec<Vec<String>> {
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
            format!("{:.1}", point.behaviors.mean),
            format!("{:.4}", point.learning_mse.mean),
            mse(point.testing_mse),
            point.versus_random.map(mse).unwrap_or_default(),
        ]
    });
    rows.collect()
}

fn plus_minus(mean: f64, spread: Option<f64>, decimals: usize) -> String {
    let spread = spread.map(|spread| format!(" ± {spread:.decimals$}"));
    format!("{mean:.decimals$}{}", spread.unwrap_or_default())
}
