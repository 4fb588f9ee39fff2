//! caspo's own outputs on its four cases, and the paper's design for its real case.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;

use crate::support::{Workspace, published};

const CASES: [&str; 4] = ["caspo-toy", "caspo-livertoy", "caspo-liverdream", "caspo-extliver"];

fn workspace(case: &str) -> Option<Workspace> {
    let (folder, workspace) = (published(case)?, Workspace::new());
    workspace.copy_from(&folder).copy_from(&folder.join("expected"));
    Some(workspace)
}

/// The rows of a table without regard to any order, with numbers rounded and zeros left out.
fn content(text: &str) -> Vec<BTreeMap<&str, String>> {
    let header = text.lines().next().unwrap().split(',').collect_vec();
    let cell = |text: &str| {
        text.parse::<f64>()
            .map_or_else(|_| text.split(';').sorted().join(";"), |number| format!("{number:.9}"))
    };
    let row = |line: &str| {
        header
            .iter()
            .copied()
            .zip(line.split(',').map(cell))
            .filter(|(_, cell)| cell != "0.000000000")
            .collect()
    };
    text.lines().skip(1).map(row).sorted().collect()
}

fn matches_caspo(command: &str, files: &[&str]) {
    for case in CASES {
        let Some(workspace) = workspace(case) else { return };
        workspace.succeed(command);
        for file in files {
            assert!(
                content(&workspace.read(&format!("out/{file}"))) == content(&workspace.read(file)),
                "{file} of {case}"
            );
        }
    }
}

#[test]
fn designs_match_caspo() {
    matches_caspo("design behaviors.csv setup.json", &["designs.csv"]);
}

#[test]
fn caspos_cases_are_small_enough_for_the_solver() {
    for workspace in CASES.into_iter().filter_map(workspace) {
        workspace.succeed("design behaviors.csv setup.json");
        assert_eq!(workspace.json("out/design.json")["method"], "sat");
    }
}

#[test]
fn predictions_match_caspo() {
    matches_caspo("predict behaviors.csv setup.json", &["predictions.csv"]);
}

#[test]
fn strategies_match_caspo() {
    matches_caspo("control networks.csv scenarios.csv", &["strategies.csv", "stats-strategies.csv"]);
}

#[test]
fn the_papers_real_case_needs_nine_experiments() {
    let Some(workspace) = workspace("melas-2012") else { return };
    workspace.succeed("design behaviors.csv setup.json --stimuli 3 --inhibitors 2");
    let summary = workspace.json("out/design.json");
    let keys =
        ["perturbations", "differences", "stimuli", "inhibitors", "designs", "pairs_separated", "optimal"];
    assert_eq!(json!(keys.map(|key| &summary[key])), json!([9, 3378, 22, 8, "6561", 496, true]));
    assert_eq!(summary["method"], "sat");
    let designs = workspace.read("out/designs.csv");
    let rows = designs.lines().skip(1).map(|line| line.split_once(',').unwrap().1).collect_vec();
    assert_eq!(rows.chunks(9).map(|design| design.iter().sorted().collect_vec()).unique().count(), 6561);

    for flags in ["--threads 1", "--method branch-and-bound"] {
        workspace.succeed(&format!("design behaviors.csv setup.json --stimuli 3 --inhibitors 2 {flags}"));
        assert!(workspace.read("out/designs.csv") == designs, "{flags}");
    }
}

#[test]
fn measurements_serve_as_a_list_and_as_what_is_done() {
    let Some(workspace) = workspace("melas-2012") else { return };
    workspace.succeed("predict behaviors.csv setup.json --list data_norm_midas_followup.csv");
    assert_eq!(content(&workspace.read("out/predictions.csv")).into_iter().dedup().count(), 120);
    let printed = workspace.succeed("design behaviors.csv setup.json --relax --nexp 1 --list data_norm_midas_followup.csv --done data_norm_midas_followup.csv");
    assert!(printed.contains("no experiment is allowed") && printed.contains("--done, --list"), "{printed}");
}
