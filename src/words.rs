//! Numbers and lists as people read them, in messages and reports.

use std::fmt::Display;

use itertools::Itertools;

/// How many names a message lists.
pub const LISTED: usize = 12;

/// The first dozen of `names`, and how many more there are.
pub fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    list_with(", ", LISTED, names)
}

/// The first `most` of `items`, and how many more there are.
pub fn list_with(separator: &str, most: usize, items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let listed = items.by_ref().take(most).join(separator);
    match items.count() {
        0 => listed,
        more if separator == ", " => format!("{listed} and {more} more"),
        more => format!("{listed}{separator}and {more} more"),
    }
}

/// The `cues` of one experiment, as in `EGF + MEKi`.
pub fn treatment(cues: impl IntoIterator<Item = impl Display>) -> String {
    let names = cues.into_iter().join(" + ");
    if names.is_empty() { "no treatment".to_owned() } else { names }
}

/// `count` with its thousands set off, and `noun` to match.
pub fn counted(count: impl ToString, noun: &str) -> String {
    let digits = grouped(count);
    format!("{digits} {noun}{}", if digits == "1" { "" } else { "s" })
}

/// A whole number with its thousands set off.
pub fn grouped(number: impl ToString) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// A share as a whole percentage, which is 0% or 100% only if it is exactly so.
pub fn percent(share: f64) -> String {
    match (100.0 * share).round() {
        0.0 if share > 0.0 => "<1%".to_owned(),
        100.0 if share < 1.0 => ">99%".to_owned(),
        whole => format!("{whole}%"),
    }
}

/// A count as people read it: in full up to 16 digits, and otherwise as in `6.39e25`.
pub fn brief(count: &impl ToString) -> String {
    let digits = count.to_string();
    if digits.len() <= 16 {
        digits
    } else {
        format!("{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1)
    }
}

/// `number` to 12 decimal places, so that the order in which its terms were added does not show.
pub fn rounded(number: f64) -> f64 {
    (number * 1e12).round() / 1e12 + 0.0
}

/// A p-value as papers give it.
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".to_owned() } else { format!("{p:.*}", if p < 0.1 { 3 } else { 2 }) }
}
