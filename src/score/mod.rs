//! How well networks fit data.

mod assessment;
mod fit;

pub use assessment::{Assessment, Misfit, Residual};
pub(crate) use fit::Scorer;
pub use fit::{Discretization, Fit, MAX_FACTOR, Rounding, Score};
