//! A family with its behaviours, and widening it until there is something to tell apart.

use std::cell::OnceCell;

use itertools::Itertools;

use crate::classify::classify;
use crate::learn::{Cutoff, Error, Learned, Search, Tolerance};
use crate::model::Family;
use crate::{Context, design};

/// Several times what a design can take.
const HOPELESS_BEHAVIORS: usize = 20_000;
/// In a family of this many networks, the first `SAMPLE` are classified before the whole.
const LARGE_FAMILY: u128 = 1_000_000;
const SAMPLE: usize = 2 * HOPELESS_BEHAVIORS;
/// In one of this many, so are the families at some shares of its tolerance.
const VAST_FAMILY: u128 = 1_000_000_000;
const SHARES: [f64; 3] = [0.25, 0.5, 0.75];

/// A family, whose behaviours are found when they are first asked for.
pub(crate) struct Classified {
    pub learned: Learned,
    behaviors: OnceCell<Result<Family, Error>>,
}

impl Classified {
    /// The family within `tolerance`, or after a stop, a part of it.
    pub fn new(search: &mut Search, tolerance: impl Into<Cutoff>, context: &Context) -> Result<Self, Error> {
        Ok(Self { learned: search.learn(tolerance, context)?, behaviors: OnceCell::new() })
    }

    /// The whole family within `tolerance`. A stop is an error.
    pub fn whole(
        search: &mut Search,
        tolerance: impl Into<Cutoff>,
        context: &Context,
    ) -> Result<Self, Error> {
        context.check()?;
        let family = Self::new(search, tolerance, context)?;
        if family.learned.family.is_proved() { Ok(family) } else { Err(crate::Stopped.into()) }
    }

    /// The behaviours, marked as incomplete if the family is.
    pub fn behaviors(&self, context: &Context) -> Result<&Family, Error> {
        let family = &self.learned.family;
        let find = || {
            Ok(Family { complete: family.is_proved(), ..family.value().behaviors(&context.with_grace())? })
        };
        self.behaviors.get_or_init(find).as_ref().map_err(Error::clone)
    }

    /// How many behaviours the first networks have, if the family is large.
    fn sampled_behaviors(&self, context: &Context) -> Option<usize> {
        let family = Some(self.learned.family.value()).filter(|family| family.count() >= LARGE_FAMILY)?;
        let sample = classify(&family.list(SAMPLE), self.learned.problem.dataset().setup(), context);
        Some(sample.expect("learned networks have no cycle").value().members.len())
    }

    fn is_uniform(&self, context: &Context) -> Result<bool, Error> {
        let differs =
            self.behaviors.get().is_none() && self.sampled_behaviors(context).is_some_and(|found| found > 1);
        Ok(!differs && self.behaviors(context)?.members.len() < 2)
    }

    /// If this family has one behaviour, that at the first of `steps` which has several. If the search for
    /// this one was stopped, a part of each has to do.
    pub fn widen(
        &self,
        search: &mut Search,
        steps: impl Iterator<Item = Tolerance>,
        context: &Context,
    ) -> Result<Option<Self>, Error> {
        let Learned { problem, family, .. } = &self.learned;
        if problem.usable_clauses() > 0 && self.is_uniform(context) == Ok(true) {
            for tolerance in steps {
                let wider = if family.is_proved() {
                    Self::whole(search, tolerance, context)
                } else {
                    Self::new(search, tolerance, context)
                }?;
                if !wider.is_uniform(context)? {
                    return Ok(Some(wider));
                }
            }
        }
        Ok(None)
    }

    /// Fails if a part of a large family has far too many behaviours for a design. The parts are much
    /// smaller than the whole, which could take minutes and gigabytes to say the same.
    pub fn check_variety(&self, search: &mut Search, context: &Context) -> Result<(), Shortfall> {
        let check = |behaviors, tolerance| {
            if behaviors > HOPELESS_BEHAVIORS {
                Err(Shortfall::PartTooVaried { behaviors, tolerance })
            } else {
                Ok(())
            }
        };
        let own = self.learned.tolerance;
        check(self.sampled_behaviors(context).unwrap_or(0), own)?;
        if self.learned.family.value().count() >= VAST_FAMILY {
            let parts = SHARES.map(|share| Cutoff {
                fit: own.fit * share,
                size: (own.size as f64 * share) as usize,
                ..own
            });
            for part in parts.into_iter().dedup().filter(|&part| part != own) {
                check(Self::whole(search, part, context)?.behaviors(context)?.members.len(), part)?;
            }
        }
        Ok(())
    }
}

/// Why a step after learning was not done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Shortfall {
    /// The options have no plan for it.
    #[error("none was asked for")]
    NotAsked,
    /// The time was up.
    #[error("the run stopped at a limit first")]
    Stopped,
    /// The tolerance admits nothing.
    #[error("the family has no network")]
    NoNetwork,
    /// The behaviours cannot be held.
    #[error("the family has too many behaviours to tell apart")]
    TooVaried,
    /// A part of the family has far more behaviours than a design can take.
    #[error("the family has at least {behaviors} behaviours, far too many to tell apart")]
    PartTooVaried {
        /// How many that part has.
        behaviors: usize,
        /// A tolerance that gives them.
        tolerance: Cutoff,
    },
    /// The design is past a limit on its size.
    #[error(transparent)]
    Design(#[from] design::Error),
}

impl From<Error> for Shortfall {
    /// Once there is an optimum, only time and room can fail. A failed check ends the whole study.
    fn from(error: Error) -> Self {
        if matches!(error, Error::Stopped(_)) { Self::Stopped } else { Self::TooVaried }
    }
}
