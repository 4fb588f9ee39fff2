//! Many networks over the same species, compiled once.
//!
//! Each species has a list of rules, and a network is one choice from each list. A single model, a
//! space to search and a table of models all take this form. A *wire* leads from a regulator to a
//! target, and is shared by all the rules of that target.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::program::Program;

use crate::model::Species;
use crate::model::feedback::{Model, Rule};
use crate::simulate::order::upstream_first;

/// The choice of a species whose rule is still open.
pub(crate) const UNCHOSEN: u32 = u32::MAX;

pub(crate) struct CompiledRules {
    /// The regulator of each wire. A coin in a rule has a wire of its own, from the *phantom*
    /// species that follows the real ones.
    pub sources: Vec<usize>,
    /// The wires into each species.
    pub inputs: Vec<Range<usize>>,
    /// The species that can have a rule, with regulators first as far as cycles allow.
    pub regulated: Vec<usize>,
    programs: Vec<Vec<Option<Program>>>,
    pub(super) ranks: Vec<u32>,
    /// Programs over the species, followed by `start_coins` coins.
    pub(super) starts: Vec<(Vec<Species>, Program)>,
    pub(super) start_coins: usize,
    pub(super) constant_starts: Vec<Option<bool>>,
    /// Whether every species starts as a constant or as a coin of its own.
    pub(super) has_plain_starts: bool,
}

impl CompiledRules {
    /// The species, start values and ranks of `frame`, with `rules` to choose from for each species.
    pub fn new<'a, R>(frame: &Model, rules: impl Fn(Species) -> R) -> Self
    where
        R: IntoIterator<Item = Option<&'a Rule>>,
    {
        let phantom = frame.names().len();
        let (mut sources, mut inputs, mut programs) = (Vec::new(), Vec::new(), Vec::<Vec<_>>::new());
        for species in frame.names().species() {
            let first = sources.len();
            let mut wires = IndexSet::<_, FxBuildHasher>::default();
            let mut compile = |rule| {
                let mut coins = phantom..;
                Program::new(rule, |leaf| {
                    first + wires.insert_full(leaf.map(Species::index).or_else(|| coins.next())).0
                })
            };
            programs.push(rules(species).into_iter().map(|rule| rule.map(&mut compile)).collect());
            sources.extend(wires.into_iter().flatten().map(|source| source.min(phantom)));
            inputs.push(first..sources.len());
        }
        let real = |species: usize| {
            sources[inputs[species].clone()].iter().copied().filter(|&source| source < phantom)
        };
        let mut regulated = upstream_first(phantom, 0..phantom, real).species;
        regulated.retain(|&species| programs[species].iter().any(Option::is_some));

        let mut start_coins = 0;
        let mut operand = |leaf: Option<Species>| {
            start_coins += usize::from(leaf.is_none());
            leaf.map_or_else(|| phantom + start_coins - 1, Species::index)
        };
        let starts = frame
            .starts()
            .iter()
            .map(|start| (start.species.clone(), Program::new(&start.value, &mut operand)));
        Self {
            starts: starts.collect(),
            start_coins,
            constant_starts: frame.constant_starts(),
            has_plain_starts: frame.starts().iter().all(|start| matches!(start.value, Rule::Constant(_))),
            ranks: frame.names().species().map(|species| frame.rank(species)).collect(),
            sources,
            inputs,
            regulated,
            programs,
        }
    }

    /// `model` alone: the only choice for each species is 0.
    pub fn of(model: &Model) -> Self {
        Self::new(model, |species| [model.rule(species)])
    }

    /// How many species there are, which is also the index of the phantom.
    #[inline]
    pub fn species(&self) -> usize {
        self.inputs.len()
    }

    /// The rule numbered `choice`, unless that is "no rule" or [`UNCHOSEN`].
    #[inline]
    pub(super) fn program(&self, species: usize, choice: u32) -> Option<&Program> {
        self.programs[species].get(choice as usize)?.as_ref()
    }

    /// How often to ask whether to stop: rarely enough to cost nothing, and often in a large network.
    pub(super) fn rounds_between_checks(&self) -> u64 {
        (1_u64 << 14).div_ceil(self.sources.len() as u64 + 1).min(256)
    }

    pub(super) fn can_change(&self, species: usize) -> bool {
        self.programs[species].iter().any(Option::is_some)
    }
}
