//! Sensitivity, behaviours, and the loop of inferring and designing.

use boolsieve::formats::feedback::{models, rule_text};
use boolsieve::infer::{
    Change, Constraint, Dynamics, Holding, Search, SearchOptions, Space, classify, sensitivity,
};
use boolsieve::model::Species;
use boolsieve::model::feedback::{Condition, Conditions, Model};
use boolsieve::simulate::feedback::{Bins, Sampling, Scoring, simulate};
use boolsieve::{Context, design};
use itertools::Itertools;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::{infer, model, oracle, table, wynn};

#[test]
fn the_final_model_does_without_two_edges() {
    let model = model(&wynn("fifteen-final.booleannet"));
    let species = |name| model.names().resolve(name).unwrap();
    let conditions = table(&wynn("five-readouts.csv"), model.names());
    let found =
        sensitivity(&model, &conditions, &Scoring::default(), &Context::default()).unwrap().proved().unwrap();
    let response = |source, target| {
        let wanted = (species(target), Change::Drop(species(source)));
        found.effects.iter().find(|effect| (effect.species, effect.change) == wanted).unwrap().response
    };
    assert_eq!((found.p_score, response("AKTT308", "AKT"), response("PI3K", "PIP3")), (Some(0.0), 0.0, 0.0));
    assert!(response("MEK", "ERK") > 0.0);
    let kinds = found.effects.iter().counts_by(|effect| effect.change.kind());
    assert_eq!(["drop", "flip", "swap", "remove"].map(|kind| kinds[kind]), [21, 21, 8, 15]);
}

#[test]
fn each_change_is_scored_as_the_changed_model() {
    let model = model("A* = B and not C and (D or A)\nB* = not A or C or D\nC* = B");
    let conditions = table("SET:D,SET:C,DV:A,DV:B\n1,,0,1\n0,0,0.25,1\n1,0,1,1", model.names());
    let scoring = Scoring { rounds: Some(15), ..Scoring::default() };
    let found = sensitivity(&model, &conditions, &scoring, &Context::default()).unwrap().into_value();
    for effect in &found.effects {
        let (mut changed, mut conditions) = (model.clone(), conditions.clone());
        changed.set_rule(effect.species, effect.rule.clone());
        if effect.change == Change::Remove {
            conditions.rows.iter_mut().for_each(|row| row.held.push((effect.species, false)));
        }
        assert_eq!(effect.p_score, oracle::cost(&changed, &conditions, 15) as f64 / 24.0, "{effect:?}");
        let kind = found.effects.iter().filter(|other| other.change.kind() == effect.change.kind());
        assert_eq!(effect.response, effect.p_score / kind.map(|other| other.p_score).fold(0.0, f64::max));
    }
    let texts = |kind| {
        let effects = found.effects.iter().filter(|effect| effect.change.kind() == kind);
        effects
            .map(|effect| effect.rule.as_ref().map_or(String::new(), |rule| rule_text(rule, model.names())))
            .collect_vec()
    };
    let swaps = [
        "B or (not C and (D or A))",
        "(B and not C) or (D or A)",
        "B and not C and (D and A)",
        "(not A and C) or D",
        "not A or (C and D)",
    ];
    assert_eq!(texts("swap"), swaps);
    assert_eq!(
        [&texts("drop")[2], &texts("drop")[7], &texts("flip")[1]],
        ["B and not C and A", "", "B and C and (D or A)"]
    );
}

#[test]
fn behaviours_are_those_of_the_exact_levels() {
    let names = oracle::names(3);
    let rules = [[1, 2], [0, 2], [0, 1]].map(|regulators| oracle::all_rules(&regulators, 3));
    let networks = oracle::all_networks(&names, &rules).step_by(3).collect_vec();
    let mut ensemble = boolsieve::model::feedback::Ensemble::new(names.clone(), true);
    for network in &networks {
        let rules = names.species().map(|species| network.rule(species).cloned()).collect_vec();
        ensemble.push(1, |species| &rules[species.index()]);
    }
    let (holding, scoring) =
        (Holding { most: 1, species: None }, Scoring { rounds: Some(30), ..Scoring::default() });
    let found = classify(
        &ensemble,
        &table("DV:A\n1", &names),
        &holding,
        &Dynamics::Asynchronous(scoring),
        &Context::default(),
    )
    .unwrap()
    .into_value();
    assert_eq!(found.candidates.rows.len(), 7);
    let levels = |network| {
        found
            .candidates
            .rows
            .iter()
            .map(|row| oracle::level(oracle::exact(network, row, 30)[0]))
            .collect_vec()
    };
    let levels = networks.iter().map(levels).collect_vec();
    let distinct = levels.iter().unique().collect_vec();
    assert!(found.membership.iter().map(|&behavior| distinct[behavior]).eq(&levels));
}

#[test]
fn sampling_noise_is_no_difference() {
    // All three are fair coins, and the edge of a bin lies exactly on 0.5.
    let ensemble = models::read(b"A,B,p_score\nRandom,,0\nnot Random,,0\nB,Random,0\n").unwrap();
    let conditions = table("DV:A\n1", ensemble.names());
    for seed in 0..10 {
        let scoring = Scoring {
            seed,
            bins: Bins::new(&[0.2, 0.5, 0.6, 0.8]).unwrap(),
            rounds: Some(3),
            ..Scoring::default()
        };
        let found = classify(
            &ensemble,
            &conditions,
            &Holding { most: 0, species: None },
            &Dynamics::Asynchronous(scoring),
            &Context::default(),
        )
        .unwrap()
        .into_value();
        assert_eq!((found.representatives.len(), found.summary().undecided), (1, 1));
    }
}

/// A network with a ring of feedback, and a space in which each species has one decoy regulator.
fn plant(count: usize, seed: u64) -> (Model, Space) {
    let (mut random, names) = (oracle::random(seed), oracle::names(count));
    let (mut planted, mut space) = (Model::new(names.clone()), Space::unrestricted(&names).unwrap());
    for target in 0..count {
        let previous = (target + count - 1) % count;
        let other =
            (0..count).filter(|source| ![target, previous].contains(source)).choose(&mut random).unwrap();
        for source in (0..count).filter(|source| ![previous, other].contains(source)) {
            space.constrain(Species::new(target), Constraint::Forbid(Species::new(source), None)).unwrap();
        }
        let regulators = if target % 2 == 0 { &[previous][..] } else { &[previous, other] };
        let rules = oracle::all_rules(regulators, count);
        planted.set_rule(Species::new(target), rules[1..].choose(&mut random).unwrap().clone());
    }
    (planted, space)
}

/// The paper's validation: infer, design, simulate the planted network as designed, and repeat.
/// Gives the number of rounds that it took.
fn validate(count: usize, seed: u64) -> u64 {
    let (planted, space) = plant(count, seed);
    let context = Context::default();
    let mut data = Conditions { readouts: space.names().species().collect(), rows: Vec::new() };
    let hold = |(species, on)| Condition { held: vec![(Species::new(species), on)], ..Condition::default() };
    let mut proposed = (0..count).step_by(3).cartesian_product([false, true]).map(hold).collect_vec();
    for round in 1..=12 {
        let experiments = Conditions { readouts: Vec::new(), rows: proposed };
        let sampling = Sampling { replicates: Some(50_000), seed: round, ..Sampling::default() };
        for (row, course) in experiments
            .rows
            .iter()
            .zip(simulate(&planted, &experiments, &sampling, &context).unwrap().into_value().courses)
        {
            data.rows
                .push(Condition { expected: course.values.into_iter().map(Some).collect(), ..row.clone() });
        }
        let found = infer(
            &space,
            &data,
            Search::Exhaustive,
            &SearchOptions { max_models: 20, ..SearchOptions::default() },
        );
        assert_eq!((found.p_score, found.complete), (Some(0.0), true));
        let behaviors = classify(
            &found.models,
            &data,
            &Holding::default(),
            &Dynamics::Asynchronous(Scoring::default()),
            &context,
        )
        .unwrap()
        .into_value();
        if found.models.complete && behaviors.representatives.len() == 1 {
            assert!(
                (0..found.models.len())
                    .any(|member| oracle::meaning(&found.models.model(member)) == oracle::meaning(&planted))
            );
            return round;
        }
        let options =
            design::Options { objective: design::Objective::Pairs, max_experiments: 2, ..Default::default() };
        let designs = behaviors.design(&options, &context).unwrap().into_value();
        proposed = designs
            .first()
            .unwrap()
            .candidates()
            .map(|&candidate| behaviors.candidates.rows[candidate].clone())
            .collect();
    }
    panic!("{count} species, seed {seed}: more than one behaviour is left");
}

#[test]
fn the_loop_ends_with_the_planted_behaviour_of_3_and_5_species() {
    for count in [3, 5] {
        assert!((0..3).map(|seed| validate(count, seed)).max() > Some(1));
    }
}

#[test]
fn the_loop_ends_with_the_planted_behaviour_of_10_species() {
    assert!((0..2).map(|seed| validate(10, seed)).max() > Some(1));
}
