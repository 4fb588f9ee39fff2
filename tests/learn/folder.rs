//! What a command does to the files that are in `--out` already, and to lists that it reads back.

use std::collections::BTreeMap;

use boolsieve::Context;
use boolsieve::formats::{midas::Sheet, sif};
use boolsieve::inputs::Inputs;
use boolsieve::results::Folder;
use boolsieve::study::{Round, StudyOptions};
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use crate::commands::{example, small};
use crate::support::Workspace;
use crate::tables::rows;

#[test]
fn a_result_never_replaces_an_input_or_an_edited_file() {
    let workspace = example();
    let (data, design) = (workspace.read("data.csv"), "run prior.sif data.csv --ladder 0");
    workspace.write("edges.csv", workspace.read("prior.sif")).write("networks.csv", &data);
    workspace.write("learn.json", "my notes");
    workspace.succeed("learn edges.csv networks.csv --out .");
    assert_eq!(workspace.read("edges-kept-1.csv"), workspace.read("prior.sif"));
    assert_eq!(workspace.read("networks-kept-1.csv"), data);
    assert_eq!(workspace.read("learn-kept-1.json"), "my notes");
    assert!(workspace.json("learn.json")["warnings"].to_string().contains("is an input, so it is kept as"));

    workspace.succeed(design);
    let first = workspace.read("out/designs.csv");
    let rerun = workspace.run(&format!("{design} --done out/designs.csv")).success();
    assert!(!String::from_utf8_lossy(&rerun.get_output().stderr).contains("no longer match"));
    assert_eq!(workspace.read("out/designs-kept-1.csv"), first);

    // Its own untouched results are simply replaced.
    workspace.succeed(design);
    assert!(!workspace.path("out/designs-kept-2.csv").exists());
    workspace.write("out/designs.csv", "mine").succeed(design);
    assert_eq!(workspace.read("out/designs-kept-2.csv"), "mine");
}

#[test]
fn networks_whose_headings_or_names_were_changed_are_refused() {
    let workspace = small();
    workspace.write("s.json", r#"{"stimuli": ["a"], "inhibitors": [], "readouts": ["r"]}"#);
    for (content, words) in [
        ("r..a,mse,size\n1,0.1,1\n", &["no column is headed by a clause", "check.names"][..]),
        ("R<-a\n1\n", &["have `R` where the setup has `r`"]),
        ("q<-a\n1\n", &["none of the setup's readouts"]),
    ] {
        workspace.write("n.csv", content);
        for command in ["classify", "design", "predict"] {
            workspace.refuse(&format!("{command} n.csv s.json"), words);
        }
    }
    workspace.write("n.csv", "mse,size\n0.1,0\n").succeed("classify n.csv s.json");
}

#[test]
fn a_streamed_list_is_recorded_like_any_input() {
    let workspace = example();
    workspace.succeed("learn prior.sif data.csv --size 2");
    workspace.succeed("classify out/networks.csv out/setup.json");
    let (learned, classified) = (workspace.json("out/learn.json"), workspace.json("out/classify.json"));
    assert_eq!(classified["inputs"][0]["sha256"], learned["outputs"][0]["sha256"]);
    assert_eq!(classified["networks"], learned["networks"]);
}

#[test]
fn check_reports_what_learn_would_refuse_and_counts_no_gate_as_a_species() {
    let workspace = Workspace::new();
    let ring = (0..310).map(|at| format!("x{at} 1 x{}\ns 1 x{at}\n", (at + 1) % 310)).join("");
    let readouts = (0..310).map(|at| format!("DV:x{at}")).join(",");
    workspace
        .write("ring.sif", ring)
        .write("ring.csv", format!("TR:s,DA:ALL,{readouts}\n1,5{}\n", ",1".repeat(310)));
    workspace.succeed("check ring.sif ring.csv");
    let report = workspace.json("out/check.json");
    assert_eq!(report["search"]["within_limit"], false);
    assert_eq!(report["prior"]["cycles"][0].as_array().unwrap().len(), 310);

    workspace.write("gate.sif", "s 1 a\na 1 and1\nk 1 and1\nand1 1 r\nr 1 a\n");
    workspace.write("gate.csv", "TR:s,DA:ALL,DV:r\n0,5,0\n1,5,1\n");
    assert!(
        workspace.succeed("check gate.sif gate.csv --always-on k").contains("Cycles among 2 species: a, r")
    );
    let report = workspace.json("out/check.json");
    assert_eq!(
        [&report["always_on"], &report["search"]["unreachable_readouts"]],
        [&json!(["k"]), &json!([])]
    );
}

#[test]
fn score_blames_edges_only_where_edges_could_help() {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "S 1 A\nS 1 B\nA 1 B\nB 1 A\n").write("n.csv", "A<-S\n1\n");
    workspace.write("data.csv", "TR:S,TR:Ai,DA:ALL,DV:A,DV:B,DV:S\n0,0,10,0.1,0.1,0.9\n1,1,10,0.9,0.9,0.9\n");
    let score = "score n.csv data.csv --prior prior.sif";
    let printed = workspace.succeed(score);
    assert!(printed.contains("own inhibitor: A (1)") && printed.contains("always on: S (1)"), "{printed}");
    assert!(!printed.contains("edges may be missing"), "{printed}");
    workspace
        .refuse(&format!("{score} --require A->B --require B->A"), &["no network can have", "A->B", "B->A"]);
}

#[test]
fn the_order_of_rows_and_columns_does_not_change_the_proposal() {
    let workspace = example();
    let data = workspace.read("data.csv");
    let proposal = |flags: &str| {
        workspace.succeed(&format!("run prior.sif data.csv --ladder 0 --committee 0 {flags}"));
        let form = workspace.read("out/next-experiments.csv");
        let cells = |row: BTreeMap<&str, &str>| {
            row.iter().map(|(name, cell)| format!("{name}={cell}")).sorted().join(" ")
        };
        rows(&form).into_iter().map(cells).collect_vec()
    };
    for flags in [
        "",
        "--size 2",
        "--fit 0.1 --size 2 --nexp 2",
        "--size 2 --fewest-readouts",
        "--size 2 --relax --nexp 3",
        "--size 3 --objective entropy --nexp 2",
    ] {
        workspace.write("data.csv", &data);
        let expected = proposal(flags);
        for seed in 0..4 {
            let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut lines = data.lines().map(|line| line.split(',').collect_vec()).collect_vec();
            let mut order = (0..lines[0].len()).collect_vec();
            order.shuffle(random);
            lines[1..].shuffle(random);
            let shuffled = lines.iter().map(|cells| order.iter().map(|&column| cells[column]).join(","));
            workspace.write("data.csv", shuffled.format("\n").to_string());
            assert_eq!(proposal(flags), expected, "{flags}, seed {seed}");
        }
    }
}

#[test]
fn the_library_saves_and_opens_the_folder_that_the_program_writes() {
    let (workspace, context) = (example(), Context::default());
    workspace.succeed("run prior.sif data.csv --ladder 0");
    let mut folder = Folder::new(workspace.path("saved"), &context);
    let prior =
        sif::read(&folder.read_bytes(&workspace.path("prior.sif")).unwrap(), &Default::default()).unwrap();
    let table = Sheet::read(&folder.read_bytes(&workspace.path("data.csv")).unwrap()).unwrap();
    let inputs = Inputs::new(prior, vec![("data.csv".into(), table)], &Default::default(), &context).unwrap();
    // A ladder asks the program for binary levels.
    let round = Round::new(&inputs, None, &Default::default()).unwrap();
    let study = round.study(&StudyOptions::default(), &context).unwrap();
    let written = folder.save_study(&study, 100_000, &()).unwrap();

    let files = |folder: &str| {
        let outputs = ["learn", "classify", "design", "run"]
            .map(|step| workspace.json(&format!("{folder}/{step}.json")));
        let outputs = outputs.iter().flat_map(|summary| summary["outputs"].as_array().unwrap().clone());
        outputs.filter(|file| file["path"] != "report.html").collect_vec()
    };
    assert_eq!((files("saved"), files("saved").len()), (files("out"), 7));
    let words = format!("{:?}", written.blocks);
    assert!(written.finished && words.contains("`fit=0 size=1`") && !words.contains("--"), "{words}");
    assert_eq!(folder.open_previous(&workspace.path("out")).unwrap().behaviors.members.len(), 6);
}
