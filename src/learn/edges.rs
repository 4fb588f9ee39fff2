//! What the family says about each edge of the original prior.
