//! The `infer` method.
