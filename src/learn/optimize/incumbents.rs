//! The best networks and bounds so far, which are the answer if the search is stopped.

use crate::Context;
use crate::learn::Instance;
use crate::learn::anneal::Annealer;
use crate::model::Network;
use crate::score::Score;

/// The annealing that a new best network gets, for each of its regulators.
const TICKS_PER_REGULATOR: usize = 3_000;

/// The best network found, and how much better the best of all can be.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The network.
    pub network: Network,
    /// Its fit and size.
    pub score: Score,
    /// No network has a smaller RSS.
    pub least_rss: u64,
    /// No network with the least RSS is smaller.
    pub least_size: usize,
}

#[derive(Clone, Default)]
pub(in crate::learn) struct Incumbents {
    /// The networks met that no other beats in both fit and size: a Pareto front.
    pub front: Vec<(Network, Score)>,
    pub least_rss: u64,
    pub least_size: usize,
}

impl Incumbents {
    /// Starts from the empty network, if that is admissible.
    pub fn new(instance: &Instance) -> Self {
        let empty = instance.requirements.is_empty().then(|| instance.scored(Network::default()));
        Self { front: Vec::from_iter(empty), ..Self::default() }
    }

    pub fn insert(&mut self, (network, score): (Network, Score)) {
        if !self.front.iter().any(|(_, other)| other.rss <= score.rss && other.size <= score.size) {
            self.front.retain(|(_, other)| other.rss < score.rss || other.size < score.size);
            self.front.push((network, score));
        }
    }

    /// Adds a network that the solver found. These are far larger than they need be, so one that is to be
    /// the answer is made smaller first.
    pub fn offer(&mut self, network: Network, annealer: &mut Annealer, context: &Context) {
        let (network, score) = annealer.instance().scored(network);
        if self.best_rss().is_none_or(|best| score.rss < best) {
            let smaller =
                annealer.shrink(&network, score.rss, TICKS_PER_REGULATOR * score.size, |_| true, context);
            self.insert(smaller);
        }
    }

    /// Anneals the best network for as many rounds as are due beside a search that has done `work`.
    pub fn keep_up(&mut self, annealer: &mut Annealer, work: usize, context: &Context) {
        while let Some(best) = self.best()
            && let Some(found) = annealer.explore((&best.network, best.score), work, context)
        {
            self.insert(found);
        }
    }

    pub fn best_rss(&self) -> Option<u64> {
        self.front.iter().map(|(_, score)| score.rss).min()
    }

    /// The smallest network with at most `most_rss`.
    pub fn smallest(&self, most_rss: u64) -> Option<&(Network, Score)> {
        self.front.iter().filter(|(_, score)| score.rss <= most_rss).min_by_key(|(_, score)| score.size)
    }

    /// Adds what another search for the least size has found.
    pub fn absorb(&mut self, other: Self) {
        other.front.into_iter().for_each(|found| self.insert(found));
        self.least_size = self.least_size.max(other.least_size);
    }

    pub fn best(&self) -> Option<Optimum> {
        let (network, score) = self.front.iter().min_by_key(|(_, score)| score.rss)?.clone();
        Some(Optimum { network, score, least_rss: self.least_rss, least_size: self.least_size })
    }
}
