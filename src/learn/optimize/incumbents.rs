//! The best networks and bounds so far, which are the answer if the search is stopped.

use crate::learn::Instance;
use crate::model::Network;
use crate::score::Score;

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
