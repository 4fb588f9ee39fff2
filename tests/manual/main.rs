//! The manual, checked: its commands run, its links lead somewhere, and its example program works.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::{Workspace, dataset, published};

fn project(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// Runs the program's commands in the `sh` blocks of `page`, and gives what each printed.
fn follow(page: &str, workspace: &Workspace) -> Vec<String> {
    let text = fs::read_to_string(project(page)).unwrap();
    let lines = text.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
    let (mut folder, mut printed) = (workspace.path(""), Vec::new());
    for line in lines {
        if let Some(name) = line.strip_prefix("cd ") {
            folder.push(name);
        } else if let Some(args) =
            line.strip_prefix("boolsieve ").or(line.strip_prefix("cargo run --release -- "))
        {
            let args =
                args.split_whitespace().map(|arg| arg.strip_prefix("datasets/").map_or(arg.into(), dataset));
            let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_boolsieve"));
            let output =
                command.current_dir(&folder).args(args).assert().success().get_output().stdout.clone();
            printed.push(String::from_utf8(output).unwrap());
        }
    }
    printed
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let printed = follow("README.md", &Workspace::new()).concat();
    let readme = fs::read_to_string(project("README.md")).unwrap();
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    for line in shown.lines() {
        assert!(printed.contains(line), "`{line}` is not in: {printed}");
    }
}

#[test]
fn the_tutorial_runs_and_gives_the_figures_that_it_quotes() {
    let workspace = Workspace::new();
    let printed = follow("docs/tutorial.md", &workspace);
    assert_eq!(printed.len(), 9);
    for finding in ["The model predicts conditions that it has not seen", "AKT->CREB"] {
        assert!(printed[2].contains(finding), "`{finding}` is not in: {}", printed[2]);
    }
    assert!(printed[5].contains("earlier round"), "{}", printed[5]);
    let edges = fs::read_to_string(workspace.path("examples/signalling/out/edges.csv")).unwrap();
    let column = edges.lines().next().unwrap().split(',').position(|name| name == "probability").unwrap();
    for edge in ["IKK,1,NFkB,", "IKK,1,MEK,"] {
        let row = edges.lines().find(|row| row.starts_with(edge)).unwrap();
        assert!(row.split(',').nth(column).unwrap().parse::<f64>().unwrap() > 0.9, "{row}");
    }
    assert!(printed[1].contains("`run` fits them as they are"), "{}", printed[1]);
    for figure in ["14 networks", "6 behaviours", "3 experiments"] {
        assert!(printed[6].contains(figure), "`{figure}` is not in: {}", printed[6]);
    }
}

#[test]
fn every_link_leads_to_a_file_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(project("README.md")).unwrap();
    let pages = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .chain([project("README.md")])
    {
        let name = page.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("(docs/{name})")), "the README lacks {name}");
        for link in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(
                target.contains("://") || page.with_file_name(target).exists() || target.is_empty(),
                "{name}: {target}"
            );
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_library_example_does_extliver_in_64_megabytes() {
    let Some(folder) = published("caspo-extliver") else { return };
    // A plain `cargo test` builds the examples beside the program.
    let example = Path::new(env!("CARGO_BIN_EXE_boolsieve")).with_file_name("examples/next_experiments");
    let mut shell = Command::new("sh");
    shell
        .args(["-c", r#"ulimit -v 65536 && exec "$0" pkn.sif dataset.csv 0.04"#])
        .arg(example)
        .current_dir(folder);
    let printed = assert_cmd::Command::from_std(shell).assert().success().get_output().stdout.clone();
    let printed = String::from_utf8(printed).unwrap();
    assert_eq!(printed.lines().next(), Some("2150 networks, 31 behaviours"));
    assert_eq!(printed.lines().count(), 1 + 5);
}
