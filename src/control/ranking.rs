//! Strategies for an ensemble, ranked by the share of its members in which they reach the goal.
//!
//! Strategies are tried size by size, many to a word. Each size is made by adding one setting to the
//! strategies of the size before: to all of them while they are few, and then to the best.

use std::cmp::Ordering;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Scenario, Setting};
use crate::ensemble::Ensemble;
use crate::{Context, Stopped};

/// The most species in a strategy, unless the caller says otherwise.
pub const USUAL_SIZE: usize = 3;
/// About how many values each member gives for the strategies of one size.
const WORK: usize = 500_000;
/// Strategies are tried in blocks of about this many rows.
const BLOCK: usize = 1024;
/// A strategy must beat its parts by this much: in probability, or as a share of the goals missed without it.
const LEAST_GAIN: f64 = 0.05;

/// When a member counts as having reached the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// It meets every goal of every scenario.
    Every,
    /// It misses at most half as many as it does with nothing held. That suits the hundreds of goals
    /// of [`Scenarios::like`](super::Scenarios::like), which no strategy meets all at once.
    Halve,
}

/// A strategy, and how it fares.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranked {
    /// What it holds, in order.
    pub strategy: Vec<Setting>,
    /// The share of the members in which it reaches the goal.
    pub probability: f64,
    /// How many goals of the scenarios it misses, on average.
    pub missed: f64,
    /// Its settings that no sample had. Only the wiring says what they do.
    pub untested: Vec<Setting>,
}

impl Ranked {
    fn compare(&self, other: &Self) -> Ordering {
        (other.probability.total_cmp(&self.probability)).then(self.missed.total_cmp(&other.missed)).then(
            (self.untested.len(), self.strategy.len()).cmp(&(other.untested.len(), other.strategy.len())),
        )
    }
}

/// The result of [`rank`].
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// How it goes with nothing held.
    pub untreated: Ranked,
    /// The strategies that do clearly better than every part of them, the best first.
    pub strategies: Vec<Ranked>,
    /// How many goals the scenarios have in all.
    pub goals: usize,
    /// Every strategy of up to this many species was tried. Larger ones were grown from the best.
    pub exhaustive_size: usize,
    /// The most species that were allowed.
    pub max_size: usize,
    /// False if the search was stopped.
    pub complete: bool,
}

/// A goal is a species that was never measured, so the ensemble has no levels for it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the goal `{0}` was never measured, so the model cannot say when it is on; choose a readout")]
pub struct UnmeasuredGoal(pub String);

/// Ranks the strategies of at most `max_size` of `interventions`, by default [`USUAL_SIZE`].
///
/// Species are those of [`Ensemble::names`]. If stopped, it ranks those that were tried.
pub fn rank(
    ensemble: &Ensemble,
    scenarios: &[Scenario],
    aim: Aim,
    interventions: &[Setting],
    max_size: Option<usize>,
    context: &Context,
) -> Result<Ranking, UnmeasuredGoal> {
    let trial = Trial::new(ensemble, scenarios, aim)?;
    let interventions = interventions.iter().copied().filter(|own| ensemble.responds_to(own.species, own.on));
    let interventions = interventions.sorted().dedup().collect_vec();
    let untreated = trial.rate(&[Vec::new()]).remove(0);
    let (budget, least_fewer) =
        (WORK / (scenarios.len() * trial.readouts.len()).max(1), LEAST_GAIN * untreated.missed.max(1.0));
    let max_size = max_size.unwrap_or(USUAL_SIZE);
    let mut ranking = Ranking {
        untreated: untreated.clone(),
        strategies: Vec::new(),
        goals: scenarios.iter().map(|scenario| scenario.goals.len()).sum(),
        exhaustive_size: max_size,
        max_size,
        complete: true,
    };
    // For each strategy that was tried, the best probability and fewest misses of it or any part of it.
    let mut records = FxHashMap::from_iter([(Vec::new(), (untreated.probability, untreated.missed))]);
    let mut last = vec![untreated];
    for size in 1..=max_size.min(interventions.len()) {
        let mut candidates = IndexSet::<_, FxBuildHasher>::default();
        for Ranked { strategy, .. } in &last {
            if candidates.len() >= budget.max(1) {
                ranking.exhaustive_size = ranking.exhaustive_size.min(size - 1);
                break;
            }
            let free =
                interventions.iter().filter(|new| strategy.iter().all(|old| old.species != new.species));
            candidates.extend(free.map(|new| strategy.iter().chain([new]).copied().sorted().collect_vec()));
        }
        context.report("control", format_args!("trying {} strategies of {size} species", candidates.len()));
        let candidates = Vec::from_iter(candidates);
        let blocks = context.map(candidates.chunks(BLOCK.div_ceil(scenarios.len().max(1))), |block| {
            context.check().map(|()| trial.rate(block))
        });
        ranking.complete &= !blocks.contains(&Err(Stopped));
        last = blocks.into_iter().flatten().flatten().sorted_by(Ranked::compare).collect();
        for own in &last {
            let parts =
                own.strategy.iter().copied().combinations(size - 1).filter_map(|part| records.get(&part));
            let (probability, missed) =
                parts.fold((0.0, f64::INFINITY), |best, part| (part.0.max(best.0), part.1.min(best.1)));
            let gain = own.probability - probability;
            if gain >= LEAST_GAIN || gain >= 0.0 && missed - own.missed >= least_fewer {
                ranking.strategies.push(own.clone());
            }
            records.insert(own.strategy.clone(), (probability.max(own.probability), missed.min(own.missed)));
        }
        if !ranking.complete {
            ranking.exhaustive_size = ranking.exhaustive_size.min(size - 1);
            break;
        }
        // No strategy can clearly beat a part that leaves so little to gain.
        last.retain(|own| {
            let (probability, missed) = records[&own.strategy];
            1.0 - probability >= LEAST_GAIN || missed >= least_fewer
        });
    }
    ranking.strategies.sort_by(Ranked::compare);
    Ok(ranking)
}

/// Tries strategies on the members.
struct Trial<'a> {
    ensemble: &'a Ensemble,
    scenarios: &'a [Scenario],
    readouts: Vec<usize>,
    goals: Vec<Goal>,
    /// For each member, how many goals it may miss.
    tolerated: Vec<usize>,
}

struct Goal {
    scenario: usize,
    /// The position among the trial's readouts.
    readout: usize,
    on: bool,
    threshold: f64,
}

impl<'a> Trial<'a> {
    fn new(ensemble: &'a Ensemble, scenarios: &'a [Scenario], aim: Aim) -> Result<Self, UnmeasuredGoal> {
        let (mut readouts, mut goals) = (IndexSet::<_, FxBuildHasher>::default(), Vec::new());
        for (scenario, own) in scenarios.iter().enumerate() {
            for &Setting { species, on } in &own.goals {
                let readout = ensemble.readout(species);
                let readout =
                    readout.ok_or_else(|| UnmeasuredGoal(ensemble.names().name(species).to_owned()))?;
                let threshold = ensemble.thresholds(readout)[usize::from(on)];
                goals.push(Goal { scenario, readout: readouts.insert_full(readout).0, on, threshold });
            }
        }
        let (readouts, tolerated) = (readouts.into_iter().collect(), vec![0; ensemble.size()]);
        let mut trial = Self { ensemble, scenarios, readouts, goals, tolerated };
        if aim == Aim::Halve {
            trial.tolerated = trial.misses(&[Vec::new()]).iter().map(|misses| misses[0] / 2).collect();
        }
        Ok(trial)
    }

    /// For each member, how many goals each of `strategies` misses.
    fn misses(&self, strategies: &[Vec<Setting>]) -> Vec<Vec<usize>> {
        let rows = self.scenarios.iter().cartesian_product(strategies).map(|(scenario, strategy)| {
            let is_left = |held: &&Setting| strategy.iter().all(|own| own.species != held.species);
            scenario
                .held
                .iter()
                .filter(is_left)
                .chain(strategy)
                .map(|own| (own.species, own.on))
                .collect_vec()
        });
        let mut all = Vec::new();
        self.ensemble.values_under(&rows.collect_vec(), &self.readouts, |values| {
            let mut misses = vec![0; strategies.len()];
            for &Goal { scenario, readout, on, threshold } in &self.goals {
                for (misses, &value) in misses.iter_mut().zip(&values[readout][scenario * strategies.len()..])
                {
                    *misses += usize::from(if on { value <= threshold } else { value >= threshold });
                }
            }
            all.push(misses);
        });
        all
    }

    fn rate(&self, strategies: &[Vec<Setting>]) -> Vec<Ranked> {
        let (all, members) = (self.misses(strategies), self.ensemble.size() as f64);
        let rated = strategies.iter().enumerate().map(|(position, strategy)| {
            let misses = all.iter().map(|misses| misses[position]);
            let reached = misses.clone().zip(&self.tolerated).filter(|(misses, most)| misses <= most).count();
            let untested = strategy.iter().filter(|own| !self.ensemble.has_tested(own.species, own.on));
            Ranked {
                strategy: strategy.clone(),
                probability: reached as f64 / members,
                missed: misses.sum::<usize>() as f64 / members,
                untested: untested.copied().collect(),
            }
        });
        rated.collect()
    }
}
