//! Simulating one model: the share of replicates in which each species ends on.

use std::ops::Range;
use std::sync::Mutex;

use serde::Serialize;

use super::compiled::CompiledRules;
use super::cone::Cone;
use super::draws::{Draws, Scratch, Updates};
use super::lanes::{LANES, Lanes, Layout};
use super::levels::Bins;
use super::panel::{Deductions, NetworkView, Panel};
use super::rounds::Block;
use super::score::score;
use super::scorer::{Evidence, Scoring};
use super::{Error, MAX_REPLICATES, MAX_ROUNDS, default_rounds, within};
use crate::model::feedback::{Condition, Conditions, Model};
use crate::model::{Names, Species};
use crate::{Context, Outcome, Stopped};

const MAX_TRAJECTORY_VALUES: usize = 100_000_000;

/// How a model is simulated.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sampling {
    /// How many independent runs there are of each condition. `None` is 100, or 65,536 for `readouts`.
    pub replicates: Option<usize>,
    /// The rounds in a run, or `None` for [`default_rounds`].
    pub rounds: Option<usize>,
    /// The seed of all random draws.
    pub seed: u64,
    /// The order of updates in a round.
    pub updates: Updates,
    /// Whether to keep the values of every round, and not only of the last.
    pub trajectory: bool,
    /// The species whose values are also wanted as [`Simulation::data`]. Unless `replicates` is
    /// given, these values are exact where they can be.
    pub readouts: Option<Vec<Species>>,
}

/// What a model did in one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Course {
    /// The row of the condition.
    pub condition: usize,
    /// How many replicates were run: fewer than asked for only if the simulation was stopped.
    pub replicates: usize,
    /// For each species, the share of replicates in which it ends on.
    pub values: Vec<f64>,
    /// If asked for, those shares at the start and after each round.
    pub trajectory: Vec<Vec<f64>>,
    /// The species that one more round would change in some replicate.
    pub unsettled: Vec<Species>,
}

/// What a model did in some conditions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Simulation {
    /// The species of the model.
    pub species: Names,
    /// The conditions that were asked for.
    pub conditions: Conditions,
    /// What it did in each that was reached.
    pub courses: Vec<Course>,
    /// Those conditions, expecting the values found for [`Sampling::readouts`]: data to infer from.
    pub data: Option<Conditions>,
    /// Its figures.
    pub summary: SimulationSummary,
}

/// The figures of a [`Simulation`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SimulationSummary {
    /// How many species there are.
    pub species: usize,
    /// How many conditions were reached.
    pub conditions: usize,
    /// The fewest replicates of any of those.
    pub replicates: usize,
    /// The rounds in a replicate.
    pub rounds: usize,
    /// Whether one more round would change nothing.
    pub settled: bool,
    /// What it would change.
    pub unsettled: Vec<Unsettled>,
    /// Whether every replicate was run.
    pub complete: bool,
}

/// The species that are still changing in one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unsettled {
    /// The name of the condition.
    pub condition: String,
    /// The names of the species.
    pub species: Vec<String>,
}

/// Counts over some replicates of one condition.
#[derive(Default)]
struct Counts {
    replicates: usize,
    /// For each round that is kept, the replicates in which each species is on. A last row has
    /// those in which it would change in one more round.
    on: Vec<u64>,
}

struct Simulator<'a> {
    replicates: usize,
    compiled: CompiledRules,
    sampling: &'a Sampling,
    rounds: usize,
    draws: Draws,
    context: &'a Context,
}

/// Simulates `model` in each of `conditions`, whose species must be the model's.
///
/// If it is stopped, the result has the conditions and replicates that were done.
pub fn simulate(
    model: &Model,
    conditions: &Conditions,
    sampling: &Sampling,
    context: &Context,
) -> Result<Outcome<Simulation>, Error> {
    let (species, rows) = (model.names().len(), conditions.rows.len());
    let rounds = within("rounds", sampling.rounds.unwrap_or(default_rounds(species)), MAX_ROUNDS)?;
    // Data for a search must not stray into another level by chance.
    let usual = if sampling.readouts.is_some() { Scoring::default().max_replicates } else { 100 };
    let replicates = sampling.replicates.unwrap_or(usual);
    let blocks = within("replicates", replicates, MAX_REPLICATES)?.div_ceil(LANES);
    if sampling.trajectory && (rounds + 1).saturating_mul(species * rows) > MAX_TRAJECTORY_VALUES {
        return Err(Error::LongTrajectory(MAX_TRAJECTORY_VALUES));
    }
    let compiled = CompiledRules::of(model);
    let panels = Panel::all(&compiled, conditions, &Bins::default(), rounds);
    // Keeping draws pays only when many conditions use them.
    let draws =
        Draws::new(&compiled, sampling.updates, sampling.seed, rounds + 1, if rows < 8 { 0 } else { blocks });
    let simulator = Simulator { replicates, compiled, sampling, rounds, draws, context };

    let totals: Vec<Mutex<Counts>> = (0..rows).map(|_| Mutex::default()).collect();
    let step = blocks.div_ceil((8 * context.threads()).div_ceil(rows.max(1)));
    let tasks = (0..blocks)
        .step_by(step)
        .flat_map(|first| (0..rows).map(move |row| (row, first..blocks.min(first + step))));
    let finished = context.map(tasks, |(row, blocks)| {
        let mut counts = Counts::default();
        let finished = simulator.run(&panels[row / 64], row % 64, blocks, &mut counts);
        totals[row].lock().expect("no task panics").add(&counts);
        finished.is_ok()
    });
    let totals = totals.into_iter().map(|counts| counts.into_inner().expect("no task panics")).enumerate();
    let courses =
        totals.filter(|(_, counts)| counts.replicates > 0).map(|(condition, Counts { replicates, on })| {
            let (kept, changing) = on.split_at(on.len() - species);
            let shares = |row: &[u64]| row.iter().map(|&count| count as f64 / replicates as f64).collect();
            Course {
                condition,
                replicates,
                values: shares(&kept[kept.len() - species..]),
                trajectory: kept.chunks(species.max(1)).filter(|_| sampling.trajectory).map(shares).collect(),
                unsettled: model.names().species().filter(|species| changing[species.index()] > 0).collect(),
            }
        });
    let (courses, complete): (Vec<_>, _) = (courses.collect(), finished.into_iter().all(|done| done));
    let unsettled = courses.iter().filter(|course| !course.unsettled.is_empty()).map(|course| Unsettled {
        condition: conditions.rows[course.condition].name.clone(),
        species: course.unsettled.iter().map(|&one| model.names().name(one).to_owned()).collect(),
    });
    let unsettled: Vec<_> = unsettled.collect();
    let mut data = sampling.readouts.clone().map(|readouts| {
        let measured = |course: &Course| Condition {
            expected: readouts.iter().map(|species| Some(course.values[species.index()])).collect(),
            ..conditions.rows[course.condition].clone()
        };
        Conditions { rows: courses.iter().map(measured).collect(), readouts }
    });
    let wants_exact = complete && sampling.replicates.is_none() && sampling.updates == Updates::Asynchronous;
    let complete = match &mut data {
        Some(data) if wants_exact => make_exact(data, model, sampling, context)?,
        _ => complete,
    };
    let summary = SimulationSummary {
        species,
        conditions: courses.len(),
        replicates: courses.iter().map(|course| course.replicates).min().unwrap_or(0),
        rounds,
        settled: unsettled.is_empty() && !courses.is_empty(),
        unsettled,
        complete,
    };
    let (species, conditions) = (model.names().clone(), conditions.clone());
    Ok(Outcome::new(Simulation { species, conditions, courses, data, summary }, complete))
}

/// Puts exact values in place of sampled ones, which can fall on the wrong side of the edge of a
/// level. Says whether it got through.
fn make_exact(
    data: &mut Conditions,
    model: &Model,
    sampling: &Sampling,
    context: &Context,
) -> Result<bool, Error> {
    let scoring = Scoring { rounds: sampling.rounds, seed: sampling.seed, ..Scoring::default() };
    let Ok(score) = score(model, data, &scoring, context)?.proved() else { return Ok(false) };
    let values = data.rows.iter_mut().flat_map(|row| &mut row.expected).zip(score.comparisons);
    for (value, one) in values.filter(|(_, one)| one.reading.evidence == Evidence::Exact) {
        *value = Some(one.reading.value);
    }
    Ok(true)
}

impl Counts {
    fn add(&mut self, other: &Self) {
        self.replicates += other.replicates;
        self.on.resize(self.on.len().max(other.on.len()), 0);
        self.on.iter_mut().zip(&other.on).for_each(|(total, count)| *total += count);
    }
}

impl Simulator<'_> {
    /// Adds `blocks` of one case to `totals`, each whole or not at all.
    fn run(
        &self,
        panel: &Panel,
        case: usize,
        blocks: Range<usize>,
        totals: &mut Counts,
    ) -> Result<(), Stopped> {
        let Self { replicates, compiled, sampling, rounds, draws, context } = self;
        context.check()?;
        let (species, choices) = (compiled.species(), vec![0; compiled.species()]);
        let mut deduced = Deductions::default();
        deduced.reset(compiled, panel);
        if !sampling.trajectory {
            deduced.spread(compiled, panel, &choices);
        }
        compiled.regulated.iter().for_each(|&target| deduced.connect(compiled, panel, target, 0));
        let decided = |one: usize| deduced.truths[one].get(case).map(Lanes::all);
        let mut cone = Cone::default();
        let network = NetworkView { panel, choices: &choices, deduced: &deduced };
        cone.trace_all(compiled, network, 1 << case, (0..species).filter(|&one| decided(one).is_none()));

        let (mut block, mut scratch, mut counts) = (Block::default(), Scratch::default(), Counts::default());
        for number in blocks {
            counts.replicates = (replicates - number * LANES).min(LANES);
            counts.on.clear();
            let lanes = Lanes::first(counts.replicates);
            let state = |block: &Block, one| decided(one).unwrap_or(*block.on(one)) & lanes;
            let mut stream = draws.block(number, &mut scratch);
            block.start(compiled, &panel.held, Layout::whole(case), stream.starts());
            let mut moving = !cone.members.is_empty();
            for round in 0..*rounds {
                if (round as u64).is_multiple_of(compiled.rounds_between_checks()) {
                    context.check()?;
                }
                if sampling.trajectory {
                    counts.on.extend((0..species).map(|one| state(&block, one).count()));
                } else if !moving {
                    break;
                }
                moving = moving && block.advance(compiled, &cone, stream.round());
            }
            let last: Vec<Lanes> = (0..species).map(|one| state(&block, one)).collect();
            if moving {
                block.advance(compiled, &cone, stream.round());
            }
            counts.on.extend(last.iter().map(|on| on.count()));
            counts.on.extend(last.iter().enumerate().map(|(one, &on)| (on ^ state(&block, one)).count()));
            totals.add(&counts);
            context.report(
                "simulating",
                format_args!("condition {}, replicate {}", panel.first + case + 1, number * LANES),
            );
        }
        Ok(())
    }
}
