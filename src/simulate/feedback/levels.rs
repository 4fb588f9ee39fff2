//! The five levels in which values are compared, and how far a sample pins one down.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Error;

/// A sample puts a value on the wrong side of an edge with at most this probability.
const RISK: f64 = 1e-8;

/// One of 0, 0.25, 0.5, 0.75 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "f64")]
pub struct Level(u8);

impl From<Level> for f64 {
    fn from(level: Level) -> Self {
        level.value()
    }
}

impl Level {
    pub(super) fn new(index: usize) -> Self {
        Self(index as u8)
    }

    /// From 0 to 4.
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// From 0 to 1.
    pub fn value(self) -> f64 {
        f64::from(self.0) / 4.0
    }
}

/// The levels that a value may have: one, unless it is too near an edge for sampling to tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Levels {
    /// The lowest.
    pub low: Level,
    /// The highest.
    pub high: Level,
}

impl Levels {
    pub(crate) const ANY: Self = Self { low: Level(0), high: Level(4) };

    /// Whether there is only one.
    #[inline]
    pub fn is_decided(self) -> bool {
        self.low == self.high
    }

    /// How many levels the nearest of them is from `expected`. Doubt never counts as a difference.
    #[inline]
    pub(crate) fn distance(self, expected: Level) -> u32 {
        expected.0.abs_diff(expected.0.clamp(self.low.0, self.high.0)).into()
    }

    /// The levels that both allow, if there are any.
    pub(crate) fn shared(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high).then_some(Self { low, high })
    }
}

impl From<Level> for Levels {
    fn from(level: Level) -> Self {
        Self { low: level, high: level }
    }
}

/// `0.5`, or `0.25 to 0.5`.
impl fmt::Display for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.low.value())?;
        if self.is_decided() { Ok(()) } else { write!(f, " to {}", self.high.value()) }
    }
}

/// The four edges between the levels. A value on an edge has the level nearer the middle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bins([f64; 4]);

impl Default for Bins {
    fn default() -> Self {
        Self([0.2, 0.4, 0.6, 0.8])
    }
}

impl Bins {
    /// Bins with these edges: four rising numbers between 0 and 1.
    pub fn new(edges: &[f64]) -> Result<Self, Error> {
        match *edges {
            [a, b, c, d] if [0.0, a, b, c, d, 1.0].is_sorted_by(|low, high| low < high) => {
                Ok(Self([a, b, c, d]))
            }
            _ => Err(Error::Bins),
        }
    }

    /// Whether a value at level 0 or 4 stays so far from the middle that it cannot agree half the
    /// time with one at the other end: each is within 0.25 of its end.
    pub(crate) fn has_narrow_ends(&self) -> bool {
        self.0[0] <= 0.25 && self.0[3] >= 0.75
    }

    /// How many levels `value` is from `expected`.
    #[inline]
    pub(crate) fn distance(&self, value: f64, expected: Level) -> u32 {
        self.level(value).0.abs_diff(expected.0).into()
    }

    /// The level of `value`.
    #[inline]
    pub fn level(&self, value: f64) -> Level {
        let [a, b, c, d] = self.0;
        Level([value >= a, value >= b, value > c, value > d].into_iter().map(u8::from).sum())
    }
}

/// For a sample of one size, the counts that leave no doubt on which side of each edge a value is.
pub(super) struct Confidence {
    /// Counts below these are surely below the edges.
    below: [u64; 4],
    /// Counts from these on are surely above them.
    above: [u64; 4],
}

impl Confidence {
    /// By Chernoff's bound, a value beyond the edge e gives the share s with probability at most
    /// exp(−n KL(s, e)).
    pub fn new(bins: &Bins, replicates: u64) -> Self {
        let size = replicates as f64;
        let is_far = |count: u64, edge: f64| {
            let term = |share: f64, edge: f64| if share > 0.0 { share * (share / edge).ln() } else { 0.0 };
            let share = count as f64 / size;
            size * (term(share, edge) + term(1.0 - share, 1.0 - edge)) > -RISK.ln()
        };
        let first_count = |holds: &dyn Fn(u64) -> bool| {
            let (mut low, mut high) = (0, replicates + 1);
            while low < high {
                let middle = low.midpoint(high);
                if holds(middle) { high = middle } else { low = middle + 1 }
            }
            low
        };
        Self {
            below: bins
                .0
                .map(|edge| first_count(&|count| count as f64 >= edge * size || !is_far(count, edge))),
            above: bins.0.map(|edge| first_count(&|count| count as f64 > edge * size && is_far(count, edge))),
        }
    }

    /// The levels that a value may have if it was on in `count` replicates.
    #[inline]
    pub fn levels(&self, count: u64) -> Levels {
        let passed = |bounds: &[u64; 4]| Level::new(bounds.iter().filter(|&&bound| count >= bound).count());
        Levels { low: passed(&self.above), high: passed(&self.below) }
    }
}
