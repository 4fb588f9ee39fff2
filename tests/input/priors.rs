//! The forms of SIF, and cutting a prior down.

use boolsieve::formats::{Setting, setup, sif};
use boolsieve::model::{Prior, Setup, Sign};
use proptest::prelude::*;

use crate::round_trips::seeded;
use crate::{assert_refused, assert_settled_by, edges, prior, read_prior as read};

#[test]
fn every_layout_gives_the_same_edges() {
    for text in [
        "a 1 b\nb -1 c",
        "  a   +1  b \r\n\r\nb  -1.0  c\r\n",
        "a\t\tactivates\tb\t\rb\tINHIBITS\tc\r",
        "a -> b\nb -| c\na ACTIVATION b",
        "# from KEGG\nsource\tInteraction\ttarget\na\t1\tb # sure\nb\t-1\tc",
        "My prior, version 2\na\t1\tb\nb\t-1\tc",
        "from,to,sign,weight\na,b,1,0.9\nb,c,-1,0.4",
        "\u{feff}\"a\";\"1,0\";\"b\"\n\"b\";\"-1,0\";\"c\"",
        "targets, factors\nb, a\nc, !b",
        "b* = a\nc* = not b",
        "b<-a,c<-!b,c<-a,mse\n1,0,0,0.1\n0,1,0,0.1",
    ] {
        let prior = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            (edges(&prior), prior.names().len()),
            (vec!["a 1 b".into(), "b -1 c".into()], 3),
            "{text:?}"
        );
    }
}

#[test]
fn only_tabs_separate_where_there_is_one() {
    assert_eq!(edges(&prior("NF kB\t1\tIL 6\tIL 8\n")), ["NF kB 1 IL 6", "NF kB 1 IL 8"]);
    assert_refused(read("a\t1\tb\nb 1 c"), &["line 2", "tabs"]);
}

#[test]
fn loops_both_signs_lone_species_and_gates_are_kept() {
    let prior = prior("a 1 a\na 1 b\na -1 b\nlone\na 1 AND2\nAND2 1 ligand");
    assert_eq!((prior.edges().len(), prior.names().len()), (5, 5));
    let gates = prior.names().species().filter(|&species| prior.is_gate(species));
    assert!(gates.map(|gate| prior.names().name(gate)).eq(["AND2"]));
}

#[test]
fn a_relation_without_a_sign_is_refused_until_it_is_mapped() {
    let text = "a PART_OF b\nb 0 c\nc 1 d";
    assert_settled_by(read(text), &["line 1", "PART_OF"], &[Setting::Relation]);
    let relations = vec![("part_of".into(), Some(Sign::Negative)), ("0".into(), None)];
    assert_eq!(edges(&sif::read(text.as_bytes(), &sif::Options { relations }).unwrap()), ["a -1 b", "c 1 d"]);
}

#[test]
fn what_is_no_edge_is_refused() {
    assert_refused(read("a 1 b\nc d"), &["line 2", "not a whole edge"]);
    assert_refused(read("a 1 b 0.9"), &["line 1", "weight"]);
    assert_refused(read("TR:a,DA:ALL,DV:b\n1,1,1"), &["measurements", "prior first"]);
    assert_refused(read(""), &["no edge"]);
    assert_refused(read(b"a 1 b\n\xb5 1 c"), &["line 2", "UTF-8"]);
}

#[test]
fn a_faulty_setup_is_refused() {
    assert_refused(setup::read(br#"{"stimuli": [], "readouts": []}"#), &["line 1", "inhibitors"]);
    assert_refused(setup::read(br#"{"stimuli": ["a", "a "], "inhibitors": [], "readouts": []}"#), &["twice"]);
    assert_refused(
        setup::read(br#"{"stimuli": [], "inhibitors": [], "readouts": [], "always-on": []}"#),
        &["always_on"],
    );
}

fn ends(cue: &str, readout: &str) -> Setup {
    Setup::new(vec![cue.into()], Vec::new(), vec![readout.into()]).unwrap()
}

#[test]
fn a_cut_counts_a_gate_as_one_edge_and_keeps_its_inputs() {
    let prior = prior("s 1 and1\nother -1 and1\nand1 1 r\ns 1 x\nx 1 r");
    assert_eq!(edges(&prior.cut(&ends("s", "r"), 1)), ["and1 1 r", "other -1 and1", "s 1 and1"]);
}

#[test]
fn feedback_groups_are_the_species_on_cycles() {
    assert_eq!(prior("a 1 b\nb 1 c\nc -1 b\nc 1 d\nd 1 d").feedback_groups(), [vec!["b", "c"], vec!["d"]]);
}

/// Marks the edges of every walk from `at` to species 1 that has at most `left` more edges.
fn walk(pairs: &[(u8, u8)], at: u8, left: usize, used: &mut [bool]) -> bool {
    let mut arrives = at == 1;
    for (index, &(source, target)) in pairs.iter().enumerate() {
        if source == at && target != at && left > 0 && walk(pairs, target, left - 1, used) {
            (used[index], arrives) = (true, true);
        }
    }
    arrives
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_cut_has_the_edges_of_all_short_walks(pairs in prop::collection::vec((0..7u8, 0..7u8), 1..16), length in 1..5usize) {
        let build = |pairs: &mut dyn Iterator<Item = &(u8, u8)>| {
            let mut prior = Prior::default();
            pairs.for_each(|(source, target)| prior.add_edge(&source.to_string(), Sign::Positive, &target.to_string()));
            prior
        };
        let mut used = vec![false; pairs.len()];
        walk(&pairs, 0, length, &mut used);
        let expected = build(&mut pairs.iter().zip(used).filter(|(_, used)| *used).map(|(pair, _)| pair));
        prop_assert_eq!(edges(&build(&mut pairs.iter()).cut(&ends("0", "1"), length)), edges(&expected));
    }
}
