//! The `score` method.
