//! The reports, against the files that are written beside them.

use std::collections::HashMap;

use itertools::Itertools;

use crate::browser::{View, visit};
use crate::support::{self, Workspace};
use crate::{HOSTILE, example, rename};

/// Opens the report in each of `folders`, none of which may load, log or run anything, or have a flawed label.
fn open<const N: usize>(workspace: &Workspace, folders: [&str; N]) -> Option<[View; N]> {
    let visit = visit(&folders.map(|folder| workspace.read(&format!("{folder}/report.html"))))?;
    assert_eq!((&visit.console[..], &visit.requests[..]), (&[][..], &[][..]));
    for (view, folder) in visit.views.iter().zip(folders) {
        assert_eq!((view.active_elements, &view.flaws[..]), (0, &[][..]), "{folder}");
    }
    Some(visit.views.try_into().unwrap())
}

fn rows(workspace: &Workspace, file: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(workspace.read(file).as_bytes()).deserialize().try_collect().unwrap()
}

fn number(text: &str) -> f64 {
    text.split([' ', '%']).next().unwrap().replace(',', "").parse().unwrap()
}

/// Checks the report of the `run` in `folder`.
fn check_run(view: &View, workspace: &Workspace, folder: &str) {
    let run = workspace.json(&format!("{folder}/run.json"));
    assert_eq!(view.facts["Best MSE"], format!("{:.6}", run["mse"].as_f64().unwrap()));
    assert_eq!(view.facts["Networks"].replace(',', ""), run["networks"]);
    let behaviors = run["behaviors"].as_f64().unwrap();
    assert_eq!(number(&view.facts["Behaviours"]), behaviors);

    // The outcomes come from simulation, and the design's counts from its own table of responses.
    let design = rows(workspace, &format!("{folder}/designs.csv")).into_iter().filter(|row| row["id"] == "0");
    for ((row, listed), outcomes) in design.zip_eq(&view.tables[0][1..]).zip_eq(&view.outcomes) {
        assert_eq!(number(&listed[4]), number(&row["pairs"]));
        let left = outcomes[1..].iter().map(|outcome| number(&outcome[outcome.len() - 2])).collect_vec();
        assert_eq!(left.iter().sum::<f64>(), behaviors);
        if !outcomes.last().unwrap()[0].ends_with("together") {
            let separated: f64 = left.iter().map(|left| left * (behaviors - left) / 2.0).sum();
            assert_eq!(separated, number(&row["pairs"]));
        }
    }
}

#[test]
fn the_report_of_a_run_has_its_numbers_and_shows_names_as_text() {
    let workspace = example();
    workspace.succeed("--out plain run prior.sif data.csv --ladder 1");
    workspace.succeed("--out single run prior.sif data.csv --fit 0");
    rename(&workspace, "CREB", &["prior.sif", "data.csv"]);
    workspace.succeed("--out hostile run prior.sif data.csv --size 1");
    let Some([plain, single, hostile]) = open(&workspace, ["plain", "single", "hostile"]) else { return };

    check_run(&plain, &workspace, "plain");
    assert!(plain.text.contains("boolsieve --out plain run prior.sif data.csv --ladder 1"));
    assert!(plain.text.contains(workspace.json("plain/run.json")["inputs"][0]["sha256"].as_str().unwrap()));
    assert_eq!(plain.figures.len(), 5);
    let edges = rows(&workspace, "plain/edges.csv").into_iter().map(|edge| {
        let verb = if edge["interaction"] == "1" { "activates" } else { "inhibits" };
        let share = 100.0 * number(&edge["frequency"]);
        format!("{} {verb} {} in {share:.0}% of the networks", edge["source"], edge["target"])
    });
    assert_eq!(edges.sorted().collect_vec(), plain.edges.iter().cloned().sorted().collect_vec());
    // What the outcomes say is on is what `predict` says.
    workspace.succeed("--out plain predict plain/behaviors.csv plain/setup.json --list plain/designs.csv");
    let (outcomes, predicted) = (&plain.outcomes[0], &rows(&workspace, "plain/predictions.csv")[0]);
    for (column, readout) in outcomes[0].iter().dropping_back(2).enumerate() {
        let on = outcomes.iter().filter(|outcome| outcome[column] == "on");
        let share: f64 = on.map(|outcome| number(outcome.last().unwrap())).sum();
        assert!((share - 100.0 * number(&predicted[&format!("AVG:{readout}")])).abs() < 2.0, "{readout}");
    }

    assert!(single.text.contains("No design: there is only one behaviour"));

    check_run(&hostile, &workspace, "hostile");
    assert!(hostile.outcomes[0][0].contains(&HOSTILE.to_owned()));
    for labels in &hostile.figures {
        assert!(labels.iter().any(|label| label.starts_with("</text></svg")), "{labels:?}");
    }
}

#[test]
fn the_report_of_an_inference_has_its_numbers_and_shows_names_as_text() {
    let workspace = Workspace::new();
    workspace.copy_from(&support::dataset("wynn-2018"));
    workspace.succeed("--out plain infer nine-prior.sif three-readouts.csv");
    rename(&workspace, "ERK", &["nine-prior.sif", "three-readouts.csv"]);
    workspace.succeed("--out hostile infer nine-prior.sif three-readouts.csv");
    let Some([plain, hostile]) = open(&workspace, ["plain", "hostile"]) else { return };
    for view in [&plain, &hostile] {
        assert_eq!((&*view.facts["Networks with it"], &*view.facts["Best p-score"]), ("78", "0.0000"));
        assert!(view.text.contains("misses the expected level in 0 of 18 values"));
        // ERK is one of three readouts, and negating it turns all six of its values.
        let sensitivity = view.figures.last().unwrap();
        let bar = sensitivity.iter().position(|label| label.starts_with("flip MEK → ")).unwrap();
        assert_eq!(sensitivity[bar + 1], "0.333");
    }
    assert!(hostile.tables[0].iter().any(|row| row[0] == HOSTILE));
}

#[test]
fn the_report_of_a_campaign_has_its_numbers() {
    let workspace = example();
    workspace.succeed(
        "campaign insilico prior.sif setup.json --runs 3 --truth-size 15-20 --truth-ands 1-3 --budget 35 --random 4,10",
    );
    let Some([view]) = open(&workspace, ["out"]) else { return };
    let results = workspace.json("out/campaign.json");
    let mse = |point: &serde_json::Value| format!("{:.4}", point["testing_mse"]["mean"].as_f64().unwrap());
    assert_eq!(view.facts["Runs"], "3");
    assert!(view.text.contains(&format!("goes from {}", mse(&results["strategies"][0]["start"]))));
    let random = view.tables[0].iter().filter(|row| row[1] == "random");
    for (row, point) in random.zip_eq(results["random"].as_array().unwrap()) {
        assert!(row[4].starts_with(&mse(point)), "{row:?}");
    }
    assert!(view.figures[0].contains(&"random draws".to_owned()));
}

#[test]
fn a_thousand_behaviors_stay_legible() {
    let Some(folder) = support::published("caspo-extliver") else { return };
    let workspace = Workspace::new();
    workspace.copy_from(&folder).succeed("run pkn.sif dataset.csv 30 --fit 0.1 --size 4 --max-networks 10");
    assert!(workspace.read("out/report.html").len() < 500_000);
    let Some([view]) = open(&workspace, ["out"]) else { return };
    check_run(&view, &workspace, "out");
    assert!(view.text.contains("Shown: 40 of 1073 behaviours"));
}

#[test]
fn a_report_replaces_only_its_own() {
    let workspace = example();
    let run = "run prior.sif data.csv --size 1";
    workspace.succeed(run);
    let first = workspace.read("out/report.html");
    workspace.succeed(run);
    assert_eq!(workspace.read("out/report.html"), first);
    assert!(!workspace.path("out/report-run.html").exists());

    workspace.write("out/report.html", "my notes");
    assert!(workspace.succeed(run).contains("report-run.html"));
    assert_eq!(workspace.read("out/report.html"), "my notes");
    assert_eq!(workspace.read("out/report-run.html"), first);
}
