//! The scale on which values are fitted, and the way back to the file's units.

use std::fmt;

use serde::{Deserialize, Serialize};

/// No logarithm of an intensity, and no usual fold change, is as large as this.
const LEAST_RAW_INTENSITY: f64 = 32.0;
/// Subtracting a background can leave this share of raw intensities at or below zero.
const MOST_BELOW_BACKGROUND: f64 = 0.1;

/// How values are to be understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// Between 0 and 1, as are all predictions.
    Unit,
    /// Any numbers, such as signed scores or logarithms, fitted as they are.
    Linear,
    /// Raw intensities, fitted as their logarithms to base 2.
    Log,
}

impl Scale {
    /// The scale that `values` seem to be on.
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let count = |test: fn(&f64) -> bool| values.clone().filter(test).count() as f64;
        if count(|value| !(0.0..=1.0).contains(value)) == 0.0 {
            Self::Unit
        } else if count(|&value| value > LEAST_RAW_INTENSITY) > 0.0
            && count(|&value| value <= 0.0) <= MOST_BELOW_BACKGROUND * count(|_| true)
        {
            Self::Log
        } else {
            Self::Linear
        }
    }

    /// The possible value that is nearest to `fitted`.
    pub(crate) fn clamp(self, fitted: f64) -> f64 {
        if self == Self::Unit { fitted.clamp(0.0, 1.0) } else { fitted }
    }

    /// A value of the fitted scale, in the file's units.
    pub fn restore(self, fitted: f64) -> f64 {
        if self == Self::Log { fitted.exp2() } else { self.clamp(fitted) }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unit => "values from 0 to 1",
            Self::Linear => "untransformed values",
            Self::Log => "log2 of raw intensities",
        })
    }
}

/// Takes values from the file's units to the fitted scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Transform {
    pub scale: Scale,
    /// The least positive value, which stands in for those that have no logarithm.
    floor: f64,
}

impl Transform {
    pub fn new(scale: Scale, values: impl Iterator<Item = f64>) -> Self {
        Self { scale, floor: values.filter(|&value| value > 0.0).reduce(f64::min).unwrap_or(1.0) }
    }

    pub fn apply(self, value: f64) -> f64 {
        match self.scale {
            Scale::Log if value > 0.0 => value.log2(),
            Scale::Log => self.floor.log2(),
            Scale::Unit | Scale::Linear => value,
        }
    }
}
