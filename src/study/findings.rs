//! A learned family with its statistics: how often each clause and each edge of the prior occurs.

use crate::learn::Learned;
use crate::learn::edges::{self, Support};
use crate::model::Frequency;
use crate::validation::Noise;
use crate::{Context, Outcome, Stopped};

/// What to find out about the edges of the prior.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeAnalysis {
    /// Nothing.
    Skip,
    /// The share of the networks that have each.
    Count,
    /// Also why each unused one is unused, which takes a search for each.
    Explain,
}

/// A family with its statistics.
#[derive(Clone, Debug)]
pub struct Findings {
    /// The problem, the optimum and the family.
    pub learned: Learned,
    /// The clauses that occur. Items are indices into the problem's catalog.
    pub frequencies: Outcome<Vec<Frequency>>,
    /// For each edge of the prior. A stop can leave some unexplained, or the whole list empty.
    pub edges: Outcome<Vec<Support>>,
    /// The scatter of the replicates, if there are enough.
    pub noise: Option<Noise>,
}

impl Findings {
    /// Counts the clauses and edges of `learned`.
    pub fn new(learned: Learned, analysis: EdgeAnalysis, context: &Context) -> Self {
        let (problem, family) = (&learned.problem, learned.family.value());
        let frequencies = family.frequencies(&context.with_grace());
        let support = match analysis {
            EdgeAnalysis::Skip => Ok(Vec::new()),
            _ => edges::support(problem, family, frequencies.value(), &context.with_grace()),
        };
        let edges = match support {
            Ok(support) if analysis == EdgeAnalysis::Explain && learned.family.is_proved() => {
                edges::explain(&learned, &support, context)
            }
            Ok(support) => Outcome::Proved(support),
            Err(Stopped) => Outcome::BestFound(Vec::new()),
        };
        Self { frequencies, edges, noise: Noise::new(problem.dataset()), learned }
    }

    /// Whether nothing was cut short by a stop.
    pub fn is_finished(&self) -> bool {
        self.learned.family.is_proved() && self.frequencies.is_proved() && self.edges.is_proved()
    }

    /// The tolerance on the fit that the replicates suggest, to two significant digits.
    pub fn suggested_fit(&self) -> Option<f64> {
        format!("{:.1e}", self.noise?.tolerance(self.learned.anchor.score().mse)).parse().ok()
    }
}
