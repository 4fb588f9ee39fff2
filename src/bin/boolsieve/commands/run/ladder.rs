//! Choosing a tolerance when none is given, and showing what others would give.
//!
//! The choice depends only on the data. The ladder depends on the clock too, so it comes last and
//! goes into no CSV file.

use std::time::Duration;

use anyhow::Result;
use boolsieve::design::{Designs, separated_pairs};
use boolsieve::learn::{Error, Tolerance};
use boolsieve::model::Family;
use boolsieve::{Context, Outcome};
use serde::Serialize;

use super::round::{Round, Shortfall};
use crate::commands::learn::{Learned, Learner, Width, grouped};
use crate::session::Session;

/// The time for the ladder, unless a flag sets it.
pub const SECONDS: f64 = 3.0;
/// The values of `--fit` on the ladder.
const FITS: [f64; 9] = [0.0, 0.002, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1];

/// The family that `run` goes on with.
pub struct Choice<'a> {
    pub learned: Learned<'a>,
    pub behaviors: Result<Family, Shortfall>,
    pub widening: Option<Widening>,
}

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

/// The behaviours at `width`, if its whole family can be had.
pub fn complete_family<'a>(
    learner: &mut Learner<'a>,
    width: Width,
    context: &Context,
) -> Result<Choice<'a>, Shortfall> {
    context.check().or(Err(Shortfall::Stopped))?;
    let learned = learner.learn(width, context)?;
    if learned.is_complete() { Ok(Choice::of(learned, context)) } else { Err(Shortfall::Stopped) }
}

impl<'a> Choice<'a> {
    /// The family at the `given` width, or else the first of the paper's steps that has several
    /// behaviours. If none has, it is the optimal networks.
    pub fn new(learner: &mut Learner<'a>, given: Option<Width>, context: &Context) -> Result<Self, Error> {
        let narrowest = Self::of(learner.learn(given.unwrap_or_default(), context)?, context);
        if given.is_some() {
            return Ok(narrowest);
        }
        let ended = |choice, shortfall| Ok(Self { widening: Some(Widening { shortfall }), ..choice });
        if !narrowest.is_uniform() || narrowest.learned.problem.usable_clauses() == 0 {
            return ended(narrowest, None);
        }
        for tolerance in Tolerance::widening().skip(1) {
            match complete_family(learner, tolerance.into(), context) {
                Ok(wider) if wider.is_uniform() => {}
                Ok(wider) => return ended(wider, None),
                Err(shortfall) => return ended(narrowest, Some(shortfall)),
            }
        }
        ended(narrowest, None)
    }

    fn of(learned: Learned<'a>, context: &Context) -> Self {
        let behaviors = learned.family.value().behaviors(&context.with_grace()).map_err(Shortfall::from);
        let behaviors = behaviors.map(|behaviors| Family { complete: learned.is_complete(), ..behaviors });
        Self { learned, behaviors, widening: None }
    }

    fn is_uniform(&self) -> bool {
        self.behaviors.as_ref().is_ok_and(|behaviors| behaviors.complete && behaviors.members.len() < 2)
    }
}

impl Widening {
    pub fn describe(&self, round: &Round<'_>) -> Option<String> {
        let (learned, behaviors) = (&round.findings.learned, round.behaviors.as_ref().ok());
        Some(match &self.shortfall {
            Some(shortfall) => {
                format!("No tolerance was given, and widening the family was cut short: {shortfall}.")
            }
            None if learned.width != Width::default() => format!(
                "No tolerance was given, so the family was widened to `{}`, the first step with something to tell apart.",
                learned.width
            ),
            None if !learned.is_complete() || learned.problem.usable_clauses() == 0 => return None,
            None if behaviors?.members.len() > 1 => {
                "No tolerance was given, and the optimal networks differ already.".into()
            }
            None => {
                "No tolerance was given, and neither `--size 5` nor `--fit 0.05` adds a behaviour.".into()
            }
        })
    }
}

/// One tolerance, and what it would give.
#[derive(Serialize)]
pub struct Rung {
    #[serde(flatten)]
    pub width: Width,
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
    pub unreached: Option<Width>,
    /// Whether the run itself was stopped, and not just the ladder.
    pub interrupted: bool,
}

impl Ladder {
    /// Climbs for at most `seconds`. `None` if there is no time, or nothing to compare.
    pub fn climb(
        round: &Round<'_>,
        learner: &mut Learner<'_>,
        design: impl Fn(&Family, &Context) -> Result<Outcome<Designs>>,
        seconds: f64,
        context: &Context,
    ) -> Option<Self> {
        let (own, proposed) = (&round.findings.learned, round.proposed());
        if seconds == 0.0 || own.problem.usable_clauses() == 0 || context.check().is_err() {
            return None;
        }
        let rung = |learned: &Learned<'_>, behaviors: &Family, designs: Option<&Outcome<Designs>>| {
            let (count, setup) = (behaviors.members.len(), round.study.dataset.setup());
            let settled = designs.filter(|designs| designs.is_proved() || designs.value().is_heuristic());
            Rung {
                width: learned.width,
                networks: learned.family.value().count().to_string(),
                behaviors: count,
                perturbations: settled
                    .map(|designs| designs.value().first().map_or(0, |first| first.experiments().len())),
                pairs: count as u64 * (count as u64).saturating_sub(1) / 2,
                pairs_separated: separated_pairs(behaviors, setup, &proposed)
                    .expect("learned networks have no cycle"),
            }
        };
        let mut rungs = vec![rung(own, round.behaviors.as_ref().ok()?, round.designs.as_ref().ok().copied())];

        let budget =
            context.clone().with_time_limit(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        // A share of nothing is nothing, so a perfect fit has only sizes to climb.
        let fits = if own.anchor.score().rss == 0 { &FITS[..1] } else { &FITS[..] };
        let widths = fits.iter().map(|&fit| Width { fit, ..Width::default() });
        let mut unreached = None;
        for width in widths
            .chain([Width { size: own.width.size + 1, ..own.width }])
            .filter(|&width| width != own.width)
        {
            let Ok(Choice { learned, behaviors: Ok(behaviors), .. }) =
                complete_family(learner, width, &budget)
            else {
                unreached = Some(width);
                break;
            };
            rungs.push(rung(&learned, &behaviors, design(&behaviors, &budget).ok().as_ref()));
        }
        rungs.sort_by(|a, b| a.width.size.cmp(&b.width.size).then(a.width.fit.total_cmp(&b.width.fit)));
        Some(Self { rungs, unreached, interrupted: context.check().is_err() })
    }

    pub fn print(&self, session: &Session, used: Width) {
        session.say("\nThe advice depends on the tolerance:");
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
                _ if rung.width == used => format!("{used} (used)"),
                _ => rung.width.to_string(),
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
        session.terminal.table(
            &["Tolerance", "Networks", "Behaviours", "Experiments", "Pairs that the proposal separates"],
            rows,
        );
        if let Some(width) = self.unreached {
            session
                .say(format_args!("The ladder ends before `{width}`; --ladder SECONDS gives it more time."));
        }
    }
}
