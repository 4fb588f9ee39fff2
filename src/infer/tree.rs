//! The tree of partly chosen networks, and the cuts that keep it small.
//!
//! An expected value is *settled* in a node when no further choice can change the model's value:
//!
//! - spreading decides it from the rules chosen so far; or
//! - every species that can sway it has its rule, so that it can be sampled now.
//!
//! A node's cost covers only settled values, so it holds for all its completions, and cutting a node
//! that costs more than the best network is sound. Only a species that can sway an unsettled value
//! is branched on. When none is left, the node is a cube of networks with one score.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::instance::Instance;
use crate::bits::ones_in;
use crate::simulate::feedback::{
    CompiledRules, CostEstimate, Deductions, Effort, NetworkView, Panel, Sampler, UNCHOSEN,
};
use crate::{Context, Stopped};

/// A partly chosen network.
#[derive(Clone, Default)]
pub(super) struct Node {
    pub choices: Vec<u32>,
    /// By how many levels in all the settled values miss.
    pub cost: u32,
    /// How many of them lie too near the edge of a level for sampling to decide.
    pub undecided: u32,
    /// What is known under each panel.
    deduced: Vec<Deductions>,
    /// For each panel and readout, the cases that are measured but not settled.
    unsettled: Vec<u64>,
}

/// A case in which the first estimate left some level open.
struct Doubt {
    panel: usize,
    case: usize,
    estimate: CostEstimate,
}

/// Makes nodes, on one thread.
pub(super) struct Brancher<'a> {
    compiled: &'a CompiledRules,
    panels: &'a [Panel],
    context: &'a Context,
    sampler: Sampler<'a>,
    /// How many nodes were made.
    pub nodes: u64,
    /// Scratch: some cases for each species, and for each panel and readout.
    reach: Vec<u64>,
    due: Vec<u64>,
    needed: FixedBitSet,
    doubts: Vec<Doubt>,
}

impl<'a> Brancher<'a> {
    pub fn new(instance: &'a Instance, context: &'a Context) -> Self {
        let compiled = &instance.scorer.compiled;
        let (reach, needed) =
            (vec![0; compiled.species() + 1], FixedBitSet::with_capacity(compiled.species()));
        let (sampler, panels) = (Sampler::new(&instance.scorer, context), &instance.panels[..]);
        Self {
            compiled,
            panels,
            context,
            sampler,
            nodes: 0,
            reach,
            due: Vec::new(),
            needed,
            doubts: Vec::new(),
        }
    }

    /// The node with `choices`, unless it costs more than `bound`.
    pub fn root(&mut self, choices: Vec<u32>, bound: u32) -> Result<Option<Node>, Stopped> {
        let deduced = self.panels.iter().map(|panel| {
            let mut deduced = Deductions::default();
            deduced.reset(self.compiled, panel);
            deduced.spread(self.compiled, panel, &choices);
            (0..choices.len())
                .for_each(|species| deduced.connect(self.compiled, panel, species, choices[species]));
            deduced
        });
        let unsettled =
            self.panels.iter().flat_map(|panel| &panel.readouts).map(|readout| readout.measured).collect();
        let mut root = Node { deduced: deduced.collect(), choices, cost: 0, undecided: 0, unsettled };
        self.settle_decided(&mut root);
        Ok((root.cost <= bound && self.settle_closed(&mut root, bound)?).then_some(root))
    }

    /// Makes `child` from `parent` by one more choice, and says whether it costs at most `bound`.
    pub fn child(
        &mut self,
        parent: &Node,
        species: usize,
        choice: u32,
        child: &mut Node,
        bound: u32,
    ) -> Result<bool, Stopped> {
        self.nodes += 1;
        if self.nodes.is_multiple_of(1024) {
            self.context.check()?;
        }
        child.choices.clone_from(&parent.choices);
        child.choices[species] = choice;
        (child.cost, child.undecided) = (parent.cost, parent.undecided);
        child.unsettled.clone_from(&parent.unsettled);
        child.deduced.resize_with(self.panels.len(), Deductions::default);
        for ((deduced, inherited), panel) in child.deduced.iter_mut().zip(&parent.deduced).zip(self.panels) {
            deduced.copy_from(inherited);
            if deduced.apply(self.compiled, panel, &child.choices, &[species]) {
                deduced.spread(self.compiled, panel, &child.choices);
            }
        }
        self.settle_decided(child);
        if child.cost > bound {
            return Ok(false);
        }
        for (deduced, panel) in child.deduced.iter_mut().zip(self.panels) {
            deduced.connect(self.compiled, panel, species, choice);
        }
        self.settle_closed(child, bound)
    }

    /// The work done so far, in rounds on a block of replicates. A node costs about four for each panel.
    pub fn work(&self) -> u64 {
        4 * self.nodes * self.panels.len() as u64 + self.sampler.rounds_run
    }

    fn readouts(&self) -> usize {
        self.panels[0].readouts.len()
    }

    fn settle_decided(&self, node: &mut Node) {
        for ((panel, deduced), unsettled) in
            self.panels.iter().zip(&node.deduced).zip(node.unsettled.chunks_mut(self.readouts()))
        {
            for (readout, unsettled) in panel.readouts.iter().zip(unsettled) {
                let truth = deduced.truths[readout.species];
                if *unsettled & truth.known() != 0 {
                    node.cost += readout.cost(truth, *unsettled);
                    *unsettled &= !truth.known();
                }
            }
        }
    }

    /// Samples the values that no unchosen species can sway, unless the cost passes `bound` first.
    fn settle_closed(&mut self, node: &mut Node, bound: u32) -> Result<bool, Stopped> {
        let Node { choices, cost, undecided, deduced, unsettled } = node;
        let width = self.readouts();
        let network =
            |panel: usize| NetworkView { panel: &self.panels[panel], choices, deduced: &deduced[panel] };
        self.doubts.clear();
        self.due.clear();
        for (panel, unsettled) in unsettled.chunks_mut(width).enumerate() {
            let readouts = &self.panels[panel].readouts;
            mark_open(self.compiled, network(panel), &mut self.reach);
            for (readout, unsettled) in readouts.iter().zip(unsettled) {
                self.due.push(*unsettled & !self.reach[readout.species]);
                *unsettled &= self.reach[readout.species];
            }
            let due = &self.due[panel * width..];
            let mut waiting = due.iter().fold(0, |all, due| all | due);
            while waiting != 0 {
                self.sampler.estimate(
                    network(panel),
                    &mut waiting,
                    |index| due[index],
                    |case, estimate| {
                        *cost += estimate.proved;
                        self.doubts.extend(estimate.is_doubtful.then_some(Doubt { panel, case, estimate }));
                    },
                )?;
                if *cost > bound {
                    return Ok(false);
                }
            }
        }
        // Confirming is dear, so it starts where a cut is likeliest.
        self.doubts.sort_by_key(|doubt| std::cmp::Reverse(doubt.estimate.estimated - doubt.estimate.proved));
        for &Doubt { panel, case, estimate } in &self.doubts {
            let (readouts, due) = (&self.panels[panel].readouts, &self.due[panel * width..]);
            *cost -= estimate.proved;
            self.sampler.measure(
                network(panel),
                case,
                |index| due[index],
                Effort::Within(bound - *cost),
                |index, reading| {
                    *cost += reading.levels.distance(readouts[index].expected(case));
                    *undecided += u32::from(!reading.levels.is_decided());
                },
            )?;
            if *cost > bound {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The first species in `order` that is unchosen and can sway an unsettled value.
    pub fn branch(&mut self, node: &Node, order: &[usize]) -> Option<usize> {
        self.needed.clear();
        for ((panel, deduced), unsettled) in
            self.panels.iter().zip(&node.deduced).zip(node.unsettled.chunks(self.readouts()))
        {
            self.reach.fill(0);
            panel
                .readouts
                .iter()
                .zip(unsettled)
                .for_each(|(readout, cases)| self.reach[readout.species] |= cases);
            mark_upstream(self.compiled, |wire, _| deduced.live[wire], &mut self.reach);
            self.needed.extend(order.iter().copied().filter(|&species| self.reach[species] != 0));
        }
        order
            .iter()
            .copied()
            .find(|&species| node.choices[species] == UNCHOSEN && self.needed.contains(species))
    }
}

/// Sets `open` to the cases in which an unchosen species can sway each species.
fn mark_open(
    compiled: &CompiledRules,
    NetworkView { panel, choices, deduced }: NetworkView,
    open: &mut [u64],
) {
    open.fill(0);
    for &species in compiled.regulated.iter().filter(|&&species| choices[species] == UNCHOSEN) {
        open[species] = !panel.fixed[species].known();
    }
    let mut grown = true;
    while std::mem::take(&mut grown) {
        for &species in compiled.regulated.iter().filter(|&&species| choices[species] != UNCHOSEN) {
            let wires = compiled.inputs[species].clone();
            let swayed =
                wires.fold(0, |cases, wire| cases | deduced.live[wire] & open[compiled.sources[wire]]);
            grown |= std::mem::replace(&mut open[species], swayed) != swayed;
        }
    }
}

/// Carries the cases marked in `reach` up the wires, where `live(wire, regulator)` lets them.
fn mark_upstream(compiled: &CompiledRules, live: impl Fn(usize, usize) -> u64, reach: &mut [u64]) {
    let mut grown = true;
    while std::mem::take(&mut grown) {
        for &species in compiled.regulated.iter().rev() {
            for wire in compiled.inputs[species].clone() {
                let source = compiled.sources[wire];
                let fresh = reach[species] & live(wire, source) & !reach[source];
                reach[source] |= fresh;
                grown |= fresh != 0;
            }
        }
    }
}

/// The order in which to choose rules: again and again, those of the species that would settle one
/// more expected value for the fewest combinations.
pub(super) fn branching_order(instance: &Instance, alleles: &[Vec<u32>]) -> Vec<usize> {
    let compiled = &instance.scorer.compiled;
    let with_choice =
        || compiled.regulated.iter().copied().filter(|&species| instance.rules[species].len() > 1);
    let cones =
        instance.panels.iter().flat_map(|panel| panel.readouts.iter().map(move |readout| (panel, readout)));
    let cones = cones.flat_map(|(panel, readout)| {
        let mut reach = vec![0; compiled.species() + 1];
        reach[readout.species] = readout.measured & !panel.fixed[readout.species].known();
        mark_upstream(compiled, |_, source| !panel.fixed[source].known(), &mut reach);
        ones_in(readout.measured)
            .map(move |case| with_choice().filter(|&species| reach[species] >> case & 1 == 1).collect_vec())
    });
    let mut cones: Vec<Vec<usize>> = cones.unique().collect();
    let combinations =
        |cone: &Vec<usize>| cone.iter().map(|&species| alleles[species].len() as f64).product::<f64>();
    let mut order = Vec::new();
    while let Some(next) = cones.iter().position_min_by(|a, b| combinations(a).total_cmp(&combinations(b))) {
        let next = cones.swap_remove(next);
        cones.iter_mut().for_each(|cone| cone.retain(|species| !next.contains(species)));
        cones.retain(|cone| !cone.is_empty());
        order.extend(next.into_iter().sorted_by_key(|&species| alleles[species].len()));
    }
    order
}
