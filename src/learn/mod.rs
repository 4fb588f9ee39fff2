//! Learning: every acyclic network of a prior that fits the data about as well as the best.

mod candidates;
mod compress;
mod encoding;
mod error;
mod expand;
mod knowledge;
mod problem;

pub use compress::Compression;
pub use error::Error;
pub use expand::MAX_CLAUSES;
pub use knowledge::Statement;
pub use problem::{Options, Problem};
