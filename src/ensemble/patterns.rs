//! Which values each edge governs: how they change when it is cut from the members that have it.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::member::Member;
use super::observations::Observations;
use super::{Ensemble, EnsembleOptions, Error, NamedEdge, prepare};
use crate::Context;
use crate::bits::{has, ones};
use crate::model::{Clause, Edge, Measurements, Prior, Regulator, Sample};

/// How a network can lack an edge that is part of an AND.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cut {
    /// The rest of the clause is enough.
    Input,
    /// The clause goes with it.
    Clause,
}

/// For each readout that an edge reaches, what the edge adds to it in each sample, summed over members.
pub(crate) type Pattern = BTreeMap<usize, Vec<f64>>;

/// A pattern for each edge and each way of cutting it.
#[derive(Default)]
pub(crate) struct Patterns {
    cuts: BTreeMap<(NamedEdge, Cut), Pattern>,
    /// What the whole network adds.
    pub responses: Pattern,
}

impl Patterns {
    /// Fits an ensemble to `measurements`, and adds the patterns of its members. Any that were added
    /// before must be for the same rows.
    pub fn add(
        &mut self,
        prior: &Prior,
        measurements: &Measurements,
        options: &EnsembleOptions,
        context: &Context,
    ) -> Result<(), Error> {
        let (space, observations) = prepare(prior, measurements, options)?;
        let ensemble = Ensemble::draw(prior, measurements, &space, &observations, options.seed, context)?;
        let (frame, rows) =
            (&space.frame, measurements.samples.iter().map(|sample| (&sample.perturbation, sample.time)));
        let batch = Layout::new(&ensemble.setup, &ensemble.times, rows).batch;
        let proposed = ensemble
            .likely_missing()
            .into_iter()
            .map(|(edge, _)| (edge, NamedEdge::new(edge, &ensemble.names)));
        let proposed: FxHashMap<_, _> = proposed.collect();
        for member in &ensemble.members {
            context.check()?;
            let mut uses = BTreeMap::<_, Vec<_>>::new();
            for (position, clause) in member.clauses.iter().enumerate() {
                for (regulators, origins) in space.origins(clause) {
                    let missing = Edge {
                        source: regulators[0].species,
                        sign: regulators[0].sign,
                        target: clause.target,
                    };
                    let edges = origins
                        .iter()
                        .map(|&edge| &ensemble.prior[edge])
                        .chain(proposed.get(&missing).filter(|_| origins.is_empty()));
                    edges.for_each(|edge| uses.entry(edge).or_default().push((position, regulators)));
                }
            }
            let whole = member.signals(frame, &batch);
            for (readout, (response, &species)) in member.responses.iter().zip(&frame.readouts).enumerate() {
                let Some(response) = response else { continue };
                let sums = self.responses.entry(readout).or_insert_with(|| vec![0.0; batch.len()]);
                ones(whole.measured(species).iter().copied())
                    .for_each(|row| sums[row] += f64::from(response.step));
            }
            for ((&edge, uses), cut) in uses.iter().cartesian_product([Cut::Input, Cut::Clause]) {
                let rest = member.signals_with(&without(member, uses, cut), frame, &batch);
                for (readout, (response, &species)) in
                    member.responses.iter().zip(&frame.readouts).enumerate()
                {
                    let (before, after) = (whole.measured(species), rest.measured(species));
                    let Some(response) = response.as_ref().filter(|own| own.step != 0.0 && before != after)
                    else {
                        continue;
                    };
                    let pattern = self.cuts.entry((edge.clone(), cut)).or_default();
                    let changes = pattern.entry(readout).or_insert_with(|| vec![0.0; batch.len()]);
                    for row in ones(before.iter().zip(after).map(|(before, after)| before ^ after)) {
                        changes[row] +=
                            f64::from(if has(before, row) { response.step } else { -response.step });
                    }
                }
            }
        }
        Ok(())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&NamedEdge, &Pattern)> {
        self.cuts.iter().map(|((edge, _), pattern)| (edge, pattern))
    }
}

/// The clauses of `member` without an edge, which `uses` these regulators of the clauses at these positions.
fn without(member: &Member, uses: &[(usize, &[Regulator])], cut: Cut) -> Vec<Clause> {
    let mut clauses = member.clauses.iter().cloned().map(Some).collect_vec();
    for &(position, gone) in uses {
        clauses[position].take_if(|clause| {
            clause.regulators.retain(|regulator| !gone.contains(regulator));
            cut == Cut::Clause || clause.regulators.is_empty()
        });
    }
    clauses.into_iter().flatten().collect()
}

/// The samples that an ensemble would be fitted to, on its scale and without the resting state.
pub(crate) fn responses(
    measurements: &Measurements,
    options: &EnsembleOptions,
) -> Result<Vec<Sample>, Error> {
    let observations = Observations::new(measurements, options.scale, options.time)?;
    let rows = (0..observations.samples.len()).filter(|&row| observations.is_response(row));
    Ok(rows.map(|row| observations.samples[row].clone()).collect())
}
