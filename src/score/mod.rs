//! How well networks fit data.

mod fit;

pub use fit::{Discretization, Fit, MAX_FACTOR, Rounding, Score};
