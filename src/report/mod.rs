//! The `report` method.
