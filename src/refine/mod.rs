//! Refining a model with feedback, so that its [attractors](crate::attractors) agree with
//! observations. The problem is that of Park et al. (2025).
//!
//! A species may take any rule that is monotone in its regulators, within the [`Constraints`]. The
//! search is a heuristic: a result is proved only if it earns all that the observations can give.
//! [`learn`] makes the same search from a prior and measurements.
//!
//! ```
//! use boolsieve::formats::feedback::{boolmore, boolnet, rule_text};
//! use boolsieve::refine::{Constraints, RefineOptions, refine};
//!
//! let model = boolnet::read(b"ERK, EGF & TNF\n")?;
//! let table = b"ID\tScore\tSource\tPerturbation\tObserved node\tCategorization\n\
//!     1\t1\tEGF=1,TNF=0\t\tERK\tON\n2\t1\tEGF=0,TNF=1\t\tERK\tON\n";
//! let observations = boolmore::read_observations(table, model.names())?;
//! let (constraints, options) = (Constraints::default(), RefineOptions::default());
//! let refined = refine(&model, &observations, &constraints, &options, &Default::default())?.proved()?;
//! assert_eq!(rule_text(&refined.changes[0].new, model.names()), "EGF or TNF");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod levels;
mod measured;
mod moves;
mod observed;
mod price;
mod refinement;
mod run;
mod runs;
mod scaffold;
mod space;
mod walk;

pub use error::Error;
pub use measured::{EdgeUse, Evidence, Learned, LearnedSummary, Sample, learn, sample};
pub use observed::{Findings, refine, search};
pub use refinement::{Refinement, RefinementSummary, RuleChange};
pub use runs::RefineOptions;
pub use space::Constraints;
