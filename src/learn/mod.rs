//! The `learn` method.
