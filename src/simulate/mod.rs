//! Running networks: bit-parallel evaluation of acyclic ones, and dynamics with feedback.

mod batch;
pub mod feedback;
mod wiring;

pub use batch::Batch;
pub(crate) use wiring::restrict;
pub use wiring::{Circuit, Cycle, Role, States, Wiring};
