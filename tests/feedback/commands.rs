//! The commands, as a user runs them.

use itertools::Itertools;

use crate::support::Workspace;
use crate::{rows, wynn, wynn_workspace};

#[test]
fn infer_writes_the_papers_78_networks() {
    let workspace = wynn_workspace();
    let printed = workspace.succeed("infer nine-prior.sif three-readouts.csv");
    assert!(
        printed.starts_with("The space has 41067 networks") && printed.contains("exhaustive, since"),
        "{printed}"
    );
    let summary = workspace.json("out/infer.json");
    assert_eq!(
        ["space", "p_score", "models", "complete"].map(|key| summary[key].to_string()),
        ["\"41067\"", "0.0", "\"78\"", "true"]
    );

    let (mut found, expected) = (rows(&workspace.read("out/models.csv")), rows(&wynn("nine-zero-score.csv")));
    for row in &mut found {
        assert_eq!(["EGFR", "PTEN", "p_score"].map(|column| row.remove(column).unwrap()), ["", "", "0"]);
    }
    assert_eq!(found.into_iter().sorted().collect_vec(), expected.into_iter().sorted().collect_vec());

    let frequencies = workspace.read("out/rules.csv");
    assert!(frequencies.contains("\nERK,MEK,1\n") && frequencies.contains("\nAKTT308,not PIP3,0.5\n"));
    workspace.succeed("infer nine-prior.sif three-readouts.csv --max-models 5");
    assert_eq!(
        rows(&workspace.read("out/models.csv")).iter().map(|row| row["complete"].as_str()).collect_vec(),
        ["0"; 5]
    );
    assert_eq!(
        (workspace.read("out/rules.csv"), &workspace.json("out/infer.json")["models"]),
        (frequencies, &"78".into())
    );
}

#[test]
fn a_model_makes_data_from_which_it_is_inferred() {
    let workspace = Workspace::new();
    workspace.write("model.bnet", "targets, factors\nA, B & !C\nB, !A\nC, C\n");
    workspace.write(
        "held.csv",
        "SET:A,SET:B,SET:C\n,0,0\n,0,1\n,1,0\n,1,1\n0,,0\n0,,1\n1,,0\n1,,1\n0,0,\n0,1,\n1,0,\n1,1,\n",
    );
    workspace.succeed("simulate model.bnet held.csv --as-conditions");
    workspace.succeed("infer out/simulation.csv");
    assert_eq!(workspace.read("out/models.csv"), "A,B,C,p_score\nB and not C,not A,,0\n");
}

#[test]
fn simulate_writes_values_and_trajectories() {
    let workspace = Workspace::new();
    workspace
        .write("model.txt", "B = C = False\nB* = A\nC* = not C")
        .write("held.csv", "condition,SET:A\non,1\n");
    let warning = workspace.run("simulate model.txt held.csv --mode sync --rounds 2 --trajectory").success();
    assert!(
        String::from_utf8_lossy(&warning.get_output().stderr)
            .contains("not settled after 2 rounds: C (in on)")
    );
    assert_eq!(workspace.read("out/simulation.csv"), "condition,B,C,A\non,1,0,1\n");
    assert_eq!(
        workspace.read("out/trajectory.csv"),
        "condition,round,B,C,A\non,0,0,0,1\non,1,1,1,1\non,2,1,0,1\n"
    );
}

#[test]
fn only_the_seed_changes_a_simulation() {
    let workspace = wynn_workspace();
    let values = |flags| {
        workspace.succeed(&format!(
            "simulate fifteen-raf-feedback.booleannet five-readouts.csv --replicates 5000 {flags}"
        ));
        workspace.read("out/simulation.csv")
    };
    assert_eq!(values("--threads 1"), values("--threads 3"));
    assert_ne!(values("--seed 0"), values("--seed 1"));
}

#[test]
fn networks_of_clauses_and_midas_files_serve_too() {
    let workspace = Workspace::new();
    workspace.write("networks.csv", "b<-a,c<-b+!d,c<-d\n0,0,1\n1,1,0\n");
    workspace
        .write("data.csv", "TR:x:CellLine,TR:a,TR:bi,DA:c,DV:c\n1,0,0,10,0\n1,1,0,10,0.9\n1,1,1,10,0.1\n");
    workspace.refuse("simulate networks.csv data.csv", &["networks.csv", "2 model", "--row"]);
    workspace.succeed("simulate networks.csv data.csv --row 2");
    assert_eq!(
        rows(&workspace.read("out/simulation.csv")).iter().map(|row| row["c"].as_str()).collect_vec(),
        ["0", "1", "0"]
    );
    workspace.write("prior.sif", "a\t1\tb\nb\t1\tc\n").succeed("infer prior.sif data.csv");
    assert_eq!(workspace.read("out/models.csv"), "a,b,c,p_score\n,a,b,0\n");
}

#[test]
fn score_and_sensitivity_write_their_tables() {
    let workspace = wynn_workspace();
    workspace.succeed("score fifteen-hypothesis.booleannet five-readouts.csv --dynamics async");
    assert_eq!(workspace.json("out/score.json")["p_score"], 0.1);
    let mismatches = rows(&workspace.read("out/mismatches.csv"));
    let mismatches =
        mismatches.iter().map(|row| format!("{} {} {}", row["condition"], row["species"], row["difference"]));
    assert_eq!(mismatches.collect_vec(), ["control TSC12 1", "LY TSC12 1", "PD TSC12 1"]);
    workspace.succeed("sensitivity fifteen-final.booleannet five-readouts.csv");
    assert!(workspace.read("out/sensitivity.csv").contains("\ndrop,AKT,AKTT308,AKTS473,0,0\n"));
}

#[test]
fn a_design_tells_the_tied_networks_apart() {
    let workspace = wynn_workspace();
    workspace.succeed("infer nine-prior.sif three-readouts.csv");
    workspace.succeed("classify out/models.csv three-readouts.csv --dynamics async");
    // AKT is downstream of every readout and PTEN is always on, which leaves only PIP3's sign.
    let weights =
        rows(&workspace.read("out/behaviors.csv")).iter().map(|row| row["networks"].clone()).collect_vec();
    assert_eq!(weights, ["39", "39"]);

    workspace.succeed("design out/models.csv three-readouts.csv --dynamics async");
    let (summary, designs) = (workspace.json("out/design.json"), workspace.read("out/designs.csv"));
    assert_eq!(
        ["pairs", "pairs_separated", "optimal"].map(|key| summary[key].to_string()),
        ["1", "1", "true"]
    );
    workspace.write(
        "first.csv",
        designs.lines().filter(|line| line.starts_with("id,") || line.starts_with("0,")).join("\n"),
    );
    let responses = (1..=2).map(|row| {
        workspace.succeed(&format!("simulate out/behaviors.csv first.csv --row {row}"));
        rows(&workspace.read("out/simulation.csv")).iter().map(|row| row["AKTT308"].clone()).collect_vec()
    });
    assert_eq!(responses.unique().count(), 2);
    workspace.refuse(
        "design out/models.csv three-readouts.csv --dynamics async --stimuli 1",
        &["--stimuli", "--hold"],
    );
}

#[test]
fn a_time_limit_leaves_marked_results() {
    let workspace = wynn_workspace();
    for search in ["exhaustive", "genetic --generations 10000"] {
        workspace.run(&format!("infer fifteen-prior.sif three-readouts.csv --constraints egfr-added.csv --time-limit 0.5 --search {search}")).code(3);
        assert_eq!(workspace.json("out/infer.json")["complete"], false);
        let in_doubt = workspace.json("out/infer.json")["undecided"] != 0;
        let ending = if in_doubt { "p_score,undecided,complete" } else { "p_score,complete" };
        assert!(workspace.read("out/models.csv").lines().next().unwrap().ends_with(ending));
    }
}

#[test]
fn a_time_limit_stops_a_score_and_a_sensitivity() {
    // An oscillating ring never settles, and its value stays on the edge of a level.
    let workspace = Workspace::new();
    let ring = (1..2000).map(|number| format!("x{number}, x{}\n", number - 1)).join("");
    workspace.write("ring.bnet", format!("x0, !x1999\n{ring}")).write("data.csv", "DV:x0\n0.5\n");
    let flags = "ring.bnet data.csv --rounds 1000000 --bins 0.2,0.4,0.5,0.8 --time-limit 0.3";
    for (command, more) in [("score", "--dynamics async"), ("sensitivity", "")] {
        workspace.run(&format!("{command} {flags} {more}")).code(3);
        let summary = workspace.json(&format!("out/{command}.json"));
        assert!(summary["complete"] == false && summary["p_score"].is_null(), "{summary}");
    }
}

#[test]
fn infer_prefers_the_priors_signs_and_names_those_that_it_reverses() {
    // Turning both hidden species over changes nothing, and neither does the rule of the dead end.
    let workspace = Workspace::new();
    workspace
        .write("prior.sif", "A -1 H\nH -1 G\nG -1 B\nB -1 end\n")
        .write("data.csv", "SET:A,DV:B\n0,1\n1,0\n");
    for flags in ["", "--max-models 1", "--search genetic --generations 5"] {
        workspace.succeed(&format!("infer prior.sif data.csv --require-rules {flags}"));
        assert!(
            workspace
                .read("out/models.csv")
                .lines()
                .nth(1)
                .unwrap()
                .starts_with(",not A,not H,not G,not B,0")
        );
        let summary = workspace.json("out/infer.json");
        assert!(summary["models"] == "8" && summary["reversed_signs"] == serde_json::json!([]), "{summary}");
    }
    workspace.write("prior.sif", "A 1 B\n").succeed("infer prior.sif data.csv");
    assert_eq!(workspace.json("out/infer.json")["reversed_signs"][0], "A->B");
    assert!(workspace.read("out/report.html").contains("reverses the sign that the prior gives to A-&gt;B"));
}

#[test]
fn species_that_cannot_matter_are_counted_and_not_searched() {
    let workspace = Workspace::new();
    let tail = (1..40).map(|number| format!("x{} 1 x{number}\nB 1 x{number}\n", number - 1)).join("");
    workspace.write("prior.sif", format!("A 1 B\n{tail}")).write("data.csv", "SET:A,DV:B\n0,0\n1,1\n");
    for search in ["exhaustive", "genetic"] {
        workspace.succeed(&format!("infer prior.sif data.csv --max-models 5 --search {search}"));
        let summary = workspace.json("out/infer.json");
        assert_eq!(summary["models"], num_bigint::BigUint::from(13_u8).pow(39).to_string());
        assert!(summary["scored"].as_u64() < Some(10), "{summary}");
    }
}

#[test]
fn a_stopped_trial_claims_no_exhaustive_search_and_no_frequency() {
    let workspace = wynn_workspace();
    let printed = |flags: &str| {
        let stopped = workspace.run(&format!("infer fifteen-prior.sif three-readouts.csv {flags}")).code(3);
        String::from_utf8_lossy(&stopped.get_output().stdout).into_owned()
    };
    assert!(printed("--time-limit 0").contains("genetic, since it was stopped"));
    let stopped = printed("--search genetic --generations 10000 --time-limit 2");
    assert!(stopped.contains("rule in the first network") && !stopped.contains("frequency"), "{stopped}");
}

#[test]
fn bad_input_is_refused() {
    let workspace = wynn_workspace();
    for (content, words) in [
        ("SET:EGRF,DV:ERK\n1,1", &["line 1, column 1", "`EGRF` is not known", "EGFR"][..]),
        ("SET:EGFR,DV:ERK\n2,1", &["line 2, column 1", "not 0 or 1"]),
        ("SET:EGFR,DV:ERK\n1,1\n0,80", &["line 3, column 2", "outside [0, 1]"]),
        ("SET:EGFR,MEK,DV:ERK\n1,0,1", &["column 2", "no known prefix"]),
        ("SET:EGFR,DV:ERK,DV:ERK\n1,0,1", &["column 3", "twice"]),
        ("SET:EGFR,DV:ERK\n", &["no condition"]),
    ] {
        workspace
            .write("bad.csv", content)
            .refuse("infer nine-prior.sif bad.csv", &[&["bad.csv"], words].concat());
    }
    workspace.write("bad.csv", "SET:EGFR\n1").refuse("infer nine-prior.sif bad.csv", &["no expected value"]);
    for (row, words) in [
        ("ERK,require,AKT", &["line 2, column 3", "no candidate regulator"][..]),
        ("ERK,fix,MEKK", &["line 2, column 3", "nearest: MEK"]),
        ("ERK,ban,MEK", &["line 2, column 2", "forbid"]),
        ("ERK,forbid,MEK\nERK,require,MEK", &["`ERK` with no possible rule"]),
    ] {
        workspace.write("bad.csv", format!("species,constraint,value\n{row}"));
        workspace.refuse("infer nine-prior.sif three-readouts.csv --constraints bad.csv", words);
    }
    workspace.write("six.csv", "DV:A,DV:B,DV:C,DV:D,DV:E,DV:F\n1,0,1,0,1,0");
    workspace.refuse("infer six.csv --search exhaustive", &["6.39e25", "--search genetic"]);
    workspace.refuse("infer five-readouts.csv --search genetic", &["networks", "--max-regulators"]);
    workspace.refuse("simulate nine-hypothesis.booleannet --rounds 2000000", &["rounds", "1000000"]);
    assert!(!workspace.path("out").exists());
}

#[test]
fn a_value_on_an_edge_is_marked_as_undecided() {
    // The readout follows a fair coin, through too many species to be solved exactly.
    let workspace = Workspace::new();
    let chain = (1..9).map(|number| format!("x{number} 1 x{}\n", number + 1)).join("");
    workspace.write("prior.sif", chain).write("data.csv", "condition,DV:x9\nfree,0.5\n");
    let infer = "infer prior.sif data.csv --signs --require-rules";
    workspace.succeed(infer);
    assert!(!workspace.read("out/models.csv").contains("undecided"));

    workspace.succeed(&format!("{infer} --bins 0.2,0.4,0.5,0.8"));
    assert_eq!(rows(&workspace.read("out/models.csv"))[0]["undecided"], "1");
    assert_eq!(workspace.json("out/infer.json")["undecided"], 1);
    workspace.succeed("simulate out/models.csv");
    assert_eq!(workspace.json("out/simulate.json")["species"], 9);
}

#[cfg(unix)]
#[test]
fn an_interrupt_writes_what_was_found() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let workspace = wynn_workspace();
    let endless = "infer fifteen-prior.sif five-readouts.csv --search genetic --generations 20000";
    let mut program = Command::new(env!("CARGO_BIN_EXE_boolsieve"));
    let mut child = program
        .current_dir(workspace.path(""))
        .args(endless.split(' '))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // The handler is in place by the time that it prints.
    let mut printed = BufReader::new(child.stdout.take().unwrap());
    printed.read_line(&mut String::new()).unwrap();
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert_eq!(workspace.json("out/infer.json")["complete"], false);
}
