//! A list of weighted networks.

use fixedbitset::FixedBitSet;

use super::{Catalog, ClauseId, Cue, Network, Setup, Species};

/// A network, and how many networks it stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// The network.
    pub network: Network,
    /// 1 for a plain network; for a behaviour's representative, the networks that share it.
    pub weight: u128,
}

/// Networks over one catalog: a learned family, or one representative for each behaviour.
#[derive(Clone, Debug, Default)]
pub struct Family {
    /// The clauses that the members draw on.
    pub catalog: Catalog,
    /// The networks. Their weights add up to less than 2¹²⁸.
    pub members: Vec<Member>,
    /// False if networks may be missing, because a search was stopped or a list was capped.
    pub complete: bool,
}

impl Family {
    /// How many networks the members stand for.
    pub fn networks(&self) -> u128 {
        self.members.iter().map(|member| member.weight).sum()
    }

    /// Each clause that some member has, in the catalog's order, with the share of the networks that have it.
    pub fn clause_shares(&self) -> Vec<(ClauseId, f64)> {
        let mut counts = vec![None; self.catalog.len()];
        for member in &self.members {
            for id in member.network.clauses() {
                *counts[id.index()].get_or_insert(0) += member.weight;
            }
        }
        let total = self.networks().max(1) as f64;
        self.catalog.ids().zip(counts).filter_map(|(id, count)| Some((id, count? as f64 / total))).collect()
    }

    /// The clauses that some member has, in the catalog's order.
    pub fn clauses_in_use(&self) -> Vec<ClauseId> {
        self.clause_shares().into_iter().map(|(id, _)| id).collect()
    }

    /// The cues whose species some member has as a regulator.
    pub(crate) fn cues_in_use(&self, setup: &Setup) -> Vec<Cue> {
        let regulators: FixedBitSet =
            self.catalog.sources(&self.clauses_in_use()).map(Species::index).collect();
        let species = |cue| self.catalog.names().get(setup.cue_name(cue));
        let is_used = |&cue: &Cue| species(cue).is_some_and(|species| regulators.contains(species.index()));
        setup.cues().filter(is_used).collect()
    }
}
