//! The way in: check the problem, choose a search, and make it.

use fixedbitset::FixedBitSet;
use num_traits::ToPrimitive;

use super::error::Error;
use super::exhaustive::{Exhaustive, SMALL_SPACE};
use super::findings::{Findings, Setting};
use super::genetic::{Pool, Until};
use super::instance::Instance;
use super::options::{Advice, Search, SearchOptions};
use super::space::Space;
use super::summary::Inference;
use super::symmetry::Symmetry;
use crate::model::feedback::Conditions;
use crate::simulate::feedback;
use crate::{Context, Outcome, Share, Stopped};

/// The networks of `space` that fit `conditions` best. The species of `conditions` must be its own.
///
/// The result is proved if the exhaustive search ran to its end.
pub fn infer(
    space: &Space,
    conditions: &Conditions,
    options: &SearchOptions,
    context: &Context,
) -> Result<Outcome<Inference>, Error> {
    search(space, conditions, options, Share::ALL, context)?.summarize()
}

/// One `share` of [`infer`], for a job that is split over processes. The choice of the search does
/// not depend on the machine. If it is stopped, the findings are the best so far.
pub fn search(
    space: &Space,
    conditions: &Conditions,
    options: &SearchOptions,
    share: Share,
    context: &Context,
) -> Result<Findings, Error> {
    if conditions.measurements() == 0 {
        return Err(feedback::Error::NothingMeasured.into());
    }
    options.genetic.check()?;
    space.check()?;
    let size = relevant_size(space, conditions);
    let is_vast = size > options.max_space.min(f64::MAX);
    if is_vast && options.search == Some(Search::Exhaustive) {
        return Err(Error::TooManyNetworks { networks: space.size(), limit: options.max_space });
    }
    // Listing the rules can take seconds, so it waits until no refusal is left to give.
    let (instance, seed) = (Instance::new(space, conditions, &options.scoring)?, options.scoring.seed);
    let mut exhaustive = (!is_vast && options.search != Some(Search::Genetic))
        .then(|| Exhaustive::new(&instance, space, size, seed, context));
    let advice = options.search.is_none().then(|| match &mut exhaustive {
        None => Advice::Vast,
        Some(_) if size <= SMALL_SPACE => Advice::Small,
        // If the trial is stopped, so is the search that follows, whichever it is.
        Some(trial) => match trial.is_affordable() {
            Ok(false) => Advice::Laborious,
            _ => Advice::Affordable,
        },
    });
    let exhaustive = exhaustive.filter(|_| advice != Some(Advice::Laborious));
    let setting = Setting {
        space: space.clone(),
        conditions: conditions.clone(),
        scoring: options.scoring.clone(),
        search: if exhaustive.is_some() { Search::Exhaustive } else { Search::Genetic },
        mirrored: exhaustive.iter().flat_map(|search| search.symmetry.species()).collect(),
        rounds: instance.scorer.rounds,
        max_models: options.max_models,
    };
    let (best, incumbent, perfect, overall) = Default::default();
    let mut findings = Findings { setting, advice, best, incumbent, scored: 0, perfect, overall };
    // A search that is stopped leaves its findings marked as unfinished.
    if let Some(mut exhaustive) = exhaustive {
        let _: Result<(), Stopped> = exhaustive.search(share, &mut findings);
        findings.incumbent = exhaustive.incumbent;
    } else if let Ok(pool) = Pool::new(&instance, &Symmetry::default(), context) {
        let found = options.genetic.evolve(&pool, seed, share, Until::End, context);
        (findings.best, findings.scored, findings.overall.finished) =
            (found.best, found.scored, found.finished);
    }
    Ok(findings)
}

/// How many networks there are, counting only the species that can affect a readout.
fn relevant_size(space: &Space, conditions: &Conditions) -> f64 {
    let (regulators, counts) = (space.regulators(), space.rule_counts());
    let mut relevant = FixedBitSet::with_capacity(counts.len());
    let mut pending: Vec<usize> = conditions.readouts.iter().map(|species| species.index()).collect();
    while let Some(species) = pending.pop() {
        let is_free =
            || conditions.rows.iter().any(|row| row.held.iter().all(|(held, _)| held.index() != species));
        if !relevant.contains(species) && is_free() {
            relevant.insert(species);
            pending.extend(&regulators[species]);
        }
    }
    relevant.ones().filter_map(|species| counts[species].to_f64()).product()
}
