//! Which behaviours of one family are in another, when the two need not share their clauses.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::classify::Functions;
use crate::model::{Catalog, Family, Network, Setup};
use crate::simulate::{Cycle, Wiring};
use crate::{Context, Outcome};

/// For each member of `earlier`, whether some member of `later` predicts the same under every
/// perturbation of `setup`. If stopped, the result is empty.
pub fn survivors(
    earlier: &Family,
    later: &Family,
    setup: &Setup,
    context: &Context,
) -> Result<Outcome<Vec<bool>>, Cycle> {
    let mut catalog = Catalog::default();
    let networks = [earlier, later].map(|family| translate(family, &mut catalog)).concat();
    let wiring = Wiring::new(&catalog, setup);
    let mut functions = Functions::new(&wiring, context);
    let mut behaviors = Vec::new();
    for network in &networks {
        let circuit = wiring.circuit(network)?;
        match context.check().and_then(|()| functions.behavior(&circuit)) {
            Ok(behavior) => behaviors.push(behavior),
            Err(_) => return Ok(Outcome::BestFound(Vec::new())),
        }
    }
    let (earlier, later) = behaviors.split_at(earlier.members.len());
    let later: FxHashSet<_> = later.iter().collect();
    Ok(Outcome::Proved(earlier.iter().map(|behavior| later.contains(behavior)).collect()))
}

/// The networks of `family` over `catalog`, which gains their clauses.
fn translate(family: &Family, catalog: &mut Catalog) -> Vec<Network> {
    let ids = family.catalog.ids().map(|id| catalog.adopt(&family.catalog, id)).collect_vec();
    let translated = |network: &Network| network.clauses().iter().map(|id| ids[id.index()]).collect();
    family.members.iter().map(|member| translated(&member.network)).collect()
}
