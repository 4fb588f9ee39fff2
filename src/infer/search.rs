//! The way in: check the problem, choose a search, and make it.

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
    let counts = space.rule_counts().into_iter().zip(space.relevant(conditions));
    let size: f64 = counts.filter(|(_, matters)| *matters).filter_map(|(count, _)| count.to_f64()).product();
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
        Some(trial) => match trial.is_affordable() {
            Ok(true) => Advice::Affordable,
            Ok(false) => Advice::Laborious,
            Err(Stopped) => Advice::Untried,
        },
    });
    let search = advice.map(Advice::search).or(options.search).expect("one is given, or the other");
    let exhaustive = exhaustive.filter(|_| advice != Some(Advice::Laborious));
    let setting = Setting {
        space: space.clone(),
        conditions: conditions.clone(),
        scoring: options.scoring.clone(),
        search,
        mirrored: exhaustive.iter().flat_map(|search| search.symmetry.species()).collect(),
        rounds: instance.scorer.rounds,
        max_models: options.max_models,
    };
    let (best, incumbent, perfect, overall) = Default::default();
    let mut findings = Findings { setting, advice, best, incumbent, scored: 0, perfect, overall };
    // A search that is stopped leaves its findings marked as unfinished.
    if let Some(mut exhaustive) = exhaustive {
        if search == Search::Exhaustive {
            let _: Result<(), Stopped> = exhaustive.search(share, &mut findings);
        }
        findings.incumbent = exhaustive.incumbent;
    } else if let Ok(pool) = Pool::new(&instance, &Symmetry::default(), context) {
        let found = options.genetic.evolve(&pool, seed, share, Until::End, context);
        (findings.best, findings.scored, findings.overall.finished) =
            (found.best, found.scored, found.finished);
    }
    Ok(findings)
}
