//! An upper limit on a weighted sum of literals.
//!
//! A generalized totalizer (Joshi, Martins and Manquinho) has an output for every sum that can
//! occur, which is too many when weights are large and varied. Ours counts in coarse units,
//! rounding down, so it never excludes too much; the few models that it lets through wrongly are
//! excluded one by one, as they turn up.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Formula, Lit, Solver};

/// The slack is counted in at most this many units. The counter grows with their square.
const MAX_UNITS: u64 = 64;

/// Says that the weights of the literals that hold add up to at most a slack.
#[derive(Clone, Debug, Default)]
pub(crate) struct Limit {
    /// Heaviest first.
    terms: Vec<(Lit, u64)>,
    slack: u64,
}

impl Limit {
    pub fn new(formula: &mut Formula, terms: impl IntoIterator<Item = (Lit, u64)>, slack: u64) -> Self {
        let (mut terms, heavy): (Vec<_>, Vec<_>) =
            terms.into_iter().partition(|&(_, weight)| weight <= slack);
        heavy.into_iter().for_each(|(lit, _)| formula.add([!lit]));
        terms.retain(|&(_, weight)| weight > 0);
        terms.sort_by_key(|&(_, weight)| Reverse(weight));
        let common =
            terms.iter().fold(0, |divisor, &(_, weight)| greatest_common_divisor(divisor, weight)).max(1);
        let unit = common * (slack / common).div_ceil(MAX_UNITS).max(1);
        let coarse: Vec<_> =
            terms.iter().map(|&(lit, weight)| (lit, weight / unit)).filter(|term| term.1 > 0).collect();
        if coarse.iter().map(|term| term.1).sum::<u64>() > slack / unit {
            sums(formula, &coarse, slack / unit);
        }
        Self { terms, slack }
    }

    /// If the solver's latest model is over the limit, excludes it and its like, and says so.
    pub fn enforce(&self, solver: &mut Solver) -> bool {
        let (mut total, mut clause) = (0, Vec::new());
        for &(lit, weight) in &self.terms {
            if solver.value(lit) {
                total += weight;
                clause.push(!lit);
            }
            if total > self.slack {
                solver.add(clause);
                return true;
            }
        }
        false
    }
}

/// For each sum up to `most`, a literal that holds when some true terms add up to it. Larger
/// sums are forbidden.
fn sums(formula: &mut Formula, terms: &[(Lit, u64)], most: u64) -> BTreeMap<u64, Lit> {
    let mut outputs = BTreeMap::from([(0, Lit::TRUE)]);
    if let [(lit, weight)] = *terms {
        outputs.insert(weight, lit);
        return outputs;
    }
    let (left, right) = terms.split_at(terms.len() / 2);
    let (left, right) = (sums(formula, left, most), sums(formula, right, most));
    for (&own, &first) in &left {
        for (&other, &second) in &right {
            if own + other > most {
                // Each output implies those below it, so the first excess covers the rest.
                formula.add([!first, !second]);
                break;
            }
            let output = *outputs.entry(own + other).or_insert_with(|| formula.fresh());
            formula.add([!first, !second, output]);
        }
    }
    for (&lower, &higher) in outputs.values().tuple_windows() {
        formula.add([!higher, lower]);
    }
    outputs
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
