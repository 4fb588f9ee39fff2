//! Campaigns, cohorts, and their shards under real launchers.

mod cohorts;
mod comparison;
mod engines;
mod in_silico;
mod replay;
#[path = "../support/mod.rs"]
mod support;

use std::collections::HashMap;

use support::{Workspace, dataset};

/// A small simulated study of the example prior. Its start has 25 experiments.
const SIMULATED: &str =
    "campaign insilico prior.sif setup.json --truth-size 15-20 --truth-ands 1-3 --budget 35 --random 4,10";

type Row = HashMap<String, String>;

fn example() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy_from(&dataset("signalling"));
    workspace
}

fn table(workspace: &Workspace, name: &str) -> Vec<Row> {
    csv::Reader::from_path(workspace.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// Checks that `command` wrote the same files into both folders, and recorded the same results.
#[track_caller]
fn assert_same_results(workspace: &Workspace, command: &str, folders: [&str; 2]) {
    let [one, other] = folders.map(|folder| {
        let mut summary = workspace.json(&format!("{folder}/{command}.json"));
        summary.as_object_mut().unwrap().retain(|key, _| key != "seconds");
        // The report quotes the command line.
        summary["outputs"].as_array_mut().unwrap().retain(|output| output["path"] != "report.html");
        summary
    });
    assert_eq!(one, other);
    let outputs = one["outputs"].as_array().unwrap();
    assert!(outputs.len() >= 3);
    for name in outputs.iter().map(|output| output["path"].as_str().unwrap()) {
        let [one, other] = folders.map(|folder| workspace.read(&format!("{folder}/{name}")));
        assert_eq!(one, other, "{name}");
    }
}
