//! Signals, time limits and kills, as a cluster deals them out.
#![cfg(target_os = "linux")]

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use itertools::Itertools;

use crate::commands::{example, vast};
use crate::support::Workspace;

const PROGRAM: &str = env!("CARGO_BIN_EXE_boolsieve");

fn hidden(workspace: &Workspace) -> Vec<String> {
    let entries = std::fs::read_dir(workspace.path("out")).into_iter().flatten();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with('.')).collect()
}

/// Starts `learn` on a family that takes gigabytes to list, and waits until it is writing.
fn start_writing(workspace: &Workspace, launcher: &str) -> Child {
    let mut words = launcher.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command
        .args(words)
        .args([PROGRAM, "learn", "prior.sif", "data.csv", "--time-limit", "60"])
        .current_dir(workspace.path(""));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let is_writing = |name: &String| workspace.path(&format!("out/{name}/0")).exists();
    while !hidden(workspace).iter().any(is_writing) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").arg("-c").arg(format!("kill -{name} {}", child.id())).status().unwrap().success()
    );
}

#[test]
fn a_signal_stops_a_command_with_its_results_even_if_it_comes_twice() {
    for name in ["INT", "TERM", "HUP"] {
        let workspace = vast(15);
        let mut command = Command::new("sh");
        // If the tests run under `nohup`, the program must not inherit that.
        let mut child =
            start_writing(&workspace, if cfg!(target_os = "linux") { "env --default-signal" } else { "env" });
        command.arg("-c").arg(format!("kill -{name} {0}; kill -{name} {0}", child.id())).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(3), "{name}");
        assert_eq!(workspace.json("out/learn.json")["complete"], false);
        assert_eq!(hidden(&workspace), [""; 0]);
    }
}

#[test]
fn under_nohup_a_hangup_never_reaches_the_program() {
    let workspace = vast(15);
    let mut child = start_writing(&workspace, "nohup");
    signal(&child, "HUP");
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    signal(&child, "TERM");
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert!(status.lines().any(|line| line.starts_with("ShdPnd:") && line.ends_with('1')), "{status}");
}

#[test]
fn the_next_command_removes_what_a_killed_one_left_but_not_what_a_living_one_writes() {
    let workspace = vast(15);
    let mut child = start_writing(&workspace, "env");
    signal(&child, "STOP");
    workspace.succeed("learn prior.sif data.csv --count");
    let while_alive = hidden(&workspace).len();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!([while_alive, hidden(&workspace).len()], [1, 1]);
    workspace.succeed("learn prior.sif data.csv --count");
    assert_eq!(hidden(&workspace), [""; 0]);
}

#[test]
fn a_folder_that_cannot_be_written_is_refused_before_any_file_is_read() {
    let workspace = example();
    for out in ["data.csv", "data.csv/below"] {
        workspace.refuse(&format!("learn absent.sif data.csv --out {out}"), &["cannot write to", "--out"]);
    }
}

#[test]
fn the_time_limit_ends_a_command_whose_input_never_does() {
    let workspace = example();
    assert!(Command::new("mkfifo").arg(workspace.path("pipe")).status().unwrap().success());
    for command in ["check prior.sif pipe", "normalize pipe", "learn pipe data.csv", "run prior.sif pipe"] {
        let stopped = workspace.run(&format!("{command} --time-limit 0.1")).code(3);
        let message = String::from_utf8_lossy(&stopped.get_output().stderr).lines().join(" ");
        assert!(message.contains("nothing was written") && !workspace.path("out").exists(), "{message}");
    }
}
