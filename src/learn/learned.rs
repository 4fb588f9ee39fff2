//! What a search gives: a family, with the optimum and the tolerance that bound it.

use super::{Bounds, Cutoff, Diagram, Optimum, Problem};
use crate::Outcome;
use crate::model::Network;
use crate::score::Score;

/// The fit and size from which a tolerance is measured.
#[derive(Clone, Debug)]
pub enum Anchor {
    /// The best network, proved to be so unless the search was stopped first.
    Searched(Outcome<Optimum>),
    /// The score that [`Search::around`](super::Search::around) was given, of which nothing is proved.
    Given(Score),
}

impl Anchor {
    /// The fit and size.
    pub fn score(&self) -> Score {
        match self {
            Self::Searched(optimum) => optimum.value().score,
            Self::Given(score) => *score,
        }
    }

    /// The optimum, if it was searched for.
    pub fn searched(&self) -> Option<&Outcome<Optimum>> {
        match self {
            Self::Searched(optimum) => Some(optimum),
            Self::Given(_) => None,
        }
    }
}

/// A family, and how it was bounded.
#[derive(Clone, Debug)]
pub struct Learned {
    /// What it was learned from.
    pub problem: Problem,
    /// The optimum.
    pub anchor: Anchor,
    /// The limits, relative to the anchor.
    pub tolerance: Cutoff,
    /// The limits that the members meet.
    pub bounds: Bounds,
    /// Every network within the tolerance, or if the search was stopped, those that it had met.
    pub family: Outcome<Diagram>,
}

impl Learned {
    /// The optimum, unless it is unknown or outside the family.
    pub fn best_member(&self) -> Option<(&Network, Score)> {
        let Optimum { network, score, .. } = self.anchor.searched()?.value();
        self.bounds.admit(score).then_some((network, *score))
    }
}
