//! Means over the runs of a campaign, with their uncertainty.
//!
//! Strategies add different numbers of experiments in a round, and stop at different points. To
//! compare them at *n* experiments, each run gives its latest round with at most *n*: what a lab with
//! that budget would have known. So every point of a curve is a mean over the same runs.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::record::{Campaign, RoundRecord, Run, Stop};
use super::settings::Strategy;

/// A mean over runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation, if there are several runs.
    pub deviation: Option<f64>,
    /// Half the width of Student's 95% confidence interval for the mean, if there are several runs.
    pub margin: Option<f64>,
}

impl Estimate {
    fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values = values.into_iter().collect_vec();
        let (count, freedom) = (values.len() as f64, values.len().checked_sub(1)?);
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (freedom > 0).then(|| (squares / freedom as f64).sqrt());
        Some(Self {
            mean,
            deviation,
            margin: deviation.map(|deviation| student(freedom) * deviation / count.sqrt()),
        })
    }
}

/// The 97.5% quantile of Student's t to three decimals, by its Cornish-Fisher series where that is close.
fn student(freedom: usize) -> f64 {
    let series =
        [1.5895, 2.5558, 2.8225, 2.3723, 1.96].iter().fold(0.0, |sum, term| sum / freedom as f64 + term);
    [12.706, 4.303, 3.182].get(freedom - 1).copied().unwrap_or(series)
}

/// The runs at one number of experiments.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The number of experiments, with those of the start.
    pub experiments: usize,
    /// How many runs the means cover.
    pub runs: usize,
    /// With binary levels, the number of behaviours.
    pub behaviors: Option<Estimate>,
    /// The weighted MSE on the experiments done.
    pub learning_mse: Estimate,
    /// That on what is held out, or else on all that the study knows.
    pub testing_mse: Estimate,
    /// In silico with fitted levels, the mean squared error of the edges' probabilities.
    pub wiring_error: Option<Estimate>,
    /// The testing MSE less that of the same run's random draws, if there are draws of this size.
    pub versus_random: Option<Estimate>,
}

impl Point {
    /// A run with several rounds, as it has with several draws, counts once, with their mean.
    fn new(experiments: usize, runs: &[Vec<&RoundRecord>]) -> Option<Self> {
        let estimate = |measure: fn(&RoundRecord) -> Option<f64>| {
            let mean = |rounds: &Vec<&RoundRecord>| {
                Some(Estimate::of(rounds.iter().copied().filter_map(measure))?.mean)
            };
            Estimate::of(runs.iter().filter_map(mean))
        };
        Some(Self {
            experiments,
            runs: runs.iter().filter(|rounds| !rounds.is_empty()).count(),
            behaviors: estimate(|round| Some(round.family?.behaviors as f64)),
            learning_mse: estimate(|round| Some(round.learning_mse))?,
            testing_mse: estimate(|round| Some(round.testing_mse))?,
            wiring_error: estimate(|round| round.wiring_error),
            versus_random: None,
        })
    }
}

/// How one strategy fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve {
    /// The strategy.
    pub strategy: Strategy,
    /// The experiments that a run added.
    pub added: Estimate,
    /// The rounds of a run, with the first.
    pub rounds: Estimate,
    /// How many runs ended for each reason.
    pub stops: BTreeMap<Stop, usize>,
    /// A point for each number of experiments from the start on. The last has every run's end.
    pub points: Vec<Point>,
}

/// The figures of a campaign.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The testing MSE to aim for: that of the truths, or of the best network for the full data.
    pub optimal_mse: Option<f64>,
    /// A curve for each strategy.
    pub strategies: Vec<Curve>,
    /// A point for each size of the random control.
    pub random: Vec<Point>,
}

impl Campaign {
    /// The means over the runs.
    pub fn summarize(&self) -> Summary {
        let sizes = self.runs.iter().flat_map(|run| &run.draws).map(|draw| draw.experiments).sorted().dedup();
        let random = sizes.filter_map(|size| {
            Point::new(size, &self.runs.iter().map(|run| draws_of(run, size).collect()).collect_vec())
        });
        let trajectories = self.runs.iter().flat_map(|run| &run.trajectories);
        let strategies = trajectories.map(|trajectory| trajectory.strategy).unique();
        let truths = Estimate::of(self.runs.iter().filter_map(|run| run.truth_mse));
        Summary {
            optimal_mse: self.optimal_mse.or(truths.map(|truths| truths.mean)),
            strategies: strategies.filter_map(|strategy| self.curve(strategy)).collect(),
            random: random.collect(),
        }
    }

    /// By how much the testing MSE of `other` ends above that of `one`, in the runs that have both.
    pub fn lead(&self, one: Strategy, other: Strategy) -> Option<Estimate> {
        Estimate::of(self.runs.iter().filter_map(|run| {
            let end = |strategy| run.trajectories.iter().find(|own| own.strategy == strategy)?.rounds.last();
            Some(end(other)?.testing_mse - end(one)?.testing_mse)
        }))
    }

    fn curve(&self, strategy: Strategy) -> Option<Curve> {
        let all =
            self.runs.iter().flat_map(|run| run.trajectories.iter().map(move |trajectory| (run, trajectory)));
        let (runs, own): (Vec<_>, Vec<_>) =
            all.clone().filter(|(_, trajectory)| trajectory.strategy == strategy).unzip();
        let rounds = all.flat_map(|(run, trajectory)| trajectory.rounds.iter().chain(&run.draws));
        let points = (self.start..=rounds.map(|round| round.experiments).max()?).filter_map(|experiments| {
            let latest =
                own.iter().map(|own| own.rounds.iter().rfind(|round| round.experiments <= experiments));
            let differences = runs.iter().zip(latest.clone()).filter_map(|(run, round)| {
                let random = Estimate::of(draws_of(run, experiments).map(|draw| draw.testing_mse))?;
                Some(round?.testing_mse - random.mean)
            });
            let point = Point::new(experiments, &latest.map(Vec::from_iter).collect_vec())?;
            Some(Point { versus_random: Estimate::of(differences), ..point })
        });
        let ends = own.iter().filter_map(|own| own.rounds.last());
        Some(Curve {
            strategy,
            added: Estimate::of(ends.map(|round| (round.experiments - self.start) as f64))?,
            rounds: Estimate::of(own.iter().map(|own| own.rounds.len() as f64))?,
            stops: own.iter().fold(BTreeMap::new(), |mut stops, own| {
                *stops.entry(own.stop).or_default() += 1;
                stops
            }),
            points: points.collect(),
        })
    }
}

fn draws_of(run: &Run, experiments: usize) -> impl Iterator<Item = &RoundRecord> {
    run.draws.iter().filter(move |draw| draw.experiments == experiments)
}

#[cfg(test)]
mod tests {
    #[test]
    fn student_agrees_with_the_published_table() {
        for (freedom, quantile) in [(1, 12.706), (4, 2.776), (9, 2.262), (29, 2.045), (99, 1.984)] {
            assert!((super::student(freedom) - quantile).abs() < 1e-3, "{freedom}");
        }
    }
}
