//! Learning: every acyclic network of a prior that fits the data about as well as the best.
//!
//! 1. A [`Problem`] compresses the prior and expands it into candidate clauses.
//! 2. A [`Search`] encodes the admissible networks for the solver, and proves the least RSS and
//!    then the least size, working up from below.
//! 3. Within the [`Bounds`] that a [`Tolerance`] gives, the solver finds every rule and signal
//!    that any species has in the family.
//! 4. Those parts are put together into a [`Diagram`], from which the networks can be counted,
//!    listed or classified.

mod alternatives;
mod bounds;
mod contradiction;
mod diagram;
mod domain;
pub mod edges;
mod encoding;
mod error;
mod explore;
mod export;
mod fitting;
mod instance;
mod obstacle;
mod parts;
mod problem;
mod question;
mod search;
mod stages;

pub use bounds::{Bounds, Tolerance};
pub use diagram::Diagram;
pub use error::Error;
use instance::Instance;
pub use instance::Thresholds;
pub use obstacle::Obstacle;
pub use problem::{Problem, ProblemOptions};
pub use search::{Anchor, Learned, Optimum, Search};
