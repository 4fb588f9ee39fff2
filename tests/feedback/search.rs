//! The exhaustive and the genetic search.

use std::collections::BTreeMap;

use boolsieve::infer::{Constraint, Genetic, Inference, Search, SearchOptions, Space};
use boolsieve::model::Species;
use boolsieve::model::feedback::{Condition, Conditions, Model, Rule};
use boolsieve::simulate::feedback::{Scoring, score};
use boolsieve::{Context, Share};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::{infer, oracle, space, table, wynn};

fn p_score(model: &Model, conditions: &Conditions, scoring: &Scoring) -> f64 {
    score(model, conditions, scoring, &Context::default().single_threaded())
        .unwrap()
        .into_value()
        .p_score
        .unwrap()
}

fn models(found: &Inference) -> impl Iterator<Item = Model> {
    (0..found.models.len()).map(|member| found.models.model(member))
}

/// Each network of an unrestricted space is alone in scoring 0 on its own values, under every way
/// of holding all species but one.
fn assert_identified(species: usize, networks: usize) {
    let names = oracle::names(species);
    let rules = (0..species)
        .map(|own| oracle::all_rules(&(0..species).filter(|&other| other != own).collect_vec(), species));
    let rules = rules.collect_vec();
    let sets = names.species().combinations(species - 1);
    let held =
        sets.flat_map(|set| set.into_iter().map(|one| [(one, false), (one, true)]).multi_cartesian_product());
    let (held, space) = (held.collect_vec(), Space::unrestricted(&names).unwrap());
    assert_eq!(oracle::all_networks(&names, &rules).count(), networks);
    for planted in oracle::all_networks(&names, &rules) {
        let rows = held.iter().map(|held| {
            let row = Condition { held: held.clone(), ..Condition::default() };
            Condition { expected: oracle::exact(&planted, &row, 1).into_iter().map(Some).collect(), ..row }
        });
        let conditions = Conditions { readouts: names.species().collect(), rows: rows.collect() };
        let options = SearchOptions { search: Some(Search::Exhaustive), ..SearchOptions::default() };
        let context = Context::default().single_threaded();
        let found = boolsieve::infer::infer(&space, &conditions, &options, &context).unwrap().into_value();
        assert_eq!((found.p_score, &found.count), (Some(0.0), &1u8.into()));
        assert_eq!(oracle::meaning(&found.models.model(0)), oracle::meaning(&planted));
    }
}

#[test]
fn each_network_of_two_species_is_identified() {
    assert_identified(2, 9);
}

#[test]
fn each_network_of_three_species_is_identified() {
    assert_identified(3, 2197);
}

#[test]
fn nine_species_have_78_perfect_networks_and_then_390() {
    let space = space(&wynn("nine-prior.sif"));
    let names = space.names();
    let conditions = table(&wynn("three-readouts.csv"), &names);
    // Every network fits a readout that is held, so this lists the space.
    let everything = SearchOptions { max_models: 50_000, ..SearchOptions::default() };
    let all = infer(&space, &table("SET:ERK,DV:ERK\n1,1", &names), Search::Exhaustive, &everything);
    let scores =
        models(&all).map(|model| (p_score(&model, &conditions, &Scoring::default()) * 72.0).round() as u32);
    let scores: BTreeMap<u32, usize> = scores.counts().into_iter().collect();
    assert_eq!(scores.values().sum::<usize>(), 41_067);
    assert_eq!(scores.into_iter().take(2).collect_vec(), [(0, 78), (72 / 9, 390)]);
}

/// A small space with feedback, the rules of each species, and data that hide some species.
fn random_problem(seed: u64) -> (Space, Vec<Vec<Option<Rule>>>, Conditions) {
    let mut random = oracle::random(seed);
    let count = random.random_range(4..6);
    let names = oracle::names(count);
    let mut space = Space::unrestricted(&names).unwrap();
    let (mut rules, mut planted) = (Vec::new(), Model::new(names.clone()));
    let wide = (0..count).sample(&mut random, 6 - count);
    for target in names.species() {
        let regulators = (0..count).sample(&mut random, 1 + usize::from(wide.contains(&target.index())));
        for source in names.species() {
            let constraint =
                if regulators.contains(&source.index()) { Constraint::Allow } else { Constraint::Forbid };
            space.constrain(target, constraint(source, None)).unwrap();
        }
        let mut own = oracle::all_rules(&regulators, count);
        // Constraints can break the symmetry between a hidden species' on and off.
        if random.random_bool(0.15) {
            let (species, sign) = (Species::new(regulators[0]), boolsieve::model::Sign::Negative);
            space.constrain(target, Constraint::Forbid(species, Some(sign))).unwrap();
            own.retain(|rule| {
                !rule.iter().flat_map(Rule::regulators).any(|one| one.species == species && one.sign == sign)
            });
        } else if random.random_bool(0.1) {
            own = vec![Some(oracle::random_rule(&mut random, count, 1))];
            space.constrain(target, Constraint::Fix(own[0].clone())).unwrap();
        }
        planted.set_rule(target, own.choose(&mut random).unwrap().clone());
        rules.push(own);
    }
    let measured = random.random_range(1..3);
    let readouts = names.species().sample(&mut random, measured);
    let rows = (0..3).map(|_| {
        let row = oracle::random_condition(&mut random, 2);
        let values = oracle::exact(&planted, &row, 10);
        // Some values are wrong, so that the best score is not always 0.
        let value = |one: &Species| {
            Some(if random.random_bool(0.2) { random.random() } else { values[one.index()].min(1.0) })
        };
        Condition { expected: readouts.iter().map(value).collect(), ..row }
    });
    let rows = rows.collect();
    (space, rules, Conditions { readouts, rows })
}

#[test]
fn cuts_lose_nothing_on_small_spaces_with_feedback() {
    let mut imperfect = 0;
    for seed in 0..40 {
        let (space, rules, conditions) = random_problem(seed);
        let names = space.names();
        // Two rounds are too few for spreading, which must then be left out.
        let rounds = if seed % 8 == 0 { 2 } else { 10 };
        let best = oracle::all_networks(&names, &rules)
            .map(|model| (oracle::cost(&model, &conditions, rounds), model));
        let best = best.min_set_by_key(|(cost, _)| *cost);
        let options = SearchOptions {
            scoring: Scoring { rounds: Some(rounds), seed, ..Scoring::default() },
            ..SearchOptions::default()
        };
        let found = infer(&space, &conditions, Search::Exhaustive, &options);

        assert!(found.complete && found.models.complete);
        assert_eq!(
            found.p_score,
            Some(best[0].0 as f64 / (4 * conditions.measurements()) as f64),
            "seed {seed}"
        );
        assert_eq!(found.count, best.len().into(), "seed {seed}");
        let expected = best.iter().map(|(_, model)| oracle::meaning(model)).sorted().collect_vec();
        assert!(
            models(&found).map(|model| oracle::meaning(&model)).sorted().eq(expected.iter().cloned()),
            "seed {seed}"
        );
        for entry in &found.frequencies {
            let rule = oracle::truth_table(entry.rule.as_ref(), names.len());
            let having = expected.iter().filter(|meaning| meaning[entry.species.index()] == rule).count();
            assert!((entry.frequency - having as f64 / best.len() as f64).abs() < 1e-12, "seed {seed}");
        }
        assert!(
            (found.frequencies.iter().map(|entry| entry.frequency).sum::<f64>() - names.len() as f64).abs()
                < 1e-9
        );
        imperfect += usize::from(best[0].0 > 0);
    }
    assert!((5..35).contains(&imperfect), "{imperfect}");
}

#[test]
fn more_than_64_conditions_and_shares_change_nothing() {
    for seed in 0..10 {
        let (space, _, mut conditions) = random_problem(seed);
        let options = SearchOptions {
            max_models: 20,
            genetic: Genetic { population: 20, generations: 5, ..Genetic::default() },
            ..SearchOptions::default()
        };
        for search in [Search::Exhaustive, Search::Genetic] {
            let whole = infer(&space, &conditions, search, &options);
            conditions.rows = conditions.rows[..3].iter().flat_map(|row| vec![row.clone(); 50]).collect();
            let options = SearchOptions { search: Some(search), ..options.clone() };
            let part = |index| {
                boolsieve::infer::search(
                    &space,
                    &conditions,
                    &options,
                    Share::new(index, 4).unwrap(),
                    &Context::default(),
                )
                .unwrap()
            };
            let mut merged = part(3);
            (0..3).for_each(|index| merged.merge(part(index)).unwrap());
            let merged = merged.summarize().unwrap().into_value();
            assert_eq!(
                (merged.p_score, &merged.count, merged.complete),
                (whole.p_score, &whole.count, whole.complete)
            );
            assert_eq!(merged.frequencies, whole.frequencies);
            assert!(models(&merged).eq(models(&whole)));
            conditions.rows = conditions.rows.iter().step_by(50).cloned().collect();
        }
    }
}

#[test]
fn a_network_that_settles_through_feedback_is_kept() {
    let mut space = space(&wynn("fifteen-prior.sif"));
    let names = space.names();
    let hypothesis = crate::model(&wynn("fifteen-hypothesis.booleannet"));
    let rename = &mut |species| Rule::Species(names.resolve(hypothesis.names().name(species)).unwrap());
    let mut planted = Model::new(names.clone());
    for (species, rule) in hypothesis.rules() {
        let target = names.resolve(hypothesis.names().name(species)).unwrap();
        planted.set_rule(target, Some(rule.substitute(rename)));
        if !["TSC12", "mTORc1", "RAS"].contains(&names.name(target)) {
            space.constrain(target, Constraint::Fix(planted.rule(target).cloned())).unwrap();
        }
    }
    let conditions = table(&wynn("three-readouts.csv"), &names);
    let found = infer(&space, &conditions, Search::Exhaustive, &SearchOptions::default());
    let words = |model: &Model| {
        let text = |(_, rule)| boolsieve::formats::feedback::rule_text(rule, &names);
        model
            .rules()
            .map(text)
            .map(|text| text.replace("not ", "!").split(' ').sorted().join(" "))
            .collect_vec()
    };
    assert!(models(&found).map(|model| words(&model)).contains(&words(&planted)));

    let all =
        infer(&space, &table("SET:ERK,DV:ERK\n1,1", &names), Search::Exhaustive, &SearchOptions::default());
    assert_eq!(all.models.len(), 13 * 13 * 13);
    let uncut = models(&all).filter(|model| p_score(model, &conditions, &Scoring::default()) == 0.0);
    let (uncut, cut) = (uncut.collect_vec(), models(&found).collect_vec());
    assert!(cut.len() > 20);
    // Mirror images share one sample, so a value at the limit of doubt may be decided for only one of them.
    for disputed in uncut.iter().chain(&cut).filter(|model| !uncut.contains(model) || !cut.contains(model)) {
        let values = score(disputed, &conditions, &Scoring::default(), &Context::default())
            .unwrap()
            .into_value()
            .comparisons;
        let is_borderline = |value: f64| [0.2, 0.8].iter().any(|edge| (value - edge).abs() < 0.015);
        assert!(values.iter().any(|one| is_borderline(one.reading.value)), "{:?}", words(disputed));
    }
}

#[test]
fn the_genetic_search_finds_thousands_with_the_papers_settings() {
    let space = space(&wynn("fifteen-prior.sif"));
    let conditions = table(&wynn("five-readouts.csv"), &space.names());
    let successes = (0..5).filter(|&seed| {
        let (scoring, genetic) =
            (Scoring { seed, ..Scoring::default() }, Genetic { runs: 1, ..Genetic::default() });
        let found = infer(
            &space,
            &conditions,
            Search::Genetic,
            &SearchOptions { scoring, genetic, max_models: 30, ..SearchOptions::default() },
        );
        assert!(!found.complete && found.scored <= 40_000);
        let afresh = Scoring { seed: 99, ..Scoring::default() };
        assert!(models(&found).all(|model| Some(p_score(&model, &conditions, &afresh)) == found.p_score));
        found.p_score == Some(0.0) && found.count > 1000u32.into()
    });
    assert!(successes.count() >= 4);
}

#[test]
fn the_whole_space_of_fifteen_species() {
    let space = space(&wynn("fifteen-prior.sif"));
    let search = |name| {
        infer(&space, &table(&wynn(name), &space.names()), Search::Exhaustive, &SearchOptions::default())
    };
    // Spreading alone shows these many to score 0, and on five readouts no other kind is known.
    let (five, three) = (search("five-readouts.csv"), search("three-readouts.csv"));
    assert_eq!((five.p_score, five.complete, five.count), (Some(0.0), true, 2_830_464u32.into()));
    assert!(three.complete && three.p_score == Some(0.0) && three.count > 29_706_048u32.into());
    let conditions = table(&wynn("three-readouts.csv"), &space.names());
    let afresh = Scoring { seed: 99, ..Scoring::default() };
    // A value too near the edge of its level to be decided counts in the network's favour, and another
    // seed may just decide it. Nothing further from an edge may be wrong.
    for (model, &undecided) in models(&three).zip(&three.undecided).step_by(10) {
        let scored =
            score(&model, &conditions, &afresh, &Context::default().single_threaded()).unwrap().into_value();
        for missed in scored.comparisons.iter().filter(|comparison| comparison.difference() > 0.0) {
            let is_at = |edge: f64| (missed.reading.value - edge).abs() < 0.02;
            assert!(undecided > 0, "an unmarked network misses {missed:?}");
            assert!(missed.difference() == 0.25 && (is_at(0.2) || is_at(0.8)), "{missed:?}");
        }
    }
}
