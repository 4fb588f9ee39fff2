#![doc = include_str!("../docs/library.md")]
// Only the program that embeds the library may print or exit.
#![deny(clippy::print_stdout, clippy::print_stderr, clippy::dbg_macro, clippy::exit)]

pub mod attractors;
mod bits;
pub mod campaign;
pub mod classify;
pub mod cohorts;
mod context;
pub mod control;
pub mod design;
pub mod ensemble;
pub mod formats;
mod groups;
pub mod infer;
pub mod inputs;
pub mod learn;
pub mod model;
pub mod normalize;
pub mod plan;
pub mod predict;
pub mod prepare;
mod random;
pub mod refine;
#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "report")]
pub mod results;
mod sat;
pub mod score;
mod share;
pub mod simulate;
pub mod study;
pub mod validation;

// Shared with the program, and no part of the API.
#[doc(hidden)]
pub mod words;

pub use context::{Context, FailedCheck, Outcome, Progress, Stopped};
pub use share::Share;
