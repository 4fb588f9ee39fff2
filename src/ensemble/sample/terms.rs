//! The prior of the terms: a Pólya urn that all readouts share.
//!
//! Each readout has a few slots, each empty or holding a term. A slot is either drawn afresh or
//! copies another, of any readout. So an effect that several readouts show is cheap for the rest.

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::ensemble::term::Factor;
use crate::model::Cue;
use crate::random::Random;

/// The slots of each readout.
pub(super) const SLOTS: usize = 8;

const COPIED: f64 = 0.7;
/// Of fresh slots, those that are empty; of the rest, the outliers.
const EMPTY: f64 = 0.3;
const OUTLIER: f64 = 0.1;
/// The chance of a second factor, and then of a third.
const LONGER: [f64; 2] = [0.55, 0.27];
/// The chance that the second factor is the readout's signal, and that this is then `On`.
const SIGNAL: f64 = 0.5;
const SIGNAL_ON: f64 = 0.8;
const TIMED: f64 = 0.25;
/// The chance that a cue after the first factor has to be absent.
const ABSENT: f64 = 0.3;
/// The standard deviations of small and of large effects, in a readout's units, and the chance of a large one.
const SIZES: [f64; 2] = [0.25, 0.8];
const LARGE: f64 = 0.4;

/// The content of a slot.
#[derive(Clone, Copy)]
pub(super) struct Term {
    factors: [Option<Factor>; 3],
    /// The prior standard deviation of its effect, in the readout's units.
    pub size: f64,
}

impl Term {
    pub fn factors(&self) -> impl Iterator<Item = &Factor> {
        self.factors.iter().flatten()
    }

    /// Whether its rows change with the network.
    pub fn follows_network(&self) -> bool {
        matches!(self.factors[1], Some(Factor::On | Factor::Off))
    }

    pub fn is_outlier(&self) -> bool {
        matches!(self.factors[0], Some(Factor::Row(_)))
    }
}

/// The slots of all readouts, and what their terms can be made of.
pub(super) struct Urn<'a> {
    pub slots: Vec<[Option<Term>; SLOTS]>,
    pub cues: &'a [Cue],
    pub rows: &'a [usize],
    pub times: usize,
}

impl Urn<'_> {
    /// Draws the content of one slot from its prior, given all the others.
    pub fn draw(&self, readout: usize, slot: usize, random: &mut Random) -> Option<Term> {
        let factors = if random.random_bool(COPIED) {
            let all = self.slots.as_flattened();
            all[(readout * SLOTS + slot + random.random_range(1..all.len())) % all.len()]?.factors
        } else if random.random_bool(EMPTY) {
            return None;
        } else if random.random_bool(OUTLIER) {
            [Some(Factor::Row(*self.rows.choose(random)? as u32)), None, None]
        } else {
            self.fresh(random)
        };
        Some(Term { factors, size: SIZES[usize::from(random.random_bool(LARGE))] })
    }

    fn fresh(&self, random: &mut Random) -> [Option<Factor>; 3] {
        let length = 1 + LONGER.iter().take_while(|&&chance| random.random_bool(chance)).count();
        let mut can_be_timed = self.times > 1;
        std::array::from_fn(|position| {
            if position >= length {
                None
            } else if position == 1 && random.random_bool(SIGNAL) {
                Some(if random.random_bool(SIGNAL_ON) { Factor::On } else { Factor::Off })
            } else if can_be_timed && random.random_bool(TIMED) {
                can_be_timed = false;
                let (time, last) = (random.random_range(0..self.times as u32), self.times as u32 - 1);
                [(0, time), (time, time), (time, last)]
                    .choose(random)
                    .map(|&(from, to)| Factor::During(from, to))
            } else {
                let cue = *self.cues.choose(random)?;
                Some(if position > 0 && random.random_bool(ABSENT) {
                    Factor::Without(cue)
                } else {
                    Factor::With(cue)
                })
            }
        })
    }
}
