//! The part of a network that can sway some readouts in one condition.

use std::ops::Range;

use super::panel::Subject;
use super::program::Program;
use super::repertoire::Repertoire;

/// A species of a [`Cone`] that has a rule.
pub(super) struct Member<'a> {
    pub species: usize,
    pub program: &'a Program,
    /// The position of the first earlier member that it regulates, or `usize::MAX`.
    pub feeds_back_to: usize,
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
    positions: Vec<usize>,
    path: Vec<(usize, Range<usize>)>,
    back_wires: Vec<(usize, usize)>,
}

impl<'a> Cone<'a> {
    /// Becomes the cone of `readouts` in `case`.
    pub fn trace(
        &mut self,
        repertoire: &'a Repertoire,
        subject: Subject,
        case: usize,
        readouts: impl Iterator<Item = usize>,
    ) {
        let Self { members, idle, is_random, positions, path, back_wires } = self;
        members.clear();
        idle.clear();
        *is_random = false;
        positions.clear();
        positions.resize(repertoire.species(), OUTSIDE);
        for readout in readouts {
            if positions[readout] == OUTSIDE {
                positions[readout] = ENTERED;
                path.push((readout, repertoire.inputs[readout].clone()));
            }
            while let Some((species, wires)) = path.last_mut() {
                let species = *species;
                let Some(wire) = wires.find(|&wire| subject.knowledge.live[wire] >> case & 1 == 1) else {
                    positions[species] = members.len();
                    match repertoire.program(species, subject.choices[species]) {
                        Some(program) => members.push(Member { species, program, feeds_back_to: usize::MAX }),
                        None => idle.push(species),
                    }
                    path.pop();
                    continue;
                };
                let source = repertoire.sources[wire];
                match positions.get(source) {
                    None => *is_random = true,
                    Some(&OUTSIDE) => {
                        positions[source] = ENTERED;
                        path.push((source, repertoire.inputs[source].clone()));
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
    }

    /// Its species: the members, then the idle ones.
    pub fn species(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.species).chain(self.idle.iter().copied())
    }

    pub fn len(&self) -> usize {
        self.members.len() + self.idle.len()
    }
}
