//! Reading the program's tables, none of which has a quoted cell in these tests.

use std::collections::BTreeMap;

use itertools::Itertools;

/// The cells of each row, by heading.
pub fn rows(text: &str) -> Vec<BTreeMap<&str, &str>> {
    let header = text.lines().next().unwrap().split(',');
    text.lines().skip(1).map(|line| header.clone().zip_eq(line.split(',')).collect()).collect()
}

/// The cells under `heading`.
pub fn column<'a>(text: &'a str, heading: &str) -> Vec<&'a str> {
    rows(text).iter().map(|row| row[heading]).collect()
}

/// Each network as its sorted clause names, in sorted order.
pub fn networks(text: &str) -> Vec<String> {
    let header = text.lines().next().unwrap().split(',').collect_vec();
    let network = |line: &str| {
        let used = header
            .iter()
            .zip(line.split(','))
            .filter(|(heading, cell)| *cell == "1" && heading.contains("<-"));
        used.map(|(heading, _)| heading).sorted().join(" ")
    };
    text.lines().skip(1).map(network).sorted().collect()
}
