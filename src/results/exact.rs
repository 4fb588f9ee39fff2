//! The files and sentences of the exact half of a study.

use std::io;

use serde::Serialize;
use serde_json::{Value, to_value};

use super::classify::{self, ClassifySummary};
use super::design::DesignSummary;
use super::design_words::ProposalWords;
use super::folder::Folder;
use super::learn::{LearnSummary, Listing};
use super::learn_words::FamilyWords;
use super::output::Output;
use super::words::{Spelling, Written, shown_by};
use crate::design;
use crate::learn::{Bounds, Cutoff, Learned};
use crate::score::{Assessment, Score};
use crate::study::{Choice, Comparison, Exact, Fitted, Ladder, Rung, Shortfall};
use crate::validation::Floor;
use crate::words::{counted, grouped, list};

pub(super) const LADDER: &[&str] =
    &["Tolerance", "Networks", "Behaviours", "Experiments", "Pairs that the proposal separates"];

/// Its part of `run.json`.
#[derive(Serialize)]
pub(super) struct ExactSummary<'a> {
    #[serde(flatten)]
    best: Score,
    networks: String,
    behaviors: Option<usize>,
    perturbations: usize,
    tolerance: Cutoff,
    bounds: Bounds,
    unchangeable_share: f64,
    suggested_fit: Option<f64>,
    ladder: Option<&'a Vec<Rung>>,
    previous: &'a Option<Comparison>,
}

/// The exact half, once its files are written.
pub(super) struct ExactWords<'a> {
    pub exact: &'a Exact,
    pub family: FamilyWords<'a>,
    /// The fit of the behaviours.
    pub assessment: Option<Assessment>,
    pub spelling: Spelling,
}

impl Folder {
    /// Writes the files of `learn`, `classify` and `design`, and gives each step with its results.
    pub(super) fn write_exact<'a>(
        &mut self,
        exact: &'a Exact,
        fitted: Option<&'a Fitted>,
        max_networks: usize,
    ) -> io::Result<(ExactWords<'a>, Vec<(Output, Value)>)> {
        let [mut learn, mut classify, mut design] =
            ["learn", "classify", "design"].map(|step| self.output(step));
        let (learned, spelling) = (&exact.findings.learned, self.spelling);
        let family =
            self.write_family(&mut learn, &exact.findings, fitted, Listing::UpTo(max_networks as u128))?;
        let assess = |behaviors| classify::assess(behaviors, learned.problem.dataset());
        let words = ExactWords {
            exact,
            family,
            assessment: exact.behaviors.as_ref().ok().map(assess).transpose()?,
            spelling,
        };
        let classified = match &exact.behaviors {
            Ok(behaviors) => classify::write(&mut classify, behaviors, words.assessment.as_ref())?,
            Err(shortfall) => {
                let (networks, reason) =
                    (learned.family.value().count().to_string(), Some(words.shortfall(shortfall)));
                ClassifySummary { networks, reason, ..ClassifySummary::default() }
            }
        };
        let designed = match &exact.proposal {
            Ok(proposal) => {
                if matches!(&proposal.suggestions, Some((found, false)) if found.is_proved()) {
                    self.warn(spelling.spell(
                        "$suggest sees only the networks listed; raise $max_networks to cover them all",
                    ));
                }
                self.write_proposal(&mut design, proposal)?
            }
            Err(shortfall) => DesignSummary::not_attempted(words.shortfall(shortfall)),
        };
        let learned = to_value(LearnSummary::new(&words.family))?;
        Ok((words, vec![(learn, learned), (classify, to_value(classified)?), (design, to_value(designed)?)]))
    }
}

impl<'a> ExactWords<'a> {
    pub fn summary(&self) -> ExactSummary<'a> {
        let Exact { findings, behaviors, comparison, ladder, .. } = self.exact;
        let Learned { problem, anchor, tolerance, bounds, family } = &findings.learned;
        ExactSummary {
            best: anchor.score(),
            networks: family.value().count().to_string(),
            behaviors: behaviors.as_ref().ok().map(|behaviors| behaviors.members.len()),
            perturbations: self.exact.proposed().len(),
            tolerance: *tolerance,
            bounds: *bounds,
            unchangeable_share: Floor::new(problem).total() as f64 / anchor.score().rss.max(1) as f64,
            suggested_fit: findings.suggested_fit(),
            ladder: ladder.as_ref().map(|ladder| &ladder.rungs),
            previous: comparison,
        }
    }

    /// The family in one line, with the suggested tolerance and the ladder if there are any.
    pub fn tell(&self, written: &mut Written) {
        let Self { exact, spelling, .. } = *self;
        let Learned { tolerance, family, .. } = &exact.findings.learned;
        let (count, within) = (family.value().count(), spelling.tolerance(*tolerance));
        let at_least = if family.is_proved() { "" } else { "at least " };
        let networks = match &exact.behaviors {
            Ok(behaviors) => shown_by(count, behaviors.members.len()),
            Err(_) => format!("the family has {}", counted(count, "network")),
        };
        written.say(format_args!("Within `{within}`, {at_least}{networks}."));
        written.say_all(self.choice().filter(|_| matches!(exact.choice, Choice::CutShort(_))));
        written.say_all(self.family.suggested_fit());
        // Beside a given tolerance there is a ladder only on request.
        if let (Some(ladder), Choice::Given) = (&exact.ladder, &exact.choice) {
            written.table(LADDER, self.rungs(ladder));
            written.say_all(self.ladder_end());
        }
    }

    pub fn suggest(&self, written: &mut Written) {
        let spelling = self.spelling;
        self.exact.proposal.iter().for_each(|proposal| ProposalWords { proposal, spelling }.suggest(written));
    }

    pub fn ladder_end(&self) -> Option<String> {
        let next = self.spelling.tolerance(self.exact.ladder.as_ref()?.unreached?);
        Some(
            self.spelling
                .spell(format_args!("The ladder ends before `{next}`; $ladder=SECONDS gives it more time.")),
        )
    }

    /// Why a step was not done, and what to try.
    pub fn shortfall(&self, shortfall: &Shortfall) -> String {
        let Self { spelling, .. } = self;
        match shortfall {
            Shortfall::Stopped => spelling.spell(format_args!("{shortfall}. Allow more time, or lower $fit, $size or $length")),
            Shortfall::TooVaried => spelling.spell(format_args!("{shortfall}. Lower $fit or $size; what was learned is kept")),
            Shortfall::PartTooVaried { behaviors, tolerance } => spelling.spell(format_args!(
                "`{}` gives at least {behaviors} behaviours, far too many to tell apart. Narrow the family with a lower \
                 $fit, $size or $length, or with more data; what was learned is kept",
                spelling.tolerance(*tolerance)
            )),
            Shortfall::Design(design::Error::TooManyBehaviors(count)) => spelling.spell(format_args!(
                "{count} behaviours are too many to design for. Lower $fit or $size; the family and its behaviours are kept"
            )),
            Shortfall::Design(error) => format!("{}. The family and its behaviours are kept", spelling.with_remedy(error)),
            Shortfall::NoNetwork | Shortfall::NotAsked => shortfall.to_string(),
        }
    }

    /// How the tolerance was chosen, if none was given.
    pub fn choice(&self) -> Option<String> {
        let learned = &self.exact.findings.learned;
        let rest = match &self.exact.choice {
            Choice::Given => return None,
            Choice::CutShort(shortfall) => {
                format!("and widening the family was cut short: {}", self.shortfall(shortfall))
            }
            _ if learned.tolerance != Cutoff::default() => format!(
                "so the family was widened to `{}`, the first step with something to tell apart",
                self.spelling.tolerance(learned.tolerance)
            ),
            _ if !learned.family.is_proved() || learned.problem.usable_clauses() == 0 => return None,
            _ if self.exact.behaviors.as_ref().ok()?.members.len() > 1 => {
                "and the optimal networks differ already".into()
            }
            _ => self.spelling.spell("and neither `$size=5` nor `$fit=0.05` adds a behaviour"),
        };
        Some(format!("No tolerance was given, {rest}."))
    }

    /// What became of the behaviours of the earlier round.
    pub fn comparison(&self) -> Option<String> {
        let Comparison { folder, tolerance, behaviors, gone, .. } = self.exact.comparison.as_ref()?;
        let fate = match gone.as_deref() {
            None => "A limit was reached before they could be compared",
            Some([]) => "None is gone",
            Some(gone) if gone.len() == *behaviors => {
                "All are gone: the new data contradict every one of them, so that tolerance was too narrow or the batches differ"
            }
            Some(gone) => &format!(
                "Still in the family: {}. Gone, by their rows in that round's behaviors.csv: {}",
                behaviors - gone.len(),
                list(gone)
            ),
        };
        let (behaviors, tolerance) = (counted(behaviors, "behaviour"), self.spelling.tolerance(*tolerance));
        Some(format!("The earlier round in {} had {behaviors} at `{tolerance}`. {fate}.", folder.display()))
    }

    pub fn rungs(&self, ladder: &Ladder) -> Vec<Vec<String>> {
        let used = self.exact.findings.learned.tolerance;
        // Families of one size are nested, so equal counts mean equal families.
        let is_plain = |rung: &Rung| rung.tolerance != used && rung.tolerance.max_mse.is_none();
        let are_alike = |a: &Rung, b: &Rung| {
            is_plain(a) && is_plain(b) && (a.tolerance.size, &a.networks) == (b.tolerance.size, &b.networks)
        };
        let rows = ladder.rungs.chunk_by(are_alike).map(|alike| {
            let Rung { tolerance, networks, behaviors, perturbations, pairs, pairs_separated } = &alike[0];
            let label = match alike {
                [_, .., last] => self.spelling.spell(format_args!(
                    "$fit={} to {} $size={}",
                    tolerance.fit, last.tolerance.fit, tolerance.size
                )),
                _ => self.spelling.tolerance(*tolerance) + if *tolerance == used { " (used)" } else { "" },
            };
            let share = (100 * pairs_separated).checked_div(*pairs);
            let share =
                share.map(|share| format!("{} of {} ({share}%)", grouped(pairs_separated), grouped(pairs)));
            vec![
                label,
                grouped(networks),
                grouped(behaviors),
                perturbations.map_or("?".to_owned(), grouped),
                share.unwrap_or_default(),
            ]
        });
        rows.collect()
    }
}
