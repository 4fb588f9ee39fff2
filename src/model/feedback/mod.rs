//! Networks with feedback (Wynn et al. 2018): each species has a Boolean rule or none, and cycles
//! are allowed.

mod condition;
mod ensemble;
mod influence;
mod network;
mod rule;

pub use condition::{Condition, Conditions};
pub use ensemble::Ensemble;
pub use network::{Model, Start};
pub(crate) use rule::Operator;
pub use rule::Rule;
