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

use super::problem::Compiled;
use crate::bits::ones_in;
use crate::simulate::feedback::{Bench, Effort, Glance, Knowledge, Panel, Repertoire, Subject, UNCHOSEN};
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
    knowledge: Vec<Knowledge>,
    /// For each panel and readout, the cases that are measured but not settled.
    unsettled: Vec<u64>,
}

/// A case in which a glance left some level open.
struct Doubt {
    panel: usize,
    case: usize,
    glance: Glance,
}

/// Makes nodes, on one thread.
pub(super) struct Grower<'a> {
    repertoire: &'a Repertoire,
    panels: &'a [Panel],
    context: &'a Context,
    bench: Bench<'a>,
    /// How many nodes were made.
    pub nodes: u64,
    /// Scratch: some cases for each species, and for each panel and readout.
    reach: Vec<u64>,
    due: Vec<u64>,
    needed: FixedBitSet,
    doubts: Vec<Doubt>,
}

impl<'a> Grower<'a> {
    pub fn new(compiled: &'a Compiled, context: &'a Context) -> Self {
        let repertoire = &compiled.assay.repertoire;
        let (reach, needed) =
            (vec![0; repertoire.species() + 1], FixedBitSet::with_capacity(repertoire.species()));
        let (bench, panels) = (Bench::new(&compiled.assay, context), &compiled.panels[..]);
        Self {
            repertoire,
            panels,
            context,
            bench,
            nodes: 0,
            reach,
            due: Vec::new(),
            needed,
            doubts: Vec::new(),
        }
    }

    /// The node with `choices`, unless it costs more than `bound`.
    pub fn plant(&mut self, choices: Vec<u32>, bound: u32) -> Result<Option<Node>, Stopped> {
        let knowledge = self.panels.iter().map(|panel| {
            let mut knowledge = Knowledge::default();
            knowledge.reset(self.repertoire, panel);
            knowledge.spread(self.repertoire, panel, &choices);
            (0..choices.len())
                .for_each(|species| knowledge.connect(self.repertoire, panel, species, choices[species]));
            knowledge
        });
        let unsettled =
            self.panels.iter().flat_map(|panel| &panel.readouts).map(|readout| readout.measured).collect();
        let mut root = Node { knowledge: knowledge.collect(), choices, cost: 0, undecided: 0, unsettled };
        self.settle_decided(&mut root);
        Ok((root.cost <= bound && self.settle_closed(&mut root, bound)?).then_some(root))
    }

    /// Makes `child` from `parent` by one more choice, and says whether it costs at most `bound`.
    pub fn grow(
        &mut self,
        parent: &Node,
        (species, choice): (usize, u32),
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
        child.knowledge.resize_with(self.panels.len(), Knowledge::default);
        for ((knowledge, inherited), panel) in
            child.knowledge.iter_mut().zip(&parent.knowledge).zip(self.panels)
        {
            knowledge.copy_from(inherited);
            if knowledge.apply(self.repertoire, panel, &child.choices, &[species]) {
                knowledge.spread(self.repertoire, panel, &child.choices);
            }
        }
        self.settle_decided(child);
        if child.cost > bound {
            return Ok(false);
        }
        for (knowledge, panel) in child.knowledge.iter_mut().zip(self.panels) {
            knowledge.connect(self.repertoire, panel, species, choice);
        }
        self.settle_closed(child, bound)
    }

    /// The work done so far, in rounds on a block of replicates. A node costs about four for each panel.
    pub fn work(&self) -> u64 {
        4 * self.nodes * self.panels.len() as u64 + self.bench.rounds_run
    }

    fn readouts(&self) -> usize {
        self.panels[0].readouts.len()
    }

    fn settle_decided(&self, node: &mut Node) {
        for ((panel, knowledge), unsettled) in
            self.panels.iter().zip(&node.knowledge).zip(node.unsettled.chunks_mut(self.readouts()))
        {
            for (readout, unsettled) in panel.readouts.iter().zip(unsettled) {
                let truth = knowledge.truths[readout.species];
                if *unsettled & truth.known() != 0 {
                    node.cost += readout.cost(truth, *unsettled);
                    *unsettled &= !truth.known();
                }
            }
        }
    }

    /// Samples the values that no unchosen species can sway, unless the cost passes `bound` first.
    fn settle_closed(&mut self, node: &mut Node, bound: u32) -> Result<bool, Stopped> {
        let Node { choices, cost, undecided, knowledge, unsettled } = node;
        let width = self.readouts();
        let subject =
            |panel: usize| Subject { panel: &self.panels[panel], choices, knowledge: &knowledge[panel] };
        self.doubts.clear();
        self.due.clear();
        for (panel, unsettled) in unsettled.chunks_mut(width).enumerate() {
            let readouts = &self.panels[panel].readouts;
            mark_open(self.repertoire, subject(panel), &mut self.reach);
            for (readout, unsettled) in readouts.iter().zip(unsettled) {
                self.due.push(*unsettled & !self.reach[readout.species]);
                *unsettled &= self.reach[readout.species];
            }
            let due = &self.due[panel * width..];
            let mut waiting = due.iter().fold(0, |all, due| all | due);
            while waiting != 0 {
                self.bench.glance(
                    subject(panel),
                    &mut waiting,
                    |index| due[index],
                    |case, glance| {
                        *cost += glance.proved;
                        self.doubts.extend(glance.is_doubtful.then_some(Doubt { panel, case, glance }));
                    },
                )?;
                if *cost > bound {
                    return Ok(false);
                }
            }
        }
        // Confirming is dear, so it starts where a cut is likeliest.
        self.doubts.sort_by_key(|doubt| std::cmp::Reverse(doubt.glance.estimated - doubt.glance.proved));
        for &Doubt { panel, case, glance } in &self.doubts {
            let (readouts, due) = (&self.panels[panel].readouts, &self.due[panel * width..]);
            *cost -= glance.proved;
            self.bench.measure(
                subject(panel),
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
        for ((panel, knowledge), unsettled) in
            self.panels.iter().zip(&node.knowledge).zip(node.unsettled.chunks(self.readouts()))
        {
            self.reach.fill(0);
            panel
                .readouts
                .iter()
                .zip(unsettled)
                .for_each(|(readout, cases)| self.reach[readout.species] |= cases);
            mark_upstream(self.repertoire, |wire, _| knowledge.live[wire], &mut self.reach);
            self.needed.extend(order.iter().copied().filter(|&species| self.reach[species] != 0));
        }
        order
            .iter()
            .copied()
            .find(|&species| node.choices[species] == UNCHOSEN && self.needed.contains(species))
    }
}

/// Sets `open` to the cases in which an unchosen species can sway each species.
fn mark_open(repertoire: &Repertoire, Subject { panel, choices, knowledge }: Subject, open: &mut [u64]) {
    open.fill(0);
    for &species in repertoire.regulated.iter().filter(|&&species| choices[species] == UNCHOSEN) {
        open[species] = !panel.fixed[species].known();
    }
    let mut grown = true;
    while std::mem::take(&mut grown) {
        for &species in repertoire.regulated.iter().filter(|&&species| choices[species] != UNCHOSEN) {
            let wires = repertoire.inputs[species].clone();
            let swayed =
                wires.fold(0, |cases, wire| cases | knowledge.live[wire] & open[repertoire.sources[wire]]);
            grown |= std::mem::replace(&mut open[species], swayed) != swayed;
        }
    }
}

/// Carries the cases marked in `reach` up the wires, where `live(wire, regulator)` lets them.
fn mark_upstream(repertoire: &Repertoire, live: impl Fn(usize, usize) -> u64, reach: &mut [u64]) {
    let mut grown = true;
    while std::mem::take(&mut grown) {
        for &species in repertoire.regulated.iter().rev() {
            for wire in repertoire.inputs[species].clone() {
                let source = repertoire.sources[wire];
                let fresh = reach[species] & live(wire, source) & !reach[source];
                reach[source] |= fresh;
                grown |= fresh != 0;
            }
        }
    }
}

/// The order in which to choose rules: again and again, those of the species that would settle one
/// more expected value for the fewest combinations.
pub(super) fn branching_order(compiled: &Compiled, alleles: &[Vec<u32>]) -> Vec<usize> {
    let repertoire = &compiled.assay.repertoire;
    let with_choice =
        || repertoire.regulated.iter().copied().filter(|&species| compiled.rules[species].len() > 1);
    let cones =
        compiled.panels.iter().flat_map(|panel| panel.readouts.iter().map(move |readout| (panel, readout)));
    let cones = cones.flat_map(|(panel, readout)| {
        let mut reach = vec![0; repertoire.species() + 1];
        reach[readout.species] = readout.measured & !panel.fixed[readout.species].known();
        mark_upstream(repertoire, |_, source| !panel.fixed[source].known(), &mut reach);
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
