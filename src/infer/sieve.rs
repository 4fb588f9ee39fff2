//! Ruling out single rules, before any network is put together.

use super::problem::Compiled;
use super::tree::{Grower, Node};
use crate::simulate::feedback::UNCHOSEN;
use crate::{Context, Stopped};

/// For each species, some of its rules.
pub(super) type Alleles = Vec<Vec<u32>>;

/// The node in which only the species with a single rule have it, unless that costs over `bound`.
pub(super) fn root(compiled: &Compiled, bound: u32, context: &Context) -> Result<Option<Node>, Stopped> {
    context.check()?;
    let choices = compiled.rules.iter().map(|rules| if rules.len() > 1 { UNCHOSEN } else { 0 });
    Grower::new(compiled, context).plant(choices.collect(), bound)
}

/// Those of `alleles` that a network under `root` can have and still cost at most `bound`.
pub(super) fn sift(
    compiled: &Compiled,
    root: &Node,
    alleles: &Alleles,
    bound: u32,
    context: &Context,
) -> Result<Alleles, Stopped> {
    let repertoire = &compiled.assay.repertoire;
    let must_match_all = bound == 0 && compiled.assay.bins.has_narrow_ends();
    let sifted = context.map(alleles.iter().enumerate(), |(species, choices)| {
        let (mut grower, mut child, mut kept) = (Grower::new(compiled, context), Node::default(), Vec::new());
        for &choice in choices {
            let refuted = must_match_all
                && compiled.panels.iter().any(|panel| panel.refutes(repertoire, species, choice));
            if root.choices[species] != UNCHOSEN
                || !refuted && grower.grow(root, (species, choice), &mut child, bound)?
            {
                kept.push(choice);
            }
        }
        Ok(kept)
    });
    sifted.into_iter().collect()
}
