//! Shards, by hand and under Open MPI and Snakemake, give what one process gives.

use std::fs;
use std::io::Write;
use std::path::Path;

use assert_cmd::Command;
use itertools::Itertools;
use serde_json::json;

use crate::cohorts::{COHORTS, planted};
use crate::support::Workspace;
use crate::{SIMULATED, assert_same_results, example};

const PROGRAM: &str = env!("CARGO_BIN_EXE_boolsieve");

/// A command for `engine`, or `None`, with a notice, if it is not on the PATH.
fn launcher(engine: &str, workspace: &Workspace) -> Option<Command> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    if !std::env::split_paths(&path).any(|folder| folder.join(engine).is_file()) {
        // Written directly, since the harness hides what `eprintln!` prints in a passing test.
        let notice = format!("SKIPPED a test with {engine}: it is not on the PATH\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    }
    let mut command = Command::new(engine);
    command.current_dir(workspace.path("")).timeout(std::time::Duration::from_secs(300));
    Some(command)
}

#[test]
fn merge_takes_only_a_whole_set_of_matching_shards() {
    let workspace = planted();
    workspace.write("start.csv", "TR:a,TR:b,DA:ALL,DV:x,DV:y\n1,1,1,0.9,0.7\n");
    let replay = "campaign replay prior.sif start.csv first.csv --runs 2";
    workspace.succeed(&format!("{replay} --out single"));
    // The last of the four has nothing to do.
    for shard in 1..=3 {
        workspace.succeed(&format!("{replay} --shard {shard}/4"));
    }
    workspace.refuse("merge", &["missing: 4/4"]);
    workspace.succeed(&format!("{replay} --shard 4/4 --seed 1"));
    workspace.refuse("merge", &["mismatched", "`seed`"]);
    workspace.succeed(&format!("{replay} --shard 4/4"));
    workspace.refuse("merge out out/shard-2-of-4", &["2/4 is repeated"]);
    assert!(!workspace.path("out/rounds.csv").exists());
    workspace.succeed("merge");
    assert_same_results(&workspace, "campaign", ["single", "out"]);
}

#[test]
fn ranks_under_mpirun_give_the_result_of_one_process() {
    for (workspace, command) in
        [(example(), format!("{SIMULATED} --runs 5")), (planted(), COHORTS.to_owned())]
    {
        let Some(mut mpirun) = launcher("mpirun", &workspace) else { return };
        // Containers run as root, and may have fewer cores than ranks.
        mpirun.env("OMPI_ALLOW_RUN_AS_ROOT", "1").env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
        mpirun.args(["--oversubscribe", "-n", "3", PROGRAM]).args(command.split(' '));
        mpirun.args(["--shard", "auto", "--threads", "1"]).assert().success();
        workspace.succeed("merge");
        assert_eq!(workspace.json("out/merge.json")["shards"], 3);
        workspace.succeed(&format!("{command} --out single"));
        assert_same_results(&workspace, command.split(' ').next().unwrap(), ["single", "out"]);
    }
}

fn snakemake(workspace: &Workspace, config: &Path) -> Option<Command> {
    let mut command = launcher("snakemake", workspace)?;
    command.arg("--snakefile").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("workflow/Snakefile"));
    command.args(["--cores", "2", "--config", &format!("boolsieve={PROGRAM}"), "--configfile"]).arg(config);
    Some(command)
}

#[test]
fn the_shipped_workflow_gives_the_result_of_one_process_and_resumes() {
    let workspace = example();
    fs::create_dir_all(workspace.path("datasets/signalling")).unwrap();
    for name in ["prior.sif", "setup.json"] {
        workspace.write(&format!("datasets/signalling/{name}"), workspace.read(name));
    }
    let config = Path::new(env!("CARGO_MANIFEST_DIR")).join("workflow/config.yaml");
    let Some(mut snakemake) = snakemake(&workspace, &config) else { return };
    snakemake.assert().success();
    workspace.succeed(
        "campaign insilico datasets/signalling/prior.sif datasets/signalling/setup.json \
         --runs 8 --truth-size 15-20 --truth-ands 1-3 --budget 35 --random 10 --out single",
    );
    assert_same_results(&workspace, "campaign", ["single", "out"]);

    // Each record has the seconds that its shard took, so one that is run again changes.
    let records =
        || (1..=4).map(|shard| workspace.read(&format!("out/shard-{shard}-of-4/shard.json"))).collect_vec();
    let before = records();
    fs::remove_dir_all(workspace.path("out/shard-3-of-4")).unwrap();
    for name in ["out/merge.json", "out/rounds.csv"] {
        fs::remove_file(workspace.path(name)).unwrap();
    }
    snakemake.assert().success();
    assert_eq!(
        before.iter().zip(records()).map(|(old, new)| *old == new).collect_vec(),
        [true, true, false, true]
    );
    assert_same_results(&workspace, "campaign", ["single", "out"]);
}

#[test]
fn the_workflow_compares_cohorts_whose_names_mean_something_to_a_shell() {
    let workspace = planted();
    let inputs = ["prior.sif", "first.csv", "it's $second; too.csv"];
    workspace.write(inputs[2], workspace.read("second.csv"));
    let config = json!({ "command": ["cohorts"], "inputs": inputs, "shards": 2, "out": "my results" });
    workspace.write("config.json", config.to_string());
    let Some(mut snakemake) = snakemake(&workspace, &workspace.path("config.json")) else { return };
    snakemake.assert().success();
    workspace.run_args(["cohorts"].iter().chain(&inputs)).success();
    assert_same_results(&workspace, "cohorts", ["out", "my results"]);
}

#[test]
fn each_process_of_a_launcher_gets_a_shard_of_its_own() {
    let batch = "SLURM_PROCID=0 SLURM_NTASKS=4";
    let array = |task, first, last| {
        let count = last + 1 - first;
        format!(
            "{batch} SLURM_ARRAY_TASK_ID={task} SLURM_ARRAY_TASK_MIN={first} SLURM_ARRAY_TASK_MAX={last} SLURM_ARRAY_TASK_COUNT={count}"
        )
    };
    for (variables, shard) in [
        ("PMI_RANK=2 PMI_SIZE=4".to_owned(), Some("3-of-4")),
        (format!("{batch} PMI_RANK=1 PMI_SIZE=4"), Some("2-of-4")),
        (array(2, 1, 3) + " PMI_RANK=0 PMI_SIZE=1", Some("2-of-3")),
        (array(2, 1, 3) + " SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", Some("4-of-6")),
        (array(3, 3, 3), None),
        (array(1, 1, 1), None),
        (array(3, 3, 4), None),
    ] {
        let workspace = example();
        workspace.write("other.csv", workspace.read("data.csv"));
        let mut command = Command::new(PROGRAM);
        command.current_dir(workspace.path("")).env_clear();
        command.envs(variables.split(' ').map(|variable| variable.split_once('=').unwrap()));
        let ran = command
            .args("cohorts prior.sif data.csv other.csv --levels binary --shard auto".split(' '))
            .assert();
        ran.code(i32::from(shard.is_none()));
        assert!(
            shard.is_none_or(|shard| workspace.path(&format!("out/shard-{shard}")).is_dir()),
            "{variables}"
        );
    }
}
