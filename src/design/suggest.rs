//! What to add to the setup: the species that would split the family most, if it could be measured
//! or inhibited. Networks that no experiment tells apart today can differ there.
//!
//! With one more readout, a behaviour is today's and that species' function. With one more
//! inhibitor, it is today's and what changes when the species is held off. So one pass over the
//! networks serves every addition.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::classify::{Functions, Knockouts};
use crate::model::{Family, Setup, Species};
use crate::simulate::{Cycle, Wiring};
use crate::words::rounded;
use crate::{Context, Outcome, Stopped};

/// What a species would become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addition {
    /// It would be measured.
    Readout,
    /// It could be inhibited.
    Inhibitor,
}

/// One addition to the setup, and what it would resolve.
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    /// The name of the species.
    pub species: String,
    /// Its new role.
    pub addition: Addition,
    /// How many behaviours the family would then have.
    pub behaviors: usize,
    /// How much more there would be to learn about the true network, in bits.
    pub information: f64,
}

/// Each addition that splits a behaviour of `networks`, from the most behaviours to the fewest.
/// If stopped, there is none.
pub fn suggest(
    networks: &Family,
    setup: &Setup,
    context: &Context,
) -> Result<Outcome<Vec<Suggestion>>, Cycle> {
    let (catalog, wiring) = (&networks.catalog, Wiring::new(&networks.catalog, setup));
    let name = |species: Species| catalog.names().name(species);
    let regulated = networks.clauses_in_use().into_iter().map(|id| catalog[id].target).unique();
    let trials = regulated
        .sorted_by_key(|&species| name(species))
        .cartesian_product([Addition::Readout, Addition::Inhibitor]);
    let is_new = |&(species, addition): &Trial| match addition {
        Addition::Readout => !wiring.readouts().contains(&species),
        Addition::Inhibitor => wiring.roles()[species.index()].inhibitor.is_none(),
    };
    let trials = trials.filter(is_new).collect_vec();

    // Functions are numbered by one thread, so threads divide the trials and not the networks.
    let shares = trials.chunks(trials.len().div_ceil(context.threads()).max(1));
    let mut found = Vec::new();
    for splits in context.map(shares, |trials| split(networks, &wiring, trials, context)) {
        let Outcome::Proved(splits) = splits? else { return Ok(Outcome::BestFound(Vec::new())) };
        found.extend(splits);
    }
    found.sort_by(|a, b| {
        b.behaviors.cmp(&a.behaviors).then(rounded(b.information).total_cmp(&rounded(a.information)))
    });
    Ok(Outcome::Proved(found))
}

type Trial = (Species, Addition);

/// The weight of the networks that have each key.
type Weights = IndexMap<Box<[u32]>, u128, FxBuildHasher>;

fn add(weights: &mut Weights, key: &[u32], weight: u128) -> usize {
    let index = weights.get_index_of(key).unwrap_or_else(|| weights.insert_full(key.into(), 0).0);
    weights[index] += weight;
    index
}

/// Those of `trials` that split a behaviour.
fn split(
    networks: &Family,
    wiring: &Wiring<'_>,
    trials: &[Trial],
    context: &Context,
) -> Result<Outcome<Vec<Suggestion>>, Cycle> {
    let mut functions = Functions::new(wiring, context);
    let (mut today, mut then) = (Weights::default(), vec![Weights::default(); trials.len()]);
    let (mut knockouts, mut key) = (Knockouts::new(wiring), Vec::new());
    for (index, member) in networks.members.iter().enumerate() {
        let circuit = wiring.circuit(&member.network)?;
        let mut tally = || {
            context.check()?;
            context.report("suggesting", format_args!("{index} of {} networks", networks.members.len()));
            knockouts.load(&circuit, &mut functions)?;
            key.clear();
            key.extend(wiring.readouts().iter().map(|&readout| knockouts.function(readout).number()));
            let behavior = add(&mut today, &key, member.weight) as u32;
            for (&(species, addition), weights) in trials.iter().zip(&mut then) {
                key.clear();
                key.push(behavior);
                match addition {
                    Addition::Readout => key.push(knockouts.function(species).number()),
                    Addition::Inhibitor => {
                        knockouts.changes_without(&circuit, species, &mut functions, &mut key)?
                    }
                }
                add(weights, &key, member.weight);
            }
            Ok::<_, Stopped>(())
        };
        if tally().is_err() {
            return Ok(Outcome::BestFound(Vec::new()));
        }
    }
    let total = networks.networks() as f64;
    let entropy = |weights: &Weights| -> f64 {
        let shares = weights.values().filter(|&&weight| weight > 0).map(|&weight| weight as f64 / total);
        shares.map(|share| -share * share.log2()).sum()
    };
    let known = entropy(&today);
    let splitting = trials.iter().zip(then).filter(|(_, then)| then.len() > today.len());
    let suggestions = splitting.map(|(&(species, addition), then)| Suggestion {
        species: networks.catalog.names().name(species).to_owned(),
        addition,
        behaviors: then.len(),
        information: entropy(&then) - known,
    });
    Ok(Outcome::Proved(suggestions.collect()))
}
