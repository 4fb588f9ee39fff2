//! Splitting a search over processes, and merging it.

use std::io::Write;
use std::process::Command;

use crate::support::Workspace;
use crate::wynn_workspace;

const EXHAUSTIVE: &str = "infer fifteen-prior.sif three-readouts.csv --signs --require-rules --max-models 50";
const GENETIC: &str =
    "infer fifteen-prior.sif five-readouts.csv --search genetic --population 60 --generations 25 --runs 4";
const SMALL: &str = "infer nine-prior.sif three-readouts.csv";

#[track_caller]
fn assert_same(workspace: &Workspace, one: &str, other: &str) {
    for file in ["models.csv", "rules.csv"] {
        assert_eq!(workspace.read(&format!("{one}/{file}")), workspace.read(&format!("{other}/{file}")));
    }
    for key in ["space", "p_score", "models", "complete", "options", "inputs"] {
        assert_eq!(
            workspace.json(&format!("{one}/infer.json"))[key],
            workspace.json(&format!("{other}/infer.json"))[key]
        );
    }
}

#[test]
fn merged_shards_equal_one_process() {
    for job in [EXHAUSTIVE, GENETIC] {
        let workspace = wynn_workspace();
        workspace.succeed(&format!("{job} --out whole --threads 1"));
        for (number, folder) in [(1, "a"), (2, "b"), (3, "a")] {
            workspace.succeed(&format!("{job} --shard {number}/3 --out {folder} --threads 3"));
        }
        workspace.succeed("merge b/shard-2-of-3 a");
        assert_same(&workspace, "whole", "out");
    }
}

#[test]
fn mpirun_gives_each_rank_its_shard() {
    if Command::new("mpirun").arg("--version").output().is_err() {
        return writeln!(
            std::io::stderr(),
            "SKIPPED mpirun_gives_each_rank_its_shard: mpirun is not installed"
        )
        .unwrap();
    }
    for job in [EXHAUSTIVE, GENETIC] {
        let workspace = wynn_workspace();
        workspace.succeed(&format!("{job} --out whole"));
        assert_cmd::Command::new("mpirun")
            .current_dir(workspace.path(""))
            .envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")])
            .args(["--oversubscribe", "-n", "3", env!("CARGO_BIN_EXE_boolsieve")])
            .args(job.split(' ').chain(["--shard", "auto"]))
            .assert()
            .success();
        workspace.succeed("merge out");
        assert_eq!(workspace.json("out/merge.json")["shards"], 3);
        assert_same(&workspace, "whole", "out");
    }
}

#[test]
fn slurm_variables_give_the_shard() {
    let workspace = wynn_workspace();
    let run = |variables: &str| {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_boolsieve"));
        let variables = variables.split(' ').filter_map(|pair| pair.split_once('='));
        command
            .current_dir(workspace.path(""))
            .env_clear()
            .envs(variables.map(|(name, value)| (format!("SLURM_{name}"), value)));
        command.args(SMALL.split(' ').chain(["--shard", "auto"])).assert()
    };
    run("PROCID=2 NTASKS=4").success();
    run("PROCID=0 NTASKS=1 ARRAY_TASK_ID=3 ARRAY_TASK_MIN=1 ARRAY_TASK_MAX=9 ARRAY_TASK_STEP=2 ARRAY_TASK_COUNT=5").success();
    assert!(workspace.path("out/shard-3-of-4").is_dir() && workspace.path("out/shard-2-of-5").is_dir());
    run("ARRAY_TASK_ID=7 ARRAY_TASK_MIN=1 ARRAY_TASK_MAX=7 ARRAY_TASK_COUNT=3").code(1);
    run("").code(1);
}

#[test]
fn only_a_whole_set_of_shards_is_merged() {
    let workspace = wynn_workspace();
    workspace.refuse("merge .", &["holds no shard"]);
    workspace.run(&format!("{SMALL} --shard 0/2")).code(2);
    workspace.succeed(&format!("{SMALL} --shard 1/2 --out one"));
    workspace.refuse("merge one", &["missing: 2/2"]);
    workspace.refuse("merge one one", &["1/2 is repeated"]);
    workspace.write("edited.csv", workspace.read("three-readouts.csv").replace("PD,0", "PD,1"));
    for (job, cause) in [
        (format!("{SMALL} --shard 2/3"), "number of shards"),
        (format!("{SMALL} --shard 2/2 --seed 1"), "option `seed`"),
        ("infer nine-prior.sif edited.csv --shard 2/2".into(), "input three-readouts.csv"),
    ] {
        workspace.succeed(&format!("{job} --out two"));
        workspace.refuse("merge one two", &["mismatched", cause]);
        std::fs::remove_dir_all(workspace.path("two")).unwrap();
    }
    assert!(!workspace.path("out").exists());

    // Inputs are compared by content, and a shard that was stopped makes the result partial.
    workspace.write("copy.csv", workspace.read("three-readouts.csv"));
    workspace.run("infer nine-prior.sif copy.csv --shard 2/2 --out two --time-limit 0").code(3);
    workspace.run("merge one two").code(3);
    assert_eq!(workspace.json("out/infer.json")["complete"], false);
    assert!(workspace.json("out/infer.json")["warnings"].to_string().contains("need running again: 2/2"));
    workspace.write("two/shard-2-of-2/piece.bin", "{}");
    workspace.refuse("merge one two", &["piece.bin", "has changed"]);
}
