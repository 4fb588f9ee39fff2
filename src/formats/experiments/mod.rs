//! The files of design, prediction and control.

pub mod designs;
pub mod lab;
pub mod list;
pub mod predictions;
pub mod scenarios;
pub mod strategies;
pub mod suggestions;
