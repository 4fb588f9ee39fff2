//! What a command does to the files that are in `--out` already, and to lists that it reads back.

use crate::commands::{example, small};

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
