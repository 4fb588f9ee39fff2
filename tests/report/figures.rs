//! Graphs of every awkward shape, and figures of nothing.

use boolsieve::Context;
use boolsieve::model::{Dataset, Prior, Setup, Sign};
use boolsieve::report::{Graph, figures};
use boolsieve::words::percent;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::texts;

fn prior(edges: impl IntoIterator<Item = (usize, bool, usize)>) -> Prior {
    let mut prior = Prior::default();
    for (source, positive, target) in edges {
        let sign = if positive { Sign::Positive } else { Sign::Negative };
        prior.add_edge(&format!("s{source}"), sign, &format!("s{target}"));
    }
    prior
}

#[test]
fn cycles_self_loops_and_double_edges_are_all_drawn() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..300 {
        let (species, edges) = (random.random_range(1..14), random.random_range(0..40));
        let prior =
            prior((0..edges).map(|_| {
                (random.random_range(0..species), random.random(), random.random_range(0..species))
            }));
        let shares: Vec<_> = prior.edges().map(|_| f64::from(random.random_range(0..=3)) / 3.0).collect();
        let graph = Graph::of_prior(&prior, &Setup::default(), Some(&shares));
        let svg = graph.draw(&Context::default()).unwrap_or_else(|_| panic!("{graph:?}")).to_string();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        assert_eq!(svg.matches("class=\"edge\"").count(), prior.edges().len());
        let labels = texts(&svg);
        assert!(prior.names().iter().all(|name| labels.iter().any(|label| label == name)));
    }
}

#[test]
fn the_longest_chain_is_drawn_and_a_longer_one_refused() {
    let chain = |edges| {
        let prior = prior((0..edges).map(|source| (source, true, source + 1)));
        Graph::of_prior(&prior, &Setup::default(), None).draw(&Context::default())
    };
    assert!(chain(1999).is_ok());
    assert!(chain(2000).unwrap_err().to_string().contains("2001 nodes"));
}

#[test]
fn a_graph_that_is_cut_down_keeps_its_most_frequent_edges_and_says_so() {
    let prior = prior((0..4).map(|source| (source, true, 9)));
    let graph = Graph::of_prior(&prior, &Setup::default(), Some(&[0.2, 0.9, 0.0, 1.0])).at_most(2);
    let labels = texts(&graph.draw(&Context::default()).unwrap().to_string());
    assert_eq!(labels[..4], ["s9", "s1", "s3", "90%"]);
    assert_eq!(labels.last().unwrap(), "Shown: 2 of 4 edges, the most frequent.");
}

#[test]
fn likely_edges_are_continued_to_a_stimulus_and_a_readout() {
    // s0 reaches s3 through s1 or s2, and s5 through s3 and s4. Nothing uses s6.
    let prior =
        prior([(0, 1), (1, 3), (0, 2), (2, 3), (3, 4), (4, 5), (0, 6)].map(|(from, to)| (from, true, to)));
    let setup = Setup::new(vec!["s0".into()], Vec::new(), vec!["s5".into()]).unwrap();
    let graph = Graph::of_prior(&prior, &setup, Some(&[0.3, 0.3, 0.4, 0.4, 0.7, 0.7, 0.2])).routes(0.5);
    let mut names: Vec<_> = graph.edge_names().into_iter().flatten().collect();
    names.sort();
    assert_eq!(names, ["s0→s2", "s2→s3", "s3→s4", "s4→s5"]);
}

#[test]
fn a_gate_is_named_by_its_inputs() {
    let mut prior = Prior::default();
    prior.add_edge("a", Sign::Positive, "and25");
    prior.add_edge("b", Sign::Negative, "and25");
    prior.add_edge("and25", Sign::Positive, "c");
    let graph = Graph::of_prior(&prior, &Setup::default(), Some(&[0.5; 3]));
    assert_eq!(graph.edge_names(), [None, None, Some("(a AND NOT b)→c".to_owned())]);
    let svg = graph.draw(&Context::default()).unwrap().to_string();
    assert!(svg.contains("(a AND NOT b) activates c in 50%") && !svg.contains("and25"), "{svg}");
}

#[test]
fn a_figure_of_nothing_still_has_its_axis_or_key() {
    let empty = Dataset::new(Setup::default(), Vec::new());
    for (figure, label) in [
        (figures::frequencies([], "networks"), "Share of the networks"),
        (figures::distribution("size", []), "Networks"),
        (figures::distribution("size", [(3.0, u128::MAX)]), "size 3"),
        (figures::fit(&empty, &[]), "no value"),
    ] {
        assert!(texts(&figure.to_string()).contains(&label.to_owned()), "{label}");
    }
}

#[test]
fn only_none_and_all_are_shown_as_such() {
    assert_eq!([0.0, 0.001, 0.5, 0.999, 1.0].map(percent), ["0%", "<1%", "50%", ">99%", "100%"]);
}
