//! The members of an ensemble one by one, for choosing experiments: what each predicts, and which edges it has.

use itertools::Itertools;

use super::edges::without;
use super::layout::{Layout, is_resting};
use super::member::Member;
use super::{Ensemble, NamedEdge};
use crate::bits::ones;
use crate::model::{Clause, Edge, Perturbation, Sign};

/// An effect is judged by every so many members, since neighbours in a chain are alike.
const STRIDE: usize = 4;
/// The most members from which an edge is cut, to see what it does.
const CUT_MEMBERS: usize = 24;

/// An edge, and the members that have it.
pub(crate) struct EdgeDraws {
    pub edge: NamedEdge,
    /// Whether the prior lacks it.
    pub is_missing: bool,
    pub holders: Vec<bool>,
}

/// How two perturbations differ.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contrast {
    /// The share of the networks in which they differ on a readout.
    pub switching: f64,
    /// The largest difference that is expected of a readout, in units of its noise.
    pub shift: f64,
}

impl Ensemble {
    /// The fitted times at which the stimuli have acted.
    pub(crate) fn response_times(&self) -> Vec<f64> {
        self.times.iter().copied().filter(|&time| !is_resting(time, &self.times)).collect()
    }

    /// The noise of `readout` at one of the fitted times, unless it was never measured.
    pub(crate) fn noise(&self, readout: usize, time: f64) -> Option<f64> {
        Some(self.levels[readout].get(self.times.iter().position(|&own| own == time)?)?.noise)
    }

    /// Packs `rows`.
    pub(crate) fn layout(&self, rows: &[(Perturbation, f64)]) -> Layout {
        Layout::new(&self.setup, &self.times, rows.iter().map(|(perturbation, time)| (perturbation, *time)))
    }

    /// The mean value of `readout` in each of the `rows`, and then for each member how far it is from that.
    pub(crate) fn draws(&self, readout: usize, rows: &[(Perturbation, f64)]) -> (Vec<f64>, Vec<Vec<f64>>) {
        let (frame, layout) = (self.frame(), self.layout(rows));
        let values = self.members.iter().filter_map(|member| {
            let (response, signals) =
                (member.responses[readout].as_ref()?, member.signals(&frame, &layout.batch));
            Some(response.values(&layout, signals.measured(frame.readouts[readout]), self.scale()))
        });
        let (mut values, mut means) = (values.collect_vec(), vec![0.0; rows.len()]);
        values.iter().for_each(|own| means.iter_mut().zip(own).for_each(|(sum, value)| *sum += value));
        means.iter_mut().for_each(|sum| *sum /= self.size() as f64);
        values.iter_mut().for_each(|own| own.iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean));
        (means, values)
    }

    /// The edges of the prior and the likely missing ones, by name.
    pub(crate) fn edge_draws(&self) -> Vec<EdgeDraws> {
        let known = self.prior.iter().enumerate().map(|(position, edge)| EdgeDraws {
            edge: edge.clone(),
            is_missing: false,
            holders: self
                .members
                .iter()
                .map(|member| member.edges.binary_search(&position).is_ok())
                .collect(),
        });
        let missing = self.likely_missing().into_iter().map(|(edge, _)| EdgeDraws {
            edge: NamedEdge::new(edge, &self.names),
            is_missing: true,
            holders: self.members.iter().map(|member| member.missing.contains(&edge)).collect(),
        });
        known.chain(missing).sorted_by(|one, other| one.edge.cmp(&other.edge)).collect()
    }

    /// For each readout and row, the share of the networks with `edge` in which it switches the
    /// readout on, less the share in which it switches it off.
    pub(crate) fn effects_of(&self, edge: &EdgeDraws, layout: &Layout) -> Vec<Vec<f32>> {
        let holders = self.members.iter().zip(&edge.holders).filter(|(_, holds)| **holds).collect_vec();
        let holders = holders.iter().step_by(holders.len().div_ceil(CUT_MEMBERS).max(1));
        let (frame, weight) = (self.frame(), (holders.len() as f32).recip());
        let mut effects = vec![vec![0.0; layout.times.len()]; frame.readouts.len()];
        for (member, _) in holders {
            let whole = member.signals(&frame, &layout.batch);
            let cut = member.signals_with(&self.clauses_without(member, &edge.edge), &frame, &layout.batch);
            for (effects, &species) in effects.iter_mut().zip(&frame.readouts) {
                let pairs = whole.measured(species).iter().zip(cut.measured(species));
                ones(pairs.clone().map(|(whole, cut)| whole & !cut)).for_each(|row| effects[row] += weight);
                ones(pairs.map(|(whole, cut)| cut & !whole)).for_each(|row| effects[row] -= weight);
            }
        }
        effects
    }

    /// The clauses of `member` once `edge` is cut. Compression may have made it part of a longer path.
    fn clauses_without(&self, member: &Member, edge: &NamedEdge) -> Vec<Clause> {
        let kept = |name: &str| {
            let species = self.names.get(name)?;
            let has = |clause: &Clause| {
                clause.target == species || clause.regulators.iter().any(|own| own.species == species)
            };
            member.clauses.iter().any(has).then_some(species)
        };
        // From one end of the edge, along the member's edges, to the nearest species that its clauses have.
        let nearest = |end: fn(&NamedEdge) -> [&String; 2]| {
            let (mut pending, mut seen, mut found) = (vec![end(edge)[1]], Vec::new(), Vec::new());
            while let Some(name) = pending.pop() {
                if let Some(species) = kept(name) {
                    found.push(species);
                } else if !seen.contains(&name) {
                    seen.push(name);
                    let steps = member.edges.iter().map(|&position| end(&self.prior[position]));
                    pending.extend(steps.filter(|step| step[0] == name).map(|step| step[1]));
                }
            }
            found
        };
        let (sources, targets) =
            (nearest(|edge| [&edge.target, &edge.source]), nearest(|edge| [&edge.source, &edge.target]));
        let paths = itertools::iproduct!(sources, targets, [Sign::Positive, Sign::Negative]);
        paths.fold(member.clauses.clone(), |clauses, (source, target, sign)| {
            without(clauses, Edge { source, target, sign })
        })
    }

    /// How each row of one of the `sides` differs from the same row of the other.
    pub(crate) fn contrasts(&self, sides: [&[(Perturbation, f64)]; 2]) -> Vec<Contrast> {
        let (frame, layouts) = (self.frame(), sides.map(|rows| self.layout(rows)));
        let members = self.members.iter().step_by(STRIDE);
        let weight = (members.len() as f64).recip();
        let mut contrasts = vec![Contrast::default(); sides[0].len()];
        let mut shifts = vec![vec![0.0; contrasts.len()]; frame.readouts.len()];
        for member in members {
            let signals = layouts.each_ref().map(|layout| member.signals(&frame, &layout.batch));
            let mut switched = vec![0; layouts[0].batch.words()];
            for ((response, &species), shifts) in
                member.responses.iter().zip(&frame.readouts).zip(&mut shifts)
            {
                let Some(response) = response else { continue };
                let on = signals.each_ref().map(|signals| signals.measured(species));
                if response.step != 0.0 {
                    itertools::izip!(&mut switched, on[0], on[1])
                        .for_each(|(word, one, other)| *word |= one ^ other);
                }
                let [one, other] = [0, 1].map(|side| response.values(&layouts[side], on[side], self.scale()));
                itertools::izip!(shifts, one, other)
                    .for_each(|(shift, one, other)| *shift += weight * (one - other));
            }
            ones(switched.into_iter()).for_each(|row| contrasts[row].switching += weight);
        }
        for (shifts, levels) in shifts.iter().zip(&self.levels).filter(|(_, levels)| !levels.is_empty()) {
            for (contrast, shift, &time) in itertools::izip!(&mut contrasts, shifts, &layouts[0].times) {
                contrast.shift = contrast.shift.max(shift.abs() / levels[time].noise);
            }
        }
        contrasts
    }
}
