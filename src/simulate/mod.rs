//! Running networks: bit-parallel evaluation of acyclic ones, and dynamics with feedback.

mod batch;
pub mod feedback;
mod order;
mod rows;
mod signals;
mod wiring;

pub use batch::Batch;
pub(crate) use rows::{or_of_ands, restrict};
pub(crate) use signals::Signals;
pub use wiring::{Circuit, Cycle, Role, States, Wiring};
