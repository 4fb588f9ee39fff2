//! Networks with feedback.
