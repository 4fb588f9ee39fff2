//! Which strategy of a campaign won.
//!
//! Strategies share their runs, so they are compared run by run. One wins only if the 95% interval
//! of its lead over each of the others lies above 0.

use itertools::Itertools;

use super::words::plus_minus;
use crate::campaign::{Campaign, Curve, Estimate, Point, Summary};
use crate::words::{counted, list};

/// The verdict, and then the sentences that support it.
pub fn verdict(campaign: &Campaign, summary: &Summary) -> Vec<String> {
    let ends =
        summary.strategies.iter().filter_map(|curve| Some((curve, curve.points.last()?.testing_mse.mean)));
    let ranked = ends.sorted_by(|a, b| a.1.total_cmp(&b.1)).collect_vec();
    let [(best, end), others @ ..] = &ranked[..] else { return vec!["No round was finished.".to_owned()] };
    let leads = others
        .iter()
        .filter_map(|(other, _)| Some((other.strategy, campaign.lead(best.strategy, other.strategy)?)));
    let (leads, name) = (leads.collect_vec(), best.strategy);
    let close = list(leads.iter().filter(|(_, lead)| !is_clear(lead)).map(|(other, _)| format!("“{other}”")));
    let winner = match &close[..] {
        _ if others.is_empty() => None,
        "" => Some(format!(
            "The strategy “{name}” won: it ends with less error than every other, beyond chance."
        )),
        _ => Some(format!(
            "No strategy clearly won: “{name}” ends with the least error, but within chance of {close}."
        )),
    };
    let progress = format!(
        "With the strategy “{name}”, the mean testing MSE goes from {:.4} to {end:.4}, as a run adds {:.1} experiments.",
        best.points[0].testing_mse.mean, best.added.mean
    );
    let leads = list(
        leads.iter().map(|(other, lead)| format!("{} over “{other}”", plus_minus(lead.mean, lead.margin, 4))),
    );
    let leads = (!leads.is_empty()).then(|| format!("Its lead, with the 95% margin, is {leads}."));
    [winner, against_random(best), Some(progress), leads].into_iter().flatten().collect()
}

fn is_clear(difference: &Estimate) -> bool {
    difference.margin.is_some_and(|margin| difference.mean.abs() > margin)
}

/// How `curve` compares with the largest random draws.
fn against_random(curve: &Curve) -> Option<String> {
    let (Point { experiments, .. }, excess) =
        curve.points.iter().rev().find_map(|point| Some((point, point.versus_random?)))?;
    let relation = match excess.mean {
        _ if !is_clear(&excess) => "is within chance of",
        ..0.0 => "beats",
        _ => "loses to",
    };
    Some(format!("At {}, “{}” {relation} random choice.", counted(experiments, "experiment"), curve.strategy))
}

#[cfg(test)]
mod tests {
    use crate::campaign::{Campaign, RoundRecord, Run, Stop, Strategy, Trajectory};

    /// The verdict on runs in which `paper` and `fresh` end with these errors.
    fn verdict(ends: &[[f64; 2]]) -> String {
        let trajectory = |(strategy, testing_mse)| {
            let (added, learning_mse) = (Vec::new(), 0.0);
            let round = RoundRecord {
                added,
                experiments: 1,
                family: None,
                wiring_error: None,
                learning_mse,
                testing_mse,
            };
            Trajectory { strategy, rounds: vec![round], stop: Stop::Budget }
        };
        let runs = ends.iter().zip(1..).map(|(&ends, number)| {
            let trajectories =
                [Strategy::Paper, Strategy::Fresh].into_iter().zip(ends).map(trajectory).collect();
            Run {
                number,
                truth: Vec::new(),
                truth_mse: None,
                trajectories,
                draws: Vec::new(),
                complete: true,
            }
        });
        let (setup, catalog) = Default::default();
        let campaign =
            Campaign { setup, catalog, start: 1, optimal_mse: None, runs: runs.collect(), complete: true };
        super::verdict(&campaign, &campaign.summarize()).remove(0)
    }

    #[test]
    fn a_steady_lead_wins_however_much_the_runs_differ() {
        assert!(verdict(&[[0.11, 0.1], [0.51, 0.5], [0.912, 0.9]]).starts_with("The strategy “fresh” won"));
        assert!(
            verdict(&[[0.1, 0.4], [0.3, 0.2], [0.2, 0.3]]).starts_with("No strategy clearly won: “paper”")
        );
        assert!(verdict(&[[0.1, 0.9]]).starts_with("No strategy clearly won"));
    }
}
