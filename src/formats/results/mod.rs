//! Tables of results about learned families.

pub mod edges;
pub mod families;
pub mod form;
pub mod frequencies;
pub mod resampling;
pub mod scores;
