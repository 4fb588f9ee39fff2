//! The files of `learn`: a family, the frequencies of its clauses and edges, and its setup.

use std::io;

use serde::Serialize;

use super::fitted::{FittedSummary, FittedWords};
use super::folder::Folder;
use super::learn_words::{ALWAYS_ON, FamilyWords, percent_hint};
use super::output::Output;
use super::resampling::{self, TrialSummary};
use super::words::Written;
use crate::formats::results::{edges, families, frequencies};
use crate::formats::{networks::clause_name, setup};
use crate::learn::{Bounds, Cutoff, Learned, Problem};
use crate::model::ClauseId;
use crate::study::{Findings, Fitted, Round};
use crate::validation::{Floor, Noise, Trials, disagreements};
use crate::words::counted;
use crate::{Context, Outcome};

/// No list of networks is written past this size.
const MAX_LIST_BYTES: u128 = 100_000_000_000;
/// Nor past this size, if the tolerance looks like a percentage.
const MAX_DOUBTFUL_BYTES: u128 = 100_000_000;
/// What is listed after a stop must take no time to speak of.
const HURRIED_BYTES: u128 = 8_000_000;

/// How many networks go into `networks.csv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// There is no such file.
    Nothing,
    /// At most so many.
    UpTo(u128),
    /// The whole family.
    All,
}

/// The results in `learn.json`.
#[derive(Serialize)]
pub(super) struct LearnSummary<'a> {
    levels: &'static str,
    #[serde(flatten)]
    fitted: Option<FittedSummary<'a>>,
    rss: u64,
    mse: f64,
    size: usize,
    networks: String,
    weighted_mse: Option<f64>,
    optimal: bool,
    complete: bool,
    count_is_exact: bool,
    networks_listed: String,
    tolerance: Cutoff,
    bounds: Bounds,
    lower_bounds: Option<LowerBounds>,
    optimum: Option<Vec<String>>,
    clauses: usize,
    length_cap: Option<usize>,
    experiments: usize,
    measurements: usize,
    rss_floor: Floor,
    noise: Option<Noise>,
    suggested_fit: Option<f64>,
    reason: Option<String>,
    #[serde(flatten)]
    trials: TrialSummary,
}

#[derive(Serialize)]
struct LowerBounds {
    rss: u64,
    size: usize,
}

impl Folder {
    /// Warns of what makes the fit of `round` worse than it need be, and of a doubtful `tolerance`.
    pub fn warn_about(&mut self, round: &Round, tolerance: Option<Cutoff>) {
        round.warnings.iter().for_each(|warning| self.warn(warning));
        // An ensemble has its own answers to all that follows.
        if round.fitted.is_some() {
            return self.warn_of_cap(&round.problem, "");
        }
        self.warn_of_obstacles(&round.problem);
        let cases = disagreements(round.problem.dataset()).len();
        if cases > 0 {
            let cases = counted(cases, "case");
            self.warn(format_args!(
                "replicates disagree on whether a readout is on, in {cases}; `boolsieve check` lists them"
            ));
        }
        if let Some(hint) = tolerance.and_then(percent_hint) {
            self.warn(self.spelling.spell(hint));
        }
    }

    /// Warns of what no network of `problem` can show.
    pub fn warn_of_obstacles(&mut self, problem: &Problem) {
        self.warn_of_cap(
            problem,
            "; `learn` and `run` then end it after about 10 s, unless $length or $time_limit is given",
        );
        for obstacle in problem.obstacles() {
            let advice =
                obstacle.calls_for_always_on().then(|| self.spelling.spell(format_args!(". {ALWAYS_ON}")));
            self.warn(format_args!("{obstacle}{}", advice.unwrap_or_default()));
        }
    }

    fn warn_of_cap(&mut self, problem: &Problem, sequel: &str) {
        if let Some(length) = problem.length_cap().map(|length| counted(length, "regulator")) {
            self.warn(self.spelling.spell(format_args!(
                "the prior is so large that the exact search covers only clauses of up to {length}{sequel}"
            )));
        }
    }

    /// Saves a family. Its `trials` are run once it is listed, so that a stop among them spares the list.
    pub fn save_family<E: From<io::Error>>(
        &mut self,
        findings: &Findings,
        fitted: Option<&Fitted>,
        listing: Listing,
        trials: impl FnOnce() -> Result<Trials, E>,
        options: &impl Serialize,
    ) -> Result<Written, E> {
        let mut output = self.output("learn");
        let (words, trials) = (self.write_family(&mut output, findings, fitted, listing)?, trials()?);
        let mut written = Written::new(words.is_finished() && trials.is_finished());
        written.say_all(words.fitted.into_iter().flat_map(|fitted| [fitted.verdict(), fitted.scope()]));
        written.say_all(words.defeat().into_iter().chain(words.sentences()));
        let trials = resampling::write(&mut output, &trials, findings, &mut written)?;
        output.finish(self, options, LearnSummary { trials, ..LearnSummary::new(&words) })?;
        Ok(written)
    }

    pub(super) fn write_family<'a>(
        &mut self,
        output: &mut Output,
        findings: &'a Findings,
        fitted: Option<&'a Fitted>,
        listing: Listing,
    ) -> io::Result<FamilyWords<'a>> {
        let listed = match listing {
            Listing::Nothing => None,
            Listing::UpTo(most) => Some(self.list(output, &findings.learned, most)?),
            Listing::All => Some(self.list(output, &findings.learned, u128::MAX)?),
        };
        let (problem, support) = (&findings.learned.problem, findings.edges.value());
        let name = |item| clause_name(problem.catalog(), ClauseId::new(item));
        output.write("stats-networks.csv", |out| {
            frequencies::write(out, "mapping", findings.frequencies.value(), name)
        })?;
        let beliefs = fitted.map(|fitted| fitted.fit.ensemble.edges()).unwrap_or_default();
        if !support.is_empty() || !beliefs.is_empty() {
            output.write("edges.csv", |out| {
                edges::write(out, problem.candidates().prior(), support, &beliefs)
            })?;
        }
        let fitted = fitted.map(|fitted| FittedWords { fitted, spelling: self.spelling });
        fitted.iter().try_for_each(|fitted| fitted.write(output))?;

        // A setup is often written by hand, and kept beside the data.
        let mut text = Vec::new();
        setup::write(&mut text, problem.dataset().setup())?;
        let is_free = output.can_replace("setup.json", &text);
        output
            .write(if is_free { "setup.json" } else { "setup-learned.json" }, |out| out.write_all(&text))?;
        if !is_free {
            self.warn(format_args!(
                "{} is not from `learn` and stays as it is; the setup of these results is in setup-learned.json",
                self.out.join("setup.json").display()
            ));
        }
        Ok(FamilyWords {
            findings,
            fitted,
            listed,
            weighted_mse: findings.learned.family.value().weighted_mse(),
            spelling: self.spelling,
        })
    }

    /// Writes `networks.csv`, and gives its rows. They are not proved if a stop cut them short.
    fn list(&self, output: &mut Output, learned: &Learned, most: u128) -> io::Result<Outcome<u128>> {
        let (family, best) = (learned.family.value(), learned.best_member());
        let (count, row_bytes) = (family.count(), families::row_bytes(family));
        let bytes = count.min(most).saturating_mul(row_bytes);
        let refuse = |reason: String| Err(io::Error::other(self.spelling.spell(reason)));
        if let Some(hint) =
            percent_hint(learned.tolerance).filter(|_| bytes > MAX_DOUBTFUL_BYTES && most >= count)
        {
            return refuse(format!(
                "{hint}. A list of these {count} networks would take {} MB; if you do want them, use $count, or \
                 $max_mse in place of $fit",
                bytes / 1_000_000
            ));
        } else if bytes > MAX_LIST_BYTES {
            return refuse(format!(
                "the family has {count} networks, and a list of them would take {} GB, past the limit of {} GB; \
                 `learn $count` gives the count and frequencies without a list, and `run` needs none",
                bytes / 1_000_000_000,
                MAX_LIST_BYTES / 1_000_000_000
            ));
        }
        // A short list is finished even after a stop, which takes no longer than cutting it would.
        let unhurried = &Context::default();
        let context = if bytes <= HURRIED_BYTES { unhurried } else { &self.context.with_grace() };
        let attempt = output.write("networks.csv", |out| {
            if learned.family.is_proved() && count <= most {
                return families::write_all(out, family, context).map(|()| count);
            }
            families::write_some(out, family, best, most, context)
        });
        if attempt.is_ok() || context.check().is_ok() {
            return attempt.map(Outcome::Proved);
        }
        let most = HURRIED_BYTES / row_bytes;
        output
            .write("networks.csv", |out| families::write_some(out, family, best, most, unhurried))
            .map(Outcome::BestFound)
    }
}

impl<'a> LearnSummary<'a> {
    pub fn new(words: &FamilyWords<'a>) -> Self {
        let FamilyWords { findings, listed, weighted_mse, .. } = words;
        let Learned { problem, anchor, tolerance, bounds, family } = &findings.learned;
        let (score, optimum) = (anchor.score(), anchor.searched().map(Outcome::value));
        let name = |&id| clause_name(problem.catalog(), id);
        Self {
            levels: if words.fitted.is_some() { "fitted" } else { "binary" },
            fitted: words.fitted.map(|fitted| fitted.summary()),
            rss: score.rss,
            mse: score.mse,
            size: score.size,
            networks: family.value().count().to_string(),
            weighted_mse: *weighted_mse,
            optimal: anchor.searched().is_some_and(Outcome::is_proved),
            complete: family.is_proved()
                && findings.frequencies.is_proved()
                && listed.iter().all(Outcome::is_proved),
            count_is_exact: family.is_proved(),
            networks_listed: listed.as_ref().map_or(0, |rows| *rows.value()).to_string(),
            tolerance: *tolerance,
            bounds: *bounds,
            lower_bounds: optimum
                .map(|optimum| LowerBounds { rss: optimum.least_rss, size: optimum.least_size }),
            optimum: optimum.map(|optimum| optimum.network.clauses().iter().map(name).collect()),
            clauses: problem.catalog().len(),
            length_cap: problem.length_cap(),
            experiments: problem.dataset().experiments().len(),
            measurements: problem.dataset().measurements().count(),
            rss_floor: Floor::new(problem),
            noise: findings.noise,
            suggested_fit: findings.suggested_fit(),
            reason: words.reason(),
            trials: TrialSummary::default(),
        }
    }
}
