//! Tables of graded responses, which can be made harder and larger than networks make them.

use std::collections::BTreeSet;

use boolsieve::design::{Designs, Method, Objective, Options, Responses};
use boolsieve::{Context, Outcome};
use itertools::Itertools;
use rand::RngExt;

use crate::random::seeded;

/// The level of each readout of each behaviour.
type Levels = Vec<Vec<Option<u8>>>;

/// For each candidate, its two counts and its levels.
struct Table(Vec<([u32; 2], Levels)>);

impl Table {
    fn random(seed: u64, behaviors: usize, candidates: usize, readouts: usize, busy: f64) -> Self {
        let random = &mut seeded(seed);
        let mut candidate = || {
            let mut level = || {
                (!random.random_bool(0.02))
                    .then(|| if random.random_bool(busy) { random.random_range(0..5) } else { 2 })
            };
            let levels: Vec<_> = (0..behaviors).map(|_| (0..readouts).map(|_| level()).collect()).collect();
            ([random.random_range(0..2), random.random_range(0..2)], levels)
        };
        let mut rows = (0..candidates - 2).map(|_| candidate()).collect_vec();
        // A twin, and a near twin in which two behaviours have changed places.
        rows.extend_from_within(..2);
        rows[0].1.swap(0, 1);
        Self(rows)
    }

    fn design(&self, options: &Options, context: &Context) -> Outcome<Designs<usize>> {
        let levels = &self.0[0].1;
        let mut responses = Responses::new(&vec![1; levels.len()], levels[0].len(), options).unwrap();
        for (index, (counts, levels)) in self.0.iter().enumerate() {
            responses.add(index, *counts, |behavior, readout| levels[behavior][readout]);
        }
        responses.design(context)
    }

    fn best(&self, options: &Options) -> Vec<Vec<usize>> {
        let distances = self.0.iter().map(|(_, levels)| {
            let differ = |(one, other): (&Option<u8>, &Option<u8>)| {
                u8::from(one.is_some() && other.is_some() && one != other)
            };
            let later = |one: usize| {
                levels[one + 1..]
                    .iter()
                    .map(move |other| levels[one].iter().zip(other).map(differ).sum::<u8>())
            };
            (0..levels.len()).flat_map(later).collect_vec()
        });
        let distances = distances.collect_vec();
        let totals = distances
            .iter()
            .map(|own| own.iter().map(|&distance| i64::from(distance)).sum::<i64>())
            .collect_vec();
        let needed = options.redundancy.get();
        // Only the pairs that the first experiment leaves open need a closer look.
        let open = distances
            .iter()
            .map(|own| own.iter().positions(|&distance| distance < needed).collect_vec())
            .collect_vec();
        let designs = (1..=options.max_experiments).flat_map(|size| (0..self.0.len()).combinations(size));
        let scored = designs.filter_map(|chosen| {
            let is_missed =
                |&&pair: &&usize| chosen.iter().map(|&one| distances[one][pair]).sum::<u8>() < needed;
            let missed = open[chosen[0]].iter().filter(is_missed).count();
            let counts = [0, 1].map(|kind| chosen.iter().map(|&one| self.0[one].0[kind]).sum::<u32>());
            let score = (missed, chosen.len(), -chosen.iter().map(|&one| totals[one]).sum::<i64>(), counts);
            let valid = missed == 0 || (options.objective == Objective::Pairs && missed < distances[0].len());
            valid.then_some((score, chosen))
        });
        scored.min_set_by_key(|(score, _)| *score).into_iter().map(|(_, chosen)| chosen).sorted().collect()
    }

    /// The best designs, which must be the same, in the same order, whichever method is asked for.
    fn by_each_method(&self, options: &Options, seed: u64) -> Vec<Vec<usize>> {
        let [usual, by_solver, by_branching] =
            [None, Some(Method::Sat), Some(Method::BranchAndBound)].map(|method| {
                let options = Options { method, ..options.clone() };
                let designs = self.design(&options, &Context::default().verifying()).proved().unwrap();
                let is_plain = options.objective == Objective::Differences && options.redundancy.get() == 1;
                if is_plain && method.is_some() && designs.first().is_some() {
                    assert_eq!(designs.method(), method, "seed {seed}");
                }
                designs.iter().map(|design| design.candidates().copied().collect_vec()).collect_vec()
            });
        assert_eq!((&usual, &usual), (&by_solver, &by_branching), "seed {seed}");
        usual
    }

    /// Any two of three candidates tell apart the three behaviours of each of `triples`, which leaves
    /// three ways for each triple. A further readout shows the triple.
    fn of_triples(triples: usize) -> Self {
        let candidate = |odd: usize| {
            let levels = (0..3 * triples)
                .map(|own| vec![(own / 3 == odd / 3).then_some(u8::from(own == odd)), Some((own / 3) as u8)]);
            ([0, 0], levels.collect())
        };
        Self((0..3 * triples).map(candidate).collect())
    }

    fn check(&self, seed: u64, max_experiments: usize) -> bool {
        let options = Options {
            objective: [Objective::Differences, Objective::Pairs][seed as usize % 2],
            redundancy: [1, 1, 2, 1, 3][seed as usize % 5].try_into().unwrap(),
            max_experiments,
            ..Options::default()
        };
        let found = self.by_each_method(&options, seed).into_iter();
        let found = found.map(|design| design.into_iter().sorted().collect_vec()).sorted().collect_vec();
        assert_eq!(found, self.best(&options), "seed {seed}");
        !found.is_empty()
    }
}

#[test]
fn deep_covers_of_graded_responses_agree_with_brute_force() {
    let solved = (0..200).filter(|&seed| {
        Table::random(seed, 6 + seed as usize % 9, 14, 2, 0.2).check(seed, 3 + seed as usize % 7)
    });
    assert!(solved.count() > 100);
}

#[test]
fn behaviors_too_many_to_take_every_pair_at_once_agree_with_brute_force() {
    let solved =
        (0..20).filter(|&seed| Table::random(seed, 200, 11, 3, 0.8).check(seed, 2 + seed as usize % 3 * 2));
    assert!(solved.count() > 10);
}

#[test]
fn covers_with_enough_choice_for_the_costly_bound_agree_with_brute_force() {
    assert!((0..16).filter(|&seed| Table::random(seed, 24, 24, 2, 0.45).check(seed, 5)).count() > 8);
}

#[test]
fn more_readouts_than_a_word_holds_agree_with_brute_force() {
    assert!((0..10).filter(|&seed| Table::random(seed, 9, 9, 70, 0.005).check(seed, 5)).count() > 4);
}

#[test]
fn the_methods_agree_on_tables_beyond_brute_force() {
    let mut tied = 0;
    for seed in 0..150 {
        let mut table = Table::random(seed, 6 + seed as usize % 7, 40, 1, 0.25);
        if seed % 2 == 0 {
            table.0.iter_mut().for_each(|(counts, _)| *counts = [0, 0]);
        }
        tied += usize::from(table.by_each_method(&Options::default(), seed).len() > 1);
    }
    assert!(tied > 20, "{tied}");
}

#[test]
fn branch_and_bound_takes_over_from_the_solver_on_large_problems_and_many_ties() {
    let options = Options { max_experiments: 20, ..Options::default() };
    let method = |table: &Table| table.design(&options, &Context::default()).value().method().unwrap();
    for (triples, expected) in [(5, Method::Sat), (6, Method::BranchAndBound)] {
        let table = Table::of_triples(triples);
        assert_eq!(method(&table), expected);
        assert_eq!(table.by_each_method(&options, 0).len(), 3_usize.pow(triples as u32));
    }
    assert_eq!(method(&Table::random(0, 24, 24, 2, 0.45)), Method::BranchAndBound);
}

fn ties(candidates: usize, taken: usize) -> Designs<usize> {
    let options = Options { objective: Objective::Relaxed, max_experiments: taken, ..Options::default() };
    Table(vec![([0, 0], vec![vec![Some(0)], vec![Some(1)]]); candidates])
        .design(&options, &Context::default())
        .proved()
        .unwrap()
}

#[test]
fn ties_past_any_machine_integer_are_counted_and_reached() {
    let designs = ties(200, 100);
    assert_eq!(designs.count().to_string(), "90548514656103281165404177077484163874504589675413336841320");
    let last = designs.get(&(designs.count() - 1_u8)).unwrap();
    assert!(last.candidates().copied().sorted().eq(100..200));
    assert!(designs.get(designs.count()).is_none());
    assert!(designs.shuffled(1).take(3).all(|design| design.candidates().unique().count() == 100));
}

#[test]
fn a_shuffle_has_every_design_once_in_an_order_that_follows_the_seed() {
    let designs = ties(7, 3);
    let order = |seed| {
        designs.shuffled(seed).map(|design| design.candidates().copied().sorted().collect_vec()).collect_vec()
    };
    assert_eq!(order(1).into_iter().sorted().collect_vec(), (0..7).combinations(3).collect_vec());
    assert_eq!(order(1), order(1));
    assert_eq!((0..400).map(|seed| order(seed).swap_remove(0)).collect::<BTreeSet<_>>().len(), 35);
}

#[test]
fn a_stopped_search_gives_a_valid_design_without_a_proof() {
    let context = Context::default();
    context.stop();
    let outcome = Table::random(1, 60, 300, 3, 0.5).design(&Options::default(), &context);
    assert!(!outcome.is_proved() && !outcome.value().is_heuristic());
    assert!(outcome.value().first().unwrap().unseparated().is_empty());
}
