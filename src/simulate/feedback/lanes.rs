//! 512 replicates side by side, one to a bit, and coins for them.
//!
//! The width is the same on every processor, so that a seed means the same everywhere. The
//! compiler turns each operation into one, two or four vector instructions.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::program::Logic;

/// How many replicates make a block.
pub(super) const LANES: usize = 512;

/// A block can instead be shared by this many cases, with a quarter of its lanes each.
pub(super) const QUARTERS: usize = 4;

/// One bit of each replicate in a block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Lanes([u64; 8]);

/// Spelled out, since a closure would not always be inlined into the vector code.
macro_rules! each_word {
    (|$at:ident| $word:expr) => {
        each_word!($at, $word, 0 1 2 3 4 5 6 7)
    };
    ($at:ident, $word:expr, $($index:literal)*) => {
        Lanes([$({ let $at: usize = $index; $word }),*])
    };
}

impl Lanes {
    pub const OFF: Self = Self([0; 8]);

    #[inline(always)]
    pub fn all(value: bool) -> Self {
        if value { Self::ON } else { Self::OFF }
    }

    /// The first `count` lanes.
    pub fn first(count: usize) -> Self {
        each_word!(|at| !u64::MAX.unbounded_shl(count.saturating_sub(64 * at).min(64) as u32))
    }

    /// `yes` in these lanes, and `no` in the others.
    #[inline(always)]
    pub fn select(self, yes: Self, no: Self) -> Self {
        self & yes | !self & no
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        let [a, b, c, d, e, f, g, h] = self.0;
        a | b | c | d | e | f | g | h != 0
    }

    pub fn count_in(&self, quarter: usize) -> u64 {
        u64::from(self.0[2 * quarter].count_ones() + self.0[2 * quarter + 1].count_ones())
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

macro_rules! word_by_word {
    ($($trait:ident $method:ident $operator:tt),*) => {$(
        impl $trait for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each_word!(|at| self.0[at] $operator other.0[at])
            }
        }
    )*};
}

word_by_word!(BitAnd bitand &, BitOr bitor |, BitXor bitxor ^);

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ON
    }
}

impl Logic for Lanes {
    const ON: Self = Self([u64::MAX; 8]);
}

/// Which case of a panel each quarter of a block runs.
#[derive(Clone, Copy)]
pub(super) struct Layout(Lanes);

impl Layout {
    pub fn new(cases: [usize; QUARTERS]) -> Self {
        Self(each_word!(|at| cases[at / 2] as u64))
    }

    /// One case in every lane.
    pub fn whole(case: usize) -> Self {
        Self::new([case; QUARTERS])
    }

    /// The cases that it runs.
    pub fn cases(&self) -> u64 {
        self.0.0.iter().fold(0, |cases, case| cases | 1 << case)
    }

    /// The lanes that run one of `cases`.
    #[inline(always)]
    pub fn lanes(self, cases: u64) -> Lanes {
        each_word!(|at| (cases >> self.0.0[at] & 1).wrapping_neg())
    }
}

/// Eight xoshiro256++ generators (Blackman and Vigna) in step, one for each word.
#[derive(Clone, Copy)]
pub(super) struct Coins([Lanes; 4]);

impl Coins {
    /// The coins of one block of replicates.
    pub fn new(seed: u64, block: u64) -> Self {
        let mix = |word: u64| SplitMix64::seed_from_u64(word).next_u64();
        let mut seeder = SplitMix64::seed_from_u64(mix(mix(seed) ^ block));
        Self([(); 4].map(|()| Lanes([(); 8].map(|()| seeder.next_u64()))))
    }

    /// The same in every quarter, so that a case fares alike whichever it is given.
    pub fn repeating(self) -> Self {
        Self(self.0.map(|lanes| each_word!(|at| lanes.0[at % 2])))
    }

    /// A fair coin in each lane.
    #[inline(always)]
    pub fn toss(&mut self) -> Lanes {
        let [a, b, c, d] = self.0;
        let (c, mixed) = (c ^ a, d ^ b);
        self.0 = [
            a ^ mixed,
            b ^ c,
            c ^ each_word!(|at| b.0[at] << 17),
            each_word!(|at| mixed.0[at].rotate_left(45)),
        ];
        each_word!(|at| a.0[at].wrapping_add(d.0[at]).rotate_left(23).wrapping_add(a.0[at]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_of_the_coins_follows_xoshiro() {
        let mut coins = Coins::new(7, 3);
        let state: Vec<u8> = coins.0.iter().flat_map(|lanes| lanes.0[5].to_le_bytes()).collect();
        let mut reference = rand_xoshiro::Xoshiro256PlusPlus::from_seed(state.try_into().unwrap());
        for _ in 0..100 {
            assert_eq!(coins.toss().0[5], reference.next_u64());
        }
    }
}
