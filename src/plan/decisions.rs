//! What an experiment decides: for a readout that may turn out low or high, an edge that stands or falls with it.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Experiment;
use super::edges::{UncertainEdge, UncertainEdges};
use crate::ensemble::{Ensemble, NamedEdge};

/// The most decisions that are given for one experiment.
const MOST_DECISIONS: usize = 3;
/// Cutting the edge switches the readout in at least this share of the networks that have it.
const LEAST_EFFECT: f32 = 0.25;
/// The two outcomes lie at least this many times the noise apart.
const LEAST_GAP: f64 = 1.0;
/// The edge's probability differs by at least this much between them.
const LEAST_SWING: f64 = 0.3;
/// The outcome accounts for at least this share of the edge's variance, which the chance of a sample seldom does.
const LEAST_EXPLAINED: f64 = 0.03;
/// How much an edge still counts if an experiment above decides it too.
const NAMED_BEFORE: f64 = 0.3;

/// An edge, and the readout whose value tells whether it is real.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The edge.
    pub edge: NamedEdge,
    /// Whether the prior lacks it.
    pub is_missing: bool,
    /// Its probability today.
    pub probability: f64,
    /// The position of the readout.
    pub readout: usize,
    /// The value that speaks for the edge, in the file's units.
    pub with: f64,
    /// The value that speaks against it.
    pub without: f64,
    /// Its probability once `with` is measured.
    pub if_with: f64,
    /// Its probability once `without` is measured.
    pub if_without: f64,
}

/// One readout in one experiment, where the members fall into those below the mean and those above.
struct Outcomes {
    /// The share of those above.
    high_share: f64,
    /// The mean value of each group, on the fitted scale.
    values: [f64; 2],
    /// How well each member fits each of those values. Either list sums to 1.
    weights: [Vec<f64>; 2],
}

impl Outcomes {
    /// `None` if the noise would hide the difference.
    fn new(mean: f64, deviations: &[f64], noise: f64) -> Option<Self> {
        let (high, low): (Vec<f64>, Vec<f64>) = deviations.iter().partition(|&&deviation| deviation > 0.0);
        let centres = [&low, &high].map(|group| group.iter().sum::<f64>() / group.len() as f64);
        (centres[1] - centres[0] >= LEAST_GAP * noise).then(|| {
            let weights = centres.map(|centre| {
                let costs = deviations.iter().map(|deviation| 0.5 * ((deviation - centre) / noise).powi(2));
                let least = costs.clone().fold(f64::INFINITY, f64::min);
                let likelihoods = costs.map(|cost| (least - cost).exp()).collect_vec();
                let sum: f64 = likelihoods.iter().sum();
                likelihoods.into_iter().map(|likelihood| likelihood / sum).collect()
            });
            Self {
                high_share: high.len() as f64 / deviations.len() as f64,
                values: centres.map(|centre| mean + centre),
                weights,
            }
        })
    }

    /// The decision on `edge`, if it is clear enough, with the variance that it removes. Cutting the
    /// edge must explain it: that is its `effect` on the readout.
    fn decide(
        &self,
        ensemble: &Ensemble,
        readout: usize,
        edge: &UncertainEdge,
        effect: f32,
    ) -> Option<(f64, Decision)> {
        let UncertainEdge { draws, probability } = edge;
        let after = self.weights.each_ref().map(|weights| {
            weights.iter().zip(&draws.holders).map(|(weight, &holds)| weight * f64::from(holds)).sum::<f64>()
        });
        let (with, without) = if effect > 0.0 { (1, 0) } else { (0, 1) };
        let swing = after[with] - after[without];
        let removed = self.high_share * (1.0 - self.high_share) * swing * swing;
        let is_clear = effect.abs() >= LEAST_EFFECT
            && swing >= LEAST_SWING
            && removed >= LEAST_EXPLAINED * probability * (1.0 - probability);
        is_clear.then(|| {
            let decision = Decision {
                edge: draws.edge.clone(),
                is_missing: draws.is_missing,
                probability: *probability,
                readout,
                with: ensemble.scale().restore(self.values[with]),
                without: ensemble.scale().restore(self.values[without]),
                if_with: after[with],
                if_without: after[without],
            };
            (removed, decision)
        })
    }
}

/// For each of `experiments`, its clearest decisions by one of its `readouts`, each about another edge and readout.
pub(super) fn of(
    ensemble: &Ensemble,
    experiments: &[Experiment],
    edges: &UncertainEdges,
    readouts: &[Vec<usize>],
) -> Vec<Vec<Decision>> {
    let outcomes = readouts
        .iter()
        .flatten()
        .unique()
        .sorted_by_key(|&&readout| &ensemble.setup().readouts()[readout])
        .flat_map(|&readout| {
            let (means, draws) = ensemble.draws(readout, experiments);
            experiments
                .iter()
                .enumerate()
                .filter(move |(row, _)| readouts[*row].contains(&readout))
                .filter_map(move |(row, (_, time))| {
                    let deviations = draws.iter().map(|own| own[row]).collect_vec();
                    Some((
                        row,
                        readout,
                        Outcomes::new(means[row], &deviations, ensemble.noise(readout, *time)?)?,
                    ))
                })
        });
    let (outcomes, layout) = (outcomes.collect_vec(), ensemble.layout(experiments));
    let mut possible = vec![Vec::new(); experiments.len()];
    for edge in &edges.all {
        let effects = ensemble.effects_of(&edge.draws, &layout);
        for &(row, readout, ref outcomes) in &outcomes {
            possible[row].extend(outcomes.decide(ensemble, readout, edge, effects[readout][row]));
        }
    }
    let mut named = FxHashSet::default();
    let clearest = possible.into_iter().map(|mut possible: Vec<(f64, Decision)>| {
        let worth = |(removed, own): &(f64, Decision)| {
            removed * if named.contains(&own.edge) { NAMED_BEFORE } else { 1.0 }
        };
        possible.sort_by(|one, other| worth(other).total_cmp(&worth(one)));
        let distinct =
            possible.into_iter().map(|(_, decision)| decision).unique_by(|decision| decision.edge.clone());
        let decisions = distinct.unique_by(|decision| decision.readout).take(MOST_DECISIONS).collect_vec();
        named.extend(decisions.iter().map(|decision| decision.edge.clone()));
        decisions
    });
    clearest.collect()
}
