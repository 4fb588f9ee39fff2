//! The `design` method.
