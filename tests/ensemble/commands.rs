//! `run`, `learn`, `predict` and `score` with fitted levels.

use std::path::Path;

use serde_json::json;

use crate::support::{Workspace, dataset, published};
use crate::tables::{column, rows};

fn workspace(folder: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.copy_from(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    workspace
}

fn numbers(table: &str, heading: &str) -> Vec<f64> {
    column(table, heading).iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn a_raw_plate_gives_a_verdict_edges_and_predictions_with_no_flag() {
    let workspace = Workspace::new();
    let printed = workspace.copy_from(&dataset("signalling")).succeed("run prior.sif plate.csv");
    assert!(printed.starts_with("The model predicts conditions that it has not seen"), "{printed}");
    let run = workspace.json("out/run.json");
    assert_eq!(
        [&run["verdict"], &run["scale"], &run["complete"]],
        [&json!("predictive"), &json!("log"), &json!(true)]
    );
    assert!(run["held_out_mse"].as_f64() < run["baseline_mse"].as_f64());
    assert_eq!(workspace.json("out/learn.json")["optimal"], true);

    // AKT activates CREB in these cells, and no sample tells it from PI3K or S6K.
    let missing = workspace.read("out/missing-edges.csv");
    assert!(
        rows(&missing)[..3]
            .iter()
            .all(|row| row["target"] == "CREB" && ["PI3K", "AKT", "S6K"].contains(&row["source"])),
        "{missing}"
    );
    assert!(numbers(&missing, "any_into_target")[0] > 0.7);
    let edges = workspace.read("out/edges.csv");
    let edge = |name: &str| rows(&edges).into_iter().find(|row| row["shared name"] == name).unwrap();
    let probability = |name| edge(name)["probability"].parse::<f64>().unwrap();
    assert!(probability("MEK (1) ERK") > 0.95 && probability("RAS (1) JNK") < 0.1);
    assert!((0.3..0.8).contains(&probability("RAS (1) PI3K")));
    assert_eq!(edge("RAS (1) PI3K")["alternatives"], "EGFR->PI3K");

    // Neither condition was measured. In the planted cells, HSP27 follows TNFa through p38.
    workspace.write("planned.csv", "TR:TNFa,TR:p38i,TR:MEKi,DA:ALL\n1,0,1,30\n1,1,0,30\n");
    workspace.succeed("predict out --list planned.csv");
    let (predicted, levels) = (workspace.read("out/predictions.csv"), workspace.read("out/levels.csv"));
    let row = column(&levels, "readout").iter().position(|&name| name == "HSP27").unwrap();
    let [low, mean, high] = ["LOW", "AVG", "HIGH"].map(|kind| numbers(&predicted, &format!("{kind}:HSP27")));
    for (experiment, level) in ["on", "off"].map(|state| numbers(&levels, state)[row]).into_iter().enumerate()
    {
        assert!(
            low[experiment] < level
                && level < high[experiment]
                && (mean[experiment] / level).log2().abs() < 0.5,
            "{predicted}"
        );
    }

    assert!(workspace.succeed("score out plate.csv").contains("which is no test"));
    let score = workspace.json("out/score.json");
    assert!(
        score["measurements"] == 26 * 7
            && score["unseen"].is_null()
            && score["mse"].as_f64() < run["held_out_mse"].as_f64()
    );

    let header = "TR:TNFa,TR:p38i,TR:MEKi,DA:ALL,DV:HSP27";
    workspace.write("more.csv", format!("{header}\n1,0,1,30,{}\n1,1,0,30,{}\n", mean[0], 2.0 * high[1]));
    workspace.succeed("run prior.sif plate.csv --add more.csv --previous out");
    let foresight = &workspace.json("out/run.json")["foresight"];
    assert_eq!([&foresight["measurements"], &foresight["covered"]], [&json!(2), &json!(0.5)]);
}

#[test]
fn cells_that_binary_levels_cannot_describe_are_fitted() {
    let workspace = workspace("tests/learn/faults/basal");
    for data in ["constitutive", "inhibitors-only", "log2-intensities", "read-under-its-inhibitor"] {
        workspace.succeed(&format!("run prior.sif {data}.csv"));
        workspace.succeed(&format!("score out {data}.csv"));
        let score = workspace.json("out/score.json");
        assert!(
            score["mse"].as_f64().unwrap() < 0.1 * score["baseline_mse"].as_f64().unwrap(),
            "{data}: {score}"
        );
    }
    for command in ["learn", "run --levels binary"] {
        let printed = workspace.succeed(&format!("{command} prior.sif constitutive.csv"));
        let first = printed.lines().next().unwrap();
        assert!(
            first.contains("worse than each readout's plain mean") && first.contains("--levels fitted"),
            "{printed}"
        );
    }
    assert!(!workspace.path("out/model.json").exists());
}

#[test]
fn learn_proves_the_optimum_under_fitted_levels() {
    let workspace = Workspace::new();
    let values = [0.30, 0.41, 0.31, 0.40, 0.29, 0.42, 0.30, 0.39].into_iter().enumerate();
    let samples: String =
        values.map(|(row, value)| format!("{},{},5,{value}\n", row % 2, row / 2 % 2)).collect();
    workspace
        .write("prior.sif", "a 1 r\nb 1 r\n")
        .write("data.csv", format!("TR:a,TR:b,DA:ALL,DV:r\n{samples}"));
    for (levels, optimum) in [("binary", json!([])), ("fitted", json!(["r<-a"]))] {
        workspace.succeed(&format!("learn prior.sif data.csv --levels {levels}"));
        let learned = workspace.json("out/learn.json");
        assert_eq!(
            [&learned["optimum"], &learned["optimal"], &learned["levels"]],
            [&optimum, &json!(true), &json!(levels)]
        );
    }
}

#[test]
fn a_cue_that_was_never_applied_is_marked_and_widens_the_interval() {
    let workspace = Workspace::new();
    let samples = "0,0,0,5,0.2\n1,0,0,5,0.7\n0,1,0,5,0.22\n1,1,0,5,0.68\n".repeat(2);
    workspace
        .write("prior.sif", "a 1 x\nx 1 r\nb 1 r\n")
        .write("data.csv", format!("TR:a,TR:b,TR:xi,DA:ALL,DV:r\n{samples}"));
    workspace.write("planned.csv", "TR:a,TR:xi\n1,0\n1,1\n").succeed("run prior.sif data.csv");
    workspace.succeed("predict out --list planned.csv");
    let predicted = workspace.read("out/predictions.csv");
    assert_eq!(column(&predicted, "ID:untested"), ["", "xi"]);
    let [low, mean, high] = ["LOW:r", "AVG:r", "HIGH:r"].map(|heading| numbers(&predicted, heading));
    assert!(mean[1] < mean[0] - 0.15 && high[1] - low[1] > high[0] - low[0], "{predicted}");
}

#[test]
fn what_fitted_levels_cannot_take_is_refused() {
    let workspace = workspace("tests/learn/faults/basal");
    for (flags, words) in [
        ("7", &["time 7", "30"][..]),
        ("--scale unit", &["outside", "--scale"]),
        ("--scale log --fit 0.1", &["--levels fitted"]),
        ("--forbid EGF->ERKK", &["`ERKK`", "nearest: ERK"]),
        ("--require EGF->ERK", &["no edge `EGF->ERK`"]),
        ("--levels fitted --max-mse 0.1", &["--max-mse"]),
    ] {
        workspace.refuse(&format!("run prior.sif log2-intensities.csv {flags}"), words);
    }
    let times: String = (1..=201).map(|time| format!("1,{time},0.5\n")).collect();
    workspace.write("film.csv", format!("TR:EGF,DA:ALL,DV:ERK\n{times}"));
    workspace.refuse("run prior.sif film.csv", &["201 times", "limit of 200"]);
    workspace.refuse("predict . --list constitutive.csv", &["no results folder"]);
    assert!(!workspace.path("out").exists());
}

#[test]
fn a_model_predicts_real_conditions_that_it_has_not_seen() {
    let Some(folder) = published("caspo-liverdream") else { return };
    let workspace = Workspace::new();
    let data = workspace.copy_from(&folder).read("dataset.csv");
    for (name, is_held_out) in [("train.csv", false), ("test.csv", true)] {
        let lines =
            data.lines().enumerate().filter(|(number, _)| *number == 0 || (number % 4 == 1) == is_held_out);
        workspace.write(name, lines.map(|(_, line)| format!("{line}\n")).collect::<String>());
    }
    workspace.succeed("run pkn.sif train.csv");
    workspace.succeed("score out test.csv");
    let unseen = &workspace.json("out/score.json")["unseen"];
    assert!(unseen["mse"].as_f64().unwrap() < 0.3 * unseen["baseline_mse"].as_f64().unwrap(), "{unseen}");
}
