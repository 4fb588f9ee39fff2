//! The `campaign` method.
