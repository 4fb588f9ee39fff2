//! `score`, resampling, and the advice on tolerances, on cases that can be worked by hand.

use serde_json::{Value, json};

use crate::commands::{example, small, warnings};
use crate::support::Workspace;
use crate::tables::column;

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-9, "{value} is not {expected}");
}

#[test]
fn score_weighs_networks_and_finds_what_the_prior_cannot_explain() {
    let workspace = small();
    workspace.write("networks.csv", "r<-b,r<-a,networks\n1,0,1\n0,1,3\n");
    workspace.succeed("score networks.csv data.csv");
    assert_eq!(
        workspace.read("out/scores.csv"),
        "network,rss,mse,size,networks\n1,15000,0.375,1,1\n2,1000,0.025,1,3\n"
    );
    assert_eq!(column(&workspace.read("out/residuals.csv"), "residual"), ["0.1", "0.15", "-0.05", "-0.2"]);
    assert_eq!(
        workspace.read("out/residuals-by-readout.csv"),
        "readout,measurements,mean_residual,mse\nr,4,0,0.01875\n"
    );
    assert_eq!(column(&workspace.read("out/residuals-by-experiment.csv"), "stimuli"), ["", "a", "b", "a;b"]);
    let summary = workspace.json("out/score.json");
    assert_near(&summary["weighted_mse"], 0.01875);
    assert_near(&summary["best_boolean_mse"], 0.025);

    workspace.write("poor.sif", "b 1 r\na 1 z\nc 1 z\n");
    workspace.succeed("score networks.csv data.csv 5 --prior poor.sif");
    assert_eq!(
        workspace.read("out/unexplained.csv"),
        "experiment,stimuli,inhibitors,readout,measured,predicted\n2,a,,r,0.9,0\n"
    );
    workspace.run("score networks.csv data.csv --length 2").code(2);
}

#[test]
fn score_knows_of_species_that_are_always_on() {
    let workspace = small();
    workspace.write("networks.csv", "r<-a+mutant\n1\n").write("empty.csv", "r<-a\n");
    assert!(warnings(&workspace, "score networks.csv data.csv").contains("off throughout: mutant"));
    workspace.succeed("score networks.csv data.csv --always-on mutant --factor 10");
    assert_eq!(workspace.json("out/score.json")["rss"], 10);
    assert!(workspace.succeed("score empty.csv data.csv").contains("no network"));
}

#[test]
fn networks_with_feedback_go_to_their_own_scoring() {
    let workspace = Workspace::new();
    workspace.write("model.booleannet", "b* = a or b\n").write("data.csv", "TR:a,DA:ALL,DV:b\n1,5,1\n");
    workspace.succeed("score model.booleannet data.csv --dynamics async");
    assert!(workspace.json("out/score.json")["p_score"].is_number());
}

#[test]
fn cross_validation_predicts_what_it_has_not_seen() {
    let workspace = small();
    workspace.succeed("learn prior.sif data.csv --cross-validate 10");
    // Without `a` alone or `b` alone, `r<-a` still wins by its size or its fit.
    let summary = &workspace.json("out/learn.json")["cross_validation"];
    assert_eq!(summary["folds"], 4);
    assert_near(&summary["testing_mse"], 0.025);
    assert_near(&summary["baseline_mse"], 2.0 / 9.0);

    // Replicates are held out together, so nothing is known of the one treatment.
    workspace.write("data.csv", "TR:a,DA:ALL,DV:r\n0,5,0\n1,5,1\n1,5,1\n1,5,1\n");
    workspace.succeed("learn prior.sif data.csv --cross-validate 4");
    assert_near(&workspace.json("out/learn.json")["cross_validation"]["testing_mse"], 0.75);
    workspace.write("data.csv", "TR:a,DA:ALL,DV:r\n1,5,1\n");
    workspace.refuse("learn prior.sif data.csv --cross-validate 2", &["one condition"]);
    workspace.run("learn prior.sif data.csv --bootstrap 2 --max-mse 1").code(2);
}

#[test]
fn draws_follow_their_distributions() {
    let workspace = small();
    workspace.write("data.csv", "TR:a,DA:ALL,DV:r\n0,5,0\n0,5,0\n0,5,0\n1,5,1\n");
    workspace.succeed("learn prior.sif data.csv --bootstrap 1000 --permutations 1000");
    // The edge is learned if the treated row is drawn, and a shuffle fits if it leaves that row alone.
    let share: f64 = column(&workspace.read("out/bootstrap.csv"), "share_of_draws")[0].parse().unwrap();
    assert!((share - (1.0 - 0.75_f64.powi(4))).abs() < 0.05, "{share}");
    let p_value = workspace.json("out/learn.json")["permutation_test"]["p_value"].as_f64().unwrap();
    assert!((p_value - 0.25).abs() < 0.05, "{p_value}");
}

#[test]
fn resampling_depends_on_the_seed_alone() {
    let workspace = example();
    let files = |flags: &str| {
        workspace.succeed(&format!(
            "learn prior.sif data.csv --cross-validate 3 --bootstrap 9 --permutations 9 {flags}"
        ));
        ["cross-validation", "bootstrap", "permutations"]
            .map(|name| workspace.read(&format!("out/{name}.csv")))
    };
    let first = files("--threads 3");
    assert_eq!(workspace.json("out/learn.json")["permutation_test"]["p_value"], 0.1);
    assert_eq!(files("--threads 1"), first);
    assert!(files("--seed 1").iter().zip(&first).all(|(other, first)| other != first));

    workspace.run("learn prior.sif data.csv --bootstrap 100000 --time-limit 0.3").code(3);
    assert_eq!(workspace.json("out/learn.json")["bootstrap"]["complete"], false);
}

#[test]
fn replicates_suggest_a_tolerance() {
    let workspace = small();
    let rows = "1,5,0.9,0.3\n1,5,0.7,0.1\n".repeat(4);
    workspace.write("data.csv", format!("TR:a,DA:ALL,DV:r,DV:elsewhere\n{rows}"));
    let printed = workspace.succeed("run prior.sif data.csv --levels binary");
    let summary = workspace.json("out/learn.json");
    assert_eq!(summary["rss_floor"], json!({ "unreachable": 4000, "boolean": 4000 }));
    assert_near(&summary["noise"]["deviation"], (0.16_f64 / 14.0).sqrt());
    // With a variance v of 0.16 / 14 and an MSE of 0.05, sqrt((4 (0.05 - v) v + 2 v²) / 16) / 0.05 is 0.22497.
    assert!(printed.contains("suggests `--fit 0.22`"), "{printed}");
}
