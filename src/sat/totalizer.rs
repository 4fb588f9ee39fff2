//! Counting in unary: the totalizer of Bailleux and Boufkhad, grown on demand as Martins and
//! others describe. Only the upward half is encoded, which is all that an upper bound needs.

use super::{Formula, Lit};

/// A tree that counts the true literals among its inputs.
#[derive(Clone, Debug)]
pub(crate) struct Totalizer {
    inputs: usize,
    /// `outputs[k]` holds when more than `k` inputs do.
    outputs: Vec<Lit>,
    halves: Option<Box<[Totalizer; 2]>>,
}

impl Totalizer {
    /// Adds no clause until an output is asked for.
    pub fn new(inputs: &[Lit]) -> Self {
        let leaf = |&input: &Lit| Self { inputs: 1, outputs: vec![input], halves: None };
        Self::sum(inputs.iter().map(leaf).collect())
    }

    /// Adds up the counts of `parts`.
    pub fn sum(mut parts: Vec<Self>) -> Self {
        if parts.len() < 2 {
            return parts.pop().unwrap_or(Self { inputs: 0, outputs: Vec::new(), halves: None });
        }
        let right = parts.split_off(parts.len() / 2);
        let halves = [parts, right].map(Self::sum);
        let inputs = halves[0].inputs + halves[1].inputs;
        Self { inputs, outputs: Vec::new(), halves: Some(Box::new(halves)) }
    }

    /// Takes `any`, which holds when some input does, as the first output.
    pub fn with_any(mut self, any: Lit) -> Self {
        if self.outputs.is_empty() {
            self.outputs.push(any);
        }
        self
    }

    pub(super) fn inputs(&self) -> Vec<Lit> {
        match &self.halves {
            Some(halves) => halves.iter().flat_map(Self::inputs).collect(),
            None => self.outputs[..self.inputs].to_vec(),
        }
    }

    /// A literal that must hold if more than `count` inputs do. Its negation is the bound.
    pub fn more_than(&mut self, formula: &mut Formula, count: usize) -> Lit {
        if count >= self.inputs {
            return Lit::FALSE;
        }
        while self.outputs.len() <= count {
            let total = self.outputs.len() + 1;
            let output = formula.fresh();
            let [left, right] = &mut **self.halves.as_mut().expect("a leaf has all its outputs");
            for share in total.saturating_sub(right.inputs)..=total.min(left.inputs) {
                let reached = [left.at_least(formula, share), right.at_least(formula, total - share)];
                formula.add([!reached[0], !reached[1], output]);
            }
            self.outputs.push(output);
        }
        self.outputs[count]
    }

    fn at_least(&mut self, formula: &mut Formula, count: usize) -> Lit {
        count.checked_sub(1).map_or(Lit::TRUE, |fewer| self.more_than(formula, fewer))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Context;
    use crate::sat::Solver;

    #[test]
    fn each_bound_admits_exactly_the_assignments_within_it() {
        for size in 0..=6 {
            let mut solver = Solver::new(Formula::default(), &Context::default());
            let inputs: Vec<_> = (0..size).map(|_| solver.fresh()).collect();
            let mut totalizer = Totalizer::new(&inputs);
            for bound in 0..=size {
                let exceeded = totalizer.more_than(&mut solver, bound);
                for bits in 0..1_usize << size {
                    let fixed = inputs.iter().enumerate().map(|(bit, lit)| lit.equals(bits >> bit & 1 == 1));
                    let assumptions: Vec<_> = fixed.chain([!exceeded]).collect();
                    assert_eq!(solver.solve(&assumptions), Ok(bits.count_ones() as usize <= bound));
                }
            }
        }
    }
}
