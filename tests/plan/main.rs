//! The ranked plan and the plate, on small cells whose wiring is known.

#[path = "../support/mod.rs"]
mod support;

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;
use support::Workspace;

type Row = HashMap<String, String>;

/// EGF acts on ERK through MEK, though the prior also has a direct edge, which no sample can rule out.
const PRIOR: &str = "EGF 1 MEK\nMEK 1 ERK\nEGF 1 ERK\nTNF 1 IKK\nIKK 1 NFkB\nIL6 1 STAT3\n";
const HEADER: &str =
    "TR:DMSO,TR:serum,TR:EGF,TR:TNF,TR:IL6,TR:MEKi,TR:IKKi,DA:ALL,DV:ERK,DV:NFkB,DV:STAT3,DV:static";
const CUES: [&str; 5] = ["EGF", "TNF", "IL6", "MEKi", "IKKi"];

/// The readouts under some cues. The last is nothing but noise, which differs from `well` to well.
fn cells(has: impl Fn(&str) -> bool, well: usize) -> [f64; 4] {
    let noise = |readout: usize| ((well * 4 + readout).pow(2) * 7919 % 101) as f64 / 100.0 - 0.5;
    let level = |is_on: bool, readout| if is_on { 0.85 } else { 0.15 } + 0.1 * noise(readout);
    [
        level(has("EGF") && !has("MEKi"), 0),
        level(has("TNF") && !has("IKKi"), 1),
        level(has("IL6"), 2),
        0.5 + 0.9 * noise(3),
    ]
}

/// Every mix of the stimuli, without an inhibitor and with that of IKK.
fn lab() -> Workspace {
    let conditions = ["EGF", "TNF", "IL6", "IKKi"].into_iter().powerset();
    let rows = conditions.enumerate().map(|(well, cues)| {
        let values = cells(|cue| cues.contains(&cue), well);
        format!(
            "1,1,{},30,{:.3}",
            CUES.map(|cue| u8::from(cues.contains(&cue))).iter().format(","),
            values.iter().format(",")
        )
    });
    let workspace = Workspace::new();
    workspace.write("prior.sif", PRIOR).write("data.csv", format!("{HEADER}\n{}\n", rows.format("\n")));
    workspace
}

fn table(workspace: &Workspace, name: &str) -> Vec<Row> {
    csv::Reader::from_path(workspace.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn cues(row: &Row) -> Vec<&'static str> {
    CUES.into_iter().filter(|cue| row[&format!("TR:{cue}")] == "1").collect()
}

/// Runs with `flags`, and gives the cues of each proposed experiment, and the plan in `run.json`.
fn plan(workspace: &Workspace, flags: &str) -> (Vec<Vec<&'static str>>, Value) {
    workspace.succeed(&format!("run prior.sif data.csv {flags}"));
    let form = table(workspace, "out/next-experiments.csv");
    (
        form.iter().filter(|row| row["ID:role"] == "experiment").map(cues).collect(),
        workspace.json("out/run.json")["plan"].clone(),
    )
}

/// Fills the form in with what the cells do.
fn measure(workspace: &Workspace) {
    let text = workspace.read("out/next-experiments.csv");
    let rows = text.lines().skip(1).zip(table(workspace, "out/next-experiments.csv")).enumerate().map(
        |(well, (line, row))| {
            let values = cells(|cue| cues(&row).contains(&cue) && row["DA:ERK"] != "0", 100 + well);
            format!("{},{}", line.trim_end_matches(','), values.iter().format(","))
        },
    );
    workspace.write("filled.csv", format!("{}\n{}\n", text.lines().next().unwrap(), rows.format("\n")));
}

fn probability(workspace: &Workspace, [source, target]: [&str; 2]) -> f64 {
    let edges = table(workspace, "out/edges.csv");
    edges.iter().find(|row| row["source"] == source && row["target"] == target).unwrap()["probability"]
        .parse()
        .unwrap()
}

#[test]
fn the_first_experiment_decides_the_open_route_as_it_said() {
    let workspace = lab();
    let (experiments, plan) = plan(&workspace, "");
    assert!(experiments[0].contains(&"EGF") && experiments[0].contains(&"MEKi"), "{experiments:?}");
    let first = &plan["experiments"][0];
    assert_eq!((&first["untested"][0], &first["time"]), (&"MEKi".into(), &30.0.into()));
    let decision = first["decides"].as_array().unwrap().iter().find(|own| own["readout"] == "ERK").unwrap();
    // A low ERK speaks for the route through MEK, and against the direct one.
    let [low, high, if_low] = if decision["edge"] == "EGF->ERK" {
        ["without", "with", "if_without"]
    } else {
        ["with", "without", "if_with"]
    };
    let [low, high, if_low] = [low, high, if_low].map(|key| decision[key].as_f64().unwrap());
    assert!((low - 0.15).abs() < 0.15 && (high - 0.85).abs() < 0.15, "{decision}");
    assert!(table(&workspace, "out/plan.csv")[0]["decides"].contains("if ERK is "));
    // Little else is unknown.
    assert_eq!(plan["end"], "little_gain");
    assert!((0.2..0.8).contains(&probability(&workspace, ["MEK", "ERK"])));

    measure(&workspace);
    workspace.succeed("run prior.sif data.csv --add filled.csv");
    let edge = decision["edge"].as_str().unwrap().split_once("->").unwrap();
    assert!((probability(&workspace, edge.into()) - if_low).abs() < 0.2, "{decision}");
    assert!(probability(&workspace, ["MEK", "ERK"]) > 0.9);
}

#[test]
fn a_long_list_has_no_silly_row() {
    let workspace = lab();
    let (experiments, plan) = plan(&workspace, "--nexp 12");
    assert!(experiments.len() == 12 && experiments.iter().all_unique());
    for (cues, own) in experiments.iter().zip(plan["experiments"].as_array().unwrap()) {
        assert!(!cues.contains(&"IKKi") || cues.contains(&"TNF"), "{cues:?}");
        assert!(!cues.contains(&"MEKi") || cues.contains(&"EGF"), "{cues:?}");
        assert_eq!(own["repeat"], !cues.contains(&"MEKi"));
        // The first experiment settles the route, so no other claims to.
        assert!(*cues == experiments[0] || !own["decides"].to_string().contains("MEK->ERK"), "{own}");
        // Neither the vehicle nor the constant column is a cue, and nothing rests on the readout that is noise.
        assert_eq!(own["cues"], serde_json::json!(cues));
        assert!(!own.to_string().contains("static"), "{own}");
    }
    // A row that decides nothing says what it is for, with values that hold what the cells do.
    let rows = table(&workspace, "out/plan.csv");
    let undecided = rows.iter().zip(&experiments).filter_map(|(row, cues)| {
        let rest = row["decides"].strip_prefix("no edge by itself; it pins down ")?;
        let (readout, range) = rest.split_once(", expected between ").unwrap();
        let [low, high] =
            range.split(" and ").map(|end| end.parse::<f64>().unwrap()).collect_array().unwrap();
        let at = ["ERK", "NFkB", "STAT3"].iter().position(|name| *name == readout).unwrap();
        Some((low - 0.05..high + 0.05).contains(&cells(|cue| cues.contains(&cue), 0)[at]))
    });
    assert_eq!(undecided.dedup().collect_vec(), [true]);
    assert!(
        table(&workspace, "out/next-experiments.csv")
            .iter()
            .all(|row| row["TR:DMSO"] == "1" && row["TR:serum"] == "1")
    );
}

#[test]
fn by_default_an_experiment_has_at_most_one_cue_more_than_the_data() {
    let workspace = lab();
    let data = workspace.read("data.csv");
    workspace.write("data.csv", data.lines().take(6).join("\n"));
    let largest = |flags| plan(&workspace, flags).0.iter().map(Vec::len).max();
    assert_eq!(largest("--nexp 100"), Some(2));
    assert_eq!(largest("--nexp 100 --stimuli 3 --inhibitors 0"), Some(3));
}

#[test]
fn lists_the_lab_and_the_budget_bind_the_plan() {
    let workspace = lab();
    workspace
        .write("list.csv", "TR:EGF,TR:TNF,TR:MEKi\n1,0,1\n0,1,0\n1,1,1\n")
        .write("done.csv", "TR:EGF,TR:MEKi\n1,1\n");
    let (experiments, summary) = plan(&workspace, "--list list.csv --done done.csv --nexp 5");
    assert_eq!(experiments, [vec!["EGF", "TNF", "MEKi"], vec!["TNF"]]);
    assert_eq!(summary["end"], "candidates");
    assert_eq!(table(&workspace, "out/next-experiments.csv")[0]["TR:DMSO"], "1");

    let prices = "kind,name,cost,available,incompatible\nexperiment,,10,,\ninhibitor,MEK,5,,TNF\nstimulus,IL6,,no,\nreadout,ERK,1,,\n";
    workspace.write("lab.csv", prices);
    let (experiments, summary) = plan(&workspace, "--lab lab.csv --budget 40 --nexp 9");
    let cost: usize = experiments.iter().map(|cues| 11 + 5 * usize::from(cues.contains(&"MEKi"))).sum();
    assert!((30..=40).contains(&cost) && summary["end"] == "budget", "{experiments:?}");
    for cues in table(&workspace, "out/next-experiments.csv").iter().map(cues) {
        assert!(!cues.contains(&"IL6"), "{cues:?}");
        assert!(!cues.contains(&"MEKi") || !cues.contains(&"TNF"), "{cues:?}");
    }

    let said = workspace.succeed("run prior.sif data.csv --list done.csv --done done.csv");
    assert!(
        said.contains("No experiment is allowed") && !workspace.path("out/next-experiments.csv").exists(),
        "{said}"
    );
}

#[test]
fn a_plate_is_full_of_replicates_and_matched_controls_and_goes_back_in() {
    let workspace = lab();
    let (experiments, summary) = plan(&workspace, "--plate 24");
    let (form, map) = (table(&workspace, "out/next-experiments.csv"), table(&workspace, "out/plate-map.csv"));
    let wells = form.iter().map(|row| row["ID:well"].clone()).collect_vec();
    let all =
        ('A'..='D').cartesian_product(1..=6).map(|(row, column)| format!("{row}{column:02}")).collect_vec();
    assert!(wells != all && wells.iter().sorted().eq(&all) && summary["end"] == "plate");
    let counts = form.iter().filter(|row| row["DA:ERK"] == "30").map(cues).counts();
    for cues in &experiments {
        let control = cues.iter().copied().filter(|cue| !cue.ends_with('i')).collect_vec();
        assert!(counts[cues] >= 2 && counts[&control] >= 2, "{cues:?}");
    }
    for row in &form {
        let (letter, column) = row["ID:well"].split_at(1);
        let cell = &map.iter().find(|own| own["row"] == letter).unwrap()[column.trim_start_matches('0')];
        assert_eq!(CUES.into_iter().filter(|cue| cell.contains(cue)).collect_vec(), cues(row));
    }

    measure(&workspace);
    workspace.succeed("run prior.sif data.csv --add filled.csv --plate 24 --seed 1");
    assert!(probability(&workspace, ["MEK", "ERK"]) > 0.9);
    assert!(table(&workspace, "out/next-experiments.csv").iter().map(|row| &row["ID:well"]).ne(&wells));
    workspace.refuse("run prior.sif data.csv --plate 24 --size 1", &["--plate", "exact design"]);
}

#[test]
fn every_size_of_plate_is_filled_with_its_replicates() {
    let workspace = lab();
    for (letters, columns, replicates) in [('A'..='F', 8, 2), ('A'..='H', 12, 3), ('A'..='P', 24, 3)] {
        let all = letters.cartesian_product(1..=columns).map(|(row, column)| format!("{row}{column:02}"));
        let all = all.collect_vec();
        let (experiments, summary) = plan(&workspace, &format!("--plate {}", all.len()));
        let form = table(&workspace, "out/next-experiments.csv");
        assert!(form.iter().map(|row| &row["ID:well"]).sorted().eq(&all) && summary["plate"] == all.len());
        let counts = form.iter().filter(|row| row["DA:ERK"] == "30").map(cues).counts();
        for cues in &experiments {
            let control = cues.iter().copied().filter(|cue| !cue.ends_with('i')).collect_vec();
            assert!(counts[cues] >= replicates && counts[&control] >= replicates, "{cues:?}");
        }
        let map = table(&workspace, "out/plate-map.csv");
        let wells = map.iter().flat_map(|row| (1..=columns).map(move |column| &row[&column.to_string()]));
        assert_eq!(wells.filter(|cell| !cell.is_empty()).count(), all.len());
    }
}

#[test]
fn the_whole_list_keeps_to_so_many_distinct_inhibitors() {
    let workspace = lab();
    let inhibitors = |flags: &str| {
        let (experiments, _) = plan(&workspace, &format!("--nexp 12 {flags}"));
        experiments.concat().into_iter().filter(|cue| cue.ends_with('i')).sorted().dedup().collect_vec()
    };
    assert_eq!(inhibitors(""), ["IKKi", "MEKi"]);
    assert_eq!(inhibitors("--distinct-inhibitors 1"), ["MEKi"]);
}

#[test]
fn stimuli_that_did_nothing_alone_are_tried_together() {
    // The prior lets any two of them need each other. Only `e` has been seen to act.
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 r\nb 1 r\nc 1 r\ne 1 r\n");
    let rows = itertools::iproduct!(0..5, 0..4).map(|(cue, well)| {
        let value = if cue == 3 { 0.85 } else { 0.15 } + 0.02 * f64::from((cue + well * 3) % 4);
        format!("{},30,{value:.2}\n", (0..4).map(|own| u8::from(own == cue)).format(","))
    });
    workspace.write("data.csv", format!("TR:a,TR:b,TR:c,TR:e,DA:ALL,DV:r\n{}", rows.format("")));
    workspace.succeed("run prior.sif data.csv --nexp 3");
    let chosen = table(&workspace, "out/plan.csv").into_iter().map(|row| row["stimuli"].clone());
    assert_eq!(chosen.sorted().collect_vec(), ["a + b", "a + c", "b + c"]);
}

#[test]
fn the_harvest_is_when_the_signal_shows_and_the_form_has_the_headings_of_the_data() {
    let workspace = Workspace::new();
    let rows = itertools::iproduct!(0..2, [5, 60, 240], 0..3).map(|(egf, time, well)| {
        format!(
            "{egf},0,{time},{}\n",
            if egf == 1 && time == 60 { 4000 } else { 500 } + 37 * ((well + time + egf) % 4)
        )
    });
    workspace.write("prior.sif", "EGF 1 MEK\nMEK 1 ERK\nEGF 1 ERK\n");
    workspace.write("data.csv", format!("TR:egf,TR:mek:Inhibitors,DA:ALL,DV:erk\n{}", rows.format("")));
    workspace.succeed("run prior.sif data.csv");
    let form = workspace.read("out/next-experiments.csv");
    let expected =
        ["ID:role,TR:mock:CellLine,TR:egf,TR:mek:Inhibitors,DA:erk,DV:erk", "experiment,1,1,1,60,"];
    assert_eq!(form.lines().take(2).collect_vec(), expected);
}

#[test]
fn neither_threads_nor_the_order_of_rows_and_columns_change_the_plan() {
    let workspace = lab();
    let summary = |flags| {
        let plan = plan(&workspace, flags);
        (
            plan.0,
            plan.1["experiments"].as_array().unwrap().iter().map(|own| own["gain"].clone()).collect_vec(),
        )
    };
    let first = summary("--nexp 5 --threads 1");
    let data = workspace.read("data.csv");
    let lines = data.lines().take(1).chain(data.lines().skip(1).collect_vec().into_iter().rev());
    workspace.write("data.csv", lines.map(|line| line.rsplit(',').join(",")).join("\n"));
    assert_eq!(summary("--nexp 5 --threads 3"), first);
}

#[test]
fn a_campaign_adds_just_what_run_proposes() {
    let workspace = lab();
    let data = workspace.read("data.csv");
    workspace.write("full.csv", &data).write("data.csv", data.lines().take(7).join("\n"));
    let (experiments, _) = plan(&workspace, "--list full.csv --done data.csv --nexp 3");
    workspace
        .succeed("campaign replay prior.sif data.csv full.csv --strategy run --runs 1 --draws 0 --budget 9");
    assert_eq!(table(&workspace, "out/added-experiments.csv").iter().map(cues).collect_vec(), experiments);

    // Its first round is the model of that study, too.
    workspace.succeed("score out full.csv --out scored");
    let recorded: f64 = table(&workspace, "out/rounds.csv")[0]["testing_mse"].parse().unwrap();
    assert!((recorded - workspace.json("scored/score.json")["mse"].as_f64().unwrap()).abs() < 1e-6);
}

#[test]
fn a_replay_can_start_at_random_and_hold_conditions_out() {
    let workspace = lab();
    let replay =
        "campaign replay prior.sif data.csv data.csv --start-size 5 --runs 2 --draws 0 --strategy spread";
    workspace.succeed(&format!("{replay} --hold-out 0.25 --nexp 20"));
    // Four of the sixteen are out of reach, and they differ between the runs.
    let rounds = table(&workspace, "out/rounds.csv");
    assert_eq!(rounds.iter().map(|row| &*row["experiments"]).collect_vec(), ["5", "12", "5", "12"]);
    assert_ne!(rounds[1]["testing_mse"], rounds[3]["testing_mse"]);
    workspace.refuse(&format!("{replay} --hold-out 0.9"), &["held out", "--hold-out"]);

    // From no treatment, the farthest is all four cues, and then any two.
    workspace.write("start.csv", workspace.read("data.csv").lines().take(2).join("\n"));
    workspace.succeed(
        "campaign replay prior.sif start.csv data.csv --runs 1 --draws 0 --strategy spread --budget 3",
    );
    assert_eq!(
        table(&workspace, "out/added-experiments.csv").iter().map(|row| cues(row).len()).collect_vec(),
        [4, 2]
    );
}

#[test]
fn every_experiment_of_a_simulated_cell_shows_its_wiring() {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 x\nb 1 x\nc 1 x\na 1 y\nb 1 y\nc 1 y\n");
    workspace
        .write("setup.json", r#"{"stimuli": ["a", "b", "c"], "inhibitors": [], "readouts": ["x", "y"]}"#);
    workspace.succeed(
        "campaign insilico prior.sif setup.json --strategy run --runs 1 --draws 0 --truth-size 3 --truth-ands 0 --start-stimuli 0 --noise 30",
    );
    let errors =
        table(&workspace, "out/rounds.csv").into_iter().map(|row| row["wiring_error"].parse().unwrap());
    let errors: Vec<f64> = errors.collect();
    assert!(errors[0] > 0.15 && errors[errors.len() - 1] < 0.02, "{errors:?}");
}

#[test]
fn the_advice_on_a_time_course_with_long_names_is_short_and_decisive() {
    let Some(folder) = support::published("hpn-dream") else { return };
    let workspace = Workspace::new();
    let said = workspace.copy_from(&folder).succeed("run merge_hpn_cmpr_CS.sif BT20Refined-remove-ready.csv");
    let lines: usize = said.lines().map(|line| line.chars().count().div_ceil(100).max(1)).sum();
    assert!(lines <= 30, "{said}");
    let experiments = workspace.json("out/run.json")["plan"]["experiments"].as_array().unwrap().clone();
    let controls = table(&workspace, "out/next-experiments.csv").len() - experiments.len();
    assert!(controls <= experiments.len() + 5, "{controls} controls for {said}");
    for decision in experiments.iter().flat_map(|own| own["decides"].as_array().unwrap()) {
        let [with, without] = ["if_with", "if_without"].map(|key| decision[key].as_f64().unwrap());
        assert!(with - without >= 0.3, "{decision}");
    }
}
