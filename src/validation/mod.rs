//! Whether a learned family deserves trust: how it fares on resampled data, how much of its error
//! is noise or beyond any network, and what new data did to the behaviours of an earlier round.

mod floor;
mod gaps;
mod replicates;
mod resampling;
mod survival;

pub use floor::Floor;
pub use gaps::Gap;
pub use replicates::{Disagreement, Noise, disagreements};
pub use resampling::{Bootstrap, Fold, Permutations, Resampler, Trials};
pub use survival::survivors;
