//! Literals, and a list of clauses that can be copied and sent between threads, as a solver cannot.

use std::ops::{Not, Range};

/// A variable or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lit(u32);

impl Lit {
    /// Always holds: it is variable 0 of every formula.
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self::TRUE.equals(value)
    }

    /// The literal that holds when this one has `value`.
    pub fn equals(self, value: bool) -> Self {
        if value { self } else { !self }
    }

    /// Twice the variable, plus one if negated.
    pub(super) fn code(self) -> usize {
        self.0 as usize
    }

    pub(super) fn from_code(code: usize) -> Self {
        Self(u32::try_from(code).expect("fewer than 2^31 variables"))
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A conjunction of clauses. Constants are folded as clauses are added.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    variables: usize,
    literals: Vec<Lit>,
    /// Clause `i` is `literals[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
}

impl Default for Formula {
    fn default() -> Self {
        Self { variables: 1, literals: vec![Lit::TRUE], starts: vec![0, 1] }
    }
}

impl Formula {
    /// A new variable. The solver tries it false first.
    pub fn fresh(&mut self) -> Lit {
        self.variables += 1;
        Lit::from_code(2 * (self.variables - 1))
    }

    /// Requires that one of `clause` holds.
    pub fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        let start = self.literals.len();
        for lit in clause {
            match lit {
                Lit::TRUE => return self.literals.truncate(start),
                Lit::FALSE => {}
                _ => self.literals.push(lit),
            }
        }
        self.starts.push(self.literals.len());
    }

    /// A literal that holds exactly when all of `inputs` do.
    pub fn and(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        let mut inputs: Vec<_> = inputs.into_iter().filter(|&lit| lit != Lit::TRUE).collect();
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [] => Lit::TRUE,
            [only] => only,
            [Lit::FALSE, ..] => Lit::FALSE,
            _ if inputs.windows(2).any(|pair| pair[0] == !pair[1]) => Lit::FALSE,
            _ => {
                let output = self.fresh();
                inputs.iter().for_each(|&input| self.add([!output, input]));
                self.add(inputs.iter().map(|&input| !input).chain([output]));
                output
            }
        }
    }

    /// A literal that holds only when all of `inputs` do: half of [`Self::and`].
    pub fn implying(&mut self, inputs: &[Lit]) -> Lit {
        match *inputs {
            _ if inputs.contains(&Lit::FALSE) => Lit::FALSE,
            [only] | [only, Lit::TRUE] => only,
            _ => {
                let output = self.fresh();
                inputs.iter().for_each(|&input| self.add([!output, input]));
                output
            }
        }
    }

    /// A literal that holds exactly when one of `inputs` does.
    pub fn or(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(inputs.into_iter().map(Lit::not))
    }

    /// Removes some clauses, by their numbers, from a formula that no solver has loaded.
    pub fn remove(&mut self, clauses: Range<usize>) {
        let removed = self.literals.drain(self.starts[clauses.start]..self.starts[clauses.end]).len();
        self.starts.drain(clauses.clone());
        self.starts[clauses.start..].iter_mut().for_each(|start| *start -= removed);
    }

    pub fn variables(&self) -> usize {
        self.variables
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The clauses from number `first` on.
    pub(super) fn clauses_from(&self, first: usize) -> impl Iterator<Item = &[Lit]> {
        self.starts[first..].windows(2).map(|range| &self.literals[range[0]..range[1]])
    }
}
