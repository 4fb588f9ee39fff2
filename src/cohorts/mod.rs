//! Several data sets on one prior, such as cell lines or patients, and what sets them apart.
//!
//! [`split`] makes a table of each cohort. With fitted levels, a [`Comparison`] has an ensemble for
//! each, and tests which edges differ beyond chance. With binary levels, [`Cohorts`] has their families.

mod comparison;
mod conditions;
mod contrasts;
mod families;
mod groups;
mod panel;
mod permutation;
mod tables;

pub use comparison::{Comparison, Difference, LEAST_GAP, LEAST_GROUP_GAP, LEVEL, Measured, Unfitted};
pub use contrasts::{Contrast, Sharing};
pub use families::{Cohort, Cohorts, Failure};
pub use groups::Groups;
pub use permutation::PERMUTATIONS;
pub use tables::{Name, names, split};
