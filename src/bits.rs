//! Sets as rows of words, a member to a bit, for loops that work on parts of larger blocks.

#[inline]
pub(crate) fn has(line: &[u64], index: usize) -> bool {
    line[index / 64] >> (index % 64) & 1 == 1
}

#[inline]
pub(crate) fn insert(line: &mut [u64], index: usize) {
    line[index / 64] |= 1 << (index % 64);
}

#[inline]
pub(crate) fn remove(line: &mut [u64], index: usize) {
    line[index / 64] &= !(1 << (index % 64));
}

#[inline]
pub(crate) fn common<'a>(one: &'a [u64], other: &'a [u64]) -> impl Iterator<Item = u64> + Clone + 'a {
    one.iter().zip(other).map(|(one, other)| one & other)
}

#[inline]
pub(crate) fn meet(one: &[u64], other: &[u64]) -> bool {
    common(one, other).any(|word| word != 0)
}

/// Adds the members of `words` to `line`.
#[inline]
pub(crate) fn extend(line: &mut [u64], words: impl Iterator<Item = u64>) {
    line.iter_mut().zip(words).for_each(|(word, more)| *word |= more);
}

pub(crate) fn count(words: impl Iterator<Item = u64>) -> usize {
    words.map(|word| word.count_ones() as usize).sum()
}

/// The positions of the set bits.
pub(crate) fn ones(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    let mut words = words.enumerate();
    let (mut index, mut word) = (0, 0_u64);
    std::iter::from_fn(move || {
        while word == 0 {
            (index, word) = words.next()?;
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(64 * index + bit)
    })
}

/// The positions of the bits that are set in `word`.
pub(crate) fn ones_in(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
