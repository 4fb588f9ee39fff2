//! Evaluation of acyclic networks, 64 perturbations to a word.

use std::borrow::Cow;
use std::ops::Range;
use std::slice;

use itertools::Itertools;

use super::Batch;
use super::order::{Ordering, upstream_first};
use super::rows::{or_of_ands, restrict};
use crate::bits::has;
use crate::model::{Catalog, Clause, ClauseId, Cue, Network, Regulator, Setup, Sign, Species};

/// A network has feedback, so a perturbation need not have one state.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a network has the cycle {} -> {}", .0.join(" -> "), .0[0])]
pub struct Cycle(pub Vec<String>);

/// How a setup acts on one species.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    /// The cue that adds it.
    pub stimulus: Option<Cue>,
    /// The cue that inhibits it.
    pub inhibitor: Option<Cue>,
    /// Whether it is on unless inhibited.
    pub always_on: bool,
}

impl Role {
    /// Whether the setup decides the species' value, so that its clauses have no effect.
    pub fn is_held(&self) -> bool {
        self.always_on || self.stimulus.is_some()
    }

    /// Fills `output` with where the species is on, if it has the clauses `rule` and `row` says
    /// where each regulator is on. `scratch` is as long as `output`.
    pub(crate) fn evaluate<'a>(
        &self,
        catalog: &Catalog,
        rule: &[ClauseId],
        row: impl Fn(Species) -> &'a [u64],
        batch: &Batch,
        scratch: &mut [u64],
        output: &mut [u64],
    ) {
        if self.is_held() {
            output.copy_from_slice(self.stimulus.map_or(batch.all(), |cue| batch.row(cue)));
        } else {
            let term = |&id: &ClauseId| {
                catalog[id].regulators.iter().map(|regulator| (row(regulator.species), regulator.sign))
            };
            or_of_ands(rule.iter().map(term), scratch, output);
            restrict(output, batch.all(), Sign::Positive);
        }
        if let Some(cue) = self.inhibitor {
            restrict(output, batch.row(cue), Sign::Negative);
        }
    }
}

/// A catalog and a setup, with the setup's names resolved.
///
/// The species are the catalog's, followed by the readouts that it lacks.
#[derive(Clone, Debug)]
pub struct Wiring<'a> {
    catalog: &'a Catalog,
    roles: Vec<Role>,
    readouts: Vec<Species>,
}

impl<'a> Wiring<'a> {
    /// Resolves `setup` against `catalog`. A readout that no clause mentions is off unless held.
    pub fn new(catalog: &'a Catalog, setup: &Setup) -> Self {
        // Copying the names is most of the work here, and learning never needs it.
        let mut names = Cow::Borrowed(catalog.names());
        let species = |name: &String| names.get(name).unwrap_or_else(|| names.to_mut().intern(name));
        let readouts = setup.readouts().iter().map(species).collect();
        let mut roles = vec![Role::default(); names.len()];
        for cue in setup.cues() {
            if let Some(species) = names.get(setup.cue_name(cue)) {
                let role = &mut roles[species.index()];
                *(if setup.is_stimulus(cue) { &mut role.stimulus } else { &mut role.inhibitor }) = Some(cue);
            }
        }
        for species in setup.always_on().iter().filter_map(|name| names.get(name)) {
            roles[species.index()].always_on = true;
        }
        Self { catalog, roles, readouts }
    }

    /// The catalog.
    pub(crate) fn catalog(&self) -> &'a Catalog {
        self.catalog
    }

    /// How the setup acts on each species, by index.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// The species of each readout.
    pub fn readouts(&self) -> &[Species] {
        &self.readouts
    }

    /// Orders the clauses of `network` for evaluation.
    pub fn circuit(&self, network: &Network) -> Result<Circuit<'_>, Cycle> {
        // A counting sort, which leaves the clauses of each species from its start to the next one's.
        let count = self.roles.len();
        let (mut starts, mut acting) = (vec![0; count + 1], Vec::with_capacity(network.clauses().len()));
        for &id in network.clauses() {
            let clause = &self.catalog[id];
            if !self.roles[clause.target.index()].is_held() {
                starts[clause.target.index()] += 1;
                acting.push((id, clause));
            }
        }
        (1..=count).for_each(|species| starts[species] += starts[species - 1]);
        let mut by_target = acting.clone();
        for &(id, clause) in acting.iter().rev() {
            starts[clause.target.index()] -= 1;
            by_target[starts[clause.target.index()]] = (id, clause);
        }
        let rule = |species: usize| &by_target[starts[species]..starts[species + 1]];

        let regulated = by_target.iter().map(|(_, clause)| clause.target.index());
        let regulators = |species| Regulators(rule(species).iter(), [].iter());
        let Ordering { species, cycle } = upstream_first(count, regulated, regulators);
        if let Some(cycle) = cycle {
            let name = |step| self.catalog.names().name(Species::new(step)).to_owned();
            return Err(Cycle(cycle.into_iter().map(name).collect()));
        }
        let (clauses, rules) = (Vec::with_capacity(by_target.len()), Vec::with_capacity(species.len()));
        let mut circuit = Circuit { wiring: self, clauses, rules };
        for species in species {
            let start = circuit.clauses.len();
            rule(species).iter().for_each(|&(id, _)| circuit.clauses.push(id));
            if circuit.clauses.len() > start {
                circuit.rules.push((Species::new(species), start..circuit.clauses.len()));
            }
        }
        Ok(circuit)
    }
}

/// The regulators of some clauses. Ordering is most of the work on a long list of networks, and this
/// is quicker there than `flat_map`.
struct Regulators<'a>(slice::Iter<'a, (ClauseId, &'a Clause)>, slice::Iter<'a, Regulator>);

impl Iterator for Regulators<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        loop {
            if let Some(regulator) = self.1.next() {
                return Some(regulator.species.index());
            }
            self.1 = self.0.next()?.1.regulators.iter();
        }
    }
}

/// An acyclic network, ready to evaluate.
#[derive(Clone, Debug)]
pub struct Circuit<'a> {
    wiring: &'a Wiring<'a>,
    clauses: Vec<ClauseId>,
    /// Each regulated species, with its part of `clauses`.
    rules: Vec<(Species, Range<usize>)>,
}

impl Circuit<'_> {
    /// The clauses of [`Circuit::rules`], in their order.
    pub(crate) fn clauses(&self) -> &[ClauseId] {
        &self.clauses
    }

    /// The clauses of each regulated species, after those of its regulators. Clauses of a held
    /// species are left out.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (Species, &[ClauseId])> {
        (0..self.rules.len()).map(|position| self.rule(position))
    }

    /// The rule at `position` among [`Circuit::rules`].
    #[inline]
    pub(crate) fn rule(&self, position: usize) -> (Species, &[ClauseId]) {
        let (species, clauses) = &self.rules[position];
        (*species, &self.clauses[clauses.clone()])
    }

    /// The value of every species under every perturbation of `batch`.
    pub fn evaluate(&self, batch: &Batch) -> States {
        let Wiring { catalog, roles, .. } = self.wiring;
        let words = batch.words();
        let mut states = States { words, rows: vec![0; words * roles.len()] };
        let held = roles.iter().positions(Role::is_held).map(|index| (Species::new(index), &[][..]));
        let (mut scratch, mut output) = (vec![0; words], vec![0; words]);
        for (target, rule) in held.chain(self.rules()) {
            let row = |species| states.row(species);
            roles[target.index()].evaluate(catalog, rule, row, batch, &mut scratch, &mut output);
            states.rows[target.index() * words..][..words].copy_from_slice(&output);
        }
        states
    }
}

/// The value of each species under each perturbation of a [`Batch`].
#[derive(Clone, Debug)]
pub struct States {
    words: usize,
    rows: Vec<u64>,
}

impl States {
    /// The perturbations under which `species` is on, a bit for each; spare bits are clear.
    pub(crate) fn row(&self, species: Species) -> &[u64] {
        &self.rows[species.index() * self.words..][..self.words]
    }

    /// Whether `species` is on under the perturbation at `index`.
    pub fn is_on(&self, species: Species, index: usize) -> bool {
        has(self.row(species), index)
    }
}
