//! Interventions that reach goals: [`control`] finds those that do so in every network of a family,
//! and [`rank`] ranks them by their probability in an ensemble.
//!
//! A *strategy* holds some species on or off. It is valid if, in every network and scenario, the
//! values that spread from what is held reach all the goals.
//!
//! The solver knows nothing of the networks. It proposes a smallest strategy; we simulate that, and
//! if a goal is missed, the reason becomes a clause that every valid strategy satisfies and this one
//! does not. A valid proposal is minimal, because all smaller strategies have been found before it,
//! and their supersets are forbidden.

mod allowed;
mod imitation;
mod judge;
mod ranking;

use itertools::Itertools;

pub use allowed::Allowed;
pub use ranking::{Aim, Ranked, Ranking, USUAL_SIZE, UnmeasuredGoal, rank};

use crate::model::{Family, Setup, Species};
use crate::sat::{Formula, Lit, Solver, Totalizer};
use crate::{Context, Outcome, Stopped};
use judge::Judge;

/// A species that is, or should be, on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Setting {
    /// The species, among those of the family's catalog or of the ensemble.
    pub species: Species,
    /// Whether it is on.
    pub on: bool,
}

impl Setting {
    /// The two settings of `species`.
    pub fn both(species: Species) -> [Self; 2] {
        [false, true].map(|on| Self { species, on })
    }

    fn opposite(self) -> Self {
        Self { on: !self.on, ..self }
    }

    fn index(self) -> usize {
        2 * self.species.index() + usize::from(self.on)
    }
}

/// A situation, and what is wanted in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scenario {
    /// The values that are held, unless a strategy holds the species otherwise. One for a species.
    pub held: Vec<Setting>,
    /// The values to reach.
    pub goals: Vec<Setting>,
}

/// Scenarios, with the species that a strategy holds only if that is [`Allowed`].
#[derive(Clone, Debug)]
pub struct Scenarios {
    /// The scenarios.
    pub rows: Vec<Scenario>,
    /// The species that they may hold: in a file, those with an `SC:` column.
    pub constrained: Vec<Species>,
    /// The species that may be goals: in a file, those with an `SG:` column.
    pub goals: Vec<Species>,
}

/// What a strategy may do.
#[derive(Clone, Debug, Default)]
pub struct ControlOptions {
    /// The settings from which strategies are made.
    pub interventions: Vec<Setting>,
    /// The most species in a strategy.
    pub max_size: Option<usize>,
    /// With a setup, a species that has no clause and is no stimulus is off, rather than unknown.
    pub setup: Option<Setup>,
}

/// The networks are not a whole family, so a strategy that works in them may fail in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PartialFamily {
    /// A member stands for several networks.
    #[error("these are behaviours, and networks of one behaviour can respond differently to an intervention")]
    Behaviors,
    /// Networks may be missing.
    #[error("the list is marked as incomplete, and a strategy could fail in a network that it lacks")]
    Incomplete,
}

/// Every valid strategy from which nothing can be left out, smallest first.
///
/// If stopped, some are missing, but those given are valid and minimal.
pub fn control(
    family: &Family,
    scenarios: &[Scenario],
    options: &ControlOptions,
    context: &Context,
) -> Result<Outcome<Vec<Vec<Setting>>>, PartialFamily> {
    if family.members.iter().any(|member| member.weight > 1) {
        return Err(PartialFamily::Behaviors);
    } else if !family.complete {
        return Err(PartialFamily::Incomplete);
    }
    let mut strategies = Vec::new();
    let finished = enumerate(family, scenarios, options, &mut strategies, context).is_ok();
    strategies.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    Ok(Outcome::new(strategies, finished))
}

fn enumerate(
    family: &Family,
    scenarios: &[Scenario],
    options: &ControlOptions,
    strategies: &mut Vec<Vec<Setting>>,
    context: &Context,
) -> Result<(), Stopped> {
    let mut judge = Judge::new(family, scenarios, options.setup.as_ref(), context)?;
    let mut solver = Solver::new(Formula::default(), context);
    let interventions =
        options.interventions.iter().copied().filter(|setting| judge.matters(setting.species));
    let interventions = interventions.sorted().dedup().collect_vec();
    let mut holds = vec![Lit::FALSE; 2 * family.catalog.names().len()];
    interventions.iter().for_each(|setting| holds[setting.index()] = solver.fresh());
    let holds = |setting: Setting| holds[setting.index()];
    let mut used = Vec::new();
    for species in interventions.iter().map(|setting| setting.species).dedup() {
        let both = Setting::both(species).map(holds);
        solver.add(both.map(|lit| !lit));
        used.push(solver.or(both));
    }
    let mut counter = Totalizer::new(&used);

    for size in 0..=options.max_size.unwrap_or(usize::MAX).min(used.len()) {
        let within = !counter.more_than(&mut solver, size);
        while solver.solve(&[within])? {
            context.report("control", format_args!("{} strategies; trying {size} species", strategies.len()));
            let strategy =
                interventions.iter().copied().filter(|&setting| solver.value(holds(setting))).collect_vec();
            let objections = judge.objections(&strategy, context)?;
            if objections.is_empty() {
                solver.add(strategy.iter().map(|&setting| !holds(setting)));
                strategies.push(strategy);
            }
            for changes in objections {
                solver.add(changes.into_iter().map(|(setting, wanted)| holds(setting).equals(wanted)));
            }
        }
        if !solver.solve(&[])? {
            break;
        }
    }
    Ok(())
}
