//! The optimisation problem for other solvers.

use std::io::{self, Write};

use super::Problem;
use super::encoding::Encoding;
use crate::Context;

impl Problem {
    /// Writes the search for the optimum as weighted MaxSAT, in the WCNF format.
    ///
    /// One unit of RSS outweighs any size. Comments at the top say how a cost turns back into
    /// an RSS and a size, and which variable selects each clause.
    pub fn write_wcnf(&self, mut out: impl Write) -> io::Result<()> {
        let instance = self.instance();
        let (encoding, formula) = Encoding::new(instance, &Context::default()).map_err(io::Error::other)?;
        let rss = encoding.rss(instance);
        let sizes = instance
            .usable
            .all()
            .map(|id| (encoding.selected[id.index()], instance.catalog[id].regulators.len() as u128));
        let unit = sizes.clone().map(|(_, size)| size).sum::<u128>() + 1;
        writeln!(out, "c rss = {} + cost div {unit}", rss.lower_bound())?;
        writeln!(out, "c size = cost mod {unit}")?;
        for id in instance.usable.all() {
            writeln!(
                out,
                "c clause {} {}",
                encoding.selected[id.index()],
                instance.catalog.name(id).escape_debug()
            )?;
        }
        formula
            .write_wcnf(out, rss.terms().map(|(lit, weight)| (lit, u128::from(weight) * unit)).chain(sizes))
    }
}
