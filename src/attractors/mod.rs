//! Attractors without sampling: the minimal trap spaces of a model under held species.
//!
//! A *trap space* gives some species a value that the rules can never change again, in any order
//! of updates, and leaves the others free. Each minimal one holds an attractor, and one with no
//! free species is a fixed point. [`list`] finds them, and [`score`] compares their mean with
//! observations, as Park et al. (2025) do.
//!
//! ```
//! use boolsieve::attractors;
//! use boolsieve::formats::feedback::boolnet;
//! use boolsieve::model::feedback::{Condition, Conditions};
//!
//! // A switch, whose one side starts an oscillation.
//! let model = boolnet::read(b"A, !B\nB, !A\nC, A & !C\n")?;
//! let untreated = Conditions { rows: vec![Condition::default()], ..Default::default() };
//! let found = attractors::list(&model, &untreated, 10, &Default::default())?.proved()?;
//! assert_eq!(
//!     found.by_condition[0].spaces,
//!     [[Some(false), Some(true), Some(false)], [Some(true), Some(false), None]]
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod branching;
mod error;
mod list;
mod observations;
mod order;
mod predict;
mod primes;
mod score;
mod solver;
mod update;

pub use error::Error;
pub use list::{AttractorSummary, Attractors, TrapSpaces, list};
pub use observations::{Category, Observation, Observations};
pub(crate) use order::Order;
pub(crate) use predict::{Predictor, Questions, predict};
pub(crate) use primes::{Primes, Term};
pub(crate) use score::Rubric;
pub use score::{Agreement, AgreementSummary, Finding, score};
pub(crate) use update::Update;
