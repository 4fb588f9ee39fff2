//! Inferring the rules of a network with feedback (Wynn et al. 2018), and asking questions of them.
//!
//! A [`Space`] says which rules each species may have. A [`Problem`] searches it for the networks
//! with the best p-score, exhaustively or genetically.
//!
//! ```
//! use boolsieve::Share;
//! use boolsieve::formats::feedback::{conditions, rule_text};
//! use boolsieve::infer::{Options, Problem, Search, Space};
//! use boolsieve::model::Names;
//!
//! let mut names = Names::default();
//! let table = b"SET:A,SET:B,DV:A,DV:B\n1,,1,0\n0,,0,1\n,1,0.5,1\n";
//! let conditions = conditions::read(table, |name| Ok(names.intern(name)))?;
//! let space = Space::unrestricted(&names)?;
//! let problem = Problem::new(&space, &conditions, &Options::default())?;
//! let best = problem.search(Search::Exhaustive, Share::ALL, &Default::default())?.summarize()?;
//!
//! assert_eq!((best.p_score, best.models.len()), (Some(0.0), 1));
//! let rule = best.models.rule(0, names.resolve("B")?).as_ref().unwrap();
//! assert_eq!(rule_text(rule, &names), "not A");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod behaviors;
mod exhaustive;
mod findings;
mod formulas;
mod genetic;
mod plan;
mod problem;
mod sensitivity;
mod sieve;
mod space;
mod summary;
mod symmetry;
mod tree;

pub use behaviors::{Behaviors, Holding, classify};
pub use findings::Findings;
pub use genetic::Genetic;
pub use problem::{Advice, Options, Problem, Search};
pub use sensitivity::{Change, Effect, Sensitivity, sensitivity};
pub use space::{Constraint, Space};
pub use summary::{Inference, RuleFrequency};

use num_bigint::BigUint;

use crate::Stopped;
use crate::simulate::feedback;
use crate::words::brief;

/// Why a search was not made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings of the scoring, or the conditions, are at fault.
    #[error(transparent)]
    Scoring(#[from] feedback::Error),
    /// A species has too many candidate regulators.
    #[error("`{0}` has more than {limit} candidate regulators; give a prior with fewer", limit = space::MAX_CANDIDATES)]
    TooManyRegulators(String),
    /// A constraint names a regulator that its species cannot have.
    #[error("`{regulator}` is no candidate regulator of `{species}`")]
    NoCandidate {
        /// The constrained species.
        species: String,
        /// The regulator.
        regulator: String,
    },
    /// No rule is left for a species.
    #[error("the constraints leave `{0}` with no possible rule; loosen them, or raise --max-regulators")]
    NoRule(String),
    /// The candidate rules are too many to list, for either search.
    #[error(
        "the space of {} networks has {} candidate rules, and either search can hold {limit}; `{species}` has the most. \
         Limit the size of rules with --max-regulators, or give a prior or --constraints with fewer regulators",
        brief(.networks), brief(.rules), limit = space::MAX_RULES
    )]
    TooManyRules {
        /// The size of the space.
        networks: BigUint,
        /// The rules of all species.
        rules: BigUint,
        /// The species with the most.
        species: String,
    },
    /// The space is too large for the exhaustive search.
    #[error(
        "the space of {} networks is too large for the exhaustive search, whose limit is {limit:e}; use --search genetic, \
         narrow it with a prior, --signs, --constraints or --max-regulators, or raise --max-space",
        brief(.networks)
    )]
    TooManyNetworks {
        /// The size of the space.
        networks: BigUint,
        /// [`Options::max_space`].
        limit: f64,
    },
    /// The settings of the genetic search are out of range.
    #[error(
        "the genetic search needs a mutation rate from 0 to 1, a tournament no larger than the population, and \
         population × generations × runs from 1 to {limit}", limit = genetic::MAX_NETWORKS
    )]
    Genetic,
    /// There are too many candidate experiments.
    #[error(
        "the candidate experiments are too many: the limits are {candidates}, and {responses} responses over all models and \
         readouts; lower --hold, name the species that can be held with --holdable, or list fewer models",
        candidates = behaviors::MAX_CANDIDATES, responses = behaviors::MAX_RESPONSES
    )]
    TooManyCandidates,
    /// Findings that were to be merged come from different searches.
    #[error("the parts come from different searches")]
    DifferentSearches,
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Self {
        Self::Scoring(stopped.into())
    }
}
