//! Comparing the families of several data sets.

use itertools::Itertools;

use crate::support::{Workspace, published};
use crate::{number, table};

pub const COHORTS: &str = "cohorts prior.sif first.csv second.csv third.csv --levels binary";

/// In every cohort y = a. The first has x = a, the second x = b, and the third x = a OR b.
pub fn planted() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 x\nb 1 x\na 1 y\nb 1 y\n");
    workspace.write("first.csv", "TR:a,TR:b,DA:ALL,DV:x,DV:y\n1,0,1,1,1\n0,1,1,0,0\n");
    workspace.write("second.csv", "TR:b,TR:a,DA:ALL,DV:y,DV:x\n0,1,1,1,0\n1,0,1,0,1\n");
    workspace.write("third.csv", "TR:a,TR:b,DA:ALL,DV:x,DV:y\n1,0,1,1,1\n0,1,1,1,0\n");
    workspace
}

fn cells(workspace: &Workspace, name: &str, columns: &[&str]) -> Vec<String> {
    table(workspace, name).iter().map(|row| columns.iter().map(|&column| &row[column]).join(" ")).collect()
}

#[test]
fn planted_differences_are_found() {
    let workspace = planted();
    workspace.succeed(COHORTS);
    assert_eq!(
        cells(&workspace, "out/cohort-clauses.csv", &["mapping", "sharing", "cohorts"]),
        ["y<-a shared first;second;third", "x<-a partial first;third", "x<-b partial second;third"]
    );
    let errors = cells(&workspace, "out/cohorts.csv", &["name", "MSE:first", "MSE:second", "MSE:third"]);
    assert_eq!(errors[0], "first 0.000000 0.500000 0.250000");
    // Either stimulus alone splits two of the three pairs; both, or neither, split none.
    let differences =
        cells(&workspace, "out/cohort-differences.csv", &["difference", "TR:a", "TR:b", "name", "AVG:x"]);
    assert_eq!(differences.len(), 2 * 3);
    assert!(differences.iter().all(|row| row.starts_with("0.666667")));
    assert!(differences.contains(&"0.666667 1 0 second 0.000000".to_owned()));
    workspace.succeed(
        "predict out/cohort-2/behaviors.csv out/cohort-2/setup.json --list out/cohort-differences.csv",
    );
    assert!(
        table(&workspace, "out/predictions.csv")
            .iter()
            .all(|row| number(row, "AVG:x") == number(row, "TR:b"))
    );

    workspace.succeed("cohorts prior.sif first.csv second.csv --levels binary");
    assert_eq!(workspace.json("out/cohorts.json")["specific"], 2);
    assert!(!workspace.path("out/cohort-3/behaviors.csv").exists());
}

#[test]
fn what_one_cohort_never_saw_is_no_difference() {
    let workspace = planted();
    workspace.write("no-y.csv", "TR:a,TR:b,DA:ALL,DV:x\n1,0,1,1\n0,1,1,0\n");
    workspace.write("no-b.csv", "TR:a,DA:ALL,DV:x,DV:y\n1,1,1,1\n");
    for (files, unseen) in [("first.csv no-y.csv", ": y"), ("third.csv no-b.csv", ": b")] {
        workspace.succeed(&format!("cohorts prior.sif {files} --levels binary"));
        let summary = workspace.json("out/cohorts.json");
        assert_eq!(summary["difference"], 0.0);
        assert!(
            summary["warnings"]
                .as_array()
                .unwrap()
                .iter()
                .any(|text| text.as_str().unwrap().ends_with(unseen))
        );
    }
}

#[test]
fn faults_name_their_file_and_a_stopped_comparison_says_so() {
    let workspace = planted();
    workspace.refuse("cohorts prior.sif first.csv first.csv", &["first.csv is named twice"]);
    workspace.write("later.csv", "TR:a,TR:b,DA:ALL,DV:x\n1,0,30,1\n");
    workspace.refuse("cohorts prior.sif first.csv later.csv --levels binary", &["later.csv", "30"]);
    workspace.run(&format!("{COHORTS} --time-limit 0")).code(3);
    assert_eq!(cells(&workspace, "out/cohorts.csv", &["complete"]), ["0"; 3]);
}

#[test]
fn families_with_too_many_perturbations_are_still_written() {
    let workspace = Workspace::new();
    workspace.write("prior.sif", (0..21).map(|index| format!("s{index} 1 r{index}\n")).join(""));
    let header = (0..21).map(|index| format!("TR:s{index},DV:r{index},")).join("");
    for name in ["one.csv", "other.csv"] {
        workspace.write(name, format!("{header}DA:ALL\n{}1\n", "1,1,".repeat(21)));
    }
    workspace.run("cohorts prior.sif one.csv other.csv --stimuli 21").code(3);
    let summary = workspace.json("out/cohorts.json");
    assert_eq!(summary["shared"], 21);
    assert!(summary["warnings"].to_string().contains("`--stimuli`"));
}

#[test]
fn the_leukaemia_families_have_the_clauses_that_their_authors_found() {
    let Some(folder) = published("aml-dream9") else { return };
    let workspace = Workspace::new();
    workspace
        .copy_from(&folder)
        .succeed("cohorts kegg.sif k20_CR.csv k20_PR.csv --length 2 --compression caspo --levels binary");
    assert_eq!(
        cells(&workspace, "out/cohorts.csv", &["rss", "size", "networks"]),
        ["74751 5 1", "84194 10 2"]
    );
    let clauses = table(&workspace, "out/cohort-clauses.csv");
    for name in ["k20_CR", "k20_PR"] {
        let networks = table(&workspace, &format!("{name}_caspo_networks.csv"));
        let theirs = networks.iter().flatten().filter(|(column, cell)| column.contains("<-") && *cell == "1");
        let theirs = theirs.map(|(clause, _)| clause).counts().into_iter().sorted();
        let ours = clauses
            .iter()
            .map(|row| (&row["mapping"], number(row, &format!("FREQ:{name}")) * networks.len() as f64));
        let ours =
            ours.map(|(clause, count)| (clause, count as usize)).filter(|clause| clause.1 > 0).sorted();
        assert_eq!(ours.collect_vec(), theirs.collect_vec());
    }
}
