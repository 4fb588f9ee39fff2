//! The edges that are still in doubt, and the readouts that can bear on each.

use itertools::Itertools;

use super::Experiment;
use crate::ensemble::{EdgeDraws, Ensemble};

/// An edge is in doubt if its probability is no nearer to 0 or 1 than this.
const CERTAINTY: f64 = 0.03;
/// The most edges that are looked at, and that one readout is asked about. The most doubtful come first.
const MOST_EDGES: usize = 256;
const MOST_PER_READOUT: usize = 48;
/// An edge acts on a readout if cutting it switches that in this share of the networks that have it.
pub(super) const ACTING: f32 = 0.1;

pub(super) struct UncertainEdge {
    pub draws: EdgeDraws,
    pub probability: f64,
}

pub(super) struct UncertainEdges {
    pub all: Vec<UncertainEdge>,
    /// For each readout, the positions of those that act on it, each with its effect in every candidate.
    /// Where there is none, an edge and a value mostly agree by the chance of a finite sample.
    pub upstream: Vec<Vec<(usize, Vec<f32>)>>,
}

/// The doubtful edges that act on a readout in one of the `candidates`.
pub(super) fn uncertain(ensemble: &Ensemble, candidates: &[Experiment]) -> UncertainEdges {
    let edges = ensemble.edge_draws().into_iter().map(|draws| UncertainEdge {
        probability: draws.holders.iter().filter(|&&holds| holds).count() as f64 / ensemble.size() as f64,
        draws,
    });
    let certainty = |edge: &UncertainEdge| (edge.probability - 0.5).abs();
    let doubtful = edges.filter(|edge| certainty(edge) <= 0.5 - CERTAINTY);
    let doubtful = doubtful.sorted_by(|one, other| certainty(one).total_cmp(&certainty(other)));

    let layout = ensemble.layout(candidates);
    let (mut all, mut upstream) = (Vec::new(), vec![Vec::new(); ensemble.setup().readouts().len()]);
    for edge in doubtful.take(MOST_EDGES) {
        let acting = upstream.iter_mut().zip(ensemble.effects_of(&edge.draws, &layout));
        let acting = acting.filter(|(edges, rows)| {
            edges.len() < MOST_PER_READOUT && rows.iter().any(|effect| effect.abs() >= ACTING)
        });
        let readouts = acting.map(|(edges, rows)| edges.push((all.len(), rows))).count();
        all.extend((readouts > 0).then_some(edge));
    }
    UncertainEdges { all, upstream }
}
