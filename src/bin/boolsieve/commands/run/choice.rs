//! The family that `run` goes on with, and its behaviours. The choice depends only on the data.

use boolsieve::Context;
use boolsieve::classify::classify;
use boolsieve::learn::{Error, Learned, Search, Tolerance};
use boolsieve::model::Family;
use itertools::Itertools;

use super::round::{Round, Shortfall};
use crate::commands::learn::as_flags;

/// Several times what a design can take.
const HOPELESS_BEHAVIORS: usize = 20_000;
/// In a family of this many networks, the first `SAMPLE` are classified before the whole.
const LARGE_FAMILY: u128 = 1_000_000;
const SAMPLE: usize = 2 * HOPELESS_BEHAVIORS;
/// In one of this many, so are the families at some shares of its tolerance.
const VAST_FAMILY: u128 = 1_000_000_000;
const SHARES: [f64; 3] = [0.25, 0.5, 0.75];

/// How the search for a second behaviour ended.
pub struct Widening {
    /// What ended it early, if anything did.
    pub shortfall: Option<Shortfall>,
}

impl From<Error> for Shortfall {
    /// Once there is an optimum, only time and room can fail.
    fn from(error: Error) -> Self {
        if matches!(error, Error::Stopped(_)) { Self::Stopped } else { Self::TooVaried }
    }
}

/// The whole family at `width`.
pub fn complete_family(
    search: &mut Search,
    width: Tolerance,
    context: &Context,
) -> Result<Learned, Shortfall> {
    context.check().or(Err(Shortfall::Stopped))?;
    Some(search.learn(width, context)?).filter(|learned| learned.family.is_proved()).ok_or(Shortfall::Stopped)
}

/// The behaviours of a family, marked as incomplete if that is.
pub fn behaviors(learned: &Learned, context: &Context) -> Result<Family, Shortfall> {
    Ok(Family {
        complete: learned.family.is_proved(),
        ..learned.family.value().behaviors(&context.with_grace())?
    })
}

/// The family at the `given` width, or else at the first of the paper's steps that has several
/// behaviours. If none has, it is the optimal networks.
pub fn choose(
    search: &mut Search,
    given: Option<Tolerance>,
    context: &Context,
) -> Result<(Learned, Option<Widening>), Error> {
    let narrowest = search.learn(given.unwrap_or_default(), context)?;
    if given.is_some() {
        return Ok((narrowest, None));
    }
    let is_uniform = |learned: &Learned| -> Result<_, Shortfall> {
        let differs = sampled_behaviors(learned, context).is_some_and(|found| found.members.len() > 1);
        Ok(!differs && behaviors(learned, context)?.members.len() < 2)
    };
    let ended = |learned, shortfall| Ok((learned, Some(Widening { shortfall })));
    if !narrowest.family.is_proved()
        || narrowest.problem.usable_clauses() == 0
        || is_uniform(&narrowest) != Ok(true)
    {
        return ended(narrowest, None);
    }
    for tolerance in Tolerance::widening().skip(1) {
        let wider = complete_family(search, tolerance, context);
        match wider.and_then(|wider| Ok((is_uniform(&wider)?, wider))) {
            Ok((true, _)) => {}
            Ok((false, wider)) => return ended(wider, None),
            Err(shortfall) => return ended(narrowest, Some(shortfall)),
        }
    }
    ended(narrowest, None)
}

/// The behaviours of the first networks, if the family is large.
fn sampled_behaviors(learned: &Learned, context: &Context) -> Option<Family> {
    let family = Some(learned.family.value()).filter(|family| family.count() >= LARGE_FAMILY)?;
    let sample = classify(&family.list(SAMPLE), learned.problem.dataset().setup(), context);
    Some(sample.expect("learned networks have no cycle").into_value())
}

/// Fails if a part of a large family has far too many behaviours already. The parts are much
/// smaller than the whole, which could take minutes and gigabytes to say the same.
pub fn check_variety(search: &mut Search, whole: &Learned, context: &Context) -> Result<(), Shortfall> {
    let check = |part: &Family, width| match part.members.len() {
        behaviors if behaviors > HOPELESS_BEHAVIORS => Err(Shortfall::PartTooVaried { behaviors, width }),
        _ => Ok(()),
    };
    let (family, Tolerance { fit, size, max_mse }) = (whole.family.value(), whole.tolerance);
    sampled_behaviors(whole, context).iter().try_for_each(|sample| check(sample, whole.tolerance))?;
    if family.count() >= VAST_FAMILY {
        let parts =
            SHARES.map(|share| Tolerance { fit: fit * share, size: (size as f64 * share) as usize, max_mse });
        for width in parts.into_iter().dedup().filter(|&width| width != whole.tolerance) {
            check(&behaviors(&complete_family(search, width, context)?, context)?, width)?;
        }
    }
    Ok(())
}

impl Widening {
    pub fn describe(&self, round: &Round<'_>) -> Option<String> {
        let (learned, behaviors) = (&round.findings.learned, round.behaviors.as_ref().ok());
        Some(match &self.shortfall {
            Some(shortfall) => {
                format!("No tolerance was given, and widening the family was cut short: {shortfall}.")
            }
            None if learned.tolerance != Tolerance::default() => format!(
                "No tolerance was given, so the family was widened to `{}`, the first step with something to tell apart.",
                as_flags(learned.tolerance)
            ),
            None if !learned.family.is_proved() || learned.problem.usable_clauses() == 0 => return None,
            None if behaviors?.members.len() > 1 => {
                "No tolerance was given, and the optimal networks differ already.".into()
            }
            None => {
                "No tolerance was given, and neither `--size 5` nor `--fit 0.05` adds a behaviour.".into()
            }
        })
    }
}
