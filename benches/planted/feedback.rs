//! Random networks with feedback, and conditions whose expected values come from simulating them.

use boolsieve::Context;
use boolsieve::model::feedback::{Condition, Conditions, Model, Rule};
use boolsieve::model::{Regulator, Sign, Species};
use boolsieve::simulate::feedback::{Sampling, simulate};
use itertools::Itertools;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The dimensions of a planted network with feedback.
#[derive(Clone, Copy, Debug)]
pub struct Loops {
    /// The species with no rule, which every condition holds.
    pub inputs: usize,
    /// The others. Each has one to three regulators, of which one in ten lies downstream.
    pub species: usize,
    pub readouts: usize,
    pub conditions: usize,
}

impl Loops {
    /// As large as the final model of Wynn and others (2018).
    pub const MCF10A: Self = Self { inputs: 3, species: 12, readouts: 5, conditions: 6 };

    pub fn times(self, times: usize) -> Self {
        let Self { inputs, species, readouts, conditions } = self;
        Self {
            inputs: inputs * times,
            species: species * times,
            readouts: readouts * times,
            conditions: conditions * times,
        }
    }

    pub fn plant(self, seed: u64) -> (Model, Conditions) {
        let (mut random, all) = (Xoshiro256PlusPlus::seed_from_u64(seed), self.inputs + self.species);
        let mut model = Model::default();
        (0..all).for_each(|index| _ = model.add_species(&format!("gene{index}")));
        for target in self.inputs..all {
            let count = random.random_range(1..=3);
            let sources = (0..count).map(|_| {
                let end = if random.random_bool(0.1) { all } else { target };
                Species::new(random.random_range(0..end))
            });
            let sources = sources.filter(|source| source.index() != target).unique().collect_vec();
            let parts = sources.into_iter().map(|species| {
                let sign = if random.random_bool(0.2) { Sign::Negative } else { Sign::Positive };
                Rule::from(Regulator { species, sign })
            });
            let parts = parts.collect_vec();
            let rule = if random.random() { Rule::all(parts) } else { Rule::any(parts) };
            model.set_rule(Species::new(target), Some(rule));
        }

        let regulated = |index: usize| Species::new(self.inputs + index);
        let readouts = sample(&mut random, self.species, self.readouts).into_iter().map(regulated).collect();
        let rows = (1..=self.conditions).map(|number| {
            let mut held = (0..self.inputs).map(|input| (Species::new(input), random.random())).collect_vec();
            held.push((regulated(random.random_range(0..self.species)), false));
            Condition { name: number.to_string(), held, expected: vec![None; self.readouts] }
        });
        let mut conditions = Conditions { readouts, rows: rows.collect() };
        let sampling = Sampling { replicates: Some(4096), ..Sampling::default() };
        let courses = simulate(&model, &conditions, &sampling, &Context::default()).expect("sound settings");
        for (row, course) in conditions.rows.iter_mut().zip(&courses.value().courses) {
            row.expected = conditions.readouts.iter().map(|one| Some(course.values[one.index()])).collect();
        }
        (model, conditions)
    }
}
