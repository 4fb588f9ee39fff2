//! Small inputs on which a wrong or misleading answer lies near.

use serde_json::json;

use crate::commands::warnings;
use crate::support::{Workspace, published};
use crate::tables::{column, networks};

fn case(prior: &str, data: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("prior.sif", prior.replace(", ", "\n")).write("data.csv", data.replace(' ', "\n"));
    workspace
}

fn learned(workspace: &Workspace, flags: &str) -> Vec<String> {
    workspace.succeed(&format!("learn prior.sif data.csv {flags}"));
    networks(&workspace.read("out/networks.csv"))
}

/// Readouts that hang on one stimulus lead varisat, left to itself, to false cores.
#[test]
fn no_false_core_passes_for_a_proof() {
    for (prior, data, expected) in [
        (include_str!("faults/false-core.sif"), include_str!("faults/false-core.csv"), json!([424_300, 11])),
        (
            include_str!("faults/false-core-hang.sif"),
            include_str!("faults/false-core-hang.csv"),
            json!([259_031, 7]),
        ),
    ] {
        let workspace = case(prior, data);
        for flags in ["--compression caspo", "--compression caspo --verify", "", "--verify"] {
            assert_eq!(learned(&workspace, flags).len(), 1);
            let summary = workspace.json("out/learn.json");
            assert_eq!(json!([summary["rss"], summary["size"]]), expected, "{flags}");
        }
    }
}

#[test]
fn dead_ends_change_nothing_whatever_their_names() {
    let data = "TR:EGF,TR:IGF1,TR:TNF,DA:ALL,DV:AKT 0,0,1,30,0 0,1,0,30,1 1,0,0,30,0 1,0,1,30,1";
    let with = |end: &str| case(&format!("EGF 1 PI3K, IGF1 1 PI3K, PI3K 1 AKT, TNF 1 AKT{end}"), data);
    let ends = [
        "",
        ", PI3K 1 BAD",
        ", PI3K 1 RAC1",
        ", PI3K 1 X, X 1 Y, Y -1 X",
        ", PI3K 1 and1, TNF 1 and1, and1 1 X",
    ];
    for end in ends {
        assert_eq!(learned(&with(end), ""), ["AKT<-EGF+TNF AKT<-IGF1"], "{end}");
    }
    // caspo comes to PI3K while it still has two targets, and keeps it.
    assert!(learned(&with(", PI3K 1 RAC1"), "--compression caspo").iter().all(|one| one.contains("PI3K")));
}

#[test]
fn an_inhibitor_that_is_never_on_does_not_block_a_gate() {
    let with = |rest: &str| {
        case(&format!("S 1 and1, X -1 and1, and1 1 R{rest}"), "TR:S,TR:T,DA:ALL,DV:R 1,0,30,1 0,0,30,0")
    };
    for (rest, flags) in [
        (", T", ""),
        (", T, Y 1 X", ""),
        (", T, R 1 X", ""),
        (", T 1 and2, Y 1 and2, and2 1 X", ""),
        (", T 1 X", "--forbid T->X"),
    ] {
        assert_eq!(learned(&with(rest), flags), ["R<-S"], "{rest}");
    }
    assert_eq!(learned(&with(", T 1 X"), ""), ["R<-S+!X X<-T"]);
}

/// The species in the one message about gates, as `--always-on` takes them.
fn blocking(printed: &str) -> &str {
    printed.split_once("these are not: ").unwrap().1.split_once(". ").unwrap().0
}

#[test]
fn one_message_names_all_that_the_gates_wait_for() {
    let prior = "S 1 and1, A 1 and1, and1 1 M, M 1 and2, B 1 and2, X -1 and2, and2 1 N, N 1 and3, M 1 and3, and3 1 R, \
                 R 1 and4, Y 1 and4, and4 1 Q, Q 1 Y, C 1 and5, N -1 and5, and5 1 M, S -1 and6, D 1 and6, and6 1 P";
    let workspace = case(prior, "TR:S,DA:ALL,DV:R,DV:Q,DV:P 1,30,1,1,0 0,30,0,0,1");
    assert_eq!(blocking(&workspace.succeed("learn prior.sif data.csv")), "A,B,D,Y");
    assert_eq!(blocking(&warnings(&workspace, "check prior.sif data.csv")), "A,B,D,Y");
    workspace.succeed("learn prior.sif data.csv --always-on A,B,D,Y");
    assert_eq!(workspace.json("out/learn.json")["rss"], 0);
}

#[test]
fn the_advice_on_a_published_prior_with_gates_gives_a_model() {
    let Some(folder) = published("egfr-erbb-2009") else { return };
    let workspace = Workspace::new();
    let learn = "learn PKN-EGFR-ErbB_PCB2009.sif MD-EGFR-ErbB_PCB2009.csv 30 --cell-line HepG2 --count";
    let printed = workspace.copy_from(&folder).succeed(learn);
    assert!(!blocking(&printed).contains("egf"), "other ligands are not needed: {printed}");
    let empty = workspace.json("out/learn.json")["rss"].as_u64().unwrap();
    let warned = warnings(&workspace, &format!("{learn} --always-on {}", blocking(&printed)));
    assert!(!warned.contains("gate") && !warned.contains("no stimulus reaches"), "{warned}");
    assert!(workspace.json("out/learn.json")["rss"].as_u64().unwrap() < empty);
}

#[test]
fn feedback_is_not_called_refuted() {
    let workspace = case(
        "EGF 1 SOS, SOS 1 RAF, RAF 1 ERK, TNF 1 ERK, ERK -1 SOS, TNF 1 SOS",
        "TR:EGF,TR:TNF,DA:ALL,DV:SOS,DV:ERK 0,0,30,0.1,0.1 1,0,30,0.9,0.9 0,1,30,0.1,0.9",
    );
    workspace.succeed("learn prior.sif data.csv --explain-edges --length 1");
    let edges = workspace.read("out/edges.csv");
    assert_eq!(column(&edges, "status"), ["used", "used", "used", "used", "feedback", "refuted"]);
    let warned = warnings(&workspace, "learn prior.sif data.csv --require ERK-|SOS");
    assert!(warned.contains("closes a loop") && warned.contains("`SOS->RAF`, `RAF->ERK`"), "{warned}");
    assert!(!warnings(&workspace, "learn prior.sif data.csv --require TNF->SOS").contains("loop"));
}

#[test]
fn activity_without_a_stimulus_leads_to_always_on() {
    let prior = "EGF 1 RAS, RAS 1 MEK, MEK 1 ERK, RAS 1 PI3K, PI3K 1 AKT";
    let inhibitors_only = "TR:MEKi,TR:PI3Ki,DA:ALL,DV:ERK,DV:AKT 0,0,30,1,1 1,0,30,0,1 0,1,30,1,0 1,1,30,0,0";
    let constitutive =
        "TR:EGF,TR:MEKi,TR:PI3Ki,DA:ALL,DV:ERK,DV:AKT 0,0,0,30,1,1 0,1,0,30,0,1 0,0,1,30,1,0 1,0,0,30,1,1";
    for (data, named) in [(inhibitors_only, "readout: MEK, PI3K"), (constitutive, "off: ERK, AKT")] {
        let workspace = case(prior, data);
        for command in ["learn", "check"] {
            let warned = warnings(&workspace, &format!("{command} prior.sif data.csv"));
            assert!(warned.contains(named) && warned.contains("--always-on"), "{warned}");
        }
        assert!(!workspace.succeed("learn prior.sif data.csv").contains("directions"));
        assert!(!warnings(&workspace, "learn prior.sif data.csv --always-on RAS").contains("--always-on"));
        assert_eq!(workspace.json("out/learn.json")["rss"], 0);
    }
    // An inhibiting edge explains a readout that is on at rest.
    let workspace = case("S -1 R, T 1 X", "TR:S,TR:T,DA:ALL,DV:R 0,0,30,1 1,1,30,0");
    let warned = warnings(&workspace, "learn prior.sif data.csv");
    assert!(warned.contains("reach no readout: T") && !warned.contains("--always-on"), "{warned}");
}

#[test]
fn a_percentage_as_fit_is_questioned_before_a_huge_list_is_written() {
    // Each readout can follow either stimulus, which makes 2²² networks.
    let each = |text: &str| (0..22).map(|number| text.replace('#', &number.to_string())).collect::<String>();
    let data = format!("TR:a,TR:b,DA:ALL{} 0,0,5{} 1,1,5{}", each(",DV:r#"), each(",0"), each(",1"));
    let workspace = case(&each("a 1 r#, b 1 r#, "), &data);
    workspace.refuse("learn prior.sif data.csv --fit 5", &["`--fit 0.05`", "MB"]);
    assert!(!workspace.path("out/networks.csv").exists());
    assert!(warnings(&workspace, "learn prior.sif data.csv --fit 1 --count").contains("`--fit 0.01`"));
}
