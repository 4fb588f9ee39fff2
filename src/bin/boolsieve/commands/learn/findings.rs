//! What `learn` found, and its files.

use std::io;

use anyhow::{Result, bail, ensure};
use boolsieve::formats::networks::clause_name;
use boolsieve::formats::results::{self, families, frequencies};
use boolsieve::formats::setup;
use boolsieve::learn::Learned;
use boolsieve::learn::edges::{self, Support};
use boolsieve::model::{ClauseId, Frequency, Prior};
use boolsieve::validation::{Floor, Noise};
use boolsieve::{Context, Outcome, Stopped};
use itertools::Itertools;
use serde_json::Value;

use super::LearnArgs;
use super::words::percent_hint;
use crate::output::Output;
use crate::session::Session;
use crate::summary::object;

/// No list of networks is written past this size.
const MAX_LIST_BYTES: u128 = 100_000_000_000;
/// Nor past this size, if the tolerance looks like a percentage.
const MAX_DOUBTFUL_BYTES: u128 = 100_000_000;
/// What is listed after a stop must take no time to speak of.
const HURRIED_BYTES: u128 = 8_000_000;

/// How many networks go into `networks.csv`.
#[derive(Clone, Copy)]
pub enum Listing {
    Nothing,
    UpTo(u128),
    All,
}

/// A family with its statistics.
pub struct Findings<'a> {
    pub prior: &'a Prior,
    pub learned: Learned,
    /// Items are indices into the problem's catalog.
    pub frequencies: Vec<Frequency>,
    /// For each edge of the prior. A stop can leave some unexplained, or the whole list empty.
    pub edges: Outcome<Vec<Support>>,
    pub weighted_mse: Option<f64>,
    pub floor: Floor,
    pub noise: Option<Noise>,
    /// The rows of `networks.csv`, once that is written.
    pub(super) listed: Option<u128>,
    /// Whether a stop cut the list or the statistics short.
    pub(super) interrupted: bool,
}

impl<'a> Findings<'a> {
    pub fn new(prior: &'a Prior, learned: Learned, args: &LearnArgs, context: &Context) -> Self {
        let (problem, family) = (&learned.problem, learned.family.value());
        let frequencies = family.frequencies(&context.with_grace());
        let (interrupted, frequencies) = (!frequencies.is_proved(), frequencies.into_value());
        let edges = match edges::support(problem, family, &frequencies, &context.with_grace()) {
            Ok(support) if args.explain_edges && learned.family.is_proved() => {
                edges::explain(&learned, &support, context)
            }
            Ok(support) => Outcome::Proved(support),
            Err(Stopped) => Outcome::BestFound(Vec::new()),
        };
        Self {
            prior,
            frequencies,
            edges,
            weighted_mse: family.weighted_mse(),
            floor: Floor::new(problem),
            noise: Noise::new(problem.dataset()),
            learned,
            listed: None,
            interrupted,
        }
    }

    /// Whether nothing was cut short by a stop.
    pub fn is_finished(&self) -> bool {
        self.learned.family.is_proved() && !self.interrupted && self.edges.is_proved()
    }

    /// The `--fit` that the replicates suggest, to two significant digits.
    pub fn suggested_fit(&self) -> Option<f64> {
        format!("{:.1e}", self.noise?.tolerance(self.learned.anchor.score().mse)).parse().ok()
    }

    /// Writes the files, and gives the results for `learn.json`.
    pub fn write(&mut self, session: &mut Session, output: &mut Output, listing: Listing) -> Result<Value> {
        match listing {
            Listing::Nothing => {}
            Listing::UpTo(most) => self.list(output, most, &session.context)?,
            Listing::All => self.list(output, u128::MAX, &session.context)?,
        }
        let problem = &self.learned.problem;
        let name = |item| clause_name(problem.catalog(), ClauseId::new(item));
        output
            .write("stats-networks.csv", |out| frequencies::write(out, "mapping", &self.frequencies, name))?;
        if !self.edges.value().is_empty() {
            output.write("edges.csv", |out| results::edges::write(out, self.prior, self.edges.value()))?;
        }

        // A setup is often written by hand, and kept beside the data.
        let mut text = Vec::new();
        setup::write(&mut text, problem.dataset().setup())?;
        if output.can_replace("setup.json", &text) {
            output.write("setup.json", |out| out.write_all(&text))?;
        } else {
            output.write("setup-learned.json", |out| out.write_all(&text))?;
            let path = session.out.join("setup.json");
            session.warn(format_args!(
                "{} is not from `learn` and stays as it is; the setup of these results is in setup-learned.json",
                path.display()
            ));
        }
        Ok(self.results())
    }

    fn list(&mut self, output: &mut Output, most: u128, context: &Context) -> Result<()> {
        let family = self.learned.family.value();
        let (count, row_bytes) = (family.count(), families::row_bytes(family));
        let bytes = count.min(most).saturating_mul(row_bytes);
        if let Some(hint) =
            percent_hint(self.learned.tolerance.fit).filter(|_| bytes > MAX_DOUBTFUL_BYTES && most >= count)
        {
            bail!(
                "{hint}. A list of these {count} networks would take {} MB; if you do want them, use --count, or \
                 --max-mse in place of --fit",
                bytes / 1_000_000
            );
        }
        ensure!(
            bytes <= MAX_LIST_BYTES,
            "the family has {count} networks, and a list of them would take {} GB, past the limit of {} GB; \
             `learn --count` gives the count and frequencies without a list, and `run` needs none",
            bytes / 1_000_000_000,
            MAX_LIST_BYTES / 1_000_000_000
        );
        // A short list is finished even after a stop, which takes no longer than cutting it would.
        let unhurried = Context::default();
        let context = if bytes <= HURRIED_BYTES { &unhurried } else { context };
        let best = self.learned.best_member();
        let attempt = if self.learned.family.is_proved() && count <= most {
            output.write("networks.csv", |out| families::write_all(out, family, context).map(|()| count))
        } else {
            output.write("networks.csv", |out| families::write_some(out, family, best, most, context))
        };
        let was_stopped = |error: &anyhow::Error| {
            error.downcast_ref().and_then(io::Error::get_ref).is_some_and(|cause| cause.is::<Stopped>())
        };
        self.listed = Some(match attempt {
            Err(error) if was_stopped(&error) => {
                self.interrupted = true;
                let most = HURRIED_BYTES / row_bytes;
                output
                    .write("networks.csv", |out| families::write_some(out, family, best, most, &unhurried))?
            }
            attempt => attempt?,
        });
        Ok(())
    }

    fn results(&self) -> Value {
        let Learned { problem, anchor, tolerance, bounds, family } = &self.learned;
        let (score, searched) = (anchor.score(), anchor.searched());
        let optimum = searched.map(|optimum| optimum.value());
        let clauses = optimum.map(|optimum| {
            optimum.network.clauses().iter().map(|&id| clause_name(problem.catalog(), id)).collect_vec()
        });
        object!({
            "rss": score.rss,
            "mse": score.mse,
            "size": score.size,
            "networks": family.value().count().to_string(),
            "weighted_mse": self.weighted_mse,
            "optimal": searched.is_some_and(|optimum| optimum.is_proved()),
            "complete": self.learned.family.is_proved() && !self.interrupted,
            "count_is_exact": self.learned.family.is_proved(),
            "networks_listed": self.listed.unwrap_or(0).to_string(),
            "tolerance": tolerance,
            "bounds": bounds,
            "lower_bounds": optimum.map(|optimum| object!({ "rss": optimum.least_rss, "size": optimum.least_size })),
            "optimum": clauses,
            "clauses": problem.catalog().len(),
            "experiments": problem.dataset().experiments().len(),
            "measurements": problem.dataset().measurements().count(),
            "rss_floor": self.floor,
            "noise": self.noise,
            "suggested_fit": self.suggested_fit(),
            "reason": self.reason(),
        })
    }
}
