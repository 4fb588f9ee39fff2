//! The ladder: what other tolerances would give.
//!
//! How far it reaches depends on the clock, so it comes last and goes into no CSV file.

use std::time::Duration;

use anyhow::Result;
use boolsieve::design::{Designs, separated_pairs};
use boolsieve::learn::{Learned, Search, Tolerance};
use boolsieve::model::Family;
use boolsieve::words::grouped;
use boolsieve::{Context, Outcome};
use serde::Serialize;

use super::choice::{behaviors, check_variety, complete_family};
use super::round::Round;
use crate::commands::design::is_settled;
use crate::commands::learn::as_flags;
use crate::session::Session;

/// The time for the ladder, unless a flag sets it.
pub const SECONDS: f64 = 3.0;
/// The values of `--fit` on the ladder.
const FITS: [f64; 9] = [0.0, 0.002, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1];

/// One tolerance, and what it would give.
#[derive(Serialize)]
pub struct Rung {
    #[serde(flatten)]
    pub width: Tolerance,
    /// In digits, since it can pass 2⁵³.
    pub networks: String,
    pub behaviors: usize,
    /// The experiments of its own best design, if that was found.
    pub perturbations: Option<usize>,
    pub pairs: u64,
    /// The pairs that the run's proposal separates.
    pub pairs_separated: u64,
}

/// The rungs that were reached, by size and then by fit.
pub struct Ladder {
    pub rungs: Vec<Rung>,
    /// The first rung that was out of reach.
    pub unreached: Option<Tolerance>,
    /// Whether the run itself was stopped, and not just the ladder.
    pub interrupted: bool,
}

impl Ladder {
    /// Climbs for at most `seconds`. `None` if there is no time, or nothing to compare.
    pub fn climb(
        round: &Round<'_>,
        search: &mut Search,
        design: impl Fn(&Family, &Context) -> Result<Outcome<Designs>>,
        seconds: f64,
        context: &Context,
    ) -> Option<Self> {
        let (own, proposed) = (&round.findings.learned, round.proposed());
        if seconds == 0.0 || own.problem.usable_clauses() == 0 || context.check().is_err() {
            return None;
        }
        let rung = |learned: &Learned, behaviors: &Family, designs: Option<&Outcome<Designs>>| {
            let (count, setup) = (behaviors.members.len(), round.study.dataset.setup());
            let settled = designs.filter(|designs| is_settled(designs));
            Rung {
                width: learned.tolerance,
                networks: learned.family.value().count().to_string(),
                behaviors: count,
                perturbations: settled
                    .map(|designs| designs.value().first().map_or(0, |first| first.experiments().len())),
                pairs: count as u64 * (count as u64).saturating_sub(1) / 2,
                pairs_separated: separated_pairs(behaviors, setup, &proposed)
                    .expect("learned networks have no cycle"),
            }
        };
        let mut rungs = vec![rung(own, round.behaviors.as_ref().ok()?, Some(round.designs.as_ref().ok()?))];

        let budget =
            context.clone().with_time_limit(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        // A share of nothing is nothing, so a perfect fit has only sizes to climb.
        let fits = if own.anchor.score().rss == 0 { &FITS[..1] } else { &FITS[..] };
        let widths = fits.iter().map(|&fit| Tolerance { fit, ..Tolerance::default() });
        let mut unreached = None;
        for width in widths
            .chain([Tolerance { size: own.tolerance.size + 1, ..own.tolerance }])
            .filter(|&width| width != own.tolerance)
        {
            let learned = complete_family(search, width, &budget);
            let Ok((behaviors, learned)) = learned.and_then(|learned| {
                check_variety(search, &learned, &budget)?;
                Ok((behaviors(&learned, &budget)?, learned))
            }) else {
                unreached = Some(width);
                break;
            };
            rungs.push(rung(&learned, &behaviors, design(&behaviors, &budget).ok().as_ref()));
        }
        rungs.sort_by(|a, b| a.width.size.cmp(&b.width.size).then(a.width.fit.total_cmp(&b.width.fit)));
        Some(Self { rungs, unreached, interrupted: context.check().is_err() })
    }

    pub const HEADER: [&'static str; 5] =
        ["Tolerance", "Networks", "Behaviours", "Experiments", "Pairs that the proposal separates"];

    pub fn rows(&self, used: Tolerance) -> Vec<Vec<String>> {
        // Families of one size are nested, so equal counts mean equal families.
        let is_plain = |rung: &Rung| rung.width != used && rung.width.max_mse.is_none();
        let are_alike = |a: &Rung, b: &Rung| {
            is_plain(a) && is_plain(b) && (a.width.size, &a.networks) == (b.width.size, &b.networks)
        };
        let rows = self.rungs.chunk_by(are_alike).map(|alike| {
            let rung = &alike[0];
            let label = match alike {
                [_, .., last] => {
                    format!("--fit {} to {} --size {}", rung.width.fit, last.width.fit, rung.width.size)
                }
                _ if rung.width == used => format!("{} (used)", as_flags(used)),
                _ => as_flags(rung.width),
            };
            let share = match rung.pairs {
                0 => String::new(),
                pairs => format!(
                    "{} of {} ({}%)",
                    grouped(rung.pairs_separated),
                    grouped(pairs),
                    100 * rung.pairs_separated / pairs
                ),
            };
            vec![
                label,
                grouped(&rung.networks),
                grouped(rung.behaviors),
                rung.perturbations.map_or("?".to_owned(), grouped),
                share,
            ]
        });
        rows.collect()
    }

    pub fn print(&self, session: &Session, used: Tolerance) {
        session.say("\nThe advice depends on the tolerance:");
        session.terminal.table(&Self::HEADER, self.rows(used));
        if let Some(width) = self.unreached.map(as_flags) {
            session
                .say(format_args!("The ladder ends before `{width}`; --ladder SECONDS gives it more time."));
        }
    }
}
