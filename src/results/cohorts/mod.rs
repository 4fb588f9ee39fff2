//! The files of `cohorts`, and what is said of them: for ensembles, and for families.

mod comparison;
mod families;
mod folders;
mod tables;
