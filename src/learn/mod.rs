//! Learning: every acyclic network of a prior that fits the data about as well as the best.

mod alternatives;
mod bounds;
mod candidates;
mod compress;
mod diagram;
mod domain;
pub mod edges;
mod encoding;
mod error;
mod expand;
mod explore;
mod export;
mod fitting;
mod knowledge;
mod problem;
mod search;

pub use bounds::{Bounds, Tolerance};
pub use compress::Compression;
pub use diagram::Diagram;
pub use error::Error;
pub use expand::MAX_CLAUSES;
pub use knowledge::Statement;
pub use problem::{Options, Problem};
pub use search::{Learned, Optimum, Search};
