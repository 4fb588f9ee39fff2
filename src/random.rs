//! Random numbers that depend only on a seed and on what they are for, never on the thread that
//! draws them or on what was drawn before.

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub(crate) type Random = Xoshiro256PlusPlus;

/// A word in which every bit depends on every bit of `word`.
pub(crate) fn mix(word: u64) -> u64 {
    SplitMix64::seed_from_u64(word).next_u64()
}

/// The seed for one `place`, independent of that for any other.
pub(crate) fn seed_at(seed: u64, place: impl IntoIterator<Item = usize>) -> u64 {
    place.into_iter().fold(mix(seed), |state, word| mix(state ^ word as u64))
}

/// The random numbers for one `place`.
pub(crate) fn stream(seed: u64, place: impl IntoIterator<Item = usize>) -> Random {
    Random::seed_from_u64(seed_at(seed, place))
}
