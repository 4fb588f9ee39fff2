//! What an ensemble believes of the wiring: the edges of the prior, and those that it lacks.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Ensemble;
use super::member::Frame;
use super::observations::Observations;
use super::validation::{Fold, HeldOut};
use crate::bits::{count, ones};
use crate::model::{Clause, Edge, Names, Regulator, Sign};

/// Missing edges less likely than this are not proposed.
const LEAST_PROBABILITY: f64 = 0.05;
/// How many of the values that call for a missing edge are named.
const NAMED_VALUES: usize = 3;
/// Two edges are alternatives if this share of the members has at least one of them, and so many
/// have each without the other; and if fewer than half as many have neither as chance would give.
const ALTERNATIVES: (f64, f64) = (0.9, 0.15);

/// An edge, by name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NamedEdge {
    /// The regulator.
    pub source: String,
    /// Activation or inhibition.
    pub sign: Sign,
    /// The regulated species.
    pub target: String,
}

impl NamedEdge {
    pub(crate) fn new(edge: Edge, names: &Names) -> Self {
        let [source, target] = [edge.source, edge.target].map(|end| names.name(end).to_owned());
        Self { source, sign: edge.sign, target }
    }
}

impl std::fmt::Display for NamedEdge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}{}", self.source, if self.sign == Sign::Positive { "->" } else { "-|" }, self.target)
    }
}

/// An edge of the prior, and how likely it is to carry a signal to a readout.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EdgeBelief {
    /// The edge.
    pub edge: NamedEdge,
    /// The share of the members that have it.
    pub probability: f64,
    /// The edges into the same species that can take its place. The data need one of them, and cannot say which.
    pub alternatives: Vec<NamedEdge>,
}

/// An edge that the prior lacks and the data call for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MissingEdge {
    /// The edge.
    pub edge: NamedEdge,
    /// The share of the members that have it.
    pub probability: f64,
    /// The share that have some missing edge into its target. Sources that move together divide it among them.
    pub target_probability: f64,
    /// By how much the held-out MSE rises when it is cut from the members of each fold.
    pub held_out_gain: f64,
    /// The held-out values that lose most by that.
    pub called_for_by: Vec<HeldOut>,
}

impl Ensemble {
    /// Each edge of the prior, in the prior's order.
    pub fn edges(&self) -> Vec<EdgeBelief> {
        let mut holders = vec![FixedBitSet::with_capacity(self.members.len()); self.prior.len()];
        for (index, member) in self.members.iter().enumerate() {
            member.edges.iter().for_each(|&edge| holders[edge].insert(index));
        }
        let share = |members: usize| members as f64 / self.members.len() as f64;
        let probabilities = holders.iter().map(|holders| share(holders.count_ones(..))).collect_vec();
        let are_alternatives = |one: usize, other: usize| {
            let (either, (enough, alone)) = (share(holders[one].union_count(&holders[other])), ALTERNATIVES);
            let [p, q] = [one, other].map(|edge| probabilities[edge]);
            either >= enough && either - p.max(q) >= alone && 1.0 - either < 0.5 * (1.0 - p) * (1.0 - q)
        };
        let held = (0..self.prior.len()).filter(|&edge| probabilities[edge] > 0.0);
        let into = held.into_group_map_by(|&edge| &self.prior[edge].target);
        let beliefs = self.prior.iter().enumerate().map(|(position, edge)| {
            let rivals = into
                .get(&edge.target)
                .into_iter()
                .flatten()
                .filter(|&&other| are_alternatives(position, other));
            let alternatives = rivals.map(|&other| self.prior[other].clone()).collect();
            EdgeBelief { edge: edge.clone(), probability: probabilities[position], alternatives }
        });
        beliefs.collect()
    }

    /// The missing edges that are worth proposing, with their probabilities, the likeliest first.
    pub(crate) fn likely_missing(&self) -> Vec<(Edge, f64)> {
        let counts = self.members.iter().flat_map(|member| member.missing.iter().copied()).counts();
        let ranked = counts.into_iter().sorted_by_cached_key(|&(edge, count)| {
            (std::cmp::Reverse(count), NamedEdge::new(edge, &self.names))
        });
        let ranked = ranked.map(|(edge, count)| (edge, count as f64 / self.members.len() as f64));
        ranked.take_while(|&(_, probability)| probability >= LEAST_PROBABILITY).collect()
    }

    pub(super) fn missing_edges(&self, observations: &Observations, folds: &[Fold]) -> Vec<MissingEdge> {
        let (frame, values) = (self.frame(), folds.iter().map(|fold| fold.held_out.len()).sum::<usize>());
        let proposals = self.likely_missing().into_iter().map(|(edge, probability)| {
            let losses = folds.iter().flat_map(|fold| losses(edge, fold, &frame, observations));
            let losses = losses.sorted_by(|one, other| other.0.total_cmp(&one.0)).collect_vec();
            let worst = losses.iter().take(NAMED_VALUES).filter(|(loss, _)| *loss > 0.0);
            let feeding = self
                .members
                .iter()
                .filter(|member| member.missing.iter().any(|own| own.target == edge.target));
            MissingEdge {
                edge: NamedEdge::new(edge, &self.names),
                probability,
                target_probability: feeding.count() as f64 / self.members.len() as f64,
                held_out_gain: losses.iter().fold(0.0, |sum, (loss, _)| sum + loss) / values.max(1) as f64,
                called_for_by: worst.map(|&(_, value)| value.clone()).collect(),
            }
        });
        proposals.collect()
    }
}

/// The `clauses` without `edge`. A clause that was only that edge goes.
pub(super) fn without(mut clauses: Vec<Clause>, edge: Edge) -> Vec<Clause> {
    let cut = Regulator { species: edge.source, sign: edge.sign };

    clauses.retain(|clause| clause.target != edge.target || clause.regulators != [cut]);
    for clause in clauses.iter_mut().filter(|clause| clause.target == edge.target) {
        clause.regulators.retain(|&regulator| regulator != cut);
    }
    clauses
}

/// By how much the squared error of each held-out value rises, if `edge` is cut.
fn losses<'a>(
    edge: Edge,
    fold: &'a Fold,
    frame: &Frame,
    observations: &Observations,
) -> Vec<(f64, &'a HeldOut)> {
    let (layout, scale) = (&observations.layout, observations.transform.scale);
    let mut shifts = FxHashMap::<usize, Vec<f64>>::default();
    for member in fold.members.iter().filter(|member| member.missing.contains(&edge)) {
        let both = [
            member.signals(frame, &layout.batch),
            member.signals_with(&without(member.clauses.clone(), edge), frame, &layout.batch),
        ];
        for (readout, (response, &species)) in member.responses.iter().zip(&frame.readouts).enumerate() {
            let signals = both.each_ref().map(|signals| signals.measured(species));
            let Some(response) = response.as_ref().filter(|_| signals[0] != signals[1]) else { continue };
            let [before, after] = signals.map(|signal| response.values(layout, signal, scale));
            // The level would be fitted anew, so a shift of all rows alike is no loss.
            let learned = fold.rows.iter().copied();
            let common = ones(learned.clone()).map(|row| after[row] - before[row]).sum::<f64>()
                / count(learned) as f64;
            for (row, shift) in
                shifts.entry(readout).or_insert_with(|| vec![0.0; before.len()]).iter_mut().enumerate()
            {
                *shift += (after[row] - before[row] - common) / fold.members.len() as f64;
            }
        }
    }
    let losses = fold.held_out.iter().filter_map(|one| {
        let error = one.predicted - one.value;
        Some(((error + shifts.get(&one.readout)?[one.row]).powi(2) - error.powi(2), one))
    });
    losses.collect()
}
