//! What `learn` found, in a biologist's words.

use itertools::Itertools;

use super::fitted::{FittedWords, figure};
use super::words::Spelling;
use crate::Outcome;
use crate::formats::results::edges::status;
use crate::learn::edges::Verdict;
use crate::learn::{Anchor, Cutoff, Learned, Obstacle};
use crate::study::Findings;
use crate::validation::Floor;
use crate::words::{counted, grouped, rounded};

pub(super) const ALWAYS_ON: &str =
    "Name the species that are active in your cells without a stimulus with $always_on";

/// A fit of 1 or more is most often meant as a percentage. The text is a template for [`Spelling`].
pub(super) fn percent_hint(Cutoff { fit, .. }: Cutoff) -> Option<String> {
    (fit >= 1.0).then(|| {
        format!(
            "`$fit={fit}` allows {} times the least RSS; for {fit}%, write `$fit={}`",
            fit + 1.0,
            rounded(fit / 100.0)
        )
    })
}

/// A family whose files have been written.
pub(super) struct FamilyWords<'a> {
    pub findings: &'a Findings,
    /// The ensemble whose levels it was learned under, unless they were binary.
    pub fitted: Option<FittedWords<'a>>,
    /// The rows of `networks.csv`, which are not proved if a stop cut them short.
    pub listed: Option<Outcome<u128>>,
    pub weighted_mse: Option<f64>,
    pub spelling: Spelling,
}

impl FamilyWords<'_> {
    pub fn is_finished(&self) -> bool {
        self.findings.is_finished() && self.listed.iter().all(Outcome::is_proved)
    }

    /// That the best network with binary levels is worse than no model at all, and the way out.
    pub fn defeat(&self) -> Option<String> {
        let Learned { problem, anchor, family, .. } = &self.findings.learned;
        let (mse, baseline) = (anchor.score().mse, problem.dataset().variance());
        (self.fitted.is_none() && family.is_proved() && mse > baseline).then(|| {
            self.spelling.spell(format_args!(
                "Even the best network fits these data worse than each readout's plain mean (MSE {} against {}), so do not \
                 rely on what follows. Binary levels need values near 0 and 1; `$levels=fitted` does not.",
                figure(mse),
                figure(baseline)
            ))
        })
    }

    pub fn sentences(&self) -> Vec<String> {
        let evidence = "The search fits the evidence of each value, from 0 for off to 1 for on; MSE and RSS are of that.";
        let mut lines = Vec::from_iter(self.fitted.map(|_| evidence.to_owned()));
        let Learned { problem, anchor, tolerance, bounds, family } = &self.findings.learned;
        let (score, count) = (anchor.score(), family.value().count());
        lines.push(format!(
            "Learning from {} with {}, over {}.",
            counted(problem.dataset().experiments().len(), "experiment"),
            counted(problem.dataset().measurements().count(), "measurement"),
            counted(problem.catalog().len(), "candidate clause"),
        ));
        let fit = format!("MSE {:.6} (RSS {}) at size {}", score.mse, grouped(score.rss), score.size);
        let among = problem.length_cap().map(|length| format!(" for `$length={length}`")).unwrap_or_default();
        lines.push(match anchor {
            Anchor::Searched(Outcome::Proved(_)) => format!("The best fit, proved optimal{among}, is {fit}."),
            Anchor::Given(_) => format!("The best network of $optimum has {fit}; it is taken on trust."),
            Anchor::Searched(Outcome::BestFound(best)) if best.least_rss < score.rss => format!(
                "Stopped early. The best fit found is {fit}; no network has an RSS below {}{among}.",
                grouped(best.least_rss)
            ),
            Anchor::Searched(Outcome::BestFound(best)) => format!(
                "Stopped early. The best fit is {fit}; no network that fits as well has a size below {}{among}.",
                best.least_size
            ),
        });
        let fit_bound = match tolerance.max_mse {
            Some(mse) => format!("MSE up to {mse}"),
            None => format!("RSS up to {}", grouped(bounds.rss)),
        };
        let within = format!(
            "within `{}` ({fit_bound}, size up to {})",
            self.spelling.tolerance(*tolerance),
            bounds.size
        );
        let networks = counted(count, "network");
        let mut line = if self.findings.learned.family.is_proved() {
            format!("The family has {networks}: all that are {within}.")
        } else {
            format!("The family is incomplete: the search stopped with {networks} {within}.")
        };
        if let Some(mse) = self.weighted_mse.filter(|_| count > 1) {
            line += &format!(" Their mean prediction has MSE {mse:.6}.");
        }
        lines.push(line);
        if let Some(listed) = self.listed.as_ref().filter(|listed| *listed.value() < count) {
            let cause = if !listed.is_proved() { "as writing was stopped" } else { "by $max_networks" };
            lines.push(format!(
                "networks.csv lists only {}, {cause}; counts and frequencies cover them all.",
                grouped(listed.value())
            ));
        }
        lines
            .iter()
            .map(|line| self.spelling.spell(line))
            .chain(self.reason())
            .chain(self.edge_summary())
            .collect()
    }

    /// What the tolerance is a share of, and what it might be.
    pub fn tolerance_advice(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let (rss, floor) =
            (self.findings.learned.anchor.score().rss, Floor::new(&self.findings.learned.problem));
        let percent = |part: u64| 100.0 * part as f64 / rss as f64;
        if floor.total() > 0 {
            let unreachable = match floor.unreachable {
                0 => String::new(),
                part => format!(
                    " ({:.0}% of it is from readouts that the prior lacks or no stimulus reaches)",
                    percent(part)
                ),
            };
            lines.push(format!(
                "$fit is a share of the whole RSS, of which no network can change {:.0}%{unreachable}.",
                percent(floor.total())
            ));
        }
        lines.iter().map(|line| self.spelling.spell(line)).chain(self.suggested_fit()).collect()
    }

    pub fn suggested_fit(&self) -> Option<String> {
        let (noise, fit) = self.findings.noise.zip(self.findings.suggested_fit())?;
        Some(self.spelling.spell(format_args!(
            "Replicates scatter by {:.3} (standard deviation), which suggests `$fit={fit}`.",
            noise.deviation
        )))
    }

    /// The count of each verdict, if some were searched for.
    fn edge_summary(&self) -> Option<String> {
        if self.findings.edges == Outcome::BestFound(Vec::new()) {
            return Some("Stopped before the edges were counted, so there is no edges.csv.".to_owned());
        }
        let verdicts = self.findings.edges.value().iter().map(|edge| edge.verdict);
        let is_searched = |verdict| {
            matches!(verdict, Verdict::Refuted { .. } | Verdict::Redundant { .. } | Verdict::Feedback)
        };
        let counts = verdicts.clone().map(status).sorted().dedup_with_count();
        let counts = counts.map(|(count, status)| format!("{count} {status}")).join(", ");
        let stopped = if self.findings.edges.is_proved() {
            ""
        } else {
            " The search stopped before it explained the unused ones."
        };
        (verdicts.clone().any(is_searched) || !self.findings.edges.is_proved())
            .then(|| format!("Edges of the prior (edges.csv): {counts}.{stopped}"))
    }

    /// Why the family is empty, or holds only the empty network, and what to try.
    pub(super) fn reason(&self) -> Option<String> {
        let Learned { problem, anchor, tolerance, family, .. } = &self.findings.learned;
        if problem.usable_clauses() == 0 {
            let advice = self.spelling.spell(ALWAYS_ON);
            let cause = match problem.obstacles().iter().find(|obstacle| obstacle.calls_for_always_on()) {
                Some(gates @ Obstacle::BlockedGates(_)) => format!("Here {gates}. {advice}."),
                Some(_) => format!("{advice}."),
                None => {
                    "Check the directions of the prior's edges, and its names against the data.".to_owned()
                }
            };
            return Some(format!(
                "Only the empty network is possible, since no stimulus reaches a readout. {cause}"
            ));
        }
        if !self.findings.learned.family.is_proved() || !self.findings.frequencies.value().is_empty() {
            return None;
        }
        Some(self.spelling.spell(match (family.value().count(), tolerance.max_mse) {
            (0, Some(_)) => format!(
                "No network is that good; raise $max_mse to {:.6} or more.",
                (anchor.score().mse * 1e6).ceil() / 1e6
            ),
            (0, None) => "No network of this prior is as good as that of $optimum; leave that flag out.".into(),
            _ => "The empty network, in which nothing is regulated, is the only one. Check that values near 1 mean \
                  active and that TIME is after the response, or allow larger networks with $size."
                .into(),
        }))
    }
}
