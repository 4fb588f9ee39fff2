//! Dynamics with feedback.
