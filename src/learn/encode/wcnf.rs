//! The optimisation problem for other solvers.

use std::io::{self, Write};

use super::Encoding;
use crate::Context;
use crate::learn::Instance;
use crate::model::ClauseId;

pub(in crate::learn) fn write_wcnf(instance: &Instance, mut out: impl Write) -> io::Result<()> {
    let (encoding, mut formula) = Encoding::new(instance, &Context::default()).map_err(io::Error::other)?;
    encoding.add_differences(instance, &mut formula);
    let rss = encoding.rss(instance);
    let (catalog, selected) = (&instance.catalog, |id: ClauseId| encoding.selected[id.index()]);
    let sizes = instance.usable.all().map(|id| (selected(id), catalog[id].regulators.len() as u128));
    let unit = sizes.clone().map(|(_, size)| size).sum::<u128>() + 1;
    writeln!(out, "c rss = {} + cost div {unit}", rss.lower_bound())?;
    writeln!(out, "c size = cost mod {unit}")?;
    for id in instance.usable.all() {
        writeln!(out, "c clause {} {}", selected(id), catalog.name(id).escape_debug())?;
    }
    formula.write_wcnf(out, rss.terms().map(|(lit, weight)| (lit, u128::from(weight) * unit)).chain(sizes))
}
