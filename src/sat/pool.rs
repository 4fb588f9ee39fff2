//! Known models, from which small cores can be guessed.
//!
//! Every model pays for some member of every core. So a few terms of which each known model pays one
//! (a *hitting set*) are likely a core, and if they are, it is minimal: for each member, some model
//! pays that one alone. One call to the solver then confirms what would take dozens to find by shrinking.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Lit;
use crate::bits;

/// The greedy search for a hitting set starts from each of so many terms.
const STARTS: usize = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pool {
    models: usize,
    /// The output of a counter comes after its inputs.
    columns: IndexMap<Lit, Column, FxBuildHasher>,
}

#[derive(Clone, Debug, Default)]
struct Column {
    /// The models in which the literal holds, a bit for each.
    models: Vec<u64>,
    /// For the output of a counter: it holds when more than `count` of these columns do.
    inputs: Vec<usize>,
    count: usize,
}

impl Pool {
    /// A pool that keeps the values of `literals`.
    pub(super) fn new(literals: impl IntoIterator<Item = Lit>) -> Self {
        Self { models: 0, columns: literals.into_iter().map(|lit| (lit, Column::default())).collect() }
    }

    /// Adds the model in which the literals of the cost have these values.
    pub fn insert(&mut self, holds: impl Fn(Lit) -> bool) {
        let model = self.models;
        self.models += 1;
        for at in 0..self.columns.len() {
            let (&lit, Column { inputs, count, .. }) = self.columns.get_index(at).expect("it is in range");
            let holding = inputs.iter().filter(|&&input| bits::has(&self.columns[input].models, model));
            let is_set = if inputs.is_empty() { holds(lit) } else { holding.count() > *count };
            let models = &mut self.columns[at].models;
            models.resize(self.models.div_ceil(64), 0);
            models[model / 64] |= u64::from(is_set) << (model % 64);
        }
    }

    /// Also keeps the values of `output`, which holds when more than `count` of `inputs` do.
    pub(super) fn define(&mut self, output: Lit, inputs: &[Lit], count: usize) {
        let inputs =
            inputs.iter().map(|lit| self.columns.get_index_of(lit).expect("it is a term")).collect_vec();
        let word = |word: usize| {
            // Entry k has the models in which at least k of the inputs so far hold.
            let mut at_least = vec![0; count + 2];
            at_least[0] = u64::MAX;
            for input in inputs.iter().map(|&input| self.columns[input].models[word]) {
                (0..=count).rev().for_each(|k| at_least[k + 1] |= at_least[k] & input);
            }
            at_least[count + 1]
        };
        let models = (0..self.models.div_ceil(64)).map(word).collect();
        self.columns.entry(output).or_insert(Column { models, inputs, count });
    }

    /// Whether any of `terms` holds in a model in which the literals of the cost have these values.
    pub fn pays_any(&self, terms: &[Lit], holds: &impl Fn(Lit) -> bool) -> bool {
        terms.iter().any(|lit| self.evaluate(self.columns.get_index_of(lit).expect("it is a term"), holds))
    }

    fn evaluate(&self, at: usize, holds: &impl Fn(Lit) -> bool) -> bool {
        let (&lit, Column { inputs, count, .. }) = self.columns.get_index(at).expect("it is in range");
        let mut holding = inputs.iter().filter(|&&input| self.evaluate(input, holds));
        if inputs.is_empty() { holds(lit) } else { holding.nth(*count).is_some() }
    }

    /// A small, minimal set of `terms` of which every model pays one. Earlier terms are preferred.
    pub(super) fn hitting_set(&self, terms: &[Lit]) -> Option<Vec<Lit>> {
        let columns = terms.iter().map(|lit| &self.columns[lit].models[..]).collect_vec();
        let commonest = |&at: &usize| Reverse(bits::count(columns[at].iter().copied()));
        let starts = (0..terms.len()).sorted_by_cached_key(commonest).take(STARTS);
        let sets = starts.map_while(|first| self.greedy(&columns, first));
        let best = sets.min_by_key(|set| (set.len(), set.last().copied()))?;
        Some(best.into_iter().map(|at| terms[at]).collect())
    }

    /// Adds to `first` the column that hits most of the other models, until none is left. The set is sorted.
    fn greedy(&self, columns: &[&[u64]], first: usize) -> Option<Vec<usize>> {
        let all = |word: usize| u64::MAX >> (64 * (word + 1)).saturating_sub(self.models);
        let missed = |set: &[usize]| {
            let words = (0..self.models.div_ceil(64))
                .map(|word| (word, set.iter().fold(all(word), |left, &at| left & !columns[at][word])));
            words.filter(|&(_, left)| left != 0).collect_vec()
        };
        let mut set = vec![first];
        while let left @ [_, ..] = &missed(&set)[..] {
            let hits = |column: &&[u64]| bits::count(left.iter().map(|&(word, left)| left & column[word]));
            let (next, _) =
                columns.iter().map(hits).enumerate().rev().max_by_key(|own| own.1).filter(|own| own.1 > 0)?;
            set.push(next);
        }
        set.sort_unstable();
        for at in (0..set.len()).rev() {
            let column = set.remove(at);
            if !missed(&set).is_empty() {
                set.insert(at, column);
            }
        }
        Some(set)
    }
}
