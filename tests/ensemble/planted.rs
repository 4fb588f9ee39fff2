//! Cells whose wiring is known: a random network, read with levels, side effects and noise.

use boolsieve::model::{Labels, Measurements, Perturbation, Prior, Sample, Setup, Sign};
use itertools::Itertools;
use rand::seq::{IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

const STIMULI: usize = 4;
const INHIBITORS: usize = 4;
/// The standard deviations of the noise, and of what each cue adds to each readout.
const NOISE: f64 = 0.07;
const SIDE_EFFECT: f64 = 0.03;

/// A source, a sign and a target. Species are numbered with the stimuli first, and regulators before their targets.
pub type Link = (usize, Sign, usize);

pub struct Cells {
    /// The true edges.
    pub edges: Vec<Link>,
    /// Edges that are not there.
    pub decoys: Vec<Link>,
    /// For each species, whether it needs all its regulators and not just one.
    needs_all: Vec<bool>,
    levels: Vec<(f64, f64, Vec<f64>)>,
    pub setup: Setup,
    pub random: Xoshiro256PlusPlus,
}

pub fn name(species: usize) -> String {
    format!("s{species:03}")
}

impl Cells {
    /// All but the stimuli are measured.
    pub fn new(readouts: usize, seed: u64) -> Self {
        let (mut random, all) = (Xoshiro256PlusPlus::seed_from_u64(seed), STIMULI + readouts);
        let (mut edges, mut decoys, mut needs_all) = (Vec::new(), Vec::new(), vec![false; all]);
        for (target, needs_all) in needs_all.iter_mut().enumerate().skip(STIMULI) {
            let mut sources = (0..target).sample(&mut random, 3);
            sources.shuffle(&mut random);
            edges.push((sources[0], Sign::Positive, target));
            if random.random() {
                *needs_all = random.random_bool(0.4);
                let sign = if *needs_all && random.random() { Sign::Negative } else { Sign::Positive };
                edges.push((sources[1], sign, target));
            }
            if random.random_bool(0.7) {
                decoys.push((sources[2], Sign::Positive, target));
            }
        }
        let inhibited = (STIMULI..all - readouts / 3).sample(&mut random, INHIBITORS).into_iter().map(name);
        let setup = Setup::new(
            (0..STIMULI).map(name).collect(),
            inhibited.collect(),
            (STIMULI..all).map(name).collect(),
        );
        let mut level = |_| {
            let effects = (0..STIMULI + INHIBITORS)
                .map(|_| SIDE_EFFECT * random.sample::<f64, _>(StandardNormal))
                .collect();
            (random.random_range(0.15..0.35), random.random_range(0.55..0.85), effects)
        };
        let levels = (0..readouts).map(&mut level).collect();
        Self { edges, decoys, needs_all, levels, setup: setup.unwrap(), random }
    }

    /// The true edges and the decoys, less the `cut` one.
    pub fn prior(&self, cut: Option<Link>) -> Prior {
        let mut prior = Prior::default();
        for &(source, sign, target) in
            self.edges.iter().chain(&self.decoys).filter(|&&edge| Some(edge) != cut)
        {
            prior.add_edge(&name(source), sign, &name(target));
        }
        prior
    }

    /// Which species are on, if the `cut` edge is not there.
    pub fn states(&self, perturbation: &Perturbation, cut: Option<Link>) -> Vec<bool> {
        let mut on: Vec<bool> = Vec::new();
        for (species, &needs_all) in self.needs_all.iter().enumerate() {
            let has = |cue: Option<_>| cue.is_some_and(|cue| perturbation.has(cue));
            let into = self.edges.iter().filter(|&&edge| edge.2 == species && Some(edge) != cut);
            let inputs = into.map(|&(source, sign, _)| on[source] == (sign == Sign::Positive)).collect_vec();
            let holds = inputs.contains(&true) && !(needs_all && inputs.contains(&false));
            on.push(
                (holds || has(self.setup.stimulus(&name(species))))
                    && !has(self.setup.inhibitor(&name(species))),
            );
        }
        on
    }

    /// Random conditions, each with some stimuli and at most one inhibitor.
    pub fn measure(&mut self, conditions: usize) -> Measurements {
        let samples = (0..conditions).map(|_| {
            let inhibitor = STIMULI + self.random.random_range(0..=INHIBITORS);
            let cues = self
                .setup
                .cues()
                .filter(|cue| cue.index() == inhibitor || cue.index() < STIMULI && self.random.random());
            let perturbation = self.setup.perturbation(cues);
            let states = self.states(&perturbation, None);
            let values = self.levels.iter().zip(&states[STIMULI..]).map(|((off, on, effects), &is_on)| {
                let side_effects: f64 = perturbation.present().map(|cue| effects[cue.index()]).sum();
                Some(
                    if is_on { on } else { off }
                        + side_effects
                        + NOISE * self.random.sample::<f64, _>(StandardNormal),
                )
            });
            Sample { values: values.collect(), perturbation, time: 30.0 }
        });
        let samples = samples.collect();
        let cues = self.setup.cues().map(|cue| {
            format!("{}{}", self.setup.cue_name(cue), if self.setup.is_stimulus(cue) { "" } else { "i" })
        });
        let labels = Labels { cues: cues.collect(), readouts: self.setup.readouts().to_vec() };
        Measurements { setup: self.setup.clone(), samples, labels, vehicles: Vec::new() }
    }

    /// A true edge without which some sample of `measurements` would differ.
    pub fn edge_that_shows(&mut self, measurements: &Measurements) -> Link {
        let shows = |&edge: &Link| {
            measurements.samples.iter().any(|sample| {
                self.states(&sample.perturbation, Some(edge)) != self.states(&sample.perturbation, None)
            })
        };
        let showing = self.edges.iter().copied().filter(shows).collect_vec();
        showing[self.random.random_range(0..showing.len())]
    }
}
