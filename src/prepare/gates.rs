//! How far the stimuli get through a prior with AND gates.
//!
//! A gate passes when all its activating inputs can be on. Its inhibiting inputs do not hold it
//! up: one that is never on is simply left out of the gate's clause.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::compress::{Compression, closure};
use crate::model::{Edge, Prior, Setup, Sign, Species};

/// The edges of a compressed prior that a signal can take.
pub(super) struct Flow<'a> {
    prior: &'a Prior,
    /// The stimuli, and the species that are always on.
    held: FixedBitSet,
    outgoing: Vec<Vec<Edge>>,
    incoming: Vec<Vec<Edge>>,
}

impl<'a> Flow<'a> {
    pub fn new(compression: &'a Compression, setup: &Setup) -> Self {
        let (prior, names) = (compression.prior(), compression.prior().names());
        let held = setup.stimuli().iter().chain(setup.always_on());
        let held: FixedBitSet = held.filter_map(|name| Some(names.get(name)?.index())).collect();
        let is_forbidden = |index| compression.origins(index).is_empty();
        let forbidden = prior.edges().enumerate().filter(|&(index, _)| is_forbidden(index));
        let closed: FxHashSet<_> =
            forbidden.map(|(_, edge)| edge.target).filter(|&gate| prior.is_gate(gate)).collect();
        let (mut outgoing, mut incoming) = (vec![Vec::new(); names.len()], vec![Vec::new(); names.len()]);
        for (index, edge) in prior.edges().enumerate() {
            if !is_forbidden(index) && !closed.contains(&edge.target) && !held.contains(edge.target.index()) {
                outgoing[edge.source.index()].push(edge);
                incoming[edge.target.index()].push(edge);
            }
        }
        Self { prior, held, outgoing, incoming }
    }

    /// The activating inputs of `species`, if it is a gate.
    fn needs(&self, species: Species) -> impl Iterator<Item = Species> {
        let inputs = if self.prior.is_gate(species) { &self.incoming[species.index()][..] } else { &[] };
        inputs.iter().filter(|edge| edge.sign == Sign::Positive).map(|edge| edge.source)
    }

    /// The species that can be on if `sources` are, while `excluded` is not.
    fn reached(&self, sources: &FixedBitSet, excluded: Option<Species>) -> FixedBitSet {
        closure(sources.ones().map(Species::new), |species, reached| {
            let passes = |&target: &Species| {
                Some(target) != excluded && self.needs(target).all(|input| reached.contains(input.index()))
            };
            self.outgoing[species.index()].iter().map(|edge| edge.target).filter(passes).collect()
        })
    }

    /// The pairs of an inhibiting input and a target of the same gate, where the input is never on, or
    /// could only be turned on through the target, which would be a cycle.
    pub fn silent_inhibitors(&self) -> FxHashSet<(Species, Species)> {
        let anywhere = self.reached(&self.held, None);
        let cyclic: FxHashSet<_> = self.prior.feedback_groups().into_iter().flatten().collect();
        let mut silent = FxHashSet::default();
        let outputs = self.prior.edges().filter(|edge| self.prior.is_gate(edge.source));
        for (target, outputs) in outputs.into_group_map_by(|edge| edge.target) {
            let inputs = outputs.iter().flat_map(|output| &self.incoming[output.source.index()]);
            let inhibitors = inputs.filter(|edge| edge.sign == Sign::Negative).collect_vec();
            let has_feedback = !inhibitors.is_empty() && cyclic.contains(self.prior.names().name(target));
            let reached = if has_feedback { &self.reached(&self.held, Some(target)) } else { &anywhere };
            let never_on = inhibitors.iter().filter(|edge| !reached.contains(edge.source.index()));
            silent.extend(never_on.map(|edge| (edge.source, target)));
        }
        silent
    }

    /// Inputs of gates which, if all were on, would let the stimuli reach each of `readouts` to which
    /// they have a path.
    pub fn blocking(&self, readouts: &[Species]) -> FixedBitSet {
        let mut on = self.held.clone();
        // A gate that the stimuli only inhibit mostly serves another ligand, so it is a last resort.
        let activates = |edge: &&Edge| edge.sign == Sign::Positive || !self.prior.is_gate(edge.target);
        self.unblock(readouts, activates, &mut on);
        self.unblock(readouts, |_| true, &mut on);
        on.difference(&self.held).collect()
    }

    /// Adds to `on` what gates wait for, on the paths to `readouts` whose edges are all `taken`.
    fn unblock(&self, readouts: &[Species], taken: impl Fn(&&Edge) -> bool, on: &mut FixedBitSet) {
        let downstream = closure(self.held.ones().map(Species::new), |species, _| {
            self.outgoing[species.index()].iter().filter(&taken).map(|edge| edge.target).collect()
        });
        loop {
            let reached = self.reached(on, None);
            let is_cut_off = |species: &Species| {
                downstream.contains(species.index()) && !reached.contains(species.index())
            };
            let sources = |species: Species| {
                self.incoming[species.index()].iter().filter(&taken).map(|edge| edge.source)
            };
            let cut_off = closure(readouts.iter().copied().filter(is_cut_off), |species, _| {
                sources(species).filter(is_cut_off).collect()
            });
            let cut_off = || cut_off.ones().map(Species::new);
            // An input that lies downstream mostly follows by itself, once the others are on.
            let inputs = cut_off().flat_map(|gate| self.needs(gate));
            let mut missing = inputs.filter(|input| !downstream.contains(input.index())).collect_vec();
            missing.retain(|input| !reached.contains(input.index()));
            if missing.is_empty() {
                let first = cut_off().filter(|&gate| !sources(gate).all(|input| is_cut_off(&input)));
                missing.extend(first.flat_map(|gate| self.needs(gate)).filter(is_cut_off));
            }
            if missing.is_empty() {
                return;
            }
            on.extend(missing.into_iter().map(Species::index));
        }
    }
}
