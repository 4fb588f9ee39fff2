//! Inferring the rules of a network with feedback (Wynn et al. 2018), and asking questions of them.
//!
//! A [`Space`] says which rules each species may have. [`infer`] searches it for the networks with
//! the best p-score: by branch and bound where that will finish, and otherwise genetically.
//!
//! ```
//! use boolsieve::formats::feedback::{conditions, rule_text};
//! use boolsieve::infer::{SearchOptions, Space, infer};
//! use boolsieve::model::Names;
//!
//! let mut names = Names::default();
//! let table = b"SET:A,SET:B,DV:A,DV:B\n1,,1,0\n0,,0,1\n,1,0.5,1\n";
//! let conditions = conditions::read(table, |name| Ok(names.intern(name)))?;
//! let space = Space::unrestricted(&names)?;
//! let best = infer(&space, &conditions, &SearchOptions::default(), &Default::default())?.proved()?;
//!
//! assert_eq!((best.p_score, best.models.len()), (Some(0.0), 1));
//! let rule = best.models.rule(0, names.resolve("B")?).as_ref().unwrap();
//! assert_eq!(rule_text(rule, &names), "not A");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod behaviors;
mod error;
mod exhaustive;
mod findings;
mod formulas;
mod genetic;
mod instance;
mod options;
mod plan;
mod proposal;
mod prune;
mod search;
mod sensitivity;
mod space;
mod summary;
mod symmetry;
mod tree;

pub use behaviors::{BehaviorSummary, Behaviors, Dynamics, Holding, classify};
pub use error::Error;
pub use findings::Findings;
pub use options::{Advice, Genetic, Search, SearchOptions};
pub use search::{infer, search};
pub use sensitivity::{Change, Effect, Sensitivity, SensitivitySummary, sensitivity};
pub use space::{Constraint, Signs, Space};
pub use summary::{Inference, InferenceSummary, RuleFrequency};
