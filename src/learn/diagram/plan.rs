//! What compiling works from: the order in which species are decided, and what is at stake at
//! each step.
//!
//! The *frontier* of a step is the species that earlier steps involved and later ones still will.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;

use super::Choice;
use super::budget::Cost;
use crate::learn::enumerate::Domain;
use crate::learn::{Bounds, Instance, Rule};
use crate::model::{ClauseId, Species};
use crate::prepare::components;

/// One rule that a species can take.
pub(super) struct RuleOption {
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
    pub rules: Vec<RuleOption>,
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
        let (catalog, own) = (&instance.catalog, &domain.species[species.index()]);
        let (mut clauses, mut inward) = (IndexSet::new(), IndexSet::from([Vec::new()]));
        let mut rules = Vec::new();
        for rule in own.rules.iter().sorted_by_cached_key(|&rule| (catalog.size_of(rule), rule)) {
            let regulators = catalog.sources(rule).filter(|&regulator| !instance.is_held(regulator));
            let regulators = regulators.sorted().dedup().collect_vec();
            let inside = regulators.iter().copied().filter(|regulator| component.contains(regulator));
            rules.push(RuleOption {
                rule: rule.clone(),
                size: catalog.size_of(rule),
                clauses: rule.iter().map(|&id| clauses.insert_full(id).0).collect(),
                inward: inward.insert_full(inside.collect()).0 as u32,
                regulators,
            });
        }

        let off = vec![0; instance.fit.batch().words()];
        let signals =
            own.signals.iter().map(|signal| &**signal).chain((rules[0].size == 0).then_some(&off[..]));
        let costs = signals.map(|signal| bounds.cost(instance, &Choice::new(instance, species, &[], signal)));
        let misfit = costs.map(|cost| cost.misfit).min();
        let ever_on = |word: usize| own.signals.iter().fold(0, |ever, signal| ever | signal[word]);
        let regulators = rules.iter().flat_map(|rule| &rule.regulators);
        Self {
            species,
            is_readout: instance.readouts.contains(&species),
            ever_on: (0..off.len()).map(ever_on).collect(),
            component: component.to_vec(),
            involved: regulators.chain(component).copied().unique().collect(),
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
    let clauses = domain.species.iter().flat_map(|own| own.rules.iter().flatten().copied().sorted().dedup());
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
        i64::from((domain.species[species.index()].signals.len() as u64 + 1).pow(2).ilog2())
    };
    // For each species, whether its step is waiting, and how many waiting steps have it as an input.
    let (mut undecided, mut consumers) = (vec![false; domain.species.len()], vec![0; domain.species.len()]);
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
