//! Counting and listing rules.

use std::collections::BTreeSet;

use boolsieve::formats::feedback::{constraints, rule_text};
use boolsieve::formats::sif;
use boolsieve::infer::{Constraint, Search, SearchOptions, Signs, Space};
use boolsieve::model::feedback::Rule;
use itertools::Itertools;
use num_bigint::BigUint;

use crate::{infer, oracle, space, table, wynn};

fn totals(space: &Space) -> (String, String) {
    (space.rule_counts().iter().sum::<BigUint>().to_string(), space.size().to_string())
}

/// The rules of `A`, found by a search in which every network scores 0.
fn listed(space: &Space) -> Vec<Option<Rule>> {
    let found = infer(
        space,
        &table("SET:A,DV:A\n1,1", &space.names()),
        Search::Exhaustive,
        &SearchOptions::default(),
    );
    assert_eq!(found.count, space.size());
    let a = space.names().resolve("A").unwrap();
    found.frequencies.into_iter().filter(|entry| entry.species == a).map(|entry| entry.rule).collect()
}

#[test]
fn rule_counts_are_the_published_ones() {
    let counts =
        (2..=7).map(|species| Space::unrestricted(&oracle::names(species)).unwrap().rule_counts().remove(0));
    assert_eq!(
        counts.map(|count| count.to_string()).collect_vec(),
        ["3", "13", "95", "1145", "19995", "456773"]
    );
    assert_eq!(Space::unrestricted(&oracle::names(3)).unwrap().size(), 2197u32.into());
    assert!(Space::unrestricted(&oracle::names(15)).unwrap().size().bits() > 128);

    let mut nine = space(&wynn("nine-prior.sif"));
    assert_eq!(totals(&nine), ("43".into(), "41067".into()));
    constraints::apply(b"species,constraint,value\n*,regulated,", &mut nine).unwrap();
    assert_eq!(totals(&nine).0, "36");

    let mut fifteen = space(&wynn("fifteen-prior.sif"));
    assert_eq!(totals(&fifteen), ("275".into(), "2442820187925".into()));
    constraints::apply(wynn("egfr-added.csv").as_bytes(), &mut fifteen).unwrap();
    assert_eq!(totals(&fifteen).1, "565293646051875");
}

#[test]
fn the_rules_are_the_distinct_read_once_functions() {
    let space = space("A\nB\t1\tA\nC\t1\tA\nD\t1\tA\nE\t1\tA\n");
    let tables = |rules: Vec<Option<Rule>>| {
        rules.iter().map(|rule| oracle::truth_table(rule.as_ref(), 5)).sorted().collect_vec()
    };
    assert_eq!(tables(listed(&space)), tables(oracle::all_rules(&[1, 2, 3, 4], 5)));
}

#[test]
fn constraints_narrow_the_rules() {
    let prior = sif::read(b"B\t1\tA\nC\t-1\tA\nD\n", &Default::default()).unwrap();
    let rules = |signed, most, rows: &str| {
        let mut space = Space::from_prior(&prior, signed).unwrap();
        constraints::apply(format!("species,constraint,value,sign\n{rows}").as_bytes(), &mut space).unwrap();
        space.limit_regulators(most);
        let rules = listed(&space);
        assert_eq!(space.size(), rules.len().into());
        rules
            .iter()
            .map(|rule| rule.as_ref().map_or("-".into(), |rule| rule_text(rule, &space.names())))
            .join(", ")
    };
    assert_eq!(rules(Signs::Enforced, 9, ""), "-, B, not C, B and not C, B or not C");
    assert_eq!(rules(Signs::Preferred, 1, "A,regulated,,"), "B, not B, C, not C");
    assert_eq!(rules(Signs::Preferred, 9, "A,forbid,B,\nA,forbid,C,1"), "-, not C");
    assert_eq!(rules(Signs::Preferred, 9, "A,require,C,-1\nA,forbid,B,-1"), "not C, B and not C, B or not C");
    assert_eq!(rules(Signs::Enforced, 1, "A,require,D,\nA,allow,D,"), "D, not D");
    assert_eq!(rules(Signs::Preferred, 1, "A,fix,not (B or D),"), "not (B or D)");
    assert_eq!(rules(Signs::Preferred, 9, "A,fix,,"), "-");
}

#[test]
fn a_gate_offers_its_inputs() {
    let prior = sif::read(b"B\t1\tand1\nC\t-1\tand1\nand1\t-1\tA\n", &Default::default()).unwrap();
    let mut space = Space::from_prior(&prior, Signs::Enforced).unwrap();
    space.constrain(space.names().resolve("A").unwrap(), Constraint::Regulated).unwrap();
    let texts: BTreeSet<_> =
        listed(&space).iter().flatten().map(|rule| rule_text(rule, &space.names())).collect();
    assert_eq!(texts, ["not B", "C", "not B and C", "not B or C"].map(String::from).into());
}
