//! Replays of recorded data, checked against the separate commands and the published case.

use boolsieve::campaign::{self, Settings, Split, Stop, Strategy, Testbed};
use boolsieve::formats::midas::{self, Against};
use boolsieve::formats::sif;
use boolsieve::{Context, Share, learn};
use itertools::Itertools;

use crate::support::{Workspace, published};
use crate::{example, number, table};

const HEADER: &str = "TR:a,TR:b,DA:ALL,DV:x\n";

/// The rounds of one run, as `experiments behaviors testing_mse stop`, where a or b may act on x.
fn replay(start: &str, full: &str, flags: &str) -> Vec<String> {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 x\nb 1 x\n").write("start.csv", start).write("full.csv", full);
    workspace.succeed(&format!("campaign replay prior.sif start.csv full.csv --runs 1 --draws 0 {flags}"));
    let columns = ["experiments", "behaviors", "testing_mse", "stop"];
    table(&workspace, "out/rounds.csv").iter().map(|row| columns.map(|name| &*row[name]).join(" ")).collect()
}

#[test]
fn each_reason_to_stop_arises_where_it_should() {
    let rows = |rows: &str| format!("{HEADER}{rows}");
    // With both stimuli at once, x<-a and x<-b fit alike, and their mean is off by a half on a alone.
    let (both, one) = (rows("1,1,1,1\n"), rows("1,1,1,1\n1,0,1,1\n"));
    assert_eq!(replay(&both, &both, ""), ["1 2 0.000000 indistinguishable"]);
    assert_eq!(replay(&both, &one, "--size-steps 0"), ["1 2 0.125000 ", "2 1 0.000000 one-behavior"]);
    // One more regulator admits x = a OR b, which only b alone tells from x = a.
    assert_eq!(replay(&both, &one, "")[1], "2 1 0.000000 indistinguishable");
    let all = rows("1,1,1,1\n1,0,1,1\n0,1,1,1\n");
    assert_eq!(replay(&one, &all, ""), ["2 1 0.333333 ", "3 1 0.000000 one-behavior"]);
    assert_eq!(replay(&both, &all, "--budget 2").last().unwrap(), "2 1 0.333333 budget");
    // A value of a half settles nothing, so the same experiment is proposed again.
    let vague = rows("1,1,1,1\n1,0,1,0.5\n");
    assert_eq!(replay(&both, &vague, "")[1], "2 2 0.000000 all-proposed");
}

#[test]
fn the_ranked_plan_tests_a_clause_that_the_whole_family_leaves_out() {
    // Only x<-a is optimal, and only b alone can show that b acts too.
    let start = format!("{HEADER}1,0,1,1\n");
    let full = format!("{start}0,0,1,0\n1,1,1,1\n0,1,1,1\n");
    assert_eq!(replay(&start, &full, "--size-steps 0"), ["1 1 0.250000 one-behavior"]);
    assert_eq!(
        replay(&start, &full, "--strategy committee --levels binary --budget 2"),
        ["1 1 0.250000 ", "2 1 0.000000 budget"]
    );
    // With a tolerance, x = a OR b is in the recorded family from the first round on.
    assert_eq!(replay(&start, &full, "--size 1")[0], "1 2 0.062500 ");
}

#[test]
fn the_start_loses_rows_with_other_cues_and_experiments_bring_their_replicates() {
    let start = "TR:c,TR:b,TR:a,DA:ALL,DV:x\n0,1,1,1,1\n1,0,1,1,0\n";
    // Two of the three replicates say that a alone does nothing.
    let full = format!("{HEADER}1,0,1,1\n1,0,1,0\n1,0,1,0\n");
    assert_eq!(replay(start, &full, "--size-steps 0"), ["1 2 0.250000 ", "2 1 0.333333 one-behavior"]);

    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 x\nb 1 x\n").write("full.csv", full);
    workspace.write("start.csv", "TR:c,TR:a,DA:ALL,DV:x\n1,1,1,0\n");
    workspace.refuse("campaign replay prior.sif start.csv full.csv", &["no row of the start"]);
}

#[test]
fn a_round_agrees_with_learn_and_classify_on_the_same_rows() {
    let workspace = example();
    let data = workspace.read("data.csv");
    let (lines, rows) = (data.lines().collect_vec(), table(&workspace, "data.csv"));
    let cues = |row: &crate::Row| {
        let present = row
            .iter()
            .filter(|(name, cell)| name.starts_with("TR:") && !name.ends_with("CellLine") && *cell == "1");
        present.map(|(name, _)| name.clone()).sorted().collect_vec()
    };
    let write = |name: &str, wanted: &dyn Fn(Vec<String>) -> bool| {
        let kept = rows.iter().zip(&lines[1..]).filter(|(row, _)| wanted(cues(row))).map(|(_, line)| line);
        workspace.write(name, lines[..1].iter().chain(kept).join("\n"));
    };
    write("start.csv", &|cues| cues.len() <= 1);
    workspace.succeed(
        "campaign replay prior.sif start.csv data.csv --runs 1 --draws 0 --budget 10 --strategy spread",
    );
    let added = table(&workspace, "out/added-experiments.csv").iter().map(cues).collect_vec();
    assert!(!added.is_empty());
    write("seen.csv", &|cues| cues.len() <= 1 || added.contains(&cues));

    workspace.succeed("learn prior.sif seen.csv --length 2 --out steps");
    workspace.succeed("classify steps/networks.csv setup.json --out steps");
    workspace.succeed("score steps/networks.csv data.csv --out steps");
    let last = table(&workspace, "out/rounds.csv").pop().unwrap();
    assert_eq!(workspace.json("steps/learn.json")["networks"], *last["networks"]);
    for (column, file, key) in [
        ("behaviors", "classify", "behaviors"),
        ("learning_mse", "learn", "weighted_mse"),
        ("testing_mse", "score", "weighted_mse"),
    ] {
        let expected = workspace.json(&format!("steps/{file}.json"))[key].as_f64().unwrap();
        assert!((number(&last, column) - expected).abs() < 1e-6, "{column}");
    }
}

#[test]
fn the_papers_replay_has_the_reference_start() {
    let Some(folder) = published("melas-2012") else { return };
    let bytes = |name: &str| std::fs::read(folder.join(name)).unwrap();
    let prior = sif::read(&bytes("subset.sif"), &sif::Options::default()).unwrap();
    let [start, full] = ["screening", "followup"].map(|name| {
        let bytes = bytes(&format!("data_norm_midas_{name}.csv"));
        midas::read(&bytes, &midas::Options::default(), Against::Prior(&prior))
            .unwrap()
            .measurements()
            .clone()
    });
    let options = learn::Options::with_length(2);
    let study = Testbed::replay(&prior, &start, &full, Split::default(), &options).unwrap();
    assert_eq!((study.start_size(), study.candidates().len()), (12, 120));

    let settings = Settings {
        runs: 1,
        seed: 0,
        strategies: vec![Strategy::Paper],
        is_fitted: false,
        max_experiments: 5,
        budget: 50,
        tolerance: learn::Tolerance::default(),
        widening: Vec::new(),
        random_sizes: Vec::new(),
        draws: 0,
    };
    // The other share has the optimum on the full data, which the tests of learning cover.
    let campaign = campaign::run(&study, &settings, Share::new(1, 2).unwrap(), &Context::default()).unwrap();
    let trajectory = &campaign.runs[0].trajectories[0];
    let (first, family) = (&trajectory.rounds[0], trajectory.rounds[0].family.unwrap());
    assert_eq!(
        (family.rss, family.size, family.networks, trajectory.stop),
        (120_925, 29, 44, Stop::OneBehavior)
    );
    assert!((first.learning_mse - 0.07).abs() < 0.005);
}
