//! Splitting a job over processes.
