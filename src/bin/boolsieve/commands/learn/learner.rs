//! Learning families under the flags: around a searched optimum or a given one, and within a
//! relative tolerance or an absolute one.

use anyhow::{Context as _, Result};
use boolsieve::learn::{Bounds, Diagram, Error, Optimum, Problem, Search, Tolerance};
use boolsieve::model::Network;
use boolsieve::score::{Assessment, Score};
use boolsieve::{Context, Outcome};
use serde::{Deserialize, Serialize};

use super::LearnArgs;
use crate::inputs::read_networks;
use crate::session::{InFile, Session};

/// How wide a family is, as the flags say it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Width {
    pub fit: f64,
    pub size: usize,
    /// Replaces `fit`.
    pub max_mse: Option<f64>,
}

impl Width {
    pub fn tolerance(self) -> Tolerance {
        Tolerance { fit: self.fit, size: self.size }
    }
}

impl From<Tolerance> for Width {
    fn from(Tolerance { fit, size }: Tolerance) -> Self {
        Self { fit, size, max_mse: None }
    }
}

impl std::fmt::Display for Width {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.max_mse {
            Some(mse) => write!(f, "--max-mse {mse} --size {}", self.size),
            None => write!(f, "--fit {} --size {}", self.fit, self.size),
        }
    }
}

impl LearnArgs {
    /// `None` if no flag gives a tolerance.
    pub fn width(&self) -> Option<Width> {
        let tolerance = self.tolerance.given().or(self.max_mse.map(|_| Tolerance::default()))?;
        Some(Width { max_mse: self.max_mse, ..tolerance.into() })
    }
}

/// The fit and size from which tolerances are measured.
#[derive(Clone)]
pub enum Anchor {
    Searched(Outcome<Optimum>),
    /// The best row of `--optimum`, of which nothing is proved.
    Given(Score),
}

impl Anchor {
    pub fn score(&self) -> Score {
        match self {
            Self::Searched(optimum) => optimum.value().score,
            Self::Given(score) => *score,
        }
    }

    pub fn searched(&self) -> Option<&Outcome<Optimum>> {
        match self {
            Self::Searched(optimum) => Some(optimum),
            Self::Given(_) => None,
        }
    }
}

/// A family, and how it was bounded.
#[derive(Clone)]
pub struct Learned<'a> {
    pub problem: &'a Problem,
    pub anchor: Anchor,
    pub width: Width,
    pub bounds: Bounds,
    pub family: Outcome<Diagram<'a>>,
}

impl Learned<'_> {
    /// Whether the family is all that was asked for: bounds around an unproved optimum may be wrong.
    pub fn is_complete(&self) -> bool {
        self.family.is_proved() && self.anchor.searched().is_none_or(Outcome::is_proved)
    }

    /// The optimum, unless it is unknown or outside the family.
    pub fn best_member(&self) -> Option<(&Network, Score)> {
        let Optimum { network, score, .. } = self.anchor.searched()?.value();
        self.width.max_mse.is_none_or(|most| score.mse <= most).then_some((network, *score))
    }
}

/// A search that can be asked for one family after another.
pub struct Learner<'a> {
    problem: &'a Problem,
    search: Search<'a>,
    given: Option<Score>,
}

impl<'a> Learner<'a> {
    pub fn new(session: &mut Session, args: &LearnArgs, problem: &'a Problem) -> Result<Self> {
        let mut given = None;
        if let Some(path) = &args.optimum {
            let networks = read_networks(session, path)?;
            let scored = Assessment::new(
                &networks,
                problem.dataset(),
                args.problem.discretization(),
                &session.context,
            );
            let scored = scored.in_file(path)?.proved().in_file(path)?;
            let best = scored.best().context("there is no network; leave --optimum out to search for one");
            given = Some(scored.scores[best.in_file(path)?]);
        }
        Ok(Self { problem, search: Search::new(problem), given })
    }

    pub fn learn(&mut self, width: Width, context: &Context) -> Result<Learned<'a>, Error> {
        let (problem, tolerance) = (self.problem, width.tolerance());
        let anchor = match (self.given, width.max_mse) {
            (Some(score), _) => Anchor::Given(score),
            (None, Some(_)) => Anchor::Searched(self.search.optimum(context)?),
            (None, None) => {
                let boolsieve::learn::Learned { optimum, bounds, family } =
                    self.search.learn(tolerance, context)?;
                return Ok(Learned { problem, anchor: Anchor::Searched(optimum), width, bounds, family });
            }
        };
        let relative = tolerance.around(&anchor.score());
        let bounds = width.max_mse.map_or(relative, |mse| problem.bounds_for_mse(mse, relative.size));
        Ok(Learned { problem, anchor, width, bounds, family: self.search.family(bounds, context)? })
    }
}
