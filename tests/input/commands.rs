//! `check` and `example`, and the way from a raw file to a design.

use serde_json::json;

use crate::support::{Workspace, dataset};

#[test]
fn check_reports_what_it_understood() {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "EGF 1 RAS\nRAS 1 MEK\nMEK 1 ERK\nERK -1 MEK\nSRC 1 FAK\n");
    workspace.write("data.csv", "TR:A:CellLine,TR:egf,TR:MEKi,DA:ALL,DV:ERK,DV:FAK,DV:ERC\n1,1,0,5,0.9,0,\n1,1,0,5,0.1,0.3,0\n1,1,1,30,0,0,0\n");
    let printed = workspace.succeed("check prior.sif data.csv");
    assert!(
        ["TR:egf", "Cycles among 2 species: ERK, MEK", "0.10", "TIME"]
            .iter()
            .all(|part| printed.contains(part)),
        "{printed}"
    );

    let report = workspace.json("out/check.json");
    assert_eq!(
        [&report["stimuli"], &report["inhibitors"], &report["unmatched"]],
        [&json!(["EGF"]), &json!(["MEK"]), &json!(["ERC"])]
    );
    assert_eq!(
        report["times"][0],
        json!({
            "time": 5.0, "experiments": 2, "conditions": 1, "values": 5, "missing": 1,
            "disagreements": [{ "condition": ["EGF"], "readout": "ERK", "low": 0.1, "high": 0.9 }],
        })
    );
    assert_eq!(report["prior"]["removed"], json!(["RAS", "SRC"]));
    assert_eq!(report["search"]["clauses"], 4);
    let warnings = report["warnings"].to_string();
    assert!(
        warnings.contains("ERC (nearest: ERK")
            && warnings.contains("no stimulus reaches, so they are predicted as 0: FAK\""),
        "{warnings}"
    );

    workspace.succeed("learn prior.sif data.csv 5");
    let warnings = workspace.json("out/learn.json")["warnings"].to_string();
    assert!(["ERC", "FAK", "replicates"].iter().all(|word| warnings.contains(word)), "{warnings}");
}

#[test]
fn example_writes_every_data_file_and_keeps_changed_ones() {
    let workspace = Workspace::new();
    workspace.succeed("example");
    for folder in ["signalling", "wynn-2018"] {
        for entry in std::fs::read_dir(dataset(folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_file() && name != "recipe.py" {
                assert_eq!(
                    workspace.read(&format!("out/{folder}/{name}")),
                    std::fs::read_to_string(entry.path()).unwrap()
                );
            }
        }
    }
    workspace.write("out/signalling/prior.sif", "mine");
    std::fs::remove_file(workspace.path("out/signalling/data.csv")).unwrap();
    for _ in 0..2 {
        workspace.succeed("example");
        assert_eq!(workspace.read("out/signalling/prior.sif"), "mine");
        assert!(workspace.path("out/signalling/data.csv").exists());
    }
}

#[test]
fn the_example_gives_a_design_from_scaled_and_from_raw_values() {
    let workspace = Workspace::new();
    workspace
        .copy_from(&dataset("signalling"))
        .succeed("normalize raw.csv --aliases aliases.csv --inert DMSO");
    for data in ["data.csv", "out/normalized.csv --aliases aliases.csv"] {
        workspace.succeed(&format!("run prior.sif {data} --levels binary"));
        let design = workspace.json("out/design.json");
        assert!(
            design["perturbations"].as_u64().unwrap() > 1 && design["pairs"] == design["pairs_separated"],
            "{design}"
        );
    }
}
