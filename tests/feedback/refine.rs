//! Refining a model by its attractors.

use std::collections::BTreeSet;

use boolsieve::Context;
use boolsieve::attractors::{Category, Observation, Observations};
use boolsieve::formats::feedback::{boolmore, boolnet};
use boolsieve::model::feedback::{Model, Rule};
use boolsieve::model::{Edge, Regulator, Sign, Species};
use boolsieve::refine::{Constraints, RefineOptions, refine};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::attractors::HEADER;
use crate::support::{Workspace, published};
use crate::{oracle, rows, wynn_workspace};

type Terms = BTreeSet<BTreeSet<Regulator>>;

/// The smallest sets of its regulators that switch on a rule in which each has one sign.
fn primes(rule: &Rule) -> Terms {
    let regulators = rule.regulators().into_iter().unique().collect_vec();
    assert!(regulators.iter().map(|one| one.species).all_unique(), "{rule:?} has both signs");
    let switches = |active: &BTreeSet<Regulator>| {
        let is_on = |species| {
            active.iter().any(|one| one.species == species)
                != regulators.contains(&Regulator { species, sign: Sign::Negative })
        };
        oracle::evaluate(&rule.substitute(&mut |species| Rule::Constant(is_on(species))), 0)
    };
    let sets = regulators.iter().copied().powerset().map(BTreeSet::from_iter).filter(switches).collect_vec();
    sets.iter()
        .filter(|&set| sets.iter().all(|other| other == set || !other.is_subset(set)))
        .cloned()
        .collect()
}

/// Whether `target`, which had the rule `old`, may have `new`.
fn is_admissible(target: Species, old: &Rule, new: &Rule, constraints: &Constraints) -> bool {
    let (before, terms) = (primes(old), primes(new));
    let added = constraints.prior.iter().chain(&constraints.pool).filter(|edge| edge.target == target);
    let added = added.map(|edge| Regulator { species: edge.source, sign: edge.sign });
    let allowed: BTreeSet<_> = before.iter().flatten().copied().chain(added).collect();
    let sets =
        terms.iter().map(|term| term.iter().map(|one| one.species).collect::<BTreeSet<_>>()).collect_vec();
    let own = |all: &[(Species, Vec<Species>)]| {
        all.iter()
            .filter(|(one, _)| *one == target)
            .map(|(_, set)| BTreeSet::from_iter(set.clone()))
            .collect_vec()
    };
    let groups = own(&constraints.groups);
    let is_in_whole_group = |set: &BTreeSet<_>, one| {
        let mut having = groups.iter().filter(|group| group.contains(one));
        having.clone().next().is_none() || having.any(|group| group.is_subset(set))
    };
    let itself = primes(&Rule::Species(target));
    let may_be_constant =
        constraints.possible_constant.contains(&target) && before.iter().any(|term| !term.is_empty());
    terms.iter().all(|term| term.is_subset(&allowed))
        && (terms == before || !constraints.fixed.contains(&target))
        && own(&constraints.regulate).iter().flatten().all(|one| sets.iter().any(|set| set.contains(one)))
        && own(&constraints.necessary).iter().all(|needed| sets.iter().all(|set| needed.is_subset(set)))
        && sets.iter().all(|set| set.iter().all(|one| is_in_whole_group(set, one)))
        && (terms == before || may_be_constant || sets.iter().any(|set| !set.is_empty()))
        && (terms == itself) == (before == itself)
}

/// Every monotone function of `regulators`.
fn monotone(regulators: &[Regulator]) -> Vec<Rule> {
    let terms = regulators.iter().copied().powerset().map(|term| Rule::all(term.into_iter().map(Rule::from)));
    terms.powerset().map(Rule::any).unique_by(primes).collect()
}

/// A model of one input and three regulated species, random constraints, and each species' admissible rules.
fn random_problem(seed: u64) -> (Model, Constraints, Vec<Vec<Option<Rule>>>) {
    let mut random = oracle::random(seed);
    let (mut model, mut constraints, mut rules) =
        (Model::new(oracle::names(4)), Constraints::default(), vec![vec![None]]);
    for target in (1..4).map(Species::new) {
        let sources = (0..4).map(Species::new).sample(&mut random, if target.index() == 1 { 3 } else { 2 });
        let sign = |random: &mut oracle::Random| {
            if random.random_bool(0.4) { Sign::Negative } else { Sign::Positive }
        };
        let regulators =
            sources.iter().map(|&species| Regulator { species, sign: sign(&mut random) }).collect_vec();
        let old = Rule::all(regulators[..2].iter().copied().map(Rule::from));
        constraints.pool.extend(regulators[2..].iter().map(|one| Edge {
            source: one.species,
            target,
            sign: one.sign,
        }));
        let last = vec![*sources.last().unwrap()];
        match random.random_range(0..8) {
            0 => constraints.fixed.push(target),
            1 => constraints.regulate.push((target, last)),
            2 => constraints.necessary.push((target, last)),
            3 => constraints.groups.push((target, sources[..2].to_vec())),
            4 => constraints.possible_constant.push(target),
            _ => {}
        }
        rules.push(
            monotone(&regulators)
                .into_iter()
                .filter(|new| is_admissible(target, &old, new, &constraints))
                .map(Some)
                .collect(),
        );
        model.set_rule(target, Some(old));
    }
    (model, constraints, rules)
}

#[test]
fn small_spaces_give_the_best_admissible_model() {
    let (mut improved, options) = (0, RefineOptions { runs: 2, cross_validate: false, seed: 0 });
    for seed in 0..20 {
        let (model, constraints, rules) = random_problem(seed);
        let mut random = oracle::random(seed);
        let rows = (0..10).map(|_| oracle::random_observation(&mut random, 4)).collect_vec();
        let scores = oracle::all_networks(model.names(), &rules).map(|one| oracle::park_score(&one, &rows));
        let (best, most) = (scores.fold(0.0, f64::max), rows.iter().map(|one| one.weight).sum::<f64>());
        let observations = Observations { rows, defaults: Vec::new() };
        let outcome = refine(&model, &observations, &constraints, &options, &Context::default()).unwrap();
        assert_eq!(outcome.is_proved(), best == most, "seed {seed}");
        let found = outcome.into_value();
        assert!((found.summary().score - best).abs() < 1e-9, "seed {seed}");
        for one in (0..found.models.len()).map(|member| found.models.model(member)) {
            assert!((oracle::park_score(&one, &observations.rows) - best).abs() < 1e-9, "seed {seed}");
            for (species, old) in model.rules() {
                assert!(is_admissible(species, old, one.rule(species).unwrap(), &constraints), "seed {seed}");
            }
        }
        for change in &found.changes {
            let mut undone = found.model.clone();
            undone.set_rule(change.species, change.old.clone());
            assert!(
                (best - oracle::park_score(&undone, &observations.rows) - change.worth.unwrap()).abs() < 1e-9
            );
        }
        improved += usize::from(found.summary().score > found.summary().base_score);
    }
    assert!(improved > 10, "{improved}");
}

#[test]
fn a_planted_model_is_found_and_noise_does_not_cross_validate() {
    let truth =
        boolnet::read(b"A, A\nB, A & !E\nC, B | D\nD, C & !A | B\nE, C & D\nF, !E & (B | F)\n").unwrap();
    let start =
        boolnet::read(b"A, A\nB, A | !E\nC, B & D\nD, C & !A & B\nE, C & D\nF, !E | B & F\n").unwrap();
    let mut random = oracle::random(0);
    let conditions = (0..60).map(|_| oracle::random_condition(&mut random, 6).held).unique().collect_vec();
    let rows = conditions.into_iter().flat_map(|held| {
        let free = truth.names().species().zip(oracle::activity(&truth, &held));
        let free = free.filter(|(species, _)| held.iter().all(|(one, _)| one != species)).collect_vec();
        let observe = |(species, p)| Observation {
            id: String::new(),
            weight: 1.0,
            held: held.clone(),
            species,
            category: Category::of(p),
        };
        free.into_iter().map(observe).collect_vec()
    });
    let mut observations = Observations { rows: rows.collect(), defaults: Vec::new() };
    let options = RefineOptions { runs: 2, ..RefineOptions::default() };
    let refined = |model: &Model, observations: &Observations| {
        refine(model, observations, &Constraints::default(), &options, &Context::default()).unwrap()
    };
    let found = refined(&start, &observations).proved().unwrap();
    assert_eq!(oracle::meaning(&found.model), oracle::meaning(&truth));
    assert!(found.cross_validated.unwrap() > 0.95 * found.summary().most);
    assert!(refined(&truth, &observations).proved().unwrap().changes.is_empty());

    observations.rows = observations.rows.into_iter().step_by(5).collect();
    observations
        .rows
        .iter_mut()
        .for_each(|one| one.category = *[Category::Off, Category::On].choose(&mut random).unwrap());
    let noise = refined(&start, &observations).into_value().summary();
    assert!(noise.cross_validated_score.unwrap() < 0.9 * noise.score && !noise.optimal, "{noise:?}");
}

#[test]
fn one_short_run_on_aba_beats_boolmores_mean_within_the_constraints() {
    let Some(folder) = published("aba-park") else { return };
    let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
    let model = boolnet::read(&read("ABA_GA_base_A.bnet")).unwrap();
    let observations = boolmore::read_observations(&read("data_A.tsv"), model.names()).unwrap();
    let constraints = boolmore::read_config(&read("ABA_A.json"), model.names()).unwrap().constraints;
    let (options, context) = (RefineOptions::default(), Context::default().with_work_limit(400_000_000));
    let found = refine(&model, &observations, &constraints, &options, &context).unwrap().into_value();
    assert!(found.summary().score > 410.4 && !found.finished, "{:?}", found.summary());
    for (species, old) in model.rules() {
        assert!(is_admissible(species, old, found.model.rule(species).unwrap(), &constraints));
    }
}

const WYNN: &str =
    "refine fifteen-hypothesis.booleannet five-readouts.csv --prior fifteen-final.booleannet --runs 3";

#[test]
fn threads_and_shards_change_nothing() {
    let workspace = wynn_workspace();
    workspace.succeed(&format!("{WYNN} --out whole --threads 1"));
    (1..=3).for_each(|number| _ = workspace.succeed(&format!("{WYNN} --shard {number}/3 --threads 2")));
    workspace.succeed("merge");
    for file in ["refined.bnet", "changes.csv", "models.csv", "values.csv"] {
        assert_eq!(workspace.read(&format!("whole/{file}")), workspace.read(&format!("out/{file}")));
    }
    let summary = workspace.json("out/refine.json");
    assert!(summary["score"].as_f64() > summary["base_score"].as_f64(), "{summary}");
    workspace.succeed("score out/refined.bnet five-readouts.csv --dynamics attractors");
    assert_eq!(workspace.json("out/score.json")["score"], summary["score"]);

    workspace
        .run("refine fifteen-hypothesis.booleannet five-readouts.csv --runs 10000000 --time-limit 1")
        .code(3);
    assert_eq!(workspace.json("out/refine.json")["finished"], false);
}

#[test]
fn the_files_say_what_changed_and_lead_to_a_design() {
    let workspace = Workspace::new();
    workspace
        .write("model.bnet", "V-ATPase, A & B & C\nX, A & !B | !A & B\n")
        .write("extra.sif", "D -1 V-ATPase\nE 1 A\n");
    workspace.write(
        "seen.tsv",
        format!(
            "{HEADER}first\t2\tA=1,B=0,C=0\t\tV-ATPase\tON\nsecond\t1\tA=0,B=1,C=1\tV-ATPase KO\tX\tOFF\n"
        ),
    );
    let printed = workspace.succeed("refine model.bnet seen.tsv --prior extra.sif");
    assert!(
        printed.contains("from 0.000 to 2.000, of 3") && printed.contains("A better model may exist"),
        "{printed}"
    );
    let [change] = &rows(&workspace.read("out/changes.csv"))[..] else { panic!() };
    let cells = ["species", "old", "gains", "loses", "worth", "changed"].map(|column| &change[column]);
    assert_eq!(cells, ["V-ATPase", "A and B and C", "first", "", "2", "1"]);
    assert!(workspace.read("out/refined.bnet").contains("\nV-ATPase, A | B | C\n"));
    assert_eq!(rows(&workspace.read("out/mismatches.csv"))[0]["id"], "second");
    let warnings = workspace.json("out/refine.json")["warnings"].to_string();
    assert!(
        warnings.contains("not used: D, E") && warnings.contains("not monotone or are too large: X"),
        "{warnings}"
    );
    assert!(workspace.read("out/report.html").contains("What is still missed"));

    // The data cannot tell whether B and C act alone.
    let models = rows(&workspace.read("out/models.csv")).len();
    workspace.succeed("design out/models.csv seen.tsv --dynamics attractors");
    let design = workspace.json("out/design.json");
    assert!(
        models > 1 && design["behaviors"] == models && design["pairs_separated"] == design["pairs"],
        "{design}"
    );
}

#[test]
fn a_faulty_configuration_is_refused() {
    let workspace = Workspace::new();
    workspace.write("model.bnet", "C, A & B\nD, C | A\n").write("seen.csv", "SET:A,SET:B,DV:C\n1,0,1\n");
    for (config, words) in [
        (r#"{"constraints": {"fixd": ["C"]}}"#, &["config.json", "fixd", "fixed"][..]),
        (r#"{"constraints": {"fixed": ["Z"]}}"#, &["`Z` is not known"]),
        (r#"{"edge_pool": [["A", "D", "-1"]]}"#, &["not 0 or 1"]),
        (r#"{"constraints": {"regulate": {"C": ["D"]}}}"#, &["`C` names `D`", "pool"]),
    ] {
        workspace
            .write("config.json", config)
            .refuse("refine model.bnet seen.csv --config config.json", words);
    }
}

/// Two like pathways, each with a loop in the prior. Only the first has it in truth.
fn planted_loop(seed: u64) -> Workspace {
    let truth = boolnet::read(b"S, S\nT, T\nA, S & !C\nB, A\nC, B\nX, T\nY, X\nZ, Y\n").unwrap();
    let species = |name: &str| truth.names().get(name).unwrap();
    let (mut random, mut table) =
        (oracle::random(seed), "TR:S,TR:T,TR:Bi,TR:Ci,TR:Yi,DA:ALL,DV:A,DV:B,DV:C,DV:X,DV:Z\n".to_owned());
    for cues in (0..5).map(|_| [false, true]).multi_cartesian_product() {
        let stimuli = ["S", "T"].iter().zip(&cues).map(|(name, &on)| (species(name), on));
        let inhibited = ["B", "C", "Y"]
            .iter()
            .zip(&cues[2..])
            .filter(|(_, on)| **on)
            .map(|(name, _)| (species(name), false));
        let activity = oracle::activity(&truth, &stimuli.chain(inhibited).collect_vec());
        // B is read above its inhibitor, where it follows A.
        let values = ["A", "A", "C", "X", "Z"]
            .map(|name| 0.2 + 0.6 * activity[species(name).index()] + random.random_range(-0.1..0.1));
        table +=
            &format!("{},10,{}\n", cues.iter().map(|&on| u8::from(on)).join(","), values.iter().join(","));
    }
    let workspace = Workspace::new();
    workspace
        .write("prior.sif", "S 1 A\nA 1 B\nB 1 C\nC -1 A\nT 1 X\nX 1 Y\nY 1 Z\nZ -1 X\n")
        .write("data.csv", table);
    workspace
}

#[test]
fn a_planted_loop_is_learned_and_a_decoy_is_not() {
    let workspace = planted_loop(0);
    workspace.succeed("refine prior.sif data.csv --runs 2");
    let edges = rows(&workspace.read("out/edges.csv"));
    let feedback = edges.iter().filter(|row| row["feedback"] == "1");
    let feedback =
        feedback.map(|row| (row["source"].as_str(), row["in_loop"].parse::<f64>().unwrap())).collect_vec();
    assert!(
        matches!(feedback[..], [("C", real), ("Z", decoy)] if real > 0.95 && decoy < 0.05),
        "{feedback:?}"
    );
    assert!(workspace.read("out/refined.bnet").contains("\nB, A\n"));

    // The noise has a variance of 0.0033. `run` has the same folds, and so the same baseline.
    let printed = workspace.succeed("run prior.sif data.csv --out acyclic");
    assert!(printed.contains("boolsieve refine"), "{printed}");
    let (loops, acyclic) = (workspace.json("out/refine.json"), workspace.json("acyclic/run.json"));
    let figure = |summary: &serde_json::Value, key: &str| summary[key].as_f64().unwrap();
    assert!(figure(&loops, "held_out_mse") < 0.005 && loops["verdict"] == "predictive", "{loops}");
    assert!(
        (figure(&loops, "baseline_mse") - figure(&acyclic, "baseline_mse")).abs() < 1e-9,
        "{loops} and {acyclic}"
    );

    (1..=2).for_each(|number| {
        _ = workspace.succeed(&format!("refine prior.sif data.csv --runs 2 --shard {number}/2 --out parts"))
    });
    workspace.succeed("merge parts --out parts");
    assert_eq!(workspace.read("parts/edges.csv"), workspace.read("out/edges.csv"));
    assert_eq!(workspace.json("parts/refine.json")["held_out_mse"], loops["held_out_mse"]);
}

#[test]
fn a_shortcut_makes_no_forward_edge_a_feedback() {
    // By way of T, B is nearer to a stimulus than A is. The loop through X and Y is closed by an activation.
    let workspace = planted_loop(0);
    workspace.write("prior.sif", "S 1 R\nR 1 A\nA 1 B\nT 1 B\nB 1 C\nC -1 A\nT -1 X\nX -1 Y\nY 1 X\nY 1 Z\n");
    workspace.succeed("refine prior.sif data.csv --runs 1 --no-cross-validation");
    let edges = rows(&workspace.read("out/edges.csv"));
    let feedback = edges.iter().filter(|row| row["feedback"] == "1");
    assert_eq!(feedback.map(|row| [&row["source"], &row["target"]]).collect_vec(), [["C", "A"], ["Y", "X"]]);
}
