//! The `control` method.
