//! Published cases, against the answers of caspo, of clingo, and of the papers.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Workspace, published};
use crate::tables::{networks, rows};

fn workspace(case: &str) -> Option<Workspace> {
    let (folder, workspace) = (published(case)?, Workspace::new());
    workspace.copy_from(&folder);
    if folder.join("expected").exists() {
        workspace.copy_from(&folder.join("expected"));
    }
    Some(workspace)
}

/// A fingerprint of a file of networks that no order of rows or columns changes.
fn digest(text: &str) -> String {
    Sha256::digest(networks(text).join("\n"))[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn keys<const N: usize>(workspace: &Workspace, step: &str, keys: [&str; N]) -> Value {
    let summary = workspace.json(&format!("out/{step}.json"));
    keys.iter().map(|key| summary[key].clone()).collect()
}

fn design(workspace: &Workspace) -> Value {
    keys(workspace, "design", ["perturbations", "differences", "stimuli", "inhibitors", "designs"])
}

#[track_caller]
fn assert_mse(workspace: &Workspace, expected: &str) {
    let mse = workspace.json("out/learn.json")["mse"].as_f64().unwrap();
    assert_eq!(format!("{mse:.0$}", expected.len() - 2), expected);
}

/// `columns` of each row, without regard to any order, and with numbers rounded.
fn content(text: &str, columns: &[&str]) -> Vec<Vec<String>> {
    let plain = |cell: &str| {
        cell.parse::<f64>()
            .map_or_else(|_| cell.split(';').sorted().join(";"), |number| format!("{number:.7}"))
    };
    let cells = |row: &BTreeMap<&str, &str>| columns.iter().map(|column| plain(row[column])).collect();
    rows(text).iter().map(cells).sorted().collect()
}

#[test]
fn the_steps_give_caspos_results() {
    for (case, time, flags, mse, counts) in [
        ("caspo-toy", 10, "--fit 0.1 --size 5", "0.1100", json!([20, 7, "5"])),
        ("caspo-livertoy", 10, "--fit 0.1 --size 5", "0.0745", json!([20, 7, "5"])),
        ("caspo-liverdream", 30, "--fit 0.1 --size 2", "0.039523", json!([77, 15, "178"])),
        ("caspo-extliver", 30, "--fit 0.04", "0.049881", json!([130, 28, "2150"])),
    ] {
        let Some(workspace) = workspace(case) else { return };
        let same = |file: &str, columns: &[&str]| {
            let [own, caspos] =
                [format!("out/{file}"), file.into()].map(|path| content(&workspace.read(&path), columns));
            assert!(own == caspos, "{file} of {case}");
        };
        workspace.succeed(&format!(
            "--out out --quiet learn pkn.sif dataset.csv {time} {flags} --threads 2 --conf many"
        ));
        assert_mse(&workspace, mse);
        assert_eq!(keys(&workspace, "learn", ["clauses", "size", "networks"]), counts);
        let caspos = workspace.read("networks.csv");
        same("networks.csv", &caspos.lines().next().unwrap().split(',').collect_vec());
        same("stats-networks.csv", &["mapping", "frequency", "inclusive", "exclusive"]);

        for networks in ["networks.csv", "out/networks.csv"] {
            workspace.succeed(&format!("classify {networks} setup.json --midas dataset.csv {time}"));
            same("behaviors.csv", &["networks", "mse"]);
        }
        workspace.succeed("design out/behaviors.csv out/setup.json");
        let caspos = workspace.read("designs.csv");
        same("designs.csv", &caspos.lines().next().unwrap().split(',').collect_vec());
    }
}

#[test]
fn extliver_at_each_tolerance() {
    let Some(workspace) = workspace("caspo-extliver") else { return };
    for (fit, networks, family, behaviors, designs) in [
        (0.0, "16", "c172b7ee63c5fd5a", 1, json!([0, 0, 0, 0, "0"])),
        (0.02, "144", "762bd7b98294fe9e", 4, json!([2, 21, 4, 3, "2"])),
        (0.04, "2150", "a6ab74aec8c7a24d", 31, json!([5, 4412, 12, 7, "1"])),
        (0.06, "2306", "00d53aa52543144f", 38, json!([5, 5957, 11, 6, "2"])),
        (0.08, "3524", "2a5c129fd5a51480", 66, json!([7, 23037, 16, 9, "6"])),
        (0.1, "5306", "e79fafbdd249faee", 91, json!([7, 47232, 16, 9, "6"])),
    ] {
        workspace.succeed(&format!("run pkn.sif dataset.csv 30 --fit {fit}"));
        assert_eq!(
            keys(&workspace, "run", ["rss", "networks", "behaviors"]),
            json!([427_905, networks, behaviors])
        );
        assert_eq!(digest(&workspace.read("out/networks.csv")), family);
        assert_eq!(design(&workspace), designs);
    }
    workspace.succeed("learn pkn.sif dataset.csv 30 --fit 0.1 --size 1 --count");
    assert_eq!(keys(&workspace, "learn", ["networks"]), json!(["21182"]));
    workspace.succeed("learn pkn.sif dataset.csv 30 --fit 0.02 --verify");
    assert_eq!(digest(&workspace.read("out/networks.csv")), "762bd7b98294fe9e");
}

#[test]
fn the_papers_real_case() {
    let Some(workspace) = workspace("melas-2012") else { return };
    workspace.succeed(
        "run subset.sif data_norm_midas_followup.csv --length 2 --fit 0.002 --stimuli 3 --inhibitors 2",
    );
    let learned = keys(&workspace, "learn", ["clauses", "rss", "size", "networks", "optimal", "complete"]);
    assert_eq!(learned, json!([265, 2_527_836, 52, "35208", true, true]));
    assert_mse(&workspace, "0.131743");
    assert_eq!(digest(&workspace.read("out/networks.csv")), "70bb688cd1ebe506");
    assert_eq!(keys(&workspace, "classify", ["behaviors"]), json!([32]));
    assert_eq!(design(&workspace), json!([9, 3378, 22, 8, "6561"]));
    let unreachable = workspace.json("out/learn.json")["rss_floor"]["unreachable"].as_f64().unwrap();
    assert_eq!((100.0 * unreachable / 2_527_836.0).round(), 30.0);

    // The published representatives are of the very same behaviours.
    let [own, papers] = ["out/behaviors.csv", "behaviors.csv"]
        .map(|path| boolsieve::formats::networks::read(workspace.read(path).as_bytes()).unwrap());
    let setup = boolsieve::formats::setup::read(workspace.read("setup.json").as_bytes()).unwrap();
    let shared = boolsieve::validation::survivors(&papers, &own, &setup, &boolsieve::Context::default());
    assert_eq!(shared.unwrap().proved().unwrap(), [true; 32]);
}

#[test]
fn the_real_case_with_no_tolerance() {
    let Some(workspace) = workspace("melas-2012") else { return };
    workspace.succeed("learn subset.sif data_norm_midas_followup.csv 1 --length 2 --count");
    assert_eq!(keys(&workspace, "learn", ["rss", "size", "networks"]), json!([2_527_836, 52, "384"]));
}

#[test]
fn the_start_of_the_replay() {
    let Some(workspace) = workspace("melas-2012") else { return };
    let (screening, followup) =
        (workspace.read("data_norm_midas_screening.csv"), workspace.read("data_norm_midas_followup.csv"));
    let columns = followup.lines().next().unwrap().split(',').collect_vec();
    let is_foreign = |column: &str| {
        column.starts_with("TR:") && !column.ends_with("CellLine") && !columns.contains(&column)
    };
    let start = rows(&screening)
        .into_iter()
        .filter(|row| row.iter().all(|(column, cell)| !is_foreign(column) || *cell == "0"));
    let lines = start.map(|row| {
        let absent = |column: &str| {
            if column.starts_with("DV:") {
                ""
            } else if column.starts_with("DA:") || column.ends_with("CellLine") {
                "1"
            } else {
                "0"
            }
        };
        columns.iter().map(|column| row.get(column).copied().unwrap_or(absent(column))).join(",")
    });
    workspace.write("start.csv", format!("{}\n{}\n", columns.join(","), lines.format("\n")));
    workspace.succeed("learn subset.sif start.csv 1 --length 2");
    assert_eq!(
        keys(&workspace, "learn", ["experiments", "rss", "size", "networks"]),
        json!([12, 120_925, 29, "44"])
    );
}

fn aml(cohort: &str, counts: &Value, family: &str) {
    let Some(workspace) = workspace("aml-dream9") else { return };
    workspace.succeed(&format!("learn kegg.sif {cohort}.csv 10 --length 2 --compression caspo"));
    assert_eq!(keys(&workspace, "learn", ["clauses", "rss", "size", "networks"]), *counts);
    assert_eq!(digest(&workspace.read("out/networks.csv")), family);
}

#[test]
fn aml_k20() {
    aml("k20_CR", &json!([862, 74_751, 5, "1"]), "e01bcb84858ed3b3");
    aml("k20_PR", &json!([862, 84_194, 10, "2"]), "92fa891887d083be");
}

#[test]
fn aml_k15() {
    aml("k15_CR", &json!([844, 276_110, 28, "13"]), "010ee0ed682601d3");
}

#[test]
fn aml_k10() {
    aml("k10_CR", &json!([841, 644_163, 46, "48"]), "fdf173d3478d6667");
}

#[test]
fn bt20() {
    let Some(workspace) = workspace("hpn-dream") else { return };
    workspace.succeed(
        "learn merge_hpn_cmpr_CS.sif BT20Refined-remove-ready.csv 30 --length 2 --compression caspo",
    );
    assert_eq!(
        keys(&workspace, "learn", ["clauses", "rss", "size", "networks"]),
        json!([376, 596_979, 23, "16"])
    );
}

#[test]
fn millions_of_networks_are_classified_without_a_list() {
    let Some(workspace) = workspace("caspo-extliver") else { return };
    // Its 24 million networks have more behaviours than a design can take.
    workspace.run("run pkn.sif dataset.csv 30 --fit 0.2 --size 5 --max-networks 10").code(3);
    let count = workspace.json("out/learn.json")["networks"].as_str().unwrap().parse::<u64>().unwrap();
    let behaviors = workspace.read("out/behaviors.csv");
    assert!(count > 10_000_000);
    assert_eq!(
        rows(&behaviors).iter().map(|row| row["networks"].parse::<u64>().unwrap()).sum::<u64>(),
        count
    );
    assert!(workspace.json("out/design.json")["reason"].as_str().unwrap().contains("--fit"));
}
