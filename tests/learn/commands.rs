//! `learn`, `classify` and `run`, as users meet them.

use itertools::Itertools;
use serde_json::json;

use crate::support::{Workspace, dataset};
use crate::tables::{column, networks, rows};

pub fn example() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy_from(&dataset("signalling"));
    workspace
}

/// `r` follows `a`, by way of `x`, and ignores `b`. `c` is never added, and `z` leads nowhere.
pub fn small() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 x\nx 1 r\nb 1 r\nc 1 r\nr -1 z\n");
    workspace.write(
        "data.csv",
        "TR:a,TR:b,TR:c,DA:ALL,DV:r\n0,0,0,5,0.1\n1,0,0,5,0.9\n0,1,0,5,0.2\n1,1,0,5,0.8\n",
    );
    workspace
}

/// Each of `readouts` can follow any of three stimuli that were only ever added together.
pub fn vast(readouts: usize) -> Workspace {
    let (workspace, each) = (Workspace::new(), 0..readouts);
    workspace
        .write("prior.sif", each.clone().map(|at| format!("a 1 r{at}\nb 1 r{at}\nc 1 r{at}\n")).join(""));
    let header = each.map(|at| format!(",DV:r{at}")).join("");
    workspace.write("data.csv", format!("TR:a,TR:b,TR:c,DA:ALL{header}\n1,1,1,5{}\n", ",1".repeat(readouts)));
    workspace
}

fn tables(workspace: &Workspace, folder: &str) -> Vec<(String, String)> {
    let names = std::fs::read_dir(workspace.path(folder)).unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.map(|name| name.into_string().unwrap()).filter(|name| name.ends_with(".csv")).sorted();
    names.map(|name| (workspace.read(&format!("{folder}/{name}")), name)).collect()
}

pub fn warnings(workspace: &Workspace, args: &str) -> String {
    String::from_utf8(workspace.run(args).success().get_output().stderr.clone()).unwrap()
}

#[test]
fn learn_gives_the_answer_worked_by_hand() {
    let workspace = small();
    workspace.succeed("learn prior.sif data.csv --size 1 --explain-edges --verify");
    assert_eq!(networks(&workspace.read("out/networks.csv")), ["r<-a", "r<-a r<-c"]);
    let summary = workspace.json("out/learn.json");
    let keys = ["rss", "size", "networks", "optimal", "complete"].map(|key| &summary[key]);
    assert_eq!(json!(keys), json!([1000, 1, "2", true, true]));
    assert_eq!(column(&workspace.read("out/networks.csv"), "mse"), ["0.025"; 2]);
    assert_eq!(
        workspace.read("out/edges.csv"),
        "source,interaction,target,shared name,frequency,status,least_rss\na,1,x,a (1) x,1,used,\nx,1,r,x (1) r,1,used,\n\
         b,1,r,b (1) r,0,redundant,1000\nc,1,r,c (1) r,0.5,used,\nr,-1,z,r (-1) z,0,untestable,\n"
    );
    workspace.succeed("learn prior.sif data.csv --length 1 --explain-edges");
    let edges = workspace.read("out/edges.csv");
    assert_eq!(column(&edges, "status"), ["used", "used", "refuted", "redundant", "untestable"]);
    assert_eq!(column(&edges, "least_rss"), ["", "", "7000", "1000", ""]);
}

#[test]
fn bounds_and_prior_knowledge_shape_the_family() {
    let workspace = small();
    workspace.write("given.csv", "r<-b,r<-a,r<-c\n1,0,0\n0,1,1\n").write("none.csv", "r<-a\n");
    for (flags, expected) in [
        ("--max-mse 0.3", &["r<-a"][..]),
        ("--max-mse 0.375", &["", "r<-a", "r<-b", "r<-c"]),
        ("--max-mse 0.01", &[]),
        ("--optimum given.csv", &["r<-a", "r<-a r<-c"]),
        ("--require b->r --length 1", &["r<-a r<-b"]),
        ("--require r<-b+a", &["r<-a+b"]),
        ("--forbid x->r", &[""]),
        ("--forbid r<-a --always-on c", &["r<-a+c"]),
    ] {
        workspace.succeed(&format!("learn prior.sif data.csv {flags}"));
        assert_eq!(networks(&workspace.read("out/networks.csv")), expected, "{flags}");
        assert_eq!(workspace.json("out/learn.json")["optimal"], !flags.contains("--optimum"));
    }
    assert_eq!(workspace.json("out/setup.json")["always_on"], json!(["c"]));
    assert!(workspace.succeed("run prior.sif data.csv --max-mse 0.01").contains("raise --max-mse to 0.025"));
    workspace.refuse("learn prior.sif data.csv --optimum none.csv", &["none.csv", "no network"]);
}

#[test]
fn bad_input_is_refused_and_leaves_nothing() {
    let workspace = small();
    for command in ["learn", "run --levels binary"] {
        let nonsense = [
            "--fit -0.1",
            "--fit NaN",
            "--fit inf",
            "--size -1",
            "--factor 0",
            "--max-mse -1",
            "--require ab",
        ];
        for flags in nonsense.into_iter().chain(["--fit 0 --max-mse 1", "--discretization up"]) {
            workspace.run(&format!("{command} prior.sif data.csv {flags}")).code(2);
        }
        for (flags, words) in [
            ("7", &["data.csv", "time 7", "5"][..]),
            ("--require a->rr", &["`rr`", "nearest: r"]),
            ("--forbid a-|x", &["no edge `a-|x`"]),
            ("--require a->x --forbid x->r", &["`a->x`", "without `x->r`"]),
            ("--require r<-a --require r<-a+b", &["`r<-a`", "`r<-a+b`"]),
            ("--always-on xx", &["--always-on", "nearest: x"]),
            ("--optimum missing.csv", &["missing.csv"]),
        ] {
            workspace.refuse(&format!("{command} prior.sif data.csv {flags}"), words);
        }
    }
    workspace.refuse("run prior.sif data.csv --previous nowhere", &["--previous", "learn.json"]);
    workspace.write("loop.csv", "r<-x,x<-r\n1,1\n");
    workspace.write("setup.json", r#"{"stimuli": ["a"], "inhibitors": [], "readouts": ["r"]}"#);
    workspace.refuse("classify loop.csv setup.json", &["loop.csv", "cycle", "--dynamics async"]);
    workspace.refuse("classify loop.csv setup.json --midas data.csv soon", &["`soon`", "TIME"]);
    assert!(!workspace.path("out").exists());
}

#[test]
fn a_blocked_gate_is_named() {
    let workspace = small();
    workspace.write("prior.sif", "a 1 and1\nmutant 1 and1\nand1 1 r\n");
    for command in ["learn", "run --levels binary"] {
        let printed = workspace.succeed(&format!("{command} prior.sif data.csv"));
        assert!(
            printed.contains("Only the empty network") && printed.contains("are not: mutant"),
            "{printed}"
        );
    }
    workspace.succeed("learn prior.sif data.csv --always-on mutant --max-path 3");
    assert_eq!(networks(&workspace.read("out/networks.csv")), ["r<-a+mutant"]);
}

#[test]
fn run_writes_what_the_steps_write_whatever_the_threads_and_the_ladder() {
    let workspace = example();
    workspace.succeed("run prior.sif data.csv --ladder 600");
    let summary = workspace.json("out/run.json");
    let (fit, size) = (&summary["tolerance"]["fit"], &summary["tolerance"]["size"]);
    workspace.succeed("run prior.sif data.csv --out alone --threads 1 --ladder 0");
    assert!(tables(&workspace, "alone") == tables(&workspace, "out"));

    workspace.succeed(&format!("--out steps learn prior.sif data.csv --fit {fit} --size {size}"));
    workspace.succeed("--out steps classify steps/networks.csv steps/setup.json --midas data.csv 30");
    workspace.succeed("--out steps design steps/behaviors.csv steps/setup.json");
    let mut own = tables(&workspace, "out");
    own.retain(|(_, name)| name != "next-experiments.csv");
    assert!(tables(&workspace, "steps") == own);

    for rung in summary["ladder"].as_array().unwrap().iter().rev().take(3) {
        workspace.succeed(&format!(
            "--out rung run prior.sif data.csv --fit {} --size {}",
            rung["fit"], rung["size"]
        ));
        let direct = workspace.json("rung/run.json");
        assert!(
            ["networks", "behaviors", "perturbations"].iter().all(|key| direct[key] == rung[key]),
            "{rung}"
        );
        assert!(direct["ladder"].is_null());
    }
}

#[test]
fn a_cap_on_the_list_changes_no_result() {
    let workspace = example();
    workspace.succeed("run prior.sif data.csv --size 2");
    workspace.succeed("run prior.sif data.csv --size 2 --max-networks 3 --out capped");
    for file in ["behaviors.csv", "designs.csv", "stats-networks.csv", "edges.csv"] {
        assert!(
            workspace.read(&format!("capped/{file}")) == workspace.read(&format!("out/{file}")),
            "{file}"
        );
    }
    let (list, summary) = (workspace.read("capped/networks.csv"), workspace.json("capped/learn.json"));
    assert_eq!(column(&list, "complete"), ["0"; 3]);
    assert_eq!(networks(&list).into_iter().dedup().count(), 3);
    assert_eq!(column(&list, "size")[0], summary["size"].to_string());
    assert_eq!(summary["networks"], workspace.json("out/learn.json")["networks"]);

    assert!(warnings(&workspace, "classify capped/networks.csv capped/setup.json").contains("incomplete"));
    assert!(rows(&workspace.read("out/behaviors.csv")).iter().all(|row| row["complete"] == "0"));
}

#[test]
fn stale_files_go_and_users_files_stay() {
    let workspace = example();
    workspace.succeed("run prior.sif data.csv --size 1");
    assert_eq!(warnings(&workspace, "run prior.sif data.csv --size 2"), "");
    let printed = warnings(&workspace, "learn prior.sif data.csv --count");
    assert!(["`classify`", "`design`", "`run`"].iter().all(|step| printed.contains(step)), "{printed}");
    assert!(!workspace.path("out/networks.csv").exists());

    let own = workspace.read("setup.json") + "\n";
    workspace.write("setup.json", &own);
    assert!(warnings(&workspace, "--out . learn prior.sif data.csv").contains("setup-learned.json"));
    assert_eq!(workspace.read("setup.json"), own);
}

#[test]
fn a_family_too_large_to_list_is_counted() {
    let workspace = vast(50);
    workspace.refuse("learn prior.sif data.csv", &["--count", "100 GB"]);
    assert!(!workspace.path("out").exists());
    workspace.succeed("learn prior.sif data.csv --count");
    assert_eq!(workspace.json("out/learn.json")["networks"], 3_u128.pow(50).to_string());
    let frequencies = workspace.read("out/stats-networks.csv");
    assert!(column(&frequencies, "frequency").iter().all(|share| share.starts_with("0.333333")));
}

#[test]
fn too_many_behaviors_leave_what_was_learned() {
    for (readouts, behaviors) in [(8, json!(6561)), (50, json!(null))] {
        let workspace = vast(readouts);
        workspace.run("run prior.sif data.csv --levels binary --max-networks 10").code(3);
        assert_eq!(workspace.json("out/learn.json")["networks"], 3_u128.pow(readouts as u32).to_string());
        assert_eq!(workspace.json("out/classify.json")["behaviors"], behaviors);
        assert!(workspace.json("out/design.json")["reason"].as_str().unwrap().contains("too many"));
    }
}

#[test]
fn a_stop_leaves_the_best_found_marked_as_partial() {
    let workspace = example();
    for command in ["learn", "run --levels binary", "run"] {
        workspace.run(&format!("{command} prior.sif data.csv --time-limit 0")).code(3);
        let summary = workspace.json("out/learn.json");
        assert_eq!([&summary["optimal"], &summary["complete"]], [false, false]);
        assert!(summary["lower_bounds"]["rss"].as_u64() < summary["rss"].as_u64());
        assert_eq!(
            column(&workspace.read("out/networks.csv"), "complete").into_iter().dedup().collect_vec(),
            ["0"]
        );
    }

    // The search takes no time here, and the list would take 35 GB.
    let workspace = vast(17);
    workspace.run("learn prior.sif data.csv --time-limit 1").code(3);
    let list = workspace.read("out/networks.csv");
    assert!(
        list.lines().next().unwrap().ends_with(",complete")
            && list.lines().skip(1).all(|row| row.ends_with(",17,0"))
    );
    assert_eq!(workspace.json("out/learn.json")["complete"], false);
    assert_eq!(tables(&workspace, "out").len(), 3);
}

#[test]
fn the_export_never_replaces_an_input() {
    let workspace = small();
    let data = workspace.read("data.csv");
    workspace.refuse("learn prior.sif data.csv --write-wcnf ./data.csv", &["an input"]);
    assert_eq!(workspace.read("data.csv"), data);
    workspace.succeed("learn prior.sif data.csv --write-wcnf out/problem.wcnf");
    assert!(workspace.read("out/problem.wcnf").lines().any(|line| line.ends_with(" 0")));
}

#[test]
fn independent_pathways_share_one_tolerance_of_size() {
    // Each readout follows `a`. For one regulator more it may also have `c`, and for two `b+c`.
    let (workspace, readouts) = (Workspace::new(), || (1..=12).map(|number| format!("r{number}")));
    let edges = readouts().flat_map(|readout| ["a", "b", "c"].map(|cue| format!("{cue} 1 {readout}\n")));
    let header = readouts().map(|readout| format!(",DV:{readout}")).join("");
    let rows = [("0,0", 0), ("1,0", 1), ("0,1", 0), ("1,1", 1)]
        .map(|(cues, on)| format!("{cues},0,5{}\n", format!(",{on}").repeat(12)));
    workspace.write("prior.sif", edges.collect::<String>());
    workspace.write("data.csv", format!("TR:a,TR:b,TR:c,DA:ALL{header}\n{}", rows.concat()));
    for (size, networks) in [(0, 1), (1, 1 + 12), (2, 1 + 12 + 66 + 12), (24, 3_u32.pow(12))] {
        workspace.succeed(&format!("learn prior.sif data.csv --count --size {size}"));
        let summary = workspace.json("out/learn.json");
        assert_eq!((&summary["size"], &summary["networks"]), (&json!(12), &json!(networks.to_string())));
    }
}
