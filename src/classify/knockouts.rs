//! What changes in a network's readouts when one species is held off.
//!
//! Only the species downstream of it are worked out again, and a change that dies out goes no further.

use fixedbitset::FixedBitSet;

use super::{Function, Functions};
use crate::Stopped;
use crate::model::Species;
use crate::simulate::{Circuit, Wiring};

/// The functions of one network at a time.
pub(crate) struct Knockouts<'a> {
    wiring: &'a Wiring<'a>,
    functions: Vec<Function>,
    /// For each species, the positions of the rules that it regulates.
    targets: Vec<Vec<usize>>,
    /// For each species, its place among the readouts.
    readouts: Vec<Option<u32>>,
    /// The rules to work out again.
    pending: FixedBitSet,
    /// The species that have changed, with their functions before.
    changed: Vec<(Species, Function)>,
}

impl<'a> Knockouts<'a> {
    pub fn new(wiring: &'a Wiring<'a>) -> Self {
        let count = wiring.roles().len();
        let mut readouts = vec![None; count];
        for (species, place) in wiring.readouts().iter().zip(0..) {
            readouts[species.index()] = Some(place);
        }
        let (functions, changed) = Default::default();
        let (targets, pending) = (vec![Vec::new(); count], FixedBitSet::with_capacity(count));
        Self { wiring, functions, targets, readouts, pending, changed }
    }

    /// Turns to the network of `circuit`.
    pub fn load(&mut self, circuit: &Circuit<'_>, functions: &mut Functions<'_>) -> Result<(), Stopped> {
        self.functions = functions.of_species(circuit)?;
        self.targets.iter_mut().for_each(Vec::clear);

        for (position, (_, rule)) in circuit.rules().enumerate() {
            for source in self.wiring.catalog().sources(rule) {
                self.targets[source.index()].push(position);
            }
        }
        Ok(())
    }

    pub fn function(&self, species: Species) -> Function {
        self.functions[species.index()]
    }

    /// Adds to `changes` the place and the new function of each readout that changes when `species`
    /// is held off in `circuit`, the one loaded. Equal changes give equal numbers.
    pub fn changes_without(
        &mut self,
        circuit: &Circuit<'_>,
        species: Species,
        functions: &mut Functions<'_>,
        changes: &mut Vec<u32>,
    ) -> Result<(), Stopped> {
        self.change(species, Function::OFF);
        while let Some(position) = self.pending.minimum() {
            self.pending.remove(position);
            let (target, rule) = circuit.rule(position);
            let function = functions.of_rule(target, rule, |source| Some(self.function(source)))?;
            self.change(target, function);
        }
        let mut readouts = Vec::new();
        for (species, before) in self.changed.drain(..) {
            let after = std::mem::replace(&mut self.functions[species.index()], before);
            readouts.extend(self.readouts[species.index()].map(|place| [place, after.number()]));
        }
        readouts.sort_unstable();
        changes.extend(readouts.into_iter().flatten());
        Ok(())
    }

    fn change(&mut self, species: Species, function: Function) {
        let before = std::mem::replace(&mut self.functions[species.index()], function);
        if before != function {
            self.changed.push((species, before));
            self.targets[species.index()].iter().for_each(|&position| self.pending.insert(position));
        }
    }
}
