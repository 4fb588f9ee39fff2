//! What must hold of any case, with no second solver to ask.

use std::collections::BTreeSet;

use boolsieve::Context;
use boolsieve::classify::classify;
use boolsieve::formats::networks;
use boolsieve::learn::{Search, Thresholds, Tolerance};
use boolsieve::model::Setup;
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use crate::cases::{larger_case, names, random_case, thresholds};
use crate::naive::{Case, Row, is_gate};

/// Cases without prior knowledge, which always have a family.
fn cases() -> impl Iterator<Item = (Case, crate::cases::Random)> {
    let cases = (1_000_000..1_000_120).map(random_case);
    cases.map(|(case, random)| (Case { required: Vec::new(), forbidden: Vec::new(), ..case }, random))
}

/// The networks, in the order in which they are listed.
fn family(case: &Case, fit: f64, size: usize, context: &Context) -> Vec<Vec<String>> {
    let problem = case.problem().unwrap();
    let family =
        Search::new(&problem).learn(Tolerance::new(fit, size), context).unwrap().family.proved().unwrap();
    family
        .list(usize::MAX)
        .members
        .iter()
        .map(|member| names(problem.catalog(), member.network.clauses()))
        .collect()
}

#[test]
fn order_names_and_threads_change_nothing() {
    for (mut case, mut random) in cases() {
        let listed = family(&case, 0.3, 2, &Context::default());
        assert_eq!(family(&case, 0.3, 2, &Context::default().single_threaded()), listed);

        case.rows.shuffle(&mut random);
        case.edges.shuffle(&mut random);
        // A common suffix keeps the order of the names, by which caspo compresses.
        let roles = &mut case.roles;
        let lists = [&mut roles.stimuli, &mut roles.inhibitors, &mut roles.readouts, &mut roles.always_on];
        let ends = case.edges.iter_mut().flat_map(|(source, _, target)| [source, target]);
        let species =
            lists.into_iter().flatten().chain(ends).filter(|name| !name.to_lowercase().starts_with("and"));
        species.for_each(|name| name.push('#'));
        let renamed = family(&case, 0.3, 2, &Context::default());
        let restored = renamed
            .iter()
            .map(|network| network.iter().map(|name| name.replace('#', "")).sorted().collect_vec());
        assert_eq!(restored.sorted().collect_vec(), listed.into_iter().sorted().collect_vec());
    }
}

/// The least RSS and size, and each behaviour as a truth table with its count of networks.
fn answer(case: &Case, thresholds: Thresholds, context: &Context) -> (u64, usize, Vec<(Vec<bool>, u128)>) {
    let problem = case.problem_with(thresholds).unwrap();
    let learned = Search::new(&problem).learn(Tolerance::new(0.01, 0), context).unwrap();
    let behaviors = learned.family.proved().unwrap().behaviors(context).unwrap();
    let candidates = case.candidates();
    let tables = behaviors.members.iter().map(|member| {
        let own = names(problem.catalog(), member.network.clauses());
        let clauses = candidates.keys().filter(|clause| own.contains(&clause.name())).cloned().collect_vec();
        (case.roles.behavior(&clauses), member.weight)
    });
    (learned.anchor.score().rss, learned.anchor.score().size, tables.sorted().collect())
}

/// `BOOLSIEVE_CASES` asks for more cases.
#[test]
fn hidden_names_and_shortcuts_change_no_answer_of_larger_cases() {
    let cases = std::env::var("BOOLSIEVE_CASES").map_or(300, |cases| cases.parse().unwrap());
    (0..cases).into_par_iter().for_each(|seed| {
        let (mut case, mut random) = larger_case(seed);
        let context = Context::default().single_threaded().verifying();
        let expected = answer(&case, Thresholds::default(), &context);

        let setup = case.roles.setup();
        let ends = case.edges.iter().flat_map(|edge| [edge.0.clone(), edge.2.clone()]).unique();
        let hidden = ends.filter(|name| !is_gate(name) && !setup.species().contains(name)).collect_vec();
        let mut shuffled = hidden.clone();
        shuffled.shuffle(&mut random);
        for name in case.edges.iter_mut().flat_map(|(source, _, target)| [source, target]) {
            if let Some(at) = hidden.iter().position(|own| own == name) {
                name.clone_from(&shuffled[at]);
            }
        }
        case.edges.shuffle(&mut random);
        assert_eq!(answer(&case, thresholds(seed), &context), expected, "seed {seed}");
    });
}

#[test]
fn a_limit_on_work_stops_at_the_same_place_on_any_number_of_threads() {
    let mut proved = Vec::new();
    for (seed, ticks) in (0..40).cartesian_product([300_000, 3_000_000, 30_000_000]) {
        let (problem, outer) = (larger_case(seed).0.problem().unwrap(), Context::default());
        let [one, many] = [outer.clone().single_threaded(), outer.clone()].map(|context| {
            let context = context.with_work_limit(ticks);
            let learned = Search::new(&problem).learn(Tolerance::new(0.02, 1), &context).unwrap();
            let members = learned.family.value().list(1000).members;
            (learned.family.is_proved(), learned.anchor.score(), members, context.work_left())
        });
        assert_eq!(one, many);
        assert_eq!(outer.check(), Ok(()));
        proved.push(one.0);
    }
    assert!(proved.iter().counts().values().all(|&count| (20..=100).contains(&count)), "{proved:?}");
}

#[test]
fn a_wider_tolerance_gives_a_superset() {
    for (case, _) in cases() {
        let ladder = [(0.0, 0), (0.1, 0), (0.1, 2), (1.0, 2)];
        let families =
            ladder.map(|(fit, size)| BTreeSet::from_iter(family(&case, fit, size, &Context::default())));
        assert!(families.iter().tuple_windows().all(|(narrow, wide)| narrow.is_subset(wide)));
    }
}

#[test]
fn complete_data_without_noise_give_back_the_planted_behavior() {
    for (mut case, mut random) in cases() {
        let truth = case.solutions().choose(&mut random).unwrap().clauses.clone();
        let cues = case.rows[0].cues.len();
        let perturbations =
            (0..1_u32 << cues).map(|bits| (0..cues).map(|cue| bits >> cue & 1 == 1).collect_vec());
        let values =
            |cues: &[bool]| case.roles.predict(&truth, cues).into_iter().map(|on| Some(on.into())).collect();
        case.rows = perturbations.map(|cues| Row { values: values(&cues), cues }).collect();
        let candidates = case.candidates();
        for network in family(&case, 0.0, 3, &Context::default()) {
            let clauses =
                candidates.keys().filter(|clause| network.contains(&clause.name())).cloned().collect_vec();
            assert_eq!(case.roles.behavior(&clauses), case.roles.behavior(&truth));
        }
    }
}

/// No table can hold 40 cues, and no sample meets the one perturbation that tells these apart.
#[test]
fn behaviors_are_exact_past_the_reach_of_truth_tables() {
    let stimuli = (0..40).map(|index| format!("s{index}")).collect_vec();
    let all = |range: std::ops::Range<usize>| stimuli[range].join("+");
    let none = stimuli.iter().map(|name| format!("x<-!{name}")).collect_vec();
    let groups = [
        // The AND of all: directly, in two halves, and by De Morgan's law.
        vec![format!("r<-{}", all(0..40))],
        vec![format!("x<-{}", all(0..20)), format!("y<-{}", all(20..40)), "r<-x+y".into()],
        [none, vec!["r<-!x".into()]].concat(),
        // All but the last: directly, and by cases.
        vec![format!("r<-{}", all(0..39))],
        vec![format!("r<-{}", all(0..40)), format!("r<-{}+!s39", all(0..39))],
        // Never: with no clause, and by contradiction.
        vec![],
        vec![format!("x<-{}", all(0..40)), "r<-x+!s7".into()],
        vec![format!("r<-{}+!s39", all(0..39))],
    ];
    let header = groups.iter().flatten().unique().collect_vec();
    let row = |(network, index): (&Vec<String>, u32)| {
        format!("{},{}", header.iter().map(|clause| u8::from(network.contains(clause))).join(","), 1 << index)
    };
    let text =
        format!("{},networks\n{}\n", header.iter().join(","), groups.iter().zip(0..).map(row).join("\n"));
    let setup = Setup::new(stimuli, Vec::new(), vec!["r".into()]).unwrap();
    let behaviors =
        classify(&networks::read(text.as_bytes()).unwrap(), &setup, &Context::default().verifying());
    let weights = behaviors
        .unwrap()
        .proved()
        .unwrap()
        .members
        .iter()
        .map(|member| member.weight)
        .sorted()
        .collect_vec();
    assert_eq!(weights, [0b111, 0b1_1000, 0b110_0000, 0b1000_0000]);
}
