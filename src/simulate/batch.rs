//! Many perturbations side by side, one in each bit of a row of words.

use crate::model::{Cue, Perturbation, Setup};

/// Perturbations packed for evaluation: a row of words for each cue, a bit for each perturbation.
#[derive(Clone, Debug)]
pub struct Batch {
    len: usize,
    rows: Vec<u64>,
    /// A row with the bit of every perturbation set, which keeps the padding clear.
    all: Vec<u64>,
}

impl Batch {
    /// Packs `perturbations` of `setup`.
    pub fn new<'a>(setup: &Setup, perturbations: impl ExactSizeIterator<Item = &'a Perturbation>) -> Self {
        let mut batch = Self::untreated(setup, perturbations.len());
        for (index, perturbation) in perturbations.enumerate() {
            perturbation.present().for_each(|cue| batch.set(index, cue));
        }
        batch
    }

    /// `len` perturbations in which no cue is present yet.
    pub(crate) fn untreated(setup: &Setup, len: usize) -> Self {
        let words = len.div_ceil(64);
        let all = (0..words).map(|word| u64::MAX >> (64 * (word + 1)).saturating_sub(len)).collect();
        Self { len, rows: vec![0; words * setup.cues().len()], all }
    }

    /// Makes `cue` present in the perturbation at `index`.
    pub(crate) fn set(&mut self, index: usize, cue: Cue) {
        assert!(index < self.len, "the perturbation is in the batch");
        self.rows[cue.index() * self.all.len() + index / 64] |= 1 << (index % 64);
    }

    /// How many perturbations there are.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// How many words a row has.
    pub(crate) fn words(&self) -> usize {
        self.all.len()
    }

    /// The perturbations in which `cue` is present.
    pub(crate) fn row(&self, cue: Cue) -> &[u64] {
        &self.rows[cue.index() * self.words()..][..self.words()]
    }

    pub(crate) fn all(&self) -> &[u64] {
        &self.all
    }
}
