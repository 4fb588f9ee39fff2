//! Bayesian linear regression of one readout on sets of rows, which come and go one at a time.
//!
//! A *feature* adds its coefficient to the value in each of its rows. With normal priors on the
//! coefficients and a flat one on the intercept, they all integrate out, and the *evidence* for a set
//! of features is known in closed form. The sampler asks only how it changes with one feature more
//! or less. That takes the overlaps of sets, which are counts of bits, and one rank-one update of the
//! posterior covariance.

use fearless_simd::{Level, dispatch};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::bits::{common, count};
use crate::ensemble::observations::Series;
use crate::random::Random;

/// The most features at one time.
pub(super) const MAX_FEATURES: usize = 40;

type Vector = [f64; MAX_FEATURES];

/// The normal prior of a coefficient.
#[derive(Clone, Copy, Debug)]
pub(super) struct Normal {
    pub mean: f64,
    pub precision: f64,
}

impl Normal {
    pub fn new(mean: f64, deviation: f64) -> Self {
        Self { mean, precision: deviation.powi(-2) }
    }
}

#[derive(Clone, Copy)]
struct Feature<K> {
    key: K,
    prior: Normal,
    /// How many of the values it covers, and the sum of their deviations.
    count: f64,
    sum: f64,
}

/// The posterior of the coefficients, given the noise. `K` names the features.
pub(super) struct Regression<'a, K> {
    series: &'a Series,
    /// One over the variance of the noise.
    weight: f64,
    features: Vec<Feature<K>>,
    /// The rows of each feature in turn.
    rows: Vec<u64>,
    means: Vec<f64>,
    covariances: Vec<Vector>,
    simd: Level,
}

/// What one more feature would do.
struct Trial {
    count: f64,
    sum: f64,
    /// The mean and precision of its coefficient.
    posterior: Normal,
    /// How far each other coefficient falls as its own rises.
    trade_offs: Vector,
}

/// Coefficients drawn from the posterior.
pub(super) struct Draw<K> {
    pub intercept: f64,
    pub coefficients: Vec<(K, f64)>,
    /// The sum of the squared residuals, about their mean.
    pub squares: f64,
}

/// The log evidence for a feature against its absence: the prior density of its coefficient at 0 over
/// the posterior density there (the Savage-Dickey ratio).
fn log_evidence(prior: Normal, posterior: Normal) -> f64 {
    let distance = |normal: Normal| normal.precision * normal.mean * normal.mean;
    0.5 * (distance(posterior) - distance(prior) - (posterior.precision / prior.precision).ln())
}

impl<'a, K: Copy + PartialEq> Regression<'a, K> {
    pub fn new(series: &'a Series) -> Self {
        let (features, rows, means, covariances) = Default::default();
        Self { series, weight: 1.0, features, rows, means, covariances, simd: Level::new() }
    }

    /// Drops all features, and sets the `variance` of the noise.
    pub fn reset(&mut self, variance: f64) {
        self.weight = variance.recip();
        self.features.clear();
        self.rows.clear();
        self.means.clear();
        self.covariances.clear();
    }

    /// Becomes `other`, in the memory that it has.
    pub fn copy(&mut self, other: &Self) {
        self.weight = other.weight;
        self.features.clone_from(&other.features);
        self.rows.clone_from(&other.rows);
        self.means.clone_from(&other.means);
        self.covariances.clone_from(&other.covariances);
    }

    #[inline(always)]
    fn trial(&self, rows: &[u64], prior: Normal) -> Trial {
        let (own_count, sum) = self.series.total(rows.iter().copied());
        let share = own_count / self.series.count;
        let (mut overlaps, mut trade_offs) = ([0.0; MAX_FEATURES], [0.0; MAX_FEATURES]);
        let mut pull = self.weight * sum + prior.precision * prior.mean;
        let others = self.features.iter().zip(self.rows.chunks_exact(rows.len()));
        for (index, (other, other_rows)) in others.enumerate() {
            // Less what the intercept takes up.
            let overlap = self.weight * (count(common(rows, other_rows)) as f64 - share * other.count);
            overlaps[index] = overlap;
            pull -= overlap * self.means[index];
            add_scaled(&mut trade_offs, overlap, &self.covariances[index], self.features.len());
        }
        let shared: f64 = overlaps[..self.features.len()].iter().zip(&trade_offs).map(|(a, b)| a * b).sum();
        let precision = prior.precision + (self.weight * own_count * (1.0 - share) - shared).max(0.0);
        Trial { count: own_count, sum, posterior: Normal { mean: pull / precision, precision }, trade_offs }
    }

    /// By how much a feature would raise the log evidence.
    pub fn gain(&self, rows: &[u64], prior: Normal) -> f64 {
        log_evidence(prior, dispatch!(self.simd, _ => self.trial(rows, prior).posterior))
    }

    /// Adds a feature, and gives its gain.
    pub fn add(&mut self, key: K, rows: &[u64], prior: Normal) -> f64 {
        log_evidence(prior, dispatch!(self.simd, _ => self.insert(key, rows, prior)))
    }

    #[inline(always)]
    fn insert(&mut self, key: K, rows: &[u64], prior: Normal) -> Normal {
        let Trial { count, sum, posterior, trade_offs } = self.trial(rows, prior);
        let (last, variance) = (self.features.len(), posterior.precision.recip());
        let mut own = [0.0; MAX_FEATURES];
        for (index, covariances) in self.covariances.iter_mut().enumerate() {
            own[index] = -trade_offs[index] * variance;
            add_scaled(covariances, -own[index], &trade_offs, last);
            covariances[last] = own[index];
            self.means[index] -= trade_offs[index] * posterior.mean;
        }
        own[last] = variance;
        self.covariances.push(own);
        self.means.push(posterior.mean);
        self.features.push(Feature { key, prior, count, sum });
        self.rows.extend(common(rows, &self.series.rows));
        posterior
    }

    /// Removes the feature `key`, and gives the gain that it had; 0 if there is none.
    pub fn remove(&mut self, key: K) -> f64 {
        let Some(at) = self.features.iter().position(|feature| feature.key == key) else { return 0.0 };
        let (prior, mean) = (self.features.swap_remove(at).prior, self.means.swap_remove(at));
        let (last, words) = (self.features.len(), self.series.rows.len());
        self.rows.copy_within(last * words.., at * words);
        self.rows.truncate(last * words);
        let mut own = self.covariances.swap_remove(at);
        let precision = own[at].recip();
        own[at] = own[last];
        for (index, covariances) in self.covariances.iter_mut().enumerate() {
            covariances[at] = covariances[last];
            add_scaled(covariances, -own[index] * precision, &own, last);
            self.means[index] -= own[index] * precision * mean;
        }
        log_evidence(prior, Normal { mean, precision })
    }

    /// Draws the coefficients, through the Cholesky factor of their covariance.
    pub fn draw(&self, random: &mut Random) -> Draw<K> {
        let (mut rest, mut values) = (self.covariances.clone(), self.means.clone());
        let mut weighted_squares = self.weight * self.series.squares;
        for index in 0..values.len() {
            let (column, standard) = (rest[index], random.sample::<f64, _>(StandardNormal));
            let variance = column[index].max(f64::EPSILON * self.covariances[index][index].abs());
            let stride = standard / variance.sqrt();
            for later in index..values.len() {
                values[later] += column[later] * stride;
                add_scaled(&mut rest[later], -column[later] / variance, &column, values.len());
            }
            weighted_squares += standard * standard;
        }
        // The residuals follow from the sums, with no pass over the rows.
        let spread = random.sample::<f64, _>(StandardNormal) / (self.weight * self.series.count).sqrt();
        let mut intercept = self.series.mean + spread;
        for ((feature, mean), value) in self.features.iter().zip(&self.means).zip(&values) {
            let Normal { mean: expected, precision } = feature.prior;
            let pull = self.weight * feature.sum + precision * expected;
            weighted_squares += precision * value * (2.0 * expected - value) - mean * pull;
            intercept -= value * feature.count / self.series.count;
        }
        let coefficients = self.features.iter().map(|feature| feature.key).zip(values).collect();
        Draw { intercept, coefficients, squares: weighted_squares.max(0.0) / self.weight }
    }
}

/// Adds `factor` times `other` to the first `len` places of `sum`. It works in blocks, for speed,
/// so the few places after them are left meaningless.
#[inline(always)]
fn add_scaled(sum: &mut Vector, factor: f64, other: &Vector, len: usize) {
    let blocks = sum.as_chunks_mut::<4>().0.iter_mut().zip(other.as_chunks::<4>().0);
    for (sum, other) in blocks.take(len.div_ceil(4)) {
        *sum = std::array::from_fn(|lane| sum[lane] + factor * other[lane]);
    }
}
