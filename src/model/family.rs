//! A list of weighted networks.

use super::{Catalog, Network};

/// A network, and how many networks it stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// The network.
    pub network: Network,
    /// 1 for a plain network; for a behaviour's representative, the networks that share it.
    pub weight: u128,
}

/// Networks over one catalog: a learned family, or one representative for each behaviour.
#[derive(Clone, Debug)]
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
}
