//! 512 replicates side by side, one to a bit, and coins for them.
//!
//! The width is the same on every processor, so that a seed means the same everywhere. Inner loops
//! load lanes as [`Wide`], on which each operation is one, two or four vector instructions.

use std::ops::{BitAnd, BitOr, BitXor};

use fearless_simd::{Simd, SimdBase, SimdFrom, SimdMask, u64x8};
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::bits;
use crate::random::seed_at;

/// How many replicates make a block.
pub(crate) const LANES: usize = 512;

/// A block can instead be shared by this many cases, with a quarter of its lanes each.
pub(super) const QUARTERS: usize = 4;

/// One bit of each replicate in a block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Lanes([u64; 8]);

/// [`Lanes`] in the vector registers of a processor that has the instructions `S`.
pub(crate) type Wide<S> = u64x8<S>;

impl<S: Simd> From<Wide<S>> for Lanes {
    #[inline(always)]
    fn from(wide: Wide<S>) -> Self {
        Self(*wide)
    }
}

/// `yes` in the lanes of `mask`, and `no` in the others.
#[inline(always)]
pub(crate) fn select<S: Simd>(mask: Wide<S>, yes: Wide<S>, no: Wide<S>) -> Wide<S> {
    mask & yes | !mask & no
}

/// Whether some lane is on.
#[inline(always)]
pub(crate) fn any<S: Simd>(lanes: Wide<S>) -> bool {
    lanes.simd_eq(0).any_false()
}

impl Lanes {
    pub const OFF: Self = Self([0; 8]);
    pub const ON: Self = Self([u64::MAX; 8]);

    fn from_words(word: impl FnMut(usize) -> u64) -> Self {
        Self(std::array::from_fn(word))
    }

    #[inline(always)]
    pub fn all(value: bool) -> Self {
        if value { Self::ON } else { Self::OFF }
    }

    /// The first `count` lanes.
    pub fn first(count: usize) -> Self {
        Lanes::from_words(|at| !u64::MAX.unbounded_shl(count.saturating_sub(64 * at).min(64) as u32))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::simd_from(simd, self.0)
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> bool {
        bits::has(&self.0, lane)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize) {
        bits::insert(&mut self.0, lane);
    }

    /// The lanes that are on.
    #[inline(always)]
    pub fn ones(self) -> impl Iterator<Item = usize> {
        bits::ones(self.0.into_iter())
    }

    pub fn count_in(&self, quarter: usize) -> u64 {
        u64::from(self.0[2 * quarter].count_ones() + self.0[2 * quarter + 1].count_ones())
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

macro_rules! joined_by {
    ($($trait:ident $method:ident $operator:tt),*) => {$(
        impl $trait for Lanes {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::from_words(|at| self.0[at] $operator other.0[at])
            }
        }

        impl<S: Simd> $trait<Lanes> for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Lanes) -> Self {
                self $operator other.load(self.simd)
            }
        }
    )*};
}

joined_by!(BitAnd bitand &, BitOr bitor |, BitXor bitxor ^);

/// Which case of a panel each quarter of a block runs.
#[derive(Clone, Copy)]
pub(super) struct Layout(Lanes);

impl Layout {
    pub fn new(cases: [usize; QUARTERS]) -> Self {
        Self(Lanes::from_words(|at| cases[at / 2] as u64))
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
    pub fn lanes<S: Simd>(&self, simd: S, cases: u64) -> Wide<S> {
        Wide::splat(simd, 0) - (Wide::splat(simd, cases) >> self.0.load(simd) & 1)
    }
}

/// Eight xoshiro256++ generators (Blackman and Vigna) in step, one for each word.
#[derive(Clone, Copy)]
pub(super) struct Coins([Lanes; 4]);

impl Coins {
    /// The coins of one block of replicates.
    pub fn new(seed: u64, block: usize) -> Self {
        let mut seeder = SplitMix64::seed_from_u64(seed_at(seed, [block]));
        Self([(); 4].map(|()| Lanes::from_words(|_| seeder.next_u64())))
    }

    /// The same in every quarter, so that a case fares alike whichever it is given.
    pub fn repeating(self) -> Self {
        Self(self.0.map(|lanes| Lanes::from_words(|at| lanes.0[at % 2])))
    }

    /// A fair coin in each lane.
    #[inline(always)]
    pub fn toss<S: Simd>(&mut self, simd: S) -> Lanes {
        let (a, b, d) = (self.0[0].load(simd), self.0[1].load(simd), self.0[3].load(simd));
        let (c, mixed, sum) = (a ^ self.0[2], d ^ b, a + d);
        self.0 =
            [(a ^ mixed).into(), (b ^ c).into(), (c ^ b << 17).into(), (mixed << 45 | mixed >> 19).into()];
        ((sum << 23 | sum >> 41) + a).into()
    }

    /// Tosses for each of `planes`.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, planes: &mut [Lanes]) {
        // A copy can stay in registers.
        let mut coins = *self;
        for plane in planes {
            *plane = coins.toss(simd);
        }
        *self = coins;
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
            let tossed = fearless_simd::dispatch!(fearless_simd::Level::new(), simd => coins.toss(simd));
            assert_eq!(tossed.0[5], reference.next_u64());
        }
    }
}
