//! Comparing the ensembles of cell lines whose wiring is known.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::Workspace;
use crate::{assert_same_results, number, table};

const HEADER: &str = "TR:a,TR:b,TR:c,TR:d,TR:e,DA:ALL,DV:x,DV:y";

/// The rows of a line with levels of its own, in which y = c, and x = a OR b if `has_b`, and else x = a.
fn rows(has_b: bool, seed: u64) -> Vec<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (off, step) = (random.random_range(0.1..0.3), random.random_range(0.3..0.6));
    let rows = (0..32).map(|row| {
        let cues = [1, 2, 4, 8, 16].map(|bit| row & bit != 0);
        let values = [cues[0] || cues[1] && has_b, cues[2]]
            .map(|on| off + step * f64::from(on) + random.random_range(-0.06..0.06));
        format!("{},30,{}\n", cues.map(u8::from).iter().join(","), values.iter().join(","))
    });
    rows.collect()
}

/// `lines.csv` has the `lines`; those whose names start with `m` have the edge b->x.
fn planted(lines: &[&str]) -> Workspace {
    let workspace = Workspace::new();
    let all = lines.iter().zip(0..).flat_map(|(line, seed)| {
        rows(line.starts_with('m'), seed).into_iter().map(move |row| format!("{line},{row}"))
    });
    workspace.write("lines.csv", format!("TR:CellLine,{HEADER}\n{}", all.format("")));
    workspace.write("prior.sif", "a 1 x\nb 1 x\nc 1 y\nd 1 y\ne 1 y\n");
    workspace
}

fn marked(workspace: &Workspace, column: &str) -> Vec<String> {
    let rows = table(workspace, "out/cohort-edges.csv").into_iter().filter(|row| row[column] == "1");
    rows.map(|row| format!("{}->{}", row["source"], row["target"])).collect()
}

#[test]
fn a_planted_edge_is_found_between_lines_and_between_the_right_groups() {
    let workspace = planted(&["m1", "w1", "m2", "w2", "m3", "w3", "m4", "<w4>"]);
    workspace.write("groups.csv", "Cell line;Group\nM1;mutant\nm2;mutant\nm3;mutant\nm4;mutant\nw1;wild\nw2;wild\nw3;wild\n<w4>;\nother;wild\n");
    let said = workspace.succeed("cohorts prior.sif lines.csv --groups groups.csv");
    assert!(said.contains("1 edge differs between the groups (mutant, wild)"), "{said}");
    assert_eq!([marked(&workspace, "differs"), marked(&workspace, "groups_differ")], [["b->x"]; 2]);
    let first = &table(&workspace, "out/cohort-edges.csv")[0];
    assert!(number(first, "GROUP:mutant") > 0.9 && number(first, "P:w2") < 0.3, "{first:?}");
    // One of the 35 ways to choose three of seven is the true one.
    assert!((number(first, "group_p_value") - 1.0 / 35.0).abs() < 0.01, "{first:?}");
    for file in ["out/report.html", "out/cohort-edges.svg"] {
        let text = workspace.read(file);
        assert!(text.contains(">b → x<") && text.contains("&lt;w4&gt;") && !text.contains("<w4>"));
    }

    workspace.write("list.csv", "TR:b\n1\n");
    let [mutant, wild] = [1, 2].map(|cohort| {
        workspace.succeed(&format!("predict out/cohort-{cohort} --list list.csv --out predicted"));
        number(&table(&workspace, "predicted/predictions.csv")[0], "AVG:x")
    });
    assert!(mutant > 0.4 && wild < 0.35, "{mutant} {wild}");
}

#[test]
fn a_cohort_gets_the_plan_that_run_gives_it() {
    let workspace = planted(&["m1", "w1"]);
    workspace.succeed("cohorts prior.sif lines.csv --seed 3");
    workspace.succeed("run prior.sif lines.csv --cell-line w1 --seed 3 --out alone");
    for file in ["plan.csv", "next-experiments.csv"] {
        assert_eq!(workspace.read(&format!("out/cohort-2/{file}")), workspace.read(&format!("alone/{file}")));
    }
}

#[test]
fn a_stopped_comparison_keeps_its_finished_cohorts_and_tests_nothing() {
    let workspace = planted(&["m1", "w1"]);
    workspace.run("cohorts prior.sif lines.csv --shard 1/2 --time-limit 0").code(3);
    workspace.succeed("cohorts prior.sif lines.csv --shard 2/2");
    workspace.run("merge").code(3);
    let summary = workspace.json("out/cohorts.json");
    assert!(summary["complete"] == false && summary["differing"].is_null(), "{summary}");
    assert_eq!(summary["verdicts"], serde_json::json!([null, "predictive"]));
    assert!(workspace.read("out/report.html").contains("stopped with 1 of 2 cohorts"));
    let files = ["cohort-1/model.json", "cohort-2/model.json", "cohort-edges.csv"];
    assert_eq!(files.map(|file| workspace.path(&format!("out/{file}")).exists()), [false, true, false]);
}

#[test]
fn lines_that_differ_only_in_their_levels_are_alike_in_any_order_and_in_shards() {
    let workspace = planted(&["m1", "m2"]);
    workspace.write("groups.csv", "cohort,group\nm1,one\nm2,other\n");
    let said = workspace.succeed("cohorts prior.sif lines.csv --groups groups.csv");
    assert!(said.contains("No edge differs between the 2 cohorts") && said.contains("too small"), "{said}");
    for shard in ["1/2", "2/2"] {
        workspace.succeed(&format!(
            "cohorts prior.sif lines.csv --groups groups.csv --shard {shard} --threads 1 --out parts"
        ));
    }
    workspace.succeed("merge --out parts");
    assert_same_results(&workspace, "cohorts", ["out", "parts"]);

    for (name, seed) in [("m1.csv", 0), ("m2.csv", 1)] {
        workspace.write(name, format!("{HEADER}\n{}", rows(true, seed).iter().rev().format("")));
    }
    workspace.succeed("cohorts prior.sif m2.csv m1.csv --groups groups.csv --out apart");
    assert_eq!(table(&workspace, "apart/cohort-edges.csv"), table(&workspace, "out/cohort-edges.csv"));
}

#[test]
fn an_edge_that_is_only_weaker_is_named_but_not_called() {
    let workspace = planted(&[]);
    // x = a OR b in both, but in the second line b takes it only most of the way.
    let weaker = rows(true, 0).into_iter().zip(rows(false, 0)).map(|(with, without)| {
        let [mut with, without] = [with, without]
            .map(|row| row.trim().split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>());
        with[6] = 0.8 * with[6] + 0.2 * without[6];
        format!("{}\n", with.iter().format(","))
    });
    workspace.write("full.csv", format!("{HEADER}\n{}", rows(true, 0).concat()));
    workspace.write("weak.csv", format!("{HEADER}\n{}", weaker.format("")));
    let said = workspace.succeed("cohorts prior.sif full.csv weak.csv");
    assert!(said.lines().any(|line| line.contains("seem to differ") && line.contains("b->x")), "{said}");
    assert!(marked(&workspace, "differs").is_empty());
}

#[test]
fn lines_are_split_for_binary_levels_too_and_bad_groups_are_refused() {
    let workspace = planted(&["m1", "w1"]);
    workspace.succeed("cohorts prior.sif lines.csv --fit 0");
    assert_eq!(workspace.json("out/cohorts.json")["cohorts"], serde_json::json!(["m1", "w1"]));
    workspace.refuse("cohorts prior.sif lines.csv --cell-line m1", &["only one cohort"]);
    workspace.refuse("cohorts prior.sif lines.csv --time 5", &["lines.csv (m1)", "time 5"]);
    workspace.run("cohorts prior.sif lines.csv --time-limit 0").code(3);
    for (text, cause) in [
        ("cohort,group\nm1,a\n", "no row for w1"),
        ("cohort,group\nm1,a\nw1,a\n", "fewer than two groups"),
        ("cohort,group\nm1,a\nw1,A\n", "spell them alike"),
        ("cohort,group\nm1,a\nw1,b\nm1,b\n", "m1 is in two groups"),
        ("m1,a\nw1,b\n", "cohort,group"),
    ] {
        workspace
            .write("groups.csv", text)
            .refuse("cohorts prior.sif lines.csv --groups groups.csv", &["groups.csv", cause]);
    }
    workspace.refuse("cohorts prior.sif lines.csv --groups groups.csv --top 3", &["fitted levels"]);
}
