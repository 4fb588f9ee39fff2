//! Minimal trap spaces, and the score that is made of them.

use boolsieve::Context;
use boolsieve::attractors::{Category, Error, Observation, Observations, list, score};
use boolsieve::formats::feedback::{boolmore, boolnet};
use boolsieve::model::feedback::{Condition, Conditions, Model};
use itertools::Itertools;

use crate::support::{Workspace, published};
use crate::{model, oracle, rows};

pub const HEADER: &str = "ID\tScore\tSource\tPerturbation\tObserved node\tCategorization\n";

/// The prediction for every species in each of `conditions`.
fn predictions(model: &Model, conditions: &[Condition]) -> Result<Vec<f64>, Error> {
    let rows =
        conditions.iter().cartesian_product(model.names().species()).map(|(row, species)| Observation {
            id: String::new(),
            weight: 1.0,
            held: row.held.clone(),
            species,
            category: Category::On,
        });
    let found =
        score(model, &Observations { rows: rows.collect(), defaults: Vec::new() }, &Context::default())?;
    Ok(found.findings.iter().map(|one| one.prediction).collect())
}

#[test]
fn random_models_have_the_trap_spaces_of_brute_force() {
    let (mut several, mut free) = (0, 0);
    for seed in 0..200 {
        let mut random = oracle::random(seed);
        let model = oracle::random_model(&mut random, 3 + seed as usize % 4);
        let rows = (0..4).map(|holdable| oracle::random_condition(&mut random, holdable)).collect_vec();
        let conditions = Conditions { readouts: Vec::new(), rows };
        let found = list(&model, &conditions, 100, &Context::default()).unwrap().proved().unwrap();
        for (row, found) in conditions.rows.iter().zip_eq(found.by_condition) {
            assert_eq!(found.spaces, oracle::trap_spaces(&model, &row.held), "seed {seed}");
            several += usize::from(found.spaces.len() > 1);
            free += usize::from(found.spaces.concat().contains(&None));
        }
        let expected =
            conditions.rows.iter().flat_map(|row| oracle::activity(&model, &row.held)).collect_vec();
        assert_eq!(predictions(&model, &conditions.rows).unwrap(), expected, "seed {seed}");
    }
    assert!(several > 200 && free > 200, "{several} and {free}");
}

/// Branching makes the predictions and a solver the list, so each checks the other.
#[test]
fn larger_models_predict_the_mean_of_their_list_in_many_conditions() {
    for (seed, species, count) in (1..20).map(|seed| (seed, 24, 5)).chain([(0, 12, 700)]) {
        let mut random = oracle::random(seed);
        let model = oracle::random_model(&mut random, species);
        let rows = (0..count).map(|_| oracle::random_condition(&mut random, 10)).collect_vec();
        let conditions = Conditions { readouts: Vec::new(), rows };
        let found = list(&model, &conditions, 10_000, &Context::default()).unwrap().proved().unwrap();
        let means = found.by_condition.iter().cartesian_product(0..species).map(|(one, at)| {
            one.spaces.iter().map(|space| space[at].map_or(0.5, f64::from)).sum::<f64>()
                / one.spaces.len() as f64
        });
        assert_eq!(predictions(&model, &conditions.rows).unwrap(), means.collect_vec(), "seed {seed}");
    }
}

#[test]
fn a_condition_with_thousands_of_attractors_is_still_exact() {
    let inputs = (0..12).map(|number| format!("x{number}")).join(" and ");
    let model = model(&format!("all* = {inputs}\nclock* = x0 and not clock"));
    let found = predictions(&model, &[Condition::default()]).unwrap();
    assert_eq!([found[0], found[1], found[13]], [1.0 / 4096.0, 0.5, 0.25]);
}

#[test]
fn scores_are_those_of_the_definition() {
    for seed in 0..60 {
        let mut random = oracle::random(seed);
        let model = oracle::random_model(&mut random, 4);
        let rows = (0..30).map(|_| oracle::random_observation(&mut random, 4)).collect_vec();
        let expected = oracle::park_score(&model, &rows);
        let found = score(&model, &Observations { rows, defaults: Vec::new() }, &Context::default()).unwrap();
        assert!((found.summary().score - expected).abs() < 1e-9, "seed {seed}");
    }
}

#[test]
fn the_aba_models_have_their_published_scores() {
    let Some(folder) = published("aba-park") else { return };
    let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
    let published = [
        ("ABA_GA_base_A", 311.713134746),
        ("GA0_A", 390.805694444),
        ("GA1_A", 426.944444444),
        ("GA2_A", 431.194444444),
    ];
    for (name, expected) in published {
        let model = boolnet::read(&read(&format!("{name}.bnet"))).unwrap();
        let observations = boolmore::read_observations(&read("data_A.tsv"), model.names()).unwrap();
        let found = score(&model, &observations, &Context::default()).unwrap().summary();
        assert!((found.score - expected).abs() < 1e-8 && found.most == 505.0, "{name}: {found:?}");
    }
}

#[test]
fn simulate_lists_attractors_up_to_a_limit() {
    let workspace = Workspace::new();
    workspace
        .write("model.bnet", "A, !B\nB, !A\nC, A & !C\n")
        .write("held.csv", "condition,SET:A\nfree,\noff,0\n");
    workspace.succeed("simulate model.bnet held.csv --attractors");
    assert_eq!(
        workspace.read("out/attractors.csv"),
        "condition,attractor,fixed_point,A,B,C\nfree,1,1,0,1,0\nfree,2,0,1,0,0.5\noff,1,1,0,1,0\n"
    );
    workspace.succeed("simulate model.bnet held.csv --attractors --max-attractors 2");
    workspace.run("simulate model.bnet held.csv --attractors --max-attractors 1").code(3);
    let summary = workspace.json("out/simulate.json");
    assert!(summary["attractors"] == 2 && summary["complete"] == false, "{summary}");
    workspace.write("coin.txt", "A* = Random").refuse("simulate coin.txt --attractors", &["`A`", "Random"]);
}

#[test]
fn score_reads_observations_conditions_and_defaults() {
    let workspace = Workspace::new();
    workspace.write("model.bnet", "A, A\nB, A\nC, B\n");
    let table = "1\t1\tA=0\t\tC\tON\n# 2\t1\tA=0\t\tC\tOFF\n# a note\n3\t2\tA=1\t\tC\tON\n4\t1\tA=0\tB CA\tC\tSome/ON\n";
    workspace.write("seen.tsv", format!("# made by hand\n{HEADER}{table}"));
    let scored = |rest: &str| {
        workspace.succeed(&format!("score model.bnet {rest} --dynamics attractors"));
        ["score", "plain_score", "most"].map(|key| workspace.json("out/score.json")[key].as_f64().unwrap())
    };
    // The untreated state is wrong, and every other observation depends on it.
    assert_eq!(scored("seen.tsv"), [0.0, 3.0, 4.0]);
    assert_eq!(rows(&workspace.read("out/mismatches.csv")).iter().map(|row| &row["id"]).collect_vec(), ["1"]);
    workspace.write("config.json", r#"{"default_sources": {"A": 1}, "parameters": {"keep": 2}}"#);
    assert_eq!(scored("seen.tsv --config config.json"), [2.0, 3.0, 4.0]);
    workspace.write("held.csv", "SET:A,SET:B,DV:C\n0,,0\n1,,0.9\n0,1,0.5\n");
    assert_eq!(scored("held.csv"), [2.0, 2.0, 3.0]);

    for (row, words) in [
        ("1\t1\tA=2\t\tC\tON", &["line 2, column 3", "`A=2` is no treatment"][..]),
        ("1\t1\tA=1\tB KO, B CA\tC\tON", &["column 4", "both on and off"]),
        ("1\t-1\tA=1\t\tC\tON", &["column 2", "no weight"]),
        ("1\t1\tA=1\t\tD\tON", &["column 5", "`D` is not known"]),
        ("1\t1\tA=1\t\tC\tHigh", &["column 6", "OFF/Some"]),
    ] {
        workspace
            .write("bad.tsv", format!("{HEADER}{row}\n"))
            .refuse("score model.bnet bad.tsv --dynamics attractors", words);
    }
}
