//! The commands as a user meets them, on a case small enough to work out by hand.

use serde_json::json;

use crate::support::Workspace;

/// `f` follows `a`, `b`, or both together, by way of `m`. `g` follows `c` in all three.
fn workspace() -> Workspace {
    let workspace = Workspace::new();
    workspace
        .write("b.csv", "m<-a,m<-b,m<-a+b,f<-m,g<-c,networks\n1,0,0,1,1,1\n0,1,0,1,1,1\n0,0,1,1,1,2\n")
        .write("s.json", r#"{"stimuli": ["a", "b", "c"], "inhibitors": ["m"], "readouts": ["f", "g"]}"#);
    workspace
}

const HEADER: &str = "id,TR:a,TR:b,TR:c,TR:mi,DIF:f,DIF:g,pairs";

/// What `design` prints with `flags`, and the rows that it writes.
fn design(workspace: &Workspace, flags: &str) -> (String, Vec<String>) {
    let printed = workspace.succeed(&format!("design b.csv s.json {flags}"));
    let written = workspace.read("out/designs.csv");
    assert!(written.starts_with(HEADER));
    (printed, written.lines().skip(1).map(str::to_owned).collect())
}

#[test]
fn a_design_is_written_and_told() {
    let workspace = workspace();
    let (printed, rows) = design(&workspace, "--stimuli -1 --inhibitors -1");
    assert_eq!(rows, ["0,1,0,0,0,2,0,2", "0,0,1,0,0,2,0,2"]);
    assert!(printed.starts_with("2 experiments separate all 3 pairs of behaviours:"), "{printed}");
    let summary = workspace.json("out/design.json");
    assert_eq!((&summary["designs"], &summary["information"]), (&json!("1"), &json!(1.5)));
    assert_eq!(summary["differences"], 4);
}

#[test]
fn the_summary_names_the_method_that_ran() {
    let workspace = workspace();
    for (flags, method) in [
        ("", json!("sat")),
        ("--objective pairs", json!("sat")),
        ("--method branch-and-bound", json!("branch-and-bound")),
        ("--method sat --redundancy 2", json!("branch-and-bound")),
        ("--objective pairs --nexp 1", json!("branch-and-bound")),
        ("--objective entropy --nexp 1", json!(null)),
    ] {
        design(&workspace, flags);
        assert_eq!(workspace.json("out/design.json")["method"], method, "{flags}");
    }
}

#[test]
fn an_empty_answer_names_what_conflicts() {
    let workspace = workspace();
    workspace.write("lab.csv", "kind,name,cost,available\nexperiment,,2.5,\nstimulus,b,,no\n");
    workspace.write("cost.csv", "kind,name,cost\nexperiment,,2.5\n");
    for (flags, words) in [
        ("--nexp 1", "`--nexp 2` is enough"),
        ("--lab lab.csv", "separates behaviours 2 and 3"),
        ("--lab lab.csv", "by the unavailable cues of --lab"),
        ("--stimuli 1 --redundancy 2", "These conflict: --redundancy 2, --stimuli 1"),
        ("--lab cost.csv --budget 4.9 --objective differences", "by --budget 4.9"),
    ] {
        let (printed, rows) = design(&workspace, flags);
        assert!(rows.is_empty() && printed.contains(words), "{flags}: {printed}");
    }
    let (printed, rows) = design(&workspace, "--lab lab.csv --objective pairs");
    assert!(rows.len() == 1 && printed.contains("No allowed design separates these"), "{printed}");
    assert_eq!(workspace.json("out/design.json")["inseparable"], json!([[2, 3]]));
    workspace.write("b.csv", "f<-a\n1\n");
    assert!(design(&workspace, "").0.contains("only one behaviour"));
}

#[test]
fn a_budget_buys_the_most_pairs_and_the_rest_are_named() {
    let workspace = workspace();
    workspace.write("lab.csv", "kind,name,cost\nexperiment,,2\nstimulus,a,0.25\nreadout,g,7\n");
    let (printed, rows) = design(&workspace, "--lab lab.csv --budget 4");
    assert_eq!(rows, ["0,0,1,0,0,2,0,2,2"]);
    assert!(
        printed.contains("Left unseparated: behaviours 1 and 3") && printed.contains("Measure only f"),
        "{printed}"
    );
    assert_eq!(workspace.json("out/design.json")["unseparated"], json!([[1, 3]]));
}

#[test]
fn ties_are_counted_summarised_and_capped() {
    let workspace = workspace();
    let (printed, rows) = design(&workspace, "--relax --nexp 1 --max-designs 1");
    assert!(rows.len() == 1 && printed.contains("Experiment 1: any of these 2: add a | add b"), "{printed}");
    assert_eq!(workspace.json("out/design.json")["designs"], "2");
}

#[test]
fn lists_come_in_our_form_and_in_caspos() {
    let workspace = workspace();
    workspace.write("ours.csv", "TR:a,TR:b,TR:c,TR:mi\n1,0,1,0\n0,1,1,0\n0,1,1,0\n0,1,0,1\n");
    workspace.write("theirs.csv", "TR:a,TR:b,TR:c,TR:m\n1,-1,1,0\n-1,1,1,0\n-1,1,-1,-1\n");
    for list in ["ours.csv", "theirs.csv"] {
        assert_eq!(
            design(&workspace, &format!("--stimuli 0 --list {list}")).1,
            ["0,1,0,1,0,2,0,2", "0,0,1,1,0,2,0,2"]
        );
    }
    workspace.succeed("predict b.csv s.json --list theirs.csv");
    assert_eq!(workspace.read("out/predictions.csv").lines().nth(1), Some("1,0,1,0,0.25,1.0,0.1875,0.0"));
}

#[test]
fn only_rows_that_were_measured_are_done() {
    let workspace = workspace();
    workspace.write("d.csv", "TR:a,TR:b,TR:vehicle,DA:ALL,DV:f\n1,0,1,10,250\n0,1,0,10,\n0,1,0,0,3\n");
    assert_eq!(design(&workspace, "--done d.csv").1, ["0,0,1,0,0,2,0,2", "0,1,0,1,0,2,0,2"]);
}

#[test]
fn suggestions_split_what_the_setup_cannot() {
    let workspace = workspace();
    workspace.write("n.csv", "f<-a,f<-x,x<-a\n1,0,0\n0,1,1\n").write("b.csv", "f<-a\n1\n");
    design(&workspace, "--suggest --networks n.csv");
    assert_eq!(
        workspace.read("out/suggestions.csv"),
        "species,role,behaviors,information\nx,readout,2,1.000000\nx,inhibitor,2,1.000000\n"
    );
    assert_eq!(workspace.json("out/design.json")["suggestions_complete"], true);

    workspace.run("design b.csv s.json --suggest --networks n.csv --time-limit 0").code(3);
    assert_eq!(workspace.json("out/design.json")["suggestions_complete"], false);
    assert!(!workspace.path("out/suggestions.csv").exists());
    for other in ["f<-b\n1\n", "f<-a\n", "f<-a,networks\n1,2\n"] {
        workspace
            .write("n.csv", other)
            .refuse("design b.csv s.json --suggest --networks n.csv", &["not the family"]);
    }
}

#[test]
fn bad_files_are_refused_with_the_place_and_the_way_out() {
    let workspace = workspace();
    for (command, content, words) in [
        ("design b.csv s.json --lab", "kind,name,cost\nstimulus,A,1\n", ["line 2", "nearest: a"]),
        ("design b.csv s.json --lab", "kind,name,cots\n", ["line 1", "nearest: cost"]),
        ("design b.csv s.json --lab", "kind,name,cost\nreadout,f,-1\n", ["line 2", "from 0"]),
        ("design b.csv s.json --lab", "kind,name,cost\nreadout,f,1\nreadout,f,2\n", ["line 3", "keep one"]),
        ("design b.csv s.json --lab", "kind,name,incompatible\nstimulus,a,b;Mi\n", ["line 2", "nearest: mi"]),
        ("design b.csv s.json --list", "TR:a,TR:bb\n1,0\n0,1\n", ["line 3", "nearest: b"]),
        ("design b.csv s.json --list", "a,b\n1,0\n", ["header", "TR:"]),
        ("predict b.csv s.json --list", "TR:m\n1\n-1\n", ["line 3", "both 1 and -1"]),
        ("design b.csv s.json --lab", "kind,name,cost,Remarks\nreadout,f,NA,ask\n", ["line 2", "no value"]),
        ("control b.csv", "a,SG:f\n1,1\n", ["column 1", "neither held nor a goal"]),
        ("control b.csv", "SG:F,SG:f\n1,1\n", ["column 2", "two columns"]),
        ("control b.csv", "SC:a,SG:ff\n1,1\n", ["line 1", "nearest: f"]),
        ("control b.csv", "SC:a,SG:f\n2,1\n", ["line 2", "-1 for off"]),
        ("control b.csv", "SC:a,SG:f\n1,\n", ["no scenario has a goal", "SG:"]),
    ] {
        workspace
            .write("bad.csv", content)
            .refuse(&format!("{command} bad.csv"), &["bad.csv", words[0], words[1]]);
    }
    workspace.write("loop.csv", "f<-g,g<-f\n1,1\n0,1\n");
    workspace.refuse("design loop.csv s.json", &["loop.csv", "cycle", "--dynamics async"]);
    workspace.refuse("predict loop.csv s.json", &["loop.csv", "cycle"]);
    assert!(!workspace.path("out").exists());
}

#[test]
fn too_many_perturbations_are_refused_unless_the_cues_are_idle_or_limited() {
    let workspace = Workspace::new();
    let stimuli: Vec<_> = (0..40).map(|index| format!("s{index}")).collect();
    workspace
        .write("s.json", json!({"stimuli": stimuli, "inhibitors": [], "readouts": ["f", "g"]}).to_string());
    let networks = |target: &str| {
        let header: String = stimuli.iter().map(|name| format!("{target}<-{name},")).collect();
        format!("{header}f<-s0+s1,f<-!s2\n{0}0,1\n{0}1,0\n", "1,".repeat(40))
    };
    workspace.write("wide.csv", networks("f")).write("idle.csv", networks("g"));
    workspace.refuse("design wide.csv s.json", &["--stimuli", "--inhibitors"]);
    workspace.refuse("predict wide.csv s.json", &["--list"]);
    for command in ["design wide.csv s.json --stimuli 2", "design idle.csv s.json"] {
        assert!(workspace.succeed(command).starts_with("1 experiment separates the two behaviours"));
    }
}

#[test]
fn control_finds_the_strategy_that_caspo_loses() {
    let workspace = Workspace::new();
    workspace.write("n.csv", "x<-s,x<-u,y<-!x\n1,1,1\n").write("c.csv", "SC:s,SG:x,SG:y\n1,1,\n-1,,1\n");
    for (flags, written) in
        [("", "TR:u\n-1\n"), ("--druggable u=1", "TR:x,TR:y\n"), ("--druggable y --allow-goals", "TR:y\n1\n")]
    {
        workspace.succeed(&format!("control n.csv c.csv {flags}"));
        assert_eq!(workspace.read("out/strategies.csv"), written);
    }
    workspace
        .write("s.json", r#"{"stimuli": ["s"], "inhibitors": [], "readouts": ["y"]}"#)
        .succeed("control n.csv c.csv --setup s.json");
    assert_eq!(workspace.read("out/strategies.csv"), "TR:x,TR:y\n0,0\n");
    workspace.refuse("control n.csv c.csv --druggable uu", &["--druggable", "nearest: u"]);
}

#[test]
fn control_refuses_less_than_the_whole_family() {
    let workspace = workspace();
    workspace.write("c.csv", "SC:a,SG:f\n1,-1\n").write("some.csv", "f<-a,complete\n1,0\n");
    workspace.refuse("control b.csv c.csv", &["b.csv", "behaviours", "networks.csv"]);
    workspace.refuse("control some.csv c.csv", &["some.csv", "incomplete", "could fail"]);
}
