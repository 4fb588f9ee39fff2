//! Fitted levels: the ensemble against cells whose wiring is known, and through the program.

mod commands;
mod laws;
mod planted;
mod recovery;
#[path = "../support/mod.rs"]
mod support;
#[path = "../learn/tables.rs"]
#[allow(dead_code, reason = "only a part is needed here")]
mod tables;
