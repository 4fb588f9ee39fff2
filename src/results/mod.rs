//! Results as people get them: a folder of tables, summaries and a report, and a few sentences.
//!
//! A [`Folder`] has a `save_` method for each kind of result. It writes the files whole or not at all,
//! records them in `<command>.json`, and gives the result in words. This is the only part of the
//! library that opens files.

mod advice;
mod advice_table;
mod attractors;
mod campaign;
mod check;
mod classify;
mod cohorts;
mod control;
mod design;
mod design_words;
mod exact;
mod exact_page;
mod feedback;
mod fitted;
mod fitted_page;
mod folder;
mod infer;
mod learn;
mod learn_words;
mod loops;
mod misses;
mod model;
mod output;
mod plan;
mod record;
mod refine;
mod resampling;
mod run;
mod run_page;
mod score;
mod words;

pub use folder::Folder;
pub use learn::Listing;
pub use model::Model;
pub use output::Output;
pub use words::{Block, Spelling, Written, shown_by};
