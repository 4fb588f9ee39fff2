//! Learning: every acyclic network of a prior that fits the data about as well as the best.
//!
//! A [`Problem`] holds the [candidate clauses](crate::prepare) and the data. A [`Search`] takes it through
//! four stages, each in a folder that uses only those before it.
//!
//! 1. `encode` writes a formula whose models are the admissible networks.
//! 2. `optimize` proves the least RSS and then the least size, working up from below. `anneal` works down from above.
//! 3. `enumerate` finds every rule and signal that any species has within the [`Bounds`] of a [`Tolerance`].
//! 4. `diagram` combines those into a [`Diagram`], from which networks are counted, listed or classified.

mod anneal;
mod decomposition;
mod diagram;
pub mod edges;
mod encode;
mod enumerate;
mod error;
mod instance;
mod learned;
mod obstacle;
mod optimize;
mod problem;
mod search;
mod stages;
mod subproblem;
mod tolerance;

pub use diagram::Diagram;
pub use error::Error;
pub use instance::Thresholds;
use instance::{Instance, Rule};
pub use learned::{Anchor, Learned};
pub use obstacle::Obstacle;
pub use optimize::Optimum;
pub use problem::{Options, Problem};
pub use search::Search;
pub use tolerance::{Bounds, Cutoff, Tolerance};
