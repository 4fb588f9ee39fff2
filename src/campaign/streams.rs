//! A stream of random numbers for each choice, so that none depends on what else is run.

use crate::random::{self, Random};

/// What a stream of random numbers is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Truth,
    Noise,
    Testing,
    Design,
    Control,
}

/// The random numbers for `purpose` at one `place`.
pub(super) fn stream(seed: u64, purpose: Purpose, place: impl IntoIterator<Item = usize>) -> Random {
    random::stream(seed, [purpose as usize].into_iter().chain(place))
}
