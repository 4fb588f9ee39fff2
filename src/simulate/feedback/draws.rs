//! The randomness of a block of replicates: start values, and an order for every round.
//!
//! Each replicate needs an order of its own, or a race would end the same way in all of them. But
//! a rule only cares which of its regulators went before it. So every species draws a random key
//! in every lane, stored as 16 planes of bits, and one comparison of keys along each wire gives
//! the lanes in which the regulator went first. Sorting by random keys is a uniform shuffle, but
//! for ties (one pair in 65,536), which go to the earlier species.
//!
//! The draws depend on the seed and the block alone. Conditions and networks can therefore share
//! them, and a value is the same whichever thread asks for it, and whatever was asked before.

use std::cmp::Ordering;
use std::sync::OnceLock;

use fearless_simd::{Level, Simd, dispatch};

use super::compiled::CompiledRules;
use super::lanes::{Coins, Lanes, select};

const KEY_BITS: usize = 16;

/// The first blocks are kept for reuse, up to this many bytes.
const KEPT_BYTES: usize = 128 << 20;

/// In what order the rules of a round are applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Updates {
    /// In a fresh random order, each seeing the updates before it.
    #[default]
    Asynchronous,
    /// All at once, each seeing the previous round.
    Synchronous,
    /// By rising rank, and in a fresh random order within a rank.
    Ranked,
}

/// How the lanes in which a wire's regulator goes first are found.
#[derive(Clone, Copy)]
enum Race {
    /// By the keys of these two runners. The regulator wins a tie if its number is lower.
    Keys(usize, usize),
    /// It is the same in every lane.
    Fixed(bool),
    /// The wire is a coin.
    Coin,
}

pub(super) struct Draws {
    seed: u64,
    repeats: bool,
    rounds: usize,
    start_values: usize,
    runners: usize,
    races: Vec<Race>,
    /// For each kept block, its start values and then its rounds.
    kept: Vec<OnceLock<Vec<Lanes>>>,
}

/// Room in which to draw a block that is not kept.
#[derive(Default)]
pub(super) struct Scratch {
    keys: Vec<[Lanes; KEY_BITS]>,
    drawn: Vec<Lanes>,
}

impl Draws {
    /// Draws for `rounds` rounds. Up to `reused` blocks are kept once they are drawn.
    pub fn new(compiled: &CompiledRules, updates: Updates, seed: u64, rounds: usize, reused: usize) -> Self {
        let mut runners = vec![None; compiled.species()];
        for (runner, &species) in compiled.regulated.iter().enumerate() {
            runners[species] = Some(runner);
        }
        let race = |source: usize, target: usize| match (runners.get(source), runners[target]) {
            (None, _) => Race::Coin,
            (Some(&Some(first)), Some(second)) if first != second => {
                match (updates, compiled.ranks[source].cmp(&compiled.ranks[target])) {
                    (Updates::Synchronous, _) => Race::Fixed(false),
                    (Updates::Asynchronous, _) | (_, Ordering::Equal) => Race::Keys(first, second),
                    (Updates::Ranked, order) => Race::Fixed(order.is_lt()),
                }
            }
            _ => Race::Fixed(false),
        };
        let wires = compiled
            .inputs
            .iter()
            .enumerate()
            .flat_map(|(target, wires)| wires.clone().map(move |wire| (wire, target)));
        let races: Vec<_> = wires.map(|(wire, target)| race(compiled.sources[wire], target)).collect();
        let start_values = compiled.species() + compiled.start_coins;
        let block_bytes = (start_values + 1 + rounds * races.len()) * size_of::<Lanes>();
        Self {
            seed,
            repeats: false,
            rounds,
            start_values,
            runners: if updates == Updates::Synchronous { 0 } else { compiled.regulated.len() },
            races,
            kept: vec![OnceLock::new(); reused.min(KEPT_BYTES / block_bytes)],
        }
    }

    /// Other draws, for blocks that four cases share: the same in each quarter.
    pub fn for_quarters(self) -> Self {
        Self { repeats: true, ..self }
    }

    fn coins(&self, block: usize) -> Coins {
        if self.repeats { Coins::new(self.seed, !block).repeating() } else { Coins::new(self.seed, block) }
    }

    /// The draws of the block numbered `block`.
    pub fn block<'a>(&'a self, block: usize, scratch: &'a mut Scratch) -> Stream<'a> {
        let Some(kept) = self.kept.get(block) else {
            return Stream(self, Source::Fresh(self.coins(block), scratch));
        };
        let kept = kept.get_or_init(|| {
            let mut fresh = Stream(self, Source::Fresh(self.coins(block), scratch));
            let mut all = Vec::with_capacity(self.start_values + self.rounds * self.races.len());
            all.extend(fresh.starts());
            (0..self.rounds).for_each(|_| all.extend(fresh.round()));
            all
        });
        Stream(self, Source::Kept(kept))
    }
}

#[expect(clippy::large_enum_variant, reason = "there is one on the stack, for a whole block")]
enum Source<'a> {
    Kept(&'a [Lanes]),
    Fresh(Coins, &'a mut Scratch),
}

/// The draws of one block: ask once for [`Stream::starts`], and then for each round.
pub(super) struct Stream<'a>(&'a Draws, Source<'a>);

impl Stream<'_> {
    /// A coin for each species, and then for each coin in the start values.
    pub fn starts(&mut self) -> &[Lanes] {
        match &mut self.1 {
            Source::Kept(rest) => rest.split_off(..self.0.start_values).expect("start values were kept"),
            Source::Fresh(coins, Scratch { drawn, .. }) => {
                drawn.resize(self.0.start_values, Lanes::OFF);
                dispatch!(Level::new(), simd => coins.fill(simd, drawn));
                drawn
            }
        }
    }

    /// For each wire, the lanes in which its regulator goes before its target.
    pub fn round(&mut self) -> &[Lanes] {
        match &mut self.1 {
            Source::Kept(rest) => rest.split_off(..self.0.races.len()).expect("every round was kept"),
            Source::Fresh(coins, Scratch { keys, drawn }) => {
                keys.resize(self.0.runners, [Lanes::OFF; KEY_BITS]);
                drawn.resize(self.0.races.len(), Lanes::OFF);
                dispatch!(Level::new(), simd => run_races(simd, &self.0.races, coins, keys, drawn));
                drawn
            }
        }
    }
}

#[inline(always)]
fn run_races<S: Simd>(
    simd: S,
    races: &[Race],
    coins: &mut Coins,
    keys: &mut [[Lanes; KEY_BITS]],
    firsts: &mut [Lanes],
) {
    coins.fill(simd, keys.as_flattened_mut());
    for (race, first) in races.iter().zip(firsts) {
        *first = match *race {
            Race::Fixed(value) => Lanes::all(value),
            Race::Coin => coins.toss(simd),
            Race::Keys(source, target) => {
                // From the lowest bit up: where the keys differ, the higher bit has the last word.
                let mut lower = Lanes::all(source < target).load(simd);
                for (&ours, theirs) in keys[source].iter().zip(&keys[target]) {
                    let theirs = theirs.load(simd);
                    lower = select(theirs ^ ours, theirs, lower);
                }
                lower.into()
            }
        };
    }
}
