//! Tables of results about learned families.

pub mod frequencies;
