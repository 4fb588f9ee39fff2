//! Results folders that a release wrote open in every command that reads them, with the same answers.

#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use itertools::Itertools;
use serde_json::json;
use support::Workspace;

/// The files of `release`, with its results in `old`.
fn released(release: &str) -> Workspace {
    let (workspace, folder) =
        (Workspace::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(release));
    workspace.copy_from(&folder);
    std::fs::create_dir(workspace.path("old")).unwrap();
    for entry in std::fs::read_dir(folder.join("out")).unwrap().map(Result::unwrap) {
        workspace
            .write(&format!("old/{}", entry.file_name().display()), std::fs::read(entry.path()).unwrap());
    }
    workspace
}

#[test]
fn the_files_of_a_run_give_its_figures_again() {
    let workspace = released("298bfba");
    for (command, figures) in [
        ("classify old/networks.csv old/setup.json", json!({"networks": "14", "behaviors": 6})),
        (
            "design old/behaviors.csv old/setup.json",
            json!({"perturbations": 3, "differences": 63, "designs": "8"}),
        ),
        (
            "design old/behaviors.csv old/setup.json --list old/designs.csv --suggest --networks old/networks.csv",
            json!({"differences": 63, "suggestions_complete": true}),
        ),
        (
            "predict old/behaviors.csv old/setup.json --list old/designs.csv",
            json!({"networks": "14", "perturbations": 24, "unanimous": 0}),
        ),
        ("score old/networks.csv data.csv --setup old/setup.json", json!({"rss": 46108, "size": 16})),
        (
            "control old/networks.csv scenarios.csv --setup old/setup.json --size 2",
            json!({"networks": "14", "complete": true}),
        ),
        ("learn prior.sif data.csv --optimum old/networks.csv --size 1", json!({"networks": "14"})),
        (
            "visualize --networks old/networks.csv --behaviors old/behaviors.csv --designs old/designs.csv --stats-networks old/stats-networks.csv --setup old/setup.json",
            json!({"complete": true}),
        ),
    ] {
        workspace.succeed(command);
        let summary = workspace.json(&format!("out/{}.json", command.split(' ').next().unwrap()));
        figures
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&summary[key], value, "{command}: {key}"));
    }
    workspace.succeed("convert old/networks.csv --to sbml --row 1");
    workspace.succeed("simulate old/behaviors.csv data.csv --row 1");
}

#[test]
fn a_run_goes_on_from_it_in_the_same_folder() {
    let workspace = released("298bfba");
    let before = ["run", "learn", "classify", "design"]
        .map(|step| (step, workspace.json(&format!("old/{step}.json"))));
    workspace.succeed(
        "run prior.sif data.csv --add old/next-experiments.csv --previous old --out old --levels binary",
    );
    let previous = &workspace.json("old/run.json")["previous"];
    assert_eq!(
        [&previous["behaviors"], &previous["gone"], &previous["tolerance"]["size"]],
        [&json!(6), &json!([]), &json!(1)]
    );
    // A script that read a key of the release's summaries still finds it.
    for (step, old) in before {
        let new = workspace.json(&format!("old/{step}.json"));
        old.as_object()
            .unwrap()
            .keys()
            .for_each(|key| assert!(new.get(key).is_some(), "{step}.json lacks {key}"));
        assert!(!new["warnings"].to_string().contains("is not from this command"), "{}", new["warnings"]);
    }
}

#[test]
fn inferred_models_open_and_still_fit() {
    let workspace = released("298bfba/feedback");
    workspace.succeed("score old/models.csv three-readouts.csv --dynamics async --row 1");
    assert_eq!(workspace.json("out/score.json")["p_score"], 0.0);
    for command in ["classify", "design"] {
        workspace.succeed(&format!("{command} old/models.csv three-readouts.csv --dynamics async --hold 1"));
        assert_eq!(
            workspace.json(&format!("out/{command}.json"))["networks"],
            workspace.json("old/infer.json")["models"]
        );
    }
    workspace.succeed("simulate old/models.csv three-readouts.csv --row 1");
    workspace.succeed("sensitivity old/models.csv three-readouts.csv --row 1");
    workspace.succeed("convert old/models.csv --to boolnet --row 1");
}

#[test]
fn the_folder_itself_predicts_scores_and_leads_on_to_fitted_levels() {
    let workspace = released("298bfba");
    workspace.succeed("predict old --list old/designs.csv");
    workspace.succeed("predict old/behaviors.csv old/setup.json --list old/designs.csv --out files");
    let [folder, files] = ["out", "files"].map(|out| workspace.read(&format!("{out}/predictions.csv")));
    let cells = |table: &str, heading: &str| -> Vec<Option<f32>> {
        let column = table.lines().next().unwrap().split(',').position(|own| own == heading).unwrap();
        table.lines().skip(1).map(|row| row.split(',').nth(column).unwrap().parse().ok()).collect()
    };
    assert_eq!(cells(&folder, "AVG:NFkB"), cells(&files, "AVG:NFkB"));
    assert_eq!(cells(&folder, "LOW:NFkB"), [None; 24]);

    workspace.succeed("score old data.csv");
    assert_eq!(workspace.json("out/score.json")["networks"], "14");
    workspace.succeed("run prior.sif data.csv --previous old --out old");
    let run = workspace.json("old/run.json");
    assert!(run["previous"]["behaviors"] == 6 && run["held_out_mse"].is_number(), "{run}");
}

/// The figures are those that the program which wrote the folder gave.
#[test]
fn a_fitted_model_predicts_scores_and_steers_as_it_did() {
    let workspace = released("fitted-1");
    let assert_near = |found: f64, expected: f64| assert!((found - expected).abs() < 1e-6, "{found}");
    workspace.succeed("predict old --list old/next-experiments.csv");
    let predictions = workspace.read("out/predictions.csv");
    let first = predictions.lines().nth(1).unwrap().strip_prefix("0,0,0,1,0,0,1,0,30,").unwrap();
    let means_and_intervals = [0.359051, 0.722216, 0.0, 0.376869, 1.0, 1.0];
    for (cell, expected) in first.trim_end_matches(',').split(',').zip_eq(means_and_intervals) {
        assert_near(cell.parse().unwrap(), expected);
    }
    workspace.succeed("score old data.csv");
    assert_near(workspace.json("out/score.json")["mse"].as_f64().unwrap(), 0.002284);
    workspace.write("scenarios.csv", "SC:TNFa,SG:NFkB\n1,-1\n").succeed("control old scenarios.csv");
    let control = workspace.json("out/control.json");
    assert_eq!((&control["ensemble"], &control["probability"]), (&json!(320), &json!(0.95)));
    workspace.succeed("control old --like old");
}

#[test]
fn the_other_files_of_a_fitted_run_open_and_a_run_goes_on_from_it() {
    let workspace = released("fitted-1");
    workspace.succeed("classify old/networks.csv old/setup.json");
    assert_eq!(workspace.json("out/classify.json")["behaviors"], 2);
    workspace.succeed("design old/behaviors.csv old/setup.json");
    assert_eq!(workspace.read("out/designs.csv"), workspace.read("old/designs.csv"));
    workspace.succeed("visualize --networks old/networks.csv --behaviors old/behaviors.csv --designs old/designs.csv --stats-networks old/stats-networks.csv --setup old/setup.json");
    workspace.succeed("convert old/networks.csv --to sbml --row 1");
    workspace.succeed("run prior.sif data.csv --add old/next-experiments.csv --previous old --out old");
    let previous = &workspace.json("old/run.json")["previous"];
    assert!(previous["behaviors"] == 2 && previous["files"].to_string().contains("model.json"), "{previous}");
}
