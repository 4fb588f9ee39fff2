//! The library against the naive solver, on seeded random cases.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::panic::catch_unwind;
use std::sync::{Arc, Mutex};

use boolsieve::classify::classify;
use boolsieve::learn::edges::{self, Verdict};
use boolsieve::learn::{Bounds, Cutoff, Diagram, Error, Learned, Problem, Search, Thresholds, Tolerance};
use boolsieve::model::{ClauseId, Family};
use boolsieve::score::{Assessment, Score};
use boolsieve::validation::{Floor, survivors};
use boolsieve::{Context, prepare};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::cases::{names, random_case, thresholds};
use crate::naive::{Case, Clause, Known, Solution};

/// `BOOLSIEVE_CASES` asks for more, and has all of them verified.
const CASES: u64 = 5000;

/// The stages that only a shortcut reports.
const SHORTCUTS: [&str; 5] =
    ["solving acyclic cases", "tracing differences", "listing the fits", "guessing cores", "pairing signals"];

/// What the cases happened to cover, so that the test can tell that it was not idle.
type Seen = BTreeSet<&'static str>;

#[test]
fn learning_agrees_with_brute_force() {
    let cases = std::env::var("BOOLSIEVE_CASES").map_or(CASES, |cases| cases.parse().unwrap());
    let results: Vec<_> =
        (0..cases).into_par_iter().map(|seed| catch_unwind(|| check(seed)).or(Err(seed))).collect();
    let (seen, failed): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
    assert!(failed.is_empty(), "seeds {failed:?} fail; the first is {:?}", random_case(failed[0]).0);
    let counts = seen.into_iter().flatten().counts();
    let shortcuts = ["differences", "term gates"].into_iter().chain(SHORTCUTS);
    for kind in [
        "contradiction",
        "behaviors",
        "large",
        "partners",
        "refuted",
        "redundant",
        "unexplained",
        "gone",
        "feedback",
    ]
    .into_iter()
    .chain(shortcuts)
    {
        assert!(counts.get(kind) > Some(&50), "too few cases of `{kind}` in {counts:?}");
    }
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-9
}

fn check(seed: u64) -> Seen {
    let (case, mut random) = random_case(seed);
    let stages = Arc::new(Mutex::new(Seen::new()));
    let heard = Arc::clone(&stages);
    let context =
        if seed.is_multiple_of(4) { Context::default() } else { Context::default().single_threaded() };
    let context = context.with_progress(move |progress| {
        let shortcut = SHORTCUTS.into_iter().find(|&stage| stage == progress.stage);
        heard.lock().unwrap().extend(shortcut);
    });
    let context = if seed.is_multiple_of(10) || std::env::var_os("BOOLSIEVE_CASES").is_some() {
        context.verifying()
    } else {
        context
    };
    let all = case.solutions();
    let Some((rss, size)) = all.iter().map(|solution| (solution.rss, solution.size)).min() else {
        check_contradiction(&case, &context);
        return Seen::from(["contradiction"]);
    };
    let problem = case.problem_with(thresholds(seed)).unwrap();
    let catalog = problem.catalog();
    assert_eq!(
        names(catalog, &catalog.iter().map(|(id, _)| id).collect_vec()),
        case.candidates().keys().map(|clause| clause.name()).sorted().collect_vec()
    );
    assert!(Floor::new(&problem).total() <= rss);
    let mut seen = encodings(&case, thresholds(seed));
    check_unexplained(&case, &problem, &all, &context, &mut seen);

    // One search serves several tolerances, in any order.
    let mut search = Search::new(&problem);
    let mut families = Vec::new();
    for _ in 0..2 {
        let fit = *[0.0, 0.0, 0.02, 0.1, 0.5, 2.0, 1e6].choose(&mut random).unwrap();
        let tolerance = Tolerance::new(fit, *[0, 0, 1, 2, 3, 5, 50].choose(&mut random).unwrap());
        let learned = search.learn(tolerance, &context).unwrap();
        let optimum = learned.anchor.searched().unwrap().clone().proved().unwrap();
        assert_eq!(
            [(optimum.score.rss, optimum.score.size), (optimum.least_rss, optimum.least_size)],
            [(rss, size); 2]
        );
        let most = ((rss as f64 + rss as f64 * fit).floor() as u64, size + tolerance.size);
        let expected = all.iter().filter(|one| one.rss <= most.0 && one.size <= most.1).collect_vec();
        assert!(expected.iter().any(|one| one.names() == names(catalog, optimum.network.clauses())));
        check_edges(&case, &learned, [&all.iter().collect_vec(), &expected], &mut seen);
        let family = learned.family.proved().unwrap();
        families.push((check_family(&case, &family, &expected, &context, &mut seen), expected));
    }
    check_survivors(&case, &families[0], &families[1], &mut seen);

    // Absolute bounds need not admit the optimum, or anything.
    let [one, other] = [0, 1].map(|_| all.choose(&mut random).unwrap());
    let mut search = if seed.is_multiple_of(3) { Search::new(&problem) } else { search };
    let (family, expected) = if seed.is_multiple_of(2) {
        let mut search = search.around(Score { rss: other.rss, mse: other.mse, size: other.size });
        let family = search.learn(Cutoff { max_mse: Some(one.mse), ..Cutoff::default() }, &context);
        (family.unwrap().family, all.iter().filter(|solution| solution.mse <= one.mse + 1e-12).collect_vec())
    } else {
        let most = one.rss.saturating_sub(1);
        let family = search.family(Bounds::new(most, other.size), &context);
        (family.unwrap(), all.iter().filter(|solution| solution.rss <= most).collect_vec())
    };
    let expected = expected.into_iter().filter(|solution| solution.size <= other.size).collect_vec();
    check_family(&case, &family.proved().unwrap(), &expected, &context, &mut seen);
    seen.extend(stages.lock().unwrap().iter());
    seen
}

/// The encodings that `forced` switches on, as seen from the formula.
fn encodings(case: &Case, forced: Thresholds) -> Seen {
    let formula = |thresholds| {
        let mut text = Vec::new();
        case.problem_with(thresholds).unwrap().write_wcnf(&mut text).unwrap();
        text
    };
    let usual = Thresholds::default();
    let each = [
        ("differences", Thresholds { least_component: usual.least_component, ..forced }),
        ("term gates", Thresholds { max_table_inputs: usual.max_table_inputs, ..forced }),
    ];
    let own = formula(forced);
    each.into_iter().filter(|(_, without)| formula(*without) != own).map(|(kind, _)| kind).collect()
}

/// The statements that are blamed must contradict each other with no help from the rest.
fn check_contradiction(case: &Case, context: &Context) {
    let searched = case.problem().and_then(|problem| Search::new(&problem).optimum(context));
    let Err(Error::Prior(prepare::Error::Contradiction { required, forbidden })) = searched else {
        panic!("{searched:?}")
    };
    let options = case.options().clauses;
    let blamed = |all: &[Known], statements: &[_], named: &[_]| {
        all.iter()
            .zip(statements)
            .filter(|(_, own)| named.contains(*own))
            .map(|(known, _)| known.clone())
            .collect()
    };
    let core = Case {
        required: blamed(&case.required, &options.required, &required),
        forbidden: blamed(&case.forbidden, &options.forbidden, &forbidden),
        ..case.clone()
    };
    assert!(core.solutions().is_empty());
}

/// Gives the behaviours.
fn check_family(
    case: &Case,
    family: &Diagram,
    expected: &[&Solution],
    context: &Context,
    seen: &mut Seen,
) -> Family {
    let catalog = family.catalog();
    let by_name: BTreeMap<_, _> = expected.iter().map(|solution| (solution.names(), *solution)).collect();
    let mut visited = Vec::new();
    let _ = family.for_each(|clauses, score| {
        visited.push((names(catalog, clauses), score));
        ControlFlow::<()>::Continue(())
    });
    assert_eq!(visited.iter().map(|(names, _)| names).sorted().collect_vec(), by_name.keys().collect_vec());
    assert_eq!(family.count(), expected.len() as u128);

    let by_index = (0..).map_while(|index| family.get(index));
    let by_index = by_index.map(|(network, score)| (names(catalog, network.clauses()), score));
    assert_eq!(by_index.collect_vec(), visited);

    let listed = family.list(usize::MAX);
    let assessed = Assessment::new(&listed, &case.dataset(), case.options().discretization, context);
    let assessed = assessed.unwrap().proved().unwrap();
    for ((names, walked), scored) in visited.iter().zip_eq(&assessed.scores) {
        let Solution { rss, mse, size, .. } = *by_name[names];
        assert!([walked, scored].iter().all(|own| (own.rss, own.size) == (rss, size) && close(own.mse, mse)));
    }
    let mean = case.weighted_mse(&expected.iter().map(|solution| &solution.clauses[..]).collect_vec());
    for own in [family.weighted_mse(), assessed.weighted_mse] {
        assert!(own.map_or(expected.is_empty(), |own| close(own, mean)));
    }

    let mut holders = BTreeMap::<&String, BTreeSet<usize>>::new();
    for (index, names) in by_name.keys().enumerate() {
        for name in names {
            holders.entry(name).or_default().insert(index);
        }
    }
    let frequencies = family.frequencies(&Context::default()).proved().unwrap();
    assert_eq!(frequencies.len(), holders.len());
    for frequency in frequencies {
        let name = catalog.name(ClauseId::new(frequency.item));
        let own = &holders[&name];
        assert!(close(frequency.share, own.len() as f64 / expected.len() as f64));
        let rest: BTreeSet<_> = (0..expected.len()).filter(|index| !own.contains(index)).collect();
        for (partners, wanted) in [(frequency.inclusive, own), (frequency.exclusive, &rest)] {
            let tied =
                holders.iter().filter(|(other, set)| ***other != name && *set == wanted && !rest.is_empty());
            let partners = names(catalog, &partners.into_iter().map(ClauseId::new).collect_vec());
            assert_eq!(partners.iter().collect_vec(), tied.map(|(other, _)| *other).collect_vec());
            seen.extend(partners.first().map(|_| "partners"));
        }
    }

    let groups = expected.iter().into_group_map_by(|solution| case.roles.behavior(&solution.clauses));
    let first =
        |group: &[&&Solution]| group.iter().map(|solution| (solution.size, solution.names())).min().unwrap();
    let groups = groups.values().map(|group| (first(group), group.len() as u128)).sorted().collect_vec();
    let behaviors = family.behaviors(context).unwrap();
    for own in [&behaviors, &classify(&listed, &case.roles.setup(), context).unwrap().proved().unwrap()] {
        let own = own
            .members
            .iter()
            .map(|one| ((catalog.size(&one.network), names(catalog, one.network.clauses())), one.weight));
        assert_eq!(own.collect_vec(), groups);
    }
    seen.extend((groups.len() > 2).then_some("behaviors"));
    seen.extend((expected.len() > 30).then_some("large"));
    behaviors
}

fn check_edges(case: &Case, learned: &Learned, [all, expected]: [&[&Solution]; 2], seen: &mut Seen) {
    let (Learned { problem, bounds, .. }, family) = (learned, learned.family.value());
    let context = Context::default().single_threaded();
    let support = edges::support(problem, family, family.frequencies(&context).value(), &context).unwrap();
    let support = edges::explain(learned, &support, &context);
    for (index, (edge, own)) in case.edges.iter().zip_eq(support.proved().unwrap()).enumerate() {
        let having = expected.iter().filter(|solution| solution.edges.contains(edge)).count();
        let least =
            all.iter().filter(|solution| solution.edges.contains(edge)).map(|solution| solution.rss).min();
        let (verdict, kind) = match least {
            _ if having > 0 => (Verdict::Used, "used"),
            _ if case.forbidden.contains(&Known::Edge(edge.clone())) => (Verdict::Forbidden, "forbidden"),
            None => (Verdict::Untestable, "untestable"),
            Some(least_rss) if least_rss > bounds.rss && closes_loop(problem, index, expected) => {
                (Verdict::Feedback, "feedback")
            }
            Some(least_rss) if least_rss > bounds.rss => (Verdict::Refuted { least_rss }, "refuted"),
            Some(least_rss) => (Verdict::Redundant { least_rss }, "redundant"),
        };
        assert_eq!(own.verdict, verdict, "{edge:?}");
        assert!(close(own.frequency, having as f64 / expected.len() as f64));
        seen.insert(kind);
    }
}

/// Whether every usable clause that stands for the edge at `index` has a regulator that `family` puts
/// downstream of its target.
fn closes_loop(problem: &Problem, index: usize, family: &[&Solution]) -> bool {
    let clauses: BTreeSet<&Clause> = family.iter().flat_map(|solution| &solution.clauses).collect();
    let (candidates, names) = (problem.candidates(), problem.catalog().names());
    candidates.usable().filter(|&id| candidates.origins(id).contains(&index)).all(|id| {
        let closing = &problem.catalog()[id];
        let mut downstream = BTreeSet::from([names.name(closing.target)]);
        for clause in clauses.iter().cycle().take(clauses.len().pow(2)) {
            if clause.regulators.iter().any(|(name, _)| downstream.contains(name.as_str())) {
                downstream.insert(&clause.target);
            }
        }
        closing.regulators.iter().any(|regulator| downstream.contains(names.name(regulator.species)))
    })
}

fn check_unexplained(case: &Case, problem: &Problem, all: &[Solution], context: &Context, seen: &mut Seen) {
    let mut expected = Vec::new();
    for (experiment, row) in case.rows.iter().enumerate() {
        let predictions =
            all.iter().map(|solution| case.roles.predict(&solution.clauses, &row.cues)).collect_vec();
        let is_missed = |readout: usize, value: f64| {
            predictions.iter().all(|on| (f64::from(on[readout]) - value).abs() > 0.5)
        };
        let missed = row
            .values
            .iter()
            .enumerate()
            .filter(|(readout, value)| value.is_some_and(|value| is_missed(*readout, value)));
        expected.extend(missed.map(|(readout, _)| (experiment, readout)));
    }
    let own = edges::unexplained(problem, context).unwrap().proved().unwrap();
    assert_eq!(own.iter().map(|one| (one.experiment, one.readout)).collect_vec(), expected);
    seen.extend(expected.first().map(|_| "unexplained"));
}

fn check_survivors(
    case: &Case,
    earlier: &(Family, Vec<&Solution>),
    later: &(Family, Vec<&Solution>),
    seen: &mut Seen,
) {
    let present: BTreeSet<_> =
        later.1.iter().map(|solution| case.roles.behavior(&solution.clauses)).collect();
    let expected = earlier.0.members.iter().map(|member| {
        let own = names(&earlier.0.catalog, member.network.clauses());
        let solution = earlier.1.iter().find(|solution| solution.names() == own).unwrap();
        present.contains(&case.roles.behavior(&solution.clauses))
    });
    let own =
        survivors(&earlier.0, &later.0, &case.roles.setup(), &Context::default()).unwrap().proved().unwrap();
    assert_eq!(own, expected.collect_vec());
    seen.extend(own.contains(&false).then_some("gone"));
}
