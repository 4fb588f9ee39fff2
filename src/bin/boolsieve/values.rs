//! Parsers for the values of flags.

use anyhow::{Context as _, Result, ensure};

/// Parses a count that must not be 0.
pub fn positive(text: &str) -> Result<usize> {
    text.parse().ok().filter(|&count| count > 0).context("give a whole number from 1 up")
}

/// Parses a number that is finite and not negative.
pub fn non_negative(text: &str) -> Result<f64> {
    let number: f64 = text.parse()?;
    ensure!(number.is_finite() && number >= 0.0, "give a number from 0 up");
    Ok(number.abs())
}

/// Parses a count for which caspo has -1 as a special value.
pub fn from_minus_one(text: &str) -> Result<i64> {
    text.parse().ok().filter(|&count| count >= -1).context("give a whole number from -1 up")
}
