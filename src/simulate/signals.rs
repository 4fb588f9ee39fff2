//! What many networks predict together.
//!
//! A readout's *signal* is the set of perturbations under which it is on. Networks mostly agree on
//! it, so equal signals are weighed together before they are unpacked.

use rustc_hash::FxHashMap;

use super::{States, Wiring};
use crate::bits::ones;

/// For each readout, the weight of the networks that give it each signal.
#[derive(Clone)]
pub(crate) struct Signals(Vec<FxHashMap<Box<[u64]>, u128>>);

impl Signals {
    pub fn new(readouts: usize) -> Self {
        Self(vec![FxHashMap::default(); readouts])
    }

    pub fn add(&mut self, readout: usize, signal: &[u64], weight: u128) {
        match self.0[readout].get_mut(signal) {
            Some(sum) => *sum += weight,
            None => _ = self.0[readout].insert(signal.into(), weight),
        }
    }

    /// Adds every readout of a network that has `states`.
    pub fn add_network(&mut self, wiring: &Wiring<'_>, states: &States, weight: u128) {
        for (readout, &species) in wiring.readouts().iter().enumerate() {
            self.add(readout, states.row(species), weight);
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (readout, signals) in other.0.iter().enumerate() {
            signals.iter().for_each(|(signal, &weight)| self.add(readout, signal, weight));
        }
        self
    }

    /// By readout and then by perturbation, the share of the networks that are on. `None` if there is none.
    pub fn shares(&self, perturbations: usize) -> Option<Vec<Vec<f64>>> {
        let shares = self.0.iter().map(|signals| {
            let (mut on, total) = (vec![0_u128; perturbations], signals.values().sum::<u128>());
            for (signal, weight) in signals {
                ones(signal.iter().copied()).for_each(|perturbation| on[perturbation] += weight);
            }
            (total > 0).then(|| on.into_iter().map(|on| on as f64 / total as f64).collect())
        });
        shares.collect()
    }
}
