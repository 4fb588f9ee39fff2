#![doc = include_str!("../docs/library.md")]

pub mod campaign;
pub mod classify;
mod context;
pub mod control;
pub mod design;
pub mod formats;
pub mod infer;
pub mod learn;
pub mod model;
pub mod normalize;
pub mod predict;
#[cfg(feature = "report")]
pub mod report;
mod sat;
pub mod score;
pub mod simulate;
pub mod validation;

pub use context::{Context, Outcome, Progress, Stopped};
