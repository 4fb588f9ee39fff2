//! How far from the optimum a network may be and still belong to the family.

use serde::{Deserialize, Serialize};

use super::Instance;
use crate::score::Score;

/// Limits relative to the optimum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    /// The share by which the RSS may exceed the least: 0.02 is 2%.
    pub fit: f64,
    /// The regulators by which the size may exceed the optimum's.
    pub size: usize,
}

impl Tolerance {
    /// Allows the RSS to exceed the least by the share `fit`, and the size the optimum's by `size`.
    pub fn new(fit: f64, size: usize) -> Self {
        Self { fit, size }
    }

    /// The steps by which the paper widens a family that has one behaviour: none, sizes 1 to 5,
    /// then fits of 1% to 5%.
    pub fn widening() -> impl Iterator<Item = Self> + Clone {
        let sizes = (0..=5).map(|size| Self::new(0.0, size));
        sizes.chain((1..=5).map(|percent| Self::new(f64::from(percent) / 100.0, 0)))
    }
}

/// Where a family ends: at a [`Tolerance`], whose limit on the fit may be replaced by a largest MSE.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cutoff {
    /// [`Tolerance::fit`].
    pub fit: f64,
    /// [`Tolerance::size`].
    pub size: usize,
    /// The largest MSE, in place of `fit`.
    pub max_mse: Option<f64>,
}

impl From<Tolerance> for Cutoff {
    fn from(Tolerance { fit, size }: Tolerance) -> Self {
        Self { fit, size, max_mse: None }
    }
}

impl Cutoff {
    /// The absolute limits around `optimum`.
    pub(super) fn around(self, optimum: &Score, instance: &Instance) -> Bounds {
        let size = optimum.size.saturating_add(self.size);
        self.max_mse
            .map_or(Bounds::new(self.most_rss(optimum.rss), size), |mse| Bounds::for_mse(mse, size, instance))
    }

    pub(super) fn most_rss(self, least: u64) -> u64 {
        ((least as f64 + least as f64 * self.fit) as u64).max(least)
    }
}

/// Absolute limits, all of which a member of the family meets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bounds {
    /// The largest RSS.
    pub rss: u64,
    /// The largest size.
    pub size: usize,
    /// The largest MSE, if that replaces the limit on RSS.
    pub(super) mse: Option<f64>,
}

impl Bounds {
    /// The limits that admit the networks with at most this RSS and size.
    pub fn new(rss: u64, size: usize) -> Self {
        Self { rss, size, mse: None }
    }

    /// The limits that admit exactly the networks with at most this MSE and size.
    fn for_mse(mse: f64, size: usize, Instance { fit, readouts, .. }: &Instance) -> Self {
        // The solver works on rounded values, so it gets the loosest RSS that this MSE can have.
        let cells = (0..readouts.len()).flat_map(|readout| fit.cells(readout));
        let excess =
            cells.map(|cell| [0, 1].map(|on| cell.rss[on] as f64 - fit.scale() * cell.squared_error[on]));
        let rounding: f64 = excess.map(|[off, on]| off.max(on)).sum();
        let rss = (mse * fit.measurements() as f64 * fit.scale() + rounding + 1.0) as u64;
        Self { rss, size, mse: Some(mse) }
    }

    pub(super) fn admit(&self, score: &Score) -> bool {
        score.rss <= self.rss
            && score.size <= self.size
            && self.mse.is_none_or(|most| score.mse <= most + MSE_PRECISION)
    }
}

/// An MSE this close to its limit counts as within it, whatever the order of its additions.
pub(super) const MSE_PRECISION: f64 = 1e-12;
