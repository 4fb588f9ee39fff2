//! Values and scores.

use boolsieve::Context;
use boolsieve::model::feedback::{Condition, Conditions, Model};
use boolsieve::simulate::feedback::{
    Bins, Course, Evidence, Sampling, Score, Scoring, Updates, score, simulate,
};
use itertools::Itertools;

use crate::{model, oracle, rows, table, wynn};

fn run(model: &Model, condition: &Condition, sampling: &Sampling) -> Course {
    let conditions = Conditions { readouts: Vec::new(), rows: vec![condition.clone()] };
    simulate(model, &conditions, sampling, &Context::default()).unwrap().proved().unwrap().courses.remove(0)
}

fn sampling(replicates: usize, rounds: usize) -> Sampling {
    Sampling { replicates: Some(replicates), rounds: Some(rounds), ..Sampling::default() }
}

fn score_all(model: &Model, condition: &Condition, scoring: &Scoring) -> Score {
    let row = Condition { expected: vec![Some(0.0); model.names().len()], ..condition.clone() };
    let conditions = Conditions { readouts: model.names().species().collect(), rows: vec![row] };
    score(model, &conditions, scoring, &Context::default()).unwrap().proved().unwrap()
}

/// Within five standard errors, and the rounding of a published figure.
#[track_caller]
fn assert_near(sampled: &[f64], truth: &[f64], replicates: usize) {
    for (value, truth) in sampled.iter().zip_eq(truth) {
        let error = (truth * (1.0 - truth)).max(1e-3).sqrt() / (replicates as f64).sqrt();
        assert!((value - truth).abs() <= 5.0 * error + 1e-6, "{value} is not {truth}, in {sampled:?}");
    }
}

#[test]
fn three_species_match_their_exact_probabilities() {
    // For every network of 3 species in Wynn et al. 2018, the exact probabilities after 100 rounds.
    let reference = rows(include_str!("three-species-exact.csv"));
    assert_eq!(reference.len(), 2197);
    for (row, seed) in reference.iter().zip(0..) {
        let rules = ["A", "B", "C"].map(|name| (name, &row[&format!("rule_{name}")]));
        let rules = rules
            .iter()
            .filter(|(_, rule)| !rule.is_empty())
            .map(|(name, rule)| format!("{name}* = {rule}\n"));
        let model = model(&format!("A = Random\nB = Random\nC = Random\n{}", rules.format("")));
        let truth = ["P(A)", "P(B)", "P(C)"].map(|column| row[column].parse::<f64>().unwrap());
        assert_near(
            &run(&model, &Condition::default(), &Sampling { seed, ..sampling(1500, 100) }).values,
            &truth,
            1500,
        );
        let solved =
            score_all(&model, &Condition::default(), &Scoring { rounds: Some(100), ..Scoring::default() });
        for (comparison, truth) in solved.comparisons.iter().zip_eq(truth) {
            assert!((comparison.reading.value - truth).abs() < 1e-4, "{row:?}: {comparison:?}");
        }
    }
}

#[test]
fn replicates_decide_a_race_independently() {
    let race = model("A = False\nB = False\nA* = not B\nB* = not A");
    let values = (0..400)
        .map(|seed| run(&race, &Condition::default(), &Sampling { seed, ..sampling(100, 5) }).values[0]);
    let values = values.collect_vec();
    assert_near(&[values.iter().sum::<f64>() / 400.0], &[0.5], 40_000);
    // Lanes that shared an order would spread the shares far wider than a binomial's 0.25 / 100.
    let variance = values.iter().map(|value| (value - 0.5).powi(2)).sum::<f64>() / 400.0;
    assert!((0.0018..0.0033).contains(&variance), "{variance}");
}

#[test]
fn random_models_match_every_order_listed() {
    for seed in 0..150 {
        let mut random = oracle::random(seed);
        let (model, condition) =
            (oracle::random_model(&mut random, 5), oracle::random_condition(&mut random, 3));
        // Too few rounds for spreading to come true, and enough.
        for rounds in [1, 2, 12] {
            let truth = oracle::exact(&model, &condition, rounds);
            assert_near(
                &run(&model, &condition, &Sampling { seed, ..sampling(8000, rounds) }).values,
                &truth,
                8000,
            );
            let solved =
                score_all(&model, &condition, &Scoring { rounds: Some(rounds), ..Scoring::default() });
            for (comparison, truth) in solved.comparisons.iter().zip_eq(truth) {
                assert!(
                    (comparison.reading.value - truth).abs() < 1e-9,
                    "seed {seed}: {comparison:?}, not {truth}"
                );
            }
        }
    }
}

#[test]
fn larger_models_match_a_plain_simulation() {
    for seed in 0..8 {
        let mut random = oracle::random(seed);
        let (model, condition) =
            (oracle::random_model(&mut random, 24), oracle::random_condition(&mut random, 8));
        let truth = oracle::sample(&model, &condition, 25, 3000);
        let course = run(&model, &condition, &Sampling { trajectory: true, ..sampling(30_000, 25) });
        assert_near(&course.values, &truth, 2000);
        assert_near(&course.trajectory[1], &oracle::sample(&model, &condition, 1, 3000), 2000);
        assert_eq!(run(&model, &condition, &sampling(30_000, 25)).values, course.values);
    }
}

#[test]
fn spreading_decides_only_what_every_order_reaches() {
    let mut decided = 0;
    for seed in 0..200 {
        let mut random = oracle::random(seed);
        let (model, condition) =
            (oracle::random_model(&mut random, 5), oracle::random_condition(&mut random, 5));
        let readings = score_all(&model, &condition, &Scoring::default()).comparisons;
        for (one, value) in readings.iter().zip_eq(oracle::exact(&model, &condition, 5)) {
            if one.reading.evidence == Evidence::Spreading {
                assert!((value - one.reading.value).abs() < 1e-9);
                decided += 1;
            }
        }
        decided -= condition.held.len();
    }
    assert!(decided > 100, "{decided}");
}

#[test]
fn a_decided_species_can_trip_a_switch_on_its_way() {
    let latch = model("B* = not A\nC* = C or B");
    let condition = &table("SET:A\n1", latch.names()).rows[0];
    let c = latch.names().resolve("C").unwrap().index();
    // C starts on in half the replicates. In a quarter of the rest, B starts on and goes after C.
    assert_eq!(score_all(&latch, condition, &Scoring::default()).comparisons[c].reading.value, 0.625);
    assert_near(&run(&latch, condition, &sampling(20_000, 10)).values[c..=c], &[0.625], 20_000);
}

#[test]
fn start_values_coins_and_modes() {
    let values = |text, updates, rounds| {
        run(&model(text), &Condition::default(), &Sampling { updates, ..sampling(20_000, rounds) }).values
    };
    let shared = "A = B = Random\nC = not A\nD* = A and B\nE* = A and C\nF* = Random and Random";
    assert_near(&values(shared, Updates::Asynchronous, 3), &[0.5, 0.5, 0.5, 0.5, 0.0, 0.25], 20_000);
    // A fresh coin in every round, and not one for the replicate.
    assert_near(&values("A = False\nA* = A or Random", Updates::Asynchronous, 3), &[0.875], 20_000);
    let chain = "A = True\nB = C = D = False\n1: B* = A\n2: C* = B\n2: D* = C";
    assert_eq!(values(chain, Updates::Synchronous, 2), [1.0, 1.0, 1.0, 0.0]);
    assert_near(&values(chain, Updates::Ranked, 1), &[1.0, 1.0, 1.0, 0.5], 20_000);
    assert_near(&values(chain, Updates::Asynchronous, 1), &[1.0, 1.0, 0.5, 1.0 / 6.0], 20_000);
}

#[test]
fn values_that_still_move_are_named() {
    let model = model("A* = not A\nB* = C\nD* = B");
    let unsettled = |rounds| run(&model, &Condition::default(), &sampling(100, rounds)).unsettled;
    assert_eq!(unsettled(1).iter().map(|&species| model.names().name(species)).join(""), "AD");
    assert_eq!(unsettled(2).iter().map(|&species| model.names().name(species)).join(""), "A");
}

#[test]
fn bins_put_edges_nearer_the_middle() {
    let levels = [0.0, 0.19, 0.2, 0.39, 0.4, 0.6, 0.61, 0.8, 0.81, 1.0]
        .map(|value| Bins::default().level(value).index());
    assert_eq!(levels, [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]);
    assert!(Bins::new(&[0.2, 0.2, 0.6, 0.8]).is_err() && Bins::new(&[0.1, 0.2, 0.6, f64::NAN]).is_err());
}

#[test]
fn a_value_on_an_edge_is_undecided_and_no_mismatch() {
    let coin = model("A* = Random");
    let conditions = table("DV:A\n0.3\n0.55\n1", coin.names());
    let scoring = Scoring { bins: Bins::new(&[0.2, 0.5, 0.6, 0.8]).unwrap(), ..Scoring::default() };
    let score = score(&coin, &conditions, &scoring, &Context::default()).unwrap().proved().unwrap();
    assert_eq!(score.comparisons.iter().map(|one| one.difference()).collect_vec(), [0.0, 0.0, 0.5]);
    let reading = score.comparisons[0].reading;
    assert_eq!(
        (reading.levels.to_string().as_str(), reading.evidence),
        ("0.25 to 0.5", Evidence::Sample(65_536))
    );
}

#[test]
fn the_papers_models_have_its_scores() {
    let scored = |name: &str, conditions: &str, seed| {
        let model = model(&wynn(&format!("{name}.booleannet")));
        let conditions = table(&wynn(conditions), model.names());
        let score = score(&model, &conditions, &Scoring { seed, ..Scoring::default() }, &Context::default())
            .unwrap()
            .into_value();
        let wrong = score.comparisons.iter().filter(|one| one.difference() > 0.0);
        let wrong = wrong.map(|one| {
            format!("{} {}", model.names().name(one.species), conditions.rows[one.condition].name)
        });
        (format!("{:.3}", score.p_score.unwrap()), wrong.format(", ").to_string())
    };
    for seed in 0..10 {
        assert_eq!(scored("nine-hypothesis", "three-readouts.csv", seed).0, "0.000");
        assert_eq!(scored("fifteen-hypothesis", "three-readouts.csv", seed).0, "0.000");
        assert_eq!(scored("fifteen-raf-feedback", "three-readouts.csv", seed).0, "0.083");
        assert_eq!(scored("fifteen-final", "five-readouts.csv", seed).0, "0.000");
        let expected = ("0.100".to_owned(), "TSC12 control, TSC12 LY, TSC12 PD".to_owned());
        assert_eq!(scored("fifteen-hypothesis", "five-readouts.csv", seed), expected);
    }
}
