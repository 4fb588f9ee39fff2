//! A matrix of bits in one block of words, which can be transposed quickly.

/// Lines of equal width. Spare bits are clear.
#[derive(Clone, Debug)]
pub(super) struct Matrix {
    lines: usize,
    width: usize,
    words: Vec<u64>,
}

impl Matrix {
    pub fn new(lines: usize, width: usize) -> Self {
        Self { lines, width, words: vec![0; lines * width.div_ceil(64)] }
    }

    /// The matrix that has `column(i)`, of `lines` bits, as its column `i`.
    pub fn from_columns<'a>(lines: usize, width: usize, column: impl Fn(usize) -> &'a [u64]) -> Self {
        let mut matrix = Self::new(lines, width);
        let stride = width.div_ceil(64);
        for word in 0..stride {
            let columns: Vec<_> = (64 * word..width.min(64 * word + 64)).map(&column).collect();
            for band in 0..lines.div_ceil(64) {
                let mut block = [0; 64];
                block.iter_mut().zip(&columns).for_each(|(bits, column)| *bits = column[band]);
                if block != [0; 64] {
                    transpose(&mut block);
                    for (line, bits) in (64 * band..lines).zip(block) {
                        matrix.words[line * stride + word] = bits;
                    }
                }
            }
        }
        matrix
    }

    /// The matrix whose columns are the lines `chosen` of this one.
    pub fn transposed(&self, chosen: &[usize]) -> Self {
        Self::from_columns(self.width, chosen.len(), |index| self.line(chosen[index]))
    }

    #[inline(always)]
    pub fn line(&self, index: usize) -> &[u64] {
        let stride = self.width.div_ceil(64);
        &self.words[index * stride..][..stride]
    }

    #[inline]
    pub fn line_mut(&mut self, index: usize) -> &mut [u64] {
        let stride = self.width.div_ceil(64);
        &mut self.words[index * stride..][..stride]
    }

    pub fn lines(&self) -> usize {
        self.lines
    }
}

/// Swaps the off-diagonal quarters of the block, then those of each quarter, and so on.
fn transpose(block: &mut [u64; 64]) {
    fn swap<const SIZE: usize>(block: &mut [u64; 64]) {
        let low = u64::MAX / ((1 << SIZE) + 1);
        for lines in block.chunks_exact_mut(2 * SIZE) {
            let (upper, lower) = lines.split_at_mut(SIZE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let change = (*upper >> SIZE ^ *lower) & low;
                *upper ^= change << SIZE;
                *lower ^= change;
            }
        }
    }
    swap::<32>(block);
    swap::<16>(block);
    swap::<8>(block);
    swap::<4>(block);
    swap::<2>(block);
    swap::<1>(block);
}
