//! How far from the optimum a network may be and still belong to the family.

use serde::Serialize;

use crate::score::Score;

/// Limits relative to the optimum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tolerance {
    /// The share by which the RSS may exceed the least: 0.02 is 2%.
    pub fit: f64,
    /// The regulators by which the size may exceed the optimum's.
    pub size: usize,
}

impl Tolerance {
    /// The steps by which the paper widens a family that has one behaviour: none, sizes 1 to 5,
    /// then fits of 1% to 5%.
    pub fn widening() -> impl Iterator<Item = Self> + Clone {
        let sizes = (0..=5).map(|size| Self { fit: 0.0, size });
        sizes.chain((1..=5).map(|percent| Self { fit: f64::from(percent) / 100.0, size: 0 }))
    }

    /// The absolute limits around `optimum`.
    pub fn around(self, optimum: &Score) -> Bounds {
        Bounds { rss: self.most_rss(optimum.rss), size: optimum.size.saturating_add(self.size), mse: None }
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
    /// The largest MSE, if that replaces the limit on RSS; see [`super::Problem::bounds_for_mse`].
    pub(super) mse: Option<f64>,
}

impl Bounds {
    /// The limits that admit the networks with at most this RSS and size.
    pub fn new(rss: u64, size: usize) -> Self {
        Self { rss, size, mse: None }
    }

    pub(super) fn admit(&self, score: &Score) -> bool {
        score.rss <= self.rss
            && score.size <= self.size
            && self.mse.is_none_or(|most| score.mse <= most + MSE_PRECISION)
    }
}

/// An MSE this close to its limit counts as within it, whatever the order of its additions.
pub(super) const MSE_PRECISION: f64 = 1e-12;

impl super::Problem {
    /// The limits that admit exactly the networks with at most this MSE and size.
    pub fn bounds_for_mse(&self, mse: f64, size: usize) -> Bounds {
        // The solver works on rounded values, so it gets the loosest RSS that this MSE can have.
        let scale = self.fit.scale();
        let cells = (0..self.readouts.len()).flat_map(|readout| self.fit.cells(readout));
        let excess = cells.map(|cell| [0, 1].map(|on| cell.rss[on] as f64 - scale * cell.squared_error[on]));
        let rounding: f64 = excess.map(|[off, on]| off.max(on)).sum();
        Bounds {
            rss: (mse * self.fit.measurements() as f64 * scale + rounding + 1.0) as u64,
            size,
            mse: Some(mse),
        }
    }
}
