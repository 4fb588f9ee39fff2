//! Simulated campaigns: their truths, their noise, and the rules of the loop.

use std::collections::HashSet;

use itertools::Itertools;

use crate::support::{Workspace, published};
use crate::{SIMULATED, assert_same_results, example, number, table};

const STRATEGIES: &str = "paper,fresh,pairs,entropy,spread";

#[test]
fn truths_are_admissible_and_of_the_kind_asked_for() {
    let workspace = example();
    workspace.succeed(&format!("{SIMULATED} --runs 30 --draws 0 --size-steps 0 --fit-steps 0"));
    let setup = workspace.json("setup.json");
    let role = |name: &str| {
        setup[name].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect::<HashSet<_>>()
    };
    let (truths, mut distinct) = (table(&workspace, "out/truths.csv"), HashSet::new());
    for truth in &truths {
        let names = truth
            .iter()
            .filter(|(_, cell)| *cell == "1")
            .filter_map(|(name, _)| name.split_once("<-"))
            .sorted();
        let clauses = names.map(|(target, rule)| (target, rule.split('+').collect_vec())).collect_vec();
        let size: usize = clauses.iter().map(|clause| clause.1.len()).sum();
        assert!((15..=20).contains(&size) && size as f64 == number(truth, "size"));
        assert!((1..=3).contains(&clauses.iter().filter(|clause| clause.1.len() > 1).count()));

        let targets: HashSet<_> = clauses.iter().map(|clause| clause.0).collect();
        let sources: HashSet<_> =
            clauses.iter().flat_map(|clause| &clause.1).map(|name| name.trim_start_matches('!')).collect();
        assert_eq!(&sources - &targets, role("stimuli"));
        assert!(role("readouts").is_subset(&targets) && (&targets - &sources).is_subset(&role("readouts")));
        for pair in clauses.iter().permutations(2).filter(|pair| pair[0].0 == pair[1].0) {
            assert!(!pair[0].1.iter().all(|regulator| pair[1].1.contains(regulator)));
        }
        distinct.insert(clauses);
    }
    assert!(distinct.len() >= 28);
    // `classify` refuses a network with a cycle.
    workspace.succeed("classify out/truths.csv setup.json --out classified");
    // The mean square of Beta(1, 5) is 1/21, and 53,760 draws have a standard error of 0.0003.
    let floor = truths.iter().map(|truth| number(truth, "mse")).sum::<f64>() / 30.0;
    assert!((floor - 1.0 / 21.0).abs() < 0.0015, "{floor}");
}

#[test]
fn every_strategy_keeps_to_the_rules_of_the_loop() {
    let workspace = example();
    workspace
        .succeed(&format!("{SIMULATED} --runs 4 --nexp 3 --stimuli 2 --draws 2 --strategy {STRATEGIES}"));
    let header =
        "run,strategy,round,experiments,networks,behaviors,learning_mse,testing_mse,stop,wiring_error\n";
    assert!(workspace.read("out/rounds.csv").starts_with(header));
    let key = |row: &crate::Row| (row["run"].clone(), row["strategy"].clone());
    let added = table(&workspace, "out/added-experiments.csv").into_iter().into_group_map_by(key);
    let trajectories = table(&workspace, "out/rounds.csv").into_iter().into_group_map_by(key);
    assert_eq!(trajectories.len(), 4 * 6);
    for (key, rounds) in trajectories {
        let experiments = rounds.iter().map(|round| number(round, "experiments")).collect_vec();
        let added = added.get(&key).into_iter().flatten();
        let cues = added.map(|row| row.iter().filter(|(name, cell)| name.starts_with("TR:") && *cell == "1"));
        let cues = cues.map(|cues| cues.map(|(name, _)| name).sorted().collect_vec()).collect_vec();
        for cues in &cues {
            let inhibitors = cues.iter().filter(|name| name.ends_with('i')).count();
            assert_eq!(inhibitors.max(cues.len() - inhibitors), 2, "within the limits, and not of the start");
        }
        if key.1 == "random" {
            assert_eq!(experiments, [29.0, 29.0, 35.0, 35.0]);
            continue;
        }
        assert!(cues.iter().all_unique());
        assert_eq!((experiments[0], experiments[rounds.len() - 1]), (25.0, 25.0 + cues.len() as f64));
        assert!(
            cues.len() <= 10 && experiments.windows(2).all(|pair| (1.0..=3.0).contains(&(pair[1] - pair[0])))
        );
        assert_eq!(rounds.iter().position(|round| !round["stop"].is_empty()), Some(rounds.len() - 1));
    }
}

#[test]
fn the_summary_is_the_mean_of_each_runs_latest_round() {
    let workspace = example();
    workspace.succeed(&format!("{SIMULATED} --runs 5 --draws 2"));
    let rounds = table(&workspace, "out/rounds.csv");
    let of_run = |run: usize, strategy: &'static str| {
        rounds.iter().filter(move |row| number(row, "run") == run as f64 && row["strategy"] == strategy)
    };
    let pairs = (1..=5).map(|run| {
        let latest = of_run(run, "paper").rfind(|row| number(row, "experiments") <= 29.0).unwrap();
        let draws = of_run(run, "random").filter(|row| row["experiments"] == "29");
        (number(latest, "testing_mse"), draws.map(|row| number(row, "testing_mse")).sum::<f64>() / 2.0)
    });
    let (own, differences): (Vec<_>, Vec<_>) = pairs.map(|(own, random)| (own, own - random)).unzip();
    let summary = table(&workspace, "out/stats-rounds.csv");
    let point = summary.iter().find(|row| row["strategy"] == "paper" && row["experiments"] == "29").unwrap();
    for (column, values) in [("testing_mse", own), ("versus_random", differences)] {
        let mean = values.iter().sum::<f64>() / 5.0;
        let margin =
            2.776 * (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 4.0 / 5.0).sqrt();
        assert!((number(point, column) - mean).abs() < 2e-6);
        assert!(margin > 1e-4 && (number(point, &format!("{column}_margin")) - margin).abs() < 2e-5);
    }
}

#[test]
fn a_run_depends_only_on_its_number_and_the_seed() {
    let workspace = example();
    let both = format!("{SIMULATED} --runs 3 --strategy spread,paper");
    workspace.succeed(&format!("{both} --threads 1 --out one"));
    workspace.succeed(&format!("{both} --threads 3 --out three"));
    assert_same_results(&workspace, "campaign", ["one", "three"]);

    workspace.succeed(&format!("{SIMULATED} --runs 2 --out fewer"));
    let mut rounds = table(&workspace, "one/rounds.csv");
    rounds.retain(|row| row["run"] != "3" && row["strategy"] != "spread");
    assert_eq!(rounds, table(&workspace, "fewer/rounds.csv"));
    workspace.succeed(&format!("{SIMULATED} --runs 2 --seed 1 --out reseeded"));
    assert_ne!(workspace.read("fewer/truths.csv"), workspace.read("reseeded/truths.csv"));
}

#[test]
fn with_no_noise_and_every_experiment_the_truth_is_recovered() {
    let workspace = example();
    let all = SIMULATED.replace("4,10", "1000");
    workspace.succeed(&format!("{all} --runs 3 --noise 0 --stimuli 4 --inhibitors 4"));
    let rounds = table(&workspace, "out/rounds.csv");
    assert!(rounds.iter().all(|row| number(row, "learning_mse") == 0.0));
    let draws = rounds.iter().filter(|row| row["strategy"] == "random");
    let draws =
        draws.map(|row| ["experiments", "behaviors", "testing_mse"].map(|column| number(row, column)));
    assert_eq!(draws.collect_vec(), [[256.0, 1.0, 0.0]; 3]);
}

#[test]
fn impossible_studies_are_refused_with_the_flag_to_change() {
    let workspace = example();
    let study = "campaign insilico prior.sif setup.json --runs 1";
    workspace.refuse(&format!("{study} --truth-size 1-3"), &["no truth", "--truth-size"]);
    workspace.refuse(&format!("{study} --budget 25"), &["includes the 25", "--budget"]);
    workspace.write("other.json", r#"{"stimuli": ["EFG"], "inhibitors": [], "readouts": ["ERK"]}"#);
    workspace
        .refuse("campaign insilico prior.sif other.json", &["`EFG` is not known", "no stimulus reaches"]);
    let stimuli = (0..300).map(|index| format!("s{index}")).collect_vec();
    workspace
        .write("wide.json", format!(r#"{{"stimuli": {stimuli:?}, "inhibitors": [], "readouts": ["ERK"]}}"#));
    workspace.refuse("campaign insilico prior.sif wide.json", &["limit", "`--stimuli`"]);
    assert!(!workspace.path("out").exists());
}

#[test]
fn a_stopped_campaign_says_so() {
    let workspace = example();
    workspace.run(&format!("{SIMULATED} --time-limit 0")).code(3);
    assert_eq!(workspace.json("out/campaign.json")["complete"], false);
    assert!(table(&workspace, "out/rounds.csv").is_empty());
}

#[test]
fn the_papers_study_nears_the_noise_floor_and_beats_random_draws() {
    let Some(folder) = published("caspo-extliver") else { return };
    let workspace = Workspace::new();
    let said = workspace.copy_from(&folder).succeed("campaign insilico pkn.sif setup.json --runs 10");
    assert!(said.contains("starts from 64 experiments, and chooses among 1856"));
    let summary = workspace.json("out/campaign.json");
    let end = &summary["strategies"][0]["end"];
    assert!(end["testing_mse"]["mean"].as_f64().unwrap() < 0.053);
    assert!(end["versus_random"]["mean"].as_f64().unwrap() < 0.0);
}
