//! Predictions: the mean of a species over the minimal trap spaces of a condition, where it counts
//! 0.5 if it is free.
//!
//! Spreading decides many outright. [Branching](super::branching) finds the others, unless a
//! condition takes it too long: that goes to the [solver](super::solver).

use super::branching::{Branching, Flags};
use super::error::{Error, MAX_SPACES};
use super::order::Order;
use super::solver::Enumeration;
use super::update::Update;
use crate::Context;
use crate::model::Species;
use crate::model::feedback::Model;
use crate::simulate::feedback::lanes::{LANES, Lanes};

/// The species that a condition holds, with their values.
pub(crate) type Held = Vec<(Species, bool)>;

/// The work after which branching leaves a block to the solver: about a tenth of a second.
const PATIENCE: u64 = 1 << 24;

/// The predictions that are wanted, numbered in the order in which they were asked for.
pub(crate) struct Questions {
    blocks: Vec<Block>,
    count: usize,
}

/// Up to 512 conditions, one to a lane.
struct Block {
    held: Vec<Flags>,
    /// For each lane, the species that are asked for, with the numbers of their predictions.
    asked: Vec<Vec<(usize, usize)>>,
}

impl Questions {
    /// Each of `asked` is the number of one of `conditions`, and one of so many `species`.
    pub fn new(
        species: usize,
        conditions: &[Held],
        asked: impl IntoIterator<Item = (usize, Species)>,
    ) -> Self {
        let block = |conditions: &[Held]| {
            let mut held = vec![Flags::default(); species];
            for (lane, condition) in conditions.iter().enumerate() {
                for &(species, value) in condition {
                    let Flags { on, off } = &mut held[species.index()];
                    if value { on } else { off }.set(lane);
                }
            }
            Block { held, asked: vec![Vec::new(); conditions.len()] }
        };
        let (mut blocks, mut count): (Vec<_>, _) = (conditions.chunks(LANES).map(block).collect(), 0);
        for (condition, species) in asked {
            blocks[condition / LANES].asked[condition % LANES].push((species.index(), count));
            count += 1;
        }
        Self { blocks, count }
    }
}

/// The answers of one model.
pub(crate) fn predict(model: &Model, questions: &Questions, context: &Context) -> Result<Vec<f64>, Error> {
    let (updates, mut predictor) = (Update::all(model)?, Predictor::default());
    let order = Order::new(&updates.iter().map(Update::regulators).collect::<Vec<_>>(), context)?;
    predictor.predict(&order, |species| &updates[species], questions, context)?;
    Ok(predictor.predictions)
}

/// Answers questions on one thread, for one model after another.
#[derive(Default)]
pub(crate) struct Predictor {
    /// The answers. One that is not known is NaN.
    pub predictions: Vec<f64>,
    branching: Branching,
    sums: Vec<f64>,
    spaces: Vec<u32>,
}

impl Predictor {
    /// The work done so far, which unlike the time is the same on every machine.
    pub fn work(&self) -> u64 {
        self.branching.work
    }

    /// Answers every question.
    pub fn predict<'a>(
        &mut self,
        order: &Order,
        update: impl Fn(usize) -> &'a Update,
        questions: &Questions,
        context: &Context,
    ) -> Result<&[f64], Error> {
        self.forget(questions);
        for block in &questions.blocks {
            if self.branch(order, &update, block, PATIENCE, &mut |_| context.check().is_ok()) {
                continue;
            }
            context.check()?;
            let unfinished = self.branching.active;
            self.branching.spread(order, &update, &block.held);
            for lane in unfinished.ones() {
                self.solve(&update, lane, &block.asked[lane], context)?;
            }
        }
        Ok(&self.predictions)
    }

    /// Answers every question by branching alone, unless that takes more than `most` work, or the
    /// answers so far are not `promising`.
    pub fn attempt<'a>(
        &mut self,
        order: &Order,
        update: impl Fn(usize) -> &'a Update,
        questions: &Questions,
        most: u64,
        mut promising: impl FnMut(&[f64]) -> bool,
    ) -> Option<&[f64]> {
        self.forget(questions);
        let finished =
            questions.blocks.iter().all(|block| self.branch(order, &update, block, most, &mut promising));
        finished.then_some(&self.predictions)
    }

    fn forget(&mut self, questions: &Questions) {
        self.predictions.clear();
        self.predictions.resize(questions.count, f64::NAN);
        self.sums.clear();
        self.sums.resize(questions.count, 0.0);
        self.branching.work += questions.count as u64;
    }

    /// Says whether it got through `block`.
    fn branch<'a>(
        &mut self,
        order: &Order,
        update: &impl Fn(usize) -> &'a Update,
        Block { held, asked }: &Block,
        most: u64,
        promising: &mut impl FnMut(&[f64]) -> bool,
    ) -> bool {
        let Self { predictions, branching, sums, spaces } = self;
        let (end, mut open) = (branching.work + most, Lanes::OFF);
        let mut steps = branching.spread(order, update, held);
        for (lane, asked) in asked.iter().enumerate() {
            for &(species, number) in asked {
                predictions[number] = branching.flags[species].activity(lane);
                if predictions[number].is_nan() {
                    open.set(lane);
                }
            }
        }
        spaces.clear();
        spaces.resize(asked.len(), 0);
        branching.start(order, &mut steps, open);
        for step in 0_u64.. {
            if branching.active.ones().next().is_none() {
                break;
            }
            let is_due = step == 0 || step >= 8 && step.is_power_of_two();
            if is_due || branching.work > end {
                answer(open ^ branching.active, asked, spaces, sums, predictions);
                open = branching.active;
                if branching.work > end || !promising(predictions) {
                    return false;
                }
            }
            branching.advance(&steps, |lanes, flags| {
                for lane in lanes.ones() {
                    spaces[lane] += 1;
                    asked[lane]
                        .iter()
                        .for_each(|&(species, number)| sums[number] += flags[species].activity(lane));
                }
            });
        }
        answer(open, asked, spaces, sums, predictions);
        true
    }

    /// Answers the questions of one lane by SAT. Its flags must be those of spreading alone.
    fn solve<'a>(
        &mut self,
        update: &impl Fn(usize) -> &'a Update,
        lane: usize,
        asked: &[(usize, usize)],
        context: &Context,
    ) -> Result<(), Error> {
        let value = |flags: &Flags| (flags.on.get(lane) || flags.off.get(lane)).then(|| flags.on.get(lane));
        let decided: Vec<_> = self.branching.flags.iter().map(value).collect();
        let (mut enumeration, mut sums, mut count) =
            (Enumeration::new(update, &decided, context), vec![0.0; asked.len()], 0);
        while let Some(space) = enumeration.next()? {
            count += 1;
            if count > MAX_SPACES {
                return Err(Error::TooManySpaces);
            }
            sums.iter_mut()
                .zip(asked)
                .for_each(|(sum, &(species, _))| *sum += space[species].map_or(0.5, f64::from));
        }
        asked.iter().zip(sums).for_each(|(&(_, number), sum)| self.predictions[number] = sum / count as f64);
        Ok(())
    }
}

/// Turns the sums of the `finished` lanes into means.
fn answer(
    finished: Lanes,
    asked: &[Vec<(usize, usize)>],
    spaces: &[u32],
    sums: &[f64],
    predictions: &mut [f64],
) {
    for lane in finished.ones() {
        asked[lane]
            .iter()
            .for_each(|&(_, number)| predictions[number] = sums[number] / f64::from(spaces[lane]));
    }
}
