//! Running networks: bit-parallel evaluation of acyclic ones, and dynamics with feedback.

mod batch;
pub mod feedback;
mod rows;
mod wiring;

pub use batch::Batch;
pub(crate) use rows::{bit, or_of_ands};
pub use wiring::{Circuit, Cycle, Role, States, Wiring};
