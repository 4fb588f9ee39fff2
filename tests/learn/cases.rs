//! Seeded random cases, and the same cases in the library's types.

use boolsieve::learn::{self, Problem, Thresholds};
use boolsieve::model::{Catalog, ClauseId, Dataset, Experiment, Prior, Setup, Sign};
use boolsieve::prepare::{ClauseOptions, CompressionOrder, Statement};
use boolsieve::score::{Discretization, Rounding};
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::naive::{Case, Edge, Known, Roles, Row, is_gate};

pub type Random = Xoshiro256PlusPlus;

/// A case with few enough clauses to try every set of them, and the stream that made it.
pub fn random_case(seed: u64) -> (Case, Random) {
    let mut random = Random::seed_from_u64(seed);
    let least = if seed.is_multiple_of(8) { 0 } else { 7 };
    let mut case = loop {
        let case = draw(&mut random, 1);
        if (least..=12).contains(&case.candidates().len()) {
            break case;
        }
    };
    let clauses = case.candidates().into_keys().map(Known::Clause);
    let facts = case.edges.iter().cloned().map(Known::Edge).chain(clauses).collect_vec();
    for known in [&mut case.required, &mut case.forbidden] {
        let count = *[0, 0, 0, 0, 0, 0, 1, 1, 2].choose(&mut random).unwrap();
        known.extend(facts.sample(&mut random, count).cloned());
    }
    // Forbidding an edge can silence the inhibitor of a gate, which changes the gate's clause.
    let candidates = case.candidates();
    for known in [&mut case.required, &mut case.forbidden] {
        known.retain(|known| !matches!(known, Known::Clause(clause) if !candidates.contains_key(clause)));
    }
    if let Some(truth) = case.solutions().choose(&mut random).filter(|_| random.random_bool(0.7)) {
        let noise = *[0.0, 0.3, 0.7].choose(&mut random).unwrap();
        for row in &mut case.rows {
            for (value, on) in row.values.iter_mut().zip(case.roles.predict(&truth.clauses, &row.cues)) {
                *value = value.map(|value| (f64::from(on) - noise * value).abs());
            }
        }
    }
    (case, random)
}

/// A case that is too large for brute force, and the stream that made it.
pub fn larger_case(seed: u64) -> (Case, Random) {
    let mut random = Random::seed_from_u64(seed);
    (Case { length: 2, by_name: false, ..draw(&mut random, 2) }, random)
}

/// Thresholds at which even small cases take the shortcuts of large ones: each for some of the seeds.
pub fn thresholds(seed: u64) -> Thresholds {
    let (mut random, mut thresholds) = (Random::seed_from_u64(!seed), Thresholds::default());
    let Thresholds {
        least_component,
        max_table_inputs,
        least_clauses_to_list,
        effort_before_differences,
        ticks_per_case_clause,
        head_start,
        hard_core,
        first_dead_ends,
        harmless_variety,
    } = &mut thresholds;
    for threshold in
        [least_component, max_table_inputs, least_clauses_to_list, ticks_per_case_clause, hard_core]
    {
        *threshold *= random.random_range(0..2);
    }
    *effort_before_differences *= random.random_range(0..2);
    if random.random_bool(0.2) {
        *head_start = 5_000_000;
    }
    if random.random_bool(0.8) {
        (*first_dead_ends, *harmless_variety) = (1, 0);
    }
    thresholds
}

fn draw(random: &mut Random, scale: usize) -> Case {
    // Most edges run along this order, which is not that of the names.
    let mut species =
        ["a", "B", "c", "D", "e", "f10", "f2", "g", "H", "i", "J", "k"].map(String::from).to_vec();
    species.shuffle(random);
    species.truncate(random.random_range(4 * scale..=8 * scale));
    let (count, sources) = (species.len(), random.random_range(1..=3));
    let mut edges = Vec::<Edge>::new();
    for _ in 0..random.random_range(3 * scale * scale..=13 * scale) {
        let target = random.random_range(if random.clone().random_bool(0.05) { 0 } else { sources }..count);
        let end = if random.random_bool(0.3) { count } else { target.max(1) };
        edges.push((
            species[random.random_range(0..end)].clone(),
            random.random_bool(0.7),
            species[target].clone(),
        ));
    }
    if random.random_bool(0.5) {
        let (source, _, target) = edges.choose(random).unwrap().clone();
        edges.extend([(target.clone(), false, source), (species[0].clone(), true, target)]);
    }
    for gate in ["and1", "AND2"] {
        if random.random_bool(0.15) {
            let inputs = species[..count - 1].sample(random, 2).cloned().collect_vec();
            edges.extend(inputs.into_iter().map(|input| (input, random.random_bool(0.7), gate.to_owned())));
            let outputs = random.random_range(1..=2);
            edges.extend(
                species[sources..].sample(random, outputs).map(|to| (gate.to_owned(), true, to.clone())),
            );
        }
    }
    // Dead ends, sources that nothing turns on, and readouts that hang on one stimulus.
    for end in ["Aend", "zend"] {
        let other = species.choose(random).unwrap().clone();
        match random.random_range(0..8) {
            0 | 1 => edges.push((other, true, end.to_owned())),
            2 => edges.push((end.to_owned(), random.random(), other)),
            3 => edges.extend(
                edges
                    .iter()
                    .find(|edge| is_gate(&edge.2))
                    .map(|edge| (end.to_owned(), false, edge.2.clone())),
            ),
            _ => {}
        }
    }
    let leaves = (0..*[0, 0, 1, 3].choose(random).unwrap() * scale * scale)
        .map(|leaf| format!("L{leaf}"))
        .collect_vec();
    edges.extend(
        leaves.iter().map(|leaf| (species[random.random_range(0..sources)].clone(), true, leaf.clone())),
    );
    let edges = edges.into_iter().unique().collect_vec();

    let mut some =
        |names: &[String], chance| names.iter().filter(|_| random.random_bool(chance)).cloned().collect_vec();
    let always_on = some(&species[1..], 0.05);
    let absent = ["absent".to_owned()];
    let roles = Roles {
        stimuli: species[..sources].iter().filter(|name| !always_on.contains(name)).cloned().collect(),
        inhibitors: some(&species, 0.25).into_iter().take(3).collect(),
        readouts: [
            some(&species[..count - 1], 0.3),
            some(&species[count - 1..], 1.0),
            some(&absent, 0.1),
            leaves,
        ]
        .concat(),
        always_on,
    };
    let rows = (0..*[1, 2, 3, 5, 8, 12, 70].choose(random).unwrap()).map(|_| Row {
        cues: (roles.stimuli.iter().map(|_| 0.6).chain(roles.inhibitors.iter().map(|_| 0.3)))
            .map(|chance| random.random_bool(chance))
            .collect(),
        // Halves and eighths give ties to round, and equal fits.
        values: (roles.readouts.iter())
            .map(|_| {
                let steps = *[2, 8, 10, 1000].choose(random).unwrap();
                random.random_bool(0.85).then(|| f64::from(random.random_range(0..=steps)) / f64::from(steps))
            })
            .collect(),
    });
    Case {
        rows: rows.collect(),
        edges,
        roles,
        length: *[0, 0, 1, 2, 2, 3].choose(random).unwrap(),
        by_name: random.random_bool(0.2),
        factor: *[1, 4, 10, 100, 100, 1000].choose(random).unwrap(),
        rounding: ["round", "round", "floor", "ceil"].choose(random).unwrap(),
        required: Vec::new(),
        forbidden: Vec::new(),
    }
}

fn sign(positive: bool) -> Sign {
    if positive { Sign::Positive } else { Sign::Negative }
}

/// The sorted names of `clauses`.
pub fn names(catalog: &Catalog, clauses: &[ClauseId]) -> Vec<String> {
    clauses.iter().map(|&id| catalog.name(id)).sorted().collect()
}

impl Roles {
    pub fn setup(&self) -> Setup {
        let Self { stimuli, inhibitors, readouts, always_on } = self.clone();
        Setup::new(stimuli, inhibitors, readouts).unwrap().with_always_on(always_on)
    }
}

impl Case {
    pub fn prior(&self) -> Prior {
        let mut prior = Prior::default();
        self.edges
            .iter()
            .for_each(|(source, positive, target)| prior.add_edge(source, sign(*positive), target));
        prior
    }

    pub fn dataset(&self) -> Dataset {
        let setup = self.roles.setup();
        let experiments = self.rows.iter().map(|row| Experiment {
            perturbation: setup.perturbation(setup.cues().filter(|cue| row.cues[cue.index()])),
            values: row.values.clone(),
        });
        Dataset::new(setup.clone(), experiments.collect())
    }

    pub fn options(&self) -> learn::Options {
        let statement = |known: &Known| match known.clone() {
            Known::Edge((source, positive, target)) => {
                Statement::Edge { source, sign: sign(positive), target }
            }
            Known::Clause(clause) => Statement::Clause {
                target: clause.target,
                regulators: clause.regulators.into_iter().map(|(name, on)| (name, sign(on))).collect(),
            },
        };
        let rounding = match self.rounding {
            "floor" => Rounding::Floor,
            "ceil" => Rounding::Ceil,
            _ => Rounding::Round,
        };
        let clauses = ClauseOptions {
            length: self.length,
            compression: if self.by_name { CompressionOrder::Caspo } else { CompressionOrder::Graph },
            required: self.required.iter().map(statement).collect(),
            forbidden: self.forbidden.iter().map(statement).collect(),
        };
        let discretization = Discretization { factor: self.factor, rounding };
        learn::Options { clauses, discretization, ..learn::Options::default() }
    }

    pub fn problem_with(&self, thresholds: Thresholds) -> Result<Problem, learn::Error> {
        Problem::new(&self.prior(), &self.dataset(), &learn::Options { thresholds, ..self.options() })
    }

    pub fn problem(&self) -> Result<Problem, learn::Error> {
        self.problem_with(Thresholds::default())
    }
}
