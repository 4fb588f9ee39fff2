//! Parsers for the values of flags.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};

/// Parses a count that must not be 0.
pub fn positive(text: &str) -> Result<usize> {
    Ok(text.parse::<NonZeroUsize>()?.get())
}

/// Parses a number that is finite and not negative.
pub fn non_negative(text: &str) -> Result<f64> {
    let number: f64 = text.parse()?;
    ensure!(number.is_finite() && number >= 0.0, "give a number from 0 up");
    Ok(number.abs())
}
