//! The cone of influence: the part of a network that can sway some readouts in some cases.
//!
//! A species that spreading decides still starts at random, and on its way to its value it can
//! trip a switch for good. So it belongs to the cone, with all that can sway it, unless the
//! undecided species have no feedback: then they forget the past, and only final values matter.

use std::ops::Range;

use super::compiled::CompiledRules;
use super::panel::NetworkView;
use super::program::Program;

/// A species of a [`Cone`] that has a rule.
pub(super) struct Member<'a> {
    pub species: usize,
    pub program: &'a Program,
    /// The position of the first earlier member that it regulates, or `usize::MAX`.
    pub feeds_back_to: usize,
}

/// How far upstream a cone goes.
#[derive(PartialEq)]
enum Reach {
    /// To the fixed species.
    All,
    /// Only to those that spreading decides. This fails at the first cycle or coin.
    Undecided,
}

const OUTSIDE: usize = usize::MAX;
const ENTERED: usize = usize::MAX - 1;

/// The species that are not fixed, and from which live wires lead to the readouts.
#[derive(Default)]
pub(super) struct Cone<'a> {
    /// Those with a rule: regulators first, as far as cycles allow.
    pub members: Vec<Member<'a>>,
    /// Those without.
    pub idle: Vec<usize>,
    /// Whether a rule among them tosses a coin.
    pub is_random: bool,
    /// Whether it has no feedback, and leaves out the decided species.
    pub is_forgetful: bool,
    positions: Vec<usize>,
    path: Vec<(usize, Range<usize>)>,
    back_wires: Vec<(usize, usize)>,
}

impl<'a> Cone<'a> {
    /// Becomes the smallest cone that gives the final values of `readouts` in `cases`.
    pub fn trace(
        &mut self,
        compiled: &'a CompiledRules,
        network: NetworkView,
        cases: u64,
        readouts: impl Iterator<Item = usize> + Clone,
    ) {
        if !(network.panel.spreads
            && compiled.has_plain_starts
            && self.search(compiled, network, cases, readouts.clone(), Reach::Undecided))
        {
            self.trace_all(compiled, network, cases, readouts);
        }
    }

    /// Becomes the cone that gives the values of `readouts` in every round.
    pub fn trace_all(
        &mut self,
        compiled: &'a CompiledRules,
        network: NetworkView,
        cases: u64,
        readouts: impl Iterator<Item = usize>,
    ) {
        self.search(compiled, network, cases, readouts, Reach::All);
    }

    /// Goes upstream depth first, and says whether it got through.
    fn search(
        &mut self,
        compiled: &'a CompiledRules,
        network: NetworkView,
        cases: u64,
        readouts: impl Iterator<Item = usize>,
        reach: Reach,
    ) -> bool {
        let forgetful = reach == Reach::Undecided;
        let Self { members, idle, is_random, is_forgetful, positions, path, back_wires } = self;
        *is_forgetful = forgetful;
        path.clear();
        members.clear();
        idle.clear();
        *is_random = false;
        positions.clear();
        positions.resize(compiled.species(), OUTSIDE);
        for readout in readouts {
            if positions[readout] == OUTSIDE {
                positions[readout] = ENTERED;
                path.push((readout, compiled.inputs[readout].clone()));
            }
            while let Some((species, wires)) = path.last_mut() {
                let species = *species;
                let Some(wire) = wires.find(|&wire| network.deduced.live[wire] & cases != 0) else {
                    positions[species] = members.len();
                    match compiled.program(species, network.choices[species]) {
                        Some(program) => members.push(Member { species, program, feeds_back_to: usize::MAX }),
                        None => idle.push(species),
                    }
                    path.pop();
                    continue;
                };
                let source = compiled.sources[wire];
                match positions.get(source) {
                    _ if forgetful
                        && network.deduced.live[wire] & cases & !network.deduced.truths[source].known()
                            == 0 => {}
                    None | Some(&ENTERED) if forgetful => return false,
                    None => *is_random = true,
                    Some(&OUTSIDE) => {
                        positions[source] = ENTERED;
                        path.push((source, compiled.inputs[source].clone()));
                    }
                    Some(&ENTERED) if source != species => back_wires.push((source, species)),
                    Some(_) => {}
                }
            }
        }
        for (source, target) in back_wires.drain(..) {
            let earliest = &mut members[positions[source]].feeds_back_to;
            *earliest = positions[target].min(*earliest);
        }
        true
    }

    /// Its species: the members, then the idle ones.
    pub fn species(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.species).chain(self.idle.iter().copied())
    }

    pub fn len(&self) -> usize {
        self.members.len() + self.idle.len()
    }
}
