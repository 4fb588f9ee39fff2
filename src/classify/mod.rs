//! Grouping networks by behaviour: the value of every readout under every possible perturbation.
//!
//! Each species of a network computes a Boolean function of the cues. `Functions` gives equal
//! functions equal numbers, so a behaviour is a list of numbers, and a network that shares most
//! of its rules with one seen before costs only a few look-ups.

mod equivalence;
mod functions;
mod gate;
mod knockouts;

use std::cmp::Ordering;
use std::hash::Hash;

use indexmap::IndexMap;
use indexmap::map::Entry;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

pub(crate) use functions::Functions;
pub(crate) use gate::Function;
pub(crate) use knockouts::Knockouts;

use crate::model::{Catalog, Family, Member, Network, Setup};
use crate::simulate::{Cycle, Wiring};
use crate::{Context, Outcome};

/// Below this many networks a second thread costs more than it saves.
const LEAST_CHUNK: usize = 2048;

/// One representative for each behaviour of `family`, weighted by the networks that share it.
///
/// The representative is the smallest network, then the first by clause names, and behaviours
/// are in that order too. If stopped, the result covers the networks reached so far.
pub fn classify(family: &Family, setup: &Setup, context: &Context) -> Result<Outcome<Family>, Cycle> {
    let wiring = Wiring::new(&family.catalog, setup);
    let order = NetworkOrder::new(&family.catalog);
    let chunk = family.members.len().div_ceil(context.threads()).max(LEAST_CHUNK);
    let parts = context.map(family.members.chunks(chunk), |members| group(&wiring, &order, members, context));
    let mut members: Vec<_> = parts.into_iter().flatten_ok().try_collect()?;
    if family.members.len() > chunk {
        members = group(&wiring, &order, &members, &context.with_grace())?;
    }
    members.sort_by(|a, b| order.compare(&a.network, &b.network));
    let behaviors = Family { catalog: family.catalog.clone(), members, complete: family.complete };
    let finished = behaviors.networks() == family.networks();
    Ok(Outcome::new(Family { complete: family.complete && finished, ..behaviors }, finished))
}

/// The behaviours of `members`, or if stopped, of the first ones.
fn group(
    wiring: &Wiring<'_>,
    order: &NetworkOrder<'_>,
    members: &[Member],
    context: &Context,
) -> Result<Vec<Member>, Cycle> {
    let mut functions = Functions::new(wiring, context);
    let mut groups = IndexMap::<Vec<Function>, Member, FxBuildHasher>::default();
    for (index, member) in members.iter().enumerate() {
        let circuit = wiring.circuit(&member.network)?;
        if index % 256 == 0 {
            context.report("classifying", format_args!("{} behaviours in {index} networks", groups.len()));
            context.spend(256 * 100 * (1 + member.network.clauses().len()));
            if context.check().is_err() {
                break;
            }
        }
        let Ok(behavior) = functions.behavior(&circuit) else { break };
        order.merge(&mut groups, behavior, member.clone());
    }
    Ok(groups.into_values().collect())
}

/// Orders networks by size, then by their sorted clause names.
pub(crate) struct NetworkOrder<'a> {
    catalog: &'a Catalog,
    /// The place of each clause among all, by name.
    ranks: Vec<usize>,
}

impl<'a> NetworkOrder<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut ranks = vec![0; catalog.len()];
        for (rank, id) in catalog.ids().sorted_by_cached_key(|&id| catalog.name(id)).enumerate() {
            ranks[id.index()] = rank;
        }
        Self { catalog, ranks }
    }

    /// Adds `member` to the group `key`, whose representative is the first of its networks.
    pub fn merge<K: Hash + Eq>(
        &self,
        groups: &mut IndexMap<K, Member, FxBuildHasher>,
        key: K,
        member: Member,
    ) {
        match groups.entry(key) {
            Entry::Vacant(entry) => drop(entry.insert(member)),
            Entry::Occupied(entry) => {
                let group = entry.into_mut();
                group.weight += member.weight;
                if self.compare(&member.network, &group.network).is_lt() {
                    group.network = member.network;
                }
            }
        }
    }

    /// The order is kept when the same clauses are added to both sides, so it also ranks parts.
    pub fn compare(&self, a: &Network, b: &Network) -> Ordering {
        self.catalog.size(a).cmp(&self.catalog.size(b)).then_with(|| {
            // Of two lists of equal size, the first has the earliest name that only one of them has.
            let unshared =
                a.clauses().iter().merge_join_by(b.clauses(), Ord::cmp).filter_map(|pair| match pair {
                    itertools::EitherOrBoth::Left(id) => Some((self.ranks[id.index()], Ordering::Less)),
                    itertools::EitherOrBoth::Right(id) => Some((self.ranks[id.index()], Ordering::Greater)),
                    itertools::EitherOrBoth::Both(..) => None,
                });
            unshared.min().map_or(Ordering::Equal, |(_, side)| side)
        })
    }
}
