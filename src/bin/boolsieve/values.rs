//! Parsers for the values of flags.

use anyhow::{Context as _, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// The name, meaning and help of each value that a flag can have.
pub type Choices<T> = &'static [(&'static str, T, &'static str)];

/// Parses one of `choices`. A second name for a meaning is left out of the help.
pub fn one_of<T: Copy + PartialEq + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    let names =
        PossibleValuesParser::new(choices.iter().enumerate().map(|(index, &(name, meaning, help))| {
            PossibleValue::new(name)
                .help(help)
                .hide(choices[..index].iter().any(|earlier| earlier.1 == meaning))
        }));
    names.map(|name| choices.iter().find(|choice| choice.0 == name).expect("the parser knows no other").1)
}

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
