//! The prior of what single cues add, which is itself learned from all readouts together.
//!
//! A cue's effects on the readouts, each in its own unit, scatter around a common one. So a drug
//! that dims the whole well is found once. Where the network explains a cue, the scatter shrinks
//! towards nothing, and the graded effects get out of its way.

use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use crate::random::Random;

/// The variance of a cue's effects that is expected before any data, and the least that is typical.
const FIRST_VARIANCE: f64 = 0.16;
const LEAST_VARIANCE: f64 = 1e-3;
/// The degrees of freedom of the prior of each cue's variance. Few, since cues differ widely.
const FREEDOM: f64 = 1.5;
/// The prior of the variance of the common effects: a sum of squares, and its degrees of freedom.
const COMMON: (f64, f64) = (0.02, 2.0);

/// Draws a variance from its posterior, given a sum of `squares` with `freedom` degrees of freedom.
pub(super) fn draw_variance(squares: f64, freedom: f64, random: &mut Random) -> f64 {
    squares / random.sample(ChiSquared::new(freedom).expect("the degrees of freedom are positive"))
}

pub(super) struct Shrinkage {
    /// For each cue, the mean and variance of its effects.
    pub cues: Vec<(f64, f64)>,
    typical_variance: f64,
    common_variance: f64,
}

impl Shrinkage {
    pub fn new(cues: usize) -> Self {
        let (typical_variance, common_variance) = (FIRST_VARIANCE, FIRST_VARIANCE);
        Self { cues: vec![(0.0, FIRST_VARIANCE); cues], typical_variance, common_variance }
    }

    /// One Gibbs step, given each readout's `effects`.
    pub fn update(&mut self, effects: &[&[f64]], random: &mut Random) {
        let (readouts, cues) = (effects.len() as f64, self.cues.len() as f64);
        for (cue, (mean, variance)) in self.cues.iter_mut().enumerate() {
            let own = effects.iter().map(|effects| effects[cue]);
            let precision = self.common_variance.recip() + readouts / *variance;
            let standard: f64 = random.sample(StandardNormal);
            *mean = own.clone().sum::<f64>() / *variance / precision + standard / precision.sqrt();
            let squares: f64 = own.map(|effect| (effect - *mean).powi(2)).sum();
            *variance = draw_variance(FREEDOM * self.typical_variance + squares, FREEDOM + readouts, random);
        }
        let rate =
            FIRST_VARIANCE.recip() + self.cues.iter().map(|(_, variance)| FREEDOM / variance).sum::<f64>();
        self.typical_variance = draw_variance(rate, FREEDOM * cues + 1.0, random).recip().max(LEAST_VARIANCE);
        let squares: f64 = self.cues.iter().map(|(mean, _)| mean * mean).sum();
        self.common_variance = draw_variance(COMMON.0 + squares, COMMON.1 + cues, random);
    }
}
