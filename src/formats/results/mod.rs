//! Tables of results about learned families.
