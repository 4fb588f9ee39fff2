//! The `classify` method.
