//! The reports, against the files that are written beside them.

use std::collections::HashMap;

use itertools::Itertools;

use crate::browser::{View, visit};
use crate::support::{self, Workspace};
use crate::{HOSTILE, example, rename};

/// Opens the report in each of `folders`, none of which may load, log or run anything, or be
/// hard to read on a desk, on a phone or on paper.
pub fn open<const N: usize>(workspace: &Workspace, folders: [&str; N]) -> Option<[View; N]> {
    let visit = visit(&folders.map(|folder| workspace.read(&format!("{folder}/report.html"))))?;
    assert_eq!((&visit.console[..], &visit.requests[..]), (&[][..], &[][..]));
    for (view, folder) in visit.views.iter().zip(folders) {
        assert_eq!((view.active_elements, &view.flaws[..]), (0, &[][..]), "{folder}");
    }
    Some(visit.views.try_into().unwrap())
}

pub fn rows(workspace: &Workspace, file: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(workspace.read(file).as_bytes()).deserialize().try_collect().unwrap()
}

pub fn number(text: &str) -> f64 {
    text.trim_start_matches(['<', '>']).split([' ', '%']).next().unwrap().replace(',', "").parse().unwrap()
}

/// The rows of the one table whose first heading is `heading`.
pub fn table<'a>(view: &'a View, heading: &str) -> &'a [Vec<String>] {
    &view.tables.iter().filter(|table| table[0][0] == heading).exactly_one().unwrap()[1..]
}

pub fn assert_in_order(text: &str, parts: &[&str]) {
    parts
        .iter()
        .fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("{part} in {text}")).1);
}

/// Checks that the one list has each condition of the form, with its time.
pub fn check_list(view: &View, workspace: &Workspace, folder: &str) {
    let form = rows(workspace, &format!("{folder}/next-experiments.csv")).into_iter().map(|row| {
        let cues = row.iter().filter(|(name, cell)| *cell == "1" && !name.ends_with("CellLine"));
        let cues =
            cues.filter_map(|(name, _)| name.strip_prefix("TR:")).map(str::to_owned).sorted().collect_vec();
        (cues, row.iter().find(|(name, _)| name.starts_with("DA:")).unwrap().1.clone())
    });
    let listed = table(view, "No.").iter().map(|row| {
        let cues = [(&row[1], ""), (&row[2], "i")].into_iter().filter(|(cell, _)| *cell != "–");
        let cues = cues.flat_map(|(cell, ending)| {
            cell.split(" + ").map(move |name| format!("{}{ending}", name.trim_end_matches(ending)))
        });
        (cues.sorted().collect_vec(), row[3].clone())
    });
    assert_eq!(listed.sorted().collect_vec(), form.unique().sorted().collect_vec());
    assert!(
        table(view, "No.").iter().any(|row| row[0] == "C1") && view.text.contains("In each sample, measure")
    );
}

/// Checks the report of the `run` in `folder`.
fn check_run(view: &View, workspace: &Workspace, folder: &str) {
    let run = workspace.json(&format!("{folder}/run.json"));
    assert_eq!(view.facts["Best MSE"], format!("{:.6}", run["mse"].as_f64().unwrap()));
    assert_eq!(view.facts["Networks"].replace(',', ""), run["networks"]);
    let behaviors = run["behaviors"].as_f64().unwrap();
    assert_eq!(number(&view.facts["Behaviours"]), behaviors);

    // The outcomes come from simulation, and the design's counts from its own table of responses.
    let design = rows(workspace, &format!("{folder}/designs.csv")).into_iter().filter(|row| row["id"] == "0");
    check_list(view, workspace, folder);
    for ((row, outcomes), listed) in design.zip_eq(&view.outcomes).zip(table(view, "No.")) {
        assert_eq!(number(listed[5].strip_prefix("Tells apart ").unwrap()), number(&row["pairs"]));
        let left =
            outcomes[1..].iter().map(|outcome| number(outcome[2].split_once('(').unwrap().1)).collect_vec();
        assert_eq!(left.iter().sum::<f64>(), behaviors);
        if !outcomes.last().unwrap()[0].ends_with("together") {
            let separated: f64 = left.iter().map(|left| left * (behaviors - left) / 2.0).sum();
            assert_eq!(separated, number(&row["pairs"]));
        }
    }
}

#[test]
fn the_report_of_a_run_has_its_numbers_and_shows_names_as_text() {
    let workspace = example();
    let printed = workspace.succeed("--out plain run prior.sif data.csv --ladder 1");
    assert_in_order(&printed, &["than each readout's mean", "Watch", "Controls:", "next-experiments.csv"]);
    assert!(printed.starts_with("The best network fits") && printed.lines().count() <= 24, "{printed}");
    assert!(!["differences", "RSS", "Pairs"].iter().any(|word| printed.contains(word)), "{printed}");
    workspace.succeed("--out single run prior.sif data.csv --fit 0");
    rename(&workspace, "CREB", &["prior.sif", "data.csv"]);
    workspace.succeed("--out hostile run prior.sif data.csv --size 1");
    let Some([plain, single, hostile]) = open(&workspace, ["plain", "single", "hostile"]) else { return };

    check_run(&plain, &workspace, "plain");
    assert!(plain.text.contains("boolsieve --out plain run prior.sif data.csv --ladder 1"));
    assert!(plain.text.contains(workspace.json("plain/run.json")["inputs"][0]["sha256"].as_str().unwrap()));
    assert_eq!(plain.figures.len(), 4);
    let edges = rows(&workspace, "plain/edges.csv").into_iter().map(|edge| {
        let verb = if edge["interaction"] == "1" { "activates" } else { "inhibits" };
        let share = 100.0 * number(&edge["frequency"]);
        format!("{} {verb} {} in {share:.0}% of the networks", edge["source"], edge["target"])
    });
    assert_eq!(edges.sorted().collect_vec(), plain.edges.iter().cloned().sorted().collect_vec());
    let open_edges = rows(&workspace, "plain/edges.csv").into_iter().filter_map(|edge| {
        let (arrow, share) = (if edge["interaction"] == "1" { "→" } else { "⊣" }, number(&edge["frequency"]));
        (0.0 < share && share < 1.0).then(|| {
            vec![format!("{}{arrow}{}", edge["source"], edge["target"]), format!("{:.0}%", 100.0 * share)]
        })
    });
    assert_eq!(open_edges.sorted().collect_vec(), plain.shares.iter().cloned().sorted().collect_vec());
    // What the outcomes say is on is what `predict` says.
    workspace.succeed("--out plain predict plain/behaviors.csv plain/setup.json --list plain/designs.csv");
    let (outcomes, predicted) = (&plain.outcomes[0], &rows(&workspace, "plain/predictions.csv")[0]);
    for readout in table(&plain, "No.")[0][4].split(", ") {
        let on = outcomes.iter().filter(|outcome| outcome[0].split("Off").next().unwrap().contains(readout));
        let share: f64 = on.map(|outcome| number(&outcome[2])).sum();
        assert!((share - 100.0 * number(&predicted[&format!("AVG:{readout}")])).abs() < 2.0, "{readout}");
    }

    assert!(single.text.contains("No design: there is only one behaviour"));

    check_run(&hostile, &workspace, "hostile");
    assert!(hostile.outcomes[0][1][0].contains(HOSTILE));
    for labels in &hostile.figures {
        assert!(labels.iter().any(|label| label.starts_with("</text></svg")), "{labels:?}");
    }
}

#[test]
fn outcomes_name_their_wiring_and_expect_only_what_the_data_bear_out() {
    // `q` answers to `a`, which the prior cannot explain. `z` is off throughout, and all but flat.
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 x\nx 1 r\na 1 r\nq 1 z\n");
    let resting = "0,0,5,0,0.1,0.1\n".repeat(44);
    workspace.write("data.csv", format!("TR:a,TR:xi,DA:ALL,DV:r,DV:q,DV:z\n{resting}1,0,5,1,0.9,0.101\n"));
    workspace.succeed("run prior.sif data.csv --size 1");
    let Some([view]) = open(&workspace, ["out"]) else { return };
    let outcomes = view.outcomes[0][1..].iter().map(|row| [&row[0], &row[1]]).sorted().collect_vec();
    assert_eq!(
        outcomes,
        [["Off: r", "Needs a→x, x→r.\nRules out a→r."], ["On: r", "Needs a→r.\nRules out a→x, x→r."]]
    );
    let lines = view.text.lines().collect_vec();
    assert!(lines.contains(&"Expected off in any case: z"), "{lines:?}");
    assert!(lines.contains(&"No expectation, since the data do not bear the family out: q"));

    let warning = workspace.json("out/run.json")["warnings"][0].as_str().unwrap()[..12].to_owned();
    assert_in_order(&view.text, &["than each readout's", "Warning:", &warning, "1 experiment separates"]);
    assert_eq!(table(&view, "Readout")[0][2..], ["0.90 (predicted 0.00)", "a"]);
    assert!(table(&view, "Treatment")[0][1].starts_with("q 0.90 (predicted 0.00)"));
    // The 45 rows of the heat map have their headings twice.
    assert_eq!(view.figures[0].iter().filter(|label| *label == "Measured").count(), 2);
}

#[test]
fn a_stopped_run_says_so_first() {
    let workspace = example();
    workspace.run("run prior.sif data.csv --size 1 --time-limit 0").code(3);
    let Some([view]) = open(&workspace, ["out"]) else { return };
    assert_in_order(&view.text, &["found so far", "Warning: The run stopped at a limit", "No design"]);
    assert!(view.facts["Networks"].starts_with('≥') && view.outcomes.is_empty());
    assert!(!view.text.contains("proved optimal"));
}

#[test]
fn the_report_of_an_inference_counts_its_misses() {
    // No rule has `r` both on and off under the same condition.
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 r\n");
    workspace.write("data.csv", "condition,SET:a,DV:r\nrest,0,0\nfirst,1,1\nsecond,1,1\nodd,1,0\n");
    workspace.succeed("infer prior.sif data.csv");
    let Some([view]) = open(&workspace, ["out"]) else { return };
    assert!(view.text.contains("misses the expected level in 1 of 4 values"), "{}", view.text);
    assert!(view.figures.iter().any(|labels| labels.contains(&"odd".to_owned())));
}

#[test]
fn the_report_of_a_refinement_has_its_changes_and_its_misses() {
    let workspace = Workspace::new();
    workspace.write("model.bnet", "a, a\nb, b\nr, a & b\n");
    workspace.write("data.csv", "SET:a,SET:b,SET:r,DV:r\n0,0,,0\n1,0,,1\n0,1,,1\n1,1,0,1\n");
    workspace.succeed("refine model.bnet data.csv --runs 2");
    let Some([view]) = open(&workspace, ["out"]) else { return };
    assert_in_order(&view.text, &["from 1.000 to 3.000, of 4", "not cross-validated", "Old rule"]);
    assert_eq!(view.tables[0][1][..4], ["r", "2.00", "a and b", "a or b"]);
    assert_eq!(view.facts["Observations missed"], "1 of 4");
}

#[test]
fn a_campaign_says_which_strategy_won() {
    let workspace = example();
    let printed = workspace.succeed(
        "campaign insilico prior.sif setup.json --runs 3 --truth-size 15-20 --truth-ands 1-3 --budget 32 \
         --strategy paper,pairs,entropy",
    );
    let Some([view]) = open(&workspace, ["out"]) else { return };
    let results = workspace.json("out/campaign.json");
    let end = |curve: &&serde_json::Value| curve["end"]["testing_mse"]["mean"].as_f64().unwrap();
    let best =
        results["strategies"].as_array().unwrap().iter().min_by(|a, b| end(a).total_cmp(&end(b))).unwrap();
    let verdict = printed.lines().find(|line| line.contains(" won: ")).unwrap();
    assert_eq!(verdict.split(['“', '”']).nth(1), best["strategy"].as_str());
    assert_in_order(&view.text, &[verdict, "Its lead"]);
    assert!(
        ["paper", "pairs", "entropy"].iter().all(|name| view.figures[0].iter().any(|label| label == name))
    );
}

#[test]
fn the_report_of_an_inference_has_its_numbers_and_shows_names_as_text() {
    let workspace = Workspace::new();
    workspace.copy_from(&support::dataset("wynn-2018"));
    workspace.succeed("--out plain infer nine-prior.sif three-readouts.csv");
    rename(&workspace, "ERK", &["nine-prior.sif", "three-readouts.csv"]);
    workspace.succeed("--out hostile infer nine-prior.sif three-readouts.csv");
    let Some([plain, hostile]) = open(&workspace, ["plain", "hostile"]) else { return };
    for view in [&plain, &hostile] {
        assert_eq!((&*view.facts["Networks with it"], &*view.facts["Best p-score"]), ("78", "0.0000"));
        assert!(view.text.contains("misses the expected level in 0 of 18 values"));
        // ERK is one of three readouts, and negating it turns all six of its values.
        let sensitivity = view.figures.last().unwrap();
        let bar = sensitivity.iter().position(|label| label.starts_with("flip MEK → ")).unwrap();
        assert_eq!(sensitivity[bar + 1], "0.333");
    }
    assert!(hostile.tables[0].iter().any(|row| row[0] == HOSTILE));
}

#[test]
fn the_report_of_a_campaign_has_its_numbers() {
    let workspace = example();
    workspace.succeed(
        "campaign insilico prior.sif setup.json --runs 3 --truth-size 15-20 --truth-ands 1-3 --budget 35 --random 4,10",
    );
    let Some([view]) = open(&workspace, ["out"]) else { return };
    let results = workspace.json("out/campaign.json");
    let mse = |point: &serde_json::Value| format!("{:.4}", point["testing_mse"]["mean"].as_f64().unwrap());
    assert_eq!(view.facts["Runs"], "3");
    assert!(view.text.contains(&format!("goes from {}", mse(&results["strategies"][0]["start"]))));
    let random = view.tables[0].iter().filter(|row| row[1] == "random");
    for (row, point) in random.zip_eq(results["random"].as_array().unwrap()) {
        assert!(row[4].starts_with(&mse(point)), "{row:?}");
    }
    assert!(view.figures[0].contains(&"random draws".to_owned()));
}

#[test]
fn a_thousand_behaviors_stay_legible() {
    let Some(folder) = support::published("caspo-extliver") else { return };
    let workspace = Workspace::new();
    workspace.copy_from(&folder).succeed("run pkn.sif dataset.csv 30 --fit 0.1 --size 4 --max-networks 10");
    assert!(workspace.read("out/report.html").len() < 500_000);
    let Some([view]) = open(&workspace, ["out"]) else { return };
    check_run(&view, &workspace, "out");
    assert!(view.text.contains("Shown: 40 of 1073 behaviours"));
}

#[test]
fn a_report_replaces_only_its_own() {
    let workspace = example();
    let run = "run prior.sif data.csv --size 1";
    workspace.succeed(run);
    let first = workspace.read("out/report.html");
    workspace.succeed(run);
    assert_eq!(workspace.read("out/report.html"), first);
    assert!(!workspace.path("out/report-run.html").exists());

    workspace.write("out/report.html", "my notes");
    assert!(workspace.succeed(run).contains("report-run.html"));
    assert_eq!(workspace.read("out/report.html"), "my notes");
    assert_eq!(workspace.read("out/report-run.html"), first);
}
