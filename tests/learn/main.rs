//! Learning, classifying and scoring, and the commands that do them.

mod bench_loop;
mod brute_force;
mod cases;
mod commands;
mod folder;
mod large;
mod laws;
mod naive;
mod pitfalls;
mod published;
mod stopping;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod trust;
