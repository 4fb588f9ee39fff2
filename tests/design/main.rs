//! Design, prediction and control against brute force and published results.

#[path = "../support/mod.rs"]
mod support;

mod brute_force;
mod commands;
mod control;
mod published;
mod random;
mod responses;
mod steering;
mod work;
