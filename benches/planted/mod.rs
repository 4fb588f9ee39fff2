//! Planted problems: a random layered prior, a network hidden in it, and noisy data from that network.
#![allow(dead_code, unused_imports, reason = "each benchmark uses a part")]

mod feedback;

use boolsieve::model::{Catalog, Clause, Cue, Dataset, Experiment, Network, Prior, Regulator, Setup, Sign};
use boolsieve::simulate::{Batch, Wiring};
use itertools::Itertools;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub use feedback::Loops;

/// The dimensions of a planted problem.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub stimuli: usize,
    pub inhibitors: usize,
    /// The species other than stimuli.
    pub species: usize,
    /// The species fall into this many pathways, which share only the stimuli.
    pub pathways: usize,
    pub readouts: usize,
    pub experiments: usize,
    /// The share of values that are flipped outright, on top of the noise that all have.
    pub outliers: f64,
}

impl Shape {
    /// As large as the real case of Videla and others (2015), after compression.
    pub const LIVER: Self = Self {
        stimuli: 12,
        inhibitors: 3,
        species: 40,
        pathways: 1,
        readouts: 16,
        experiments: 120,
        outliers: 0.02,
    };

    /// With `times` the species and readouts, as pathways side by side.
    pub fn wider(self, times: usize) -> Self {
        Self {
            species: self.species * times,
            pathways: self.pathways * times,
            readouts: self.readouts * times,
            ..self
        }
    }

    /// With `times` the experiments.
    pub fn longer(self, times: usize) -> Self {
        Self { experiments: self.experiments * times, ..self }
    }

    pub fn plant(self, seed: u64) -> (Prior, Dataset) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let name =
            |index: usize| format!("{}{index}", if index < self.stimuli { "ligand" } else { "kinase" });
        let (mut prior, mut truth, mut clauses) = (Prior::default(), Catalog::default(), Vec::new());
        for target in self.stimuli..self.stimuli + self.species {
            // A regulator is a stimulus or comes shortly before in the pathway, so a longer one is deeper.
            let first = target - (target - self.stimuli) % (self.species / self.pathways);
            let nearby = (0..self.stimuli).chain(first..target).rev().take(2 * self.stimuli).collect_vec();
            let count = random.random_range(2..=4).min(nearby.len());
            let sources =
                sample(&mut random, nearby.len(), count).into_iter().map(|at| nearby[at]).collect_vec();
            let regulators = sources.into_iter().map(|source| {
                let source = if random.random_bool(0.2) { source % self.stimuli } else { source };
                let sign = if random.random_bool(0.1) { Sign::Negative } else { Sign::Positive };
                prior.add_edge(&name(source), sign, &name(target));
                Regulator { species: truth.add_species(&name(source)), sign }
            });
            let regulators = regulators.collect_vec();
            let target = truth.add_species(&name(target));
            let rule = match random.random_range(0..10) {
                0..5 => vec![&regulators[..1]],
                5..9 => regulators.chunks(1).take(2).collect(),
                _ => regulators.chunks(2).take(1).collect(),
            };
            clauses.extend(
                rule.into_iter()
                    .map(|regulators| truth.add(Clause { target, regulators: regulators.to_vec() })),
            );
        }

        let mut some = |count: usize| {
            sample(&mut random, self.species, count)
                .into_iter()
                .map(|index| name(self.stimuli + index))
                .collect()
        };
        let setup =
            Setup::new((0..self.stimuli).map(name).collect(), some(self.inhibitors), some(self.readouts))
                .expect("distinct names");
        let perturbations = (0..self.experiments).map(|_| {
            let counts = [random.random_range(1..=3), random.random_range(0..=1)];
            let added = sample(&mut random, self.stimuli, counts[0]).into_iter();
            let inhibited =
                sample(&mut random, self.inhibitors, counts[1]).into_iter().map(|index| self.stimuli + index);
            setup.perturbation(added.chain(inhibited).map(Cue::new))
        });
        let perturbations = perturbations.collect_vec();

        let (wiring, network) = (Wiring::new(&truth, &setup), Network::from_iter(clauses));
        let states = wiring
            .circuit(&network)
            .expect("edges point forward")
            .evaluate(&Batch::new(&setup, perturbations.iter()));
        let experiments = perturbations.into_iter().enumerate().map(|(row, perturbation)| {
            let values = wiring.readouts().iter().map(|&readout| {
                // A Beta(1, 5) draw, as in the paper's study in silico.
                let noise = 1.0 - random.random::<f64>().powf(0.2);
                Some(if states.is_on(readout, row) == random.random_bool(self.outliers) {
                    noise
                } else {
                    1.0 - noise
                })
            });
            Experiment { values: values.collect(), perturbation }
        });
        let experiments = experiments.collect();
        (prior, Dataset::new(setup, experiments))
    }
}
