//! Pruning before the search: a rule is ruled out if it alone, whatever the other species get,
//! already makes a network cost more than the bound.

use super::instance::Instance;
use super::tree::{Brancher, Node};
use crate::simulate::feedback::UNCHOSEN;
use crate::{Context, Stopped};

/// For each species, some of its rules.
pub(super) type Alleles = Vec<Vec<u32>>;

/// The node in which only the species with a single rule have it, unless that costs over `bound`.
pub(super) fn root(instance: &Instance, bound: u32, context: &Context) -> Result<Option<Node>, Stopped> {
    context.check()?;
    let choices = instance.rules.iter().map(|rules| if rules.len() > 1 { UNCHOSEN } else { 0 });
    Brancher::new(instance, context).root(choices.collect(), bound)
}

/// Those of `alleles` that a network under `root` can have and still cost at most `bound`.
pub(super) fn viable(
    instance: &Instance,
    root: &Node,
    alleles: &Alleles,
    bound: u32,
    context: &Context,
) -> Result<Alleles, Stopped> {
    let compiled = &instance.scorer.compiled;
    let must_match_all = bound == 0 && instance.scorer.bins.has_narrow_ends();
    let kept = context.map(alleles.iter().enumerate(), |(species, choices)| {
        let (mut brancher, mut child, mut kept) =
            (Brancher::new(instance, context), Node::default(), Vec::new());
        for &choice in choices {
            let refuted = must_match_all
                && instance.panels.iter().any(|panel| panel.refutes(compiled, species, choice));
            if root.choices[species] != UNCHOSEN
                || !instance.relevant[species]
                || !refuted && brancher.child(root, species, choice, &mut child, bound)?
            {
                kept.push(choice);
            }
        }
        Ok(kept)
    });
    kept.into_iter().collect()
}
