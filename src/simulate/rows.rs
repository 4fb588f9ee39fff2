//! Logic on rows of words, in which each bit is one perturbation.

use crate::model::Sign;

/// Keeps the bits of `term` at which `row` is on, or for a negative sign, off.
#[inline(always)]
pub(crate) fn restrict(term: &mut [u64], row: &[u64], sign: Sign) {
    let flip = if sign == Sign::Negative { u64::MAX } else { 0 };
    term.iter_mut().zip(row).for_each(|(word, on)| *word &= on ^ flip);
}

/// Fills `output` with the OR of `terms`, each an AND of signed rows. `scratch` is as long.
pub(crate) fn or_of_ands<'a>(
    terms: impl Iterator<Item = impl Iterator<Item = (&'a [u64], Sign)>>,
    scratch: &mut [u64],
    output: &mut [u64],
) {
    output.fill(0);
    for term in terms {
        scratch.fill(u64::MAX);
        term.for_each(|(row, sign)| restrict(scratch, row, sign));
        output.iter_mut().zip(&*scratch).for_each(|(word, holds)| *word |= holds);
    }
}
