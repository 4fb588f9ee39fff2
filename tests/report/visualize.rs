//! `visualize`, on our files and on caspo's.

use itertools::Itertools;

use crate::support::{self, Workspace};
use crate::{HOSTILE, example, rename, texts};

const TABLES: &str = "--networks networks.csv --stats-networks stats-networks.csv --behaviors behaviors.csv \
                      --designs designs.csv --predictions predictions.csv --strategies strategies.csv \
                      --stats-strategies stats-strategies.csv";

/// The names of the files in `pictures`, of which every SVG must be well-formed.
fn pictures(workspace: &Workspace) -> Vec<String> {
    let entries = std::fs::read_dir(workspace.path("pictures")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).sorted().collect_vec();
    for name in names.iter().filter(|name| name.ends_with(".svg")) {
        assert!(!labels(workspace, name).is_empty(), "{name}");
    }
    names
}

fn labels(workspace: &Workspace, name: &str) -> Vec<String> {
    texts(&workspace.read(&format!("pictures/{name}")))
}

#[test]
fn every_result_is_drawn_with_names_as_text() {
    let workspace = example();
    rename(&workspace, "CREB", &["prior.sif", "data.csv", "setup.json", "scenarios.csv"]);
    workspace.succeed("--out . run prior.sif data.csv --size 1");
    workspace.succeed("--out . predict behaviors.csv setup.json");
    workspace.succeed("--out . control networks.csv scenarios.csv --setup setup.json --size 2");
    workspace.succeed(&format!(
        "--out pictures visualize --pkn prior.sif --setup setup.json --midas data.csv 30 --sample 2 --max-designs 1 {TABLES}"
    ));
    let (sampled, others): (Vec<_>, Vec<_>) =
        pictures(&workspace).into_iter().partition(|name| name.starts_with("network-"));
    assert_eq!(sampled.len(), 4);
    let expected = "behaviors-distribution.svg behaviors-fit.svg behaviors-heatmap.svg behaviors-mse.svg design-0.svg \
                    interventions-frequency.svg mappings-frequency.svg networks-distribution.svg networks-fit.svg \
                    networks-heatmap.svg networks-mse.svg networks-union.dot networks-union.svg pkn-zip.dot pkn-zip.svg \
                    pkn.dot pkn.svg predictions-heatmap.svg strategies-heatmap.svg visualize.json";
    assert_eq!(others.join(" "), expected);
    for name in ["pkn.svg", "design-0.svg", "mappings-frequency.svg", "predictions-heatmap.svg"] {
        assert!(labels(&workspace, name).iter().any(|label| label.starts_with(&HOSTILE[..12])), "{name}");
    }
    let dot = workspace.read("pictures/pkn.dot");
    assert_eq!(dot.matches("[sign=").count(), workspace.read("prior.sif").lines().count());
    assert!(dot.contains("\"AKT\" -> \"RAF\" [sign=-1, arrowhead=tee"));
}

#[test]
fn caspos_files_are_drawn() {
    let Some(folder) = support::published("caspo-toy") else { return };
    let workspace = Workspace::new();
    workspace.copy_from(&folder).copy_from(&folder.join("expected"));
    workspace
        .succeed(&format!("--out pictures visualize --pkn pkn.sif --setup setup.json --sample 0 {TABLES}"));
    assert_eq!(pictures(&workspace).iter().filter(|name| name.starts_with("network-")).count(), 10);
    assert!(workspace.read("pictures/networks-union.dot").contains("\"b\" -> \"d\" [sign=1, frequency=0.4,"));
    assert!(
        labels(&workspace, "design-0.svg")
            .join(" ")
            .contains("Stimuli a b c Inhibitors d Pairs that differ f g 2 2")
    );
}

#[test]
fn quotes_and_backslashes_stay_inside_their_names() {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a\"b\t1\tc\\\n").succeed("--out pictures visualize --pkn prior.sif");
    assert!(workspace.read("pictures/pkn.dot").contains(r#""a\"b" -> "c\\" ["#));
    assert_eq!(labels(&workspace, "pkn.svg")[..2], ["a\"b", "c\\"]);
}

#[test]
fn a_prior_that_is_too_large_gets_only_its_dot_file() {
    let workspace = Workspace::new();
    workspace.write("prior.sif", (0..3000).map(|source| format!("s{source}\t1\thub\n")).join(""));
    workspace.run("--out pictures visualize --pkn prior.sif").code(3);
    assert_eq!(pictures(&workspace), ["pkn.dot", "visualize.json"]);
}

#[test]
fn wrong_files_and_flags_are_refused() {
    let workspace = example();
    workspace.run("visualize").code(2);
    workspace.refuse("visualize --pkn prior.sif --sample 1", &["--networks"]);
    workspace.refuse("visualize --pkn prior.sif --designs data.csv", &["data.csv"]);
    workspace.write("stats.csv", "mapping,frequency\nd<-a,1\nd<-b,7\n");
    workspace.refuse("visualize --stats-networks stats.csv", &["stats.csv", "line 3", "from 0 to 1"]);
    assert!(!workspace.path("out/pkn.dot").exists());
}
