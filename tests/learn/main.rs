//! Learning, classifying and scoring, and the commands that do them.

mod brute_force;
mod cases;
mod naive;
#[path = "../support/mod.rs"]
mod support;
