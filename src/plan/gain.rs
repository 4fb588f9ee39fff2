//! How much each experiment would teach: Bayesian A-optimal design on the ensemble's covariances.
//!
//! Over the members, a readout's values in all experiments vary together, and with the edges that a
//! member has. Taken as jointly normal, measuring x with noise s lowers the variance of any y by
//! cov(x, y)² / (var(x) + s²), whatever the result. So a list can be built before any result is
//! known, by conditioning the covariances on each experiment in turn.
//!
//! Each readout has its own covariances, since a few hundred members could not carry joint ones.
//! What the readouts leave of an edge's variance multiplies, so several cannot each settle it anew.

use itertools::{Itertools, izip};

use super::candidates::Pool;
use super::edges::{ACTING, UncertainEdges};
use crate::ensemble::{Ensemble, Scale};
use crate::model::Perturbation;
use crate::{Context, Stopped};

/// The share of the uncertainty that is put down to the edges, and not to the predictions.
const WIRING: f32 = 0.3;

/// The noise of a fit to few conditions is too small, so with this many it counts double. With
/// many it counts as it is, or the list would ask the same question over and over.
const FEW_CONDITIONS: f64 = 8.0;

/// A value is given away once this share of its variance is accounted for.
const GIVEN_AWAY: f32 = 0.75;

/// What is unknown of one readout. Single precision is ample for a sample, and halves time and memory.
struct Readout {
    position: usize,
    /// For each member, its distance from the mean in each candidate, scaled so that products sum to covariances.
    deviations: Vec<Vec<f32>>,
    /// For each candidate, the variance of a measurement, with its noise.
    variances: Vec<f32>,
    /// For each target and then each edge upstream, its covariance with each candidate.
    covariances: Vec<Vec<f32>>,
    /// The edges upstream, by position, and the variance that this readout leaves of each, which starts at 1.
    edges: Vec<(usize, f32)>,
    /// The summed variance of the targets, before any experiment.
    total: f32,
    /// What each measurement so far has taken from the candidates' covariances is the outer product of one of these.
    taken: Vec<Vec<f32>>,
}

/// Adds `factor` times `row` to `sums`.
fn add(sums: &mut [f32], factor: f32, row: &[f32]) {
    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
}

/// The sum of the `rows`, each times its factor.
fn combine(factors: impl Iterator<Item = f32>, rows: &[Vec<f32>]) -> Vec<f32> {
    let mut sums = vec![0.0; rows[0].len()];
    factors.zip(rows).for_each(|(factor, row)| add(&mut sums, factor, row));
    sums
}

impl Readout {
    fn new(
        ensemble: &Ensemble,
        position: usize,
        pool: &Pool,
        edges: &UncertainEdges,
        is_heeded: impl Fn(&Perturbation) -> bool,
    ) -> Self {
        let (means, draws) = ensemble.draws(position, &[&pool.open[..], &pool.targets].concat());
        let (open, size) = (pool.open.len(), (ensemble.size() as f64).sqrt());
        let noise = |time| ensemble.noise(position, time).expect("the readout was measured");
        // Values on a linear scale need not share a unit, so there each readout gets its own.
        let (lowest, highest) = means.iter().minmax().into_option().expect("there is a target");
        let unit = if ensemble.scale() == Scale::Linear {
            highest - lowest + 4.0 * noise(pool.targets[0].1)
        } else {
            1.0
        };
        let scaled = |values: &[f64]| values.iter().map(|value| (value / (unit * size)) as f32).collect_vec();
        let (deviations, targets): (Vec<_>, Vec<_>) =
            draws.iter().map(|own| (scaled(&own[..open]), scaled(&own[open..]))).unzip();

        let caution =
            1.0 + FEW_CONDITIONS / ensemble.conditions().count().max(FEW_CONDITIONS as usize) as f64;
        let variances = pool.open.iter().map(|(perturbation, time)| match is_heeded(perturbation) {
            true => ((caution * noise(*time) / unit).powi(2) as f32).max(f32::MIN_POSITIVE),
            false => f32::INFINITY,
        });
        let mut variances = variances.collect_vec();
        deviations
            .iter()
            .for_each(|own| variances.iter_mut().zip(own).for_each(|(sum, value)| *sum += value * value));

        let of_targets =
            (0..pool.targets.len()).map(|target| combine(targets.iter().map(|own| own[target]), &deviations));
        let of_edges = edges.upstream[position].iter().map(|&(edge, ref effects)| {
            let (probability, holders) = (edges.all[edge].probability, &edges.all[edge].draws.holders);
            let spread = (probability * (1.0 - probability)).sqrt() * size;
            let all = combine(
                holders.iter().map(|&holds| ((f64::from(holds) - probability) / spread) as f32),
                &deviations,
            );
            let explained = |(covariance, effect): (f32, &f32)| {
                covariance * (effect * covariance.signum() / ACTING).clamp(0.0, 1.0)
            };
            all.into_iter().zip(effects).map(explained).collect()
        });
        Self {
            covariances: of_targets.chain(of_edges).collect(),
            edges: edges.upstream[position].iter().map(|&(edge, _)| (edge, 1.0)).collect(),
            total: targets.iter().flatten().map(|value| value * value).sum(),
            taken: Vec::new(),
            position,
            deviations,
            variances,
        }
    }

    /// The covariances of the targets, and those of the edges.
    fn parts(&self) -> (&[Vec<f32>], &[Vec<f32>]) {
        self.covariances.split_at(self.covariances.len() - self.edges.len())
    }

    /// Conditions on a measurement of the candidate `row`.
    fn measure(&mut self, row: usize) {
        let scale = self.variances[row].sqrt().recip();
        let mut taken = combine(self.deviations.iter().map(|own| own[row]), &self.deviations);
        self.taken.iter().for_each(|earlier| add(&mut taken, -earlier[row], earlier));
        taken.iter_mut().for_each(|covariance| *covariance *= scale);
        let of_edges = &self.covariances[self.covariances.len() - self.edges.len()..];
        for ((_, left), covariances) in self.edges.iter_mut().zip(of_edges) {
            *left = (*left - (covariances[row] * scale).powi(2)).max(f32::EPSILON);
        }
        self.covariances.iter_mut().for_each(|own| {
            let factor = -own[row] * scale;
            add(own, factor, &taken);
        });
        // Rounding must not take a variance to nothing, where the noise is tiny.
        self.variances
            .iter_mut()
            .zip(&taken)
            .for_each(|(own, part)| *own = (*own - part * part).max(*own * 1e-3));
        self.taken.push(taken);
    }
}

/// What is unknown of the predictions and the wiring, given the experiments that were chosen so far.
pub(super) struct Uncertainty {
    readouts: Vec<Readout>,
    /// What a unit of the targets' variance is worth.
    weight: f32,
    /// For each edge, what is left of its share of the uncertainty.
    edges: Vec<f32>,
    candidates: usize,
}

impl Uncertainty {
    /// A readout counts in a candidate only where it `is_heeded`.
    pub fn new(
        ensemble: &Ensemble,
        pool: &Pool,
        edges: &UncertainEdges,
        readouts: &[usize],
        is_heeded: impl Fn(usize, &Perturbation) -> bool + Sync,
        context: &Context,
    ) -> Result<Self, Stopped> {
        let by_name =
            readouts.iter().copied().sorted_by_key(|&readout| &ensemble.setup().readouts()[readout]);
        let readouts = context.map(by_name, |readout| {
            context.check()?;
            Ok(Readout::new(ensemble, readout, pool, edges, |perturbation| is_heeded(readout, perturbation)))
        });
        let readouts: Vec<_> = readouts.into_iter().try_collect()?;
        let variances = edges.all.iter().map(|edge| (edge.probability * (1.0 - edge.probability)) as f32);
        let [of_targets, of_edges] =
            [readouts.iter().map(|readout| readout.total).sum::<f32>(), variances.clone().sum()];
        Ok(Self {
            weight: (1.0 - WIRING) / of_targets.max(f32::MIN_POSITIVE),
            edges: variances.map(|variance| WIRING * variance / of_edges).collect(),
            candidates: pool.open.len(),
            readouts,
        })
    }

    /// For each candidate, the share of the first uncertainty that it would remove.
    pub fn gains(&self) -> Vec<f64> {
        let (mut gains, mut kept) = (vec![0.0; self.candidates], vec![Vec::new(); self.edges.len()]);
        for readout in &self.readouts {
            let ((of_targets, of_edges), mut squares) = (readout.parts(), vec![0.0; self.candidates]);
            of_targets
                .iter()
                .for_each(|own| squares.iter_mut().zip(own).for_each(|(sum, value)| *sum += value * value));
            izip!(&mut gains, squares, &readout.variances)
                .for_each(|(gain, sum, variance)| *gain += self.weight * (sum / variance));
            for (&(edge, left), covariances) in readout.edges.iter().zip(of_edges) {
                kept[edge].resize(self.candidates, 1.0);
                for (kept, covariance, variance) in izip!(&mut kept[edge], covariances, &readout.variances) {
                    *kept *= (1.0 - covariance * covariance / variance / left).max(0.0);
                }
            }
        }
        for (kept, share) in kept.iter().zip(&self.edges) {
            gains.iter_mut().zip(kept).for_each(|(gain, kept)| *gain += share * (1.0 - kept));
        }
        gains.into_iter().map(f64::from).collect()
    }

    /// The readouts whose value in the candidate `row` the experiments so far would not give away.
    pub fn open_readouts(&self, row: usize) -> Vec<usize> {
        let squares = |all: &[Vec<f32>]| all.iter().map(|own| own[row] * own[row]).sum::<f32>();
        let open = self
            .readouts
            .iter()
            .filter(|readout| squares(&readout.taken) < GIVEN_AWAY * squares(&readout.deviations));
        open.map(|readout| readout.position).collect()
    }

    /// Takes the candidate `row` as done, and gives the readouts by how much they tell in it.
    pub fn measure(&mut self, row: usize) -> Vec<usize> {
        let mut told = Vec::new();
        for readout in &mut self.readouts {
            let squares: f32 = readout.parts().0.iter().map(|own| own[row] * own[row]).sum();
            let (mut gain, before) =
                (self.weight * (squares / readout.variances[row]), readout.edges.clone());
            readout.measure(row);
            for (&(edge, before), &(_, after)) in before.iter().zip(&readout.edges) {
                gain += self.edges[edge] * (1.0 - after / before);
                self.edges[edge] *= after / before;
            }
            told.push((readout.position, gain));
        }
        told.into_iter()
            .sorted_by(|one, other| other.1.total_cmp(&one.1))
            .map(|(readout, _)| readout)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::random::stream;

    #[test]
    fn two_gains_in_turn_add_up_to_the_closed_form_for_both() {
        let (random, noise) = (&mut stream(0, []), 0.7);
        let mut column = || (0..12).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f32>>();
        let [a, b, target] = [column(), column(), column()];
        let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(x, y)| x * y).sum::<f32>();
        let ([aa, bb], ab) = ([&a, &b].map(|own| dot(own, own) + noise), dot(&a, &b));
        let [ta, tb] = [&a, &b].map(|own| dot(&target, own));
        let readout = Readout {
            position: 0,
            deviations: a.iter().zip(&b).map(|(&a, &b)| vec![a, b]).collect(),
            variances: vec![aa, bb],
            covariances: vec![vec![ta, tb]],
            edges: Vec::new(),
            total: 1.0,
            taken: Vec::new(),
        };
        let mut uncertainty =
            Uncertainty { readouts: vec![readout], weight: 1.0, edges: Vec::new(), candidates: 2 };
        let first = uncertainty.gains()[0];
        uncertainty.measure(0);
        let both = (ta * ta * bb - 2.0 * ta * tb * ab + tb * tb * aa) / (aa * bb - ab * ab);
        assert!((first + uncertainty.gains()[1] - f64::from(both)).abs() < 1e-5);
    }
}
