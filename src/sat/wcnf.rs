//! Formulas with costs in the WCNF format of the MaxSAT Evaluations since 2022.

use std::io::{self, Write};

use super::{Formula, Lit};

impl std::fmt::Display for Lit {
    /// As in DIMACS: variables count from 1, and a minus negates.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", if self.code() % 2 == 1 { "-" } else { "" }, self.code() / 2 + 1)
    }
}

impl Formula {
    /// Writes the clauses as hard ones, and a soft one for each of `costs`.
    pub fn write_wcnf(
        &self,
        mut out: impl Write,
        costs: impl IntoIterator<Item = (Lit, u128)>,
    ) -> io::Result<()> {
        for clause in self.clauses_from(0) {
            out.write_all(b"h")?;
            clause.iter().try_for_each(|lit| write!(out, " {lit}"))?;
            out.write_all(b" 0\n")?;
        }
        costs.into_iter().try_for_each(|(lit, weight)| writeln!(out, "{weight} {} 0", !lit))
    }
}
