//! Simulating one model: the share of replicates in which each species ends on.

use std::ops::Range;
use std::sync::Mutex;

use super::cone::Cone;
use super::draws::{Draws, Scratch, Updates};
use super::lanes::{LANES, Lanes, Layout};
use super::levels::Bins;
use super::panel::{Knowledge, Panel, Subject};
use super::repertoire::Repertoire;
use super::rounds::Block;
use super::{Error, MAX_REPLICATES, MAX_ROUNDS, default_rounds, within};
use crate::model::Species;
use crate::model::feedback::{Conditions, Model};
use crate::{Context, Outcome, Stopped};

const MAX_TRAJECTORY_VALUES: usize = 100_000_000;

/// How a model is simulated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// How many independent runs there are of each condition.
    pub replicates: usize,
    /// The rounds in a run, or `None` for [`default_rounds`].
    pub rounds: Option<usize>,
    /// The seed of all random draws.
    pub seed: u64,
    /// The order of updates in a round.
    pub updates: Updates,
    /// Whether to keep the values of every round, and not only of the last.
    pub trajectory: bool,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { replicates: 100, rounds: None, seed: 0, updates: Updates::default(), trajectory: false }
    }
}

/// What a model did in one condition.
#[derive(Clone, Debug, PartialEq)]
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

/// Counts over some replicates of one condition.
#[derive(Default)]
struct Counts {
    replicates: usize,
    /// For each round that is kept, the replicates in which each species is on. A last row has
    /// those in which it would change in one more round.
    on: Vec<u64>,
}

struct Simulation<'a> {
    repertoire: Repertoire,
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
) -> Result<Outcome<Vec<Course>>, Error> {
    let (species, rows) = (model.names().len(), conditions.rows.len());
    let rounds = within("rounds", sampling.rounds.unwrap_or(default_rounds(species)), MAX_ROUNDS)?;
    let blocks = within("replicates", sampling.replicates, MAX_REPLICATES)?.div_ceil(LANES);
    if sampling.trajectory && (rounds + 1).saturating_mul(species * rows) > MAX_TRAJECTORY_VALUES {
        return Err(Error::LongTrajectory(MAX_TRAJECTORY_VALUES));
    }
    let repertoire = Repertoire::of(model);
    let panels = Panel::all(&repertoire, conditions, &Bins::default(), rounds);
    // Keeping draws pays only when many conditions use them.
    let draws = Draws::new(
        &repertoire,
        sampling.updates,
        sampling.seed,
        rounds + 1,
        if rows < 8 { 0 } else { blocks },
    );
    let simulation = Simulation { repertoire, sampling, rounds, draws, context };

    let totals: Vec<Mutex<Counts>> = (0..rows).map(|_| Mutex::default()).collect();
    let step = blocks.div_ceil((8 * context.threads()).div_ceil(rows.max(1)));
    let tasks = (0..blocks)
        .step_by(step)
        .flat_map(|first| (0..rows).map(move |row| (row, first..blocks.min(first + step))));
    let finished = context.map(tasks, |(row, blocks)| {
        let mut counts = Counts::default();
        let finished = simulation.run(&panels[row / 64], row % 64, blocks, &mut counts);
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
    Ok(Outcome::new(courses.collect(), finished.into_iter().all(|done| done)))
}

impl Counts {
    fn add(&mut self, other: &Self) {
        self.replicates += other.replicates;
        self.on.resize(self.on.len().max(other.on.len()), 0);
        self.on.iter_mut().zip(&other.on).for_each(|(total, count)| *total += count);
    }
}

impl Simulation<'_> {
    /// Adds `blocks` of one case to `totals`, each whole or not at all.
    fn run(
        &self,
        panel: &Panel,
        case: usize,
        blocks: Range<usize>,
        totals: &mut Counts,
    ) -> Result<(), Stopped> {
        let Self { repertoire, sampling, rounds, draws, context } = self;
        context.check()?;
        let (species, choices) = (repertoire.species(), vec![0; repertoire.species()]);
        let mut knowledge = Knowledge::default();
        knowledge.reset(repertoire, panel);
        if !sampling.trajectory {
            knowledge.spread(repertoire, panel, &choices);
        }
        repertoire.regulated.iter().for_each(|&target| knowledge.connect(repertoire, panel, target, 0));
        let decided = |one: usize| knowledge.truths[one].get(case).map(Lanes::all);
        let mut cone = Cone::default();
        let subject = Subject { panel, choices: &choices, knowledge: &knowledge };
        cone.trace_all(repertoire, subject, 1 << case, (0..species).filter(|&one| decided(one).is_none()));

        let (mut block, mut scratch, mut counts) = (Block::default(), Scratch::default(), Counts::default());
        for number in blocks {
            counts.replicates = (sampling.replicates - number * LANES).min(LANES);
            counts.on.clear();
            let lanes = Lanes::first(counts.replicates);
            let state = |block: &Block, one| decided(one).unwrap_or(*block.on(one)) & lanes;
            let mut stream = draws.block(number, &mut scratch);
            block.start(repertoire, &panel.held, Layout::whole(case), stream.starts());
            let mut moving = !cone.members.is_empty();
            for round in 0..*rounds {
                if round % 256 == 0 {
                    context.check()?;
                }
                if sampling.trajectory {
                    counts.on.extend((0..species).map(|one| state(&block, one).count()));
                } else if !moving {
                    break;
                }
                moving = moving && block.advance(repertoire, &cone, stream.round());
            }
            let last: Vec<Lanes> = (0..species).map(|one| state(&block, one)).collect();
            if moving {
                block.advance(repertoire, &cone, stream.round());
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
