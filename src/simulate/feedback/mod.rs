//! Dynamics with feedback.

mod program;
mod spreading;

pub use spreading::{Spreading, Truth};
