//! What compiling works from: the order in which species are decided, and what is at stake at
//! each step.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;

use super::Choice;
use crate::learn::bounds::MSE_PRECISION;
use crate::learn::domain::{Domain, Rule};
use crate::learn::{Bounds, Instance};
use crate::model::{ClauseId, Species};
use crate::prepare::components;

/// The two things that a network may use only so much of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cost {
    pub misfit: i64,
    pub size: i64,
}

impl Cost {
    pub fn less(self, spent: Self) -> Self {
        Self { misfit: self.misfit - spent.misfit, size: self.size - spent.size }
    }
}

/// A limit on the MSE is met in fixed point, with this many units to the whole.
const MSE_UNITS: f64 = (1_u64 << 52) as f64;

impl Bounds {
    pub(super) fn budget(&self) -> Cost {
        let most = |limit: u64| limit.min(1 << 61) as i64;
        let mse = self.mse.map(|mse| ((mse + MSE_PRECISION) * MSE_UNITS) as u64);
        Cost { misfit: most(mse.unwrap_or(self.rss)), size: most(self.size as u64) }
    }

    pub(super) fn cost(&self, instance: &Instance, choice: &Choice) -> Cost {
        let misfit = self
            .mse
            .map_or(choice.rss as i64, |_| (instance.fit.mean(choice.squared_error) * MSE_UNITS) as i64);
        Cost { misfit, size: choice.size as i64 }
    }
}

/// One rule that a species can take.
pub(super) struct Offer {
    pub rule: Rule,
    pub size: usize,
    /// Its clauses, as numbers of [`Step::clauses`].
    pub clauses: Vec<usize>,
    /// Its regulators that are not held.
    pub regulators: Vec<Species>,
    /// Those that can close a cycle, as a number of [`Step::inward`].
    pub inward: u32,
}

/// The deciding of one species.
pub(super) struct Step {
    pub species: Species,
    pub is_readout: bool,
    /// Smallest first.
    pub rules: Vec<Offer>,
    pub clauses: IndexSet<ClauseId>,
    /// The conditions in which some network of the family has the species on.
    pub ever_on: Vec<u64>,
    /// The species with which this one can form a cycle, itself among them.
    pub component: Vec<Species>,
    /// The sets of those that its rules use. The first is empty.
    pub inward: IndexSet<Vec<Species>>,
    /// The component and the regulators: all that the step reads or changes.
    pub involved: Vec<Species>,
    /// The species whose state before this step can matter later.
    pub frontier: Vec<Species>,
    /// The species that no later step involves.
    pub retiring: Vec<Species>,
    /// This step and the later ones cost no less.
    pub least: Cost,
}

impl Step {
    fn new(
        instance: &Instance,
        domain: &Domain,
        bounds: &Bounds,
        species: Species,
        component: &[Species],
    ) -> Self {
        let (catalog, parts) = (&instance.catalog, &domain.parts[species.index()]);
        let (mut clauses, mut inward) = (IndexSet::new(), IndexSet::from([Vec::new()]));
        let rules =
            parts.rules.iter().sorted_by_cached_key(|&rule| (catalog.size_of(rule), rule)).map(|rule| {
                let regulators = catalog.sources(rule);
                let regulators = regulators
                    .filter(|regulator| !instance.roles[regulator.index()].is_held())
                    .sorted()
                    .dedup()
                    .collect_vec();
                Offer {
                    rule: rule.clone(),
                    size: catalog.size_of(rule),
                    clauses: rule.iter().map(|&id| clauses.insert_full(id).0).collect(),
                    inward: inward
                        .insert_full(
                            regulators
                                .iter()
                                .copied()
                                .filter(|regulator| component.contains(regulator))
                                .collect(),
                        )
                        .0 as u32,
                    regulators,
                }
            });
        let rules = rules.collect_vec();

        let off = vec![0; instance.fit.batch().words()];
        let signals =
            parts.signals.iter().map(|signal| &**signal).chain((rules[0].size == 0).then_some(&off[..]));
        let misfit = signals
            .map(|signal| bounds.cost(instance, &Choice::new(instance, species, &[], signal)).misfit)
            .min();
        Self {
            species,
            is_readout: instance.readouts.contains(&species),
            ever_on: (0..off.len())
                .map(|word| parts.signals.iter().fold(0, |ever, signal| ever | signal[word]))
                .collect(),
            component: component.to_vec(),
            involved: rules
                .iter()
                .flat_map(|rule| &rule.regulators)
                .chain(component)
                .copied()
                .unique()
                .collect(),
            frontier: Vec::new(),
            retiring: Vec::new(),
            least: Cost { misfit: misfit.unwrap_or(0), size: rules[0].size as i64 },
            rules,
            clauses,
            inward,
        }
    }
}

pub(super) fn steps(instance: &Instance, domain: &Domain, bounds: &Bounds) -> Vec<Step> {
    let clauses =
        domain.parts.iter().flat_map(|parts| parts.rules.iter().flatten().copied().sorted().dedup());
    let components = components(&instance.catalog, clauses);
    let waiting = components.iter().flat_map(|component| {
        component.iter().map(|&species| Step::new(instance, domain, bounds, species, component))
    });
    let waiting = waiting.filter(|step| step.is_readout || !step.clauses.is_empty()).collect();
    let mut steps = order(waiting, domain);

    // A species matters from its first mention, as a target or a regulator, to its last.
    let mut last = vec![0; instance.roles.len()];
    for (at, step) in steps.iter().enumerate() {
        step.involved.iter().for_each(|species| last[species.index()] = at);
    }
    let mut frontier = FixedBitSet::with_capacity(last.len());
    for (at, step) in steps.iter_mut().enumerate() {
        step.frontier = frontier.ones().map(Species::new).collect();
        step.retiring = step.involved.iter().copied().filter(|species| last[species.index()] == at).collect();
        step.involved.iter().for_each(|species| frontier.set(species.index(), last[species.index()] > at));
    }
    for at in (1..steps.len()).rev() {
        steps[at - 1].least.misfit += steps[at].least.misfit;
        steps[at - 1].least.size += steps[at].least.size;
    }
    steps
}

/// Puts regulators before their targets, as far as cycles allow. A node of the diagram stands for
/// the signals of the frontier, so the next species is the one that leaves the fewest of those.
fn order(waiting: Vec<Step>, domain: &Domain) -> Vec<Step> {
    let inputs =
        |step: &Step| step.rules.iter().flat_map(|rule| &rule.regulators).copied().unique().collect_vec();
    let mut waiting = waiting.into_iter().map(|step| (inputs(&step), step)).collect_vec();
    let variety = |species: &Species| {
        i64::from((domain.parts[species.index()].signals.len() as u64 + 1).pow(2).ilog2())
    };
    // For each species, whether its step is waiting, and how many waiting steps have it as an input.
    let (mut undecided, mut consumers) = (vec![false; domain.parts.len()], vec![0; domain.parts.len()]);
    for (inputs, step) in &waiting {
        undecided[step.species.index()] = true;
        inputs.iter().for_each(|input| consumers[input.index()] += 1);
    }
    let mut steps: Vec<Step> = Vec::new();
    while let Some((_, first)) = waiting.first() {
        let is_undecided = |species: &&Species| undecided[species.index()];
        let growth = |(inputs, step): &(Vec<Species>, Step)| {
            let freed = inputs.iter().filter(|input| consumers[input.index()] == 1).map(variety).sum::<i64>();
            let own = if consumers[step.species.index()] > 0 { variety(&step.species) } else { 0 };
            (inputs.iter().filter(is_undecided).map(variety).sum::<i64>(), own - freed)
        };
        // Only the earliest component may guess at signals, since all its other inputs are decided.
        let is_ready = |(inputs, step): &(Vec<Species>, Step)| {
            !inputs.iter().any(|input| is_undecided(&input)) || step.component == first.component
        };
        let ready = waiting.iter().enumerate().filter(|(_, entry)| is_ready(entry));
        let next = ready.min_by_key(|(_, entry)| growth(entry)).map_or(0, |(at, _)| at);
        let (inputs, step) = waiting.remove(next);
        undecided[step.species.index()] = false;
        inputs.iter().for_each(|input| consumers[input.index()] -= 1);
        steps.push(step);
    }
    steps
}
