//! Simulated annealing over admissible networks.
//!
//! It proves nothing, but finds in milliseconds the networks that the solver reaches last. They are the
//! answer if the search is stopped, and they bound the cost, which shortens the proof.

mod neighbors;
mod state;

use std::sync::Arc;

use indexmap::IndexSet;

pub(super) use state::State;

use super::{Bounds, Instance};
use crate::Context;
use crate::ensemble::draft::accept;
use crate::model::Network;
use crate::random::{Random, stream};
use crate::score::Score;
use neighbors::Neighbors;

/// The work of a step, apart from a tick for each condition.
const TICKS_PER_STEP: usize = 600;
/// The first rounds have so many steps for each species. That doubles each time all the heats have been tried.
const STEPS_PER_SPECIES: usize = 400;
/// The temperatures at which rounds start in turn and at which they end, in mean weights. No one heat suits
/// both clean and noisy data, and the least only loosens the best network so far.
const HEATS: [f64; 4] = [2.0, 0.1, 0.7, 0.4];
const COLD: f64 = 0.02;
/// More would bar the long detours that the last gains in fit need.
const THRIFT: f64 = 0.4;

/// So many networks are soon classified.
const MAX_SAMPLES: usize = 200;

/// What a step must overcome to be taken.
#[derive(Clone, Copy)]
struct Climate {
    /// The rise in RSS that makes a step e times less likely.
    temperature: f64,
    /// How many factors of e each further regulator costs.
    thrift: f64,
}

/// A seeded search of one instance, which goes on from call to call.
#[derive(Clone)]
pub(super) struct Annealer {
    instance: Arc<Instance>,
    neighbors: Arc<Neighbors>,
    random: Random,
    /// The rounds of [`Self::explore`] so far, those since the last that did better, and their ticks.
    rounds: usize,
    idle_rounds: usize,
    spent: usize,
    /// What it costs on average to get one readout wrong in one condition.
    mean_weight: f64,
}

impl Annealer {
    pub fn new(instance: &Arc<Instance>) -> Self {
        let cells = (0..instance.readouts.len()).flat_map(|readout| instance.fit.cells(readout));
        let weights = cells.map(|cell| cell.rss[0].abs_diff(cell.rss[1])).filter(|&weight| weight > 0);
        let mean_weight = weights.clone().sum::<u64>().max(1) as f64 / weights.count().max(1) as f64;
        let neighbors = Arc::new(Neighbors::new(instance));
        Self {
            instance: Arc::clone(instance),
            neighbors,
            random: stream(0, []),
            rounds: 0,
            idle_rounds: 0,
            spent: 0,
            mean_weight,
        }
    }

    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// The ticks of [`Context::spend`] for the next round, if it is due beside a search that has done `work`.
    /// Annealing gets a third as much at first, and ever less while it finds nothing better.
    fn due(&self, work: usize) -> Option<usize> {
        let steps = STEPS_PER_SPECIES * self.neighbors.regulated.len().max(1);
        let ticks = (steps * self.ticks_per_step()) << (self.rounds / HEATS.len()).min(8);
        (self.spent + ticks <= work / (3 + 2 * self.idle_rounds)).then_some(ticks)
    }

    fn ticks_per_step(&self) -> usize {
        TICKS_PER_STEP + self.instance.fit.conditions().len()
    }

    /// If a round is due after `work`, melts `start` and cools it, and gives the best network on the way.
    pub fn explore(
        &mut self,
        (start, before): (&Network, Score),
        work: usize,
        context: &Context,
    ) -> Option<(Network, Score)> {
        let ticks = self.due(work)?;
        // A step changes a readout in many conditions, and the noise in their sum grows with the root.
        let heat =
            HEATS[self.rounds % HEATS.len()] * (self.instance.fit.conditions().len().max(1) as f64).sqrt();
        let climates =
            [heat, COLD].map(|heat| Climate { temperature: heat * self.mean_weight, thrift: THRIFT });
        let (best, after) = self.walk(start, climates, ticks * 7 / 8, 0, |_| true, context);
        self.rounds += 1;
        self.idle_rounds = if after.rss < before.rss { 0 } else { self.idle_rounds + 1 };
        self.spent += ticks;
        Some(self.shrink(&best, after.rss, ticks / 8, |_| true, context))
    }

    /// Looks for about `ticks` for a smaller network than `start` with at most `most_rss`. `admit` is asked
    /// about each that is to be visited.
    pub fn shrink(
        &mut self,
        start: &Network,
        most_rss: u64,
        ticks: usize,
        mut admit: impl FnMut(&State<'_>) -> bool,
        context: &Context,
    ) -> (Network, Score) {
        let climates = [0.7, 2.5].map(|thrift| Climate { temperature: f64::MAX, thrift });
        self.walk(start, climates, ticks, most_rss, |state| state.rss <= most_rss && admit(state), context)
    }

    /// Other networks within `bounds`, which `start` meets, as found in about `ticks`.
    pub fn sample(&mut self, start: &Network, bounds: &Bounds, ticks: usize) -> Vec<Network> {
        let (mut found, climate) =
            (IndexSet::new(), Climate { temperature: self.mean_weight, thrift: THRIFT });
        let admit = |state: &State<'_>| {
            if state.rss <= bounds.rss && state.size <= bounds.size && found.len() < MAX_SAMPLES {
                found.insert(state.network());
            }
            // A little room leads from one member to another.
            state.rss <= bounds.rss && state.size <= bounds.size.saturating_add(1)
        };
        self.walk(start, [climate; 2], ticks, 0, admit, &Context::default());
        found.into_iter().filter(|network| bounds.admit(&self.instance.scored(network.clone()).1)).collect()
    }

    /// Walks from `start` while the first climate turns into the second. The result is the best network
    /// that it meets, where any RSS up to `enough` is as good, less the clauses that it can do without.
    fn walk(
        &mut self,
        start: &Network,
        [mut climate, last]: [Climate; 2],
        ticks: usize,
        enough: u64,
        mut admit: impl FnMut(&State<'_>) -> bool,
        context: &Context,
    ) -> (Network, Score) {
        let steps = if self.neighbors.regulated.is_empty() { 0 } else { ticks / self.ticks_per_step() };
        let rate = |first: f64, last: f64| (last / first).powf(1.0 / steps as f64);
        let (cooling, tightening) =
            (rate(climate.temperature, last.temperature), rate(climate.thrift, last.thrift));
        let mut state = State::new(&self.instance, &self.neighbors, start);
        let rank = |state: &State<'_>| (state.rss.max(enough), state.size);
        let mut best = (rank(&state), start.clone());
        for _ in (0..steps).take_while(|&step| context.watch(step).is_ok()) {
            let Climate { temperature, thrift } = climate;
            let energy = |state: &State<'_>| state.rss as f64 / temperature + state.size as f64 * thrift;
            let before = energy(&state);
            if state.mutate(&mut self.random)
                && accept(before - energy(&state), &mut self.random)
                && admit(&state)
            {
                state.keep();
                if rank(&state) < best.0 {
                    best = (rank(&state), state.network());
                }
            } else {
                state.undo();
            }
            climate = Climate { temperature: temperature * cooling, thrift: thrift * tightening };
        }
        context.spend(ticks);
        self.instance.scored(State::new(&self.instance, &self.neighbors, &best.1).trimmed(enough))
    }
}
