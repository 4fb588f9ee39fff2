//! Boolean functions of the cues, numbered so that equal functions have equal numbers.
//!
//! A function is stored as the first gate that computed it. A new gate is evaluated on a fixed
//! sample of perturbations, which proposes the known functions that it may equal; a truth table
//! or the solver then decides.

use rand::{Rng, SeedableRng};
use rustc_hash::FxHashMap;

use super::equivalence::are_equal;
use super::gate::{Function, Gate, Input, evaluate};
use crate::model::{ClauseId, Cue, Sign, Species};
use crate::random::Random;
use crate::simulate::{Circuit, Wiring};
use crate::{Context, Stopped};

type Sample = [u64; 16];

/// The functions that the species of many networks compute.
pub(crate) struct Functions<'a> {
    wiring: &'a Wiring<'a>,
    context: &'a Context,
    gates: Vec<Gate>,
    samples: Vec<Sample>,
    by_sample: FxHashMap<Sample, Vec<Function>>,
    by_gate: FxHashMap<Gate, Function>,
    /// Each clause of a rule followed by its regulators' functions: a key that is cheap to build.
    by_rule: FxHashMap<Box<[u32]>, Function>,
    key: Vec<u32>,
    /// For each species, the latest such key and its function. Neighbours in a list share most.
    latest: Vec<(Vec<u32>, Function)>,
    /// The function of each species when it has no clause.
    unregulated: Vec<Function>,
}

impl<'a> Functions<'a> {
    pub fn new(wiring: &'a Wiring<'a>, context: &'a Context) -> Self {
        let mut functions = Self {
            wiring,
            context,
            gates: Vec::new(),
            samples: Vec::new(),
            by_sample: FxHashMap::default(),
            by_gate: FxHashMap::default(),
            by_rule: FxHashMap::default(),
            key: Vec::new(),
            latest: vec![(Vec::new(), Function::OFF); wiring.roles().len()],
            unregulated: Vec::new(),
        };
        let small = "a function of at most two cues needs no solver";

        functions.intern(Gate::Terms(Vec::new())).expect(small);
        for (index, role) in wiring.roles().iter().enumerate() {
            let added =
                role.stimulus.map(|cue| (functions.intern(Gate::Cue(cue)).expect(small), Sign::Positive));
            let terms = Vec::from_iter(role.is_held().then(|| Vec::from_iter(added)));
            let function = functions.inhibitable(Species::new(index), terms).expect(small);
            functions.unregulated.push(function);
        }
        functions
    }

    /// The function of `species` under `rule`. Its regulators that are not held have `known` ones.
    pub fn of_rule(
        &mut self,
        species: Species,
        rule: &[ClauseId],
        known: impl Fn(Species) -> Option<Function>,
    ) -> Result<Function, Stopped> {
        if rule.is_empty() {
            return Ok(self.unregulated[species.index()]);
        }
        let (catalog, unregulated) = (self.wiring.catalog(), &self.unregulated);
        let inputs = |id: ClauseId| {
            let function = |species: Species| known(species).unwrap_or(unregulated[species.index()]);
            catalog[id].regulators.iter().map(move |regulator| (function(regulator.species), regulator.sign))
        };
        self.key.clear();
        for &id in rule {
            self.key.push(id.index() as u32);
            self.key.extend(inputs(id).map(|(function, _)| function.0));
        }
        let (latest_key, latest) = &self.latest[species.index()];
        if latest_key.len() == self.key.len() && latest_key.iter().zip(&self.key).all(|(a, b)| a == b) {
            return Ok(*latest);
        }
        let function = match self.by_rule.get(self.key.as_slice()) {
            Some(&function) => function,
            None => {
                let function =
                    self.inhibitable(species, rule.iter().map(|&id| inputs(id).collect()).collect())?;
                *self.by_rule.entry(self.key.as_slice().into()).or_insert(function)
            }
        };
        let (latest_key, latest) = &mut self.latest[species.index()];
        std::mem::swap(latest_key, &mut self.key);
        *latest = function;
        Ok(function)
    }

    /// The function of each species.
    pub fn of_species(&mut self, circuit: &Circuit<'_>) -> Result<Vec<Function>, Stopped> {
        let mut functions = self.unregulated.clone();
        for (target, rule) in circuit.rules() {
            functions[target.index()] =
                self.of_rule(target, rule, |species| Some(functions[species.index()]))?;
        }
        Ok(functions)
    }

    /// The function of each readout.
    pub fn behavior(&mut self, circuit: &Circuit<'_>) -> Result<Vec<Function>, Stopped> {
        let functions = self.of_species(circuit)?;
        Ok(self.wiring.readouts().iter().map(|species| functions[species.index()]).collect())
    }

    /// The OR of `terms`, unless `species` is inhibited.
    fn inhibitable(&mut self, species: Species, mut terms: Vec<Vec<Input>>) -> Result<Function, Stopped> {
        let inhibitor = self.wiring.roles()[species.index()]
            .inhibitor
            .map(|cue| self.intern(Gate::Cue(cue)))
            .transpose()?;
        for term in &mut terms {
            term.extend(inhibitor.map(|function| (function, Sign::Negative)));
            term.sort();
            term.dedup();
        }
        terms.sort();
        terms.dedup();
        match terms.as_slice() {
            [term] if term.len() == 1 && term[0].1 == Sign::Positive => Ok(term[0].0),
            _ => self.intern(Gate::Terms(terms)),
        }
    }

    fn intern(&mut self, gate: Gate) -> Result<Function, Stopped> {
        if let Some(&known) = self.by_gate.get(&gate) {
            return Ok(known);
        }
        let mut sample = [0; 16];
        match &gate {
            Gate::Cue(cue) => sample = sample_of(*cue),
            Gate::Terms(terms) => evaluate(terms, |input| &self.samples[input.0 as usize], &mut sample),
        }
        let new = Function(self.gates.len() as u32);
        self.gates.push(gate.clone());
        let lookalikes = self.by_sample.entry(sample).or_default();
        for &known in lookalikes.iter() {
            if are_equal(&self.gates, known, new, self.context)? {
                self.gates.pop();
                self.by_gate.insert(gate, known);
                return Ok(known);
            }
        }
        lookalikes.push(new);
        self.samples.push(sample);
        self.by_gate.insert(gate, new);
        Ok(new)
    }
}

/// Where `cue` is present in the sample. Mostly it is rare: one stimulus can mask the others, and
/// one inhibitor can silence a whole pathway.
fn sample_of(cue: Cue) -> Sample {
    let mut random = Random::seed_from_u64(cue.index() as u64);
    std::array::from_fn(|word| (0..=word % 4).fold(u64::MAX, |bits, _| bits & random.next_u64()))
}
